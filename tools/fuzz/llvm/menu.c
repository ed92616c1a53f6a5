#include "tools/fuzz/llvm/menu.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

enum { BFLOAT_SINCE = 17, COMMON_WEIGHT = 12, WIDEST_VECTOR_ELEMENT = 64 };

const Feature llvm_features[] = {
    {"i1", "booleans"},
    {"i8", "8-bit integers"},
    {"i16", "16-bit integers"},
    {"i32", "32-bit integers"},
    {"i64", "64-bit integers"},
    {"i128", "integers of over 64 bits"},
    {"odd-widths", "integers such as i7 and i48"},
    {"half", "16-bit floats"},
    {"bfloat", "brain floats, from LLVM 17"},
    {"float", "32-bit floats"},
    {"double", "64-bit floats"},
    {"vectors", "vectors of 2, 3, 4 and 8 elements"},
    {"flags", "nuw, nsw, exact, disjoint, nneg, samesign, nnan and ninf"},
    {"intrinsics", "every call of an llvm.* function that computes a value"},
    {"arithmetic", "sums, products, signs, square roots and scaling"},
    {"division", "quotients and remainders"},
    {"shifts", "shifts and funnel shifts"},
    {"bits", "logic, counts and reversals"},
    {"comparisons", "comparisons, select, minima and maxima"},
    {"saturation", "saturating arithmetic and conversions"},
    {"overflow", "arithmetic that reports overflow"},
    {"fixed-point", "fixed-point products"},
    {"rounding", "rounding floats to whole numbers"},
    {"casts", "conversions"},
    {"pointers", "pointers as integers"},
    {"reductions", "reductions of vectors"},
    {"memory", "the stack, type punning, memcpy and its kin"},
    {"address-spaces", "global, shared, constant and local variables"},
    {"atomics", "atomic loads, stores and updates"},
    {"control-flow", "branches, switches and loops"},
    {"calls", "direct and indirect calls"},
    {"aggregates", "structs and arrays as values"},
    {0},
};

bool menu_allows_type(const Menu *menu, IrType type) {
    /* In the order of ir_scalars. */
    static const char *const features[] = {"i32",        "i64",        "i16",        "i8",         "i1",
                                           "i128",       "odd-widths", "odd-widths", "odd-widths", "odd-widths",
                                           "odd-widths", "float",      "double",     "half",       "bfloat"};
    const Bench *bench = menu->bench;
    return bench_allows(bench, features[ir_rank(type)]) && (type.bits <= 64 || bench_allows(bench, "i128")) &&
           (type.format != FORMAT_BFLOAT || menu->version >= BFLOAT_SINCE) &&
           (!type.count || (type.bits <= WIDEST_VECTOR_ELEMENT && bench_allows(bench, "vectors")));
}

static bool menu_allows_choice(Task *task, const Menu *menu, const Pick *pick) {
    const Op *op = pick->op;
    const Bench *bench = menu->bench;
    if (op->since > menu->version)
        return false;
    if (!*bench->without)
        return true;
    const char *word = pick_word(task, pick), *stem = task_copy(task, op->name, strcspn(op->name, "."));
    return bench_allows(bench, op->feature) && bench_allows(bench, op->name) && bench_allows(bench, stem) &&
           bench_allows(bench, *op->name ? task_format(task, "%s.%s", op->name, word) : word) &&
           (!strstr(op->text, "llvm.") || bench_allows(bench, "intrinsics")) &&
           (!strstr(op->text, "insertvalue") || bench_allows(bench, "aggregates"));
}

bool menu_allows(Task *task, const Menu *menu, const Pick *pick) {
    if (!pick_is_legal(pick) || !menu_allows_type(menu, pick_result_type(pick)))
        return false;
    for (unsigned i = 0; i < op_operand_count(pick->op); i++)
        if (!pick_needs_constant(pick, i) && !menu_allows_type(menu, pick_operand_type(pick, i)))
            return false;
    return menu_allows_choice(task, menu, pick);
}

unsigned menu_draw_flags(const Menu *menu, Rng *rng, const Op *op, unsigned percent) {
    if (!rng_chance(rng, percent) || op->flags_since > menu->version || !bench_allows(menu->bench, "flags"))
        return 0;
    unsigned some = op->flags & rng_next(rng);
    return some ? some : op->flags;
}

IrType type_vary(Rng *rng, IrType type) {
    unsigned end = ir_container(type).bits, first = end == 8 ? 2 : end / 2 + 1;
    if (type.bits > 1 && !ir_is_container(type))
        type.bits = first + rng_below(rng, end - first);
    return type;
}

IrType ir_scalar_draw(Rng *rng) {
    static const unsigned percents[] = {20, 14, 12, 12, 9, 3, 1, 1, 1, 2, 1, 10, 5, 6, 3}; /* as in ir_scalars */
    size_t rank = 0;
    for (unsigned rest = rng_below(rng, 100); rest >= percents[rank]; rank++)
        rest -= percents[rank];
    return type_vary(rng, ir_scalars[rank]);
}

unsigned count_draw(Rng *rng) {
    static const unsigned lengths[] = {2, 2, 2, 2, 4, 4, 4, 3, 8};
    return rng_chance(rng, 25) ? RNG_PICK(rng, lengths) : 0;
}

/* Counts through the scalars, then the vectors that a sweep tries. */
static bool sweep_type_at(size_t index, IrType *type) {
    static const unsigned counts[] = {0, 2, 4, 3, 8};
    if (index >= COUNT_OF(counts) * ir_scalar_count)
        return false;
    *type = ir_shaped(ir_scalars[index % ir_scalar_count], counts[index / ir_scalar_count]);
    return true;
}

/* A vector of any odd width is taken apart as one of four bits is, and a long one as a short one is. */
static bool type_is_swept(IrType type) {
    bool is_odd = !ir_is_container(type) && type.bits > 1, is_long = type.count == 3 || type.count == 8;
    return !type.count || (is_odd ? type.bits < 8 && !is_long : !is_long || type.bits <= 16);
}

static void sweep_add(Task *task, Menu *menu, Pick pick, Pick **list) {
    for (size_t i = 0; sweep_type_at(i, &pick.type); i++) {
        for (size_t j = 0; sweep_type_at(j, &pick.other) && (j == 0 || pick.op->other_domain); j++) {
            if (!type_is_swept(pick.type) || !type_is_swept(pick.other) || !menu_allows(task, menu, &pick))
                continue;
            size_t count = menu->sweep_count++;
            if ((count & (count - 1)) == 0)
                *list = xrealloc(*list, (2 * count + 1) * sizeof pick);
            (*list)[count] = pick;
        }
    }
}

static void sweep_make(Task *task, Menu *menu) {
    Pick *list = NULL;
    for (size_t i = 0; i < menu->choice_count; i++)
        if (i == 0 || memcmp(&menu->choices[i], &menu->choices[i - 1], offsetof(Pick, flags)) != 0)
            sweep_add(task, menu, menu->choices[i], &list);
    menu->sweep = task_alloc(task, menu->sweep_count, sizeof *list);
    Rng rng = {menu->bench->seed};
    for (size_t i = 0; list && i < menu->sweep_count; i++) {
        size_t place = rng_below(&rng, i + 1);
        menu->sweep[i] = menu->sweep[place];
        menu->sweep[place] = list[i];
    }
    free(list);
}

Menu menu_make(Task *task, const Bench *bench, unsigned version) {
    Menu menu = {bench, version};
    size_t most = 0;
    for (size_t i = 0; op_at(i); i++)
        most += op_choice_count(op_at(i)) * COMMON_WEIGHT;
    menu.choices = task_alloc(task, most, sizeof *menu.choices);
    for (size_t i = 0; op_at(i); i++) {
        const Op *op = op_at(i);
        unsigned count = op_choice_count(op), weight = !op->is_common ? 1
                                                       : count > 2    ? 2 * COMMON_WEIGHT / count + 1
                                                                      : COMMON_WEIGHT;
        for (Pick pick = {op}; pick.choice < count; pick.choice++)
            for (unsigned copy = 0; copy < weight && menu_allows_choice(task, &menu, &pick); copy++)
                menu.choices[menu.choice_count++] = pick;
    }
    sweep_make(task, &menu);
    return menu;
}
