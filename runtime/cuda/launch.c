/* launch.c: kernel launches. A launch runs to its end on the calling thread. As on a GPU, the call reports only a
 * launch that is refused; a fault is kept in the context for the calls that follow. */
#include "runtime/cuda/module.h"
#include "runtime/cuda/output.h"

enum { LAST_DEFAULT_STREAM = 2 }; /* 0, 1 and 2 are the null, legacy and per-thread streams */
enum { FIRST_CLUSTER_ATTRIBUTE = 11, LAST_CLUSTER_ATTRIBUTE = 15 };

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    CUDA_TRY(context_check());
    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        if (value < 0 || (int64_t)value + function->static_shared_size > SHARED_OPT_IN_LIMIT)
            return CUDA_ERROR_INVALID_VALUE;
        function->dynamic_shared_limit = (uint32_t)value;
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: /* a hint, in percent */
        return value >= -1 && value <= 100 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    }
    if ((int)attribute >= FIRST_CLUSTER_ATTRIBUTE && (int)attribute <= LAST_CLUSTER_ATTRIBUTE)
        return result_unsupported("cluster attributes");
    return CUDA_ERROR_INVALID_VALUE;
}

static CUresult extra_read(void **extra, ptxvm_launch *launch) {
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            launch->packed_arguments = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    if (launch->packed_arguments && (launch->arguments || !size || *size < launch->kernel->parameter_size))
        return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

static CUresult launch_run(const Function *function, ptxvm_launch *launch, CUstream stream, void **extra) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (!function || (uintptr_t)stream > LAST_DEFAULT_STREAM)
        return CUDA_ERROR_INVALID_HANDLE;
    launch->size = sizeof *launch;
    launch->kernel = function->kernel;
    if (extra)
        CUDA_TRY(extra_read(extra, launch));
    if (launch->kernel->parameter_count > 0 && !launch->arguments && !launch->packed_arguments)
        return CUDA_ERROR_INVALID_VALUE;
    if (launch->shared_size > function->dynamic_shared_limit)
        return CUDA_ERROR_INVALID_VALUE;

    ptxvm_error *error = ptxvm_run(launch);
    output_flush();
    if (!error)
        return CUDA_SUCCESS;
    if (error->status != PTXVM_FAULT)
        return result_explain(error);
    context_fail(context, result_explain(error));
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream, void **arguments,
                        void **extra) {
    ptxvm_launch launch = {.grid = {grid_x, grid_y, grid_z},
                           .block = {block_x, block_y, block_z},
                           .shared_size = shared_size,
                           .arguments = (const void *const *)arguments};
    return launch_run(function, &launch, stream, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                   CUstream stream, void **arguments) {
    ptxvm_launch launch = {.grid = {grid_x, grid_y, grid_z},
                           .block = {block_x, block_y, block_z},
                           .shared_size = shared_size,
                           .cooperative = true,
                           .arguments = (const void *const *)arguments};
    return launch_run(function, &launch, stream, NULL);
}
