#include "runtime/cuda/recorder/advice.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/output.h"

#define DEBUGGER "ptxvm debug"
#define ADVICE "\nptxvm: to open it in the debugger: " DEBUGGER

/* The options and the program that `ptxvm exec` was given. */
static const char *program_words(void) {
    const char *command = getenv("PTXVM_DEBUG_COMMAND");
    return command && g_str_has_prefix(command, DEBUGGER) ? command + strlen(DEBUGGER) : " -- PROGRAM ARG...";
}

void advise_of_fault(const ptxvm_error *error, const char *capture) {
    char *quoted = capture ? g_shell_quote(capture) : NULL;
    output_explain("%s" ADVICE "%s%s", error->message, quoted ? " " : "", quoted ? quoted : program_words());
    g_free(quoted);
}

void advise_of_finding(const ptxvm_finding *finding) {
    if (finding->is_in_launch)
        output_explain("%s" ADVICE " --check %s --launch %" PRIu64 "%s", finding->message, finding->kind,
                       finding->place->launch, program_words());
    else
        output_explain("%s", finding->message);
}
