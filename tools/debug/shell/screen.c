#include "tools/debug/shell/screen.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/debug/shell/draw.h"
#include "tools/debug/shell/examine.h"

#define ENTER_ALTERNATE "\033[?1049h\033[2J"
#define LEAVE_ALTERNATE "\033[r\033[?1049l"
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define CLEAR_LINE "\033[2K"

enum { LEAST_ROWS = 20, LEAST_COLUMNS = 60, TWO_COLUMNS_FROM = 140, SIDE_COLUMNS = 76 };

/* The registers of one call at some step, and when each last changed. */
typedef struct Snapshot {
    Scope scope;
    uint64_t position;
    LaneValues *values;
    uint64_t *changed_at; /* in moves of the debugger; 0 for never */
    uint64_t moves;
} Snapshot;

typedef struct Screen {
    struct winsize size;
    Task memory; /* of the snapshot */
    Snapshot snapshot;
} Screen;

static volatile sig_atomic_t is_showing;

static struct winsize terminal_size(void) {
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size;
}

static bool size_is_enough(struct winsize size) {
    return size.ws_row >= LEAST_ROWS && size.ws_col >= LEAST_COLUMNS;
}

static bool snapshot_fits(const Snapshot *snapshot, Scope scope) {
    return snapshot->values && snapshot->scope.instruction->listing == scope.instruction->listing &&
           snapshot->scope.depth == scope.depth && snapshot->scope.warp.block == scope.warp.block &&
           snapshot->scope.warp.index == scope.warp.index;
}

/* In another call or warp, nothing counts as changed. */
static void snapshot_update(Screen *screen, const Shell *shell, Scope scope) {
    Snapshot *snapshot = &screen->snapshot;
    const ptxvm_listing *listing = scope.instruction->listing;
    bool is_new = !snapshot_fits(snapshot, scope);
    if (is_new) {
        task_close(&screen->memory);
        screen->memory = task_open();
        *snapshot =
            (Snapshot){scope, .values = task_alloc(&screen->memory, listing->register_count + 1, sizeof(LaneValues)),
                       task_alloc(&screen->memory, listing->register_count + 1, sizeof(uint64_t)), 1};
    }
    uint64_t position = ptxvm_session_position(engine_session(shell->engine));
    snapshot->moves += position != snapshot->position;
    snapshot->position = position;
    for (uint32_t i = 0; i < listing->register_count; i++) {
        LaneValues now = engine_read_register(shell->engine, scope, listing->registers[i]);
        if (!is_new && memcmp(now.bits, snapshot->values[i].bits, sizeof now.bits) != 0)
            snapshot->changed_at[i] = snapshot->moves;
        snapshot->values[i] = now;
    }
}

/* The latest changes first, with a mark on those of the last move. */
static void draw_changes(Page *page, const Shell *shell, const Place *place, unsigned rows) {
    const Snapshot *snapshot = &shell->screen->snapshot;
    const ptxvm_listing *listing = snapshot->scope.instruction->listing;
    for (uint64_t move = snapshot->moves, earlier = 0; move > 0; move = earlier, earlier = 0) {
        for (uint32_t i = 0; i < listing->register_count && page->row_count < rows; i++) {
            if (snapshot->changed_at[i] < move)
                earlier = MAX(earlier, snapshot->changed_at[i]);
            if (snapshot->changed_at[i] != move)
                continue;
            Printed printed = printed_register(shell, snapshot->scope, listing->registers[i]);
            Folds folds = values_fold(page->task, &printed.values, printed.radix);
            page_row(page, move == snapshot->moves ? STYLE_GOOD : STYLE_PLAIN, "%s %s",
                     move == snapshot->moves ? "*" : " ", printed.expression);
            page_add(page, STYLE_PLAIN, " = %s", folds_text(page->task, &folds, place->launched));
        }
    }
}

typedef struct Pane {
    unsigned top, left, rows, columns; /* from 1; with its title */
} Pane;

static void pane_print_title(Pane pane, const char *title) {
    static const char dashes[] = "--------------------------------";
    printf("\033[%u;%uH", pane.top, pane.left);
    terminal_print(stdout, STYLE_DIM, "-- %s ", title);
    for (unsigned used = (unsigned)(strlen("--  ") + strlen(title)); used < pane.columns; used += strlen(dashes))
        terminal_print(stdout, STYLE_DIM, "%.*s", (int)(pane.columns - used), dashes);
}

static void pane_print(Pane pane, const char *title, const Page *page) {
    if (title)
        pane_print_title(pane, title);
    const Row *row = page->first;
    for (unsigned i = title != NULL; i < pane.rows && row; i++, row = row->next) {
        printf("\033[%u;%uH", pane.top + i, pane.left);
        row_print(row, stdout, pane.columns);
    }
}

static Excerpt excerpt_centred(const char *file, uint32_t line, unsigned rows) {
    uint32_t first = line > rows / 2 ? line - rows / 2 : 1;
    return (Excerpt){file, first, first + rows - 1};
}

/* The source, where there is any, takes a third of the pane. */
static void screen_print_code(Shell *shell, const Place *place, Pane pane) {
    const ptxvm_instruction *here = place->holder && !shell->frame ? place->holder : shell_scope(shell).instruction;
    Page source = {shell->task}, ptx = {shell->task};
    if (here->source_file && here->source_line && engine_source_path(shell->engine, here->source_file)) {
        Pane upper = {pane.top, pane.left, MAX(pane.rows / 3, 2), pane.columns};
        draw_code(&source, shell, place, excerpt_centred(here->source_file, here->source_line, upper.rows - 1));
        pane_print(upper, "source", &source);
        pane.top += upper.rows;
        pane.rows -= upper.rows;
    }
    draw_code(&ptx, shell, place, excerpt_centred(NULL, here->line, pane.rows - 1));
    pane_print(pane, "PTX", &ptx);
}

/* The stack and the registers go beside the code on a wide terminal, and beneath it on a narrow one. */
static void screen_print_panes(Shell *shell, Pane all) {
    Place place = engine_place(shell->engine, engine_focus(shell->engine).warp);
    Page heading = {shell->task}, stack = {shell->task}, changes = {shell->task};
    draw_heading(&heading, shell, &place);
    draw_lanes(&heading, &place);
    pane_print((Pane){1, 1, heading.row_count, all.columns}, NULL, &heading);

    Pane code = {1 + heading.row_count, 1, all.rows - heading.row_count, all.columns}, side = code;
    if (all.columns >= TWO_COLUMNS_FROM) {
        code.columns -= SIDE_COLUMNS + 1;
        side = (Pane){code.top, code.columns + 2, code.rows, SIDE_COLUMNS};
    } else {
        code.rows -= code.rows / 2;
        side = (Pane){code.top + code.rows, 1, side.rows - code.rows, all.columns};
    }
    screen_print_code(shell, &place, code);

    draw_stack(&stack, shell, &place);
    draw_waiting(&stack, &place);
    unsigned stack_rows = MIN(stack.row_count + 1, (side.rows + 1) / 2);
    pane_print((Pane){side.top, side.left, stack_rows, side.columns}, "stack", &stack);
    draw_changes(&changes, shell, &place, side.rows);
    pane_print((Pane){side.top + stack_rows, side.left, side.rows - stack_rows, side.columns}, "changed registers",
               &changes);
}

void screen_draw(Shell *shell) {
    Screen *screen = shell->screen;
    struct winsize size = terminal_size();
    if (screen && !size_is_enough(size))
        screen_close(shell);
    if (!shell->screen)
        return;
    Task task = task_open(), *outer = shell->task;
    shell->task = &task;
    unsigned rows = size.ws_row - MAX(size.ws_row / 4, 6);
    if (!is_showing || size.ws_row != screen->size.ws_row || size.ws_col != screen->size.ws_col)
        printf("%s\033[%u;%ur\033[%u;1H", is_showing ? "\033[2J" : ENTER_ALTERNATE, rows + 2, size.ws_row, rows + 2);
    is_showing = true;
    screen->size = size;
    fputs(SAVE_CURSOR, stdout);
    for (unsigned row = 1; row <= rows; row++)
        printf("\033[%u;1H" CLEAR_LINE, row);
    snapshot_update(screen, shell, shell_scope(shell));
    screen_print_panes(shell, (Pane){1, 1, rows, size.ws_col});
    pane_print_title((Pane){rows + 1, 1, 1, size.ws_col}, "commands ('layout' leaves this view)");
    fputs(RESTORE_CURSOR, stdout);
    fflush(stdout);
    shell->task = outer;
    task_close(&task);
}

bool screen_open(Shell *shell) {
    if (shell->presenter != &text_presenter || !terminal_is_interactive(stdout) || !isatty(STDIN_FILENO))
        return task_fail(shell->task, STATUS_USAGE, "the full-screen view needs a terminal");
    if (!size_is_enough(terminal_size()))
        return task_fail(shell->task, STATUS_USAGE, "the full-screen view needs %d rows of %d columns", LEAST_ROWS,
                         LEAST_COLUMNS);
    shell->screen = calloc(1, sizeof *shell->screen);
    if (!shell->screen)
        return task_fail(shell->task, STATUS_REJECTED, "out of memory");
    shell->screen->memory = task_open();
    return true;
}

void screen_suspend(void) {
    if (is_showing && write(STDOUT_FILENO, LEAVE_ALTERNATE, strlen(LEAVE_ALTERNATE)) > 0)
        is_showing = false;
}

void screen_close(Shell *shell) {
    if (!shell->screen)
        return;
    fflush(stdout);
    screen_suspend();
    task_close(&shell->screen->memory);
    free(shell->screen);
    shell->screen = NULL;
}
