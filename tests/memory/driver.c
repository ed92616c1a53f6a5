/* The driver's memory, on two small devices. Codes are written as the numbers that the real driver gives. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/cuda/abi/context.h"
#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/abi/launch.h"
#include "runtime/cuda/abi/module.h"
#include "runtime/cuda/abi/pool.h"
#include "runtime/cuda/abi/stream.h"
#include "tests/memory/kernels.h"

#define OK(call) cr_assert_eq((call), CUDA_SUCCESS)

enum { MB = 1 << 20, GRAIN = 2 * MB };

static CUcontext contexts[2];
static CUmodule modules[2];

static void open_contexts(void) {
    cr_redirect_stderr();
    setenv("PTXVM_DEVICES", "2", 1);
    setenv("PTXVM_MEMORY", "64M", 1);
    OK(cuInit(0));
    for (int i = 1; i >= 0; i--) {
        OK(cuCtxCreate_v2(&contexts[i], 0, i));
        OK(cuModuleLoadData(&modules[i], KERNELS));
    }
}

TestSuite(driver, .init = open_contexts);

static CUresult launch(int device, const char *name, CUdeviceptr to, CUdeviceptr from) {
    CUfunction kernel = NULL;
    OK(cuCtxSetCurrent(contexts[device]));
    OK(cuModuleGetFunction(&kernel, modules[device], name));
    return cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&to, &from}, NULL);
}

static CUresult run_copy(int device, CUdeviceptr to, CUdeviceptr from) {
    OK(launch(device, "copy", to, from));
    return cuCtxSynchronize();
}

static CUdeviceptr allocate(int device, size_t size) {
    CUdeviceptr address = 0;
    OK(cuCtxSetCurrent(contexts[device]));
    OK(cuMemAlloc_v2(&address, size));
    return address;
}

static uint32_t word_at(CUdeviceptr address) {
    uint32_t word = 0;
    OK(cuMemcpyDtoH_v2(&word, address, sizeof word));
    return word;
}

static size_t available(void) {
    size_t size = 0;
    OK(cuMemGetInfo_v2(&size, NULL));
    return size;
}

/* Holds device 0's default stream until the host writes the word. */
static _Atomic uint32_t *hold_stream(void) {
    void *flag = NULL;
    OK(cuMemAllocHost_v2(&flag, 8));
    OK(launch(0, "wait", (uintptr_t)flag + 4, (uintptr_t)flag));
    return flag;
}

Test(driver, a_pageable_source_is_read_during_the_call) {
    CUdeviceptr rows = allocate(0, 8);
    _Atomic uint32_t *flag = hold_stream();
    char source[] = "ab-cd-ef-gh";
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                          .srcHost = source,
                          .srcPitch = 3,
                          .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                          .dstDevice = rows,
                          .dstPitch = 2,
                          .WidthInBytes = 2,
                          .Height = 4};
    OK(cuMemcpy2DAsync_v2(&copy, NULL));
    memset(source, 0, sizeof source);
    *flag = 1;
    OK(cuMemcpyDtoHAsync_v2(source, rows, 8, NULL)); /* which waits, as its target is pageable */
    cr_expect_str_eq(source, "abcdefgh");
}

Test(driver, a_pinned_source_is_read_in_its_turn) {
    CUdeviceptr target = allocate(0, 4);
    _Atomic uint32_t *flag = hold_stream();
    OK(cuMemcpyHtoDAsync_v2(target, (const void *)flag, 4, NULL));
    *flag = 9;
    cr_expect_eq(word_at(target), 9);
}

Test(driver, bad_host_pointers_are_errors) {
    CUdeviceptr memory = allocate(0, 8192);
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    munmap(pages + 4096, 4096);
    cr_expect_eq(cuMemcpyHtoD_v2(memory, (void *)16, 4), 1);
    cr_expect_eq(cuMemcpyDtoH_v2(pages, memory, 4097), 1);
    cr_expect_eq(cuMemHostRegister_v2(pages, 4097, 0), 1);
    OK(cuMemFree_v2(memory));
    cr_expect_eq(cuMemcpy((uintptr_t)pages, memory, 4), 1);
    char said[1024] = "";
    fclose(stderr);
    cr_assert_gt(fread(said, 1, sizeof said - 1, cr_get_redirected_stderr()), 0);
    cr_expect_not_null(strstr(said, "(8192 bytes), which was freed"), "%s", said);
}

Test(driver, a_free_in_stream_order_waits_for_its_turn_and_makes_room) {
    CUdeviceptr result = allocate(0, 4), pooled = 0;
    size_t before = available();
    _Atomic uint32_t *flag = hold_stream();
    OK(cuMemAllocAsync(&pooled, 40 * MB, NULL));
    OK(launch(0, "copy", result, pooled));
    OK(cuMemFreeAsync(pooled, NULL));
    cr_expect_eq(cuMemFreeAsync(pooled, NULL), 1);
    *flag = 1;
    for (int i = 0; i < 10; i++) {
        OK(cuMemAllocAsync(&pooled, 40 * MB, NULL));
        OK(cuMemFreeAsync(pooled, NULL));
    }
    cr_expect_eq(word_at(result), 1);
    cr_expect_eq(available(), before);
}

Test(driver, peer_access_ends_with_either_context) {
    CUdeviceptr theirs = allocate(1, 4), ours = allocate(0, 4);
    cr_expect_eq(cuCtxDisablePeerAccess(contexts[1]), 705);
    OK(cuCtxEnablePeerAccess(contexts[1], 0));
    cr_expect_eq(cuCtxEnablePeerAccess(contexts[1], 0), 704);
    OK(run_copy(0, theirs, ours));
    OK(cuMemcpyPeer(ours, contexts[0], theirs, contexts[1], 4));
    cr_expect_eq(word_at(ours), 1);
    OK(cuCtxDestroy_v2(contexts[1]));
    OK(cuCtxCreate_v2(&contexts[1], 0, 1));
    cr_expect_eq(run_copy(0, ours, allocate(1, 4)), 700);
}

Test(driver, a_pool_has_its_own_access) {
    CUmemoryPool pool = NULL;
    CUdeviceptr pooled = 0;
    unsigned flags = 0;
    OK(cuCtxEnablePeerAccess(contexts[1], 0));
    OK(cuDeviceGetDefaultMemPool(&pool, 1));
    OK(cuMemAllocFromPoolAsync(&pooled, 4, pool, NULL));
    OK(cuPointerGetAttribute(&flags, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS, pooled));
    cr_expect_eq(flags, 0);
    OK(cuMemPoolSetAccess(pool,
                          &(CUmemAccessDesc){{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    OK(run_copy(0, pooled, pooled));
    OK(cuCtxDestroy_v2(contexts[1]));
    cr_expect_eq(word_at(pooled), 1);
    OK(cuMemFree_v2(pooled));
}

Test(driver, a_context_takes_its_memory_with_it) {
    static uint32_t registered;
    size_t before = available();
    CUcontext own = NULL;
    CUdeviceptr addresses[4] = {[3] = (uintptr_t)&registered};
    OK(cuCtxCreate_v2(&own, 0, 0));
    OK(cuMemAlloc_v2(&addresses[0], MB));
    OK(cuMemAllocManaged(&addresses[1], 100 * MB, CU_MEM_ATTACH_GLOBAL));
    OK(cuMemAllocHost_v2((void **)&addresses[2], MB));
    OK(cuMemHostRegister_v2(&registered, sizeof registered, 0));
    cr_expect_eq(available(), before - MB);
    OK(cuCtxDestroy_v2(own));
    cr_expect_eq(available(), before);
    for (int i = 0; i < 4; i++)
        cr_expect_eq(cuPointerGetAttribute(&(uint64_t){0}, CU_POINTER_ATTRIBUTE_RANGE_SIZE, addresses[i]), 1);
}

/* qemu's mremap cannot map the same pages twice. */
Test(driver, mappings_share_their_bytes_and_need_access, .disabled = IS_EMULATED) {
    CUmemLocation here = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUmemGenericAllocationHandle handle = 0;
    CUdeviceptr range = 0;
    size_t before = available();
    OK(cuMemAddressReserve(&range, 3 * GRAIN, 0, 0, 0));
    OK(cuMemCreate(&handle, GRAIN, &(CUmemAllocationProp){CU_MEM_ALLOCATION_TYPE_PINNED, .location = here}, 0));
    OK(cuMemMap(range, GRAIN, 0, handle, 0));
    OK(cuMemMap(range + GRAIN, GRAIN, 0, handle, 0));
    OK(cuMemRelease(handle));
    cr_expect_eq(available(), before - GRAIN);
    OK(cuMemSetAccess(range, 2 * GRAIN, &(CUmemAccessDesc){here, CU_MEM_ACCESS_FLAGS_PROT_READWRITE}, 1));
    OK(cuMemcpyHtoD_v2(range + GRAIN - 4, (uint32_t[]){5, 6}, 8));
    OK(run_copy(0, range + 4, range));
    cr_expect_eq(word_at(range + GRAIN + 4), 7);
    cr_expect_eq(cuMemsetD8_v2(range + 2 * GRAIN - 1, 0, 2), 1);
    cr_expect_eq(run_copy(1, range, range), 700);
    OK(cuCtxSetCurrent(contexts[0]));
    OK(cuMemUnmap(range, 2 * GRAIN));
    cr_expect_eq(available(), before);
    cr_expect_eq(run_copy(0, range, range), 700);
    OK(cuMemAddressFree(range, 3 * GRAIN));
}

Test(driver, a_batch_is_checked_before_any_of_it_runs) {
    CUstream stream = NULL;
    OK(cuStreamCreate(&stream, 0));
    CUdeviceptr memory = allocate(0, 8), to[] = {memory, memory + 5}, from[] = {(uintptr_t) "abcd", (uintptr_t) "efgh"};
    CUmemcpyAttributes how = {CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL};
    size_t sizes[] = {4, 4}, failed = 0;
    cr_expect_eq(cuMemcpyBatchAsync(to, from, sizes, 2, &how, &(size_t){0}, 1, &failed, stream), 1);
    cr_expect_eq(failed, 1);
    cr_expect_eq(word_at(memory), 0);
    to[1]--;
    OK(cuMemcpyBatchAsync_v2(to, from, sizes, 2, &how, &(size_t){0}, 1, stream));
    char text[8] = "...";
    CUDA_MEMCPY3D_BATCH_OP corners = {{CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr = {memory + 1, 2, 2}},
                                      {CU_MEMCPY_OPERAND_TYPE_POINTER, .op.ptr = {(uintptr_t)text}},
                                      {1, 2, 2},
                                      CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    OK(cuMemcpy3DBatchAsync_v2(1, &corners, 0, stream));
    OK(cuStreamSynchronize(stream));
    cr_expect_str_eq(text, "bdfh");
}

static void *churn(void *context) {
    CUresult result = cuCtxSetCurrent(context);
    for (uint32_t i = 0; i < 200 && !result; i++) {
        CUdeviceptr plain = 0, pooled = 0;
        uint32_t back = 0;
        result = cuMemAlloc_v2(&plain, 4) || cuMemAllocAsync(&pooled, 4, NULL) ||
                 cuMemcpyHtoDAsync_v2(plain, &i, 4, NULL) || cuMemcpy(pooled, plain, 4) ||
                 cuMemcpyDtoH_v2(&back, pooled, 4) || back != i || cuMemFreeAsync(pooled, NULL) || cuMemFree_v2(plain);
    }
    return result ? context : NULL;
}

Test(driver, threads_allocate_and_copy_at_once) {
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, churn, contexts[i % 2]);
    for (int i = 0; i < 4; i++) {
        void *failure = NULL;
        pthread_join(threads[i], &failure);
        cr_expect_null(failure);
    }
}
