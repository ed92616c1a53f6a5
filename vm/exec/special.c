/* Special registers. Without clusters, each block is a cluster of one. */
#include "vm/exec/handlers.h"
#include "vm/exec/rows.h"

#include <time.h>

enum { CLOCK_MHZ = 1980 };

bool special_is_invariant(Special special) {
    switch (special) {
    case SPECIAL_CTAID:
    case SPECIAL_CLUSTERID:
    case SPECIAL_SMID:
    case SPECIAL_CLOCK:
    case SPECIAL_CLOCK_HI:
    case SPECIAL_CLOCK64:
    case SPECIAL_GLOBALTIMER:
    case SPECIAL_GLOBALTIMER_LO:
    case SPECIAL_GLOBALTIMER_HI: return false;
    default: return true;
    }
}

static uint32_t element_of(Dim3 vector, unsigned element) {
    return element == 0 ? vector.x : element == 1 ? vector.y : element == 2 ? vector.z : 0;
}

/* With a seed, time is the step count. */
static uint64_t nanoseconds(const Exec *exec) {
    if (exec->grid->machine->settings.is_seeded)
        return exec->grid->start_time + exec->steps;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t cycles(const Exec *exec) {
    uint64_t time = nanoseconds(exec);
    return exec->grid->machine->settings.is_seeded ? time : time / 1000 * CLOCK_MHZ + time % 1000 * CLOCK_MHZ / 1000;
}

static uint64_t uniform_value(const Exec *exec, Special special, unsigned element) {
    const Grid *grid = exec->grid;
    Dim3 cluster = grid->cluster_size.x ? grid->cluster_size : (Dim3){1, 1, 1};
    switch (special) {
    case SPECIAL_NTID: return element_of(grid->block_size, element);
    case SPECIAL_CTAID: return element_of(exec->block->id, element);
    case SPECIAL_NCTAID: return element_of(grid->size, element);
    case SPECIAL_IS_EXPLICIT_CLUSTER: return grid->cluster_size.x != 0;
    case SPECIAL_CLUSTERID: return element_of(dim3_divide(exec->block->id, cluster), element);
    case SPECIAL_NCLUSTERID: return element_of(dim3_divide(grid->size, cluster), element);
    case SPECIAL_CLUSTER_CTAID: return element_of(dim3_place(cluster, exec->block->rank), element);
    case SPECIAL_CLUSTER_NCTAID: return element_of(cluster, element);
    case SPECIAL_CLUSTER_CTARANK: return exec->block->rank;
    case SPECIAL_CLUSTER_NCTARANK: return (uint64_t)cluster.x * cluster.y * cluster.z;
    case SPECIAL_NWARPID: return MULTIPROCESSOR_WARPS;
    case SPECIAL_SMID: return exec->block->index % grid->machine->settings.multiprocessors;
    case SPECIAL_NSMID: return grid->machine->settings.multiprocessors;
    case SPECIAL_GRIDID: return grid->id;
    case SPECIAL_CLOCK:
    case SPECIAL_CLOCK64: return cycles(exec);
    case SPECIAL_CLOCK_HI: return cycles(exec) >> 32;
    case SPECIAL_GLOBALTIMER:
    case SPECIAL_GLOBALTIMER_LO: return nanoseconds(exec);
    case SPECIAL_GLOBALTIMER_HI: return nanoseconds(exec) >> 32;
    case SPECIAL_ENVREG: return element == 1 ? grid->workspace >> 32 : element == 2 ? (uint32_t)grid->workspace : 0;
    case SPECIAL_RESERVED_SMEM_OFFSET_END: return RESERVED_SHARED_IN_USE;
    case SPECIAL_RESERVED_SMEM_OFFSET_CAP: return SHARED_BASE;
    case SPECIAL_TOTAL_SMEM_SIZE: return (grid->shared_size + SHARED_GRAIN - 1) / SHARED_GRAIN * SHARED_GRAIN;
    case SPECIAL_AGGR_SMEM_SIZE: return grid->shared_size + SHARED_BASE;
    case SPECIAL_DYNAMIC_SMEM_SIZE: return grid->dynamic_shared_size;
    default: return 0;
    }
}

static void make_thread_ids(Exec *exec) {
    Group *group = exec->group;
    Dim3 size = exec->grid->block_size, id = thread_id(exec->grid, group, 0);
    uint32_t *rows[3];
    for (unsigned i = 0; i < 3; i++) {
        group->thread_ids[i] = store_alloc(exec->store, slot_bytes(CLASS_32, group->warp_count));
        group->thread_ids[i]->shape = SHAPE_ANY;
        rows[i] = slot_own_row(group->thread_ids[i], CLASS_32, 0);
    }
    for (unsigned lane = 0; lane < group->warp_count * WARP_SIZE; lane++) {
        rows[0][lane] = id.x;
        rows[1][lane] = id.y;
        rows[2][lane] = id.z;
        if (++id.x == size.x && (id.x = 0, ++id.y == size.y)) {
            id.y = 0;
            id.z++;
        }
    }
    for (unsigned i = 0; i < 3; i++)
        slot_compact(group->thread_ids[i], CLASS_32, exec->cursor.all_rows);
}

static uint32_t lane_value(Special special, unsigned lane) {
    uint32_t below = LANE_BIT[lane] - 1;
    switch (special) {
    case SPECIAL_LANEMASK_EQ: return LANE_BIT[lane];
    case SPECIAL_LANEMASK_LT: return below;
    case SPECIAL_LANEMASK_LE: return below | LANE_BIT[lane];
    case SPECIAL_LANEMASK_GT: return ~(below | LANE_BIT[lane]);
    case SPECIAL_LANEMASK_GE: return ~below;
    default: return lane;
    }
}

static bool depends_on_lane(Special special) {
    return special == SPECIAL_LANEID || (special >= SPECIAL_LANEMASK_EQ && special <= SPECIAL_LANEMASK_GT);
}

uint64_t special_value(const Exec *exec, Special special, unsigned element, unsigned lane) {
    if (special == SPECIAL_TID)
        return element_of(thread_id(exec->grid, exec->group, lane), element);
    if (special == SPECIAL_WARPID)
        return exec->group->first_warp + lane / WARP_SIZE;
    return depends_on_lane(special) ? lane_value(special, lane % WARP_SIZE) : uniform_value(exec, special, element);
}

static void read_special(Exec *exec, Special special, unsigned element, Slot *out, Class class) {
    if (special == SPECIAL_TID && element < 3) {
        if (!exec->group->thread_ids[0])
            make_thread_ids(exec);
        slot_copy(out, exec->group->thread_ids[element], CLASS_32, exec->cursor.all_rows);
    } else if (depends_on_lane(special)) {
        out->shape = SHAPE_MIXED;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            row_set(out->rows, CLASS_32, lane, lane_value(special, lane));
    } else if (special == SPECIAL_WARPID) {
        slot_set_uniform(out, CLASS_32, exec->group->first_warp);
        out->shape = SHAPE_SPREAD | SHAPE_STEPPED | SHAPE_PENDING;
        out->step = 1;
    } else if (class == CLASS_32) {
        slot_set_uniform(out, CLASS_32, uniform_value(exec, special, element));
    } else {
        slot_set_uniform(out, CLASS_64, uniform_value(exec, special, element));
    }
}

static const Insn *keep_inactive(Cursor *cursor, const Insn *insn, Slot *result, Class class) {
    slot_settle(result, class, cursor->all_rows);
    slot_merge(cursor_slot(cursor, insn->d), result, class, cursor->active, cursor->all_rows);
    return insn + 1;
}

const Insn *op_special(Cursor *cursor, const Insn *insn) {
    const Detail *detail = insn->detail;
    bool is_exact = cursor->keep & insn->writes;
    Slot *out = cursor_slot(cursor, is_exact ? SCRATCH_SLOT : insn->d);
    read_special(cursor_exec(cursor), detail->meaning.special.which, detail->meaning.special.element, out,
                 detail->dests[0].class);
    return is_exact ? keep_inactive(cursor, insn, out, detail->dests[0].class) : insn + 1;
}

const Insn *op_activemask(Cursor *cursor, const Insn *insn) {
    bool is_exact = cursor->keep & insn->writes;
    Slot *out = cursor_slot(cursor, is_exact ? SCRATCH_SLOT : insn->d);
    uint32_t first = cursor->active[__builtin_ctz(cursor->rows) - 1];
    if (lanes_equal(cursor->active, lanes_of_warps(cursor->rows >> 1) & first)) {
        slot_set_uniform(out, CLASS_32, first);
    } else {
        out->shape = SHAPE_ANY;
        EACH_WARP (warp, cursor->rows)
            row_fill(slot_own_row(out, CLASS_32, warp), CLASS_32, cursor->active[warp]);
    }
    return is_exact ? keep_inactive(cursor, insn, out, CLASS_32) : insn + 1;
}
