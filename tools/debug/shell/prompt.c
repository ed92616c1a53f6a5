#include "tools/debug/shell/prompt.h"

#include <errno.h>
#include <histedit.h>
#include <inttypes.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "tools/debug/shell/complete.h"
#include "tools/debug/shell/screen.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

#define PROMPT "(ptxvm) "

enum { HISTORY_SIZE = 1000 };

/* Signal handlers can reach only what is static. */
static Engine *running_engine;
static struct termios ordinary_settings;
static volatile sig_atomic_t has_resized, was_interrupted;

static void signal_handle(int number, void (*handler)(int), int flags) {
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | flags}, NULL);
}

static void on_interrupt(int number) {
    (void)number;
    was_interrupted = true;
    engine_interrupt(running_engine); // NOLINT(bugprone-signal-handler): it only stores to an atomic flag
}

static void on_resize(int number) {
    (void)number;
    has_resized = true;
}

/* Lets the signal do what it would have. Only a stop comes back from that. */
static void on_departure(int number) {
    int saved_errno = errno;
    struct termios editing;
    tcgetattr(STDIN_FILENO, &editing);
    screen_suspend();
    tcsetattr(STDIN_FILENO, TCSANOW, &ordinary_settings);
    signal_handle(number, SIG_DFL, 0);
    raise(number);
    signal_handle(number, on_departure, SA_NODEFER);
    tcsetattr(STDIN_FILENO, TCSANOW, &editing);
    has_resized = true;
    errno = saved_errno;
}

/* Looks for signals between waiting and reading, so a key that closely follows Ctrl-C goes to the next line. */
static int character_read(EditLine *editor, wchar_t *character) {
    (void)editor;
    mbstate_t state = {0};
    for (;;) {
        if (!was_interrupted && !has_resized)
            poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, -1);
        if (was_interrupted || has_resized)
            return -1;
        char byte = 0;
        if (read(STDIN_FILENO, &byte, 1) != 1)
            return 0;
        size_t length = mbrtowc(character, &byte, 1, &state);
        if (length <= 1)
            return 1;
        if (length == (size_t)-1)
            state = (mbstate_t){0};
    }
}

static char *prompt_text(EditLine *editor) {
    (void)editor;
    static char text[] = PROMPT;
    return text;
}

static void completions_print(const Completions *completions) {
    size_t column = 0;
    for (size_t i = 0; i < completions->count; i++) {
        bool starts_row = i == 0 || column + strlen(completions->words[i]) + 2 >= terminal_width(stdout);
        column = (starts_row ? 0 : column) + (size_t)printf("%s%s", starts_row ? "\n" : "  ", completions->words[i]);
    }
    putchar('\n');
}

static unsigned char on_tab(EditLine *editor, int key) {
    (void)key;
    const LineInfo *line = el_line(editor);
    Task task = task_open();
    Completions completions =
        completions_find(&task, running_engine, task_copy(&task, line->buffer, (size_t)(line->cursor - line->buffer)));
    size_t typed = strlen(completions.typed);
    bool extends = completions.count == 1 || completions.common > typed;
    if (extends)
        el_insertstr(editor, task_format(&task, "%.*s%s", (int)(completions.common - typed),
                                         completions.words[0] + typed, completions.count == 1 ? " " : ""));
    else if (completions.count > 0)
        completions_print(&completions);
    task_close(&task);
    return extends ? CC_REFRESH : completions.count ? CC_REDISPLAY : CC_ERROR;
}

static EditLine *editor_open(History *past) {
    setlocale(LC_CTYPE, "");
    EditLine *editor = el_init("ptxvm", stdin, stdout, stderr);
    if (!editor)
        return NULL;
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_PROMPT, prompt_text);
    el_wset(editor, EL_GETCFN, character_read);
    el_set(editor, EL_HIST, history, past);
    el_set(editor, EL_ADDFN, "complete", "Complete a command or a name", on_tab);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_source(editor, NULL);
    return editor;
}

/* NULL at the end of input. A line that a resize or a stop broke off is taken up again. */
static const char *editor_read(EditLine *editor, Shell *shell) {
    for (;;) {
        if (has_resized)
            el_resize(editor);
        has_resized = was_interrupted = false;
        screen_draw(shell);
        int length = 0;
        const char *line = el_gets(editor, &length);
        if (line || !(was_interrupted || has_resized))
            return line;
        const LineInfo *typed = el_line(editor);
        char *kept = was_interrupted ? NULL : strndup(typed->buffer, (size_t)(typed->lastchar - typed->buffer));
        if (kept && *kept)
            el_push(editor, kept);
        free(kept);
        fputs(was_interrupted ? "^C\n" : "\r\033[K", stdout);
    }
}

static void editor_converse(EditLine *editor, History *past, Shell *shell) {
    HistEvent event;
    const Verb *last = NULL;
    for (const char *line = NULL; !shell->has_quit && (line = editor_read(editor, shell));) {
        if (line[strspn(line, " \t\r\n")]) {
            history(past, &event, H_ENTER, line);
            last = shell_obey(shell, line);
        } else if (last && last->repeats && history(past, &event, H_FIRST) == 0) {
            last = shell_obey(shell, text_equals(last->name, "list") ? last->name : event.str);
        }
    }
}

/* A slip of the finger on Ctrl-D should cost nothing. */
static void farewell_print(const Shell *shell) {
    uint64_t position = ptxvm_session_position(engine_session(shell->engine));
    putchar('\n');
    if (position > 0 && !engine_has_inputs(shell->engine))
        printf("Left at step %" PRIu64 ". In the same launch, 'goto %" PRIu64 "' comes back here.\n", position,
               position);
}

void prompt_converse(Shell *shell) {
    static const int departures[] = {SIGHUP, SIGQUIT, SIGTERM, SIGTSTP};
    running_engine = shell->engine;
    tcgetattr(STDIN_FILENO, &ordinary_settings);
    for (size_t i = 0; i < COUNT_OF(departures); i++)
        signal_handle(departures[i], on_departure, SA_NODEFER);
    signal_handle(SIGINT, on_interrupt, 0);
    signal_handle(SIGWINCH, on_resize, 0);
    HistEvent event;
    History *past = history_init();
    EditLine *editor = past ? editor_open(past) : NULL;
    if (editor) {
        history(past, &event, H_SETSIZE, HISTORY_SIZE);
        history(past, &event, H_SETUNIQUE, 1);
        editor_converse(editor, past, shell);
        el_end(editor);
    }
    if (past)
        history_end(past);
    screen_close(shell);
    if (!shell->has_quit)
        farewell_print(shell);
    signal(SIGINT, SIG_IGN);
}

void prompt_read_script(Shell *shell, bool echoes) {
    running_engine = shell->engine;
    signal_handle(SIGINT, on_interrupt, 0);
    char *line = NULL;
    size_t capacity = 0;
    while (!shell->has_quit && !ferror(stdout) && getline(&line, &capacity, stdin) >= 0) {
        const char *command = text_trim(line);
        if (echoes && *command) {
            printf(PROMPT "%s\n", command);
            fflush(stdout);
        }
        shell_obey(shell, command);
    }
    free(line);
    signal(SIGINT, SIG_IGN);
}

void prompt_obey_within(Shell *shell, const char *command, unsigned seconds) {
    running_engine = shell->engine;
    signal_handle(SIGINT, on_interrupt, 0);
    signal_handle(SIGALRM, on_interrupt, 0);
    alarm(seconds);
    shell_obey(shell, command);
    alarm(0);
}
