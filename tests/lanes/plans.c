#include "tests/lanes/evaluate.h"

#include <criterion/criterion.h>

static LanePlan plan_of(const char *spelling) {
    Mods mods;
    return plan_spelling(spelling, host_best_level(), &mods);
}

static void expect_types(Signature got, Signature want) {
    cr_expect_arr_eq(&got, &want, sizeof want);
}

Test(plans, spellings_that_mean_the_same_share_a_handler) {
    static const char *const pairs[][2] = {
        {"add.s32", "add.u32"},       {"add.f32", "add.rn.f32"},      {"add.f32", "add.rz.f32"},
        {"mad.rn.f64", "fma.rn.f64"}, {"setp.eq.s64", "setp.eq.b64"}, {"selp.f32", "selp.u32"},
        {"add.cc.u32", "add.s32"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        cr_expect_not_null(plan_of(pairs[i][0]).first.handler, "%s", pairs[i][0]);
        cr_expect_eq(plan_of(pairs[i][0]).first.handler, plan_of(pairs[i][1]).first.handler, "%s", pairs[i][1]);
    }
}

Test(plans, only_directed_arithmetic_changes_the_hosts_rounding) {
    cr_expect_eq(plan_of("fma.rm.f32").first.host_rounding, ROUND_RM);
    cr_expect_eq(plan_of("fma.rn.f32").first.host_rounding, ROUND_NONE);
    cr_expect_eq(plan_of("cvt.rz.f32.f64").first.host_rounding, ROUND_NONE);
}

Test(plans, the_carry_flag_is_the_last_source_and_the_second_result) {
    LanePlan plan = plan_of("madc.hi.cc.u64");
    cr_expect(plan.reads_carry && plan.writes_carry);
    expect_types(plan.first.types, (Signature){TYPE_U64, {TYPE_U64, TYPE_U64, TYPE_U64, TYPE_PRED}});
    expect_types(plan.second.types, (Signature){TYPE_PRED, {TYPE_U64, TYPE_U64, TYPE_U64, TYPE_PRED}});
}

Test(plans, the_predicate_of_lop3_is_made_from_its_result) {
    Mods mods;
    LanePlan plan = plan_spelling("lop3.and.b32", CPU_BASELINE, &mods);
    cr_assert(plan.second_reads_result);
    expect_types(plan.second.types, (Signature){TYPE_PRED, {TYPE_B32, TYPE_PRED}});
    cr_expect_eq(run_function(plan.second, mods, (uint64_t[INSN_SOURCES]){0x100, 1}), 1);
    cr_expect_eq(run_function(plan.second, mods, (uint64_t[INSN_SOURCES]){0x100, 0}), 0);
    cr_expect_eq(run_function(plan.second, mods, (uint64_t[INSN_SOURCES]){0, 1}), 0);
}

Test(plans, exactly_the_computational_forms_have_one) {
    for (const Form *form = FORMS; form < FORMS + FORM_COUNT; form++)
        cr_expect_eq(lane_plan(form, (Mods){.types = {TYPE_U32}}, CPU_BASELINE).first.lane != NULL,
                     form->action == ACTION_LANE, "%s", form_syntax(form));
}
