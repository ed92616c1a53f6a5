/* dump.c: --dump-ptx. Each unit gets a file of the name that faults give it.
 * A file appears whole or not at all, and none is ever overwritten. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/cuda/module/jit.h"
#include "runtime/cuda/output.h"

#define MARK "//ptxvm:"

static bool file_holds(const char *path, const char *text, size_t size) {
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    size_t same = 0;
    while (same < size && getc_unlocked(file) == (unsigned char)text[same])
        same++;
    bool holds = same == size && getc_unlocked(file) == EOF;
    fclose(file);
    return holds;
}

/* Gives the errno, or 0. */
static int file_create(const char *folder, const char *path, const char *text, size_t size) {
    char draft[PATH_MAX];
    if (access(path, F_OK) == 0)
        return EEXIST;
    if (snprintf(draft, sizeof draft, "%s/.ptxvm-%d.part", folder, (int)gettid()) >= (int)sizeof draft)
        return ENAMETOOLONG;
    unlink(draft); /* left by a process that was killed */
    FILE *file = fopen(draft, "wxe");
    if (!file)
        return errno;
    bool is_written = fwrite(text, 1, size, file) == size;
    int cause = fclose(file) == 0 && is_written && link(draft, path) == 0 ? 0 : errno;
    unlink(draft);
    return cause;
}

static void dump_unit(const char *folder, const char *name, size_t name_length, const char *text, size_t size) {
    const char *slash = memrchr(name, '/', name_length), *stem = slash ? slash + 1 : name;
    int length = (int)(name + name_length - stem), cause = EEXIST;
    if (length >= (int)strlen(".ptx") && memcmp(stem + length - strlen(".ptx"), ".ptx", strlen(".ptx")) == 0)
        length -= (int)strlen(".ptx");
    char path[PATH_MAX], number[sizeof "-4294967295"] = "";
    for (unsigned count = 2; cause == EEXIST; snprintf(number, sizeof number, "-%u", count++)) {
        bool fits = snprintf(path, sizeof path, "%s/%.*s%s%s.ptx", folder, length, stem, length ? "" : "module",
                             number) < (int)sizeof path;
        cause = fits ? file_create(folder, path, text, size) : ENAMETOOLONG;
        if (cause == EEXIST && file_holds(path, text, size))
            return;
    }
    if (!cause)
        return;
    output_explain("--dump-ptx cannot write %s: %s", path, strerror(cause));
    output_note_loss();
}

void dump_text(const ptxvm_text *text) {
    const char *folder = getenv("PTXVM_DUMP_PTX"), *end = text->text + text->size;
    if (!folder || !*folder)
        return;
    if (strncmp(text->text, MARK, strlen(MARK)) != 0) {
        dump_unit(folder, text->name, strlen(text->name), text->text, text->size);
        return;
    }
    for (const char *mark = text->text, *line_end = NULL; mark < end && (line_end = strchr(mark, '\n'));) {
        const char *blank = memchr(mark, ' ', (size_t)(line_end - mark)), *name = blank ? blank + 1 : line_end;
        const char *next = strstr(line_end, "\n" MARK);
        mark = next ? next + 1 : end;
        dump_unit(folder, name, (size_t)(line_end - name), line_end + 1, (size_t)(mark - line_end - 1));
    }
}
