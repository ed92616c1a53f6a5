/* Every spelling of every computational form, on seeded values that crowd the boundaries of their types. Under the
 * sanitizers this also shows that no lane function traps or overflows. */
#include "tests/lanes/evaluate.h"
#include "vm/isa/match.h"
#include "vm/lanes/format.h"

#include <criterion/criterion.h>
#include <inttypes.h>

enum { BATCHES_WITH_HANDLER = 4, LANES_WITHOUT_HANDLER = 32 };

static uint64_t random_word(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static uint64_t random_integer(unsigned bits) {
    uint64_t word = random_word(), shift = random_word() % bits;
    uint64_t choices[] = {word, word >> (63 - shift), ~(word >> (63 - shift)), (UINT64_C(1) << shift) + word % 3 - 1,
                          word % 70};
    return choices[random_word() % (sizeof choices / sizeof *choices)];
}

static uint64_t random_float(Format format) {
    uint64_t word = random_word(), bias = (uint64_t)format_bias(format);
    uint64_t exponents[] = {word, word % 3, bias - 2 + word % 4, bias + word % 66, 2 * bias + word % 2};
    uint64_t exponent = exponents[random_word() % (sizeof exponents / sizeof *exponents)];
    uint64_t fraction = random_integer(format.fraction_bits) & (format_least_normal(format) - 1);
    return (random_word() & format_sign(format)) | format_magnitude(format, exponent << format.fraction_bits) |
           fraction;
}

/* The bits above a narrow type hold anything, as they do in a register. */
static uint64_t random_value(Type type) {
    if (!type_is_float(type))
        return random_integer(type == TYPE_NONE ? 1 : type_bits(type));
    uint64_t value = random_float(type_format(type));
    unsigned element_bits = type_bits(type) / TYPE_INFO[type].elements;
    return element_bits == 64 ? value : value | random_float(type_format(type)) << element_bits;
}

static void check_batch(const Form *form, Mods mods, const LaneCode codes[CPU_LEVEL_COUNT], unsigned lane_count) {
    Batch batch = {0};
    uint64_t want[GROUP_LANES], got[GROUP_LANES];
    for (unsigned lane = 0; lane < lane_count; lane++) {
        uint64_t sources[INSN_SOURCES];
        for (unsigned i = 0; i < INSN_SOURCES; i++)
            sources[i] = batch[i][lane] = random_value(codes[0].types.sources[i]);
        want[lane] = run_function(codes[0], mods, sources);
    }
    for (CpuLevel level = CPU_BASELINE; codes[0].handler && level <= host_best_level(); level++) {
        run_handler(codes[level], batch, got);
        for (unsigned lane = 0; lane < lane_count; lane++)
            if (got[lane] != want[lane])
                cr_assert_fail("%s at level %d: %#" PRIx64 ", %#" PRIx64 "... gave %#" PRIx64 ", not %#" PRIx64,
                               form_syntax(form), level, batch[0][lane], batch[1][lane], got[lane], want[lane]);
    }
}

/* Returns how many handlers it checked. */
static unsigned check_code(const Form *form, Mods mods, bool second) {
    LaneCode codes[CPU_LEVEL_COUNT];
    for (CpuLevel level = CPU_BASELINE; level < CPU_LEVEL_COUNT; level++) {
        LanePlan plan = lane_plan(form, mods, level);
        codes[level] = second ? plan.second : plan.first;
    }
    if (codes[0].lane && !codes[0].handler)
        check_batch(form, mods, codes, LANES_WITHOUT_HANDLER);
    for (unsigned i = 0; codes[0].handler && i < BATCHES_WITH_HANDLER; i++)
        check_batch(form, mods, codes, GROUP_LANES);
    return codes[0].handler != NULL;
}

/* Tries every way to fill the slots from `index` on. */
static unsigned check_choices(const Form *form, Match *match, unsigned index) {
    if (index == form->slot_count)
        return check_code(form, match_mods(match), false) + check_code(form, match_mods(match), true);
    const FormSlot *slot = &form_slots(form)[index];
    bool may_fill = !slot->is_tied || match->chosen[index - 1];
    bool may_skip = slot->is_tied ? !may_fill : slot->is_optional;
    unsigned count = 0;
    for (unsigned i = 0; may_fill && i < slot->choice_count; i++) {
        match->chosen[index] = &slot_choices(slot)[i];
        count += check_choices(form, match, index + 1);
    }
    match->chosen[index] = NULL;
    return may_skip ? count + check_choices(form, match, index + 1) : count;
}

Test(agreement, handlers_give_the_bits_of_lane_functions) {
    unsigned count = 0;
    for (const Form *form = FORMS; form < FORMS + FORM_COUNT; form++)
        if (form->action == ACTION_LANE)
            count += check_choices(form, &(Match){0}, 0);
    cr_expect_gt(count, 500, "only %u spellings have a handler", count);
}

/* Each value of the type, each midpoint between two, and the f32 on either side of those. */
static void check_half_rounding(Type type) {
    Format half = type_format(type), single = type_format(TYPE_F32);
    for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
        if (format_is_nan(half, bits))
            continue;
        float value = half_value(type, bits);
        if (f32_bits(value) != format_convert(single, half, ROUND_RN, bits))
            cr_assert_fail("%s %#x is widened to %a", type_name(type), bits, value);
        float midpoint = (float)(((double)value + half_value(type, bits + 1)) / 2);
        uint32_t probes[] = {f32_bits(value), f32_bits(midpoint) - 1, f32_bits(midpoint), f32_bits(midpoint) + 1};
        for (unsigned i = 0; i < sizeof probes / sizeof *probes; i++)
            if (!format_is_nan(single, probes[i]) &&
                half_round(type, ROUND_RN, f32_value(probes[i])) != format_convert(half, single, ROUND_RN, probes[i]))
                cr_assert_fail("%#x is rounded to %s in two ways", probes[i], type_name(type));
    }
}

Test(agreement, vectorised_half_conversions_are_cases_of_the_general_one) {
    check_half_rounding(TYPE_F16);
    check_half_rounding(TYPE_BF16);
}
