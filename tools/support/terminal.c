#include "tools/support/terminal.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/support/text.h"

enum { DEFAULT_WIDTH = 100 };

static const char *const style_codes[] = {[STYLE_BOLD] = "1",       [STYLE_DIM] = "2",     [STYLE_ERROR] = "1;31",
                                          [STYLE_WARNING] = "1;35", [STYLE_NOTE] = "1;36", [STYLE_GOOD] = "1;32"};

bool terminal_is_interactive(FILE *stream) {
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && text_equals(kind, "dumb"));
}

static bool terminal_has_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && terminal_is_interactive(stream);
}

unsigned terminal_width(FILE *stream) {
    struct winsize size;
    return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : DEFAULT_WIDTH;
}

void terminal_print(FILE *stream, Style style, const char *format, ...) {
    bool has_colour = style != STYLE_PLAIN && terminal_has_colour(stream);
    if (has_colour)
        fprintf(stream, "\033[%sm", style_codes[style]);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stream, format, arguments);
    va_end(arguments);
    if (has_colour)
        fputs("\033[0m", stream);
}

void terminal_complain(const char *label, const char *message) {
    fflush(stdout);
    fputs("ptxvm: ", stderr);
    terminal_print(stderr, STYLE_ERROR, "%s:", label);
    fprintf(stderr, " %s\n", message);
}
