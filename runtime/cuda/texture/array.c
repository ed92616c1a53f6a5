#include "runtime/cuda/texture/array.h"

#include "runtime/cuda/result.h"
#include "runtime/cuda/stream/submit.h"

#include <stdlib.h>
#include <sys/param.h>

CUresult array_check(CUarray array) {
    return known_find(KNOWN_ARRAY, (uintptr_t)array) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult mipmap_check(CUmipmappedArray mipmap) {
    return known_find(KNOWN_MIPMAP, (uintptr_t)mipmap) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

ptxvm_extent array_extent(const Array *array) {
    return (ptxvm_extent){array->shape.Width * array->format.size, MAX(array->shape.Height, 1),
                          MAX(array->shape.Depth, 1)};
}

static bool holds(uint64_t whole, uint64_t origin, uint64_t extent) {
    return origin <= whole && extent <= whole - origin;
}

CUresult array_rows(CUarray array, const size_t origin[3], ptxvm_extent extent, ptxvm_rows *rows) {
    CUDA_TRY(array_check(array));
    ptxvm_extent whole = array_extent(array);
    if (!holds(whole.width, origin[0], extent.width) || !holds(whole.height, origin[1], extent.height) ||
        !holds(whole.depth, origin[2], extent.depth))
        return CUDA_ERROR_INVALID_VALUE;
    *rows = (ptxvm_rows){.address = array->address + (origin[2] * whole.height + origin[1]) * whole.width + origin[0],
                         .row_pitch = whole.width,
                         .slice_pitch = whole.width * whole.height};
    return CUDA_SUCCESS;
}

static CUresult open_array(Context *context, const CUDA_ARRAY3D_DESCRIPTOR *shape, Array *array) {
    *array = (Array){{{.owner = context}, KNOWN_ARRAY, (uintptr_t)array}, *shape};
    CUDA_TRY(format_decode(shape->Format, shape->NumChannels, &array->format));
    ptxvm_extent whole = array_extent(array);
    return result_take(ptxvm_memory_alloc(context->device->vm, whole.width * whole.height * whole.depth, "CUDA array",
                                          &array->address));
}

static void close_array(Array *array) {
    known_remove(&array->known);
    if (array->address)
        ptxvm_error_free(ptxvm_memory_free(array->known.resource.owner->device->vm, array->address));
}

static void destroy_array(Resource *resource) {
    close_array((Array *)resource);
    free(resource);
}

static CUresult begin_creation(const void *handle, const CUDA_ARRAY3D_DESCRIPTOR *shape, bool is_mipmapped,
                               Context **context) {
    CUDA_TRY(context_enter(context));
    CUDA_TRY(handle && shape ? shape_check(shape, is_mipmapped) : CUDA_ERROR_INVALID_VALUE);
    return capture_check_unsafe_call();
}

CUresult cuArray3DCreate_v2(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    Context *context = NULL;
    CUDA_TRY(begin_creation(array, shape, false, &context));
    Array *made = malloc(sizeof *made);
    CUresult result = made ? open_array(context, shape, made) : CUDA_ERROR_OUT_OF_MEMORY;
    if (result != CUDA_SUCCESS) {
        free(made);
        return result;
    }
    made->known.resource.destroy = destroy_array;
    CUDA_TRY(known_adopt(context, &made->known));
    *array = made;
    return CUDA_SUCCESS;
}

CUresult cuArrayCreate_v2(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *shape) {
    return cuArray3DCreate_v2(
        array,
        shape ? &(CUDA_ARRAY3D_DESCRIPTOR){shape->Width, shape->Height, 0, shape->Format, shape->NumChannels} : NULL);
}

CUresult cuArray3DGetDescriptor_v2(CUDA_ARRAY3D_DESCRIPTOR *shape, CUarray array) {
    CUDA_TRY(context_check());
    CUDA_TRY(shape ? array_check(array) : CUDA_ERROR_INVALID_VALUE);
    *shape = array->shape;
    return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor_v2(CUDA_ARRAY_DESCRIPTOR *shape, CUarray array) {
    CUDA_ARRAY3D_DESCRIPTOR whole;
    CUDA_TRY(cuArray3DGetDescriptor_v2(&whole, array));
    if (!shape || whole.Depth)
        return CUDA_ERROR_INVALID_VALUE;
    *shape = (CUDA_ARRAY_DESCRIPTOR){whole.Width, whole.Height, whole.Format, whole.NumChannels};
    return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array) {
    CUDA_TRY(context_check());
    CUDA_TRY(array_check(array));
    CUDA_TRY(capture_check_unsafe_call());
    return array->is_level ? CUDA_SUCCESS : known_destroy(&array->known);
}

static void destroy_mipmap(Resource *resource) {
    Mipmap *mipmap = (Mipmap *)resource;
    for (uint32_t i = 0; i < mipmap->level_count; i++)
        close_array(&mipmap->levels[i]);
    known_remove(&mipmap->known);
    free(mipmap);
}

/* False if it is the last level. */
static bool halve(CUDA_ARRAY3D_DESCRIPTOR *shape) {
    size_t *sides[] = {&shape->Width, &shape->Height, &shape->Depth};
    bool has_shrunk = false;
    for (size_t i = 0; i < (shape_has_layers(shape) ? 2 : 3); i++) {
        has_shrunk |= *sides[i] > 1;
        *sides[i] = *sides[i] > 1 ? *sides[i] / 2 : *sides[i];
    }
    return has_shrunk;
}

/* Needs the resource lock. */
static CUresult open_levels(Context *context, CUDA_ARRAY3D_DESCRIPTOR shape, unsigned count, Mipmap *mipmap) {
    do {
        Array *level = &mipmap->levels[mipmap->level_count++];
        CUDA_TRY(open_array(context, &shape, level));
        level->is_level = true;
        if (!known_add(&level->known))
            return CUDA_ERROR_OUT_OF_MEMORY;
    } while (mipmap->level_count < count && halve(&shape));
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape, unsigned levels) {
    Context *context = NULL;
    CUDA_TRY(begin_creation(mipmap, shape, true, &context));
    Mipmap *made = calloc(1, sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    made->known = (Known){{.destroy = destroy_mipmap}, KNOWN_MIPMAP, (uintptr_t)made};
    resources_lock();
    CUresult result = open_levels(context, *shape, levels, made);
    if (result != CUDA_SUCCESS)
        destroy_mipmap(&made->known.resource);
    resources_unlock();
    CUDA_TRY(result == CUDA_SUCCESS ? known_adopt(context, &made->known) : result);
    *mipmap = made;
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap, unsigned level) {
    CUDA_TRY(context_check());
    CUDA_TRY(mipmap_check(mipmap));
    if (!array || level >= mipmap->level_count)
        return CUDA_ERROR_INVALID_VALUE;
    *array = &mipmap->levels[level];
    return CUDA_SUCCESS;
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap) {
    CUDA_TRY(context_check());
    CUDA_TRY(mipmap_check(mipmap));
    CUDA_TRY(capture_check_unsafe_call());
    return known_destroy(&mipmap->known);
}
