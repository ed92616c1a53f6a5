/* libcuda.so.1, as a program sees it. Codes are written as the numbers that the real driver gives. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/abi/context.h"
#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/abi/function.h"
#include "runtime/cuda/abi/launch.h"
#include "runtime/cuda/abi/module.h"

#define OK(call) cr_assert_eq((call), CUDA_SUCCESS)
#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"

/* `add` atomically adds n to *p in each thread. */
static const char module_text[] =
    HEADER ".global .u32 table[3] = {1, 2, 3};\n"
           ".entry add(.param .u32 n, .param .u64 p) { .reg .u32 n_; .reg .u64 p_; .shared .u32 own[256];\n"
           "ld.param.u32 n_, [n]; ld.param.u64 p_, [p]; st.shared.u32 [own], n_; red.global.add.u32 [p_], n_; }\n"
           ".entry stop() { trap; }\n.func helper() { ret; }\n";

static CUcontext context;
static CUmodule module;
static CUfunction add;
static CUdeviceptr memory;

static void context_open(void) {
    cr_redirect_stderr();
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
    OK(cuModuleLoadData(&module, module_text));
    OK(cuModuleGetFunction(&add, module, "add"));
    OK(cuMemAlloc_v2(&memory, 16));
    OK(cuMemsetD32_v2(memory, 0, 4));
}

TestSuite(driver, .init = context_open);

static CUresult add_launch(unsigned threads, unsigned shared, CUdeviceptr target) {
    return cuLaunchKernel(add, 1, 1, 1, threads, 1, 1, shared, NULL, (void *[]){&(uint32_t){2}, &target}, NULL);
}

static uint32_t word_at(CUdeviceptr address) {
    uint32_t word = 0;
    OK(cuMemcpyDtoH_v2(&word, address, sizeof word));
    return word;
}

static bool stderr_contains(const char *wanted) {
    char text[4096] = "";
    fclose(stderr);
    return fread(text, 1, sizeof text - 1, cr_get_redirected_stderr()) > 0 && strstr(text, wanted);
}

Test(start, needs_init_and_then_a_context) {
    int count = 0;
    CUdevice device = 0;
    cr_expect_eq(cuDeviceGetCount(&count), 3);
    cr_expect_eq(cuMemAlloc_v2(&memory, 4), 3);
    cr_expect_eq(cuInit(1), 1);
    OK(cuInit(0));
    OK(cuDeviceGetCount(&count));
    cr_expect_eq(count, 1);
    cr_expect_eq(cuDeviceGet(&device, 1), 101);
    cr_expect_eq(cuMemAlloc_v2(&memory, 4), 201);
    cr_expect_eq(cuCtxPopCurrent_v2(NULL), 201);
    cr_expect_eq(cuDevicePrimaryCtxRelease_v2(0), 201);
}

Test(start, errors_have_names) {
    const char *name = NULL;
    OK(cuGetErrorName(700, &name));
    cr_expect_str_eq(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
    cr_expect_eq(cuGetErrorString(12345, &name), 1);
    cr_expect_null(name);
}

Test(driver, launches_take_either_form_of_parameters) {
    struct {
        uint32_t n;
        CUdeviceptr p;
    } packed = {100, memory};
    size_t size = sizeof packed;
    void *extra[] = {(void *)1, &packed, (void *)2, &size, NULL}, *pointers[] = {&packed.n, &packed.p};
    OK(add_launch(5, 0, memory));
    OK(cuLaunchKernel(add, 3, 1, 1, 1, 1, 1, 0, NULL, NULL, extra));
    OK(cuLaunchCooperativeKernel(add, 2, 1, 1, 5, 1, 1, 0, NULL, pointers));
    OK(cuCtxSynchronize());
    cr_expect_eq(word_at(memory), 1310);
    cr_expect_eq(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, pointers, extra), 1);
}

Test(driver, a_launch_may_be_staged_in_its_function) {
    OK(cuFuncSetBlockShape(add, 3, 1, 1));
    OK(cuFuncSetSharedSize(add, 0));
    OK(cuParamSeti(add, 0, 7));
    OK(cuParamSetv(add, 8, &memory, sizeof memory));
    OK(cuParamSetSize(add, 16));
    OK(cuLaunchGrid(add, 2, 2));
    OK(cuLaunch(add));
    cr_expect_eq(word_at(memory), 7 * 3 * 5);
    cr_expect_eq(cuParamSetf(add, 4094, 1), 1);
}

Test(driver, refused_launches_do_not_stick) {
    cr_expect_eq(add_launch(0, 0, memory), 1);
    cr_expect_eq(add_launch(1025, 0, memory), 1);
    cr_expect_eq(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), 1);
    cr_expect_eq(cuLaunchKernel(NULL, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), 400);
    OK(cuCtxSynchronize());
}

Test(driver, shared_memory_over_48_kb_is_opted_into) {
    OK(add_launch(1, 47 * 1024, memory));
    cr_expect_eq(add_launch(1, 47 * 1024 + 1, memory), 1);
    cr_expect_eq(cuFuncSetAttribute(add, 8, 226 * 1024 + 1), 1);
    OK(cuFuncSetAttribute(add, 8, 226 * 1024));
    OK(cuModuleGetFunction(&add, module, "add"));
    OK(add_launch(1, 226 * 1024, memory));
}

Test(driver, a_fault_comes_at_the_synchronisation_and_sticks) {
    OK(add_launch(1, 0, memory + 16));
    cr_expect_eq(cuCtxSynchronize(), 700);
    cr_expect_eq(cuMemAlloc_v2(&memory, 4), 700);
    cr_expect_eq(add_launch(1, 0, memory), 700);
    OK(cuDevicePrimaryCtxRelease_v2(0));
    cr_expect_eq(cuCtxSynchronize(), 709);
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSynchronize());
    cr_expect(stderr_contains("past the end"));
}

Test(driver, misalignment_is_716) {
    OK(add_launch(1, 0, memory + 2));
    cr_expect_eq(cuCtxSynchronize(), 716);
}

Test(driver, a_trap_is_719) {
    CUfunction stop = NULL;
    OK(cuModuleGetFunction(&stop, module, "stop"));
    OK(cuLaunchKernel(stop, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    cr_expect_eq(cuCtxSynchronize(), 719);
}

Test(driver, copies_and_fills) {
    OK(cuMemsetD8_v2(memory + 1, 0xab, 3));
    OK(cuMemsetD16_v2(memory + 4, 0x1234, 3));
    OK(cuMemcpyDtoD_v2(memory + 12, memory + 2, 4));
    cr_expect_eq(cuMemsetD32_v2(memory + 2, 0, 1), 1);
    cr_expect_eq(cuMemsetD32_v2(memory, 0, 5), 1);
    cr_expect_eq(cuMemsetD8_v2(memory, 0, SIZE_MAX), 1);
    cr_expect_eq(cuMemcpyHtoD_v2(memory + 12, "12345", 5), 1);
    uint32_t words[4];
    OK(cuMemcpyDtoH_v2(words, memory, sizeof words));
    cr_expect_arr_eq(words, ((uint32_t[]){0xababab00, 0x12341234, 0x1234, 0x1234abab}), sizeof words);

    CUdeviceptr other = 0;
    cr_expect_eq(cuMemAlloc_v2(&other, 0), 1);
    cr_expect_eq(cuMemAlloc_v2(&other, (size_t)1 << 50), 2);
    cr_expect_eq(cuMemFree_v2(memory + 4), 1);
    OK(cuMemFree_v2(memory));
    cr_expect_eq(cuMemFree_v2(memory), 1);
}

Test(driver, modules) {
    CUdeviceptr table = 0;
    size_t size = 0;
    OK(cuModuleGetGlobal_v2(&table, &size, module, "table"));
    cr_expect(size == 12 && word_at(table + 8) == 3);
    cr_expect_eq(cuModuleGetGlobal_v2(&table, NULL, module, "absent"), 500);
    cr_expect_eq(cuModuleGetFunction(&add, module, "helper"), 500);
    OK(cuModuleUnload(module));
    OK(cuModuleLoad(&module, SAMPLES_FOLDER "/vector_add.ptx"));
    OK(cuModuleGetFunction(&add, module, "vector_add"));
    cr_expect_eq(cuModuleLoad(&module, "absent.ptx"), 301);
    cr_expect_eq(cuModuleLoadData(&module, "not a module"), 200);

    char log[500] = "";
    void *values[] = {log, (void *)sizeof log};
    cr_expect_eq(
        cuModuleLoadDataEx(&module, HEADER ".entry k() { mov.u32 %ghost, 1; }", 2, (CUjit_option[]){5, 6}, values),
        218);
    cr_expect(strstr(log, "%ghost") && (size_t)values[1] == strlen(log));
}

Test(driver, kernels_print_to_stdout) {
    CUfunction hello = NULL;
    cr_redirect_stdout();
    OK(cuModuleLoad(&module, SAMPLES_FOLDER "/hello.ptx"));
    OK(cuModuleGetFunction(&hello, module, "hello"));
    OK(cuLaunchKernel(hello, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    OK(cuCtxSynchronize());
    cr_expect_stdout_eq_str("thread 0: half is 0.0\n");
}

Test(driver, contexts_stack_and_own_their_memory) {
    CUcontext second = NULL, current = NULL;
    CUdeviceptr owned = 0;
    OK(cuCtxCreate_v2(&second, 0, 0));
    OK(cuCtxGetCurrent(&current));
    cr_expect_eq(current, second);
    OK(cuMemAlloc_v2(&owned, 4));
    OK(cuCtxDestroy_v2(second));
    OK(cuCtxGetCurrent(&current));
    cr_expect_eq(current, context);
    cr_expect_eq(cuMemsetD8_v2(owned, 0, 1), 1);
    cr_expect_eq(word_at(memory), 0);
}

static void *worker_run(void *failures) {
    int *count = failures;
    *count += cuCtxSynchronize() != CUDA_ERROR_INVALID_CONTEXT;
    *count += cuCtxSetCurrent(context) != CUDA_SUCCESS;
    for (int i = 0; i < 200; i++) {
        CUdeviceptr own = 0;
        *count += cuMemAlloc_v2(&own, 64) || add_launch(32, 0, memory) || add_launch(1, 0, own) || cuMemFree_v2(own);
    }
    return NULL;
}

Test(driver, threads_share_a_context) {
    enum { WORKERS = 4 };
    pthread_t workers[WORKERS];
    int failures[WORKERS] = {0};
    for (int i = 0; i < WORKERS; i++)
        cr_assert_eq(pthread_create(&workers[i], NULL, worker_run, &failures[i]), 0);
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i], NULL);
        cr_expect_eq(failures[i], 0);
    }
    cr_expect_eq(word_at(memory), WORKERS * 200 * 32 * 2);
}
