/* The generator of LLVM IR: its evaluator against the Language Reference, and whole campaigns where there is an llc. */
#include "tests/cli/harness.h"
#include "tools/fuzz/llvm/op.h"
#include "tools/support/process.h"

HARNESS_SUITE(llvm);

#define I(bits) \
    { FORMAT_INTEGER, bits }
#define F16 \
    { FORMAT_HALF, 16 }
#define F32 \
    { FORMAT_FLOAT, 32 }
#define UNDEFINED UINT64_MAX

Test(llvm, operations_mean_what_the_language_reference_says) {
    static const struct {
        const char *name;
        unsigned flags;
        IrType type, other;
        uint64_t operands[MOST_OPERANDS], result;
    } rows[] = {
        {"add", 0, I(7), {0}, {0x7f, 2}, 1},
        {"add", FLAG_NUW, I(7), {0}, {0x7f, 2}, UNDEFINED},
        {"add", FLAG_NSW, I(7), {0}, {0x7f, 2}, 1},
        {"mul", FLAG_NSW, I(8), {0}, {0xc0, 2}, 0x80},
        {"mul", FLAG_NSW, I(8), {0}, {0x40, 2}, UNDEFINED},
        {"sdiv", 0, I(8), {0}, {0x80, 0xff}, UNDEFINED},
        {"srem", 0, I(8), {0}, {0xf9, 2}, 0xff},
        {"ashr", FLAG_EXACT, I(8), {0}, {0x81, 1}, UNDEFINED},
        {"shl", 0, I(8), {0}, {1, 8}, UNDEFINED},
        {"icmp.slt", 0, I(1), {0}, {1, 0}, 1},
        {"fshl", 0, I(8), {0}, {0x0f, 0x0f, 11}, 0x78},
        {"sadd.sat", 0, I(4), {0}, {0xc, 0xb}, 0x8},
        {"cttz", 0, I(24), {0}, {0, 0}, 24},
        {"cttz", 0, I(24), {0}, {0, 1}, UNDEFINED},
        {"sitofp", 0, I(1), F32, {1}, 0xbf800000},
        {"uitofp", 0, I(64), F32, {0x8000008000000001}, 0x5f000001},
        {"fptosi", 0, F32, I(1), {0xbf800000}, 1},
        {"fptoui", 0, F32, I(8), {0x43800000}, UNDEFINED},
        {"fptosi.sat", 0, F32, I(8), {0x7fc00000}, 0},
        {"minnum", 0, F32, {0}, {0, 0x80000000}, UNDEFINED},
        {"minimum", 0, F32, {0}, {0, 0x80000000}, 0x80000000},
        {"fadd", FLAG_NINF, F16, {0}, {0x7bff, 0x7bff}, UNDEFINED},
        {"bitcast", 0, F32, I(32), {0x7fc00000}, UNDEFINED},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Pick pick = {.flags = rows[i].flags, .type = rows[i].type, .other = rows[i].other};
        cr_assert(op_find(rows[i].name, &pick) && pick_is_legal(&pick), "%s", rows[i].name);
        IrValue a = {{rows[i].operands[0]}}, b = {{rows[i].operands[1]}}, c = {{rows[i].operands[2]}}, result;
        bool is_undefined = pick_evaluate(&pick, (const IrValue *const[]){&a, &b, &c}, &result);
        cr_expect_eq(is_undefined ? UNDEFINED : (uint64_t)result.elements[0], rows[i].result, "row %zu, %s", i,
                     rows[i].name);
    }
}

/* Plain integer code, which every llc gets right. */
#define FUZZ                                                                                                         \
    "ptxvm fuzz --lang ll --jobs 1 --without i1,i8,i16,i128,odd-widths,half,bfloat,float,double,vectors,intrinsics," \
    "atomics,calls,aggregates,address-spaces,memory,control-flow,pointers "

/* Writes a compiler that runs `before`, then llc, then `after` on the PTX. */
static void wrapper_write(const char *before, const char *after) {
    static const char *const names[] = {"llc-19", "llc-14", "llc-22", "llc"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (shell_finds(&test_task, names[i])) {
            write_text("wrapper",
                       task_format(&test_task, "%s\n%s -mcpu=sm_80 $1 -o - | %s >$2\n", before, names[i], after));
            return;
        }
    }
    cr_skip_test("there is no llc");
}

#define WRAPPER "--compiler 'sh wrapper {in} {out}' "

Test(llvm, a_planted_instruction_is_one_small_finding) {
    wrapper_write("", "sed s/xor.b32/or.b32/");
    EXPECT_EXCHANGES({FUZZ WRAPPER "--cases 2 --out out", 4, "2 cases, 1 findings\n", ""},
                     {"test $(grep -c '^  ' out/findings/wrong-code-*/case.ll) -le 6", 0},
                     {"cat out/findings/*/case.ll", 0, "xor i32"});
    wrapper_write("", "cat");
    EXPECT_EXCHANGES({"ptxvm fuzz --replay out/findings/* " WRAPPER, 0, "1 cases, 0 findings\n"},
                     {FUZZ WRAPPER "--cases 2 --out fixed", 0, "2 cases, 0 findings\n", " 0 not judged"});
}

Test(llvm, a_crash_is_isolated_from_its_batch_and_can_be_switched_off) {
    wrapper_write("grep -q 'urem i64' $1 && kill -SEGV $$", "cat");
    EXPECT_EXCHANGES({FUZZ WRAPPER "--cases 1 --out out", 4, "1 cases, 1 findings\n", ""},
                     {"grep -c '^  ' out/findings/crash-*/case.ll", 0, "5\n"},
                     {"cat out/findings/*/case.ll", 0, "urem i64"},
                     {FUZZ WRAPPER "--cases 1 --without urem --out none", 0, "1 cases, 0 findings\n", ""});
}
