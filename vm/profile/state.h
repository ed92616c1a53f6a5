/* state.h: what the parts of the profiler share. */
#pragma once

#include "vm/observe/events.h"
#include "vm/profile/profiler.h"

enum { BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

/* How far a block's warps have come, in instructions, if each went at the same pace and waited at barriers. */
typedef struct Pace {
    uint64_t clocks[BLOCK_WARPS];
    Tally *latest[BLOCK_WARPS], *parter[BLOCK_WARPS]; /* the second last sent a warp's lanes different ways */
} Pace;

/* A function's tallies in one account, by instruction. */
typedef struct Sheet {
    const char *title;
    Tally *tallies[];
} Sheet;

/* A launch under way. */
typedef struct Flight {
    struct Flight *next;
    Grid *grid;
    uint32_t account;
    Counts total; /* of all but `hottest_address` */
    Arena arena;
    WordMap paces, atomic_requests; /* by the address of the Block; by global address */
} Flight;

typedef struct Tap {
    Subscriber subscriber;
    Profiler *profiler;
    struct Tap *next;
    bool is_in_turn;
} Tap;

struct Profiler {
    /* Of the running instruction. */
    Flight *flight;
    Pace *pace;
    const Function *function;
    Sheet *sheet;
    Tally *tally;          /* NULL at a function's end */
    unsigned spaces_asked; /* a bit for each in which it has made its request */

    pthread_mutex_t lock;
    Arena arena;
    Tap *taps;
    Flight *flights;
    VEC(Account *) accounts;
    WordMap account_table, sheet_table;
};

/* profiler.c: with no memory left, the launch ends as it would if the VM had none. */
uint64_t *profiler_entry(Profiler *profiler, WordMap *table, uint64_t key);

/* count.c: within a turn. */
void count_instruction(Profiler *profiler, const Event *event);
void count_access(Profiler *profiler, const Event *event);
void count_waits(Profiler *profiler, const Barrier *barrier);
