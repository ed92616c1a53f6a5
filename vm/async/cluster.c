#include "vm/async/cluster.h"

#include "vm/exec/paths.h"
#include "vm/observe/events.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `group` is declared here
#define EACH_GROUP(group, block) \
    for (Group *group = (block)->groups; group < (block)->groups + (block)->group_count; group++)
// NOLINTEND(bugprone-macro-parentheses)

/* Each block's shared memory is one run, so the owner is the one that starts last, at or below the byte. */
Block *cluster_owner(Block *block, const char *byte) {
    Block *owner = block;
    for (uint32_t rank = 0; block->cluster && rank < block->cluster->block_count; rank++) {
        Block *other = block->cluster->blocks[rank];
        if ((uintptr_t)byte - (uintptr_t)other->shared < (uintptr_t)byte - (uintptr_t)owner->shared)
            owner = other;
    }
    return owner;
}

void block_wake(Exec *exec, Block *block, PathState state) {
    EACH_GROUP(group, block)
    for (Path *path = group->paths; path; path = path->next)
        path->state = path->state == state ? PATH_READY : path->state;
    block->saw_change = true;
    if (block == exec->block)
        block->is_stuck = false;
    if (block->cluster)
        block->cluster->has_news = true;
}

/* How many of a block's live threads have arrived at the barrier, or else have not. */
static uint32_t count_threads(const Block *block, bool have_arrived) {
    uint32_t count = 0;
    EACH_GROUP(group, block) {
        Lanes lanes = group->live & (have_arrived ? group->cluster_arrived : ~group->cluster_arrived);
        EACH_BIT (warp, lanes_warps(lanes))
            count += (uint32_t)__builtin_popcount(lanes[warp]);
    }
    return count;
}

bool cluster_barrier_open(Exec *exec) {
    uint32_t count = cluster_block_count(exec->block), arrived = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        if (count_threads(cluster_block(exec->block, rank), false))
            return false;
        arrived += count_threads(cluster_block(exec->block, rank), true);
    }
    if (arrived)
        EVENT_EMIT(exec, EVENT_CLUSTER_OPEN, .block = exec->block);
    for (uint32_t rank = 0; arrived && rank < count; rank++) {
        Block *block = cluster_block(exec->block, rank);
        EACH_GROUP(group, block) {
            group->cluster_passing |= group->cluster_arrived;
            group->cluster_arrived = (Lanes){0};
        }
        block_wake(exec, block, PATH_AT_CLUSTER);
    }
    return arrived != 0;
}

const Insn *op_cluster_arrive(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    exec->group->cluster_arrived |= cursor->active;
    exec->group->cluster_passing &= ~cursor->active;
    cluster_barrier_open(exec);
    return insn + 1;
}

const Insn *op_cluster_wait(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Lanes held = cursor->active & ~exec->group->cluster_passing;
    exec->group->cluster_passing &= ~cursor->active;
    EVENT_EMIT(exec, EVENT_CLUSTER_PASS, .lanes = cursor->active[0] & ~held[0], .insn = insn);
    if (!lanes_any(held))
        return insn + 1;
    exec->path->pc = insn + 1;
    Path *sleeper = path_split(exec, exec->path, held);
    sleeper->pc = insn;
    sleeper->state = PATH_AT_CLUSTER;
    return exec_switch(exec);
}

void cluster_write_wait(FILE *out, const Block *block) {
    const char *separator = "";
    fputs("at the cluster's barrier, waiting for ", out);
    for (uint32_t rank = 0; rank < cluster_block_count(block); rank++) {
        const Block *other = cluster_block(block, rank);
        uint32_t absent = count_threads(other, false);
        if (!absent)
            continue;
        fprintf(out, "%s%u thread%s of block (%u,%u,%u)", separator, absent, absent == 1 ? "" : "s", other->id.x,
                other->id.y, other->id.z);
        separator = ", ";
    }
}
