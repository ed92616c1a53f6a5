/* array.h: an array is packed rows in the device's ordinary memory; its slices or layers follow one another. */
#pragma once

#include "ptxvm_stream.h"
#include "ptxvm_texture.h"
#include "runtime/cuda/abi/array.h"
#include "runtime/cuda/texture/known.h"

typedef struct Format {
    ptxvm_texel texel;
    uint32_t channels, size;
} Format;

typedef struct Array {
    Known known;
    CUDA_ARRAY3D_DESCRIPTOR shape;
    Format format;
    ptxvm_address address;
    bool is_level; /* its Mipmap destroys it */
} Array;

typedef struct Mipmap {
    Known known;
    uint32_t level_count;
    Array levels[PTXVM_MAX_TEXTURE_LEVELS];
} Mipmap;

/* shape.c */
CUresult format_decode(CUarray_format code, unsigned channels, Format *format);
/* Whether an H100 can make such an array. */
CUresult shape_check(const CUDA_ARRAY3D_DESCRIPTOR *shape, bool is_mipmapped);
/* Its depth counts layers or faces, which all levels have alike. */
static inline bool shape_has_layers(const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    return shape->Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP);
}

/* array.c */
CUresult array_check(CUarray array);
CUresult mipmap_check(CUmipmappedArray mipmap);
/* The whole of a live array, with its width in bytes. */
ptxvm_extent array_extent(const Array *array);
/* The rows from `origin` on, whose x is in bytes; an error unless the array holds all of `extent`. */
CUresult array_rows(CUarray array, const size_t origin[3], ptxvm_extent extent, ptxvm_rows *rows);
