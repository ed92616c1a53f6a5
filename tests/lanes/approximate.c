/* Sweeps that reach every row of the special-function unit's tables, against hashes of a GPU's results. */
#include "tests/lanes/evaluate.h"

#include <criterion/criterion.h>

/* Inputs are the multiples of `step` that fit the type; for f64, they are its high word, as are the results. */
typedef struct Sweep {
    const char *spelling;
    uint32_t step, hash;
} Sweep;

static const Sweep SWEEPS[] = {
    {"rcp.approx.ftz.f32", 16411, 0xfbf4b673},  {"rsqrt.approx.ftz.f32", 16411, 0xd7cd6f20},
    {"sqrt.approx.ftz.f32", 16411, 0xd72b2d88}, {"lg2.approx.ftz.f32", 16411, 0x522ce28c},
    {"ex2.approx.ftz.f32", 16411, 0x04a0980a},  {"sin.approx.ftz.f32", 16411, 0xd7fa9305},
    {"cos.approx.ftz.f32", 16411, 0x00f28cc1},  {"tanh.approx.f32", 16411, 0xb9977aad},
    {"rcp.approx.ftz.f64", 16411, 0x841d4a9b},  {"rsqrt.approx.ftz.f64", 16411, 0x246b4d7d},
    {"tanh.approx.f16", 1, 0x98fe68ec},         {"tanh.approx.bf16", 1, 0xeb49497e},
    {"ex2.approx.f16", 1, 0xad64f8c1},          {"ex2.approx.ftz.bf16", 1, 0x2e8a7f1d},
};

static uint32_t sweep_hash(const Sweep *sweep) {
    Mods mods;
    LaneCode code = plan_spelling(sweep->spelling, CPU_BASELINE, &mods).first;
    unsigned shift = code.types.d == TYPE_F64 ? 32 : 0;
    uint32_t hash = 0;
    for (uint64_t input = 0; input >> (type_bits(code.types.d) - shift) == 0; input += sweep->step)
        hash =
            hash * 0x9e3779b1 + (uint32_t)(run_function(code, mods, (uint64_t[INSN_SOURCES]){input << shift}) >> shift);
    return hash;
}

Test(approximate, sweeps) {
    for (const Sweep *sweep = SWEEPS; sweep < SWEEPS + sizeof SWEEPS / sizeof *SWEEPS; sweep++)
        cr_expect_eq(sweep_hash(sweep), sweep->hash, "%s", sweep->spelling);
}
