/* insn.h: an IR instruction, and the part of the running state that every handler reads.
 * - A handler executes one instruction for the active lanes of a group, and returns the instruction to run next. To
 *   leave the dispatch loop it returns `cursor->stop`.
 * - Operands are byte offsets into the frame's registers. Constants have slots too, so no handler decodes anything. */
#pragma once

#include "vm/exec/slot.h"
#include "vm/isa/mods.h"

typedef struct Insn Insn;
typedef struct Cursor Cursor;
typedef struct Detail Detail;
typedef const Insn *Handler(Cursor *cursor, const Insn *insn);

enum { INSN_SOURCES = 4 };

struct Insn {
    Handler *run;
    uint64_t writes; /* the bits, in Cursor.keep, of the slots that it writes */
    uint32_t d, sources[INSN_SOURCES];
    int32_t immediate;    /* an address's offset, or the distance to a branch's target */
    const Detail *detail; /* all that the usual course of its handler does not need */
};

struct Cursor {
    Lanes active;
    char *registers;
    /* A bit for each slot, shared between slots when there are over 64: set where lanes that are not active may still
     * want their value. A slot whose bit is clear may be overwritten whole. */
    uint64_t keep;
    uint32_t rows; /* bit 1 + w is set if warp w has an active lane */
    const Insn *stop;
};

ALWAYS_INLINE Slot *cursor_slot(const Cursor *cursor, uint32_t operand) {
    return __builtin_assume_aligned(cursor->registers + operand, SLOT_HEADER_BYTES);
}

ALWAYS_INLINE Lanes *cursor_predicate(const Cursor *cursor, uint32_t operand) {
    return (Lanes *)(cursor->registers + operand);
}
