/* state.h: all that the checkers know.
 * - One lock guards it. A kernel's thread holds that for each whole turn.
 * - Nothing here lives in a launch's Store, so a session that goes back leaves it as it was at the furthest step.
 * - With no memory left, whatever allocates jumps to Arena.exhausted, and the inspector gives up. */
#pragma once

#include "vm/check/races.h"
#include "vm/check/values.h"
#include "vm/memory/wordmap.h"

#include <stdlib.h>

/* A launch, a copy or a fill. Its blocks have serial numbers that no others have; a copy counts as one block. */
typedef struct Task {
    uint32_t strand, time; /* it is done when that strand has that time */
    uint32_t first_block, block_count;
    uint32_t settled, settled_tasks; /* all blocks, and all tasks, below these came before it */
    Dim3 size, block_size, cluster_size;
    uint64_t launch;
    const char *kernel; /* NULL for a copy or a fill */
    View *view;         /* what came before it, until it ends */
    bool is_claim;      /* it is neither of those: see inspector_claim */
} Task;

/* An instruction, and who executed it. */
typedef struct Deed {
    const Op *op;
    Party party;
    uint32_t lanes;
} Deed;

typedef struct WarpState {
    WarpOrder order;
    struct Copies *copies; /* or NULL */
    LocalWord *local;
    uint32_t local_count, local_capacity;
    uint32_t owes_join; /* the lanes of a matrix instruction, which meet again after its accesses */
    Deed last_write;    /* since the last barrier, and in the kernel's own frame; its thread is lane 0's */
} WarpState;

typedef struct BarrierUse {
    Deed first;
    uint32_t threads;
    const Path *path; /* the first's, which waits until the barrier opens unless it has a count */
} BarrierUse;

typedef struct BlockState {
    struct BlockState *next, *leader; /* the second has rank 0 in its cluster */
    uint32_t serial, warp_count;
    Deed parting_write; /* the last of some thread that has exited since the last barrier */
    BlockOrder order;
    Shadow shared;
    BarrierUse barriers[BARRIER_COUNT];
    WarpState warps[];
} BlockState;

typedef struct FrameState {
    Planner *planner;
    Taint taints[]; /* by register */
} FrameState;

/* A launch under way. */
typedef struct Flight {
    struct Flight *next;
    const Grid *grid;
    uint32_t task;
    Arena arena;
    WordMap block_table, frame_table; /* by the address of the Block or the Frame */
    BlockState *blocks;
} Flight;

typedef struct Attachment {
    Subscriber steps, brackets;
    Inspector *inspector;
    Machine *machine;
    struct Attachment *next;
    bool is_in_turn;
} Attachment;

enum { RECENT_SHADOWS = 61 };

struct Inspector {
    /* The running instruction. */
    const Exec *exec;
    const Frame *frame;
    Flight *flight;
    BlockState *block;
    WarpState *warp;
    Planner *planner;
    Taint *taints;
    Plan *plan;
    uint32_t lanes; /* those that pass its guard */
    uint32_t site;  /* 0 until it is asked for */
    uint32_t task;
    /* For one that is no `ld` or `st`: the lanes that have read something set; those that have read only `carried`. */
    uint32_t set_reads, unset_reads;
    Unset carried;
    WarpAccess delivery; /* a write whose mbarrier is yet to be named */

    uint32_t kinds;
    bool checks_values, checks_bounds, checks_races, checks_barriers;
    bool has_given_up;
    Machine *machine; /* the one that is being served */
    Machine *session; /* the one that has a session, or NULL */
    Attachment *attachments;
    pthread_mutex_t lock;
    _Atomic uint32_t waiting; /* threads that want the lock for a moment, and go before the next turn */
    Arena arena;

    Flight *flights;
    WordMap planners;
    VEC(Site) sites;
    VEC(Blank) blanks;
    WordMap blank_table;

    Shadow *shadows, *recent_shadows[RECENT_SHADOWS];
    WordMap shadow_table; /* by base */
    uint64_t generation, epoch, shadow_growth, growth_to_sweep;

    VEC(Task) tasks;
    uint32_t next_block;
    WordMap settled_tasks; /* by strand: that of its latest task */
    Forest *forest;
    WordMap flags; /* views by global address, for the reach of the whole device */

    VEC(Finding) findings;
    WordMap causes; /* to 1 + the finding's index */
    FindingFn *report;
    void *report_context;
};

/* support.c */
void *inspector_alloc(Inspector *inspector, size_t size);
void *inspector_zeroed(Inspector *inspector, size_t count, size_t size);
uint64_t *table_at(Inspector *inspector, WordMap *table, uint64_t key);
void table_put(Inspector *inspector, WordMap *table, uint64_t key, void *value);
/* Does something under the lock, unless the machine has no inspector or that has given up. */
void inspector_serve(Machine *machine, void (*work)(Inspector *, void *), void *argument);
/* Says why it checks no more. */
void inspector_give_up(Inspector *inspector, const char *reason);

static inline void *table_get(const WordMap *table, uint64_t key) {
    return (void *)(uintptr_t)wordmap_get(table, key);
}

/* flights.c: launches, blocks and frames. */
void flight_begin(Inspector *inspector, const Grid *grid);
void flight_end(Inspector *inspector, Flight *flight);
/* NULL if it has not begun. */
Flight *flight_of(const Inspector *inspector, const Grid *grid);
void block_begin(Inspector *inspector, const Block *block);
void block_end(Inspector *inspector);
BlockState *block_state(Inspector *inspector, const Block *block);
FrameState *frame_state(Inspector *inspector, const Frame *frame);

/* steps.c */
void steps_notify(Subscriber *subscriber, const Event *event);

/* tasks.c */

/* Makes a new task the running one. `grid` is NULL for a copy or a fill. False if the inspector has given up. */
bool task_begin(Inspector *inspector, const Moment *moment, const Grid *grid);
const Task *task_of_block(const Inspector *inspector, uint32_t block);
/* Whether the running task came after all of another. */
bool task_follows(const Inspector *inspector, const Task *other);
bool task_share_cluster(const Task *task, uint32_t a, uint32_t b);

/* memory.c */
void memory_access(Inspector *inspector, const WarpAccess *access);
/* Makes the write that waits in Inspector.delivery, if there is one. */
void memory_deliver(Inspector *inspector, uint32_t time);
/* For the running instruction; NULL if nothing holds the address. */
Shadow *shadow_at(Inspector *inspector, Space space, uint64_t address);

/* contents.c */
void contents_access(const Sweep *sweep);
bool contents_may_be_unset(Inspector *inspector, Shadow *shadow, uint64_t address, uint64_t size);
Unset contents_state(Inspector *inspector, Shadow *shadow, uint64_t address);
void contents_set(Inspector *inspector, Shadow *shadow, uint64_t address, uint64_t size, Unset state);

/* copies.c */
void copies_forget(WarpState *warp);

/* barriers.c: for the running warp. */
void barriers_arrive(Inspector *inspector, unsigned number);
void barriers_open(Inspector *inspector, unsigned number);
void barriers_exit(Inspector *inspector);
void barriers_meet(Inspector *inspector, const Event *event);

static inline Task *running_task(const Inspector *inspector) {
    return &inspector->tasks.items[inspector->task];
}

static inline unsigned lowest_lane(uint32_t lanes) {
    return (unsigned)__builtin_ctz(lanes);
}

static inline uint32_t running_warp(const Inspector *inspector) {
    return (uint32_t)(inspector->warp - inspector->block->warps);
}

ALWAYS_INLINE uint32_t running_site(Inspector *inspector) {
    if (!inspector->site) {
        uint32_t own = inspector->plan->site;
        bool is_known = own && (!inspector->frame->depth || !inspector->sites.items[own].is_foreign);
        inspector->site = is_known ? own : site_of(inspector, inspector->frame, inspector->plan->op);
    }
    return inspector->site;
}

static inline Party running_party(Inspector *inspector, unsigned lane) {
    return (Party){running_site(inspector), inspector->block->serial, running_warp(inspector) * WARP_SIZE + lane};
}

/* A lane of a path of the running warp, at that path's instruction. */
static inline Party path_party(Inspector *inspector, const Path *path, unsigned lane) {
    return (Party){site_of(inspector, path->join->frame, path->pc->detail->op), inspector->block->serial,
                   running_warp(inspector) * WARP_SIZE + lane};
}
