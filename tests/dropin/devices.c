/* Several devices, and the contexts on them. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/abi/memory.h"
#include "runtime/cudart/abi/device.h"

enum { THREADS = 4, ROUNDS = 50 };

static void four_devices(void) {
    cr_redirect_stderr();
    setenv("PTXVM_DEVICES", "4", true);
    unsetenv("CUDA_VISIBLE_DEVICES");
}

TestSuite(devices, .init = four_devices, .timeout = 60);

Test(devices, properties_have_the_layout_of_their_version) {
    setenv("PTXVM_MULTIPROCESSORS", "16", true);
    setenv("PTXVM_MEMORY", "10G", true);
    cudaDeviceProp properties;
    cr_assert_eq(cudaGetDeviceProperties(&properties, 3), 0);
    cr_expect_eq(sizeof properties, CUDART_MAJOR == 12 ? 1032 : 1008);
    cr_expect_eq(properties.major, 9);
    cr_expect_eq(properties.multiProcessorCount, 16);
    cr_expect_eq(properties.totalGlobalMem, UINT64_C(10) << 30);
    cr_expect_eq(properties.maxGridSize[1], 65535);
    cr_expect_eq(properties.sharedMemPerBlockOptin, 232448);
}

Test(devices, visible_ones_are_chosen_by_number_or_uuid_until_a_bad_entry) {
    setenv("CUDA_VISIBLE_DEVICES", "3,GPU-0170,9,0", true);
    int count = 0, device = -1;
    char bus[16];
    cr_assert_eq(cudaGetDeviceCount(&count), 0);
    cr_expect_eq(count, 2);
    cr_expect_eq(cudaDeviceGetPCIBusId(bus, sizeof bus, 0), 0);
    cr_expect_str_eq(bus, "0000:04:00.0");
    cr_expect_eq(cudaDeviceGetByPCIBusId(&device, "02:00.0"), 0);
    cr_expect_eq(device, 1);
    cr_expect_eq(cudaDeviceGetByPCIBusId(&device, "0000:01:00.0"), 101);
}

Test(devices, none_may_be_visible) {
    setenv("CUDA_VISIBLE_DEVICES", "", true);
    int count = -1;
    cr_expect_eq(cudaGetDeviceCount(&count), 100);
    cr_expect_eq(count, 0);
    cr_expect_eq(cudaSetDevice(0), 100);
    fflush(stderr);
    cr_expect_stderr_eq_str("ptxvm: there is no device, as CUDA_VISIBLE_DEVICES is ''\n");
}

Test(devices, a_reset_frees_that_devices_memory_alone) {
    CUdeviceptr memory[2];
    for (int device = 0; device < 2; device++) {
        cr_assert_eq(cudaSetDevice(device), 0);
        cr_assert_eq(cuMemAlloc_v2(&memory[device], 64), 0);
    }
    int device = 0;
    cr_expect_eq(cudaDeviceReset(), 0);
    cr_expect_eq(cudaGetDevice(&device), 0);
    cr_expect_eq(device, 1);
    cr_expect_eq(cudaSetDevice(1), 0);
    cr_expect_eq(cuMemFree_v2(memory[1]), 1);
    cr_expect_eq(cuMemFree_v2(memory[0]), 0);
}

static void *come_and_go(void *failures) {
    for (int round = 0; round < ROUNDS; round++) {
        CUcontext primary = NULL, own = NULL;
        CUdeviceptr memory = 0;
        *(int *)failures += cuDevicePrimaryCtxRetain(&primary, round % 2) || cuCtxSetCurrent(primary) ||
                            cuMemAlloc_v2(&memory, 64) || cuCtxCreate_v2(&own, 0, round % 2) ||
                            cuMemsetD8_v2(memory, 1, 64) || cuCtxDestroy_v2(own) || cuCtxSynchronize() ||
                            cuDevicePrimaryCtxRelease_v2(round % 2);
    }
    return NULL;
}

Test(devices, threads_start_and_end_contexts_at_once) {
    pthread_t threads[THREADS];
    int failures[THREADS] = {0}, is_active = 1;
    unsigned flags = 0;
    cr_assert_eq(cuInit(0), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, come_and_go, &failures[i]);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_eq(failures[i], 0);
    }
    cr_expect_eq(cuDevicePrimaryCtxGetState(0, &flags, &is_active), 0);
    cr_expect_not(is_active);
}

Test(devices, the_child_of_a_fork_gets_an_error) {
    int status = 0;
    cr_assert_eq(cudaSetDevice(0), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(cuCtxSynchronize() == 3 ? (int)cudaSetDevice(0) : 0);
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect_eq(WEXITSTATUS(status), 3);
}
