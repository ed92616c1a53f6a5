/* launch.c: kernel launches. A launch runs to its end on the calling thread. As on a GPU, the call reports only a
 * launch that is refused; a fault is kept in the context for the calls that follow. */
#include "runtime/cuda/abi/launch.h"
#include "runtime/cuda/module/module.h"
#include "runtime/cuda/output.h"

enum { LAST_DEFAULT_STREAM = 2 }; /* 0, 1 and 2 are the null, legacy and per-thread streams */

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
    launch->allows_large_cluster = function->allows_large_cluster;
    if (!launch->cluster.x)
        launch->cluster = (ptxvm_dim3){function->cluster[0], function->cluster[1], function->cluster[2]};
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

static CUresult attribute_read(const CUlaunchAttribute *attribute, ptxvm_launch *launch) {
    const unsigned *value = attribute->value;
    switch (attribute->id) {
    case CU_LAUNCH_ATTRIBUTE_COOPERATIVE: launch->cooperative = value[0] != 0; return CUDA_SUCCESS;
    case CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION:
        launch->cluster = (ptxvm_dim3){value[0], value[1], value[2]};
        return value[0] || (!value[1] && !value[2]) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CLUSTER_SIZE;
    case CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT:
    case CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT:
    case CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE:
        return result_unsupported("launch attributes for events and graphs");
    default: return CUDA_SUCCESS;
    }
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra) {
    if (!config || (config->attribute_count && !config->attributes))
        return CUDA_ERROR_INVALID_VALUE;
    ptxvm_launch launch = {.grid = {config->grid[0], config->grid[1], config->grid[2]},
                           .block = {config->block[0], config->block[1], config->block[2]},
                           .shared_size = config->shared_size,
                           .arguments = (const void *const *)arguments};
    for (unsigned i = 0; i < config->attribute_count; i++)
        CUDA_TRY(attribute_read(&config->attributes[i], &launch));
    return launch_run(function, &launch, config->stream, extra);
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
