/* address.h: what the numbers that kernels use as addresses mean.
 * - A generic address carries its state space in the bits from TAG_SHIFT up, and that space's own address below.
 *   Global memory has the tag zero.
 * - In a kernel that can name other blocks' shared memory, a shared address has its block's rank in RANK_BITS, as on
 *   an H100. In any other, those bits are zero.
 * - No space starts at zero, so a null pointer is out of bounds everywhere.
 * - A function's parameters live in local memory, and a kernel's lie above all of that, so a `.param` address says
 *   which it is. */
#pragma once

#include "vm/isa/types.h"

/* A device's own memory lies where no host maps its heap or its libraries, with what kernels malloc() at the top. */
#define GLOBAL_BASE UINT64_C(0x200000000000)
#define HEAP_BASE UINT64_C(0x3c0000000000)
#define GLOBAL_END UINT64_C(0x400000000000)
#define ADDRESS_END (UINT64_C(1) << TAG_SHIFT)

enum {
    TAG_SHIFT = 48,
    TAG_FUNCTION = SPACE_COUNT,   /* no state space: a function's address can only be called */
    SHARED_BASE = 0x400,          /* an H100 reserves the first kilobyte */
    RESERVED_SHARED_IN_USE = 288, /* of that, what cooperative groups use; it starts as zeros */
    LOCAL_BASE = 0x100,
    CONST_BASE = 0x100,
    PARAM_BASE = 0x1000000,
    LOCAL_LIMIT = 512 << 10, /* bytes for one thread */
    /* What registers, shared memory and local memory hold before they are written. Global memory holds zeros. */
    UNWRITTEN_BYTE = 0xcd,
};

enum { RANK_SHIFT = 24, RANK_STRIDE = 1 << RANK_SHIFT };
#define RANK_BITS (UINT32_MAX >> RANK_SHIFT << RANK_SHIFT)

#define UNWRITTEN_BITS (UINT64_MAX / 0xff * UNWRITTEN_BYTE)

/* What to add to an address in a space to make it generic. */
ALWAYS_INLINE uint64_t space_tag(Space space) {
    Space tagged = space == SPACE_SHARED_CLUSTER ? SPACE_SHARED : space;
    return tagged <= SPACE_GLOBAL ? 0 : (uint64_t)tagged << TAG_SHIFT;
}

/* A number with no valid tag counts as a global address, where it will be out of bounds. */
ALWAYS_INLINE Space generic_space(uint64_t address) {
    uint64_t tag = address >> TAG_SHIFT;
    return tag >= SPACE_SHARED && tag <= SPACE_PARAM ? (Space)tag : SPACE_GLOBAL;
}

static inline bool address_is_devices(uint64_t address) {
    return address >= GLOBAL_BASE && address < GLOBAL_END;
}

/* A run of addresses, and the host memory behind it. */
typedef struct Region {
    uint64_t base, size;
    char *host;
} Region;

ALWAYS_INLINE bool region_holds(const Region *region, uint64_t address, uint64_t size) {
    uint64_t offset = address - region->base;
    return offset < region->size && size <= region->size - offset;
}
