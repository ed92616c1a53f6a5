#include "runtime/cuda/context/context.h"

#include <pthread.h>

#include "runtime/cuda/stream/submit.h"

enum { STACK_LIMIT = 64 };

static pthread_mutex_t resource_mutex = PTHREAD_MUTEX_INITIALIZER;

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

CUresult context_choose(CUcontext handle, Context **context) {
    *context = handle ? handle : context_current();
    CUDA_TRY(device_check_initialised());
    return *context ? (*context)->state : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult context_enter(Context **context) {
    return context_choose(NULL, context);
}

CUresult context_check(void) {
    Context *context = NULL;
    return context_enter(&context);
}

void context_fail(Context *context, CUresult fault) {
    CUresult healthy = CUDA_SUCCESS;
    atomic_compare_exchange_strong(&context->state, &healthy, fault);
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    CUDA_TRY(device_check_initialised());
    return GIVE(context, context_current());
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

CUresult cuCtxSynchronize_v2(CUcontext handle) {
    Context *context = NULL;
    CUDA_TRY(context_choose(handle, &context));
    return streams_synchronize(context);
}

CUresult cuCtxSynchronize(void) {
    return cuCtxSynchronize_v2(NULL);
}
