#include "tools/trace/passes.h"

PassCounter pass_counter_create(Task *task, const ptxvm_listing *const *listings) {
    size_t count = 0;
    while (listings[count])
        count++;
    PassCounter counter = {task_alloc(task, count, sizeof *counter.innermost)};
    for (size_t i = 0; i < count; i++)
        counter.innermost[i] = loops_find(task, listings[i]);
    return counter;
}

/* The loop at that level around an instruction, or NULL. */
static const Loop *loop_around(const PassCounter *counter, const ptxvm_instruction *instruction, uint32_t level) {
    const Loop *loop = instruction ? counter->innermost[instruction->listing->index][instruction->index] : NULL;
    while (loop && loop->level != level)
        loop = loop->outer;
    return loop;
}

static uint32_t lanes_inside(const PassCounter *counter, const OpenLoop *open, const PathList *paths) {
    uint32_t lanes = 0;
    for (const ptxvm_path *path = paths->items; path && path < paths->items + paths->count; path++) {
        if (path->depth > open->depth)
            lanes |= path->lanes & open->lanes;
        else if (path->depth == open->depth && loop_around(counter, path->instruction, open->loop->level) == open->loop)
            lanes |= path->lanes;
    }
    return lanes;
}

static void loops_close_empty(PassCounter *counter, const PathList *paths) {
    for (uint32_t i = 0; i < counter->nest.count; i++) {
        counter->open[i].lanes = lanes_inside(counter, &counter->open[i], paths);
        if (!counter->open[i].lanes)
            counter->nest.count = i;
    }
}

static void loop_visit(PassCounter *counter, const Loop *loop, const ptxvm_step *step, uint64_t number) {
    Nest *nest = &counter->nest;
    uint32_t i = 0;
    while (i < nest->count && (counter->open[i].loop != loop || counter->open[i].depth != step->depth))
        i++;
    if (i == MOST_NESTED_LOOPS)
        return;
    Passes *passes = &nest->loops[i];
    if (i == nest->count) {
        counter->open[i] = (OpenLoop){loop, step->depth, step->active};
        *passes = (Passes){loop->header, number};
    } else if (step->instruction != loop->header) {
        return;
    }
    passes->first = passes->last = ++passes->count;
    nest->count = i + 1;
}

void pass_counter_advance(PassCounter *counter, const ptxvm_step *step, uint64_t number, const PathList *paths) {
    loops_close_empty(counter, paths);
    for (uint32_t level = 0; level < MOST_NESTED_LOOPS; level++) {
        const Loop *loop = loop_around(counter, step->instruction, level);
        if (!loop)
            break;
        loop_visit(counter, loop, step, number);
    }
}
