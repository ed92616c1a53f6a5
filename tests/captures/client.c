/* A CUDA program that makes the launches which its arguments name, in order, and prints the first error's code. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "runtime/cuda/abi/context.h"
#include "runtime/cuda/abi/copy.h"
#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/abi/launch.h"
#include "runtime/cuda/abi/memory.h"
#include "runtime/cuda/abi/module.h"

enum { NODES = 3, ATTACH_GLOBAL = 1 };

static CUmodule module;

static CUresult launch(const char *name, unsigned threads, void **arguments) {
    CUfunction kernel = NULL;
    CUresult result = cuModuleGetFunction(&kernel, module, name);
    return result ? result : cuLaunchKernel(kernel, 1, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL);
}

static CUresult scale(unsigned threads) {
    static CUdeviceptr values;
    if (!values && (cuMemAlloc_v2(&values, 16) || cuMemcpyHtoD_v2(values, (float[]){1, 2, 3, 4.5F}, 16)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    return launch("_ZN3app5scaleIfEEvPT_S1_", threads, (void *[]){&values, &(float){2}});
}

static uint64_t *managed_pair(uint64_t first, uint64_t second) {
    CUdeviceptr address = 0;
    if (cuMemAllocManaged(&address, 2 * sizeof(uint64_t), ATTACH_GLOBAL) != CUDA_SUCCESS)
        return NULL;
    return memcpy((void *)(uintptr_t)address, (uint64_t[]){first, second}, 2 * sizeof(uint64_t));
}

static CUresult walk(void) {
    uint64_t list[] = {NODES, 0}, *sum = managed_pair(0, 0);
    for (uint64_t value = 1; value <= NODES; value++)
        list[1] = (uintptr_t)managed_pair(list[1], value);
    return launch("walk", 1, (void *[]){list, &sum});
}

static CUresult obey(const char *word) {
    if (strcmp(word, "scale") == 0 || strcmp(word, "overrun") == 0)
        return scale(*word == 's' ? 4 : 5);
    if (strcmp(word, "refused") == 0)
        return scale(0) == CUDA_SUCCESS ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
    CUdeviceptr unset = 0;
    if (strcmp(word, "unset") == 0 && !cuMemAlloc_v2(&unset, 13) && !cuMemcpyHtoD_v2(unset, (float[]){1, 2}, 8))
        return launch("_ZN3app5scaleIfEEvPT_S1_", 3, (void *[]){&unset, &(float){2}});
    if (strcmp(word, "walk") == 0)
        return walk();
    uint64_t *flag = managed_pair(7, 0);
    return launch(word, 1, (void *[]){&flag});
}

int main(int argc, char **argv) {
    CUcontext context = NULL;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuModuleLoad(&module, KERNELS_PATH))
        return 1;
    CUresult result = CUDA_SUCCESS;
    for (int i = 1; i < argc && !result; i++)
        result = obey(argv[i]);
    printf("result %d\n", result ? result : cuCtxSynchronize());
    return 0;
}
