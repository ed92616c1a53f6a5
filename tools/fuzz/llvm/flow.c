/* flow.c: operations that pass values through branches, loops, calls and aggregates. */
#include "tools/fuzz/llvm/op.h"

enum { TURN_MASK = 7 };

static bool switch_choose(const Pick *pick, const Wide *x, Wide *result) {
    __int128 key = ir_signed(pick->other, x[0]);
    *result = key == 0 || key == 2 || key == 5 ? x[1] : key == 1 || key == 3 || key == -1 ? x[2] : 0;
    return true;
}

static bool loop_fold(const Pick *pick, const Wide *x, Wide *result) {
    *result = x[0];
    for (unsigned turn = 0; turn <= (x[2] & TURN_MASK); turn++)
        *result = integer_fold(pick->choice, pick->type, *result, x[1]);
    return true;
}

static bool loop_swap(const Pick *pick, const Wide *x, Wide *result) {
    return element_first(pick, x + x[2] % 2, result);
}

static bool holds_cases(IrType type, IrType other) {
    return other.bits >= 4 && ir_is_container(type) && !type.count;
}

/* Every pair of types would swamp the other operations, and the neighbour only moves the field. */
static bool has_plain_neighbour(IrType type, IrType other) {
    (void)type;
    return ir_equals(other, ir_integer(8)) || ir_equals(other, (IrType){FORMAT_DOUBLE, 64});
}

#define LOOP(phis, body)                                                                              \
    "$r.last = and i8 $c, 7\nbr label $r.before\n$n.before:\nbr label $r.loop\n$n.loop:\n"            \
    "$r.turn = phi i8 [0, $r.before], [$r.next, $r.loop]\n" phis body "$r.next = add i8 $r.turn, 1\n" \
    "$r.more = icmp ult i8 $r.turn, $r.last\nbr i1 $r.more, label $r.loop, label $r.after\n$n.after:"
#define RETURNING(name, operand) "define internal $T " name "($T %a, $T %b) noinline {\nret $T " operand "\n}"
#define RECORD "$r.half = insertvalue {$U, $T} undef, $U $b, 0\n$r.record = insertvalue {$U, $T} $r.half, $T $a, 1\n"

const Op flow_ops[] = {
    {"br", "control-flow", "T:bTT", NUMBERS,
     "br i1 $a, label $r.then, label $r.else\n$n.then:\nbr label $r.join\n$n.else:\nbr label $r.join\n$n.join:\n"
     "$r = phi $T [$b, $r.then], [$c, $r.else]",
     element_select},
    {"switch", "control-flow", "T:UTT", NUMBERS,
     "switch $U $a, label $r.else [$U 0, label $r.x $U 1, label $r.y $U 2, label $r.x $U 3, label $r.y "
     "$U 5, label $r.x $U -1, label $r.y]\n"
     "$n.x:\nbr label $r.join\n$n.y:\nbr label $r.join\n$n.else:\nbr label $r.join\n$n.join:\n"
     "$r = phi $T [$b, $r.x], [$c, $r.y], [zeroinitializer, $r.else]",
     switch_choose, .other_domain = INTEGERS | SCALAR, holds_cases},
    {"loop", "control-flow", "T:TTy", INTEGERS,
     LOOP("$r.sum = phi $T [$a, $r.before], [$r, $r.loop]\n", "$r = $w $T $r.sum, $b\n"), loop_fold, "add sub mul"},
    {"loop.swap", "control-flow", "T:TTy", NUMBERS,
     LOOP("$r = phi $T [$a, $r.before], [$r.other, $r.loop]\n$r.other = phi $T [$b, $r.before], [$r, $r.loop]\n", ""),
     loop_swap},
    {"call", "calls", "T:TT", NUMBERS, "$r = call $T $g($T $a, $T $b)", element_second,
     .module = RETURNING("$g", "%b")},
    {"call", "calls", "T:T", INTEGERS | SCALAR, "$r = call $w $T $g($T $w $a)", element_first, "zeroext signext",
     .module = "define $w $T $g($T $w %a) noinline {\nret $T %a\n}"},
    {"call.indirect", "calls", "T:bTT", NUMBERS,
     "$r.callee = select i1 $a, $T ($T, $T)* $g_a, $T ($T, $T)* $g_b\n$r = call $T $r.callee($T $b, $T $c)",
     element_select, .module = RETURNING("$g_a", "%a") "\n" RETURNING("$g_b", "%b")},
    {"call.struct", "calls", "T:TU", NUMBERS,
     RECORD "$r.back = call {$U, $T} $g({$U, $T} $r.record)\n$r = extractvalue {$U, $T} $r.back, 1", element_first,
     .other_domain = NUMBERS, has_plain_neighbour,
     .module = "define {$U, $T} $g({$U, $T} %a) noinline {\nret {$U, $T} %a\n}"},
    {"call.array", "calls", "T:TT", NUMBERS,
     "$r.half = insertvalue [2 x $T] undef, $T $a, 0\n$r.array = insertvalue [2 x $T] $r.half, $T $b, 1\n"
     "$r = call $T $g([2 x $T] $r.array)",
     element_second,
     .module = "define internal $T $g([2 x $T] %a) noinline {\n%b = extractvalue [2 x $T] %a, 1\nret $T %b\n}"},
    {"call.byval", "calls", "T:TU", NUMBERS,
     RECORD "store {$U, $T} $r.record, {$U, $T}* $r.slot, align 8\n"
            "$r = call $T $g({$U, $T}* byval({$U, $T}) align 8 $r.slot)",
     element_first, .other_domain = NUMBERS, has_plain_neighbour, .entry = "$r.slot = alloca {$U, $T}, align 8",
     .module = "define $T $g({$U, $T}* byval({$U, $T}) align 8 %at) noinline {\n"
               "%a = load {$U, $T}, {$U, $T}* %at, align 8\n%b = extractvalue {$U, $T} %a, 1\nret $T %b\n}"},
    {"insertvalue", "aggregates", "T:bTT", NUMBERS,
     "$r.x = insertvalue {i8, [2 x $T]} zeroinitializer, $T $b, 1, 1\n"
     "$r.y = insertvalue {i8, [2 x $T]} $r.x, $T $c, 1, 1\n"
     "$r.chosen = select i1 $a, {i8, [2 x $T]} $r.x, {i8, [2 x $T]} $r.y\n"
     "$r = extractvalue {i8, [2 x $T]} $r.chosen, 1, 1",
     element_select},
    {"packed", "aggregates", "T:T", NUMBERS,
     "$r.record = insertvalue <{i8, $T}> zeroinitializer, $T $a, 1\n"
     "store volatile <{i8, $T}> $r.record, <{i8, $T}>* $r.slot\n"
     "$r.at = getelementptr <{i8, $T}>, <{i8, $T}>* $r.slot, i32 0, i32 1\n$r = load volatile $T, $T* $r.at, align 1",
     element_first, .entry = "$r.slot = alloca <{i8, $T}>"},
    {0},
};
