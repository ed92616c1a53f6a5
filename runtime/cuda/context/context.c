#include "runtime/cuda/context/context.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/cuda/stream/submit.h"

enum { STACK_LIMIT = 64, CONTEXT_FLAG_MASK = 0xff };

static pthread_mutex_t resource_mutex = PTHREAD_MUTEX_INITIALIZER;
static Context *newest;

static _Thread_local struct {
    Context *entries[STACK_LIMIT];
    unsigned depth;
} stack;

void resources_lock(void) {
    pthread_mutex_lock(&resource_mutex);
}

void resources_unlock(void) {
    pthread_mutex_unlock(&resource_mutex);
}

void resource_adopt(Context *owner, Resource *resource) {
    resource->owner = owner;
    LIST_INSERT_HEAD(&owner->resources, resource, link);
}

void resource_destroy(Resource *resource) {
    LIST_REMOVE(resource, link);
    resource->destroy(resource);
}

Context *context_current(void) {
    return stack.depth ? stack.entries[stack.depth - 1] : NULL;
}

CUresult context_enter(Context **context) {
    *context = context_current();
    if (*context)
        return (*context)->state;
    return device_count() ? CUDA_ERROR_INVALID_CONTEXT : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult context_check(void) {
    Context *context = NULL;
    return context_enter(&context);
}

void context_fail(Context *context, CUresult fault) {
    CUresult healthy = CUDA_SUCCESS;
    atomic_compare_exchange_strong(&context->state, &healthy, fault);
}

/* Needs the resource lock. */
static void context_retire(Context *context) {
    context->state = CUDA_ERROR_CONTEXT_IS_DESTROYED;
    while (!LIST_EMPTY(&context->resources))
        resource_destroy(LIST_FIRST(&context->resources));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    Device *owner = device_at(device);
    resources_lock();
    if (!owner->primary)
        owner->primary = calloc(1, sizeof *owner->primary);
    if (owner->primary && owner->primary_users++ == 0) {
        owner->primary->device = owner;
        owner->primary->state = CUDA_SUCCESS;
    }
    *context = owner->primary;
    resources_unlock();
    return *context ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    CUDA_TRY(device_check(device));
    Device *owner = device_at(device);
    resources_lock();
    bool is_retained = owner->primary_users > 0;
    if (owner->primary_users == 1) {
        resources_unlock();
        streams_close(owner->primary);
        resources_lock();
    }
    if (is_retained && --owner->primary_users == 0)
        context_retire(owner->primary);
    resources_unlock();
    return is_retained ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (!context || flags > CONTEXT_FLAG_MASK)
        return CUDA_ERROR_INVALID_VALUE;
    Context *created = stack.depth < STACK_LIMIT ? calloc(1, sizeof *created) : NULL;
    if (!created)
        return CUDA_ERROR_OUT_OF_MEMORY;
    resources_lock();
    created->device = device_at(device);
    created->older = newest;
    newest = created;
    resources_unlock();
    *context = created;
    return cuCtxPushCurrent_v2(created);
}

CUresult cuCtxCreate_v4(CUcontext *context, const void *parameters, unsigned flags, CUdevice device) {
    const struct {
        const void *affinities;
        int affinity_count;
        const void *graphics;
    } *wanted = parameters;
    if (wanted && (wanted->affinity_count != 0 || wanted->graphics))
        return result_unsupported("contexts with an execution affinity or a graphics client");
    return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    CUDA_TRY(device_check_initialised());
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    if (context == context->device->primary || context->state == CUDA_ERROR_CONTEXT_IS_DESTROYED)
        return CUDA_ERROR_INVALID_CONTEXT;
    streams_close(context);
    resources_lock();
    context_retire(context);
    resources_unlock();
    return context == context_current() ? cuCtxPopCurrent_v2(NULL) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    CUDA_TRY(device_check_initialised());
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    *context = context_current();
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    CUDA_TRY(device_check_initialised());
    if (stack.depth > 0)
        stack.depth--;
    return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
    CUDA_TRY(device_check_initialised());
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    if (stack.depth == STACK_LIMIT)
        return CUDA_ERROR_OUT_OF_MEMORY;
    stack.entries[stack.depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
    CUDA_TRY(device_check_initialised());
    if (stack.depth == 0)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (context)
        *context = context_current();
    stack.depth--;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    return streams_synchronize(context);
}
