/* The shape of a checked module, as module.h promises it to the lowering. */
#include "tests/front/support.h"

#include <string.h>

static Module *module;

static void free_module(void) {
    module_free(module);
}

TestSuite(module, .fini = free_module);

static const Op *read_ops(const char *outside, const char *body) {
    module = read_parts(outside, body);
    cr_assert_str_empty(first_error(module), "%s", first_error(module));
    return last_function(module)->ops.items;
}

Test(module, modifiers_in_any_order_with_types_in_theirs) {
    Mods mods = read_ops(NULL, "cvt.s32.ftz.f32.rzi %r0, %f;")->mnemonic->mods;
    Mods want = {.types = {TYPE_S32, TYPE_F32}, .flags = FLAG_FTZ, .round = ROUND_RZI};
    cr_expect_eq(memcmp(&mods, &want, sizeof want), 0);
}

Test(module, lo_is_a_comparison_or_a_half) {
    const Op *ops = read_ops(NULL, "setp.lo.u32 %p, 1, 2; mul.lo.u32 %r0, 1, 2; mul.lo.u32 %r0, 3, 4;");
    cr_expect_eq(ops[0].mnemonic->mods.compare, COMPARE_LO);
    cr_expect_eq(ops[1].mnemonic->mods.mode, MODE_LO);
    cr_expect_eq(ops[1].mnemonic, ops[2].mnemonic);
}

Test(module, optional_operands_keep_their_places) {
    const Op *op = read_ops(NULL, "@!%p bar.red.popc.u32 %r0, 3, !%p;");
    cr_assert_eq(op->operand_count, 4);
    cr_expect(op->guard_negated && op->guard == op->operands[3].index);
    cr_expect(op->operands[0].is_written && !op->operands[3].is_written);
    cr_expect_eq(op->operands[1].value, 3);
    cr_expect_eq(op->operands[2].kind, OPERAND_ABSENT);
    cr_expect(op->operands[3].negated);
}

Test(module, addresses) {
    const Op *ops = read_ops(NULL, "ld.const.u32 %r0, c[3]; ld.u32 %r0, [%d+-4]; mov.u64 %d, s+8;");
    Operand element = ops[0].operands[1], based = ops[1].operands[1], taken = ops[2].operands[1];
    cr_expect(element.kind == OPERAND_VARIABLE && element.is_address && element.index == 2 && element.value == 12);
    cr_expect(based.kind == OPERAND_REGISTER && based.is_address && based.value == (uint64_t)-4);
    cr_expect(taken.kind == OPERAND_VARIABLE && !taken.is_address && taken.index == 1 && taken.value == 8);
}

Test(module, wide_registers_have_parts) {
    const Op *ops = read_ops(NULL, ".reg .b128 w; mov.f32 %v.y, 1.0; ld.v2.f32 %v, [%d]; mov.b128 w, {%d, %d};");
    const Register *registers = last_function(module)->registers.items;
    Operand vector = ops[1].operands[0], wide = ops[2].operands[0];
    cr_assert(vector.kind == OPERAND_VECTOR && vector.count == 2 && wide.kind == OPERAND_VECTOR && wide.count == 2);
    cr_expect(vector.items[1].is_written && vector.items[1].index == ops[0].operands[0].index);
    Register high = registers[wide.items[1].index];
    cr_expect(high.type == TYPE_B64 && high.part == 1 && high.part_count == 2);
}

Test(module, inner_names_hide_outer_ones) {
    const Op *ops =
        read_ops(NULL, "mov.u32 %r1, 0; { .reg .b32 %r<2>; L: mov.u32 %r1, 0; bra L; } mov.u32 %r1, 0; bra L; L:");
    cr_expect_neq(ops[0].operands[0].index, ops[1].operands[0].index);
    cr_expect_eq(ops[0].operands[0].index, ops[3].operands[0].index);
    cr_expect_eq(ops[2].operands[0].index, 1);
    cr_expect_eq(ops[4].operands[0].index, 5);
    cr_assert_eq(last_function(module)->registers.count, 2);
    Register inner = last_function(module)->registers.items[1];
    cr_expect(inner.first_op == 1 && inner.end_op == 3);
}

Test(module, special_registers_and_selectors) {
    const Op *ops =
        read_ops(NULL, "mov.u32 %r0, %ctaid.z; mov.u64 %d, %pm3_64; vadd2.u32.u32.u32 %r0, %r1.h32, %r2, %r3;");
    cr_expect(ops[0].operands[1].index == SPECIAL_CTAID && ops[0].operands[1].value == 2);
    cr_expect(ops[1].operands[1].index == SPECIAL_PM_64 && ops[1].operands[1].value == 3);
    cr_expect_eq(ops[2].operands[1].selector_kind, 'h');
    cr_expect_str_eq(ops[2].operands[1].selector, "32");
}

Test(module, a_call_through_an_alias_reaches_the_body) {
    const Op *call =
        read_ops(".func (.param .b32 r) a(.param .b32 x); .alias a, f;", ".param .b32 y; call (%r0), a, (y);");
    cr_assert_eq(call->operand_count, 3);
    cr_expect(call->operands[0].count == 1 && call->operands[0].items[0].is_written);
    cr_expect_str_eq(module->functions.items[call->operands[1].index].name, "f");
    cr_expect_str_eq(module->variables.items[call->operands[2].items[0].index].name, "y");
}

Test(module, a_declaration_and_its_definition_are_one_function) {
    read_ops(".entry a(.param .u32 x); .entry a(.param .u32 y) .reqntid 8, 2 { ret; }", NULL);
    cr_assert_eq(module->functions.count, 3);
    const Function *kernel = &module->functions.items[1];
    cr_expect(kernel->has_body && kernel->reqntid[0] == 8 && kernel->reqntid[1] == 2 && kernel->reqntid[2] == 1);
    cr_expect_str_eq(module->variables.items[kernel->parameters.items[0].index].name, "y");
}

Test(module, source_lines) {
    const Op *ops = read_ops(".file 2 \"dir\\\\caf\\303\\251.cu\"",
                             "ret; .loc 2 10 3\n ret; .loc 2 4 1, function_name L, inlined_at 2 10 3\n ret;");
    cr_expect_str_eq(module->files.items[0].path, "dir\\caf\xc3\xa9.cu");
    cr_expect_eq(ops[0].loc, NO_INDEX);
    cr_expect_eq(module->locs.items[ops[1].loc].line, 10);
    cr_expect_eq(module->locs.items[ops[2].loc].line, 4);
    cr_expect_eq(module->locs.items[ops[2].loc].inlined_at, ops[1].loc);
}
