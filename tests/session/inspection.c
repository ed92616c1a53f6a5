/* What a session shows of the code, the registers and the memory. */
#include <stdlib.h>
#include <string.h>

#include "tests/session/subject.h"

static Subject *subject;

static void start(void) {
    subject = subject_start(subject_prepare(KERNEL("spaces"), "--seed 0"));
}

static void finish(void) {
    subject_close(subject);
}

TestSuite(inspection, .init = start, .fini = finish);

static const ptxvm_symbol *find_symbol(const char *name) {
    const ptxvm_symbol *const *symbol = ptxvm_session_symbols(subject->session);
    while (*symbol && strcmp((*symbol)->name, name) != 0)
        symbol++;
    cr_assert_not_null(*symbol, "no symbol %s", name);
    return *symbol;
}

static uint64_t address_of(const char *name) {
    uint64_t address = 0;
    cr_assert(ptxvm_session_symbol_address(subject->session, (ptxvm_warp){0}, 0, find_symbol(name), &address));
    return address;
}

static uint32_t word_of(const char *name, uint32_t lane, uint64_t index) {
    uint32_t word = 0;
    cr_assert(ptxvm_session_read_memory(subject->session, (ptxvm_warp){0}, lane, find_symbol(name)->space,
                                        address_of(name) + index * sizeof word, &word, sizeof word));
    return word;
}

Test(inspection, an_instruction_is_described) {
    const ptxvm_instruction *share = subject_label(subject, "SHARE");
    cr_expect_eq(share->line, 24);
    cr_expect_str_eq(share->text, "@%low st.shared.u32 [%slot+4], %thread;");
    cr_expect_str_eq(share->opcode, "st");
    cr_expect_eq(share->guard, subject_register(subject, "%low"));
    cr_expect(share->operands[0]->is_address && share->operands[0]->value == 4);
    cr_expect(share->reads[0] == subject_register(subject, "%slot") && share->reads[1] && !share->reads[2]);
    cr_expect_null(share->writes[0]);
    cr_expect_eq(share->effects, PTXVM_STORES);
    cr_expect_str_eq(share->source_file, "spaces.cu");
    cr_expect_eq(share->source_line, 7);
    const ptxvm_instruction *first = share->listing->instructions[0];
    cr_expect_eq(first->writes[0], subject_register(subject, "%thread"));
    cr_expect_str_eq(first->operands[1]->name, "%tid.x");
}

Test(inspection, running_off_the_end_is_a_step_at_the_brace) {
    uint64_t position = subject_run_to(subject, "WRITE")->position;
    ptxvm_session_run(subject->session, position + 1, NULL, NULL);
    cr_expect_eq(ptxvm_session_next(subject->session)->instruction->line, 37);
    cr_expect_eq(ptxvm_session_next(subject->session)->instruction->flow, PTXVM_FLOW_EXIT);
}

Test(inspection, accesses_are_those_of_the_lanes_that_pass) {
    ptxvm_access accesses[PTXVM_MOST_ACCESSES];
    cr_expect_eq(subject_run_to(subject, "SHARE")->passing, 7);
    cr_assert_eq(ptxvm_session_accesses(subject->session, accesses), 3);
    cr_expect(accesses[2].lane == 2 && accesses[2].space == PTXVM_SHARED && accesses[2].size == 4);
    cr_expect_eq(accesses[2].address, address_of("tile") + 12);
    subject_run_to(subject, "KEEP");
    cr_assert_eq(ptxvm_session_accesses(subject->session, accesses), 32);
    cr_expect(accesses[9].space == PTXVM_LOCAL && accesses[9].address == address_of("own") + 4);
}

Test(inspection, memory_is_read_as_a_thread_sees_it) {
    subject_run_to(subject, "MEET");
    cr_expect_eq(word_of("tile", 0, 3), 2);
    cr_expect_eq(word_of("own", 17, 1), 17);
    cr_expect_eq(word_of("hundred", 0, 0), 100);
    cr_expect_eq(word_of("out", 0, 0),
                 (uint32_t)buffers_find(&subject->task, &subject->launch.buffers, "out")->address);
    cr_expect_not(ptxvm_session_read_memory(subject->session, (ptxvm_warp){0}, 0, PTXVM_LOCAL, address_of("own") + 8,
                                            &(char){0}, 1));
}

Test(inspection, a_barrier_says_who_is_absent) {
    subject_run_to(subject, "MEET");
    cr_assert_eq(subject_run_to(subject, "MEET")->active, 0xff);
    ptxvm_barrier barriers[PTXVM_BARRIER_COUNT];
    cr_assert_eq(ptxvm_session_barriers(subject->session, 0, barriers), 1);
    cr_expect(barriers[0].number == 2 && barriers[0].waiting_warps == 1 && barriers[0].absent_warps == 2);
    char *text = ptxvm_session_describe_block(subject->session, 0);
    cr_expect_not_null(strstr(text, "at barrier 2, waiting for warp 1"), "%s", text);
    free(text);
}

Test(inspection, special_registers_are_read_for_any_warp) {
    uint64_t values[PTXVM_WARP_SIZE];
    cr_expect_str_eq(ptxvm_session_read_special(subject->session, (ptxvm_warp){2, 1}, "%tid.x", values), "u32");
    cr_expect_eq(values[5], 37);
    ptxvm_session_read_special(subject->session, (ptxvm_warp){2, 1}, "%ctaid.x", values);
    cr_expect_eq(values[5], 2);
    cr_expect_null(ptxvm_session_read_special(subject->session, (ptxvm_warp){0}, "%tid", values));
    cr_expect_null(ptxvm_session_read_special(subject->session, (ptxvm_warp){0}, "%laneid.x", values));
}

Test(inspection, a_fault_leaves_the_state_intact) {
    ptxvm_warp warp = subject_run_to(subject, "WRITE")->warp;
    uint64_t values[PTXVM_WARP_SIZE] = {0};
    ptxvm_session_write_register(subject->session, warp, 0, subject_register(subject, "%place"), 1 << 6, values);
    ptxvm_session_run(subject->session, PTXVM_END, NULL, NULL);
    cr_assert_not_null(ptxvm_session_fault(subject->session));
    cr_expect_eq(ptxvm_session_fault(subject->session)->fault->thread.x, 32 * warp.index + 6);
    ptxvm_path paths[PTXVM_WARP_SIZE];
    cr_assert_eq(ptxvm_session_paths(subject->session, warp, paths), 1);
    cr_expect_eq(paths[0].instruction, subject_label(subject, "WRITE"));
    cr_assert(ptxvm_session_seek(subject->session, ptxvm_session_position(subject->session) - 1));
    cr_expect_null(ptxvm_session_fault(subject->session));
    cr_expect_eq(ptxvm_session_next(subject->session)->instruction, paths[0].instruction);
}

Test(inspection, the_device_runs_nothing_else_meanwhile) {
    ptxvm_error *error = ptxvm_run(&subject->launch.request);
    cr_assert_not_null(error);
    cr_expect_eq(error->status, PTXVM_INVALID_LAUNCH);
    ptxvm_error_free(error);
}

Test(calls, each_has_its_own_registers) {
    subject = subject_start(subject_prepare(KERNEL("shapes"), "--seed 0 -k recursion"));
    cr_assert_eq(subject_run_to(subject, "LEAVE")->depth, 3);
    const ptxvm_register *n = subject_register(subject, "%n");
    uint64_t values[PTXVM_WARP_SIZE];
    cr_expect_eq(ptxvm_session_read_register(subject->session, (ptxvm_warp){0}, 2, n, values), 0xfffffffe);
    cr_expect(values[1] == 0 && values[2] == 1);
    cr_expect_eq(ptxvm_session_read_register(subject->session, (ptxvm_warp){0}, PTXVM_INNERMOST, n, values),
                 UINT32_MAX);
    cr_expect(values[1] == 0 && values[2] == 0);
    finish();
}
