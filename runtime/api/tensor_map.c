/* Checks the description of a tensor against an H100's limits, and encodes it. */
#include "vm/async/tensor_map.h"
#include "runtime/api/api.h"

#include <inttypes.h>

enum { MOST_BOX = 256, MOST_STEP = 8, MOST_PIXELS = 1024, MOST_L2_PROMOTION = 3, STRIDE_BITS = 40 };

_Static_assert((int)PTXVM_ELEMENT_TF32_FTZ == ELEMENT_TF32_FTZ && (int)PTXVM_TENSOR_MAP_BYTES == TENSOR_MAP_BYTES &&
                   (int)PTXVM_MAX_TENSOR_RANK == MAX_TENSOR_RANK,
               "the API's numbers are the VM's");

#define INVALID(...) error_new(PTXVM_INVALID_ARGUMENT, __VA_ARGS__)

static ptxvm_error *check_modes(const ptxvm_tensor *tensor) {
    uint32_t least_rank = tensor->interleave || tensor->is_im2col ? 3 : 1, swizzle = tensor->swizzle;
    Type type = element_type_of(tensor->element);
    if (type == TYPE_NONE)
        return INVALID("an H100 has no tensor element type %d", (int)tensor->element);
    if (tensor->rank < least_rank || tensor->rank > MAX_TENSOR_RANK)
        return INVALID("a tensor of rank %u: this kind must have %u to %d", tensor->rank, least_rank, MAX_TENSOR_RANK);
    if (tensor->interleave != 0 && tensor->interleave != 16 && tensor->interleave != 32)
        return INVALID("a tensor's interleave must be 0, 16 or 32 bytes, not %u", tensor->interleave);
    if (swizzle != 0 && swizzle != 32 && swizzle != 64 && swizzle != 128)
        return INVALID("a tensor's swizzle must be 0, 32, 64 or 128 bytes, not %u", swizzle);
    if (tensor->l2_promotion > MOST_L2_PROMOTION)
        return INVALID("a tensor's L2 promotion must be 0 to %d, not %u", MOST_L2_PROMOTION, tensor->l2_promotion);
    if (tensor->fills_nan && !type_is_float(type))
        return INVALID("a tensor of .%s cannot be filled with NaN", type_name(type));
    return NULL;
}

static ptxvm_error *check_memory(const ptxvm_tensor *tensor) {
    uint32_t grain = tensor->interleave ? tensor->interleave : TENSOR_GRAIN;
    if (tensor->address % grain)
        return INVALID("the tensor's address, %#" PRIx64 ", is not a multiple of %u", tensor->address, grain);
    for (uint32_t i = 0; i < tensor->rank; i++) {
        if (tensor->sizes[i] - 1 > UINT32_MAX)
            return INVALID("dimension %u has %" PRIu64 " elements, and must have 1 to 2^32", i, tensor->sizes[i]);
        if (i && (tensor->strides[i - 1] % grain || tensor->strides[i - 1] >> STRIDE_BITS))
            return INVALID("dimension %u has a stride of %" PRIu64 " bytes, which must be a multiple of %u below 2^%d",
                           i, tensor->strides[i - 1], grain, STRIDE_BITS);
        if (tensor->steps[i] - 1 >= MOST_STEP)
            return INVALID("dimension %u has a step of %u, which must be 1 to %d", i, tensor->steps[i], MOST_STEP);
    }
    return NULL;
}

static ptxvm_error *check_box(const ptxvm_tensor *tensor) {
    uint64_t bytes = type_size(element_type_of(tensor->element));
    for (uint32_t i = 0; i < (tensor->is_im2col ? 1 : tensor->rank); i++) {
        if (tensor->box[i] - 1 >= MOST_BOX)
            return INVALID("the box has %u elements in dimension %u, and must have 1 to %d", tensor->box[i], i,
                           MOST_BOX);
        bytes *= tensor->is_im2col ? (uint64_t)tensor->box[i] * tensor->pixels : tensor->box[i] / tensor->steps[i];
    }
    uint32_t width = tensor->box[0] * type_size(element_type_of(tensor->element));
    if (width % TENSOR_GRAIN)
        return INVALID("the box is %u bytes wide, which is not a multiple of %d", width, TENSOR_GRAIN);
    if (tensor->swizzle && !tensor->interleave && width > tensor->swizzle)
        return INVALID("the box is %u bytes wide, but its swizzle is only %u", width, tensor->swizzle);
    if (bytes > MULTIPROCESSOR_SHARED_BYTES)
        return INVALID("the box has %" PRIu64 " bytes, more than shared memory can hold", bytes);
    return NULL;
}

static ptxvm_error *check_corners(const ptxvm_tensor *tensor) {
    if (tensor->pixels - 1 >= MOST_PIXELS)
        return INVALID("a column has %u pixels, and must have 1 to %d", tensor->pixels, MOST_PIXELS);
    int32_t bound = 1 << (im2col_bits(tensor->rank) - 1);
    const uint64_t *sizes = &tensor->sizes[tensor->interleave ? 0 : 1];
    for (uint32_t i = 0; i < tensor->rank - 2; i++) {
        int32_t lower = tensor->lower_corner[i], upper = tensor->upper_corner[i];
        if (lower < -bound || lower >= bound || upper < -bound || upper >= bound)
            return INVALID("corners of %d and %d: each must be from %d to %d", lower, upper, -bound, bound - 1);
        if ((int64_t)sizes[i] + upper <= lower)
            return INVALID("corners of %d and %d leave nothing of %" PRIu64 " pixels", lower, upper, sizes[i]);
    }
    return NULL;
}

static TensorMap encode(const ptxvm_tensor *tensor) {
    TensorMap map = {0};
    tensor_map_set(&map, MAP_GLOBAL_ADDRESS, 0, tensor->address);
    tensor_map_set(&map, MAP_IS_IM2COL, 0, tensor->is_im2col);
    tensor_map_set(&map, MAP_RANK, 0, tensor->rank - 1);
    tensor_map_set(&map, MAP_ELEMTYPE, 0, tensor->element);
    tensor_map_set(&map, MAP_INTERLEAVE, 0, tensor->interleave / TENSOR_GRAIN);
    tensor_map_set(&map, MAP_SWIZZLE, 0, tensor->swizzle ? (uint64_t)__builtin_ctz(tensor->swizzle / TENSOR_GRAIN) : 0);
    tensor_map_set(&map, MAP_FILLS_NAN, 0, tensor->fills_nan);
    tensor_map_set(&map, MAP_L2_PROMOTION, 0, tensor->l2_promotion);
    if (tensor->is_im2col)
        tensor_map_set(&map, MAP_PIXELS, 0, tensor->pixels);
    for (uint32_t i = 0; i < tensor->rank; i++) {
        tensor_map_set(&map, MAP_GLOBAL_DIM, i, tensor->sizes[i]);
        tensor_map_set(&map, MAP_ELEMENT_STRIDE, i, tensor->steps[i]);
        if (i)
            tensor_map_set(&map, MAP_GLOBAL_STRIDE, i - 1, tensor->strides[i - 1]);
        if (!i || !tensor->is_im2col)
            tensor_map_set(&map, MAP_BOX_DIM, i, tensor->box[i]);
    }
    for (uint32_t i = 0; tensor->is_im2col && i < tensor->rank - 2; i++) {
        tensor_map_set(&map, MAP_LOWER_CORNER, i, (uint64_t)tensor->lower_corner[i]);
        tensor_map_set(&map, MAP_UPPER_CORNER, i, (uint64_t)tensor->upper_corner[i]);
    }
    return map;
}

ptxvm_error *ptxvm_tensor_map_encode(const ptxvm_tensor *tensor, void *map) {
    if (tensor->size < sizeof *tensor)
        return INVALID("a tensor needs its `size`");
    ptxvm_error *error = NULL;
    if ((error = check_modes(tensor)) || (error = check_memory(tensor)) || (error = check_box(tensor)) ||
        (tensor->is_im2col && (error = check_corners(tensor))))
        return error;
    TensorMap encoded = encode(tensor);
    memcpy(map, &encoded, sizeof encoded);
    return NULL;
}
