/* The commands: their table, and what each does with its operands. */
#include <ctype.h>

#include "tools/debug/shell/examine.h"
#include "tools/debug/shell/screen.h"
#include "tools/support/text.h"

enum { LISTED_LINES = 15 };

static void shell_refocus(Shell *shell) {
    shell->frame = 0;
    shell->listed.last = 0;
}

static bool shell_stop(Shell *shell, const Stop *stop) {
    shell_refocus(shell);
    shell->presenter->stop(shell, stop);
    return true;
}

static bool obey_motion(Shell *shell, char *operands) {
    uint64_t count = 1;
    Stop stop;
    return (!*operands || count_parse(shell->task, operands, INT64_MAX, &count)) &&
           engine_move(shell->task, shell->engine, shell->verb->motion, count, &stop) && shell_stop(shell, &stop);
}

static bool obey_goto(Shell *shell, char *operands) {
    uint64_t position = 0;
    Stop stop;
    return count_parse(shell->task, operands, INT64_MAX, &position) &&
           engine_go_to(shell->task, shell->engine, position, &stop) && shell_stop(shell, &stop);
}

/* Cuts "if CONDITION" off the end of the operands. NULL if there is none. */
static const char *condition_take(char *operands) {
    for (char *at = operands; (at = strstr(at, "if")); at++) {
        if ((at == operands || isspace((unsigned char)at[-1])) && !isalnum((unsigned char)at[2]) && at[2] != '_') {
            *at = '\0';
            return text_trim(at + strlen("if"));
        }
    }
    return NULL;
}

static bool shell_show_point(Shell *shell, const Point *point) {
    if (point)
        shell->presenter->point(shell, point);
    return point != NULL;
}

static bool obey_break(Shell *shell, char *operands) {
    const char *condition = condition_take(operands), *location = text_trim(operands);
    if (!*location)
        location = task_format(shell->task, "%u", shell_scope(shell).instruction->line);
    return shell_show_point(shell, engine_break(shell->task, shell->engine, location, condition));
}

static bool obey_watch(Shell *shell, char *operands) {
    const char *condition = condition_take(operands);
    return shell_show_point(shell, engine_watch(shell->task, shell->engine, text_trim(operands), condition));
}

static bool obey_delete(Shell *shell, char *operands) {
    uint64_t number = 0;
    if (*operands && !(count_parse(shell->task, operands, UINT32_MAX, &number) &&
                       engine_delete(shell->task, shell->engine, (unsigned)number)))
        return false;
    while (!*operands && engine_points(shell->engine))
        engine_delete(shell->task, shell->engine, engine_points(shell->engine)->number);
    shell->presenter->points(shell);
    return true;
}

/* "X", "X,Y" or "X,Y,Z", perhaps in brackets. */
static bool id_parse(Task *task, char *text, ptxvm_dim3 *id) {
    uint64_t parts[3] = {0};
    text += strspn(text, "([");
    text[strcspn(text, ")]")] = '\0';
    for (size_t axis = 0; text; axis++) {
        if (axis == COUNT_OF(parts))
            return task_fail(task, STATUS_USAGE, "there are only three axes: X,Y,Z");
        if (!count_parse(task, text_trim(strsep(&text, ",")), UINT32_MAX, &parts[axis]))
            return false;
    }
    *id = (ptxvm_dim3){(uint32_t)parts[0], (uint32_t)parts[1], (uint32_t)parts[2]};
    return true;
}

static bool shell_show_place(Shell *shell) {
    shell_refocus(shell);
    shell->presenter->place(shell);
    return true;
}

static bool obey_block(Shell *shell, char *operands) {
    ptxvm_dim3 id;
    return (!*operands ||
            (id_parse(shell->task, operands, &id) && engine_focus_block(shell->task, shell->engine, id))) &&
           shell_show_place(shell);
}

static bool obey_thread(Shell *shell, char *operands) {
    ptxvm_dim3 id;
    return (!*operands ||
            (id_parse(shell->task, operands, &id) && engine_focus_thread(shell->task, shell->engine, id))) &&
           shell_show_place(shell);
}

static bool obey_warp(Shell *shell, char *operands) {
    Focus focus = engine_focus(shell->engine);
    uint64_t index = focus.warp.index;
    if (*operands && !count_parse(shell->task, operands, UINT32_MAX, &index))
        return false;
    focus.warp.index = (uint32_t)index;
    Focus first_lane = {focus.warp};
    return (engine_move_focus(shell->task, shell->engine, focus) ||
            engine_move_focus(shell->task, shell->engine, first_lane)) &&
           shell_show_place(shell);
}

static bool obey_lane(Shell *shell, char *operands) {
    Focus focus = engine_focus(shell->engine);
    uint64_t lane = focus.lane;
    if ((*operands && !count_parse(shell->task, operands, LANE_COUNT - 1, &lane)) ||
        !engine_move_focus(shell->task, shell->engine, (Focus){focus.warp, (unsigned)lane}))
        return false;
    shell->presenter->lane(shell);
    return true;
}

static bool shell_select_frame(Shell *shell, uint64_t frame) {
    uint32_t depth = engine_scope(shell->engine).depth;
    if (frame > depth)
        return task_fail(shell->task, STATUS_USAGE, "there is no such frame: the innermost is 0, and the kernel is %u",
                         depth);
    shell->frame = frame;
    shell->listed.last = 0;
    shell->presenter->backtrace(shell);
    return true;
}

static bool obey_frame(Shell *shell, char *operands) {
    uint64_t frame = 0;
    if (!*operands) {
        shell->presenter->place(shell);
        return true;
    }
    return count_parse(shell->task, operands, UINT32_MAX, &frame) && shell_select_frame(shell, frame);
}

static bool obey_up(Shell *shell) {
    return shell_select_frame(shell, shell->frame + 1);
}

static bool obey_down(Shell *shell) {
    return shell_select_frame(shell, shell->frame - 1);
}

static bool obey_set(Shell *shell, char *operands) {
    char *target = strsep(&operands, "="), *space = strrchr(target = text_trim(target), ' ');
    if (space && text_after(target, "var")) /* gdb's `set var` and `set variable` */
        target = space + 1;
    if (!operands)
        return task_fail(shell->task, STATUS_USAGE, "usage: set %%REG = EXPR");
    return engine_set(shell->task, shell->engine, shell_scope(shell), target, text_trim(operands)) &&
           examine_values(shell, target);
}

static bool obey_why(Shell *shell, char *operands) {
    const char *number = text_after(operands, "lane");
    bool is_about_lane = !*operands || (number && (!*number || isspace((unsigned char)*number)));
    uint64_t lane = engine_focus(shell->engine).lane;
    if (is_about_lane && number && *number &&
        !count_parse(shell->task, number + strspn(number, " \t"), LANE_COUNT - 1, &lane))
        return false;
    const Cause *causes = is_about_lane ? engine_why_lane(shell->task, shell->engine, (unsigned)lane)
                                        : engine_why_register(shell->task, shell->engine, shell_scope(shell), operands);
    if (causes)
        shell->presenter->causes(shell, causes);
    return causes != NULL;
}

static Excerpt excerpt_around(const char *file, uint32_t line) {
    return (Excerpt){file, line > LISTED_LINES / 2 ? line - LISTED_LINES / 2 : 1};
}

static bool excerpt_choose(Shell *shell, const char *operands, Excerpt *excerpt) {
    const ptxvm_instruction *here = shell_scope(shell).instruction;
    uint64_t line = here->line;
    if (!*operands && shell->listed.last) {
        *excerpt = (Excerpt){shell->listed.file, shell->listed.last + 1};
    } else if (text_equals(operands, "source")) {
        if (!here->source_file)
            return task_fail(shell->task, STATUS_USAGE, "%s",
                             engine_has_line_information(shell->engine) ? "this instruction has no source line"
                                                                        : engine_line_advice(shell->engine));
        *excerpt = excerpt_around(here->source_file, here->source_line);
    } else if (!operands[strspn(operands, DIGITS)]) {
        if (*operands && !count_parse(shell->task, operands, INT32_MAX, &line))
            return false;
        *excerpt = excerpt_around(NULL, (uint32_t)line);
    } else {
        const ptxvm_instruction *const *found = engine_locate(shell->task, shell->engine, operands);
        if (!found)
            return false;
        const char *colon = strrchr(operands, ':');
        bool is_source = colon && isdigit((unsigned char)colon[1]) && !strstr(operands, ".ptx:");
        *excerpt = is_source ? excerpt_around(found[0]->source_file, found[0]->source_line)
                             : excerpt_around(NULL, found[0]->line);
    }
    return true;
}

static bool obey_list(Shell *shell, char *operands) {
    Excerpt excerpt;
    if (!excerpt_choose(shell, operands, &excerpt))
        return false;
    if (excerpt.file && !engine_source_path(shell->engine, excerpt.file))
        return task_fail(shell->task, STATUS_USAGE, "cannot find %s, there or beside the PTX", excerpt.file);
    if (!engine_line_text(shell->engine, excerpt.file, excerpt.first) && !*operands)
        excerpt = excerpt_around(NULL, shell_scope(shell).instruction->line);
    excerpt.last = excerpt.first + LISTED_LINES - 1;
    while (excerpt.last >= excerpt.first && !engine_line_text(shell->engine, excerpt.file, excerpt.last))
        excerpt.last--;
    if (excerpt.last < excerpt.first)
        return task_fail(shell->task, STATUS_USAGE, "the file ends before that line");
    shell->listed = excerpt;
    shell->presenter->code(shell, excerpt);
    return true;
}

static bool show_stack(Shell *shell) {
    shell->presenter->stack(shell);
    return true;
}

static bool show_backtrace(Shell *shell) {
    shell->presenter->backtrace(shell);
    return true;
}

static bool show_warps(Shell *shell) {
    shell->presenter->warps(shell);
    return true;
}

static bool show_barriers(Shell *shell) {
    shell->presenter->barriers(shell);
    return true;
}

static bool obey_info(Shell *shell, char *operands) {
    if (text_after("registers", operands))
        return examine_registers(shell);
    if (text_after("threads", operands) || text_equals("warps", operands))
        return show_warps(shell);
    if (!text_after("breakpoints", operands) && !text_after("watchpoints", operands))
        return task_fail(shell->task, STATUS_USAGE, "usage: info %s", shell->verb->operands);
    shell->presenter->points(shell);
    return true;
}

static bool obey_layout(Shell *shell, char *operands) {
    bool wants_screen = text_equals(operands, "on") || (!*operands && !shell->screen);
    if (*operands && !wants_screen && !text_equals(operands, "off"))
        return task_fail(shell->task, STATUS_USAGE, "usage: layout %s", shell->verb->operands);
    if (wants_screen && !shell->screen && !screen_open(shell))
        return false;
    if (!wants_screen)
        screen_close(shell);
    shell->presenter->place(shell);
    return true;
}

static const char *verb_describe(Task *task, const Verb *verb) {
    const char *usage =
        task_format(task, "%s%s%s", verb->name, text_after(verb->operands, "[/") ? "" : " ", verb->operands);
    return task_format(task, "%-27s %-4.*s %s", usage, (int)strcspn(verb->aliases, " "), verb->aliases, verb->summary);
}

static bool obey_help(Shell *shell, char *operands) {
    static const char notes[] =
        "An EXPR is C, in all lanes at once, over registers, %tid.x or threadIdx.x, lane, parameters and variables:\n"
        "  %r1 < 0 && lane % 2    out[%tid.x]    *(shared f32 *)%r5    (f32)%r2\n"
        "A LOCATION is a PTX LINE, a LABEL, a FUNCTION or FILE:LINE. A SPACE is global, shared, local, const or "
        "param.\n"
        "FMT is a count, one of x d u f t (hex, signed, unsigned, float, binary), and one of b h w g (1 to 8 bytes).\n"
        "In the strip of lanes, # is active, - guarded off, w waiting and . gone. Enter repeats a motion.";
    const char *text = "";
    const Verb *chosen = *operands ? verb_find(shell->task, operands) : NULL;
    if (*operands && !chosen)
        return false;
    for (const Verb *verb = verbs; verb->name; verb++)
        if (!chosen || verb == chosen)
            text = task_format(shell->task, "%s%s\n", text, verb_describe(shell->task, verb));
    shell->presenter->message(shell, task_format(shell->task, "%s\n%s", text, notes));
    return true;
}

static bool obey_quit(Shell *shell) {
    shell->has_quit = true;
    shell->presenter->message(shell, "");
    return true;
}

#define MOVES(name) obey_motion, .repeats = true, .motion = MOTION_##name

const Verb verbs[] = {
    {"step", "s si stepi ", "[N]", "execute one instruction of the focused warp", MOVES(STEP)},
    {"next", "n ni nexti ", "[N]", "the same, over a call", MOVES(NEXT)},
    {"step-line", "sl ", "[N]", "run to the next source line", MOVES(STEP_LINE)},
    {"next-line", "nl ", "[N]", "the same, over calls", MOVES(NEXT_LINE)},
    {"finish", "fin ", "", "run until this call has returned", MOVES(FINISH)},
    {"diverge", "", "[N]", "run until the warp has just split", MOVES(DIVERGE)},
    {"join", "", "", "run until the innermost split has just joined", MOVES(JOIN)},
    {"continue", "c r run ", "[N]", "run all warps to a breakpoint, a watched write or the end", MOVES(CONTINUE)},
    {"back", "rs rsi reverse-step reverse-stepi ", "[N]", "undo one instruction of the focused warp", MOVES(BACK)},
    {"back-line", "bl ", "[N]", "go back to the source line before", MOVES(BACK_LINE)},
    {"reverse-continue", "rc ", "[N]", "go back to a breakpoint, a watched write or the start",
     MOVES(REVERSE_CONTINUE)},
    {"goto", "", "STEP", "go to a step of the launch, by its number", obey_goto},
    {"break", "b br ", "[LOCATION] [if EXPR]", "stop there, if EXPR is true in any active lane", obey_break},
    {"watch", "wa ", "%REG|[SPACE] ADDRESS", "stop just after a write to it; takes 'if EXPR' too", obey_watch},
    {"delete", "d ", "[N]", "remove a breakpoint or watchpoint, or all", obey_delete},
    {"print", "p ", "[/FMT] EXPR", "show a value in every lane", examine_values},
    {"x", "", "[/FMT] [SPACE] ADDRESS", "show memory, as the focused lane sees it", examine_memory},
    {"set", "", "%REG = EXPR", "write a register in every active lane", obey_set},
    {"why", "", "[lane N|%REG]", "what turned a lane off; what wrote a value in the focused lane", obey_why},
    {"stack", "", "", "show the reconvergence stack", .obey_alone = show_stack},
    {"backtrace", "bt where ", "", "show the calls", .obey_alone = show_backtrace},
    {"warps", "", "", "show where each resident warp is", .obey_alone = show_warps},
    {"barriers", "", "", "show who waits for whom in the focused block", .obey_alone = show_barriers},
    {"list", "l ", "[LOCATION|source]", "show the code, or more of it", obey_list, .repeats = true},
    {"info", "i ", "breakpoints|registers", "list them", obey_info},
    {"block", "", "[X,Y,Z]", "focus on a block", obey_block},
    {"thread", "t ", "[X,Y,Z]", "focus on a thread of this block", obey_thread},
    {"warp", "", "[N]", "focus on a warp of this block", obey_warp},
    {"lane", "", "[N]", "focus on a lane of this warp", obey_lane},
    {"frame", "f ", "[N]", "show the place again; evaluate expressions in call N", obey_frame},
    {"up", "", "", "evaluate expressions in the caller", .obey_alone = obey_up, .repeats = true},
    {"down", "", "", "evaluate expressions in the callee", .obey_alone = obey_down, .repeats = true},
    {"layout", "tui ", "[on|off]", "keep the code, the stack and changed registers on the screen", obey_layout},
    {"help", "h ? ", "[COMMAND]", "show this", obey_help},
    {"quit", "q exit ", "", "leave", .obey_alone = obey_quit},
    {0},
};
