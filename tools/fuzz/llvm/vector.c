/* vector.c: operations that move or combine a vector's elements. */
#include "tools/fuzz/llvm/op.h"

static bool extract(const Pick *pick, const IrValue *const *x, IrValue *result) {
    Wide index = x[1]->elements[0];
    if (index >= pick->type.count)
        return false;
    result->elements[0] = x[0]->elements[index];
    return true;
}

static bool insert(const Pick *pick, const IrValue *const *x, IrValue *result) {
    Wide index = x[2]->elements[0];
    if (index >= pick->type.count)
        return false;
    *result = *x[0];
    result->elements[index] = x[1]->elements[0];
    return true;
}

static bool shuffle(const Pick *pick, const IrValue *const *x, IrValue *result) {
    unsigned count = pick->type.count;
    for (unsigned i = 0; i < pick->other.count; i++) {
        Wide index = x[2]->elements[i];
        if (index >= 2 * count)
            return false;
        result->elements[i] = x[index / count]->elements[index % count];
    }
    return true;
}

static bool reduce(const Pick *pick, const IrValue *const *x, IrValue *result) {
    Fold fold = pick->choice ? FOLD_MUL + pick->choice - 1 : FOLD_ADD;
    result->elements[0] = x[0]->elements[0];
    for (unsigned i = 1; i < pick->type.count; i++)
        result->elements[0] = integer_fold(fold, pick->type, result->elements[0], x[0]->elements[i]);
    return true;
}

static bool floats_fold(FloatFold fold, IrType type, Wide start, const IrValue *vector, IrValue *result) {
    result->elements[0] = start;
    for (unsigned i = 0; i < type.count; i++)
        if (!float_fold(fold, type, result->elements[0], vector->elements[i], result->elements))
            return false;
    return true;
}

static bool reduce_in_order(const Pick *pick, const IrValue *const *x, IrValue *result) {
    return floats_fold(pick->choice ? FOLD_FMUL : FOLD_FADD, pick->type, x[0]->elements[0], x[1], result);
}

static bool reduce_to_number(const Pick *pick, const IrValue *const *x, IrValue *result) {
    return floats_fold(FOLD_MINNUM + pick->choice, pick->type, x[0]->elements[0], x[0], result);
}

static bool reduce_with_nan(const Pick *pick, const IrValue *const *x, IrValue *result) {
    return floats_fold(FOLD_MINIMUM + pick->choice, pick->type, x[0]->elements[0], x[0], result);
}

#define REDUCTION "llvm.vector.reduce.$w.$t"

const Op vector_ops[] = {
    {"extractelement", "vectors", "E:Tx", NUMBERS | VECTOR, "$r = extractelement $T $a, i32 $b", .value = extract,
     .is_common = true},
    {"insertelement", "vectors", "T:TEx", NUMBERS | VECTOR, "$r = insertelement $T $a, $B $b, i32 $c", .value = insert,
     .is_common = true},
    {"shufflevector", "vectors", "U:TTM", NUMBERS | VECTOR, "$r = shufflevector $T $a, $T $b, $C $c",
     .other_domain = NUMBERS | VECTOR, elements_match, shuffle, .is_common = true},
    {"select.whole", "vectors", "T:bTT", NUMBERS | VECTOR, "$r = select i1 $a, $T $b, $T $c", element_select},
    {"reduce", "reductions", "E:T", INTEGERS | VECTOR, REDUCTION, NULL, "add mul and or xor smin smax umin umax",
     .value = reduce},
    {"reduce", "reductions", "E:ET", FLOATS | VECTOR, REDUCTION, NULL, "fadd fmul", .value = reduce_in_order},
    {"reduce", "reductions", "E:T", FLOATS | VECTOR, REDUCTION, NULL, "fmin fmax", .value = reduce_to_number},
    {"reduce", "reductions", "E:T", FLOATS | VECTOR, REDUCTION, NULL, "fminimum fmaximum", .value = reduce_with_nan,
     .since = 17},
    {0},
};
