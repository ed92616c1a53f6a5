/* values.h: what the checkers know of the values in registers and local memory: which bits were never set, and which
 * object a pointer was derived from.
 * - An unset value travels silently, by the bit in registers and by the byte in memory. It is reported where it steers
 *   a thread, is an address, or leaves the kernel.
 * - A pointer has an anchor in its object. Only an access is checked against that, so it may point anywhere. */
#pragma once

#include "vm/check/plan.h"
#include "vm/observe/events.h"

/* An anchor is a global address, or a variable_anchor, or one of these. */
enum {
    ANCHOR_NONE,
    ANCHOR_ITSELF, /* a loaded value, which is its own anchor if it looks like an address */
    ANCHOR_MIXED,  /* made from two pointers, so nothing is known of what is made from it */
    ANCHOR_SIZE_SHIFT = 24,
};

/* The size of dynamic shared memory is given as 0. */
static inline uint64_t variable_anchor(Space space, uint64_t address, uint64_t size) {
    return size >> ANCHOR_SIZE_SHIFT ? ANCHOR_NONE : space_tag(space) | size << ANCHOR_SIZE_SHIFT | address;
}

typedef struct Anchors {
    uint32_t lanes; /* those that have one */
    bool vary;      /* they are in `each`, and else all are `one` */
    uint64_t one, *each;
} Anchors;

static inline uint64_t anchor_of(const Anchors *anchors, unsigned lane) {
    return !(anchors->lanes >> lane & 1) ? ANCHOR_NONE : anchors->vary ? anchors->each[lane] : anchors->one;
}

/* Of a register, for a warp. */
typedef struct Taint {
    uint32_t unset;   /* the lanes that have bits which are not set */
    uint32_t partial; /* of those, the ones that have set bits too, and so an entry in `bits` */
    Anchors anchors;
    uint64_t *bits;
    Unset blank;
} Taint;

typedef struct LocalWord {
    uint32_t unset[4]; /* the lanes, for each byte */
    Anchors anchors;   /* of a pointer that begins here */
    Unset blank;
} LocalWord;

typedef enum BlankKind {
    BLANK_REGISTER,
    BLANK_LOCAL,
    BLANK_SHARED,
    BLANK_GLOBAL,
    BLANK_SHUFFLE, /* from a lane that took no part */
    BLANK_RESULT,  /* global bytes that a kernel filled with others that had no value */
} BlankKind;

/* Where an unset value first entered a register. */
typedef struct Blank {
    BlankKind kind;
    Party party;
    const char *what;
} Blank;

static inline uint64_t taint_bits(const Taint *taint, unsigned lane) {
    return !(taint->unset >> lane & 1) ? 0 : taint->partial >> lane & 1 ? taint->bits[lane] : UINT64_MAX;
}

ALWAYS_INLINE void taint_clear(Taint *taint, uint32_t lanes) {
    taint->unset &= ~lanes;
    taint->anchors.lanes &= ~lanes;
}

/* As a function begins. */
static inline void taint_reset(Taint *taint, bool is_unset) {
    taint->unset = is_unset ? ALL_LANES : 0;
    taint->partial = taint->anchors.lanes = 0;
    taint->blank = NEVER_WRITTEN;
}

ALWAYS_INLINE void taints_clear(Taint *taints, Registers registers, uint32_t lanes) {
    for (uint32_t i = 0; i < registers.count; i++)
        taint_clear(&taints[registers.items[i]], lanes);
}

ALWAYS_INLINE uint32_t taints_unset(const Taint *taints, Registers registers) {
    uint32_t unset = 0;
    for (uint32_t i = 0; i < registers.count; i++)
        unset |= taints[registers.items[i]].unset;
    return unset;
}

static inline uint64_t low_bits(unsigned count) {
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint32_t element_count(const Operand *operand) {
    return operand->kind == OPERAND_VECTOR ? operand->count : 1;
}

static inline const Operand *element_at(const Operand *operand, uint32_t index) {
    return operand->kind == OPERAND_VECTOR ? &operand->items[index] : operand;
}

/* unset.c: unset values in the running frame's registers. */

/* Makes some lanes wholly unset. */
void taint_spoil(Taint *taint, uint32_t lanes, Unset blank);
void taints_spoil(Taint *taints, Registers registers, uint32_t lanes, Unset blank);
/* Gives a lane of a register of `width` bits these unset ones. */
void taint_put(Inspector *inspector, Taint *taint, unsigned width, unsigned lane, uint64_t bits, Unset blank);
/* The unset bits of an operand, within its type. */
uint64_t operand_unset(const Inspector *inspector, const Operand *operand, unsigned lane);
void operand_put(Inspector *inspector, const Operand *operand, unsigned lane, uint64_t bits, Unset blank);
/* Of the first of some registers that is unset in any of the lanes. */
Unset registers_blank(Inspector *inspector, Registers registers, uint32_t lanes);
/* For an instruction that only computes, and has sources that are unset in `unset`. */
void unset_compute(Inspector *inspector, uint32_t unset);

/* blanks.c */

/* That of the running instruction, which `lane` shows. `where` is the register, the address or the lane. */
Unset blank_here(Inspector *inspector, BlankKind kind, unsigned lane, uint64_t where);
BlankKind blank_kind(const Inspector *inspector, Unset blank);
/* Reports that a lane's unset value has mattered, as in "decides a branch". */
void blank_report(Inspector *inspector, Unset blank, unsigned lane, const char *use);
/* The same for any of some registers that is unset, which then counts as set. */
void registers_use(Inspector *inspector, Registers registers, uint32_t lanes, const char *use);
void blank_report_result(Inspector *inspector, Unset blank);

/* pointers.c */
void anchors_put(Inspector *inspector, Anchors *anchors, uint32_t lanes, uint64_t anchor);
void anchors_copy(Inspector *inspector, Anchors *to, const Anchors *from, uint32_t lanes);
/* Those of an operand of the running instruction, with none that is ANCHOR_ITSELF. */
Anchors operand_anchors(Inspector *inspector, const Operand *operand);
void pointers_compute(Inspector *inspector);

/* bounds.c: the lanes of an `ld`, `st`, `atom` or `red` that stay in their pointers' objects. It reports the others. */
uint32_t bounds_check(Inspector *inspector, const WarpAccess *access);
/* For global addresses that no allocation holds. */
void bounds_report_stray(Inspector *inspector, const WarpAccess *access, unsigned lane);

/* transfers.c: values on their way between registers and memory. A set of an access's bytes is a mask. */

/* Makes what the running `ld` or `atom` gives set, and a pointer if it may be one. */
void load_begin(Inspector *inspector, uint32_t lanes);
void load_unset(Inspector *inspector, unsigned lane, uint32_t size, uint32_t bytes, Unset blank);
/* The bytes that a lane of the running `st`, `atom` or `red` has no value for. */
uint32_t store_unset(const Inspector *inspector, unsigned lane, uint32_t size);
/* What a lane of the running `st` writes. */
void store_bytes(const Inspector *inspector, unsigned lane, uint32_t size, char *bytes);

/* local.c */
void local_access(Inspector *inspector, const WarpAccess *access, uint32_t lanes);
void call_enter(Inspector *inspector, const Frame *callee, uint32_t lanes);
/* For the running `call`, whose results a function of the module will give later, if it is one. */
void call_begin(Inspector *inspector);
void call_return(Inspector *inspector);

/* collectives.c */
void values_meet(Inspector *inspector, const Event *event);
void values_of_matrix(Inspector *inspector);
