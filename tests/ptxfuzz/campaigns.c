/* `ptxvm fuzz` with the compilers `self` and `driver`, and the programs that they are given. */
#include "tests/cli/harness.h"
#include "tools/fuzz/ptx/program.h"
#include "tools/support/text.h"

#define ON_FAULTY_DRIVER "LD_LIBRARY_PATH='" FAULTY_DRIVER_FOLDER "' "

HARNESS_SUITE(campaigns);

static const char *program_text(const Recipe *recipe, uint64_t number) {
    Rng rng = rng_open(1, number);
    return outline_render(&test_task, program_generate(&test_task, recipe, number, &rng));
}

Test(campaigns, the_vm_agrees_with_itself) {
    Reply reply = shell("ptxvm fuzz --compiler self --out out --cases 1500 --seed 5 --jobs 2");
    cr_expect_str_eq(reply.out, "1500 cases, 0 findings\n", "%s", shell("cat out/findings/*/README.md").out);
    cr_expect_eq(reply.status, 0, "%s", reply.err);
}

Test(campaigns, programs_have_every_construct_unless_it_is_switched_off) {
    static const char *const signs[] = {"brx.idx", ".callprototype", "ld.local", "st.shared", "shfl.",
                                        "atom.",   "mma.sync",       "cp.async", " vabsdiff"};
    Recipe all, none;
    cr_assert(recipe_open(&test_task, false, &all));
    none = all;
    none.topics = 0;
    uint32_t seen = 0;
    for (uint64_t number = 0; number < 400; number++) {
        const char *with = program_text(&all, number), *without = program_text(&none, number);
        for (size_t i = 0; i < COUNT_OF(signs); i++) {
            seen |= (uint32_t)(strstr(with, signs[i]) != NULL) << i;
            cr_assert_null(strstr(without, signs[i]), "%s", without);
        }
    }
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        cr_expect(seen >> i & 1, "no program has %s", signs[i]);
    cr_expect_str_eq(program_text(&all, 7), program_text(&all, 7));
}

Test(campaigns, the_catalog_spells_out_tied_and_optional_modifiers) {
    Catalog catalog = catalog_open(&test_task);
    const char *found = NULL;
    for (size_t number = 0; number < catalog.spelling_count; number++) {
        ptxvm_spelling spelling = catalog_at(&catalog, number);
        if (text_after(spelling.mnemonic, "min.") && strstr(spelling.mnemonic, ".f32"))
            found = task_join(&test_task, found, task_format(&test_task, "%s", spelling.mnemonic + strlen("min")));
    }
    cr_expect_str_eq(found, ".ftz.NaN.xorsign.abs.f32, .NaN.xorsign.abs.f32, .ftz.xorsign.abs.f32, .xorsign.abs.f32, "
                            ".ftz.NaN.f32, .NaN.f32, .ftz.f32, .f32");
}

Test(campaigns, ptxas_accepts_the_programs) {
    if (shell("command -v ptxas").status != 0)
        cr_skip_test("there is no ptxas");
    Recipe recipe;
    cr_assert(recipe_open(&test_task, true, &recipe));
    const char *text = PTX_PREAMBLE;
    for (uint64_t number = 0; number < 24; number++)
        text = task_format(&test_task, "%s%s", text, program_text(&recipe, number));
    write_text("k.ptx", text);
    Reply reply = shell("ptxas -O0 -arch=sm_90 k.ptx");
    cr_expect_eq(reply.status, 0, "%s", reply.err);
}

Test(campaigns, a_sound_driver_gives_no_finding) {
    Reply reply = shell(ON_FAULTY_DRIVER "ptxvm fuzz --compiler driver --out out --cases 30 --jobs 1");
    cr_expect_str_eq(reply.out, "30 cases, 0 findings\n", "%s", reply.err);
}

Test(campaigns, wrong_code_from_a_driver_is_reduced_and_replayed) {
    Reply reply = shell("FAULT=wrong " ON_FAULTY_DRIVER "ptxvm fuzz --compiler driver --out out --cases 12 --jobs 1");
    cr_assert_eq(reply.status, 4, "%s", reply.err);
    cr_assert_eq(
        shell("mv $(wc -l out/findings/*/case.ptx | sort -n | sed -E 's,^ *[0-9]+ ,,; s,/case.ptx,,; q') one").status,
        0);
    EXPECT_EXCHANGES({"test $(grep -c ';' one/case.ptx) -lt 30 && grep xor.b32 one/case.ptx", 0, "xor.b32"},
                     {"cat one/README.md", 0, "the bug is in its optimiser"},
                     {"ptxvm run one/case.ptx --json", 0, "\"ok\""});
    cr_expect_eq(shell("FAULT=wrong " ON_FAULTY_DRIVER "ptxvm fuzz --replay one").status, 4);
    cr_expect_eq(shell(ON_FAULTY_DRIVER "ptxvm fuzz --replay one").status, 0);
}

Test(campaigns, a_crash_of_the_driver_does_not_end_the_campaign) {
    Reply reply = shell("FAULT=crash " ON_FAULTY_DRIVER "ptxvm fuzz --compiler driver --out out --cases 6 --jobs 1");
    cr_expect(reply.status == 4 && strstr(reply.out, "\n6 cases, "), "%s%s", reply.out, reply.err);
    EXPECT_EXCHANGES({"cat out/findings/crash*/README.md", 0, "the driver crashes while compiling"});
}
