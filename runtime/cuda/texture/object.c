/* Texture and surface objects. */
#include "runtime/cuda/texture/object.h"

#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/result.h"

#include <stdlib.h>

static void destroy_object(Resource *resource) {
    Known *known = (Known *)resource;
    known_remove(known);
    ptxvm_error_free(ptxvm_memory_free(resource->owner->device->vm, known->number));
    free(known);
}

static CUresult create(const TextureObject *wanted, uint64_t *handle) {
    Context *context = NULL;
    char descriptor[PTXVM_TEXTURE_BYTES];
    CUDA_TRY(context_enter(&context));
    CUDA_TRY(object_encode(wanted, descriptor));
    TextureObject *made = malloc(sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *made = *wanted;
    made->known.resource.destroy = destroy_object;
    const char *name = wanted->known.kind == KNOWN_TEXTURE ? "texture object" : "surface object";
    CUresult result =
        result_take(ptxvm_memory_alloc(context->device->vm, sizeof descriptor, name, &made->known.number));
    if (result != CUDA_SUCCESS) {
        free(made);
        return result;
    }
    CUDA_TRY(known_adopt(context, &made->known));
    *handle = made->known.number;
    return result_take(ptxvm_memory_write(context->device->vm, *handle, descriptor, sizeof descriptor));
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *sampler,
                           const CUDA_RESOURCE_VIEW_DESC *view) {
    if (!texture || !resource || !sampler)
        return CUDA_ERROR_INVALID_VALUE;
    TextureObject wanted = {{.kind = KNOWN_TEXTURE}, *resource, *sampler, .has_view = view != NULL};
    if (view)
        wanted.view = *view;
    return create(&wanted, texture);
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    if (!surface || !resource)
        return CUDA_ERROR_INVALID_VALUE;
    return create(&(TextureObject){{.kind = KNOWN_SURFACE}, *resource}, surface);
}

/* `answer` is where the call is to put its answer. */
static CUresult find(KnownKind kind, uint64_t handle, const void *answer, TextureObject **object) {
    CUDA_TRY(context_check());
    *object = known_find(kind, handle);
    return *object && answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static CUresult destroy(KnownKind kind, uint64_t handle) {
    TextureObject *object = NULL;
    if (!handle)
        return context_check();
    CUDA_TRY(find(kind, handle, &handle, &object));
    return known_destroy(&object->known);
}

CUresult cuTexObjectDestroy(CUtexObject texture) {
    return destroy(KNOWN_TEXTURE, texture);
}

CUresult cuSurfObjectDestroy(CUsurfObject surface) {
    return destroy(KNOWN_SURFACE, surface);
}

static CUresult get_resource(KnownKind kind, uint64_t handle, CUDA_RESOURCE_DESC *resource) {
    TextureObject *object = NULL;
    CUDA_TRY(find(kind, handle, resource, &object));
    *resource = object->resource;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUtexObject texture) {
    return get_resource(KNOWN_TEXTURE, texture, resource);
}

CUresult cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC *resource, CUsurfObject surface) {
    return get_resource(KNOWN_SURFACE, surface, resource);
}

CUresult cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC *sampler, CUtexObject texture) {
    TextureObject *object = NULL;
    CUDA_TRY(find(KNOWN_TEXTURE, texture, sampler, &object));
    *sampler = object->sampler;
    return CUDA_SUCCESS;
}

CUresult cuTexObjectGetResourceViewDesc(CUDA_RESOURCE_VIEW_DESC *view, CUtexObject texture) {
    TextureObject *object = NULL;
    CUDA_TRY(find(KNOWN_TEXTURE, texture, view, &object));
    if (!object->has_view)
        return CUDA_ERROR_INVALID_VALUE;
    *view = object->view;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t *width, CUarray_format format, unsigned channels, CUdevice device) {
    Format decoded;
    CUDA_TRY(cuDeviceGet(&device, device));
    CUDA_TRY(width ? format_decode(format, channels, &decoded) : CUDA_ERROR_INVALID_VALUE);
    *width = MOST_BUFFER_TEXELS;
    return CUDA_SUCCESS;
}
