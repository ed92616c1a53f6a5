/* op.h: the operations that LLVM IR tests are made of. Each is one row: its types, its text and what it computes.
 * - An operation is generic in a main type T, and perhaps in another type U.
 * - It is undefined wherever LLVM gives poison or undefined behaviour, or allows more than one result. A NaN's sign and
 *   payload are among the latter, so nothing may turn them into a number. */
#pragma once

#include "tools/fuzz/llvm/type.h"

enum { MOST_OPERANDS = 3 };

/* The sorts of type that T or U may be. */
enum {
    INTEGERS = 1,
    FLOATS = 2,
    NUMBERS = INTEGERS | FLOATS,
    SCALAR = 4,
    VECTOR = 8,
    WHOLE_BYTES = 16 /* elements of 8, 16, 32, 64 or 128 bits */
};

enum {
    FLAG_NUW = 1,
    FLAG_NSW = 2,
    FLAG_EXACT = 4,
    FLAG_DISJOINT = 8,
    FLAG_NNEG = 16,
    FLAG_SAMESIGN = 32,
    FLAG_NNAN = 64,
    FLAG_NINF = 128,
    FLAG_WRAP = FLAG_NUW | FLAG_NSW,
    FLAG_FINITE = FLAG_NNAN | FLAG_NINF
};

/* One use of an operation. */
typedef struct Pick {
    const struct Op *op;
    unsigned choice, flags;
    IrType type, other; /* T and U */
} Pick;

/* These return false where the result is undefined. They may leave high bits set in it. */
typedef bool ElementRule(const Pick *pick, const Wide *operands, Wide *result); /* a scalar operand is splatted */
typedef bool ValueRule(const Pick *pick, const IrValue *const *operands, IrValue *result);

typedef struct Op {
    const char *name;    /* "" if the choices name it */
    const char *feature; /* for --without */
    /* A letter for the result, a colon, and a letter for each operand:
     *   T, U  those types               E  an element of T          B  i1, in T's shape
     *   S     a T below its width       x  an i32 below T's length  b, y, w, q  i1, i8, i32 and i64
     * and these, which are always constants:
     *   K  a T      z  an i1      k  an i32 below T's width      c  a mask of float classes      M  a shuffle mask */
    const char *signature;
    unsigned domain;
    /* Lines of IR. $r is the result, $a to $c the operands, and $R and $A to $C their types; $T and $U are those types,
     * $t and $u their mangled names, $F is B, and $z is T's size; $w is the choice, $f the flags, $g a name for a
     * global, $n is $r without its percent sign, and $l the thread's index. Text that starts with "llvm." is the name
     * of an intrinsic that takes the operands. */
    const char *text;
    ElementRule *element;
    const char *choices; /* words; the earlier are the plainer, and reduction moves to them */
    unsigned flags;
    unsigned other_domain;                      /* 0 if there is no U */
    bool (*accepts)(IrType type, IrType other); /* a further condition, or NULL */
    ValueRule *value;                           /* in place of `element` */
    const char *module, *entry;                 /* more lines: before the kernel, and at its start */
    unsigned since, flags_since;                /* the first LLVM that has it, and its flags; 0 for 14 */
    bool is_common;                             /* in what front ends emit, and in what optimisers look for */
} Op;

/* Each ends with a null name. */
extern const Op integer_ops[], float_ops[], cast_ops[], vector_ops[], memory_ops[], flow_ops[];

/* Counts through all the tables; NULL past the last. */
const Op *op_at(size_t index);
unsigned op_choice_count(const Op *op);
unsigned op_operand_count(const Op *op);
/* By its name or that of a choice, as in "add" or "smin"; failing that, as in "icmp.slt". Sets no types. */
bool op_find(const char *name, Pick *pick);

bool pick_is_legal(const Pick *pick);
IrType pick_result_type(const Pick *pick);
IrType pick_operand_type(const Pick *pick, unsigned index);
bool pick_needs_constant(const Pick *pick, unsigned index);
/* Whether its elements are T's or U's. */
bool pick_operand_is_generic(const Pick *pick, unsigned index);
/* The number that an operand's elements must stay below, or 0. */
unsigned pick_operand_bound(const Pick *pick, unsigned index);
/* The choice's word, or "". */
const char *pick_word(Task *task, const Pick *pick);
/* Each flag's word after `prefix`. */
const char *pick_flags(Task *task, const Pick *pick, const char *prefix);
/* Returns a mask of the result's elements that are undefined. */
unsigned pick_evaluate(const Pick *pick, const IrValue *const *operands, IrValue *result);

/* Rules and conditions that several tables use. */
ElementRule element_first, element_second, element_select;
ValueRule value_reinterpret;
bool shapes_match(IrType type, IrType other);
bool elements_match(IrType type, IrType other);

typedef enum Fold {
    FOLD_ADD,
    FOLD_SUB,
    FOLD_MUL,
    FOLD_AND,
    FOLD_OR,
    FOLD_XOR,
    FOLD_SMIN,
    FOLD_SMAX,
    FOLD_UMIN,
    FOLD_UMAX
} Fold;
Wide integer_fold(Fold fold, IrType type, Wide a, Wide b);

typedef enum FloatFold {
    FOLD_FADD,
    FOLD_FSUB,
    FOLD_FMUL,
    FOLD_MINNUM,
    FOLD_MAXNUM,
    FOLD_MINIMUM,
    FOLD_MAXIMUM,
    FOLD_MINIMUMNUM,
    FOLD_MAXIMUMNUM
} FloatFold;
bool float_fold(FloatFold fold, IrType type, Wide a, Wide b, Wide *result);
