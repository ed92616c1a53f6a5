/* counts.h: what the profiler counts for an instruction. Each is exact, and is a sum over warps. */
#pragma once

#include <stdint.h>

#define COUNTERS(X)                                                                                \
    X(executions)                                                                                  \
    X(active_lanes)                                                                                \
    X(passing_lanes) /* the active ones whose guard holds */                                       \
    X(divergent_branches)                                                                          \
    X(idled_lanes) /* for each later instruction, the lanes that sat it out because of this one */ \
    X(global_requests)                                                                             \
    X(sectors)                                                                                     \
    X(ideal_sectors) /* that would hold each request's bytes, if those lay together */             \
    X(shared_requests)                                                                             \
    X(wavefronts)                                                                                  \
    X(bank_conflicts) /* the wavefronts beyond those that the size of the access needs */          \
    X(local_requests)                                                                              \
    X(atomic_requests)                                                                             \
    X(atomic_conflicts) /* lanes that share an address with an earlier lane of their request */    \
    X(barrier_waits)    /* instructions by which a warp came to a barrier before the last one did */

typedef struct Counts {
#define X(name) uint64_t name;
    COUNTERS(X)
#undef X
    uint64_t hottest_address; /* the most atomic requests that one global address had in one launch */
} Counts;

static inline void counts_add(Counts *sum, const Counts *more) {
#define X(name) sum->name += more->name;
    COUNTERS(X)
#undef X
    if (more->hottest_address > sum->hottest_address)
        sum->hottest_address = more->hottest_address;
}
