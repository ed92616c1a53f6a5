/* transfer.h: `ld` and `st` outside local memory. A handler checks the addresses, and a Mover moves the data.
 * There are three ways, each for what the one before leaves:
 * - A sweep is a set of warps whose addresses are one row plus a step for each warp. It is checked once, by its lowest
 *   and highest address, and moved in whole vectors where the row's pattern allows.
 * - A gather is a set of warps whose addresses all lie in one region. They are checked together, in vectors.
 * - Listed lanes are checked one by one. A lane that fails goes to access.h. */
#pragma once

#include "vm/exec/addresses.h"
#include "vm/exec/hot/hot.h"

enum { RUN_LANES = 8, MAX_VECTOR = 4 };

/* How the addresses of a row lie: consecutive; consecutive, or all the same, within each run; or anyhow. */
typedef enum Layout { LAYOUT_DENSE, LAYOUT_DENSE_RUNS, LAYOUT_SAME_RUNS, LAYOUT_SCATTERED, LAYOUT_COUNT } Layout;

/* Moves every lane of some rows, which may be the common row alone if the step is 0. `host` is where the first lane of
 * warp 0 goes, and may itself lie outside the region. */
typedef const Insn *SweepFn(Cursor *cursor, const Insn *insn, uintptr_t host, int64_t step, const Slot *addresses,
                            uint32_t rows);

typedef struct Gather {
    _Alignas(64) int32_t offsets[GROUP_WARPS][WARP_SIZE];
    char *host;
    uint32_t rows, dense_rows; /* the second have LAYOUT_DENSE_RUNS */
} Gather;

typedef struct Mover {
    SweepFn *sweeps[LAYOUT_COUNT];
    const Insn *(*load_uniform)(Cursor *cursor, const Insn *insn, const char *memory);
    void (*gather)(const Cursor *cursor, const Insn *insn, const Gather *gather);
    /* Goes on from `next` in the list until a lane fails its check, and returns that place or the list's length.
     * The slots are settled for the list's warps, and those have their own rows of addresses. */
    size_t (*listed)(const Cursor *cursor, const Insn *insn, const Addresses *addresses, const Bounds *bounds,
                     const LaneList *list, size_t next);
} Mover;

/* A lane's distance from the first of its row, where the row's pattern is not wild. */
ALWAYS_INLINE int64_t row_distance(const void *row, bool is_wide, size_t lane) {
    return (int32_t)(((const uint32_t *)row)[lane << is_wide] - ((const uint32_t *)row)[0]);
}

/* Fills in a slot's pattern. */
void LEVELED(find_pattern)(Slot *slot, bool is_wide);
/* Checks the active lanes of gather->rows, and fills in the rest of it; an inactive lane gets a harmless offset. False
 * if they are not all in the region that the first is likely to be in. The slot is settled for those rows. */
bool LEVELED(plan_gather)(Gather *gather, Exec *exec, const Insn *insn, const Addresses *addresses, bool writes);
