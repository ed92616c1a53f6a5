#include "runtime/cuda/stream/values.h"

#include <stdlib.h>
#include <unistd.h>

enum { BATCH_LIMIT = 256, LONGEST_PAUSE_US = 500 };

typedef CUstreamBatchMemOpParams Operation;

typedef struct Watch {
    const Context *context;
    Operation operation;
} Watch;

/* 0 for an operation that touches no value. */
static unsigned operation_size(const Operation *operation) {
    switch (operation->operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_32: return 4;
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64: return 8;
    default: return 0;
    }
}

static bool operation_waits(const Operation *operation) {
    return operation->operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ||
           operation->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
}

static CUresult operation_read(const Context *context, const Operation *operation, uint64_t *value) {
    *value = 0;
    return result_take(ptxvm_memory_read(context->device->vm, value, operation->address, operation_size(operation)));
}

static CUresult operation_check(const Context *context, const Operation *operation) {
    unsigned size = operation_size(operation);
    uint64_t value = 0;
    if (operation->operation == CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES)
        return CUDA_ERROR_NOT_SUPPORTED; /* as on an H100 */
    if (size == 0)
        return operation->operation == CU_STREAM_MEM_OP_BARRIER ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
    if (operation_waits(operation) && (operation->flags & CU_STREAM_WAIT_VALUE_FLUSH))
        return CUDA_ERROR_NOT_SUPPORTED;
    unsigned last_flag =
        operation_waits(operation) ? CU_STREAM_WAIT_VALUE_NOR : CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER;
    if (operation->flags > last_flag || operation->address % size != 0)
        return CUDA_ERROR_INVALID_VALUE;
    return operation_read(context, operation, &value);
}

CUresult batch_check(const Context *context, const Operation *operations, unsigned count, unsigned flags) {
    if ((!operations && count > 0) || count > BATCH_LIMIT || flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    for (unsigned i = 0; i < count; i++)
        CUDA_TRY(operation_check(context, &operations[i]));
    return CUDA_SUCCESS;
}

static bool operation_is_met(const Operation *operation, uint64_t value) {
    unsigned spare = operation_size(operation) == 4 ? 32 : 0; /* values are compared in the upper bits */
    uint64_t seen = value << spare, wanted = operation->value64 << spare;
    switch (operation->flags) {
    case CU_STREAM_WAIT_VALUE_GEQ: return (int64_t)(seen - wanted) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ: return seen == wanted;
    case CU_STREAM_WAIT_VALUE_AND: return (seen & wanted) != 0;
    default: return ~(seen | wanted) >> spare != 0;
    }
}

/* Nothing tells us of a store, so it polls. A fault ends the wait, and so does the freeing of the memory. */
static void watch_run(void *queued) {
    Watch *watch = queued;
    uint64_t value = 0;
    for (unsigned pause = 1; watch->context->state == CUDA_SUCCESS; pause += pause < LONGEST_PAUSE_US ? pause : 0) {
        if (operation_read(watch->context, &watch->operation, &value) || operation_is_met(&watch->operation, value))
            break;
        usleep(pause);
    }
    free(watch);
}

static CUresult watch_enqueue(Queue *queue, const Operation *operation) {
    Watch *watch = malloc(sizeof *watch);
    if (!watch)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *watch = (Watch){queue->context, *operation};
    CUresult result = result_take(ptxvm_stream_call(queue->vm, watch_run, watch));
    if (result != CUDA_SUCCESS)
        free(watch);
    return result;
}

CUresult batch_enqueue(Queue *queue, const Operation *operations, unsigned count) {
    for (const Operation *operation = operations; operation < operations + count; operation++) {
        unsigned size = operation_size(operation);
        if (operation_waits(operation))
            CUDA_TRY(watch_enqueue(queue, operation));
        else if (size > 0)
            CUDA_TRY(result_take(ptxvm_stream_fill(queue->vm, &(ptxvm_rows){operation->address},
                                                   (ptxvm_extent){size, 1, 1}, operation->value64, size)));
    }
    return CUDA_SUCCESS;
}

CUresult cuStreamBatchMemOp_v2(CUstream stream, unsigned count, const Operation *operations, unsigned flags) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    CUDA_TRY(batch_check(state.context, operations, count, flags));
    return stream_submit(stream, &(Work){count ? WORK_BATCH : WORK_EMPTY, .batch = {operations, count}});
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr address, uint32_t value, unsigned flags) {
    return cuStreamBatchMemOp_v2(stream, 1, &(Operation){{CU_STREAM_MEM_OP_WAIT_VALUE_32, address, value, flags}}, 0);
}

CUresult cuStreamWaitValue64_v2(CUstream stream, CUdeviceptr address, uint64_t value, unsigned flags) {
    return cuStreamBatchMemOp_v2(stream, 1, &(Operation){{CU_STREAM_MEM_OP_WAIT_VALUE_64, address, value, flags}}, 0);
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr address, uint32_t value, unsigned flags) {
    return cuStreamBatchMemOp_v2(stream, 1, &(Operation){{CU_STREAM_MEM_OP_WRITE_VALUE_32, address, value, flags}}, 0);
}

CUresult cuStreamWriteValue64_v2(CUstream stream, CUdeviceptr address, uint64_t value, unsigned flags) {
    return cuStreamBatchMemOp_v2(stream, 1, &(Operation){{CU_STREAM_MEM_OP_WRITE_VALUE_64, address, value, flags}}, 0);
}
