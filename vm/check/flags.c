/* Release and acquire. A word that strong accesses use has, for each reach, a view of all that was published there. */
#include "vm/check/state.h"

#include "vm/async/cluster.h"

void flags_clear(WordMap *flags) {
    for (size_t i = 0; i < flags->capacity; i++)
        view_drop((View *)(uintptr_t)flags->entries[i].value);
    wordmap_clear(flags);
}

static WordMap *flags_within(Inspector *inspector, Reach reach) {
    if (reach == REACH_DEVICE)
        return &inspector->flags;
    return &(reach == REACH_BLOCK ? inspector->block : inspector->block->leader)->order.flags[reach];
}

void flags_fence(Inspector *inspector, uint32_t lanes) {
    const Plan *plan = inspector->plan;
    Lore *warp = &inspector->warp->order.lore, *block = &inspector->block->order.lore;
    for (unsigned reach = 0; plan->acquires && reach <= plan->reach; reach++) {
        order_learn(inspector, lanes, warp->glimpsed[reach]);
        order_learn(inspector, lanes, block->glimpsed[reach]);
    }
    if (plan->releases)
        order_publish(inspector, lanes, &warp->fenced[plan->reach]);
}

/* Nothing beyond a cluster reaches shared memory. */
static Reach reach_of(const Inspector *inspector, const WarpAccess *access) {
    Reach reach = inspector->plan->reach;
    return access->space == SPACE_SHARED && reach > REACH_CLUSTER ? REACH_CLUSTER : reach;
}

static uint64_t flag_key(const WarpAccess *access, unsigned lane) {
    return access->addresses[lane] + space_tag(access->space);
}

static void read_flags(Inspector *inspector, const WarpAccess *access, uint32_t lanes, Reach reach) {
    const WordMap *flags = flags_within(inspector, reach);
    for (uint32_t rest = flags->count ? lanes : 0, alike = 0; rest; rest &= ~alike) {
        unsigned lane = lowest_lane(rest);
        View *published = table_get(flags, flag_key(access, lane));
        alike =
            published ? rest & row_lanes_equal(access->addresses, CLASS_64, access->addresses[lane]) : LANE_BIT[lane];
        if (inspector->plan->acquires)
            order_learn(inspector, alike, published);
        else
            view_absorb(inspector->forest, &inspector->warp->order.lore.glimpsed[reach], published);
    }
}

static void write_flags(Inspector *inspector, const WarpAccess *access, uint32_t lanes, Reach reach, View *published) {
    uint64_t last = 0;
    EACH_BIT (lane, published ? lanes : 0) {
        if (flag_key(access, lane) == last)
            continue;
        last = flag_key(access, lane);
        uint64_t *entry = table_at(inspector, flags_within(inspector, reach), last);
        View *view = (View *)(uintptr_t)*entry;
        view_absorb(inspector->forest, &view, published);
        *entry = (uintptr_t)view;
    }
}

void flags_access(Inspector *inspector, const WarpAccess *access, uint32_t lanes) {
    Reach most = reach_of(inspector, access);
    for (Reach reach = REACH_BLOCK; access->effects & EFFECT_LOAD && reach <= most; reach++)
        read_flags(inspector, access, lanes, reach);
    if (!(access->effects & EFFECT_STORE))
        return;
    View *published = NULL;
    if (inspector->plan->releases)
        order_publish(inspector, lanes, &published);
    for (int reach = REACH_DEVICE; reach >= 0; reach--) {
        view_absorb(inspector->forest, &published, inspector->warp->order.lore.fenced[reach]);
        view_absorb(inspector->forest, &published, inspector->block->order.lore.fenced[reach]);
        if (reach <= (int)most)
            write_flags(inspector, access, lanes, (Reach)reach, published);
    }
    /* Lanes that update one word in one instruction follow one another, so each may have seen any other's release. */
    for (Reach reach = REACH_BLOCK; published && access->effects & EFFECT_LOAD && reach <= most; reach++)
        read_flags(inspector, access, lanes, reach);
    view_drop(published);
}
