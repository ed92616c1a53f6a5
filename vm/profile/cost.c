#include "vm/profile/cost.h"

#include "vm/exec/state.h"

#include <sys/param.h>

static const double ISSUE_CYCLES = 0.25, SECTOR_CYCLES = 2, WAVEFRONT_CYCLES = 1, CONFLICT_CYCLES = 2, LOCAL_CYCLES = 2,
                    WAIT_CYCLES = 0.0625;
static const double CYCLES_PER_NS = 1.755;
enum { LAUNCH_NS = 3000, TRANSFER_NS = 1500, LINK_BYTES_PER_NS = 50, DEVICE_BYTES_PER_NS = 1500 };

Cost cost_of(const Counts *counts) {
    Cost cost = {.idle_lanes = ISSUE_CYCLES * (double)counts->idled_lanes / WARP_SIZE,
                 .scattered_sectors = SECTOR_CYCLES * (double)(counts->sectors - counts->ideal_sectors),
                 .bank_conflicts = WAVEFRONT_CYCLES * (double)counts->bank_conflicts,
                 .atomic_conflicts = CONFLICT_CYCLES * (double)counts->atomic_conflicts,
                 .barrier_waits = WAIT_CYCLES * (double)counts->barrier_waits,
                 .local_memory = LOCAL_CYCLES * (double)counts->local_requests};
    cost.whole = ISSUE_CYCLES * (double)counts->executions + SECTOR_CYCLES * (double)counts->sectors +
                 WAVEFRONT_CYCLES * (double)counts->wavefronts + cost.atomic_conflicts + cost.barrier_waits +
                 cost.local_memory;
    return cost;
}

uint64_t cost_of_launch(double cycles, uint64_t blocks, uint64_t multiprocessors) {
    return LAUNCH_NS + (uint64_t)(cycles / (double)MIN(blocks, multiprocessors) / CYCLES_PER_NS);
}

uint64_t cost_of_transfer(uint64_t bytes, bool crosses_to_host) {
    return TRANSFER_NS + bytes / (crosses_to_host ? LINK_BYTES_PER_NS : DEVICE_BYTES_PER_NS);
}

Occupancy occupancy_of(uint32_t block_threads, uint64_t shared_size, uint64_t blocks, uint64_t multiprocessors) {
    uint32_t warps = (block_threads + WARP_SIZE - 1) / WARP_SIZE;
    uint32_t fit = blocks_per_multiprocessor(block_threads, shared_size);
    uint64_t offered = (blocks + multiprocessors - 1) / multiprocessors;
    if (offered < fit)
        return (Occupancy){(uint32_t)offered, (uint32_t)offered * warps, "grid"};
    return (Occupancy){fit, fit * warps,
                       fit == MULTIPROCESSOR_WARPS / warps ? "warps"
                       : fit == MULTIPROCESSOR_BLOCKS      ? "blocks"
                                                           : "shared memory"};
}
