#include "vm/check/state.h"

#include <sys/param.h>

static void lore_clear(Lore *lore) {
    view_clear(&lore->known);
    for (unsigned reach = 0; reach < REACH_COUNT; reach++) {
        view_clear(&lore->fenced[reach]);
        view_clear(&lore->glimpsed[reach]);
    }
}

static void lore_absorb(Forest *forest, Lore *lore, const Lore *other) {
    view_absorb(forest, &lore->known, other->known);
    for (unsigned reach = 0; reach < REACH_COUNT; reach++) {
        view_absorb(forest, &lore->fenced[reach], other->fenced[reach]);
        view_absorb(forest, &lore->glimpsed[reach], other->glimpsed[reach]);
    }
}

/* Makes what any lane knows the whole warp's. */
static void pool_lanes(Forest *forest, WarpOrder *warp) {
    EACH_BIT (lane, warp->having_known) {
        if (forest)
            view_absorb(forest, &warp->lore.known, warp->lanes->known[lane]);
        view_clear(&warp->lanes->known[lane]);
    }
    warp->having_known = warp->having_seen = 0;
}

void order_clear(BlockState *block) {
    BlockOrder *order = &block->order;
    for (WarpState *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        pool_lanes(NULL, &warp->order);
        lore_clear(&warp->order.lore);
        warp->order.lore.synced_at = 0;
    }
    lore_clear(&order->lore);
    for (unsigned i = 0; i < BARRIER_COUNT; i++)
        view_clear(&order->at_barriers[i]);
    view_clear(&order->at_cluster);
    view_clear(&order->past_cluster);
    for (unsigned reach = 0; reach < REACH_DEVICE; reach++)
        flags_clear(&order->flags[reach]);
    VEC_EACH (mailbox, order->mailboxes) {
        view_clear(&mailbox->arriving);
        view_clear(&mailbox->completed);
    }
    order->mailboxes.count = order->clock = order->lore.synced_at = 0;
}

static bool view_knows(const View *view, const Task *task, Stamp stamp, uint32_t time, uint32_t owner) {
    if (!view || (task && view_time(view, strand_actor(task->strand)) >= task->time))
        return view != NULL;
    if (time == TIME_IN_FLIGHT)
        return false;
    if (time & TIME_ASYNC)
        return view_time(view, block_actor(owner, ACTOR_CHANNELS + ((time & ~TIME_ASYNC) >> TIME_CHANNEL))) >
               (time & LATEST_TICKET);
    uint32_t block = stamp_block(stamp), thread = stamp_thread(stamp);
    return view_time(view, block_actor(block, ACTOR_BLOCK)) > time ||
           view_time(view, block_actor(block, ACTOR_WARPS + thread / WARP_SIZE)) > time ||
           view_time(view, block_actor(block, thread)) > time;
}

bool order_knows(Inspector *inspector, unsigned lane, Stamp stamp, uint32_t time, uint32_t owner) {
    const Task *own = running_task(inspector), *task = NULL;
    uint32_t block = stamp_block(stamp), thread = stamp_thread(stamp);
    if (block < own->settled)
        return true;
    if (block - own->first_block >= own->block_count) {
        task = task_of_block(inspector, block);
        if (task_follows(inspector, task))
            return true;
    }
    if (!inspector->exec)
        return !task;
    const WarpOrder *warp = &inspector->warp->order;
    if (block == inspector->block->serial && !(time & TIME_ASYNC)) {
        unsigned other = thread % WARP_SIZE;
        if (time < inspector->block->order.lore.synced_at)
            return true;
        if (thread / WARP_SIZE == running_warp(inspector) &&
            (other == lane || time < warp->lore.synced_at || inspector->machine->settings.is_lockstep ||
             (warp->having_seen >> lane & 1 && time < warp->lanes->seen[lane][other])))
            return true;
    }
    return view_knows(inspector->block->order.lore.known, task, stamp, time, owner) ||
           view_knows(warp->lore.known, task, stamp, time, owner) ||
           (warp->having_known >> lane & 1 && view_knows(warp->lanes->known[lane], task, stamp, time, owner));
}

static uint32_t tick(Inspector *inspector) {
    if (inspector->block->order.clock == TIME_ASYNC - 1)
        inspector_give_up(inspector, "a block has synchronised 2^31 times");
    return ++inspector->block->order.clock;
}

static bool are_whole_warp(const Inspector *inspector, uint32_t lanes) {
    return !(inspector->exec->group->live[0] & ~lanes) || inspector->machine->settings.is_lockstep;
}

static void publish_lanes(Inspector *inspector, uint32_t lanes, uint32_t now, View **view) {
    const WarpOrder *warp = &inspector->warp->order;
    uint32_t times[WARP_SIZE] = {0}, first = running_warp(inspector) * WARP_SIZE;
    EACH_BIT (lane, lanes & warp->having_seen)
        for (unsigned other = 0; other < WARP_SIZE; other++)
            times[other] = MAX(times[other], warp->lanes->seen[lane][other]);
    EACH_BIT (lane, warp->having_seen & lanes ? ALL_LANES : lanes)
        view_add(inspector->forest, view, block_actor(inspector->block->serial, first + lane),
                 lanes >> lane & 1 ? now : times[lane]);
}

void order_publish(Inspector *inspector, uint32_t lanes, View **view) {
    Forest *forest = inspector->forest;
    const BlockState *block = inspector->block;
    const WarpOrder *warp = &inspector->warp->order;
    uint32_t now = tick(inspector);
    bool is_whole = are_whole_warp(inspector, lanes);
    view_absorb(forest, view, running_task(inspector)->view);
    view_absorb(forest, view, block->order.lore.known);
    view_absorb(forest, view, warp->lore.known);
    EACH_BIT (lane, lanes & warp->having_known)
        view_absorb(forest, view, warp->lanes->known[lane]);
    view_add(forest, view, block_actor(block->serial, ACTOR_BLOCK), block->order.lore.synced_at);
    if (is_whole || warp->lore.synced_at > block->order.lore.synced_at)
        view_add(forest, view, block_actor(block->serial, ACTOR_WARPS + running_warp(inspector)),
                 is_whole ? now : warp->lore.synced_at);
    if (!is_whole)
        publish_lanes(inspector, lanes, now, view);
}

static LaneLore *lane_lore(Inspector *inspector) {
    WarpOrder *warp = &inspector->warp->order;
    return warp->lanes = warp->lanes ? warp->lanes : ARENA_NEW(&inspector->flight->arena, LaneLore, 1);
}

void order_learn(Inspector *inspector, uint32_t lanes, View *view) {
    WarpOrder *warp = &inspector->warp->order;
    if (!view || !lanes)
        return;
    if (are_whole_warp(inspector, lanes)) {
        view_absorb(inspector->forest, &warp->lore.known, view);
        return;
    }
    EACH_BIT (lane, lanes)
        view_absorb(inspector->forest, &lane_lore(inspector)->known[lane], view);
    warp->having_known |= lanes;
}

static void join_some_lanes(Inspector *inspector, uint32_t lanes, uint32_t now) {
    WarpOrder *warp = &inspector->warp->order;
    LaneLore *each = lane_lore(inspector);
    uint32_t seen[WARP_SIZE];
    for (unsigned other = 0; other < WARP_SIZE; other++)
        seen[other] = lanes & LANE_BIT[other] ? now : 0;
    EACH_BIT (lane, lanes & warp->having_seen)
        for (unsigned other = 0; other < WARP_SIZE; other++)
            seen[other] = MAX(seen[other], each->seen[lane][other]);
    EACH_BIT (lane, lanes)
        memcpy(each->seen[lane], seen, sizeof seen);
    warp->having_seen |= lanes;
    View *known = NULL;
    EACH_BIT (lane, lanes & warp->having_known)
        view_absorb(inspector->forest, &known, each->known[lane]);
    order_learn(inspector, lanes, known);
    view_drop(known);
}

void order_join_lanes(Inspector *inspector, uint32_t lanes) {
    uint32_t now = tick(inspector);
    if (!are_whole_warp(inspector, lanes)) {
        join_some_lanes(inspector, lanes, now);
        return;
    }
    pool_lanes(inspector->forest, &inspector->warp->order);
    inspector->warp->order.lore.synced_at = now;
}

/* Threads that have exited count as having been there, as they do on a GPU. */
void order_join_warps(Inspector *inspector, uint32_t warps, View *early) {
    Forest *forest = inspector->forest;
    BlockState *block = inspector->block;
    uint32_t now = tick(inspector);
    bool is_whole = !(inspector->exec->block->live_warps & ~warps);
    Lore met = {0}, *shared = is_whole ? &block->order.lore : &met;
    view_absorb(forest, &shared->known, early);
    EACH_BIT (index, warps) {
        WarpOrder *warp = &block->warps[index].order;
        pool_lanes(forest, warp);
        lore_absorb(forest, shared, &warp->lore);
        lore_clear(&warp->lore);
        warp->lore.synced_at = now;
        if (!is_whole)
            view_add(forest, &met.known, block_actor(block->serial, ACTOR_WARPS + index), now);
    }
    shared->synced_at = now;
    EACH_BIT (index, is_whole ? 0 : warps)
        lore_absorb(forest, &block->warps[index].order.lore, &met);
    lore_clear(&met);
}
