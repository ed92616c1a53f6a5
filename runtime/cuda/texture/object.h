/* object.h: a texture or surface as the program described it, and the descriptor that kernels get for it. */
#pragma once

#include "runtime/cuda/abi/texture.h"
#include "runtime/cuda/texture/array.h"

enum { TEXTURE_ALIGNMENT = 512, PITCH_ALIGNMENT = 32, MOST_BUFFER_TEXELS = 1 << 28 };
#define SAMPLER_FLAGS                                                                    \
    (unsigned)(CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES | CU_TRSF_SRGB | \
               CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION | CU_TRSF_SEAMLESS_CUBEMAP)

/* An object or a reference. Its number is the descriptor's address. */
typedef struct TextureObject {
    Known known;
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC sampler;
    CUDA_RESOURCE_VIEW_DESC view;
    bool has_view;
    /* Of a reference. */
    bool is_bound;
    CUarray_format format;
    unsigned channels;
} TextureObject;

/* describe.c: checks its resource and view, and encodes them with its sampler. */
CUresult object_encode(const TextureObject *object, char descriptor[PTXVM_TEXTURE_BYTES]);

/* reference.c */
CUresult reference_find(KnownKind kind, CUtexref handle, bool are_arguments_valid, TextureObject **reference);
/* Lets kernels see a change of its settings. */
CUresult reference_refresh(const TextureObject *reference);
