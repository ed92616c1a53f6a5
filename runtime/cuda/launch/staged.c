/* staged.c: the deprecated launch, whose shape and arguments are first stored in the function, a call for each. */
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/launch/launch.h"
#include "runtime/cuda/module/module.h"

enum { STAGED_ARGUMENT_BYTES = 4096 };

typedef struct Staged {
    unsigned block[3], shared_size;
    size_t size;
    char arguments[STAGED_ARGUMENT_BYTES];
} Staged;

static CUresult staged_find(CUfunction handle, bool are_arguments_valid, Staged **staged) {
    Function *function = NULL;
    CUDA_TRY(function_resolve_here(handle, &function));
    if (!are_arguments_valid)
        return CUDA_ERROR_INVALID_VALUE;
    resources_lock();
    *staged = function->staged = function->staged ? function->staged : calloc(1, sizeof **staged);
    resources_unlock();
    return *staged ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuFuncSetBlockShape(CUfunction function, int x, int y, int z) {
    Staged *staged = NULL;
    CUDA_TRY(staged_find(function, x > 0 && y > 0 && z > 0, &staged));
    memcpy(staged->block, (int[]){x, y, z}, sizeof staged->block);
    return CUDA_SUCCESS;
}

CUresult cuFuncSetSharedSize(CUfunction function, unsigned size) {
    Staged *staged = NULL;
    CUDA_TRY(staged_find(function, true, &staged));
    staged->shared_size = size;
    return CUDA_SUCCESS;
}

CUresult cuParamSetSize(CUfunction function, unsigned size) {
    Staged *staged = NULL;
    CUDA_TRY(staged_find(function, size <= STAGED_ARGUMENT_BYTES, &staged));
    staged->size = size;
    return CUDA_SUCCESS;
}

CUresult cuParamSetv(CUfunction function, int offset, void *bytes, unsigned size) {
    Staged *staged = NULL;
    CUDA_TRY(staged_find(function, bytes && offset >= 0 && (uint64_t)offset + size <= STAGED_ARGUMENT_BYTES, &staged));
    memcpy(staged->arguments + offset, bytes, size);
    return CUDA_SUCCESS;
}

CUresult cuParamSeti(CUfunction function, int offset, unsigned value) {
    return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuParamSetf(CUfunction function, int offset, float value) {
    return cuParamSetv(function, offset, &value, sizeof value);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream) {
    Staged *staged = NULL;
    CUDA_TRY(staged_find(function, true, &staged));
    void *extra[] = {(void *)CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT, staged->arguments,
                     (void *)CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT, &staged->size, NULL};
    return cuLaunchKernel(function, (unsigned)width, (unsigned)height, 1, staged->block[0], staged->block[1],
                          staged->block[2], staged->shared_size, stream, NULL, extra);
}

CUresult cuLaunchGrid(CUfunction function, int width, int height) {
    return cuLaunchGridAsync(function, width, height, NULL);
}

CUresult cuLaunch(CUfunction function) {
    return cuLaunchGrid(function, 1, 1);
}
