/* `ptxvm trace` as text and as JSON. Every mask and count here is worked out from the kernels in kernels/. */
#include "tests/cli/harness.h"
#include "tools/support/text.h"

#define DIAMOND "ptxvm trace '" KERNELS_FOLDER "/diamond.ptx' "
#define NESTED "ptxvm trace '" KERNELS_FOLDER "/nested.ptx' "
#define SHAPE "ptxvm trace '" KERNELS_FOLDER "/shapes.ptx' -k "

HARNESS_SUITE(trace);

static uint64_t number_at(json_object *object, const char *key) {
    return json_object_get_uint64(json_object_object_get(object, key));
}

/* A field of every row, with "-" where there is none. */
static const char *column(Reply reply, const char *pointer) {
    json_object *rows = reply_find(reply, "/rows");
    const char *list = NULL;
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *value = NULL;
        json_pointer_get(json_object_array_get_idx(rows, i), pointer, &value);
        list = task_join(&test_task, list, value ? json_object_get_string(value) : "-");
    }
    return list;
}

/* Checks that the rows account for every step once, in order, and returns how many there are. */
static size_t expect_whole(Reply reply, uint64_t steps) {
    json_object *rows = reply_find(reply, "/rows");
    size_t count = json_object_array_length(rows);
    uint64_t next = 1;
    for (size_t i = 0; i < count; i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        cr_assert_eq(number_at(row, "step"), next, "%s: row %zu", reply.command, i);
        next += json_object_object_get(row, "steps") ? number_at(row, "steps") : 1;
    }
    cr_expect_eq(next - 1, steps, "%s", reply.command);
    cr_expect_eq(json_object_get_uint64(reply_find(reply, "/steps")), steps, "%s", reply.command);
    return count;
}

Test(trace, draws_a_split_a_guard_a_join_and_an_exit) {
    Reply reply = shell(DIAMOND);
    cr_expect_eq(reply.status, 0);
    cr_expect_str_eq(reply.err, "");
    cr_expect_str_eq(reply.out, "diamond: warp 0 of block (0,0,0), threads 0 to 7\n"
                                "# active   - guarded off   | waiting   . gone\n"
                                "\n"
                                " step  line  0\n"
                                "    1     9  ########  mov.u32 %t, %tid.x;\n"
                                "    2    10  ########  setp.lt.u32 %p, %t, 3;\n"
                                "    3    11  ###-----  @%p bra LOW;\n"
                                "      split  bbbaaaaa  a to line 12, b to line 17; to join at line 19\n"
                                "    4    12  |||#####  and.b32 %x, %t, 1;\n"
                                "    5    13  |||#####  setp.eq.u32 %p, %x, 1;\n"
                                "    6    14  |||#-#-#  @%p add.u32 %x, %x, 1;\n"
                                "    7    15  |||#####  bra JOIN;\n"
                                "    8    17  ###|||||  mov.u32 %x, 0;\n"
                                "       join  ===+++++  8 lanes are together at line 19\n"
                                "    9    19  ########  setp.eq.u32 %p, %t, 7;\n"
                                "   10    20  -------#  @%p exit;\n"
                                "   11    21  #######.  ret;\n"
                                "        end  ........  every lane has exited\n"
                                "\n"
                                "11 steps, 1 split, 1 join; on average 6.4 of 8 lanes were active or guarded off.\n");
}

Test(trace, gives_the_same_as_json) {
    Reply reply = shell(DIAMOND "--json");
    cr_expect_str_eq(column(reply, "/line"), "9, 10, 11, 12, 13, 14, 15, 17, 19, 20, 21");
    cr_expect_str_eq(column(reply, "/mask"), "0x000000ff, 0x000000ff, 0x000000ff, 0x000000f8, 0x000000f8, 0x000000f8, "
                                             "0x000000f8, 0x00000007, 0x000000ff, 0x000000ff, 0x0000007f");
    cr_expect_str_eq(column(reply, "/waiting/0/line"), "-, -, -, 17, 17, 17, 17, 19, -, -, -");
    cr_expect_str_eq(column(reply, "/stack/0/line"), "-, -, -, 19, 19, 19, 19, 19, -, -, -");
    cr_expect_str_eq(reply_text(reply, "/rows/5/guarded_off"), "\"0x00000050\"");
    cr_expect_str_eq(reply_text(reply, "/rows/7/stack/0/arrived"), "\"0x000000f8\"");
    cr_expect_str_eq(reply_text(reply, "/rows/8/joined"), "\"0x000000f8\"");
    cr_expect_str_eq(reply_text(reply, "/rows/10/gone"), "\"0x00000080\"");
    cr_expect_str_eq(reply_text(reply, "/functions/0/instructions/2/join"), "8");
}

Test(trace, follows_the_chosen_warp) {
    EXPECT_EXCHANGES(
        {DIAMOND "--block 42 --warp 1", 0, "    3    11  -------- --  @%p bra LOW;\n    4    12  ######## ##  and"},
        {DIAMOND "--grid 2,3 --in-block 1,2", 0, "warp 0 of block (1,2,0), threads 0 to 7"},
        {SHAPE "traps --grid 2 --block 64 --in-block 1 --warp 1 99", 3, "  ---#---- -------- ", "trap"},
        {DIAMOND "--warp 1", 2, NULL, "there is no warp 1"}, {DIAMOND "--in-block 0,1", 2, NULL, "no block (0,1,0)"},
        {DIAMOND "--in-block x", 2, NULL, "--in-block takes"}, {DIAMOND "--rows 2", 2, NULL, "--rows takes"},
        {DIAMOND "--passes 0", 2, NULL, "--passes takes"}, {DIAMOND "--json --warp 1", 2, "\"error\"", "no warp 1"});
}

Test(trace, has_seed_0_by_default) {
    EXPECT_EXCHANGES({"export T=\"ptxvm trace $SAMPLES/collatz.ptx\"; $T >a && $T --seed 0 | cmp a && PTXVM_SEED= $T | "
                      "cmp a && $T --seed 5 >b && PTXVM_SEED=5 $T | cmp b && ! cmp -s a b"});
}

Test(trace, folds_nested_loops) {
    Reply reply = shell(NESTED "--json --passes 1 5 4");
    expect_whole(reply, 3 + 5 * (4 + 3 * 4) + 1);
    cr_expect_str_eq(column(reply, "/line"), "8, 9, 10, 12, 14, 15, 16, -, 14, 15, 16, 17, 18, 19, -, "
                                             "12, 14, 15, 16, -, 14, 15, 16, 17, 18, 19, 20");
    cr_expect_str_eq(reply_text(reply, "/rows/14/loops"),
                     "[{\"line\":12,\"entered\":4,\"pass\":2,\"last_pass\":4,\"passes\":5}]");
    EXPECT_EXCHANGES({NESTED "--block 4 --passes 1 5 4", 0, "     folded  ~~~~  : passes 2 to 3: 6 steps"},
                     {NESTED "--block 4 --passes 1 5 4", 0, "     folded  ~~~~  passes 2 to 4: 48 steps"},
                     {NESTED "--block 4 --passes 1 5 4", 0, "60 steps are folded"});
    cr_expect_eq(expect_whole(shell(NESTED "--json --passes all 20 10"), 684), 684);
}

Test(trace, keeps_a_long_run_small) {
    Reply reply = shell(NESTED "--json 500 700");
    size_t inner_rows = 6 * 3 + 1, outer_rows = 6 * (4 + inner_rows) + 1;
    cr_expect_eq(expect_whole(reply, 3 + 500 * (4 + 3 * 700) + 1), 3 + outer_rows + 1);
    cr_expect_str_eq(reply_text(reply, "/rows/4/loops/0/passes"), "500");
    cr_expect_str_eq(reply_text(reply, "/rows/4/loops/1/passes"), "700");
}

Test(trace, fits_any_number_of_rows) {
    for (unsigned rows = 3; rows < 200; rows += 1 + rows / 2)
        cr_expect_leq(expect_whole(shell(NESTED "--json --passes all --rows %u 20 10", rows), 684), rows);
    cr_expect_str_eq(column(shell(DIAMOND "--json --rows 4"), "/kind"), "step, step, cut, step");
    EXPECT_EXCHANGES({DIAMOND "--rows 4", 0, "        cut  ~~~~~~~~  8 steps, 1 split, 1 join\n"},
                     {DIAMOND "--rows 4", 0, "8 steps are cut"});
}

Test(trace, finds_loops_by_their_graph) {
    cr_expect_str_eq(column(shell(SHAPE "upwards --json"), "/loops/0"), "-, -, -");
    Reply calls = shell(SHAPE "calls --json --passes 1");
    expect_whole(calls, 1 + 50 * 5 + 1);
    cr_expect_str_eq(column(calls, "/loops/0/pass"), "-, 1, 1, 1, 1, 1, 2, 50, 50, 50, 50, 50, -");
    cr_expect_str_eq(column(calls, "/depth"), "0, 0, 1, 0, 0, 0, -, 0, 1, 0, 0, 0, 0");
    EXPECT_EXCHANGES({SHAPE "irreducible --block 2", 0, "folded  ~~  passes 4 to 9"});
}

Test(trace, splits_at_guarded_calls_and_returns) {
    Reply reply = shell(SHAPE "guarded_call --block 4 --json");
    cr_expect_str_eq(column(reply, "/mask"), "0x0000000f, 0x0000000f, 0x0000000f, 0x00000007, 0x00000007, 0x00000007, "
                                             "0x00000006, 0x0000000f");
    cr_expect_str_eq(reply_text(reply, "/splits"), "2");
    cr_expect_str_eq(column(reply, "/joined"), "-, -, -, -, -, -, -, 0x00000009");
}

Test(trace, ends_with_the_fault_or_the_hang) {
    EXPECT_EXCHANGES({SHAPE "traps 5", 3, "ended early (trap), in this warp:\n", "trap"},
                     {SHAPE "traps 40 --block 64", 3, "ended early (trap), in another warp:\n", "trap"},
                     {SHAPE "traps 0 --grid 9 --in-block 8", 3, "ended before this warp ran", "trap"},
                     {SHAPE "stuck", 3, "waits at a barrier at line 67", "deadlock"},
                     {SHAPE "endless --max-steps 3001", 3, "pass 1000 of 1000", "step-limit"},
                     {"timeout --preserve-status -s INT 1 " SHAPE "endless", 3, "interrupted after", "interrupted"});
    Reply reply = shell(SHAPE "traps 5 --json");
    cr_expect_eq(reply.status, 3);
    cr_expect_str_eq(reply_text(reply, "/fault/thread"), "[5,0,0]");
    cr_expect_str_eq(reply_text(reply, "/rows/6/guarded_off"), "\"0xffffffdf\"");
}

Test(trace, shows_source_lines_without_control_characters) {
    write_text("k.cu", "first\n\treturn; // \033[2J\n");
    write_text("k.ptx", PTX_HEADER ".file 1 \"/nowhere/k.cu\"\n.file 2 \"/dev/zero\"\n.entry k() {\n.reg .u32 %r;\n"
                                   ".loc 2 1 0\nmov.u32 %r, 0;\n.loc 1 9 0\nmov.u32 %r, 1;\n.loc 1 2 0\nret;\n}\n");
    EXPECT_EXCHANGES({"ptxvm trace k.ptx", 0, "// k.cu:2: return; // ?[2J\n"}, {"ptxvm trace k.ptx", 0, "// zero:1\n"},
                     {"ptxvm trace k.ptx", 0, "// k.cu:9\n"});
}

Test(trace, keeps_what_the_kernel_prints_out_of_the_json) {
    cr_expect_gt(json_object_get_string_len(reply_find(shell("ptxvm trace $SAMPLES/hello.ptx --json"), "/stdout")), 0);
}

Test(trace, writes_the_page_whole_or_not_at_all) {
    EXPECT_EXCHANGES({DIAMOND "--html a.html && tail -n 1 a.html", 0, "</html>", "wrote a.html"},
                     {SHAPE "traps 5 --html b.html; echo $?; ls b.html", 0, "3\nb.html", "trap"},
                     {DIAMOND "--html missing/a.html", 1, NULL, "cannot write missing/a.html"},
                     {"echo old >c.html; trap '' XFSZ; ulimit -f 8; " DIAMOND "--html c.html; cat c.html*", 0, "old\n",
                      "cannot write c.html"},
                     {"ls c.html* | wc -l", 0, "1\n"});
}
