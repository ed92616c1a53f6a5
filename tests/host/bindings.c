/* ptxvm_host.h: kernels that call this file's functions, and kernels that it calls as functions. */
#include <criterion/criterion.h>
#include <fenv.h>
#include <stdio.h>
#include <string.h>

#include "ptxvm_host.h"

static ptxvm_device *device;
static ptxvm_module *module;
static ptxvm_address out;

static void must(ptxvm_error *error) {
    cr_assert_null(error, "%s", error ? error->message : "");
}

static void expect_error(ptxvm_error *error, const char *said) {
    cr_assert_not_null(error, "%s", said);
    cr_expect(strstr(error->message, said), "%s", error->message);
    ptxvm_error_free(error);
}

static void open_device(void) {
    must(ptxvm_device_create(NULL, &device));
    must(ptxvm_memory_alloc(device, 4096, "out", &out));
}

static void close_device(void) {
    ptxvm_device_destroy(device);
}

TestSuite(bindings, .init = open_device, .fini = close_device);

/* The body has the buffer in %out, and its thread's word of it in %mine. */
static void load(const char *prelude, const char *parameters, const char *body) {
    char text[2048];
    int size = snprintf(text, sizeof text,
                        ".version 8.0\n.target sm_90\n.address_size 64\n%s\n.entry k(.param .u64 out%s) {\n"
                        ".reg .b64 %%out, %%mine, %%rd<4>; .reg .b32 %%t, %%r<4>; .reg .f32 %%f<4>; .reg .f64 %%fd;\n"
                        "ld.param.u64 %%out, [out]; mov.u32 %%t, %%tid.x; mad.wide.u32 %%mine, %%t, 4, %%out;\n%s\n}\n",
                        prelude, parameters, body);
    must(ptxvm_module_load(device, "k.ptx", text, (size_t)size, &module));
}

static ptxvm_launch launch_of(uint32_t threads) {
    return (ptxvm_launch){sizeof(ptxvm_launch),
                          ptxvm_module_find_function(module, "k"),
                          {1, 1, 1},
                          {threads, 1, 1},
                          .packed_arguments = &out};
}

static ptxvm_error *run(uint32_t threads) {
    ptxvm_launch launch = launch_of(threads);
    return ptxvm_run(&launch);
}

static uint32_t word(size_t index) {
    uint32_t value = 0;
    must(ptxvm_memory_read(device, &value, out + 4 * index, sizeof value));
    return value;
}

typedef struct Mixed {
    float weight;
    int8_t step;
    const uint32_t *from;
} Mixed;

typedef struct Large {
    double values[5];
} Large;

static Large spread(int16_t bias, Mixed mixed) {
    return (Large){{0, 0, 0, 0, (double)mixed.weight * *mixed.from + mixed.step + bias}};
}

Test(bindings, structs_pass_by_value_with_their_pointers) {
    static const char *const signatures[] = {NULL, "{f64,f64,{f64,f64},f64}(s16, {f32, s8, ptr})"};
    load(".extern .func (.param .align 8 .b8 r[40]) spread(.param .b32 bias, .param .align 8 .b8 m[16]);", "",
         "st.global.u32 [%mine], %t; { .param .align 8 .b8 m[16]; .param .align 8 .b8 r[40];"
         "st.param.f32 [m], 2.0; st.param.b8 [m+4], -3; st.param.b64 [m+8], %mine; call (r), spread, (-7, m);"
         "ld.param.f64 %fd, [r+32]; } cvt.rzi.s32.f64 %r0, %fd; st.global.u32 [%mine], %r0;");
    cr_expect_str_eq(ptxvm_module_import(module, 0), "spread");
    cr_expect_null(ptxvm_module_import(module, 1));
    for (size_t i = 0; i < 2; i++) {
        must(ptxvm_module_bind(module, "spread", signatures[i], (ptxvm_any_fn *)spread));
        must(run(70));
        for (int32_t thread = 0; thread < 70; thread++)
            cr_expect_eq((int32_t)word((size_t)thread), 2 * thread - 10);
    }
}

static uint32_t *add_into(uint32_t *to, const uint32_t *from) {
    fesetround(FE_UPWARD);
    to[1] = *to + *from;
    return to + 1;
}

#define ADD_INTO ".extern .func (.param .b64 r) add_into(.param .b64 to, .param .b64 from); .const .u32 c = 100;"

Test(bindings, pointers_reach_every_space_and_come_back) {
    static const char *const places[] = {
        ".local .u32 v[2]; cvta.local.u64 %rd0, v;",
        ".shared .u32 v[128]; cvta.shared.u64 %rd0, v; mad.wide.u32 %rd0, %t, 8, %rd0;",
        "mad.wide.u32 %rd0, %t, 8, %out; add.u64 %rd0, %rd0, 1024;"};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        char body[512];
        snprintf(body, sizeof body,
                 "%s st.u32 [%%rd0], %%t; cvta.const.u64 %%rd1, c; call (%%rd2), add_into, (%%rd0, %%rd1);"
                 "ld.u32 %%r0, [%%rd2]; cvt.rn.f32.u32 %%f0, %%r0; add.f32 %%f0, %%f0, 0f00800000;"
                 "cvt.rpi.u32.f32 %%r0, %%f0; st.global.u32 [%%mine], %%r0;",
                 places[i]);
        load(ADD_INTO, "", body);
        must(ptxvm_module_bind(module, "add_into", "ptr(ptr, ptr)", (ptxvm_any_fn *)add_into));
        must(run(64));
        for (uint32_t thread = 0; thread < 64; thread++)
            cr_expect_eq(word(thread), thread + 100, "%s", places[i]);
    }
}

static const char *elsewhere(void) {
    return "the host's own";
}

Test(bindings, what_a_kernel_may_not_do_stays_a_fault) {
    load(".extern .func (.param .b64 r) add_into(.param .b64 to, .param .b64 from); .const .u32 c[2] = {1, 0};", "",
         "cvta.const.u64 %rd0, c; call (%rd2), add_into, (%rd0, %rd0);");
    must(ptxvm_module_bind(module, "add_into", NULL, (ptxvm_any_fn *)add_into));
    expect_error(run(1), "read-only");
    load(".extern .func (.param .b64 r) elsewhere();", "", "call (%rd0), elsewhere, (); ld.u8 %r0, [%rd0];");
    must(ptxvm_module_bind(module, "elsewhere", "ptr()", (ptxvm_any_fn *)elsewhere));
    expect_error(run(1), "memory that it was not given");
    must(ptxvm_module_bind(module, "elsewhere", "u64()", (ptxvm_any_fn *)elsewhere));
    expect_error(run(1), "out-of-bounds");
    expect_error(ptxvm_module_bind(module, "k", NULL, (ptxvm_any_fn *)elsewhere), "no .extern .func k");
}

typedef struct Pair {
    float scale;
    uint32_t add;
} Pair;

Test(bindings, a_kernel_is_a_c_function) {
    load("", ", .param .f64 x, .param .align 4 .b8 pair[8]",
         "ld.param.f64 %fd, [x]; cvt.rn.f32.f64 %f0, %fd; ld.param.f32 %f1, [pair]; ld.param.u32 %r1, [pair+4];"
         "mul.f32 %f0, %f0, %f1; cvt.rzi.u32.f32 %r0, %f0; mad.lo.u32 %r0, %t, %r1, %r0; st.global.u32 [%mine], %r0;");
    ptxvm_launch launch = launch_of(3);
    ptxvm_callable *callable = NULL;
    must(ptxvm_callable_create(&launch, NULL, &callable));
    ptxvm_error *(*kernel)(ptxvm_address, double, Pair) =
        (ptxvm_error * (*)(ptxvm_address, double, Pair)) ptxvm_callable_function(callable);
    must(kernel(out, 1.5, (Pair){4, 10}));
    cr_expect(word(0) == 6 && word(1) == 16 && word(2) == 26);
    expect_error(kernel(0, 1.5, (Pair){4, 10}), "a null pointer");
    ptxvm_callable_destroy(callable);
    expect_error(ptxvm_callable_create(&launch, "void(u64, f64)", &callable), "the PTX declares 3");
}
