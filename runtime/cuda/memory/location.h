/* location.h: the places that memory can be said to be in, and what each may do with it. */
#pragma once

#include "runtime/cuda/memory/block.h"

enum { NUMA_NODE_LIMIT = 64 };

/* A device that exists, the host, or one of its nodes. */
CUresult location_check(CUmemLocation location);
/* The device that owns memory in a location that has passed that check. */
Device *location_device(CUmemLocation location);
CUresult accesses_check(const CUmemAccessDesc *accesses, size_t count);
/* What a device's kernels may do at an address. */
CUmemAccess_flags access_of_device(CUdeviceptr address, const Device *device);
void access_give(CUdeviceptr address, const Device *device, CUmemAccess_flags flags);
/* Whether a pool or a handle can be made with these. Exporting one is another matter. */
CUresult handle_types_check(CUmemAllocationHandleType types, CUmemLocation location);
