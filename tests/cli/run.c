/* `ptxvm run`: arguments, defaults, results and statuses. */
#include "tests/cli/harness.h"

HARNESS_SUITE(run);

#define VECTOR_ADD "ptxvm run \"$SAMPLES\"/vector_add.ptx "

/* Each thread stores the block's width at its own index. */
#define WIDTH_KERNEL(name, directives)                                                               \
    ".entry " name "(.param .u64 out) " directives " { .reg .u32 %i, %n; .reg .u64 %p;\n"            \
    "ld.param.u64 %p, [out]; mov.u32 %i, %tid.x; mov.u32 %n, %ntid.x; mad.wide.u32 %p, %i, 4, %p;\n" \
    "st.global.u32 [%p], %n; }\n"

#define COUNTING_KERNEL                                                                                               \
    PTX_HEADER ".entry count() { .reg .u64 n; .reg .pred p; mov.u64 n, 0;\nL: add.u64 n, n, 1; setp.ne.u64 p, n, 0; " \
               "@p bra L;\n}\n"
#define SPIN_KERNEL PTX_HEADER ".entry spin() {\nL: bra L;\n}\n"

Test(run, shows_only_what_changed) {
    cr_expect_str_eq(shell(VECTOR_ADD "f32=1,2,3 f32=-10,0.5,30 f32:3 3").out, "c: f32[3]\n  [0]   -9  2.5   33\n");
    EXPECT_EXCHANGES({VECTOR_ADD "f32:64=1 f32:64=2 f32:64 64", 0, "c: f32[64] = all 3\n"},
                     {VECTOR_ADD "f32:1 f32:1 f32:1 0", 0, NULL, "changed no buffer"},
                     {"ptxvm run \"$SAMPLES\"/hello.ptx", 0, "thread 3: half is 1.5\n"});
}

Test(run, abridges_long_buffers) {
    Reply reply = shell(VECTOR_ADD "--grid 313 f32:10000=iota f32:10000 f32:10000 10000");
    cr_expect(strstr(reply.out, " 9999\n") && strstr(reply.out, "more;") && !strstr(reply.out, "5000"), "%s",
              reply.out);
    cr_expect_null(strchr(reply.out, '\033'));
}

Test(run, each_option_overrides_only_its_own_default) {
    write_text("k.ptx", "// launch: --block 16 -k a u32:16\r\n" PTX_HEADER WIDTH_KERNEL("a", "") WIDTH_KERNEL("b", ""));
    write_text("fixed.ptx", PTX_HEADER WIDTH_KERNEL("k", ".reqntid 48"));
    write_text("plain.ptx", PTX_HEADER WIDTH_KERNEL("k", ""));
    EXPECT_EXCHANGES({"ptxvm run k.ptx", 0, "u32[16] = all 16"}, {"ptxvm run -k b k.ptx", 0, "u32[16] = all 16"},
                     {"ptxvm run k.ptx --block=2", 0, "[ 0]  2  2  0"}, {"ptxvm run k.ptx u32:17", 0, "u32[17]"},
                     {"ptxvm run fixed.ptx u32:48", 0, "all 48"}, {"ptxvm run - u32:32 <plain.ptx", 0, "all 32"},
                     {"ptxvm run fixed.ptx u32:48 --block 32", 2, NULL, "reqntid"});
}

Test(run, a_launch_line_reads_beside_its_file_and_writes_nothing) {
    shell("mkdir 'a b' && seq 40 >'a b/in.txt'");
    write_text("a b/k.ptx", "// launch: u32@in.txt\n" PTX_HEADER WIDTH_KERNEL("k", ""));
    write_text("saves.ptx", "\n// launch: u32:32 --save 0=x.npy\n" PTX_HEADER WIDTH_KERNEL("k", ""));
    EXPECT_EXCHANGES({"ptxvm run 'a b/k.ptx'", 0, "u32[40]"}, {"ptxvm run saves.ptx", 1, NULL, "saves.ptx:2:"});
}

Test(run, negative_numbers_are_arguments) {
    EXPECT_EXCHANGES({"ptxvm run \"$SAMPLES\"/saxpy.ptx -.5 f32=4 --block 1 f32=1 1", 0, "= -1\n"},
                     {"ptxvm run \"$SAMPLES\"/saxpy.ptx -inf f32=4 f32=1 1", 0, "= -inf\n"},
                     {"ptxvm run \"$SAMPLES\"/branch_table.ptx --block 1 u32=2 s32:1 -6 -7", 0, "= 42\n"});
}

Test(run, kernels_answer_to_their_plain_names) {
    write_text("k.ptx", PTX_HEADER WIDTH_KERNEL("_ZN2nn5scaleIfEEvPT_", ".reqntid 9") WIDTH_KERNEL(
                            "_ZN2nn5scaleIdEEvPT_", ".reqntid 10") WIDTH_KERNEL("_Z4fillPj", ".reqntid 11"));
    EXPECT_EXCHANGES({"ptxvm run k.ptx -k fill u32:11", 0, "all 11"},
                     {"ptxvm run k.ptx -k 'fill(unsigned int *)' u32:11", 0, "all 11"},
                     {"ptxvm run k.ptx -k _Z4fillPj u32:11", 0, "all 11"},
                     {"ptxvm run k.ptx -k 'scale<double>' u32:10", 0, "all 10"},
                     {"ptxvm run k.ptx -k nn::scale u32:10", 2, NULL, "nn::scale<float>(float*), nn::scale<double>"},
                     {"ptxvm run k.ptx -k fil u32:11", 2, NULL, "did you mean fill?"},
                     {"ptxvm run k.ptx u32:11", 2, NULL, "choose with -k"});
}

Test(run, functions_show_their_results) {
    write_text(
        "f.ptx", PTX_HEADER
        ".func (.reg .f32 y, .reg .pred p) twice(.reg .f32 x) { add.f32 y, x, x; setp.lt.f32 p, x, 0.0; ret; }\n"
        ".func (.param .b32 y) same(.param .b32 x) { .reg .b32 r; ld.param.b32 r, [x]; st.param.b32 [y], r; ret; }\n"
        ".func (.reg .u32 y) row() { mov.u32 y, %tid.y; ret; }\n"
        ".func fails() { trap; }\n"
        ".func (.param .align 4 .b8 y[8]) swap(.param .align 4 .b8 x[8]) { .reg .b32 a, b;\n"
        "ld.param.b32 a, [x]; ld.param.b32 b, [x+4]; st.param.b32 [y], b; st.param.b32 [y+4], a; ret; }\n");
    EXPECT_EXCHANGES({"ptxvm run \"$SAMPLES\"/recursion.ptx -k factorial 10", 0, "3628800"},
                     {"ptxvm run f.ptx -k twice --block 1 -1.25", 0, "y: f32[1] = -2.5\np: u8[1] = 1\n"},
                     {"ptxvm run f.ptx -k same 1.5", 0, "or as f32 1.5"},
                     {"ptxvm run f.ptx -k same -7 --result s32", 0, "s32[32] = all -7\n"},
                     {"ptxvm run f.ptx -k row --block 2,2 --grid 1,2", 0, "0  0  1  1  0  0  1  1"},
                     {"ptxvm run f.ptx -k swap --block 1 '{s32 1,2}' --result s32", 0, "2  1"},
                     {"ptxvm run f.ptx -k fails", 3, NULL, "f.ptx:7"});
}

Test(run, structs_pointers_and_variables) {
    write_text("k.ptx", PTX_HEADER
               ".global .u32 bias = 1;\n.global .u32 seen;\n"
               ".entry k(.param .u64 out, .param .align 8 .b8 s[24]) { .reg .u64 o, p; .reg .u32 a, b;\n"
               "ld.param.u64 o, [out]; ld.param.u64 p, [s+8]; ld.global.u32 a, [p];\n"
               "ld.param.u8 b, [s]; add.u32 a, a, b; ld.param.u32 b, [s+16]; add.u32 a, a, b;\n"
               "ld.global.u32 b, [bias]; add.u32 a, a, b; st.global.u32 [o], a; st.global.u32 [seen], a; }\n");
#define RUN "ptxvm run k.ptx --block 1 "
    EXPECT_EXCHANGES({RUN "u32:1 '{u8 20; u32=300; u32 4000}'", 0, "seen: u32[1] = 4321\nout: u32[1] = 4321\n"},
                     {RUN "u32=0,7 '{u8 0; ptr:out+4; inline u32=0,0}' --var bias=10", 0, "17   7"},
                     {RUN "u32:1 '{u8 0; ptr:bias; u32 0}' --var bias=u32=8 --expect seen=u32=16", 0, "= 16"},
                     {RUN "u32:1 '{u8 0; u32=5; u32 0}' --expect 1.1=u32=5 --expect s.1=u32=5", 0, "= 6"},
                     {RUN "u32:1 '{u8 0; null; u32 0}'", 3, NULL, "k.ptx:7"},
                     {RUN "u32:1 '{u8 0; null}'", 2, NULL, "16 bytes, and 24 are needed"},
                     {RUN "u32:1 '{u8 0; ptr:out+5; u32 0}'", 2, NULL, "from 0 to 4"},
                     {RUN "u32:1 'inline u8:24' --var bais=1", 2, NULL, "did you mean bias?"},
                     {RUN "u32:1 'inline u8:24' --var bias=u32:2", 2, NULL, "the variable has 4"});
}

Test(run, json_is_exact) {
    Reply reply = shell(VECTOR_ADD "--json u64=18446744073709551615,9007199254740993 f32=0.1,-0,nan,-inf,3 s8=-1 0");
    cr_expect_str_eq(reply_text(reply, "/status"), "\"ok\"");
    cr_expect_str_eq(reply_text(reply, "/buffers/0/values"), "[18446744073709551615,9007199254740993]");
    cr_expect_str_eq(reply_text(reply, "/buffers/1/values"), "[0.10000000149011612,-0.0,\"nan\",\"-inf\",3]");
    cr_expect_str_eq(reply_text(reply, "/buffers/2"),
                     "{\"index\":2,\"name\":\"c\",\"type\":\"s8\",\"changed\":false,\"values\":[-1]}");
    cr_expect_str_eq(reply_text(shell("ptxvm run absent.ptx --json"), "/status"), "\"error\"");
}

Test(run, json_survives_any_printed_bytes) {
    Reply reply = shell("ptxvm run \"$SAMPLES\"/hello.ptx --block 1 --json "
                        "--var message=u8=34,92,1,0xc3,0xa9,0xff,0xed,0xa0,0x80,0xc3,0");
    cr_expect_str_eq(json_object_get_string(reply_find(reply, "/stdout")),
                     "\"\\\1\u00e9\ufffd\ufffd\ufffd\ufffd\ufffd");
}

Test(run, save_and_expect) {
#define SUMS VECTOR_ADD "f32=1,2,3 f32=1,2,3 f32:3 3 "
    write_text("near.csv", "2\n4.01\n6.1\n");
    EXPECT_EXCHANGES(
        {SUMS "--save 2=c.npy --save a=a.txt && cat a.txt", 0, "1.0\n2.0\n3.0\n"}, {SUMS "--expect c=c.npy", 0, "c:"},
        {VECTOR_ADD "@c.npy f32@a.txt f32:3 3 --expect 2=f64=3,6,9", 0, "c:"},
        {SUMS "--expect 2=near.csv", 4, "c:", "2 of 3 elements; the worst is c[2] = 6, expected 6.1"},
        {SUMS "--expect 2=near.csv --json", 4, "\"worst\": 2", "mismatch"},
        {SUMS "--expect 2=near.csv --rtol 0.02", 0, "c:"}, {SUMS "--expect 2=near.csv --atol 0.05", 4, "c:", "1 of 3"},
        {SUMS "--expect 2=f32:4", 4, "c:", "the expectation has 4"},
        {SUMS "--expect 3=c.npy", 2, NULL, "choose from 0 (a), 1 (b), 2 (c)"},
        {SUMS "--save 2=absent/c.npy", 1, NULL, "cannot write"});
}

Test(run, a_file_is_saved_whole_or_not_at_all) {
    write_text("c.npy", "old");
    EXPECT_EXCHANGES(
        {"trap '' XFSZ; ulimit -f 8; " VECTOR_ADD "f32:1 f32:1 f32:9999 1 --save 2=c.npy", 1, NULL, "cannot write"},
        {VECTOR_ADD "f32:1 f32:1 f32:1 2 --save 2=c.npy", 3, NULL, "past the end"});
    cr_expect_str_eq(shell("ls; cat c.npy").out, "c.npy\nold");
}

Test(run, hangs_end_with_status_3) {
    write_text("k.ptx", SPIN_KERNEL);
    EXPECT_EXCHANGES({"ptxvm run k.ptx --max-steps 1000 --json", 3, "\"step-limit\"", "k.ptx:5"},
                     {"PTXVM_MAX_STEPS=1000 ptxvm run k.ptx", 3, NULL, "k.ptx:5"},
                     {"PTXVM_MAX_STEPS=bad ptxvm run k.ptx --max-steps 1000", 3, NULL, "k.ptx:5"},
                     {"PTXVM_MAX_STEPS=bad ptxvm run k.ptx", 2, NULL, "PTXVM_MAX_STEPS"});
}

/* The signal is ignored until the launch starts, so it is sent until it takes. */
Test(run, ctrl_c_says_where_the_warps_were, .timeout = 60) {
    write_text("k.ptx", COUNTING_KERNEL);
    EXPECT_EXCHANGES({"trap '' INT; ptxvm run k.ptx --json & id=$!; "
                      "(while kill -INT $id 2>/dev/null; do sleep 0.05; done) & wait $id",
                      3, "\"interrupted\"", "k.ptx:5"});
}

Test(run, slips_are_explained) {
    write_text("k.cu", "");
    EXPECT_EXCHANGES(
        {"ptxvm run", 2, NULL, "no PTX file"}, {"ptxvm run absent.ptx", 1, NULL, "cannot read absent.ptx"},
        {VECTOR_ADD "f32:1", 2, NULL, "takes 4 arguments, but was given 1\n  0  a: u64"},
        {VECTOR_ADD "f32:1 f32:1 f32:1 f32:1", 2, NULL, "argument 3 (n: u32): a pointer needs"},
        {VECTOR_ADD "f32:1 f32:1 f32:1 4294967296", 2, NULL, "does not fit u32"},
        {VECTOR_ADD "a.npy f32:1 f32:1 1", 2, NULL, "passed as @a.npy"},
        {VECTOR_ADD "--gird 2", 2, NULL, "did you mean --grid?"},
        {VECTOR_ADD "-block 2", 2, NULL, "did you mean --block?"},
        {VECTOR_ADD "--grid", 2, NULL, "--grid needs a value"}, {VECTOR_ADD "--grid 1,2,3,4", 2, NULL, "X,Y,Z"},
        {VECTOR_ADD "--block 0", 2, NULL, "from 1"}, {VECTOR_ADD "--block 1025", 2, NULL, "1024"},
        {VECTOR_ADD "--cpu fast", 2, NULL, "avx2"}, {VECTOR_ADD "--check races", 2, NULL, "there is no 'races'"},
        {"ptxvm run absent.cu", 1, NULL, "cannot read absent.cu"}, {"ptxvm run -- ./app", 1, NULL, "cannot run ./app"});
}
