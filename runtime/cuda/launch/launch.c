#include "runtime/cuda/launch/launch.h"

#include "runtime/cuda/handle.h"
#include "runtime/cuda/module/module.h"
#include "runtime/cuda/output.h"
#include "runtime/cuda/stream/capture.h"
#include "runtime/cuda/stream/event.h"

static bool is_blocking; /* so that a fault is the result of the launch that caused it */

__attribute__((constructor)) static void launch_read_environment(void) {
    const char *setting = getenv("CUDA_LAUNCH_BLOCKING");
    is_blocking = setting && strcmp(setting, "1") == 0;
}

static CUresult extra_read(void **extra, KernelWork *kernel) {
    ptxvm_launch *launch = &kernel->launch;
    const size_t *size = NULL;
    for (; (uintptr_t)extra[0] != CU_LAUNCH_PARAM_END_AS_INT; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            launch->packed_arguments = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    if (!launch->packed_arguments)
        return CUDA_SUCCESS;
    uint32_t whole = launch->kernel->parameter_size;
    if (launch->arguments || !size || (*size == 0 && whole > 0))
        return CUDA_ERROR_INVALID_VALUE;
    if (*size > whole) {
        output_explain("%s takes %u bytes of arguments, and the launch gives %zu", launch->kernel->name, whole, *size);
        return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
    }
    if (*size == whole)
        return CUDA_SUCCESS;
    kernel->padded = calloc(1, whole); /* a GPU takes too few */
    if (!kernel->padded)
        return CUDA_ERROR_OUT_OF_MEMORY;
    launch->packed_arguments = memcpy(kernel->padded, launch->packed_arguments, *size);
    return CUDA_SUCCESS;
}

/* Whether it names an event to record after the kernel, which is the latest that the manual allows. */
static bool attribute_is_event(const CUlaunchAttribute *attribute) {
    return attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT ||
           attribute->id == CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT;
}

static CUresult event_check_untimed(CUevent handle) {
    LOCK_STREAMS();
    Event *event = NULL;
    CUDA_TRY(event_find(handle, &event));
    return event->flags & CU_EVENT_DISABLE_TIMING ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult attribute_read(const CUlaunchAttribute *attribute, ptxvm_launch *launch) {
    const CUlaunchAttributeValue *value = &attribute->value;
    CUDA_TRY(attribute_check(OF_LAUNCH, attribute->id, value));
    if (attribute_is_event(attribute))
        return event_check_untimed(value->launchCompletionEvent.event);
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE)
        return result_unsupported("kernel nodes that the device updates");
    if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
        launch->cooperative = value->cooperative != 0;
    if (attribute->id != CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
        return CUDA_SUCCESS;
    if (!value->clusterDim.x)
        return value->clusterDim.y || value->clusterDim.z ? CUDA_ERROR_INVALID_CLUSTER_SIZE : CUDA_SUCCESS;
    launch->cluster = (ptxvm_dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
    return CUDA_SUCCESS;
}

Context *function_context(CUfunction function) {
    return function->module ? function->module->resource.owner : NULL;
}

CUresult kernel_check_loaded(const KernelWork *kernel) {
    if (handle_find(HANDLE_MODULE, kernel->module))
        return CUDA_SUCCESS;
    output_explain("a graph has a kernel whose module was unloaded, or whose context was destroyed");
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult kernel_prepare(Context *context, const CUlaunchConfig *config, CUfunction function, void **arguments,
                        void **extra, KernelWork *kernel) {
    CUDA_TRY(function_resolve(function, context, &function));
    if (function_context(function) != context)
        return CUDA_ERROR_INVALID_HANDLE;
    *kernel = (KernelWork){
        {.size = sizeof kernel->launch,
         .kernel = function->kernel,
         .grid = {config->gridDimX, config->gridDimY, config->gridDimZ},
         .block = {config->blockDimX, config->blockDimY, config->blockDimZ},
         .shared_size = config->sharedMemBytes,
         .arguments = (const void *const *)arguments,
         .cluster = function_cluster(function),
         .allows_large_cluster = function_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)},
        function,
        function->module->handle,
        config->attrs,
        config->numAttrs};
    ptxvm_launch *launch = &kernel->launch;
    for (unsigned i = 0; i < config->numAttrs; i++)
        CUDA_TRY(attribute_read(&config->attrs[i], launch));
    if (extra)
        CUDA_TRY(extra_read(extra, kernel));
    if (launch->kernel->parameter_count > 0 && !launch->arguments && !launch->packed_arguments)
        return CUDA_ERROR_INVALID_VALUE;
    if (function_allows_shared(function, launch->shared_size))
        return CUDA_SUCCESS;
    output_explain("%u bytes of dynamic shared memory are more than %s may have: a block gets 48 KB in all, unless the "
                   "attribute MaxDynamicSharedMemorySize allows more",
                   launch->shared_size, launch->kernel->name);
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra) {
    if (!config || (config->numAttrs && !config->attrs))
        return CUDA_ERROR_INVALID_VALUE;
    StreamState state;
    KernelWork kernel = {0};
    CUDA_TRY(stream_inspect(config->hStream, &state));
    CUresult result = kernel_prepare(state.context, config, function, arguments, extra, &kernel);
    if (result == CUDA_SUCCESS)
        result = stream_submit(config->hStream, &(Work){WORK_KERNEL, .kernel = &kernel});
    free(kernel.padded);
    if (result != CUDA_SUCCESS)
        return capture_spoil(config->hStream, result);
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (attribute_is_event(&config->attrs[i]))
            CUDA_TRY(cuEventRecord(config->attrs[i].value.launchCompletionEvent.event, config->hStream));
    return is_blocking && !state.is_captured ? stream_wait(config->hStream) : CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream, void **arguments,
                        void **extra) {
    CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, stream};
    return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                   CUstream stream, void **arguments) {
    static const CUlaunchAttribute cooperative = {CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
    CUlaunchConfig config = {grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_size, stream, &cooperative, 1};
    return cuLaunchKernelEx(&config, function, arguments, NULL);
}
