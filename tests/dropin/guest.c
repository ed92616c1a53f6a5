/* The driver in a process that runs for long, has many threads or sets a locale. */
#include <criterion/criterion.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/cuda/abi/context.h"
#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/abi/launch.h"
#include "runtime/cuda/abi/memory.h"
#include "runtime/cuda/abi/module.h"
#include "runtime/cuda/abi/stream.h"

#define MUST(call) ((call) == CUDA_SUCCESS ? (void)0 : abort())

static const char PTX[] = ".version 8.0\n.target sm_90\n.address_size 64\n.global .u32 spare[64];\n"
                          ".entry add(.param .u64 sum) { .reg .u64 %at; ld.param.u64 %at, [sum];"
                          "red.global.add.f64 [%at], 0.5; }";

static CUcontext context;
static CUdeviceptr sum;

static void start(void) {
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuMemAlloc_v2(&sum, sizeof(double)));
}

/* Loads a module, and makes a stream and a buffer, for some launches. */
static void visit(int launches) {
    CUmodule module = NULL;
    CUfunction add = NULL;
    CUstream stream = NULL;
    CUdeviceptr scratch = 0;
    MUST(cuModuleLoadData(&module, PTX));
    MUST(cuModuleGetFunction(&add, module, "add"));
    MUST(cuStreamCreate(&stream, 0));
    MUST(cuMemAlloc_v2(&scratch, 1000));
    for (int i = 0; i < launches; i++)
        MUST(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, stream, (void *[]){&sum}, NULL));
    MUST(cuStreamSynchronize(stream));
    MUST(cuMemFree_v2(scratch));
    MUST(cuStreamDestroy_v2(stream));
    MUST(cuModuleUnload(module));
}

static double sum_read(void) {
    double value = 0;
    MUST(cuMemcpyDtoH_v2(&value, sum, sizeof value));
    return value;
}

static long resident_kilobytes(void) {
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    cr_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    return strtol(strchr(line, ' '), NULL, 10) * (sysconf(_SC_PAGESIZE) / 1024);
}

/* The device remembers some thousands of frees, to name them in faults, so the first round fills that list. */
Test(guest, memory_stays_flat, .init = start, .disabled = IS_SLOWED) {
    enum { MODULES = 10000, LAUNCHES = 100, SLACK_KILOBYTES = 512 };
    for (int i = 0; i < MODULES; i++)
        visit(1);
    long before = resident_kilobytes();
    for (int i = 0; i < MODULES; i++)
        visit(LAUNCHES);
    cr_expect_leq(resident_kilobytes() - before, SLACK_KILOBYTES, "it grew from %ld KB to %ld", before,
                  resident_kilobytes());
    cr_expect_eq(sum_read(), MODULES * (LAUNCHES + 1));
}

enum { THREADS = 64, VISITS = 5 };

static void *visit_often(void *nothing) {
    MUST(cuCtxSetCurrent(context));
    for (int i = 0; i < VISITS; i++)
        visit(2);
    return nothing;
}

Test(guest, many_threads_share_a_context, .init = start) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, visit_often, NULL), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    cr_expect_eq(sum_read(), THREADS * VISITS * 2);
}

Test(guest, a_locale_with_a_decimal_comma_changes_nothing, .init = start) {
    if (!setlocale(LC_ALL, "tr_TR.UTF-8"))
        cr_skip_test("that locale is not installed");
    visit(1);
    cr_expect_eq(sum_read(), 1);
}
