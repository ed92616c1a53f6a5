#include "vm/exec/peek.h"

#include "vm/async/cluster.h"
#include "vm/exec/access.h"

static bool lanes_have(const Lanes *lanes, unsigned lane) {
    return (*lanes)[lane / WARP_SIZE] >> lane % WARP_SIZE & 1;
}

const Join *lane_join(const Group *group, unsigned lane) {
    for (const Path *path = group->paths; path; path = path->next) {
        if (lanes_have(&path->lanes, lane))
            return path->join;
        for (const Join *join = path->join; join; join = join->parent)
            if (lanes_have(&join->arrived, lane))
                return join;
    }
    return NULL;
}

Frame *lane_frame(const Group *group, unsigned lane) {
    const Join *join = lane_join(group, lane);
    if (!join)
        return group->root;
    return !join->pc && lanes_have(&join->arrived, lane) ? join->parent->frame : join->frame;
}

static bool peek_local(const Group *group, unsigned lane, uint64_t address, unsigned char *to, size_t size) {
    if (!region_holds(&(Region){LOCAL_BASE, lane_frame(group, lane)->local_end}, address, size))
        return false;
    for (uint64_t offset = address - LOCAL_BASE; size--; offset++)
        *to++ = offset < group->local_filled ? ((const unsigned char *)(local_words(group, offset) + lane))[offset % 4]
                                             : UNWRITTEN_BYTE;
    return true;
}

bool peek_memory(const Exec *exec, const Group *group, unsigned lane, Space space, uint64_t address, void *to,
                 size_t size) {
    address_resolve(&space, &address);
    if (space == SPACE_GLOBAL)
        return memory_read(&exec->grid->machine->memory, to, address, size);
    if (space == SPACE_LOCAL)
        return group && peek_local(group, lane, address, to, size);
    Region window = exec->windows[space];
    if (space == SPACE_SHARED) { /* an address with no rank means the group's own block */
        uint64_t rank = address >> RANK_SHIFT;
        if (!group || rank >= cluster_block_count(group->block))
            return false;
        const Block *owner = rank ? cluster_block(group->block, rank) : group->block;
        window = (Region){SHARED_BASE + rank * RANK_STRIDE, window.size, owner->shared};
    }
    if (!window.host || !region_holds(&window, address, size))
        return false;
    memcpy(to, window.host + (address - window.base), size);
    return true;
}
