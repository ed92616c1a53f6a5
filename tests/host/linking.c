/* `--link`, with the host's own libm and libc. */
#include "tests/cli/harness.h"

HARNESS_SUITE(linking);

#define LIBM "'" HOST_TESTS "/libm.ptx'"
#define COPY_THROUGH(name)                                                                                 \
    PTX_HEADER ".extern .func (.param .b64 r) " name "(.param .b64 x);\n"                                  \
               ".entry k(.param .b64 p) { .reg .b64 %p, %x; ld.param.b64 %p, [p]; ld.global.b64 %x, [%p];" \
               "call (%x), " name ", (%x); st.global.b64 [%p], %x; }\n"

Test(linking, scalars_pointers_and_structs_reach_libm) {
    static const char *const ways[] = {"", "--seed 1", "--signature 'frexp = f64(f64, ptr)'"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        cr_expect_str_eq(
            reply_text(shell("ptxvm run --json " LIBM " --link libm.so.6 %s", ways[i]), "/buffers/0/values"),
            "[120,0.9375,7,1,2]");
}

Test(linking, nothing_is_callable_unless_the_user_links_it) {
    write_text("stranger.ptx", "// launch: --link libm.so.6 f64=4\n" COPY_THROUGH("sqrt"));
    EXPECT_EXCHANGES({"ptxvm run " LIBM, 3, NULL, "`tgamma` is declared, but nothing defines it"},
                     {"ptxvm run " LIBM " --link libm.so.6 -k beyond", 3, NULL, "`getpid` is declared"},
                     {"ptxvm run stranger.ptx", 1, NULL, "a launch line cannot give it"},
                     {"ptxvm run " LIBM " --link libnothing.so", 1, NULL, "libnothing.so"});
}

Test(linking, a_type_in_doubt_needs_a_signature) {
    write_text("k.ptx", COPY_THROUGH("sqrt"));
#define RUN "ptxvm run k.ptx --block 1 f64=6.25 --link libm.so.6"
    EXPECT_EXCHANGES({RUN, 2, NULL, "give one such as --signature 'sqrt="},
                     {RUN " --signature 'sqrt=f64(f64)'", 0, "2.5", NULL},
                     {RUN " --signature 'sqrt=f64(f32)'", 2, NULL, "has 4 bytes, but the PTX declares 8"},
                     {RUN " --signature 'sqrt=f64(double)'", 2, NULL, "at column 5"},
                     {RUN " --signature 'cbrt=f64(f64)'", 2, NULL, "for an .extern .func"},
                     {RUN " --signature 'sqrt=f64(ptr)'", 3, NULL, "which points into no memory"});
}

Test(linking, going_back_reuses_what_the_host_gave) {
    write_text("k.ptx", PTX_HEADER ".extern .func (.param .s32 r) rand();\n"
                                   ".entry k() {\n.reg .s32 %r;\ncall (%r), rand, ();\nret;\n}\n");
    Reply reply = shell("printf 'step\\nprint %%%%r\\nback\\nstep\\nprint %%%%r\\n' |"
                        "ptxvm debug k.ptx --json --link libc.so.6 | grep values | uniq -c");
    cr_expect(strstr(reply.out, " 2 {"), "%s%s", reply.out, reply.err);
}
