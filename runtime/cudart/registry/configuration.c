/* configuration.c: carries what stands between <<< and >>> to the kernel's stub. A launch's arguments may launch too.
 */
#include "runtime/cudart/abi/registry.h"
#include "runtime/cudart/base/runtime.h"

enum { NESTING_LIMIT = 32 };

typedef struct Configuration {
    dim3 grid, block;
    size_t shared_size;
    cudaStream_t stream;
} Configuration;

static _Thread_local Configuration pending[NESTING_LIMIT];
static _Thread_local unsigned pending_count;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
cudaError_t __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream) {
    if (pending_count == NESTING_LIMIT)
        return cudaErrorMemoryAllocation;
    pending[pending_count++] = (Configuration){grid, block, shared_size, stream};
    return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size, cudaStream_t *stream) {
    if (pending_count == 0)
        return cudaErrorMissingConfiguration;
    const Configuration *last = &pending[--pending_count];
    *grid = last->grid;
    *block = last->block;
    *shared_size = last->shared_size;
    *stream = last->stream;
    return cudaSuccess;
}
/* NOLINTEND(bugprone-reserved-identifier) */
