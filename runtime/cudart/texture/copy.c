/* Copies to and from arrays, whose offsets and widths are in bytes. */
#include "runtime/cudart/texture/channels.h"

/* A place in an array, or pitched memory where `array` is NULL. */
typedef struct Side {
    cudaArray_t array;
    size_t x, y;
    const char *memory;
    size_t pitch;
    bool is_array;
} Side;

typedef struct Transfer {
    Side to, from;
    cudaMemcpyKind kind;
    const cudaStream_t *stream; /* NULL for a copy that is not asynchronous */
} Transfer;

static Side in_array(cudaArray_t array, size_t x, size_t y) {
    return (Side){array, x, y, .is_array = true};
}

static Side in_memory(const void *memory, size_t pitch) {
    return (Side){.memory = memory, .pitch = pitch};
}

/* `host_kind` is the direction that has this side alone on the host. */
static cudaError_t type_of(const Side *side, cudaMemcpyKind kind, cudaMemcpyKind host_kind, CUmemorytype *type) {
    if (kind == cudaMemcpyHostToHost || kind > cudaMemcpyDefault || (side->is_array && kind == host_kind))
        return cudaErrorInvalidMemcpyDirection;
    *type = side->is_array              ? CU_MEMORYTYPE_ARRAY
            : kind == cudaMemcpyDefault ? CU_MEMORYTYPE_UNIFIED
            : kind == host_kind         ? CU_MEMORYTYPE_HOST
                                        : CU_MEMORYTYPE_DEVICE;
    return cudaSuccess;
}

static cudaError_t copy_rows(Transfer transfer, size_t width, size_t height) {
    const Side *to = &transfer.to, *from = &transfer.from;
    if (!width || !height)
        return cudaSuccess;
    if (height > 1 && ((!to->is_array && to->pitch < width) || (!from->is_array && from->pitch < width)))
        return cudaErrorInvalidPitchValue;
    CUDA_MEMCPY2D copy = {.srcXInBytes = from->x,
                          .srcY = from->y,
                          .srcHost = from->memory,
                          .srcDevice = (uintptr_t)from->memory,
                          .srcArray = from->array,
                          .srcPitch = height > 1 ? from->pitch : width,
                          .dstXInBytes = to->x,
                          .dstY = to->y,
                          .dstHost = (void *)to->memory,
                          .dstDevice = (uintptr_t)to->memory,
                          .dstArray = to->array,
                          .dstPitch = height > 1 ? to->pitch : width,
                          .WidthInBytes = width,
                          .Height = height};
    CUDA_TRY(type_of(from, transfer.kind, cudaMemcpyHostToDevice, &copy.srcMemoryType));
    CUDA_TRY(type_of(to, transfer.kind, cudaMemcpyDeviceToHost, &copy.dstMemoryType));
    return transfer.stream ? cuMemcpy2DAsync_v2(&copy, *transfer.stream) : cuMemcpy2DUnaligned_v2(&copy);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
    return copy_rows((Transfer){in_array(to, x, y), in_memory(from, pitch), kind}, width, height);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
                                     size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_rows((Transfer){in_array(to, x, y), in_memory(from, pitch), kind, &stream}, width, height);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_t from, size_t x, size_t y, size_t width,
                                  size_t height, cudaMemcpyKind kind) {
    return copy_rows((Transfer){in_memory(to, pitch), in_array(from, x, y), kind}, width, height);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_t from, size_t x, size_t y, size_t width,
                                       size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_rows((Transfer){in_memory(to, pitch), in_array(from, x, y), kind, &stream}, width, height);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
    return copy_rows((Transfer){in_array(to, to_x, to_y), in_array(from, from_x, from_y), kind}, width, height);
}

/* Gives an array's side the pitch of its rows. */
static cudaError_t measure(Side *side) {
    size_t element_size = 0;
    if (!side->is_array)
        return cudaSuccess;
    CUDA_TRY(array_measure(side->array, &element_size, &side->pitch));
    return side->x < side->pitch ? cudaSuccess : cudaErrorInvalidValue;
}

static size_t rest_of_row(const Side *side, size_t size) {
    return side->is_array && side->pitch - side->x < size ? side->pitch - side->x : size;
}

static void advance(Side *side, size_t size) {
    if (side->is_array) {
        side->y += (side->x + size) / side->pitch;
        side->x = (side->x + size) % side->pitch;
    } else {
        side->memory = (const char *)((uintptr_t)side->memory + size);
    }
}

static bool steps_by(Side *side, size_t width) {
    side->pitch = side->is_array ? side->pitch : width;
    return side->pitch == width;
}

/* A run of bytes goes on from the end of a row to the start of the next. Whole rows go in one copy. */
static cudaError_t copy_run(Transfer transfer, size_t size) {
    CUDA_TRY(measure(&transfer.to));
    CUDA_TRY(measure(&transfer.from));
    while (size) {
        size_t width = rest_of_row(&transfer.to, rest_of_row(&transfer.from, size));
        size_t height = steps_by(&transfer.to, width) && steps_by(&transfer.from, width) ? size / width : 1;
        CUDA_TRY(copy_rows(transfer, width, height));
        advance(&transfer.to, width * height);
        advance(&transfer.from, width * height);
        size -= width * height;
    }
    return cudaSuccess;
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size, cudaMemcpyKind kind) {
    return copy_run((Transfer){in_array(to, x, y), in_memory(from, 0), kind}, size);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_run((Transfer){in_array(to, x, y), in_memory(from, 0), kind, &stream}, size);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_t from, size_t x, size_t y, size_t size, cudaMemcpyKind kind) {
    return copy_run((Transfer){in_memory(to, 0), in_array(from, x, y), kind}, size);
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_t from, size_t x, size_t y, size_t size, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
    return copy_run((Transfer){in_memory(to, 0), in_array(from, x, y), kind, &stream}, size);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_t from, size_t from_x,
                                   size_t from_y, size_t size, cudaMemcpyKind kind) {
    return copy_run((Transfer){in_array(to, to_x, to_y), in_array(from, from_x, from_y), kind}, size);
}
