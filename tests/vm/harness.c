#include "tests/vm/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_BEFORE_BODY = 9 };

const char *const *every_way(void) {
    static const char *ways[10] = {"threads=2", "seed=1", "seed=2", "threads=1 cpu=baseline",
                                   "cpu=baseline lowering=plain"};
    ptxvm_device *device = device_with("");
    const char *best = ptxvm_device_describe(device)->cpu;
    if (strcmp(best, "baseline") != 0) {
        ways[5] = "threads=1 cpu=avx2";
        ways[6] = "cpu=avx2 lowering=plain";
    }
    ptxvm_device_destroy(device);
    return ways;
}

static void collect(void *context, ptxvm_channel channel, const char *text, size_t length) {
    Result *result = context;
    char *to = channel == PTXVM_PRINTF ? result->printed : result->notices;
    snprintf(to + strlen(to), sizeof result->printed - strlen(to), "%.*s", (int)length, text);
}

static uint32_t at_least_one(uint32_t count) {
    return count ? count : 1;
}

const Result *trial_run(Trial trial, const char *options) {
    static Result result;
    ptxvm_error_free(result.error);
    memset(&result, 0, sizeof result);
    char *text = NULL;
    int size = asprintf(
        &text,
        ".version 9.4\n.target sm_90%s\n.address_size 64\n%s\n.entry k(.param .u64 out) %s {\n"
        ".reg .b32 %%t, %%b, %%g, %%r<16>; .reg .f32 %%f<16>; .reg .b64 %%base, %%out, %%rd<16>; .reg .pred %%p<16>;\n"
        "mov.u32 %%r0, %%tid.y; mov.u32 %%r1, %%ntid.x; mov.u32 %%t, %%tid.x; mad.lo.u32 %%t, %%r0, %%r1, %%t;\n"
        "mov.u32 %%b, %%ctaid.x; mad.lo.u32 %%g, %%b, %u, %%t;\n"
        "ld.param.u64 %%base, [out]; mad.wide.u32 %%out, %%g, 4, %%base;\n%s\n}\n",
        trial.is_debug ? ", debug" : "", trial.prelude ? trial.prelude : "", trial.directives ? trial.directives : "",
        at_least_one(trial.threads) * at_least_one(trial.rows), trial.body);
    cr_assert_gt(size, 0);
    ptxvm_device *device = device_with_output(options, collect, &result);
    ptxvm_module *module = NULL;
    ptxvm_address out = 0;
    must(ptxvm_module_load(device, "k.ptx", text, (size_t)size, &module));
    must(ptxvm_memory_alloc(device, sizeof result.out, "out", &out));
    result.error = ptxvm_run(&(ptxvm_launch){sizeof(ptxvm_launch),
                                             ptxvm_module_find_function(module, "k"),
                                             {at_least_one(trial.blocks), 1, 1},
                                             {at_least_one(trial.threads), at_least_one(trial.rows), 1},
                                             .cooperative = trial.cooperative,
                                             .packed_arguments = &out});
    must(ptxvm_memory_read(device, result.out, out, sizeof result.out));
    ptxvm_device_destroy(device);
    free(text);
    return &result;
}

void expect_each(Trial trial, uint32_t (*want)(uint32_t g)) {
    uint32_t count = at_least_one(trial.blocks) * at_least_one(trial.threads) * at_least_one(trial.rows);
    EACH_WAY (way) {
        const Result *result = trial_run(trial, *way);
        cr_assert_null(result->error, "%s: %s", *way, result->error ? result->error->message : "");
        for (uint32_t g = 0; g < count; g++)
            if (result->out[g] != want(g))
                cr_assert_fail("%s: thread %u gave %#x, not %#x", *way, g, result->out[g], want(g));
    }
}

void expect_fault(Trial trial, ptxvm_fault_kind kind, uint32_t line, const char *said) {
    EACH_WAY (way) {
        const ptxvm_error *error = trial_run(trial, *way)->error;
        cr_assert(error && error->fault, "%s: no fault in: %s", *way, trial.body);
        cr_expect_eq(error->fault->kind, kind, "%s: %s", *way, error->message);
        cr_expect(!line || error->fault->line == LINES_BEFORE_BODY + line, "%s: %s", *way, error->message);
        cr_expect(strstr(error->message, said), "%s: '%s' is not in: %s", *way, said, error->message);
    }
}
