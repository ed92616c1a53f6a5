/* profiler.h: counts what each instruction does, for a family of devices.
 * - It follows kernels through vm/observe/events.h. One lock guards it, and a kernel's thread holds that for a turn.
 * - What it keeps refers to no module, so a profile can be read after its code is unloaded. */
#pragma once

#include "vm/exec/state.h"
#include "vm/memory/wordmap.h"
#include "vm/observe/site.h"
#include "vm/profile/cost.h"

typedef struct Profiler Profiler;

/* An instruction that has run. */
typedef struct Tally {
    Counts counts;
    Site site;
    const char *opcode, *class;
    bool is_by_lane; /* see traffic.h */
} Tally;

/* The launches of one kernel that have one size of block and of shared memory. */
typedef struct Account {
    const char *symbol, *title, *ptx_file;
    Dim3 size, block_size; /* of the one with most blocks */
    uint64_t block_count, launches, duration;
    uint32_t shared_size;
    Occupancy occupancy;
    VEC(Tally *) tallies; /* in any order */
} Account;

/* NULL if the host has no memory. */
Profiler *profiler_create(void);
void profiler_destroy(Profiler *profiler);
/* A seeded machine, with no launch under way. False if the host has no memory. */
bool profiler_attach(Profiler *profiler, Machine *machine);

/* The accounts, which hold still until profiler_unlock. A launch's Spell.subject is 1 + its account's index. */
Account *const *profiler_lock(Profiler *profiler, size_t *count);
void profiler_unlock(Profiler *profiler);

/* mix.c */
const char *mix_class_of(const Op *op);
