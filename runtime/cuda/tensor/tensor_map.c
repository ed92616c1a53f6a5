/* tensor_map.c: makes and edits the maps that tensor copies read. A refusal is explained on stderr. */
#include "runtime/cuda/abi/tensor.h"
#include "runtime/cuda/context/context.h"

#include <string.h>

enum { MAP_ALIGN = 64, ADDRESS_ALIGN = 16, INTERLEAVE_COUNT = 3, SWIZZLE_COUNT = 4, FILL_COUNT = 2 };

/* The driver numbers three of the types differently from PTX. */
static ptxvm_element element_of(unsigned type) {
    static const ptxvm_element reordered[] = {PTXVM_ELEMENT_F64, PTXVM_ELEMENT_BF16, PTXVM_ELEMENT_F32_FTZ};
    unsigned place = type - PTXVM_ELEMENT_F32_FTZ;
    return place < sizeof reordered / sizeof *reordered ? reordered[place] : (ptxvm_element)type;
}

static CUresult map_check(const CUtensorMap *map) {
    CUDA_TRY(context_check());
    return map && (uintptr_t)map % MAP_ALIGN == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The arguments that both kinds of map have. */
typedef struct Request {
    unsigned type;
    uint32_t rank;
    const void *address;
    const uint64_t *sizes, *strides;
    const uint32_t *steps;
    unsigned interleave, swizzle, l2_promotion, fill;
} Request;

static CUresult tensor_describe(const CUtensorMap *map, Request request, ptxvm_tensor *tensor) {
    CUDA_TRY(map_check(map));
    if (request.rank == 0 || request.rank > PTXVM_MAX_TENSOR_RANK || !request.sizes || !request.steps ||
        (request.rank > 1 && !request.strides) || request.interleave >= INTERLEAVE_COUNT ||
        request.swizzle >= SWIZZLE_COUNT || request.fill >= FILL_COUNT)
        return CUDA_ERROR_INVALID_VALUE;
    *tensor = (ptxvm_tensor){.size = sizeof *tensor,
                             .address = (uintptr_t)request.address,
                             .element = element_of(request.type),
                             .rank = request.rank,
                             .interleave = request.interleave * ADDRESS_ALIGN,
                             .swizzle = request.swizzle ? (uint32_t)ADDRESS_ALIGN << request.swizzle : 0,
                             .l2_promotion = request.l2_promotion,
                             .fills_nan = request.fill != 0};
    memcpy(tensor->sizes, request.sizes, request.rank * sizeof *request.sizes);
    memcpy(tensor->steps, request.steps, request.rank * sizeof *request.steps);
    if (request.rank > 1)
        memcpy(tensor->strides, request.strides, (request.rank - 1) * sizeof *request.strides);
    return CUDA_SUCCESS;
}

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, unsigned type, uint32_t rank, void *address, const uint64_t *sizes,
                                const uint64_t *strides, const uint32_t *box, const uint32_t *steps,
                                unsigned interleave, unsigned swizzle, unsigned l2_promotion, unsigned fill) {
    ptxvm_tensor tensor;
    Request request = {type, rank, address, sizes, strides, steps, interleave, swizzle, l2_promotion, fill};
    CUDA_TRY(tensor_describe(map, request, &tensor));
    if (!box)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(tensor.box, box, rank * sizeof *box);
    return result_explain(ptxvm_tensor_map_encode(&tensor, map));
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, unsigned type, uint32_t rank, void *address, const uint64_t *sizes,
                                 const uint64_t *strides, const int *lower_corner, const int *upper_corner,
                                 uint32_t channels, uint32_t pixels, const uint32_t *steps, unsigned interleave,
                                 unsigned swizzle, unsigned l2_promotion, unsigned fill) {
    ptxvm_tensor tensor;
    Request request = {type, rank, address, sizes, strides, steps, interleave, swizzle, l2_promotion, fill};
    CUDA_TRY(tensor_describe(map, request, &tensor));
    if (!lower_corner || !upper_corner)
        return CUDA_ERROR_INVALID_VALUE;
    tensor.is_im2col = true;
    tensor.box[0] = channels;
    tensor.pixels = pixels;
    for (uint32_t i = 0; i + 2 < rank; i++) {
        tensor.lower_corner[i] = lower_corner[i];
        tensor.upper_corner[i] = upper_corner[i];
    }
    return result_explain(ptxvm_tensor_map_encode(&tensor, map));
}

CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address) {
    CUDA_TRY(map_check(map));
    ptxvm_address number = (uintptr_t)address;
    if (number % ADDRESS_ALIGN)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(map, &number, sizeof number);
    return CUDA_SUCCESS;
}
