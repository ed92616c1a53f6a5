/* Launches, copies and fills, and which of them came before which. */
#include "vm/check/state.h"

static bool view_holds(const View *view, const Task *task) {
    return !task->strand || view_time(view, strand_actor(task->strand)) >= task->time;
}

/* Tasks that came before one of a strand came before its next too, so each search goes on from the last. */
static uint32_t count_settled(Inspector *inspector, const Moment *moment) {
    if (!moment->strand)
        return inspector->tasks.count;
    uint64_t *known = table_at(inspector, &inspector->settled_tasks, moment->strand);
    if (!inspector->tasks.count)
        return 0;
    const Task *latest = &inspector->tasks.items[inspector->tasks.count - 1];
    if (latest->settled_tasks > *known && view_holds(moment->view, latest))
        *known = latest->settled_tasks;
    while (*known < inspector->tasks.count && view_holds(moment->view, &inspector->tasks.items[*known]))
        ++*known;
    return (uint32_t)*known;
}

bool task_begin(Inspector *inspector, const Moment *moment, const Grid *grid) {
    uint64_t blocks = grid ? grid->block_count : 1;
    if (blocks >= MOST_BLOCKS - inspector->next_block) {
        inspector_give_up(inspector, "the program has run 2^29 blocks");
        return false;
    }
    Task task = {moment->strand,
                 moment->time,
                 inspector->next_block,
                 (uint32_t)blocks,
                 .settled_tasks = count_settled(inspector, moment),
                 .launch = moment->launch};
    bool follows_all = task.settled_tasks == inspector->tasks.count;
    task.settled = follows_all ? task.first_block : inspector->tasks.items[task.settled_tasks].first_block;
    if (follows_all)
        flags_clear(&inspector->flags);
    if (grid) {
        task.size = grid->size;
        task.block_size = grid->block_size;
        task.cluster_size = grid->cluster_size;
        task.kernel = planner_for(inspector, grid, atomic_load(&grid->kernel->root->code))->title;
    }
    inspector->next_block += task.block_count;
    inspector->task = inspector->tasks.count;
    VEC_PUSH(&inspector->arena, inspector->tasks, task);
    running_task(inspector)->view = view_keep(moment->view);
    return true;
}

const Task *task_of_block(const Inspector *inspector, uint32_t block) {
    const Task *tasks = inspector->tasks.items;
    uint32_t low = 0, high = inspector->tasks.count - 1;
    while (low < high) {
        uint32_t middle = low + (high - low + 1) / 2;
        if (tasks[middle].first_block <= block)
            low = middle;
        else
            high = middle - 1;
    }
    return &tasks[low];
}

bool task_follows(const Inspector *inspector, const Task *other) {
    const Task *own = running_task(inspector);
    return other != own && view_holds(own->view, other);
}

bool task_share_cluster(const Task *task, uint32_t a, uint32_t b) {
    if (!task->cluster_size.x || a - task->first_block >= task->block_count ||
        b - task->first_block >= task->block_count)
        return false;
    Dim3 first = dim3_divide(dim3_place(task->size, a - task->first_block), task->cluster_size);
    Dim3 second = dim3_divide(dim3_place(task->size, b - task->first_block), task->cluster_size);
    return memcmp(&first, &second, sizeof first) == 0;
}
