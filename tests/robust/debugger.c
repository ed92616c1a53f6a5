/* Talks to the debugger, in its own language and in the Debug Adapter Protocol. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/robust/targets.h"
#include "tools/dap/adapter.h"
#include "tools/debug/shell/complete.h"
#include "tools/support/text.h"

enum { MOST_LINES = 24 };

/* The first line names the kernel's file, and the rest are commands. */
void try_debug(Task *task, File *input) {
    char *rest = input->bytes;
    CommandLine line = {.operands = &(Word){.text = strsep(&rest, "\n")}, .operand_count = 1};
    line.options = line.operands;
    Shell shell;
    if (!path_has_extension(line.operands->text, ".ptx") ||
        !shell_open(task, &shell, &line, input->size % 2 ? &json_presenter : &text_presenter))
        return;
    for (unsigned i = 0; rest && i < MOST_LINES && !shell.has_quit; i++) {
        const char *command = strsep(&rest, "\n");
        if (!rest)
            completions_find(task, shell.engine, command);
        shell_obey(&shell, command);
    }
    shell_close(&shell);
}

/* A change to a message would seldom keep its length right, so each line is a body, unless there is a header. */
static void messages_write(int file, const File *input) {
    if (text_after(input->bytes, "Content")) {
        REQUIRE(write(file, input->bytes, input->size) == (ssize_t)input->size);
        return;
    }
    char *rest = input->bytes;
    for (unsigned i = 0; rest && i < MOST_LINES; i++) {
        const char *body = strsep(&rest, "\n");
        if (*body)
            dprintf(file, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    }
}

void try_dap(Task *task, File *input) {
    int messages = memfd_create("messages", 0), output = dup(STDOUT_FILENO);
    messages_write(messages, input);
    REQUIRE(dup2(messages, STDIN_FILENO) == STDIN_FILENO);
    fflush(stdin);
    rewind(stdin);
    adapter_serve(task);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    close(messages);
}
