#include "tools/trace/picture.h"

#include <ctype.h>
#include <inttypes.h>

#include "tools/launch/names.h"
#include "tools/support/sources.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

enum { LANES_IN_GROUP = 8, LINE_WIDTH = 5, LEAST_STEP_WIDTH = 5 };
enum { ACTIVE = '#', GUARDED = '-', WAITING = '|', GONE = '.', FOLDED = '~', JOINING = '+', STAYING = '=' };
static const char WAY_NAMES[] = "abcdefghijklmnopqrstuvwxyzABCDEF";

/* A character for each lane. */
typedef struct Strip {
    char lanes[PTXVM_WARP_SIZE];
} Strip;

typedef struct Picture {
    Task *task;
    FILE *stream;
    const Trace *trace;
    Sources sources;
    int step_width;
    const Row *previous;
} Picture;

static void text_print(FILE *stream, const char *text) {
    for (; *text; text++)
        fputc(*text == '\t' ? ' ' : iscntrl((unsigned char)*text) && *text != '\n' ? '?' : *text, stream);
}

static void strip_paint(Strip *strip, uint32_t lanes, char mark) {
    for (; lanes; lanes &= lanes - 1)
        strip->lanes[__builtin_ctz(lanes)] = mark;
}

static Strip strip_of(char mark) {
    Strip strip;
    memset(strip.lanes, mark, sizeof strip.lanes);
    return strip;
}

static Strip strip_of_row(const Row *row) {
    Strip strip = strip_of(GONE);
    strip_paint(&strip, row->live, WAITING);
    strip_paint(&strip, row->active, row->kind == ROW_STEP ? GUARDED : FOLDED);
    strip_paint(&strip, row->passing, ACTIVE);
    return strip;
}

static Strip strip_of_paths(const PathList *paths, char background) {
    Strip strip = strip_of(background);
    for (uint32_t i = 0; i < paths->count; i++)
        strip_paint(&strip, paths->items[i].lanes, WAY_NAMES[i]);
    return strip;
}

static Style mark_style(char mark) {
    switch (mark) {
    case ACTIVE: return STYLE_GOOD;
    case GUARDED: return STYLE_WARNING;
    case WAITING:
    case GONE:
    case ' ': return STYLE_DIM;
    default: return STYLE_NOTE;
    }
}

static void strip_print(const Picture *picture, Strip strip) {
    for (uint32_t lane = 0, end = 1; lane < picture->trace->lane_count; lane = end++) {
        while (end < picture->trace->lane_count && end % LANES_IN_GROUP && strip.lanes[end] == strip.lanes[lane])
            end++;
        if (lane % LANES_IN_GROUP == 0)
            fputc(' ', picture->stream);
        terminal_print(picture->stream, mark_style(strip.lanes[lane]), "%.*s", (int)(end - lane), &strip.lanes[lane]);
    }
}

static void indent_print(const Picture *picture, uint32_t loop_count) {
    fputs("  ", picture->stream);
    for (uint32_t i = 0; i < loop_count; i++)
        terminal_print(picture->stream, STYLE_DIM, ": ");
}

/* Starts a line that has a word in place of the step's and the line's numbers. */
static void note_begin(const Picture *picture, const char *word, Strip strip, uint32_t loop_count) {
    terminal_print(picture->stream, STYLE_NOTE, "%*s ", picture->step_width + 1 + LINE_WIDTH, word);
    strip_print(picture, strip);
    indent_print(picture, loop_count);
}

static void heading_print(const Picture *picture) {
    const Trace *trace = picture->trace;
    FILE *stream = picture->stream;
    uint32_t first = trace->warp.index * PTXVM_WARP_SIZE;
    terminal_print(stream, STYLE_BOLD, "%s: warp %u of block (%u,%u,%u), threads %u to %u\n",
                   name_plain(picture->task, trace->launch->function->name), trace->warp.index, trace->block.x,
                   trace->block.y, trace->block.z, first, first + trace->lane_count - 1);
    fprintf(stream, "%c active   %c guarded off   %c waiting   %c gone\n\n", ACTIVE, GUARDED, WAITING, GONE);
    fprintf(stream, "%*s %*s ", picture->step_width, "step", LINE_WIDTH, "line");
    for (uint32_t lane = 0; lane < trace->lane_count; lane += LANES_IN_GROUP)
        fprintf(stream, " %-*u", lane + LANES_IN_GROUP < trace->lane_count ? LANES_IN_GROUP : 0, lane);
    fputc('\n', stream);
}

static void passes_print(const Picture *picture, const Nest *nest) {
    const Nest *before = &picture->previous->nest;
    for (uint32_t level = 0; level < nest->count; level++) {
        const Passes *passes = &nest->loops[level];
        bool goes_on = level < before->count && before->loops[level].run == passes->run &&
                       before->loops[level].last == passes->first && picture->previous->kind != ROW_CUT;
        if (goes_on)
            continue;
        note_begin(picture, "", strip_of(' '), level);
        terminal_print(picture->stream, STYLE_DIM, "loop at line %u, pass %" PRIu64 " of %" PRIu64 "\n",
                       passes->header->line, passes->first, passes->count);
    }
}

static bool source_is_same(const ptxvm_instruction *a, const ptxvm_instruction *b) {
    return a && a->source_file && a->source_line == b->source_line && text_equals(a->source_file, b->source_file);
}

/* Names the function and the source line, where they change. */
static void place_print(Picture *picture, const Row *row) {
    const ptxvm_instruction *instruction = row->instruction;
    if (row->depth != picture->previous->depth ||
        (picture->previous->instruction && picture->previous->instruction->listing != instruction->listing)) {
        note_begin(picture, "", strip_of(' '), row->nest.count);
        terminal_print(picture->stream, STYLE_DIM, "in %s, call depth %u\n",
                       name_plain(picture->task, instruction->listing->function->name), row->depth);
    }
    if (!instruction->source_file || source_is_same(picture->previous->instruction, instruction))
        return;
    note_begin(picture, "", strip_of(' '), row->nest.count);
    const char *text = sources_line(&picture->sources, instruction->source_file, instruction->source_line);
    text_print(picture->stream, task_format(picture->task, "// %s:%u%s%s\n", basename(instruction->source_file),
                                            instruction->source_line, text ? ": " : "", text ? text : ""));
}

static void join_print(const Picture *picture, const Row *row) {
    Strip strip = strip_of(' ');
    strip_paint(&strip, row->active, STAYING);
    strip_paint(&strip, row->joined, JOINING);
    note_begin(picture, "join", strip, row->nest.count);
    terminal_print(picture->stream, STYLE_NOTE, "%d lanes are together at line %u\n", __builtin_popcount(row->active),
                   row->instruction->line);
}

static void split_print(const Picture *picture, const Row *row) {
    note_begin(picture, "split", strip_of_paths(&row->ways, ' '), row->nest.count);
    for (uint32_t i = 0; i < row->ways.count; i++)
        terminal_print(picture->stream, STYLE_NOTE, "%s%c to line %u", i ? ", " : "", WAY_NAMES[i],
                       row->ways.items[i].instruction->line);
    if (row->instruction->join)
        terminal_print(picture->stream, STYLE_NOTE, "; to join at line %u", row->instruction->join->line);
    fputc('\n', picture->stream);
}

static void step_print(Picture *picture, const Row *row) {
    passes_print(picture, &row->nest);
    if (row->joined)
        join_print(picture, row);
    place_print(picture, row);
    fprintf(picture->stream, "%*" PRIu64 " %*u ", picture->step_width, row->number, LINE_WIDTH, row->instruction->line);
    strip_print(picture, strip_of_row(row));
    indent_print(picture, row->nest.count);
    text_print(picture->stream, row->instruction->text);
    fputc('\n', picture->stream);
    if (row->ways.count > 0)
        split_print(picture, row);
}

static const char *tally_text(Task *task, Tally tally) {
    return task_format(task, "%" PRIu64 " step%s, %" PRIu64 " split%s, %" PRIu64 " join%s", tally.steps,
                       plural(tally.steps), tally.splits, plural(tally.splits), tally.joins, plural(tally.joins));
}

static void gap_print(const Picture *picture, const Row *row) {
    bool is_fold = row->kind == ROW_FOLD;
    note_begin(picture, is_fold ? "folded" : "cut", strip_of_row(row), row->nest.count - is_fold);
    if (is_fold) {
        const Passes *passes = &row->nest.loops[row->nest.count - 1];
        terminal_print(picture->stream, STYLE_NOTE, "passes %" PRIu64 " to %" PRIu64 ": ", passes->first, passes->last);
    }
    terminal_print(picture->stream, STYLE_NOTE, "%s\n", tally_text(picture->task, row->tally));
}

static void remaining_print(const Picture *picture) {
    static const char *const states[] = {[PTXVM_PATH_READY] = "is",
                                         [PTXVM_PATH_SPINNING] = "spins",
                                         [PTXVM_PATH_AT_BARRIER] = "waits at a barrier",
                                         [PTXVM_PATH_AT_COLLECTIVE] = "waits at a collective",
                                         [PTXVM_PATH_AT_JOIN] = "waits to join"};
    const PathList *paths = &picture->trace->remaining;
    note_begin(picture, "end", strip_of_paths(paths, GONE), 0);
    if (paths->count == 0)
        fputs("every lane has exited", picture->stream);
    for (uint32_t i = 0; i < paths->count; i++)
        fprintf(picture->stream, "%s%c %s at line %u", i ? ", " : "", WAY_NAMES[i], states[paths->items[i].state],
                paths->items[i].instruction->line);
    fputc('\n', picture->stream);
}

static void summary_print(const Picture *picture) {
    const Trace *trace = picture->trace;
    if (trace->total.steps == 0) {
        fputs("\nThe launch ended before this warp ran.\n", picture->stream);
        return;
    }
    fprintf(picture->stream, "\n%s; on average %.1f of %u lanes were active or guarded off.\n",
            tally_text(picture->task, trace->total), (double)trace->total.active_lanes / (double)trace->total.steps,
            trace->lane_count);
    uint64_t steps[ROW_CUT + 1] = {0};
    for (size_t i = 0; i < trace->rows.count; i++)
        steps[trace->rows.items[i].kind] += trace->rows.items[i].tally.steps;
    if (steps[ROW_FOLD] > 0)
        fprintf(picture->stream,
                "%" PRIu64 " steps are folded (%c ran in them); --passes and --rows show more, and so does --html.\n",
                steps[ROW_FOLD], FOLDED);
    if (steps[ROW_CUT] > 0)
        fprintf(picture->stream, "%" PRIu64 " steps are cut (%c ran in them), to fit in %zu rows; --rows shows more.\n",
                steps[ROW_CUT], FOLDED, trace->rows.limit);
}

static void fault_print(const Picture *picture) {
    const ptxvm_error *error = picture->trace->fault;
    terminal_print(picture->stream, STYLE_ERROR, "\nThe launch ended early (%s), in %s warp:\n",
                   ptxvm_fault_kind_name(error->fault->kind), trace_owns_fault(picture->trace) ? "this" : "another");
    text_print(picture->stream, error->message);
    fputc('\n', picture->stream);
}

void picture_print(Task *task, FILE *stream, const Trace *trace) {
    int digits = snprintf(NULL, 0, "%" PRIu64, trace->total.steps);
    Picture picture = {task,
                       stream,
                       trace,
                       sources_create(task, trace->launch->source.path),
                       digits > LEAST_STEP_WIDTH ? digits : LEAST_STEP_WIDTH,
                       &(Row){0}};
    heading_print(&picture);
    for (size_t i = 0; i < trace->rows.count; i++) {
        const Row *row = &trace->rows.items[i];
        if (row->kind == ROW_STEP)
            step_print(&picture, row);
        else
            gap_print(&picture, row);
        picture.previous = row;
    }
    remaining_print(&picture);
    summary_print(&picture);
    if (trace->fault)
        fault_print(&picture);
}
