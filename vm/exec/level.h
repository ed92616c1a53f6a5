/* level.h: the handlers that are compiled once for each CPU level, from the files in hot/. */
#pragma once

#include "vm/exec/state.h"

/* The integer operations that keep a stepped value stepped, and those that lowering needs for itself.
 * X(constant, name, lane function, mode, rule, result type, source types) */
#define INTEGER_OPS(X)                                                       \
    X(ADD_32, "add.32", add, NONE, SUM, U32, U32, U32, NONE)                 \
    X(ADD_64, "add.64", add, NONE, SUM, U64, U64, U64, NONE)                 \
    X(SUB_32, "sub.32", sub, NONE, SUM, U32, U32, U32, NONE)                 \
    X(SUB_64, "sub.64", sub, NONE, SUM, U64, U64, U64, NONE)                 \
    X(MUL_32, "mul.32", mul, LO, PRODUCT, U32, U32, U32, NONE)               \
    X(MUL_64, "mul.64", mul, LO, PRODUCT, U64, U64, U64, NONE)               \
    X(MAD_32, "mad.32", mad, LO, PRODUCT, U32, U32, U32, U32)                \
    X(MAD_64, "mad.64", mad, LO, PRODUCT, U64, U64, U64, U64)                \
    X(SHL_32, "shl.32", shl, NONE, SHIFT, B32, B32, U32, NONE)               \
    X(SHL_64, "shl.64", shl, NONE, SHIFT, B64, B64, U32, NONE)               \
    X(SHR_U32, "shr.u32", shr, NONE, SCALAR, U32, U32, U32, NONE)            \
    X(SHR_S32, "shr.s32", shr, NONE, SCALAR, S32, S32, U32, NONE)            \
    X(SHR_U64, "shr.u64", shr, NONE, SCALAR, U64, U64, U32, NONE)            \
    X(SHR_S64, "shr.s64", shr, NONE, SCALAR, S64, S64, U32, NONE)            \
    X(ROTATE_64, "rotate.64", rotate, NONE, SCALAR, U64, U64, U32, NONE)     \
    X(MUL_WIDE_S32, "mul.wide.s32", mul, WIDE, PRODUCT, S64, S32, S32, NONE) \
    X(MUL_WIDE_U32, "mul.wide.u32", mul, WIDE, PRODUCT, U64, U32, U32, NONE) \
    X(WIDEN_S32, "widen.s32", same, NONE, SUM, S64, S32, NONE, NONE)         \
    X(WIDEN_U32, "widen.u32", same, NONE, SUM, U64, U32, NONE, NONE)         \
    X(NARROW, "narrow", same, NONE, SUM, U32, U64, NONE, NONE)               \
    X(WIDEN_S8, "widen.s8", same, NONE, NONE, S64, S8, NONE, NONE)           \
    X(WIDEN_U8, "widen.u8", same, NONE, NONE, U64, U8, NONE, NONE)           \
    X(WIDEN_S16, "widen.s16", same, NONE, NONE, S64, S16, NONE, NONE)        \
    X(WIDEN_U16, "widen.u16", same, NONE, NONE, U64, U16, NONE, NONE)        \
    X(PACK_8, "pack.8", pack, NONE, NONE, U32, U8, U8, NONE)                 \
    X(PACK_16, "pack.16", pack, NONE, NONE, U32, U16, U16, NONE)             \
    X(PACK_32, "pack.32", pack, NONE, NONE, U64, U32, U32, NONE)             \
    X(PART_OF_32, "part.32", part, NONE, NONE, U32, U32, U32, NONE)          \
    X(PART_OF_64, "part.64", part, NONE, NONE, U32, U64, U32, NONE)          \
    X(IS_IN_SPACE, "isspace", is_in_space, NONE, NONE, PRED, U64, U32, NONE)

typedef enum __attribute__((packed)) IntegerOp {
    INTEGER_NONE,
#define X(constant, ...) INTEGER_##constant,
    INTEGER_OPS(X)
#undef X
        INTEGER_OP_COUNT
} IntegerOp;

/* f32 arithmetic whose NaNs are the host's, for results that go only where one NaN is as good as another. */
typedef enum LooseOp { LOOSE_ADD, LOOSE_SUB, LOOSE_MUL, LOOSE_FMA } LooseOp;

/* The immediate of LevelCode.compare: the outcomes that make it true. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

enum { MAX_BUNDLE = 4 };

typedef struct LevelCode {
    /* Each runs exec->path until exec->outcome is set. The second counts every PTX instruction. */
    void (*run)(Exec *exec), (*run_counted)(Exec *exec);
    const Insn *(*map_with_care)(Cursor *cursor, const Insn *insn, Handler *handler);
    /* Copies some lanes of a slot, and keeps the others in `rows_to_keep`. */
    void (*copy_lanes)(Slot *to, Slot *from, Class class, const Lanes *lanes, uint32_t rows_to_keep);
    Handler *guarded, *guarded_waiting;
    Handler *jump, *branch, *exit, *block_barrier;
    Handler *move_32, *move_64, *logic, *select, *compact;
    Handler *load_bundle, *count_in_shared, *permute;
    Handler *load_local, *store_local;
    /* `count` is how many elements make up one access. NULL where there is no mover, and the access goes lane by lane.
     */
    const struct Mover *(*load_mover)(Type type, unsigned count), *(*store_mover)(Type type, unsigned count);
    Handler *(*transfer)(Addressing addressing, Space space, bool is_store);
    /* Works out the addresses of an indexed instruction into the scratch slot. */
    Slot *(*spell_out)(Cursor *cursor, const Insn *insn);
    Handler *(*loose)(LooseOp op);
    Handler *(*compare)(Type type);
    Handler *(*integer)(IntegerOp op);
    Handler *(*collective)(Action action, Mods mods);
    const struct TensorCode *tensor;
} LevelCode;

const LevelCode *level_code(CpuLevel level);
