/* cost.h: estimates of an H100's time, from counts. docs/profile.md gives the model. It knows of no cache and of no
 * latency, and so ranks lines and launches far better than it times them. */
#pragma once

#include "vm/exec/machine.h"
#include "vm/profile/counts.h"

#define WASTES(X) \
    X(idle_lanes) X(scattered_sectors) X(bank_conflicts) X(atomic_conflicts) X(barrier_waits) X(local_memory)

/* In cycles of one multiprocessor. Each waste is charged to its cause, and is a part of the kernel's whole. */
typedef struct Cost {
    double whole;
#define X(name) double name;
    WASTES(X)
#undef X
} Cost;

Cost cost_of(const Counts *counts);
/* In nanoseconds. */
uint64_t cost_of_launch(double cycles, uint64_t blocks, uint64_t multiprocessors);
uint64_t cost_of_transfer(uint64_t bytes, bool crosses_to_host);

typedef struct Occupancy {
    uint32_t blocks, warps; /* on one multiprocessor */
    const char *limit;      /* "warps", "blocks", "shared memory" or "grid" */
} Occupancy;

Occupancy occupancy_of(uint32_t block_threads, uint64_t shared_size, uint64_t blocks, uint64_t multiprocessors);
