/* order.h: happens-before among the threads of kernels, under PTX's memory model.
 * - Each block has a clock, which ticks whenever some of its threads synchronise or publish what they have done.
 * - Barriers of a whole block or a whole warp cost one number. Any other order is a fact in a View.
 * - It errs towards order: what one lane has fenced, or has read with a relaxed load, counts for its warp, and after a
 *   barrier for its block; and every warp collective orders memory, as `bar.warp.sync` does. */
#pragma once

#include "vm/check/plan.h"
#include "vm/memory/wordmap.h"
#include "vm/observe/events.h"

/* The actors of a block, by its serial number: its threads, its warps, itself, and its mbarriers by their channel. */
enum { ACTOR_WARPS = MAX_BLOCK_THREADS, ACTOR_BLOCK = ACTOR_WARPS + WARP_SIZE, ACTOR_CHANNELS = 2048, ACTOR_BITS = 12 };

static inline uint64_t block_actor(uint32_t block, uint32_t which) {
    return (uint64_t)block << ACTOR_BITS | which;
}

/* What all of a warp's or a block's threads have. */
typedef struct Lore {
    uint32_t synced_at; /* each knows all that the others did before this time */
    View *known;
    View *fenced[REACH_COUNT];   /* what a strong write would publish, as far as that reach */
    View *glimpsed[REACH_COUNT]; /* what a fence of that reach would make known */
} Lore;

/* For a warp some of whose lanes have synchronised without the rest. */
typedef struct LaneLore {
    uint32_t seen[WARP_SIZE][WARP_SIZE]; /* the first knows what the second did before that time */
    View *known[WARP_SIZE];
} LaneLore;

typedef struct WarpOrder {
    Lore lore;
    uint32_t having_seen, having_known; /* the lanes whose part of `lanes` is in use */
    LaneLore *lanes;
} WarpOrder;

typedef struct Mailbox {
    View *arriving, *completed;
    uint32_t offset, phase;
} Mailbox;

typedef struct BlockOrder {
    Lore lore;
    uint32_t clock;
    View *at_barriers[BARRIER_COUNT]; /* from the warps that arrived and did not wait */
    View *at_cluster, *past_cluster;  /* in the block of rank 0 */
    WordMap flags[REACH_DEVICE];      /* views by address; the cluster's are in the block of rank 0 */
    VEC(Mailbox) mailboxes;           /* by channel */
} BlockOrder;

struct BlockState;

/* order.c */

void order_clear(struct BlockState *block);
/* Whether a running lane comes after an access. `owner` is the block whose shared memory that was in, or 0. */
bool order_knows(Inspector *inspector, unsigned lane, Stamp stamp, uint32_t time, uint32_t owner);
/* Adds to a view all that some running lanes know, and have done. */
void order_publish(Inspector *inspector, uint32_t lanes, View **view);
void order_learn(Inspector *inspector, uint32_t lanes, View *view);
void order_join_lanes(Inspector *inspector, uint32_t lanes);
/* A barrier opens, for a bit for each warp that waited. `early`, which may be NULL, came from the others. */
void order_join_warps(Inspector *inspector, uint32_t warps, View *early);

/* flags.c: release and acquire. */

void flags_clear(WordMap *flags);
void flags_fence(Inspector *inspector, uint32_t lanes);
/* For a strong access. */
void flags_access(Inspector *inspector, const WarpAccess *access, uint32_t lanes);

/* copies.c: asynchronous copies, and mbarriers. */

/* The time for an access of the running instruction. If that is TIME_IN_FLIGHT, a wait will replace it. */
uint32_t copies_begin(Inspector *inspector, const WarpAccess *access, uint32_t lanes);
void copies_commit(Inspector *inspector);
/* Of the groups in the running plan's queues, all but the latest `allowed`; with -1, what is in no group too. */
void copies_complete(Inspector *inspector, uint32_t lanes, int64_t allowed);
void mbarrier_notice(Inspector *inspector, const Event *event);
