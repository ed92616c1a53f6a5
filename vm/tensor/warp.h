/* warp.h: runs an instruction that needs all 32 lanes of a warp, as a function of that warp's rows.
 * - Lanes that come without the rest of their warp wait for it, as at a collective. The node's first source is a full
 *   member mask, so that whatever explains such a wait explains this one.
 * - A function may find a destination in the same row as a source. Translation says where that can happen. */
#pragma once

#include "vm/exec/addresses.h"

enum { WARP_OPERANDS = 1 }; /* the first source after the mask */
enum { MAX_FRAGMENT = 128, MAX_WARP_SOURCES = MAX_FRAGMENT + 8 };

typedef struct WarpCall {
    Exec *exec;
    const Insn *insn;
    const void *plan;
    unsigned warp;                         /* in the group */
    const void *sources[MAX_WARP_SOURCES]; /* from WARP_OPERANDS on; one that is left out has a row of anything */
    void *dests[MAX_FRAGMENT];
} WarpCall;

/* False after a fault. */
typedef bool WarpFunction(const WarpCall *call);

/* Its specialised data is a plan: a struct whose first member is a WarpFunction pointer. */
Handler op_warp_wide;

/* The addresses that the lanes give in the first operand. */
typedef struct WarpAddresses {
    const void *row;
    uint64_t offset;
    bool is_narrow;
} WarpAddresses;

ALWAYS_INLINE WarpAddresses warp_addresses(const WarpCall *call, uint64_t offset) {
    return (WarpAddresses){call->sources[0], offset, call->insn->detail->sources[WARP_OPERANDS].class == CLASS_32};
}

ALWAYS_INLINE uint64_t warp_address(const WarpAddresses *addresses, size_t lane, uint64_t offset) {
    offset += addresses->offset;
    return addresses->is_narrow ? (uint32_t)(row_get(addresses->row, CLASS_32, lane) + offset)
                                : row_get(addresses->row, CLASS_64, lane) + offset;
}

/* A run of checked accesses of one size, in the instruction's space. Those outside `bounds` take the general way. */
typedef struct Mover {
    const WarpCall *call;
    Bounds bounds;
    uint32_t size;
} Mover;

/* `near` is an address in the memory that most of them will be in. */
ALWAYS_INLINE Mover mover_new(const WarpCall *call, uint64_t near, uint32_t size, bool writes) {
    bool is_watched = call->exec->gathering || (writes && call->exec->observer);
    Region region = is_watched ? (Region){0} : likely_region(call->exec, call->insn, near, writes);
    return (Mover){call, bounds_of(region, size), size};
}

ALWAYS_INLINE bool mover_allows(const Mover *mover, uint64_t offset) {
    return mover->bounds.host && bounds_allow(&mover->bounds, offset, mover->size);
}

/* On behalf of a lane of the warp. False after a fault. */
ALWAYS_INLINE bool mover_read(const Mover *mover, unsigned lane, uint64_t address, void *to) {
    const WarpCall *call = mover->call;
    uint64_t offset = address - mover->bounds.base;
    if (UNLIKELY(!mover_allows(mover, offset)))
        return access_read(call->exec, call->insn, call->warp * WARP_SIZE + lane, call->insn->space, address, to,
                           mover->size);
    memcpy(to, mover->bounds.host + offset, mover->size);
    return true;
}

ALWAYS_INLINE bool mover_write(const Mover *mover, unsigned lane, uint64_t address, const void *from) {
    const WarpCall *call = mover->call;
    uint64_t offset = address - mover->bounds.base;
    if (UNLIKELY(!mover_allows(mover, offset)))
        return access_write(call->exec, call->insn, call->warp * WARP_SIZE + lane, call->insn->space, address, from,
                            mover->size);
    memcpy(mover->bounds.host + offset, from, mover->size);
    return true;
}
