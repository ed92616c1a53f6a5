#include "tests/lanes/evaluate.h"

#include "vm/isa/match.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <inttypes.h>

enum { SLOT_BYTES = SLOT_HEADER_BYTES + (1 + GROUP_WARPS) * 2 * ROW_BYTES };

/* Stands in for the VM's: every lane here is active and every source written out, so no handler should need it. */
const Insn *map_with_care(Cursor *cursor, const Insn *insn, Handler *handler) {
    (void)cursor, (void)handler;
    cr_expect_fail("a handler left its usual course");
    return insn + 1;
}

CpuLevel host_best_level(void) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
        return CPU_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
        return CPU_AVX2;
#endif
    return CPU_BASELINE;
}

LanePlan plan_spelling(const char *spelling, CpuLevel level, Mods *mods) {
    Words words = words_split(spelling);
    cr_assert_neq(words.opcode, OPCODE_COUNT, "%s has no opcode", spelling);
    EACH_FORM (form, words.opcode) {
        Match match = form_match(form, &words);
        if (match_is_whole(&match) && form->action == ACTION_LANE) {
            *mods = match_mods(&match);
            return lane_plan(form, *mods, level);
        }
    }
    cr_assert_fail("%s has no computational form", spelling);
    return (LanePlan){0};
}

static void host_round(Round round) {
    fesetround(round == ROUND_RZ   ? FE_TOWARDZERO
               : round == ROUND_RM ? FE_DOWNWARD
               : round == ROUND_RP ? FE_UPWARD
                                   : FE_TONEAREST);
}

static uint64_t cut(Type type, uint64_t value) {
    return type == TYPE_NONE ? 0 : value & UINT64_MAX >> (64 - type_bits(type));
}

uint64_t run_function(LaneCode code, Mods mods, const uint64_t sources[INSN_SOURCES]) {
    uint64_t extended[INSN_SOURCES];
    for (unsigned i = 0; i < INSN_SOURCES; i++)
        extended[i] = type_extend(code.types.sources[i], cut(code.types.sources[i], sources[i]));
    host_round(code.host_rounding);
    uint64_t result = code.lane(mods, extended);
    host_round(ROUND_NONE);
    return cut(code.types.d, result);
}

static void slot_fill(void *slot, Class class, const uint64_t values[GROUP_LANES]) {
    if (class == CLASS_PRED) {
        for (unsigned i = 0; i < GROUP_LANES; i++)
            ((uint32_t *)slot)[i / WARP_SIZE] |= (uint32_t)(values[i] & 1) << i % WARP_SIZE;
        return;
    }
    ((Slot *)slot)->shape = SHAPE_ANY;
    void *lanes = slot_row(slot, class, ROW_BYTES);
    for (unsigned i = 0; i < GROUP_LANES; i++)
        if (class == CLASS_64)
            ((uint64_t *)lanes)[i] = values[i];
        else
            ((uint32_t *)lanes)[i] = (uint32_t)values[i];
}

static uint64_t slot_read(const void *slot, Class class, unsigned lane) {
    if (class == CLASS_PRED)
        return ((const uint32_t *)slot)[lane / WARP_SIZE] >> lane % WARP_SIZE & 1;
    const void *lanes = slot_row(slot, class, ROW_BYTES);
    return class == CLASS_64 ? ((const uint64_t *)lanes)[lane] : ((const uint32_t *)lanes)[lane];
}

void run_handler(LaneCode code, Batch sources, uint64_t results[GROUP_LANES]) {
    _Alignas(SLOT_HEADER_BYTES) char registers[(INSN_SOURCES + 1) * SLOT_BYTES] = {0};
    Cursor cursor = {.registers = registers, .rows = ((1U << GROUP_WARPS) - 1) << 1};
    Insn insn = {.d = INSN_SOURCES * SLOT_BYTES};
    for (unsigned i = 0; i < INSN_SOURCES; i++) {
        insn.sources[i] = i * SLOT_BYTES;
        slot_fill(registers + insn.sources[i], type_class(code.types.sources[i]), sources[i]);
    }
    host_round(code.host_rounding);
    code.handler(&cursor, &insn);
    host_round(ROUND_NONE);
    for (unsigned i = 0; i < GROUP_LANES; i++)
        results[i] = cut(code.types.d, slot_read(registers + insn.d, type_class(code.types.d), i));
}

static void expect_code(LaneCode code, Mods mods, const Row *row, uint64_t want) {
    uint64_t got = run_function(code, mods, row->sources);
    cr_expect_eq(got, want, "%s of %#" PRIx64 "... gave %#" PRIx64, row->spelling, row->sources[0], got);
    if (!code.handler)
        return;
    Batch batch = {0};
    uint64_t results[GROUP_LANES];
    for (unsigned i = 0; i < INSN_SOURCES; i++)
        batch[i][0] = row->sources[i];
    run_handler(code, batch, results);
    cr_expect_eq(results[0], want, "the handler of %s gave %#" PRIx64, row->spelling, results[0]);
}

void expect_rows(const Row *rows, size_t count) {
    for (const Row *row = rows; row < rows + count; row++)
        for (CpuLevel level = CPU_BASELINE; level <= host_best_level(); level++) {
            Mods mods;
            LanePlan plan = plan_spelling(row->spelling, level, &mods);
            expect_code(plan.first, mods, row, row->want);
            if (plan.second.lane)
                expect_code(plan.second, mods, row, row->second);
        }
}
