/* transfer.h: checking a copy or a fill, and making Work of it.
 * - Everything is checked before anything is queued, so a call that is refused has written nothing.
 * - Allocations are named by address in the Work, and found again when it runs. Only pageable memory is by pointer. */
#pragma once

#include "ptxvm_memory.h"
#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/stream/submit.h"

typedef enum Dwelling { DWELLING_DEVICE, DWELLING_PINNED, DWELLING_MANAGED, DWELLING_PAGEABLE } Dwelling;

/* One end of a transfer. The program gives all up to `height`, and side_locate adds the rest. */
typedef struct Side {
    CUmemorytype type;
    CUdeviceptr address;
    CUarray array;
    size_t origin[3];     /* the first in bytes */
    size_t pitch, height; /* of what the box lies in; 0 for no more than it needs */
    ptxvm_rows rows;
    Dwelling dwelling;
    bool syncs_memops; /* the program has asked that each synchronous call on it waits */
} Side;

typedef struct Copy {
    Side to, from;
    ptxvm_extent extent;
} Copy;

static inline bool extent_is_empty(ptxvm_extent extent) {
    return !extent.width || !extent.height || !extent.depth;
}

/* The extent is not empty. */
CUresult side_locate(Side *side, ptxvm_extent extent, ptxvm_permit access);
CUresult copy_locate(Copy *copy);
/* Of a copy that has been located. */
Work copy_work(const Copy *copy);
/* Queues it, with the source's bytes as they are now, which must be the host's. */
CUresult copy_submit_staged(const Copy *copy, CUstream stream);

/* For a graph's nodes: all the checks, and no queueing. A fill's width counts values. */
CUresult copy_prepare(const CUDA_MEMCPY3D *described, Work *work);
CUresult fill_prepare(CUdeviceptr to, size_t pitch, uint32_t value, uint32_t value_size, size_t width, size_t height,
                      Work *work);

/* batch.c. A batch names the first item of each run of items that share something: these must rise from 0. */
bool runs_are_valid(const size_t *firsts, size_t run_count, size_t count);
bool stream_is_legacy(CUstream stream);
/* A batch's stream is neither the legacy one nor being captured. */
CUresult batch_check_stream(CUstream stream);
