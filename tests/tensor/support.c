#include "tests/tensor/support.h"

#include <stdio.h>
#include <string.h>

#define KERNEL                                                                                        \
    ".version 9.4\n.target sm_90a\n.address_size 64\n.shared .align 1024 .b8 tile[4096];\n%s\n"       \
    ".entry k(.param .u64 out) {\n"                                                                   \
    ".reg .b32 %%t, %%r<16>; .reg .f32 %%f<8>; .reg .b64 %%out, %%mine, %%d<4>; .reg .pred %%p<4>;\n" \
    "mov.u32 %%t, %%tid.x; ld.param.u64 %%out, [out]; mad.wide.u32 %%mine, %%t, 4, %%out;\n%s\nret;\n}\n"

void expect_ok(ptxvm_error *error) {
    cr_assert_null(error, "%s", error ? error->message : "");
}

static Outcome run_lowered(const char *lowering, unsigned threads, const char *text) {
    Outcome outcome = {0};
    ptxvm_options *options = ptxvm_options_create();
    ptxvm_device *device = NULL;
    ptxvm_module *module = NULL;
    ptxvm_address out = 0;
    expect_ok(ptxvm_options_set(options, "lowering", lowering));
    expect_ok(ptxvm_device_create(options, &device));
    expect_ok(ptxvm_memory_alloc(device, sizeof outcome.out, "out", &out));
    expect_ok(ptxvm_memory_write(device, out, outcome.out, sizeof outcome.out));
    ptxvm_error *error = ptxvm_module_load(device, "k.ptx", text, strlen(text), &module);
    if (!error)
        error = ptxvm_run(&(ptxvm_launch){sizeof(ptxvm_launch),
                                          ptxvm_module_find_function(module, "k"),
                                          {1, 1, 1},
                                          {threads, 1, 1},
                                          .packed_arguments = &out});
    if (error)
        snprintf(outcome.message, sizeof outcome.message, "%s", error->message);
    else
        expect_ok(ptxvm_memory_read(device, outcome.out, out, sizeof outcome.out));
    ptxvm_error_free(error);
    ptxvm_device_destroy(device);
    ptxvm_options_destroy(options);
    return outcome;
}

Outcome run_block(unsigned threads, const char *functions, const char *body) {
    char text[8192];
    snprintf(text, sizeof text, KERNEL, functions, body);
    Outcome fast = run_lowered("fast", threads, text), plain = run_lowered("plain", threads, text);
    cr_expect_eq(!fast.message[0], !plain.message[0], "fast: %s\nplain: %s", fast.message, plain.message);
    cr_expect_arr_eq(fast.out, plain.out, sizeof fast.out, "the lowerings differ on %s", body);
    return fast;
}
