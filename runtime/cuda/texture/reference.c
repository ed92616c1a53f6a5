/* Texture and surface references. A module's variable is the descriptor, and each change writes it anew. */
#include "runtime/cuda/abi/module.h"
#include "runtime/cuda/module/module.h"
#include "runtime/cuda/result.h"
#include "runtime/cuda/stream/submit.h"
#include "runtime/cuda/texture/object.h"

#include <stdlib.h>
#include <string.h>

static void destroy_reference(Resource *resource) {
    known_remove((Known *)resource);
    free(resource);
}

/* A reference's handle is the address of its variable. One that no module declares has its own address for that. */
static CUresult create(Context *context, KnownKind kind, uint64_t address, CUtexref *handle) {
    TextureObject *made = malloc(sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *made = (TextureObject){
        {{.destroy = destroy_reference}, kind, address ? address : (uintptr_t)made},
        .sampler.addressMode = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP},
        .format = CU_AD_FORMAT_FLOAT,
        .channels = 1};
    CUDA_TRY(known_adopt(context, &made->known));
    *handle = (CUtexref)(uintptr_t)made->known.number;
    return CUDA_SUCCESS;
}

static bool is_declared(const TextureObject *reference) {
    return reference->known.number != (uintptr_t)reference;
}

static CUresult get_declared(KnownKind kind, CUmodule module, const char *name, CUtexref *handle) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    Module *found = NULL;
    CUDA_TRY(handle && name ? module_find(module, &found) : CUDA_ERROR_INVALID_VALUE);
    const ptxvm_variable *variable = ptxvm_module_find_variable(found->loaded, name);
    if (!variable || strcmp(variable->type, kind == KNOWN_TEXREF ? "texref" : "surfref") != 0)
        return CUDA_ERROR_NOT_FOUND;
    *handle = (CUtexref)(uintptr_t)variable->address;
    return known_find(kind, variable->address) ? CUDA_SUCCESS : create(context, kind, variable->address, handle);
}

CUresult cuModuleGetTexRef(CUtexref *texture, CUmodule module, const char *name) {
    return get_declared(KNOWN_TEXREF, module, name, texture);
}

CUresult cuModuleGetSurfRef(CUsurfref *surface, CUmodule module, const char *name) {
    return get_declared(KNOWN_SURFREF, module, name, surface);
}

CUresult reference_find(KnownKind kind, CUtexref handle, bool are_arguments_valid, TextureObject **reference) {
    CUDA_TRY(context_check());
    *reference = known_find(kind, (uintptr_t)handle);
    return *reference && are_arguments_valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexRefCreate(CUtexref *texture) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    return texture ? create(context, KNOWN_TEXREF, 0, texture) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuTexRefDestroy(CUtexref texture) {
    TextureObject *reference = NULL;
    CUDA_TRY(reference_find(KNOWN_TEXREF, texture, true, &reference));
    return is_declared(reference) ? CUDA_ERROR_INVALID_VALUE : known_destroy(&reference->known);
}

/* Kernels see every reference of their module, so there is nothing to add to the launch. */
CUresult cuParamSetTexRef(CUfunction function, __attribute__((unused)) int unit, CUtexref texture) {
    TextureObject *reference = NULL;
    return reference_find(KNOWN_TEXREF, texture, function != NULL, &reference);
}

/* Launches that were queued before keep the descriptor that they were launched with. */
static CUresult publish(const TextureObject *reference, const char descriptor[PTXVM_TEXTURE_BYTES]) {
    Context *owner = reference->known.resource.owner;
    if (!is_declared(reference))
        return CUDA_SUCCESS;
    CUDA_TRY(streams_wait(owner));
    return result_take(ptxvm_memory_write(owner->device->vm, reference->known.number, descriptor, PTXVM_TEXTURE_BYTES));
}

/* What it is bound to may be gone or no longer fit, in a program that is about to bind it again. Until then a kernel
 * faults on it. */
CUresult reference_refresh(const TextureObject *reference) {
    char descriptor[PTXVM_TEXTURE_BYTES];
    if (!reference->is_bound)
        return CUDA_SUCCESS;
    if (object_encode(reference, descriptor) != CUDA_SUCCESS)
        memset(descriptor, 0, sizeof descriptor);
    return publish(reference, descriptor);
}

static CUresult bind(KnownKind kind, CUtexref handle, CUDA_RESOURCE_DESC resource) {
    TextureObject *reference = NULL;
    char descriptor[PTXVM_TEXTURE_BYTES];
    CUDA_TRY(reference_find(kind, handle, true, &reference));
    TextureObject bound = {{.kind = kind}, resource, reference->sampler};
    CUDA_TRY(object_encode(&bound, descriptor));
    reference->resource = resource;
    reference->is_bound = true;
    const Array *array = resource.resType == CU_RESOURCE_TYPE_ARRAY ? resource.res.array.hArray
                         : resource.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY
                             ? resource.res.mipmap.hMipmappedArray->levels
                             : NULL;
    reference->format = array ? array->shape.Format : resource.res.linear.format;
    reference->channels = array ? array->shape.NumChannels : resource.res.linear.numChannels;
    return publish(reference, descriptor);
}

CUresult cuTexRefSetArray(CUtexref texture, CUarray array, unsigned flags) {
    return flags > 1 ? CUDA_ERROR_INVALID_VALUE
                     : bind(KNOWN_TEXREF, texture, (CUDA_RESOURCE_DESC){.res.array = {array}});
}

CUresult cuSurfRefSetArray(CUsurfref surface, CUarray array, unsigned flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : bind(KNOWN_SURFREF, surface, (CUDA_RESOURCE_DESC){.res.array = {array}});
}

CUresult cuTexRefSetMipmappedArray(CUtexref texture, CUmipmappedArray mipmap, unsigned flags) {
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, .res.mipmap = {mipmap}};
    return flags > 1 ? CUDA_ERROR_INVALID_VALUE : bind(KNOWN_TEXREF, texture, resource);
}

CUresult cuTexRefSetAddress_v2(size_t *offset, CUtexref texture, CUdeviceptr address, size_t size) {
    TextureObject *reference = NULL;
    size_t skew = address % TEXTURE_ALIGNMENT;
    CUDA_TRY(reference_find(KNOWN_TEXREF, texture, (offset || !skew) && size <= SIZE_MAX - skew, &reference));
    if (offset)
        *offset = skew;
    if (!address) {
        reference->is_bound = false;
        return publish(reference, (const char[PTXVM_TEXTURE_BYTES]){0});
    }
    return bind(KNOWN_TEXREF, texture,
                (CUDA_RESOURCE_DESC){CU_RESOURCE_TYPE_LINEAR, .res.linear = {address - skew, reference->format,
                                                                             reference->channels, size + skew}});
}

CUresult cuTexRefSetAddress2D_v3(CUtexref texture, const CUDA_ARRAY_DESCRIPTOR *shape, CUdeviceptr address,
                                 size_t pitch) {
    if (!shape)
        return CUDA_ERROR_INVALID_VALUE;
    return bind(
        KNOWN_TEXREF, texture,
        (CUDA_RESOURCE_DESC){CU_RESOURCE_TYPE_PITCH2D, .res.pitch2D = {address, shape->Format, shape->NumChannels,
                                                                       shape->Width, shape->Height, pitch}});
}

/* Copies the handle or the address, which every kind of resource begins with. Pitched memory counts as linear. */
static CUresult get_bound(KnownKind kind, CUtexref handle, CUresourcetype type, void *answer) {
    TextureObject *reference = NULL;
    CUDA_TRY(reference_find(kind, handle, answer != NULL, &reference));
    CUresourcetype bound = reference->resource.resType;
    if (!reference->is_bound || (bound == CU_RESOURCE_TYPE_PITCH2D ? CU_RESOURCE_TYPE_LINEAR : bound) != type)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(answer, &reference->resource.res, sizeof(CUdeviceptr));
    return CUDA_SUCCESS;
}

CUresult cuTexRefGetArray(CUarray *array, CUtexref texture) {
    return get_bound(KNOWN_TEXREF, texture, CU_RESOURCE_TYPE_ARRAY, (void *)array);
}

CUresult cuSurfRefGetArray(CUarray *array, CUsurfref surface) {
    return get_bound(KNOWN_SURFREF, surface, CU_RESOURCE_TYPE_ARRAY, (void *)array);
}

CUresult cuTexRefGetMipmappedArray(CUmipmappedArray *mipmap, CUtexref texture) {
    return get_bound(KNOWN_TEXREF, texture, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY, (void *)mipmap);
}

CUresult cuTexRefGetAddress_v2(CUdeviceptr *address, CUtexref texture) {
    return get_bound(KNOWN_TEXREF, texture, CU_RESOURCE_TYPE_LINEAR, address);
}
