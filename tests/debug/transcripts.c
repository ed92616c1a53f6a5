/* Every session of the debugger that the docs show is what it prints today. */
#include "tests/cli/harness.h"
#include "tools/support/file.h"
#include "tools/support/text.h"

#define PROMPT "(ptxvm) "

HARNESS_SUITE(transcripts);

/* How many steps it takes to prove that a loop spins is a matter of tuning, so long counts of steps are left out. */
static const char *without_long_counts(const char *text) {
    enum { LONG_COUNT_DIGITS = 4 };
    char *copy = task_format(&test_task, "%s", text);
    for (char *at = copy; (at = strstr(at, "step "));) {
        at += strlen("step ");
        size_t digits = strspn(at, DIGITS);
        if (digits >= LONG_COUNT_DIGITS)
            memmove(at, at + digits, strlen(at + digits) + 1);
    }
    return copy;
}

/* `transcript` is a command line, and then all that it printed. */
static void expect_transcript(const char *transcript) {
    const char *printed = strchr(transcript, '\n') + 1, *commands = "";
    for (const char *at = printed; (at = strstr(at, "\n" PROMPT)); at++) {
        const char *command = at + strlen("\n" PROMPT);
        commands = task_format(&test_task, "%s%.*s\n", commands, (int)strcspn(command, "\n"), command);
    }
    write_text("commands", commands);
    Reply reply =
        shell("ln -sfn \"$SAMPLES\" ptx-samples && %.*s <commands 2>&1", (int)(printed - transcript - 1), transcript);
    cr_expect_str_eq(without_long_counts(reply.out), without_long_counts(printed),
                     "the docs have:\n%s\nbut it prints:\n%s", transcript, reply.out);
}

static void expect_transcripts(const char *page, size_t least) {
    File file;
    cr_assert(file_read(&test_task, task_format(&test_task, "%s/../%s", SAMPLES_FOLDER, page), &file));
    size_t count = 0;
    for (const char *at = file.bytes; (at = strstr(at, "```console\n$ ")); at++) {
        const char *command = strstr(at, "ptxvm"), *end = strstr(at + 1, "\n```") + 1;
        if (command && command < end && text_after(command, "ptxvm debug ")) {
            expect_transcript(task_copy(&test_task, command, (size_t)(end - command)));
            count++;
        }
    }
    cr_expect_geq(count, least, "%s", page);
}

Test(transcripts, are_true) {
    expect_transcripts("docs/debugging.md", 3);
    expect_transcripts("README.md", 1);
}
