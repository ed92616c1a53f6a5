/* ordered.c: allocation in a stream's order. The memory exists from the call on, and goes when its free's turn comes.
 */
#include "runtime/cuda/memory/pool.h"
#include "runtime/cuda/stream/submit.h"

/* With no pool, from the device's current one. */
static CUresult take(MemoryPool *pool, const Context *context, size_t size, CUdeviceptr *address) {
    LOCK_RESOURCES();
    CUDA_TRY(pool ? pool_check(pool) : pool_of_device(context->device->ordinal, &pool));
    return pool_allocate(pool, size, address);
}

/* Tells the checkers where in a stream an allocation's life begins or ends. */
static CUresult tell_observers(const StreamState *state, CUstream stream, CUdeviceptr address) {
    return state->context->device->is_observed ? stream_submit(stream, &(Work){WORK_CLAIM, .claimed = address})
                                               : CUDA_SUCCESS;
}

static CUresult allocate(CUdeviceptr *address, size_t size, MemoryPool *pool, CUstream stream) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    CUDA_TRY(GIVE(address, 0));
    if (!size)
        return CUDA_SUCCESS;
    if (state.is_captured)
        return graph_memory_capture(stream, size, address);
    CUresult result = take(pool, state.context, size, address);
    if (result == CUDA_ERROR_OUT_OF_MEMORY && size <= state.context->device->memory_size) {
        CUDA_TRY(stream_wait(stream)); /* a GPU would reuse what the stream frees before this point */
        result = take(pool, state.context, size, address);
    }
    CUDA_TRY(result);
    return tell_observers(&state, stream, *address);
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
    return allocate(address, size, NULL, stream);
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t size, CUmemoryPool pool, CUstream stream) {
    return pool ? allocate(address, size, pool, stream) : CUDA_ERROR_INVALID_VALUE;
}

enum { FREEABLE = BLOCK_POOLED | BLOCK_DEVICE };

/* The block's context may have been destroyed meanwhile. */
static void finish_free(void *address) {
    LOCK_RESOURCES();
    Block *block = block_holding((uintptr_t)address, FREEABLE);
    if (block && block->is_claimed)
        block_destroy(block);
}

static CUresult claim(CUdeviceptr address) {
    LOCK_RESOURCES();
    Block *block = NULL;
    CUresult result = block_claim(address, FREEABLE, &block);
    return block_holding(address, BLOCK_MANAGED) ? CUDA_ERROR_NOT_SUPPORTED : result;
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
    StreamState state;
    CUDA_TRY(stream_inspect(stream, &state));
    if (!address)
        return CUDA_SUCCESS;
    if (state.is_captured || graph_memory_owns(address))
        return graph_memory_free(address, &stream);
    CUDA_TRY(stream_submit(stream, &(Work){WORK_EMPTY})); /* so a refusal comes before the claim */
    CUDA_TRY(claim(address));
    CUDA_TRY(tell_observers(&state, stream, address));
    return stream_submit(stream, &(Work){WORK_CHORE, .call = {finish_free, (void *)address}});
}
