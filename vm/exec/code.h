/* code.h: a lowered function, which is what the handlers run.
 * - Code does not change once made, and any number of threads may run it.
 * - In the plain lowering each PTX instruction has a run of one or more IR instructions, in the order of the text, and
 *   each register has a slot to itself. */
#pragma once

#include "vm/lanes/lanes.h"

/* X(constant, name, traits) */
#define IR_KINDS(X)                             \
    X(DELETED, "", 0)                           \
    X(LABEL, "", 0)                             \
    X(NOTHING, "nop", IR_PURE)                  \
    X(COMPUTE, "", IR_PURE)                     \
    X(MOVE, "mov", IR_PURE)                     \
    X(LOGIC, "logic", IR_PURE)                  \
    X(SPECIAL, "special", IR_PURE)              \
    X(COMPACT, "compact", 0)                    \
    X(LOAD, "ld", 0)                            \
    X(STORE, "st", 0)                           \
    X(ATOMIC, "atom", 0)                        \
    X(FENCE, "fence", 0)                        \
    X(ALLOCA, "alloca", 0)                      \
    X(SLEEP, "sleep", 0)                        \
    X(ACTIVEMASK, "activemask", 0)              \
    X(COLLECTIVE, "collective", IR_MAY_WAIT)    \
    X(BARRIER, "barrier", IR_MAY_WAIT)          \
    X(CALL, "call", IR_MAY_WAIT)                \
    X(SPECIALISED, "", 0)                       \
    X(SPECIALISED_WAIT, "", IR_MAY_WAIT)        \
    X(COUNT, "count", 0)                        \
    X(ENTRY, "entry", 0)                        \
    X(BRANCH, "bra", IR_ENDS_BLOCK)             \
    X(SWITCH, "brx", IR_ENDS_BLOCK)             \
    X(RETURN, "ret", IR_ENDS_BLOCK | IR_LEAVES) \
    X(EXIT, "exit", IR_ENDS_BLOCK | IR_LEAVES)  \
    X(TRAP, "trap", IR_ENDS_BLOCK | IR_LEAVES)  \
    X(UNSUPPORTED, "unsupported", 0)

typedef enum IrTraits {
    IR_PURE = 1 << 0,       /* it only writes registers */
    IR_MAY_WAIT = 1 << 1,   /* other paths may run before its lanes reach the next instruction */
    IR_ENDS_BLOCK = 1 << 2, /* but for `trap`, these test their own guards */
    IR_LEAVES = 1 << 3,     /* its lanes execute no more of the function */
} IrTraits;

typedef enum __attribute__((packed)) IrKind {
#define X(constant, name, traits) IR_##constant,
    IR_KINDS(X)
#undef X
} IrKind;

static inline bool ir_is(IrKind kind, IrTraits traits) {
    static const uint8_t TRAITS[] = {
#define X(constant, name, traits) traits,
        IR_KINDS(X)
#undef X
    };
    return (TRAITS[kind] & traits) != 0;
}

typedef struct SlotRef {
    uint32_t offset;
    Class class; /* CLASS_NONE for an operand that is left out */
} SlotRef;

/* Where an argument or a result is: in a slot or, with CLASS_NONE, at an offset in the frame's local memory. */
typedef struct Home {
    uint32_t offset, size;
    Class class;
} Home;

typedef struct Homes {
    Home *items;
    uint32_t count;
    uint32_t words; /* in all, with each padded to 4 bytes */
} Homes;

/* A function that the device itself provides. */
typedef enum __attribute__((packed)) Service {
    SERVICE_NONE,
    SERVICE_VPRINTF,
    SERVICE_MALLOC,
    SERVICE_FREE,
    SERVICE_ASSERTFAIL,
    SERVICE_RUNTIME /* any function of CUDA's device runtime */
} Service;

typedef struct Call {
    uint32_t function; /* in the module, or NO_INDEX if its address is the instruction's last source */
    Homes arguments, results;
} Call;

/* What an IR instruction does, apart from its operands. */
typedef struct Meaning {
    IrKind kind;
    Mods mods;
    const char *name; /* for people, where the kind's name says too little */
    LaneCode lane;    /* of IR_COMPUTE, and of a floating-point IR_ATOMIC */
    union {
        struct {
            Special which;
            uint8_t element;
        } special;
        Action collective;
        Call *call; /* of IR_CALL; an IR_RETURN has only its results */
        struct {
            int32_t *distances;
            uint32_t count;
        } targets;
        /* IR_SPECIALISED and its kin: an instruction whose translation chose its handler, and made data for it. */
        struct {
            Handler *handler;
            const void *data;
        } specialised;
        const char *lacking; /* what IR_UNSUPPORTED stands for */
    };
} Meaning;

struct Detail {
    const SlotRef *dests, *sources;
    uint32_t dest_count, source_count;
    uint64_t live; /* the bits of the slots whose values lanes that wait to execute this still want */
    /* With a guard, Insn.run is a wrapper that calls `unguarded`; likewise that, for a rounding mode or a poll. */
    Handler *unguarded, *inner;
    uint64_t guard_keeps; /* the bits of the slots where lanes that are guarded off keep their values */
    SlotRef guard;
    bool guard_negated;
    bool starts_op; /* it is the first for its PTX instruction */
    const Op *op;   /* NULL where no PTX instruction gave rise to it */
    Meaning meaning;
};

typedef struct Constant {
    SlotRef slot;
    uint64_t value;
} Constant;

typedef struct Code {
    const Function *function;
    /* Those before `entry` depend only on the launch and on a group's place in its block. They run once, when the
     * group is made, and serve every block that reuses it. */
    const Insn *insns, *entry;
    uint32_t insn_count;
    uint32_t frame_bytes;
    const SlotRef *slots;     /* all that are not constants */
    const SlotRef *unwritten; /* those that may be read before they are written, and so start as the pattern */
    uint32_t slot_count, unwritten_count;
    const Constant *constants;
    uint32_t constant_count;
    SlotRef frame_pointer;    /* a slot for the local address of the activation's variables, if it needs one */
    const SlotRef *registers; /* in the plain lowering, the slot of each of Function.registers */
    /* In the plain lowering, where each of the function's local and `.param` variables lies in its local memory. */
    const uint32_t *variable_offsets;
    Homes parameters;
    uint32_t result_words;
    uint32_t local_size, local_align;
} Code;

/* A frame begins with a slot for handlers' own use. */
enum { SCRATCH_SLOT = 0 };

static inline uint32_t slot_bytes(Class class, unsigned warps) {
    return class == CLASS_PRED ? SLOT_HEADER_BYTES
                               : SLOT_HEADER_BYTES + (warps + 1) * ROW_BYTES * (class == CLASS_64 ? 2 : 1);
}
