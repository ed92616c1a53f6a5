#include "tests/cli/harness.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/support/file.h"
#include "tools/support/text.h"

Task test_task;
static const char *folder;
static json_object *documents;

static void options_forget(void) {
    for (char **entry = environ; *entry;) {
        if (!text_after(*entry, "PTXVM_")) {
            entry++;
            continue;
        }
        unsetenv(task_copy(&test_task, *entry, strcspn(*entry, "=")));
        entry = environ;
    }
}

void harness_open(void) {
    test_task = task_open();
    documents = json_object_new_array();
    folder = mkdtemp(task_format(&test_task, "%s/ptxvm-test-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp"));
    cr_assert(folder && chdir(folder) == 0);
    options_forget();
    setenv("SAMPLES", SAMPLES_FOLDER, true);
    setenv("PATH", task_format(&test_task, "%s:%s", PROGRAMS_PATH, getenv("PATH")), true);
}

static int entry_remove(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

void harness_close(void) {
    enum { OPEN_FOLDERS = 8 };
    nftw(folder, entry_remove, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    json_object_put(documents);
    task_close(&test_task);
}

static const char *read_text(const char *path) {
    File file;
    cr_assert(file_read(&test_task, path, &file), "%s", test_task.problem);
    return file.bytes;
}

Reply shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Reply reply = {task_format_list(&test_task, format, arguments)};
    va_end(arguments);
    const char *ending = IS_EMULATED ? "; s=$?; sed -i '/cannot be loaded as audit interface/d' .err; exit $s" : "";
    int status = system(task_format(&test_task, "(%s) </dev/null >.out 2>.err%s", reply.command, ending));
    reply.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    reply.out = read_text(".out");
    reply.err = read_text(".err");
    return reply;
}

void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

static bool stream_matches(const char *text, const char *wanted) {
    return wanted ? strstr(text, wanted) != NULL : *text == '\0';
}

void expect_exchanges(const Exchange *exchanges, size_t count) {
    for (const Exchange *want = exchanges; want < exchanges + count; want++) {
        Reply got = shell("%s", want->command);
        cr_expect(
            got.status == want->status && stream_matches(got.out, want->out) && stream_matches(got.err, want->err),
            "%s\nstatus %d, expected %d\nstdout: %s\nexpected: %s\nstderr: %s\nexpected: %s", want->command, got.status,
            want->status, got.out, want->out ? want->out : "nothing", got.err, want->err ? want->err : "nothing");
    }
}

json_object *reply_find(Reply reply, const char *pointer) {
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *document = json_tokener_parse_ex(tokener, reply.out, (int)strlen(reply.out)), *found = NULL;
    json_tokener_free(tokener);
    cr_assert(document, "%s\ngave no valid JSON: %s%s", reply.command, reply.out, reply.err);
    json_object_array_add(documents, document);
    cr_assert_eq(json_pointer_get(document, pointer, &found), 0, "%s\ngave no %s: %s", reply.command, pointer,
                 reply.out);
    return found;
}

const char *reply_text(Reply reply, const char *pointer) {
    return json_object_to_json_string_ext(reply_find(reply, pointer), JSON_C_TO_STRING_PLAIN);
}
