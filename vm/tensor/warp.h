/* warp.h: runs an instruction that needs all 32 lanes of a warp, as a function of that warp's rows.
 * - Lanes that come without the rest of their warp wait for it, as at a collective. The node's first source is a full
 *   member mask, so that whatever explains such a wait explains this one.
 * - A function may find a destination in the same row as a source. Translation says where that can happen. */
#pragma once

#include "vm/exec/access.h"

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

/* The address that a lane gives in the first operand. */
ALWAYS_INLINE uint64_t warp_address(const WarpCall *call, uint64_t offset, unsigned lane) {
    if (call->insn->detail->sources[WARP_OPERANDS].class == CLASS_32)
        return (uint32_t)(row_get(call->sources[0], CLASS_32, lane) + offset);
    return row_get(call->sources[0], CLASS_64, lane) + offset;
}

/* NULL unless the access is sure to be allowed. */
ALWAYS_INLINE char *warp_find(const WarpCall *call, uint64_t address, uint32_t size, bool writes) {
    Region region = likely_region(call->exec, call->insn, address, writes);
    return address & (size - 1) || !region_holds(&region, address, size) ? NULL : region.host + (address - region.base);
}

/* Checked accesses in the instruction's space, on behalf of a lane of the warp. False after a fault. */
ALWAYS_INLINE bool warp_read(const WarpCall *call, unsigned lane, uint64_t address, void *to, uint32_t size) {
    const char *host = warp_find(call, address, size, false);
    if (UNLIKELY(!host))
        return access_read(call->exec, call->insn, call->warp * WARP_SIZE + lane, call->insn->space, address, to, size);
    memcpy(to, host, size);
    return true;
}

ALWAYS_INLINE bool warp_write(const WarpCall *call, unsigned lane, uint64_t address, const void *from, uint32_t size) {
    char *host = call->exec->observer ? NULL : warp_find(call, address, size, true);
    if (UNLIKELY(!host))
        return access_write(call->exec, call->insn, call->warp * WARP_SIZE + lane, call->insn->space, address, from,
                            size);
    memcpy(host, from, size);
    return true;
}
