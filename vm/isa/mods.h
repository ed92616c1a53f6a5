/* mods.h: an instruction's modifiers, as handlers see them.
 * - A modifier sets the field whose list names it, and zero means that none was written. The table generator reads
 *   these lists, so a word is added here and nowhere else. Words in no list (cache hints, matrix shapes) are matched
 *   and left in the mnemonic's text.
 * - Mods is 16 bytes with no padding: it passes in two registers, and compares with memcmp. */
#pragma once

#include "vm/isa/types.h"

/* clang-format off */
/* X(constant, spelling) */
#define ROUNDS(X) \
    X(RN, "rn") X(RZ, "rz") X(RM, "rm") X(RP, "rp") X(RNA, "rna") X(RNI, "rni") X(RZI, "rzi") X(RMI, "rmi") \
    X(RPI, "rpi")

/* `.lo` and `.hi` are MODE_LO and MODE_HI, except in a form that also takes `.ls` in their place. */
#define COMPARES(X) \
    X(EQ, "eq") X(NE, "ne") X(LT, "lt") X(LE, "le") X(GT, "gt") X(GE, "ge") X(LO, "lo") X(LS, "ls") X(HI, "hi") \
    X(HS, "hs") X(EQU, "equ") X(NEU, "neu") X(LTU, "ltu") X(LEU, "leu") X(GTU, "gtu") X(GEU, "geu") X(NUM, "num") \
    X(NAN, "nan")

#define COMBINES(X) \
    X(AND, "and") X(OR, "or") X(XOR, "xor") X(ADD, "add") X(MIN, "min") X(MAX, "max") X(INC, "inc") X(DEC, "dec") \
    X(EXCH, "exch") X(CAS, "cas") X(POPC, "popc")

/* The one choice that an opcode has of its own. */
#define MODES(X) \
    X(LO, "lo") X(HI, "hi") X(WIDE, "wide") X(APPROX, "approx") X(FULL, "full") X(L, "l") X(R, "r") X(F4E, "f4e") \
    X(B4E, "b4e") X(RC8, "rc8") X(ECL, "ecl") X(ECR, "ecr") X(RC16, "rc16") X(SHR7, "shr7") X(SHR15, "shr15") \
    X(FINITE, "finite") X(INFINITE, "infinite") X(NUMBER, "number") X(NOTANUMBER, "notanumber") X(NORMAL, "normal") \
    X(SUBNORMAL, "subnormal") X(UP, "up") X(DOWN, "down") X(BFLY, "bfly") X(IDX, "idx") X(ALL, "all") X(ANY, "any") \
    X(BALLOT, "ballot") X(ARRIVE, "arrive") X(WAIT, "wait") X(RED, "red")

#define ORDERS(X) \
    X(WEAK, "weak") X(VOLATILE, "volatile") X(RELAXED, "relaxed") X(ACQUIRE, "acquire") X(RELEASE, "release") \
    X(ACQ_REL, "acq_rel") X(SC, "sc")

#define SCOPES(X) \
    X(CTA, "cta") X(CLUSTER, "cluster") X(GPU, "gpu") X(GL, "gl") X(SYS, "sys")

#define FLAGS(X) \
    X(FTZ, "ftz") X(SAT, "sat") X(SATFINITE, "satfinite") X(RELU, "relu") X(NAN, "NaN") X(XORSIGN, "xorsign") \
    X(ABS, "abs") X(OOB, "oob") X(CC, "cc") X(SHIFTAMT, "shiftamt") X(CLAMP, "clamp") X(WRAP, "wrap") X(PO, "po") \
    X(PACK, "pack") X(NOFTZ, "noftz") X(TO, "to") X(SYNC, "sync") X(ALIGNED, "aligned") X(UNI, "uni") \
    X(WARP, "warp") X(NC, "nc")

#define X(constant, spelling) ROUND_##constant,
typedef enum __attribute__((packed)) Round { ROUND_NONE, ROUNDS(X) } Round;
#undef X
#define X(constant, spelling) COMPARE_##constant,
typedef enum __attribute__((packed)) Compare { COMPARE_NONE, COMPARES(X) } Compare;
#undef X
#define X(constant, spelling) COMBINE_##constant,
typedef enum __attribute__((packed)) Combine { COMBINE_NONE, COMBINES(X) } Combine;
#undef X
#define X(constant, spelling) MODE_##constant,
typedef enum __attribute__((packed)) Mode { MODE_NONE, MODES(X) } Mode;
#undef X
#define X(constant, spelling) ORDER_##constant,
typedef enum __attribute__((packed)) Order { ORDER_NONE, ORDERS(X) } Order;
#undef X
#define X(constant, spelling) SCOPE_##constant,
typedef enum __attribute__((packed)) Scope { SCOPE_NONE, SCOPES(X) } Scope;
#undef X
#define X(constant, spelling) FLAG_BIT_##constant,
enum { FLAGS(X) };
#undef X
#define X(constant, spelling) FLAG_##constant = 1 << FLAG_BIT_##constant,
typedef enum Flag { FLAGS(X) } Flag;
#undef X
/* clang-format on */

typedef struct Mods {
    Type types[4]; /* in the order written: `cvt.f32.s32` has F32, S32 */
    uint32_t flags;
    Round round;
    Compare compare;
    Combine combine;
    Mode mode;
    Space space;    /* the first one written */
    uint8_t vector; /* 2, 4 or 8 for `.v2`, `.v4` or `.v8` */
    Order order;
    Scope scope;
} Mods;

_Static_assert(sizeof(Mods) == 16, "Mods has no padding");

ALWAYS_INLINE bool has(Mods mods, Flag flag) {
    return (mods.flags & flag) != 0;
}

ALWAYS_INLINE unsigned mods_element_count(Mods mods) {
    return mods.vector ? mods.vector : 1;
}

/* The bytes that one lane of a load, a store or an atomic moves. */
ALWAYS_INLINE unsigned mods_access_size(Mods mods) {
    return type_size(mods.types[0]) * mods_element_count(mods);
}
