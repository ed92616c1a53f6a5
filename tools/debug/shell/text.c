/* Answers for a person. With the full screen on, a stop leaves the code and the lanes to it. */
#include <inttypes.h>
#include <sys/param.h>

#include "tools/debug/shell/draw.h"
#include "tools/debug/shell/examine.h"
#include "tools/debug/shell/screen.h"
#include "tools/launch/names.h"
#include "tools/report/listing.h"
#include "tools/support/text.h"

enum { LINES_AROUND = 2, MOST_WARP_ROWS = 200, BYTES_IN_ROW = 32 };

static Place focus_place(const Shell *shell) {
    return engine_place(shell->engine, engine_focus(shell->engine).warp);
}

static void draw_place(Page *page, Shell *shell) {
    Place place = focus_place(shell);
    const ptxvm_instruction *here = place.holder ? place.holder : place.instruction;
    if (shell->screen)
        return;
    draw_heading(page, shell, &place);
    if (!here)
        return;
    draw_source_line(page, shell, here);
    draw_code(page, shell, &place,
              (Excerpt){NULL, MAX(here->line, LINES_AROUND + 1) - LINES_AROUND, here->line + LINES_AROUND});
    draw_lanes(page, &place);
    draw_waiting(page, &place);
}

static void present_place(Shell *shell) {
    Page page = {shell->task};
    draw_place(&page, shell);
    page_print(&page, stdout);
}

static void present_lane(Shell *shell) {
    Focus focus = engine_focus(shell->engine);
    ptxvm_dim3 thread = engine_thread_id(shell->engine, focus);
    printf("lane %u is thread %u,%u,%u\n", focus.lane, thread.x, thread.y, thread.z);
}

static void draw_watch(Page *page, Shell *shell, const Stop *stop) {
    const Point *point = engine_points(shell->engine);
    while (point->number != stop->point)
        point = point->next;
    page_row(page, STYLE_NOTE, "watchpoint %u", stop->point);
    page_add(page, STYLE_PLAIN, ": %s wrote %s at line %u", lanes_phrase(page->task, stop->lanes), point->text,
             stop->writer->line);
    Scope scope = engine_scope(shell->engine);
    uint64_t bits = 0;
    if (point->reg && point->reg->listing == scope.instruction->listing) {
        Printed printed = printed_register(shell, scope, point->reg);
        draw_values(page, &printed, focus_place(shell).launched, terminal_width(stdout));
    } else if (!point->reg && engine_read_memory(page->task, shell->engine, point->extent, &bits)) {
        page_add(page, STYLE_PLAIN, "; it holds %s", value_text(page->task, point->element, bits, RADIX_DECIMAL));
    }
}

static void draw_fault(Page *page, const char *message) {
    size_t headline = strcspn(message, "\n");
    page_row(page, STYLE_ERROR, "%.*s", (int)headline, message);
    page_lines(page, STYLE_PLAIN, message + headline + (message[headline] != '\0'));
}

static void draw_reason(Page *page, Shell *shell, const Stop *stop) {
    if (stop->warp_exited)
        page_row(page, STYLE_NOTE, "the warp has exited, so the focus moves on");
    switch (stop->kind) {
    case STOP_BREAKPOINT:
        page_row(page, STYLE_NOTE, "breakpoint %u", stop->point);
        page_add(page, STYLE_PLAIN, ", in %s", lanes_phrase(page->task, stop->lanes));
        break;
    case STOP_WATCH: draw_watch(page, shell, stop); break;
    case STOP_DIVERGE: page_row(page, STYLE_NOTE, "the warp has split"); break;
    case STOP_JOIN: page_row(page, STYLE_NOTE, "the split has joined"); break;
    case STOP_FAULT:
    case STOP_DEADLOCK: draw_fault(page, stop->fault->message); break;
    case STOP_FINDING:
        page_row(page, STYLE_ERROR, "%.*s", (int)strcspn(stop->finding, "\n"), stop->finding);
        page_row(page, STYLE_NOTE, "stopped just before the instruction that raises this finding");
        break;
    case STOP_START: page_row(page, STYLE_NOTE, "at the start of the launch"); break;
    case STOP_EXIT:
        page_row(page, STYLE_GOOD, "the launch has finished");
        page_add(page, STYLE_PLAIN, ", after %" PRIu64 " steps; 'back' and 'reverse-continue' still work",
                 ptxvm_session_position(engine_session(shell->engine)));
        break;
    case STOP_INTERRUPT: page_row(page, STYLE_WARNING, "interrupted"); break;
    case STOP_STEP: break;
    }
}

static void present_stop(Shell *shell, const Stop *stop) {
    size_t size = 0;
    const char *output = shell_take_output(shell, &size);
    fwrite(output, 1, size, stdout);
    if (size > 0 && output[size - 1] != '\n')
        putchar('\n');
    Page page = {shell->task};
    draw_reason(&page, shell, stop);
    if (stop->kind != STOP_EXIT)
        draw_place(&page, shell);
    page_print(&page, stdout);
    Buffers *buffers = &engine_launch(shell->engine)->buffers;
    if (stop->kind == STOP_EXIT && buffers_fetch(shell->task, buffers))
        listing_print(shell->task, stdout, buffers);
}

static void present_registers(Shell *shell, const Printed *registers, size_t count) {
    Page page = {shell->task};
    LaneMask launched = focus_place(shell).launched;
    for (size_t i = 0; i < count; i++)
        draw_values(&page, &registers[i], launched, terminal_width(stdout));
    page_print(&page, stdout);
}

static void present_values(Shell *shell, const Printed *printed) {
    present_registers(shell, printed, 1);
}

static void present_memory(Shell *shell, const Examined *examined) {
    const Array *array = &examined->array;
    size_t in_row = MIN(BYTES_IN_ROW / array->type->size, examined->radix == RADIX_BINARY ? 2 : 8);
    const char **texts = task_alloc(shell->task, array->count, sizeof *texts);
    int width = 0;
    for (size_t i = 0; i < array->count; i++) {
        texts[i] = value_text(shell->task, array->type, array_get(array, i), examined->radix);
        width = MAX(width, (int)strlen(texts[i]));
    }
    for (size_t i = 0; i < array->count; i++) {
        if (i % in_row == 0)
            terminal_print(stdout, STYLE_DIM, "%s 0x%" PRIx64 ":", ptxvm_space_name(examined->extent.space),
                           examined->extent.address + i * array->type->size);
        printf("  %*s%s", width, texts[i], (i + 1) % in_row == 0 || i + 1 == array->count ? "\n" : "");
    }
}

static void draw_point(Page *page, const Point *point) {
    page_row(page, STYLE_NOTE, "%s %u", point->kind == POINT_BREAK ? "breakpoint" : "watchpoint", point->number);
    if (point->kind == POINT_BREAK) {
        const char *lines = NULL;
        for (const ptxvm_instruction *const *at = point->instructions; *at; at++)
            lines = task_join(page->task, lines, task_format(page->task, "%u", (*at)->line));
        page_add(page, STYLE_PLAIN, " at line%s %s", point->instructions[1] ? "s" : "", lines);
    } else if (point->reg) {
        page_add(page, STYLE_PLAIN, " on %s in warp %u", point->text, point->extent.owner.warp.index);
    } else {
        page_add(page, STYLE_PLAIN, " on %" PRIu64 " byte%s at %s 0x%" PRIx64, point->extent.size,
                 plural(point->extent.size), ptxvm_space_name(point->extent.space), point->extent.address);
    }
    if (point->condition)
        page_add(page, STYLE_PLAIN, " if %s", point->condition_text);
}

static void present_point(Shell *shell, const Point *point) {
    Page page = {shell->task};
    draw_point(&page, point);
    page_print(&page, stdout);
}

static void present_points(Shell *shell) {
    Page page = {shell->task};
    for (const Point *point = engine_points(shell->engine); point; point = point->next)
        draw_point(&page, point);
    if (!page.first)
        page_row(&page, STYLE_PLAIN, "no breakpoints or watchpoints");
    page_print(&page, stdout);
}

static void present_stack(Shell *shell) {
    Page page = {shell->task};
    Place place = focus_place(shell);
    draw_stack(&page, shell, &place);
    draw_waiting(&page, &place);
    page_print(&page, stdout);
}

static void present_backtrace(Shell *shell) {
    Page page = {shell->task};
    Place place = focus_place(shell);
    size_t count = 0;
    const Scope *calls = engine_backtrace(shell->task, shell->engine, &place, &count);
    for (size_t i = 0; i < count; i++) {
        const ptxvm_instruction *at = calls[i].instruction;
        page_row(&page, STYLE_DIM, "%s#%-3zu", i == shell->frame ? ">" : " ", i);
        page_add(&page, STYLE_BOLD, "%s", name_plain(shell->task, at->listing->function->name));
        page_add(&page, STYLE_PLAIN, " at line %u", at->line);
        if (at->source_file)
            page_add(&page, STYLE_NOTE, " (%s:%u)", at->source_file, at->source_line);
        page_add(&page, STYLE_PLAIN, ", %s", lanes_phrase(shell->task, calls[i].active));
    }
    page_print(&page, stdout);
}

static void draw_warp(Page *page, const Place *place, bool is_focus) {
    page_row(page, is_focus ? STYLE_BOLD : STYLE_PLAIN, "%s block %u,%u,%u warp %-2u  ", is_focus ? ">" : " ",
             place->block.x, place->block.y, place->block.z, place->warp.index);
    draw_strip(page, place);
    if (place->holder)
        page_add(page, STYLE_PLAIN, "  %s", waiting_text(page->task, &(Waiting){.holder = place->holder}));
    else if (place->instruction)
        page_add(page, STYLE_PLAIN, "  at line %u", place->instruction->line);
    else
        page_add(page, STYLE_DIM, "  exited");
    for (const Waiting *waiting = place->waiting; waiting < place->waiting + place->waiting_count; waiting++)
        page_add(page, STYLE_DIM, "; %s at %u", lanes_text(page->task, waiting->lanes),
                 (waiting->holder ? waiting->holder : waiting->resume)->line);
}

static void present_warps(Shell *shell) {
    Page page = {shell->task};
    size_t count = 0;
    const ptxvm_warp *warps = engine_warps(shell->task, shell->engine, &count);
    ptxvm_warp focus = engine_focus(shell->engine).warp;
    for (size_t i = 0; i < count; i++) {
        if (i >= MOST_WARP_ROWS && warps[i].block != focus.block)
            continue;
        Place place = engine_place(shell->engine, warps[i]);
        draw_warp(&page, &place, warps[i].block == focus.block && warps[i].index == focus.index);
    }
    ptxvm_dim3 grid = engine_launch(shell->engine)->request.grid;
    uint64_t others = (uint64_t)grid.x * grid.y * grid.z - count / engine_warps_per_block(shell->engine);
    if (page.row_count < count)
        page_row(&page, STYLE_DIM, "  and %zu more warps", count - page.row_count);
    if (others > 0)
        page_row(&page, STYLE_DIM, "  %" PRIu64 " block%s finished or not started", others,
                 others == 1 ? " has" : "s have");
    page_print(&page, stdout);
}

static void present_message(Shell *shell, const char *text) {
    Page page = {shell->task};
    page_lines(&page, STYLE_PLAIN, text);
    page_print(&page, stdout);
}

static void present_barriers(Shell *shell) {
    const char *description =
        task_take(shell->task,
                  ptxvm_session_describe_block(engine_session(shell->engine), engine_focus(shell->engine).warp.block));
    present_message(shell, description ? description : "this block is not running");
}

static void present_code(Shell *shell, Excerpt excerpt) {
    Page page = {shell->task};
    Place place = focus_place(shell);
    draw_code(&page, shell, &place, excerpt);
    page_print(&page, stdout);
}

static void present_causes(Shell *shell, const Cause *causes) {
    Page page = {shell->task};
    for (const Cause *cause = causes; cause; cause = cause->next) {
        page_row(&page, cause == causes ? STYLE_BOLD : STYLE_PLAIN, "%s", cause->text);
        if (!cause->instruction)
            continue;
        page_add(&page, STYLE_DIM, " (step %" PRIu64 ")", cause->position);
        page_row(&page, STYLE_DIM, "%6u  ", cause->instruction->line);
        page_add(&page, STYLE_PLAIN, "    %s", cause->instruction->text);
        if (cause->inputs)
            page_add(&page, STYLE_NOTE, "   with %s", cause->inputs);
        draw_source_line(&page, shell, cause->instruction);
    }
    page_print(&page, stdout);
}

static void present_error(Shell *shell, const char *text) {
    Page page = {shell->task};
    page_row(&page, STYLE_ERROR, "error:");
    page_add(&page, STYLE_PLAIN, " %s", text);
    page_print(&page, stderr);
}

const Presenter text_presenter = {
    .stop = present_stop,
    .place = present_place,
    .lane = present_lane,
    .values = present_values,
    .registers = present_registers,
    .memory = present_memory,
    .point = present_point,
    .points = present_points,
    .stack = present_stack,
    .backtrace = present_backtrace,
    .warps = present_warps,
    .barriers = present_barriers,
    .code = present_code,
    .causes = present_causes,
    .message = present_message,
    .error = present_error,
};
