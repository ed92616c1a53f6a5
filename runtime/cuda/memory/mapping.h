/* mapping.h: virtual memory management. Everything here needs the resource lock.
 * - A reservation is a range of the process's own addresses, so host memory can be mapped into one too.
 * - Physical memory is shared pages, and each mapping is another view of them, which the VM borrows. */
#pragma once

#include "runtime/cuda/memory/block.h"

enum { MAPPING_GRAIN = 2 << 20 };

typedef struct Reservation {
    LIST_ENTRY(Reservation) link;
    CUdeviceptr address;
    size_t size;
} Reservation;

/* NULL if there is none. */
Reservation *reservation_holding(CUdeviceptr address);

typedef struct Physical {
    CUmemAllocationProp properties;
    size_t size;
    void *pages;
    ptxvm_address charge;     /* an allocation that is never touched, and takes the device's room; or 0 */
    size_t handles, mappings; /* it lasts while it has either */
} Physical;

/* NULL for a handle that was never made, or has been released. */
Physical *physical_find(CUmemGenericAllocationHandle handle);
void physical_free_if_unused(Physical *physical);
