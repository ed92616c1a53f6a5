/* memory.c: operations that pass values through each address space, and atomics. A thread touches only its own slots.
 */
#include "tools/fuzz/llvm/op.h"

static bool bytes_fill(const Pick *pick, const Wide *x, Wide *result) {
    (void)pick;
    *result = ~(Wide)0 / UINT8_MAX * x[0];
    return true;
}

static bool copy_unless(const Pick *pick, const Wide *x, Wide *result) {
    return element_first(pick, x + !x[2], result);
}

static bool atomic_update(const Pick *pick, const Wide *x, Wide *result) {
    static const Fold folds[] = {FOLD_ADD,  FOLD_SUB,  FOLD_AND,  FOLD_OR,  FOLD_XOR,
                                 FOLD_SMIN, FOLD_SMAX, FOLD_UMIN, FOLD_UMAX};
    if (pick->choice < COUNT_OF(folds))
        *result = integer_fold(folds[pick->choice], pick->type, x[0], x[1]);
    else
        *result = pick->choice == COUNT_OF(folds) ? x[1] : ~(x[0] & x[1]);
    return true;
}

static bool atomic_count(const Pick *pick, const Wide *x, Wide *result) {
    if (pick->choice)
        *result = x[0] == 0 || x[0] > x[1] ? x[1] : x[0] - 1;
    else
        *result = x[0] >= x[1] ? 0 : x[0] + 1;
    return true;
}

static bool atomic_take(const Pick *pick, const Wide *x, Wide *result) {
    *result = x[0] >= x[1] ? x[0] - x[1] : pick->choice ? 0 : x[0];
    return true;
}

static bool atomic_sum(const Pick *pick, const Wide *x, Wide *result) {
    return float_fold(FOLD_FADD + pick->choice, pick->type, x[0], x[1], result);
}

static bool atomic_extremum(const Pick *pick, const Wide *x, Wide *result) {
    return float_fold(FOLD_MINNUM + pick->choice, pick->type, x[0], x[1], result);
}

static bool exchange(const Pick *pick, const Wide *x, Wide *result) {
    return element_first(pick, x[0] == x[1] ? x + 2 : x, result);
}

static bool exchange_flag(const Pick *pick, const Wide *x, Wide *result) {
    (void)pick;
    *result = x[0] == x[1];
    return true;
}

static bool reads_within(IrType type, IrType other) {
    return other.bits * ir_length(other) <= type.bits * ir_length(type);
}

static bool has_no_padding(IrType type, IrType other) {
    (void)other;
    return 8 * ir_stride(type) == type.bits * ir_length(type);
}

#define PAIR "$r.pair = alloca [2 x $T]"
#define PAIR_FILL(first, second)                                       \
    "$r.0 = getelementptr [2 x $T], [2 x $T]* $r.pair, i32 0, i32 0\n" \
    "$r.1 = getelementptr [2 x $T], [2 x $T]* $r.pair, i32 0, i32 1\n" \
    "store $T " first ", $T* $r.0\nstore $T " second ", $T* $r.1\n"
#define PAIR_CHOOSE "$r.index = zext i1 $a to i32\n$r.at = getelementptr $T, $T* $r.0, i32 $r.index\n"
#define BLOCK_COPY(name, length)                                           \
    PAIR_FILL("$a", "$b")                                                  \
    "$r.to = bitcast $T* $r.0 to i8*\n$r.from = bitcast $T* $r.1 to i8*\n" \
    "call void @llvm." name ".p0i8.p0i8.i32(i8* $r.to, i8* $r.from, i32 " length ", i1 true)\n$r = load $T, $T* $r.0"
#define BLOCK_DECLARATION(name) "declare void @llvm." name ".p0i8.p0i8.i32(i8*, i8*, i32, i1)"

/* Each thread has an element of an array in global (1) or shared (3) memory. */
#define SLOTS(space) "$g = internal addrspace(" space ") global [32 x $T] undef, align 128"
#define AT(space) "$T addrspace(" space ")* $r.at"
#define SLOT_FIND(space) "$r.at = getelementptr [32 x $T], [32 x $T] addrspace(" space ")* $g, i32 0, i32 $l\n"
#define SLOT_FILL(space) SLOT_FIND(space) "store volatile $T $a, " AT(space) "\n"
#define SLOT_READ(space) "$r = load volatile $T, " AT(space)
#define UPDATE(space) SLOT_FILL(space) "$r.old = atomicrmw $w " AT(space) ", $T $b monotonic\n" SLOT_READ(space)
#define EXCHANGE SLOT_FILL("$w") "$r.pair = cmpxchg " AT("$w") ", $T $b, $T $c monotonic monotonic\n"
#define ATOMIC_INTEGERS (INTEGERS | SCALAR | WHOLE_BYTES)
#define UPDATES "add sub and or xor min max umin umax xchg nand"

const Op memory_ops[] = {
    {"alloca", "memory", "T:bTT", NUMBERS, PAIR_FILL("$c", "$b") PAIR_CHOOSE "$r = load $T, $T* $r.at", element_select,
     .entry = PAIR},
    {"alloca.local", "address-spaces", "T:bTT", NUMBERS,
     PAIR_FILL("$c", "$b") PAIR_CHOOSE "$r.local = addrspacecast $T* $r.at to $T addrspace(5)*\n"
                                       "$r = load $T, $T addrspace(5)* $r.local",
     element_select, .entry = PAIR},
    {"addrspace", "address-spaces", "T:T", NUMBERS, SLOT_FILL("$w") SLOT_READ("$w"), element_first, "1 3",
     .module = SLOTS("$w")},
    {"addrspacecast", "address-spaces", "T:T", NUMBERS,
     SLOT_FILL("$w") "$r.generic = addrspacecast " AT("$w") " to $T*\n$r = load volatile $T, $T* $r.generic",
     element_first, "1 3", .module = SLOTS("$w")},
    {"initializer", "address-spaces", "T:bKK", NUMBERS,
     "$r.index = zext i1 $a to i32\n"
     "$r.at = getelementptr [2 x $T], [2 x $T] addrspace($w)* $g, i32 0, i32 $r.index\n$r = load $T, " AT("$w"),
     element_select, "1 4", .module = "$g = addrspace($w) constant [2 x $T] [$T $c, $T $b]"},
    {"initializer.struct", "address-spaces", "T:KK", NUMBERS,
     "$r.at = getelementptr {$T, i8, $T}, {$T, i8, $T} addrspace($w)* $g, i32 0, i32 2\n$r = load $T, " AT("$w"),
     element_second, "1 4", .module = "$g = addrspace($w) global {$T, i8, $T} {$T $a, i8 1, $T $b}"},
    {"reload", "memory", "U:T", NUMBERS | WHOLE_BYTES,
     "store $T $a, $T* $r.slot, align $w\n$r.at = bitcast $T* $r.slot to $U*\n$r = load $U, $U* $r.at, align $w", NULL,
     "16 1", .other_domain = NUMBERS | WHOLE_BYTES, reads_within, value_reinterpret,
     .entry = "$r.slot = alloca $T, align 16"},
    {"memcpy", "memory", "T:TT", NUMBERS, BLOCK_COPY("memcpy", "$z"), element_second, .entry = PAIR,
     .module = BLOCK_DECLARATION("memcpy")},
    {"memmove", "memory", "T:TTb", NUMBERS, "$r.size = select i1 $c, i32 0, i32 $z\n" BLOCK_COPY("memmove", "$r.size"),
     copy_unless, .entry = PAIR, .module = BLOCK_DECLARATION("memmove")},
    {"memset", "memory", "T:y", INTEGERS | WHOLE_BYTES,
     "$r.to = bitcast $T* $r.slot to i8*\ncall void @llvm.memset.p0i8.i32(i8* $r.to, i8 $a, i32 $z, i1 $w)\n"
     "$r = load $T, $T* $r.slot",
     bytes_fill, "false true", .accepts = has_no_padding, .entry = "$r.slot = alloca $T",
     .module = "declare void @llvm.memset.p0i8.i32(i8*, i8, i32, i1)"},
    {"load.atomic", "atomics", "T:T", NUMBERS | SCALAR | WHOLE_BYTES,
     SLOT_FIND("1") "store atomic $T $a, " AT("1") " $w, align $z\n$r = load atomic $T, " AT("1") " $w, align $z",
     element_first, "monotonic unordered seq_cst", .module = SLOTS("1")},
    {"atomicrmw", "atomics", "T:TT", ATOMIC_INTEGERS, UPDATE("3"), atomic_update, UPDATES, .module = SLOTS("3")},
    {"atomicrmw.old", "atomics", "T:TT", ATOMIC_INTEGERS, SLOT_FILL("1") "$r = atomicrmw $w " AT("1") ", $T $b seq_cst",
     element_first, UPDATES, .module = SLOTS("1")},
    {"atomicrmw", "atomics", "T:TT", ATOMIC_INTEGERS, UPDATE("1"), atomic_count, "uinc_wrap udec_wrap",
     .module = SLOTS("1"), .since = 16},
    {"atomicrmw", "atomics", "T:TT", ATOMIC_INTEGERS, UPDATE("3"), atomic_take, "usub_cond usub_sat",
     .module = SLOTS("3"), .since = 20},
    {"atomicrmw", "atomics", "T:TT", FLOATS | SCALAR, UPDATE("1"), atomic_sum, "fadd fsub", .module = SLOTS("1")},
    {"atomicrmw", "atomics", "T:TT", FLOATS | SCALAR, UPDATE("3"), atomic_extremum, "fmin fmax", .module = SLOTS("3"),
     .since = 15},
    {"cmpxchg", "atomics", "T:TTT", ATOMIC_INTEGERS, EXCHANGE SLOT_READ("$w"), exchange, "1 3", .module = SLOTS("$w")},
    {"cmpxchg.flag", "atomics", "B:TTT", ATOMIC_INTEGERS, EXCHANGE "$r = extractvalue {$T, i1} $r.pair, 1",
     exchange_flag, "1 3", .module = SLOTS("$w")},
    {0},
};
