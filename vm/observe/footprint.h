/* footprint.h: the memory that a PTX instruction is about to touch, worked out from its operands, in the plain
 * lowering. */
#pragma once

#include "vm/observe/events.h"

/* What an instruction does with one of its addresses. */
typedef struct Touch {
    const Operand *address;
    const Operand *count; /* of bytes, where an operand gives that */
    uint32_t size;
    uint32_t lanes; /* those whose addresses are used */
    Space space;
    unsigned effects;
} Touch;

enum { MOST_TOUCHES = 2 };

/* Returns how many there are. */
unsigned op_touches(const Op *op, Touch touches[MOST_TOUCHES]);

typedef struct Extent {
    Space space; /* as address_resolve gives it */
    uint64_t address, size;
} Extent;

/* Of a register or a number; for anything else, its offset. */
uint64_t operand_value(const Frame *frame, const Operand *operand, unsigned lane);
Extent touch_extent(const Grid *grid, const Frame *frame, const Touch *touch, unsigned lane);

/* A variable's address in its own space, or 0 if it has none in this launch. `frame` is a call of the function that
 * declares it; only local and `.param` variables need one. */
uint64_t variable_place(const Grid *grid, const Frame *frame, uint32_t variable);

/* The active lanes of the running path that pass an instruction's guard. */
static inline uint32_t op_passing_lanes(const Exec *exec, const Op *op) {
    uint32_t active = exec->cursor.active[0];
    if (!op || op->guard == NO_INDEX)
        return active;
    uint32_t values = (*cursor_predicate(&exec->cursor, exec_frame(exec)->code->registers[op->guard].offset))[0];
    return active & (op->guard_negated ? ~values : values);
}
