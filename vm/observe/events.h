/* events.h: one stream of warp-wide events, to which any number of observers subscribe.
 * - Only a seeded device has subscribers. Its groups are single warps, and its kernels' events come one at a time.
 * - Watching has no bearing on a launch's course, and a subscriber changes none of its state.
 * - A session tells of each step once, however often it goes back over it. Only when an input gives the launch another
 *   past or future do the events begin again, with EVENT_LAUNCH_RESTART. */
#pragma once

#include "vm/exec/rows.h"
#include "vm/exec/state.h"

typedef enum EventKind {
    EVENT_LAUNCH_BEGIN,   /* of these three, only exec->grid is set */
    EVENT_LAUNCH_RESTART, /* memory is again as it was at the beginning, and no block has begun */
    EVENT_LAUNCH_END,     /* `fault` is the launch's, or NULL */
    EVENT_TURN_BEGIN,     /* exec->block is about to run; all the events from EVENT_BLOCK_END on come within a turn */
    EVENT_TURN_END,
    EVENT_BLOCK_BEGIN, /* `block` */
    EVENT_BLOCK_END,
    /* The running path is about to execute `insn`, the first for its Op, and exec->steps counts it already. `lanes` are
     * the active ones that pass the guard, perhaps none. A function's end has no Op. */
    EVENT_INSTRUCTION,
    /* `access`. That of `ld`, `st`, `atom` or `red` comes just before it is made, and may yet fault. Any other has
     * passed its checks and may be done, and a copy tells of its reads before its writes. */
    EVENT_ACCESS,
    EVENT_CALL,       /* `lanes` of the running path enter `callee` */
    EVENT_COLLECTIVE, /* `lanes` meet at a shfl, vote, match, redux, elect or bar.warp.sync; no result is written yet */
    EVENT_FENCE,      /* for `lanes` */
    EVENT_BARRIER_ARRIVE, /* exec->group has arrived at `barrier`; its paths still wait there */
    EVENT_BARRIER_OPEN,   /* `barrier` is about to let its warps go */
    EVENT_CLUSTER_OPEN,   /* all the threads of exec->block's cluster have arrived at its barrier */
    EVENT_CLUSTER_PASS,   /* `lanes` are past a `barrier.cluster.wait` */
    EVENT_MBARRIER,       /* `mbarrier` */
    EVENT_MALLOC,         /* `lanes` is the one that has been given `address` */
    EVENT_FAULT,          /* exec->fault is filled in, and exec->path is at the instruction */
} EventKind;

#define EVENT_BIT(kind) (1U << (kind))

typedef enum Effect { EFFECT_LOAD = 1 << 0, EFFECT_STORE = 1 << 1, EFFECT_ATOMIC = 1 << 2 } Effect;

/* What some lanes do to one space. An instruction makes several where its lanes differ in space or size, or where each
 * touches several places. */
typedef struct WarpAccess {
    /* By lane, as address_resolve gives them: a function's parameters are local, and see address.h on ranks. */
    uint64_t addresses[WARP_SIZE];
    uint32_t lanes, size;
    Space space;
    unsigned effects;
} WarpAccess;

typedef enum MbarrierAct {
    MBARRIER_INIT,   /* or `mbarrier.inval` */
    MBARRIER_UPDATE, /* an arrival, or a change of the bytes that it expects */
    MBARRIER_FILL,   /* the bytes of the copy whose accesses have just been told */
    MBARRIER_PHASE,  /* the last update or fill has completed a phase */
    MBARRIER_PASS,   /* a test has succeeded */
} MbarrierAct;

typedef struct Event {
    EventKind kind;
    uint32_t lanes;
    const Exec *exec;
    const Insn *insn; /* where an instruction of exec->path is the cause */
    union {
        const Fault *fault;
        const Block *block;
        const WarpAccess *access;
        const Frame *callee;
        uint64_t address;
        Path *const *paths; /* of a collective: each lane's, at its instruction; NULL if all are at `insn` */
        unsigned barrier;   /* in Block.barriers */
        struct {
            MbarrierAct act;
            const Block *owner;
            uint32_t offset; /* in its shared memory */
        } mbarrier;
    };
} Event;

typedef struct Subscriber {
    uint32_t wants; /* of EVENT_BIT */
    void (*notify)(struct Subscriber *self, const Event *event);
    struct Subscriber *next;
} Subscriber;

/* No launch may be under way. */
void events_subscribe(Machine *machine, Subscriber *subscriber);
/* What goes in Exec.events. */
uint32_t events_wanted(const Machine *machine);

void events_deliver(const Event *event);

/* The arguments after the kind are further fields of the Event. */
#define EVENT_EMIT(exec_, kind_, ...)                                              \
    do {                                                                           \
        if (UNLIKELY((exec_)->events & EVENT_BIT(kind_)))                          \
            events_deliver(&(Event){.kind = kind_, .exec = (exec_), __VA_ARGS__}); \
    } while (0)

/* Runs an IR instruction, with the events that follow from it. */
const Insn *events_step(Exec *exec, const Insn *insn);
/* Adds a lane's access, which has passed its checks, to those of an instruction that has an Exec.gathering. */
void events_gather(Exec *exec, unsigned lane, Space space, uint64_t address, uint32_t size, unsigned effects);
/* Tells of what has been gathered so far, if anything. */
void events_flush(Exec *exec);
