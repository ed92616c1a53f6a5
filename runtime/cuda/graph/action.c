#include "runtime/cuda/graph/action.h"

#include "runtime/cuda/graph/condition.h"
#include "runtime/cuda/graph/memory.h"
#include "runtime/cuda/memory/transfer.h"
#include "runtime/cuda/stream/event.h"
#include "runtime/cuda/stream/values.h"

Action *action_new(const CUgraphNodeParams *parameters) {
    Action *action = malloc(sizeof *action);
    if (action)
        *action = (Action){1, *parameters};
    return action;
}

Action *action_retain(Action *action) {
    action->references++;
    return action;
}

void action_release(Action *action) {
    if (--action->references > 0)
        return;
    if (action->allocation)
        graph_allocation_release(action->allocation);
    if (action->condition)
        condition_release(action->condition);
    free(action->storage);
    free(action);
}

/* The storage holds the packed arguments, and then a pointer to each. */
static bool action_keep_kernel(Action *action, Context *context, const KernelWork *kernel) {
    const ptxvm_launch *launch = &kernel->launch;
    const ptxvm_function *function = launch->kernel;
    size_t words = function->parameter_size / sizeof(void *) + 1;
    char *packed = action->storage = calloc(words + function->parameter_count, sizeof(void *));
    if (!packed)
        return false;
    void **arguments = (void **)action->storage + words;
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        const ptxvm_parameter *parameter = function->parameters[i];
        const void *value =
            launch->arguments ? launch->arguments[i] : (const char *)launch->packed_arguments + parameter->offset;
        arguments[i] = memcpy(packed + parameter->offset, value, parameter->size);
    }
    action->kernel = (KernelWork){*launch, kernel->function, kernel->module};
    action->kernel.launch.arguments = NULL;
    action->kernel.launch.packed_arguments = packed;
    action->work.kernel = &action->kernel;
    action->parameters.kernel = (CUDA_KERNEL_NODE_PARAMS){
        kernel->function, launch->grid.x,  launch->grid.y,      launch->grid.z, launch->block.x,
        launch->block.y,  launch->block.z, launch->shared_size, arguments,      .ctx = context};
    return true;
}

static bool action_keep_batch(Action *action, Context *context) {
    unsigned count = action->work.batch.count;
    action->storage = calloc(count, sizeof(CUstreamBatchMemOpParams));
    if (!action->storage)
        return false;
    action->work.batch.operations =
        memcpy(action->storage, action->work.batch.operations, count * sizeof(CUstreamBatchMemOpParams));
    action->parameters.memOp = (CUDA_BATCH_MEM_OP_NODE_PARAMS){context, count, action->storage};
    return true;
}

static size_t rows_height(const ptxvm_rows *rows) {
    return rows->row_pitch ? rows->slice_pitch / rows->row_pitch : 0;
}

static CUDA_MEMCPY3D copy_describe(const ptxvm_rows *to, const ptxvm_rows *from, ptxvm_extent extent) {
    return (CUDA_MEMCPY3D){.srcMemoryType = from->host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
                           .srcHost = from->host,
                           .srcDevice = from->address,
                           .srcPitch = from->row_pitch,
                           .srcHeight = rows_height(from),
                           .dstMemoryType = to->host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
                           .dstHost = to->host,
                           .dstDevice = to->address,
                           .dstPitch = to->row_pitch,
                           .dstHeight = rows_height(to),
                           .WidthInBytes = extent.width,
                           .Height = extent.height,
                           .Depth = extent.depth};
}

static CUDA_MEMSET_NODE_PARAMS fill_describe(const Work *work) {
    const ptxvm_rows *to = &work->fill.to;
    return (CUDA_MEMSET_NODE_PARAMS){to->host ? (uintptr_t)to->host : to->address,
                                     to->row_pitch,
                                     work->fill.value,
                                     work->fill.value_size,
                                     work->fill.extent.width / work->fill.value_size,
                                     work->fill.extent.height};
}

static CUgraphNodeParams work_describe(const Work *work) {
    switch (work->kind) {
    case WORK_KERNEL: return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_KERNEL};
    case WORK_COPY:
        return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy.copyParams = copy_describe(
                                                                  &work->copy.to, &work->copy.from, work->copy.extent)};
    case WORK_FILL: return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_MEMSET, .memset.rows = fill_describe(work)};
    case WORK_HOST:
        return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_HOST, .host = {work->call.function, work->call.argument}};
    case WORK_RECORD: return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = work->event};
    case WORK_AWAIT: return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_WAIT_EVENT, .event = work->event};
    case WORK_BATCH: return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_BATCH_MEM_OP};
    default: return (CUgraphNodeParams){CU_GRAPH_NODE_TYPE_EMPTY};
    }
}

static CUresult action_make(Context *context, const CUgraphNodeParams *parameters, const Work *work, Action **made) {
    if (work->kind == WORK_KERNEL)
        CUDA_TRY(result_explain(ptxvm_launch_check(&work->kernel->launch)));
    Action *action = action_new(parameters);
    if (!action)
        return CUDA_ERROR_OUT_OF_MEMORY;
    action->work = *work;
    if ((work->kind == WORK_KERNEL && !action_keep_kernel(action, context, work->kernel)) ||
        (work->kind == WORK_BATCH && !action_keep_batch(action, context))) {
        action_release(action);
        return CUDA_ERROR_OUT_OF_MEMORY; /* NOLINT(clang-analyzer-unix.Malloc): that was its only reference */
    }
    *made = action;
    return CUDA_SUCCESS;
}

CUresult action_from_work(Context *context, const Work *work, Action **action) {
    CUgraphNodeParams parameters = work_describe(work);
    return action_make(context, &parameters, work, action);
}

static CUresult action_from_kernel(const CUgraphNodeParams *parameters, const Attributes *attributes, Action **action) {
    const CUDA_KERNEL_NODE_PARAMS *given = &parameters->kernel;
    CUfunction function = given->func ? given->func : (CUfunction)given->kern;
    if (!function)
        return CUDA_ERROR_INVALID_HANDLE;
    Context *context = given->func ? function_context(function) : given->ctx;
    if (!context)
        CUDA_TRY(context_enter(&context));
    CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    if (attributes)
        attributes_get(attributes, OF_NODE, cluster.id, &cluster.value);
    CUlaunchConfig config = {given->gridDimX,
                             given->gridDimY,
                             given->gridDimZ,
                             given->blockDimX,
                             given->blockDimY,
                             given->blockDimZ,
                             given->sharedMemBytes,
                             NULL,
                             &cluster,
                             1};
    KernelWork kernel = {0};
    CUresult result = kernel_prepare(context, &config, function, given->kernelParams, given->extra, &kernel);
    if (result == CUDA_SUCCESS)
        result = action_make(context, parameters, &(Work){WORK_KERNEL, .kernel = &kernel}, action);
    free(kernel.padded);
    return result;
}

static CUresult memset_prepare(const CUDA_MEMSET_NODE_PARAMS *fill, Work *work) {
    unsigned size = fill->elementSize;
    if ((size != 1 && size != 2 && size != 4) || fill->width == 0 || fill->height == 0)
        return CUDA_ERROR_INVALID_VALUE;
    return fill_prepare(fill->dst, fill->pitch, fill->value, size, fill->width, fill->height, work);
}

static CUresult work_prepare(const CUgraphNodeParams *parameters, Context **context, Work *work) {
    Event *event = NULL;
    switch (parameters->type) {
    case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
    case CU_GRAPH_NODE_TYPE_MEMCPY:
        CUDA_TRY(context_check());
        CUDA_TRY(copy_prepare(&parameters->memcpy.copyParams, work));
        return work->kind == WORK_COPY && !extent_is_empty(work->copy.extent) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_GRAPH_NODE_TYPE_MEMSET: CUDA_TRY(context_check()); return memset_prepare(&parameters->memset.rows, work);
    case CU_GRAPH_NODE_TYPE_HOST:
        *work = (Work){WORK_HOST, .call = {parameters->host.fn, parameters->host.userData}};
        return parameters->host.fn ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
        *work = (Work){parameters->type == CU_GRAPH_NODE_TYPE_WAIT_EVENT ? WORK_AWAIT : WORK_RECORD,
                       .event = parameters->event};
        return parameters->event ? event_find(parameters->event, &event) : CUDA_ERROR_INVALID_VALUE;
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
        *work = (Work){WORK_BATCH, .batch = {parameters->memOp.paramArray, parameters->memOp.count}};
        if (!(*context = parameters->memOp.ctx))
            CUDA_TRY(context_enter(context));
        return work->batch.count == 0
                   ? CUDA_ERROR_INVALID_VALUE
                   : batch_check(*context, work->batch.operations, work->batch.count, parameters->memOp.flags);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT: return result_unsupported("nodes for external semaphores");
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult action_from_parameters(const CUgraphNodeParams *parameters, const Attributes *attributes, Action **action) {
    if (parameters->type == CU_GRAPH_NODE_TYPE_KERNEL)
        return action_from_kernel(parameters, attributes, action);
    Context *context = NULL;
    Work work = {WORK_EMPTY};
    CUDA_TRY(work_prepare(parameters, &context, &work));
    return action_make(context, parameters, &work, action);
}
