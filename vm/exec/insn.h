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

/* How a memory instruction finds each lane's address. The indexed ones add `index * scale` to the base. */
typedef enum __attribute__((packed)) Addressing {
    ADDRESS_64,        /* sources[0] + immediate */
    ADDRESS_32,        /* the same, wrapped to 32 bits */
    ADDRESS_INDEX_S32, /* sources[0] + immediate, and a signed index in sources[1] */
    ADDRESS_INDEX_U32,
    ADDRESS_INDEX_WRAPPED, /* all of it in 32 bits */
} Addressing;

struct Insn {
    Handler *run;
    uint64_t writes; /* the bits, in Cursor.keep, of the slots that it writes */
    uint32_t d, sources[INSN_SOURCES];
    int32_t immediate; /* an address's offset, or the distance to a branch's target */
    union {
        struct {
            int32_t scale;
            Space space;
            Addressing addressing;
            uint8_t size; /* of one lane's whole access */
        };
        struct {
            int32_t join;        /* the distance to where a branch's paths meet, or 0 if they never do */
            bool is_inverted;    /* it branches where its predicate is false */
            bool joins_at_end;   /* one side goes straight to a `ret` or `exit`, which is the join */
            bool leaves_at_once; /* to a `trap`, where nobody waits */
        };
    };
    const struct Mover *mover; /* of a load or store: see hot/transfer.h */
    const Detail *detail;      /* all that the usual course of its handler does not need */
};

struct Cursor {
    Lanes active;
    char *registers;
    /* A bit for each slot, shared between slots when there are over 64: set where lanes that are not active may still
     * want their value. A slot whose bit is clear may be overwritten whole. */
    uint64_t keep;
    uint32_t rows;     /* bit 1 + w is set if warp w has an active lane */
    uint32_t all_rows; /* the same for every warp of the group */
    const Insn *stop;
};

ALWAYS_INLINE Slot *cursor_slot(const Cursor *cursor, uint32_t operand) {
    return __builtin_assume_aligned(cursor->registers + operand, SLOT_HEADER_BYTES);
}

ALWAYS_INLINE Lanes *cursor_predicate(const Cursor *cursor, uint32_t operand) {
    return (Lanes *)(cursor->registers + operand);
}
