/* state.h: the state of a launch as it runs: blocks, their groups of warps, and each group's paths.
 *
 * A path is a set of lanes that execute together. A divergent branch splits a path and pushes a join, where the lanes
 * wait for each other; a path's chain of joins is its reconvergence stack. A call pushes a join too, the bottom of its
 * frame. Since all paths are in one list, any of them can run when another cannot.
 * - Each live lane is in exactly one path, or has arrived at exactly one join.
 * - A join expects every lane that is beneath it or has arrived. One with all of them arrived does not outlast the
 *   instruction that made it so, so every join has a path beneath it.
 * - All of this lives in a worker's Store, and none of it on the host's stack. */
#pragma once

#include "vm/exec/program.h"
#include "vm/memory/store.h"

#include <string.h>

typedef struct Dim3 {
    uint32_t x, y, z;
} Dim3;

typedef struct Frame {
    char *registers;
    const Code *code;
    struct Join *bottom;
    struct Frame *next_free;
    uint32_t routine; /* in Kernel.routines */
    uint32_t depth;
    uint32_t local_base, local_end; /* offsets in each thread's local memory */
} Frame;

typedef struct Join {
    Lanes expected, arrived;
    const Insn *pc;     /* NULL at the bottom of a frame, where lanes arrive by returning */
    const Insn *origin; /* the branch or call that pushed it; NULL at the bottom of the kernel's frame */
    struct Join *parent;
    Frame *frame;
    uint64_t keep;   /* what lanes at this join, or at those above it in the frame, still want: see Cursor.keep */
    uint32_t waited; /* PTX instructions, in whole turns of the paths beneath it */
} Join;

typedef enum PathState {
    PATH_READY,
    PATH_SPINNING,      /* ready, but it lets the rest of its block run first */
    PATH_AT_BARRIER,    /* `pc` is the barrier */
    PATH_AT_COLLECTIVE, /* `pc` is the collective */
    PATH_AT_MBARRIER,   /* `pc` is the test, which it executes again when woken */
    PATH_AT_CLUSTER,    /* likewise, at a `barrier.cluster.wait` */
} PathState;

/* Finds a path that polls the same places and sees the same values again, by Brent's search for a cycle. */
typedef struct PollWatch {
    uint64_t anchor;
    uint8_t since_anchor, window, repeats;
} PollWatch;

typedef struct Path {
    Lanes lanes;
    const Insn *pc;
    Join *join;
    struct Path *next;
    PathState state;
    uint32_t barrier;
    PollWatch polls;
} Path;

typedef struct Group {
    Lanes live, launched;
    Lanes cluster_arrived, cluster_passing; /* at the cluster's barrier; free to pass a wait for it */
    Path *paths;                            /* the one to run next is the first that is ready */
    struct Block *block;
    uint32_t first_warp, warp_count;
    Frame *root;
    Slot *thread_ids[3];
    /* Local memory is interleaved as on a GPU: word i of every lane, then word i + 1, `local_pitch` bytes on. */
    char *local;
    uint32_t local_pitch, local_capacity, local_filled; /* the last two in bytes for each thread */
} Group;

typedef struct Barrier {
    uint32_t arrived_warps, waiting_warps; /* a bit for each of the block's warps; a `bar.arrive` is not waiting */
    uint32_t arrivals;                     /* of warps: one may arrive twice */
    uint32_t expected;                     /* threads, or 0 for all that have not exited */
    uint32_t votes, ayes;                  /* the threads that gave a predicate to `bar.red`, and the true ones */
} Barrier;

typedef struct Block {
    struct Block *next;
    uint64_t index;
    Dim3 id;
    uint32_t rank;           /* in its cluster. It keeps the two for all the blocks that it serves. */
    struct Cluster *cluster; /* NULL in a launch without clusters */
    uint32_t live_warps;
    uint32_t busy_barriers; /* a bit for each that a lane has reached; the others hold anything */
    uint32_t group_count, current_group;
    bool saw_change; /* a poll has seen something new since the block last found all its paths stuck */
    bool is_stuck;   /* it was found spinning, and no poll has seen anything new since */
    char *shared;
    Group *groups;
    Barrier barriers[BARRIER_COUNT + MAX_BLOCK_THREADS / WARPGROUP_THREADS]; /* then one for each warpgroup */
} Block;

typedef enum FaultKind {
    FAULT_OUT_OF_BOUNDS,
    FAULT_MISALIGNED,
    FAULT_TRAP,
    FAULT_ASSERT,
    FAULT_DEADLOCK,
    FAULT_STEP_LIMIT,
    FAULT_INTERRUPTED,
    FAULT_BAD_TARGET,
    FAULT_BAD_OPERAND,
    FAULT_STACK_OVERFLOW,
    FAULT_UNSUPPORTED,
    FAULT_HOST_MEMORY,
} FaultKind;

typedef struct Fault {
    FaultKind kind;
    uint32_t line;
    uint64_t block_index;
    Dim3 block, thread;
    const char *space; /* NULL unless it is a bad access */
    uint64_t address;
    const char *source_file; /* in the module */
    uint32_t source_line;
    char *message; /* from malloc; NULL if there was no memory for it */
} Fault;

/* A launch's place among the rest of the work, on a device that is checked or profiled: see vm/sched/chronicle.h. */
typedef struct Moment {
    struct View *view;          /* what came before it */
    uint32_t strand, time;      /* it is done when that strand has that time. A session has zeros, and follows all. */
    uint64_t launch;            /* how many the host had queued before */
    uint64_t duration, subject; /* the profiler sets these as it ends */
} Moment;

/* What every block of a launch sees. */
typedef struct Grid {
    Machine *machine;
    Kernel *kernel;
    Dim3 size, block_size;
    uint64_t block_count;
    uint32_t block_threads;
    uint32_t dynamic_shared_size, shared_size;
    char *parameters;
    uint64_t id;
    uint64_t workspace;  /* the global address that a cooperative grid synchronises through, or 0 */
    uint64_t start_time; /* of a seeded launch, in steps */
    Dim3 cluster_size;   /* zeros in a launch without clusters */
    _Atomic uint32_t lenient_reads;
    Moment moment;
} Grid;

/* Why the dispatch loop was left. */
typedef enum Outcome {
    OUTCOME_NONE,
    OUTCOME_SWITCH, /* the path has ended, split or has to wait */
    OUTCOME_TURN_OVER,
    OUTCOME_PAUSED,
    OUTCOME_OUT_OF_STEPS,
    OUTCOME_FAULT,
} Outcome;

struct Exec;

/* Watches a launch in the plain lowering. */
typedef struct Observer {
    /* Called before each PTX instruction of the running path, and again on resuming there. True pauses. */
    bool (*pauses)(struct Observer *self, struct Exec *exec, const Insn *insn);
    /* Called by whatever is about to write global memory, though `st`, `atom` and `red` need not. */
    void (*before_write)(struct Observer *self, uint64_t address, uint64_t size);
} Observer;

enum { REGION_CACHE_SIZE = 64, RECENT_REGION_COUNT = 509 };

/* A set of lanes by their numbers in the group, for one loop over all of them. */
typedef struct LaneList {
    Lanes lanes;
    uint32_t count;
    uint8_t numbers[GROUP_LANES + sizeof(uint64_t)];
} LaneList;

/* One host thread's view of the launch. A Cursor is always the first member of one of these. */
typedef struct Exec {
    Cursor cursor;
    int64_t budget; /* PTX instructions left in this turn */
    Path *path;
    Group *group;
    Block *block;
    uint64_t others_keep; /* the part of Cursor.keep that is owed to the group's other paths */
    Outcome outcome;
    Region windows[SPACE_COUNT];       /* for shared, constant and parameter space */
    Region regions[REGION_CACHE_SIZE]; /* the allocation that each instruction last hit, by its address */
    const struct LevelCode *level;
    Grid *grid;
    uint64_t steps, step_limit; /* warp instructions; counted in the plain lowering, and wherever there is a limit */
    uint64_t random;            /* 0 keeps every choice in its natural order */
    Path *free_paths;
    Join *free_joins;
    Frame **free_frames; /* by routine */
    Store *store;
    MemoryReader *reader;
    Fault *fault;
    uintptr_t last_sweeps[REGION_CACHE_SIZE]; /* where each instruction last went, to prefetch where it will go next */
    LaneList listed;
    Observer *observer;                         /* or NULL */
    uint32_t events;                            /* those that someone wants to be told of: see vm/observe/events.h */
    struct Gathering *gathering;                /* or NULL: takes each access that passes access_resolve */
    Group *favourite;                           /* runs whenever it can; or NULL */
    Region recent_regions[RECENT_REGION_COUNT]; /* by address, for lanes that each have an allocation of their own */
} Exec;

ALWAYS_INLINE Exec *cursor_exec(Cursor *cursor) {
    return (Exec *)cursor;
}

/* Leaves the dispatch loop. The running path will resume at `pc`. */
ALWAYS_INLINE const Insn *exec_leave(Exec *exec, const Insn *pc, Outcome outcome) {
    exec->path->pc = pc;
    exec->outcome = outcome;
    return exec->cursor.stop;
}

/* Leaves the dispatch loop when the running path is gone, or has been dealt with. */
ALWAYS_INLINE const Insn *exec_switch(Exec *exec) {
    exec->outcome = OUTCOME_SWITCH;
    return exec->cursor.stop;
}

/* A path that is found to spin runs up this debt, so that its turn ends at the next chance. The scheduler forgives it.
 */
#define YIELD_DEBT (INT64_C(1) << 40)

ALWAYS_INLINE bool exec_has_yielded(const Exec *exec) {
    return exec->budget < -YIELD_DEBT / 2;
}

ALWAYS_INLINE void exec_yield(Exec *exec) {
    if (!exec_has_yielded(exec))
        exec->budget -= YIELD_DEBT;
}

ALWAYS_INLINE Frame *exec_frame(const Exec *exec) {
    return exec->path->join->frame;
}

/* A number below `bound`: 0 unless the launch's seed asks for another order. */
static inline uint32_t exec_choose(Exec *exec, uint32_t bound) {
    if (!exec->random)
        return 0;
    exec->random ^= exec->random << 13;
    exec->random ^= exec->random >> 7;
    exec->random ^= exec->random << 17;
    return (uint32_t)((exec->random >> 32) * bound >> 32);
}

/* The place of the index-th of some things that are laid out x first. */
static inline Dim3 dim3_place(Dim3 size, uint64_t index) {
    uint64_t row = index < size.x ? 0 : index / size.x;
    return (Dim3){(uint32_t)(index - row * size.x), (uint32_t)row % size.y, (uint32_t)row / size.y};
}

static inline Dim3 dim3_divide(Dim3 a, Dim3 b) {
    return (Dim3){a.x / b.x, a.y / b.y, a.z / b.z};
}

/* `lane` counts through the group. */
static inline Dim3 thread_id(const Grid *grid, const Group *group, unsigned lane) {
    uint32_t thread = group->first_warp * WARP_SIZE + lane, row = thread / grid->block_size.x;
    return (Dim3){thread % grid->block_size.x, row % grid->block_size.y, row / grid->block_size.y};
}

static inline void exec_forget_regions(Exec *exec) {
    memset(exec->regions, 0, sizeof exec->regions);
    memset(exec->recent_regions, 0, sizeof exec->recent_regions);
}

/* Keeps the cached regions true after a free. Call it at the start of a turn, and after this thread frees. */
static inline void exec_catch_up(Exec *exec) {
    if (memory_catch_up(&exec->grid->machine->memory, exec->reader))
        exec_forget_regions(exec);
}
