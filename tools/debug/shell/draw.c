#include "tools/debug/shell/draw.h"

#include <inttypes.h>
#include <sys/param.h>

#include "tools/launch/names.h"
#include "tools/support/text.h"

enum { LANES_IN_GROUP = 8, MOST_STACK_ROWS = 40 };

void draw_heading(Page *page, const Shell *shell, const Place *place) {
    page_row(page, STYLE_BOLD, "block %u,%u,%u warp %u lane %u", place->block.x, place->block.y, place->block.z,
             place->warp.index, engine_focus(shell->engine).lane);
    if (place->instruction)
        page_add(page, STYLE_PLAIN, " in %s", name_plain(page->task, place->instruction->listing->function->name));
    else
        page_add(page, STYLE_PLAIN, " has exited");
    page_add(page, STYLE_DIM, ", step %" PRIu64, ptxvm_session_position(engine_session(shell->engine)));
}

void draw_strip(Page *page, const Place *place) {
    EACH_LANE (lane, place->launched) {
        const char *gap = lane && lane % LANES_IN_GROUP == 0 ? " " : "";
        if (!(place->live & lane_bit(lane)))
            page_add(page, STYLE_DIM, "%s.", gap);
        else if (!(place->active & lane_bit(lane)) || place->holder)
            page_add(page, STYLE_WARNING, "%sw", gap);
        else if (place->guarded_off & lane_bit(lane))
            page_add(page, STYLE_NOTE, "%s-", gap);
        else
            page_add(page, STYLE_GOOD, "%s#", gap);
    }
}

void draw_lanes(Page *page, const Place *place) {
    LaneMask running = place->holder ? 0 : place->active;
    const struct {
        LaneMask lanes;
        const char *name;
    } kinds[] = {{running & ~place->guarded_off, "active"},
                 {running & place->guarded_off, "guarded off"},
                 {place->live & ~running, "waiting"},
                 {place->launched & ~place->live, "gone"}};
    const char *legend = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].lanes)
            legend = task_join(page->task, legend,
                               task_format(page->task, "%u %s", lane_count(kinds[i].lanes), kinds[i].name));
    page_row(page, STYLE_PLAIN, "lanes   ");
    draw_strip(page, place);
    page_add(page, STYLE_DIM, "   %s", legend);
}

static bool is_on_line(const ptxvm_instruction *instruction, const char *file, uint32_t line) {
    if (!file)
        return instruction->line == line;
    return instruction->source_file && instruction->source_line == line && text_equals(instruction->source_file, file);
}

static bool line_has_breakpoint(const Shell *shell, const char *file, uint32_t line) {
    for (const Point *point = engine_points(shell->engine); point; point = point->next)
        for (const ptxvm_instruction *const *at = point->instructions; at && *at; at++)
            if (is_on_line(*at, file, line))
                return true;
    return false;
}

void draw_code(Page *page, const Shell *shell, const Place *place, Excerpt excerpt) {
    const ptxvm_instruction *here = place->holder ? place->holder : place->instruction;
    const char *text = NULL;
    for (uint32_t line = excerpt.first;
         line <= excerpt.last && (text = engine_line_text(shell->engine, excerpt.file, line)); line++) {
        bool is_next = here && is_on_line(here, excerpt.file, line), is_waited_at = false;
        for (const Waiting *waiting = place->waiting; waiting < place->waiting + place->waiting_count; waiting++)
            is_waited_at |= is_on_line(waiting->holder ? waiting->holder : waiting->resume, excerpt.file, line);
        page_row(page, STYLE_ERROR, "%s", line_has_breakpoint(shell, excerpt.file, line) ? "*" : " ");
        page_add(page, is_next ? STYLE_GOOD : STYLE_WARNING, "%s", is_next ? ">" : is_waited_at ? "w" : " ");
        page_add(page, STYLE_DIM, "%4u%s", line, *text ? "  " : "");
        page_add(page, is_next ? STYLE_BOLD : STYLE_PLAIN, "%s", text);
    }
}

void draw_source_line(Page *page, const Shell *shell, const ptxvm_instruction *instruction) {
    if (!instruction || !instruction->source_file || !instruction->source_line)
        return;
    const char *slash = strrchr(instruction->source_file, '/');
    const char *text = engine_line_text(shell->engine, instruction->source_file, instruction->source_line);
    page_row(page, STYLE_NOTE, "%s:%u", slash ? slash + 1 : instruction->source_file, instruction->source_line);
    if (text)
        page_add(page, STYLE_BOLD, "  %s", text + strspn(text, " \t"));
}

const char *waiting_text(Task *task, const Waiting *waiting) {
    if (waiting->holder)
        return task_format(task, "in the %s at line %u", waiting->holder->mnemonic, waiting->holder->line);
    return task_format(task, "%s line %u", waiting->state == PTXVM_PATH_AT_JOIN ? "to join at" : "to run from",
                       waiting->resume->line);
}

static void draw_wait(Page *page, const Waiting *waiting) {
    page_row(page, STYLE_PLAIN, "        %s wait%s %s", lanes_phrase(page->task, waiting->lanes),
             lane_count(waiting->lanes) == 1 ? "s" : "", waiting_text(page->task, waiting));
}

void draw_waiting(Page *page, const Place *place) {
    if (place->holder)
        draw_wait(page, &(Waiting){place->active, .holder = place->holder});
    for (unsigned i = 0; i < place->waiting_count; i++)
        draw_wait(page, &place->waiting[i]);
}

/* A mask as a strip in which the lanes that have arrived wait, and those outside it are dots. */
static void draw_entry(Page *page, const Place *place, LaneMask lanes, LaneMask arrived) {
    draw_strip(page, &(Place){.launched = place->launched, .live = lanes, .active = lanes & ~arrived});
}

void draw_stack(Page *page, const Shell *shell, const Place *place) {
    if (!place->instruction) {
        page_row(page, STYLE_PLAIN, "the warp has exited");
        return;
    }
    size_t count = 0;
    const ptxvm_join *joins = engine_stack(page->task, shell->engine, place, &count);
    page_row(page, STYLE_DIM, "now ");
    draw_entry(page, place, place->active, place->holder ? place->active : 0);
    page_add(page, STYLE_PLAIN, "  at line %u", (place->holder ? place->holder : place->instruction)->line);
    for (size_t i = 0; i < MIN(count, MOST_STACK_ROWS); i++) {
        page_row(page, STYLE_DIM, "%-4zu", i);
        draw_entry(page, place, joins[i].expected, joins[i].arrived);
        page_add(page, STYLE_PLAIN,
                 joins[i].is_call ? "  called at line %u, return to line %u" : "  split at line %u, join at line %u",
                 joins[i].origin->line, joins[i].instruction->line);
    }
    if (count > MOST_STACK_ROWS)
        page_row(page, STYLE_DIM, "and %zu more", count - MOST_STACK_ROWS);
}

void draw_values(Page *page, const Printed *printed, LaneMask all, unsigned width) {
    Task *task = page->task;
    Folds folds = values_fold(task, &printed->values, printed->radix);
    const char *text = folds_text(task, &folds, all);
    page_row(page, STYLE_BOLD, "%s", printed->expression);
    if (folds.count <= 1 || strlen(printed->expression) + strlen(" = ") + strlen(text) <= width) {
        page_add(page, STYLE_PLAIN, " = %s", text);
        return;
    }
    page_add(page, STYLE_PLAIN, " =");
    for (const Fold *fold = folds.items; fold && fold < folds.items + folds.count; fold++) {
        page_row(page, STYLE_DIM, "%8s:", lanes_text(task, fold->lanes));
        page_add(page, STYLE_PLAIN, " %s", fold->text);
    }
}
