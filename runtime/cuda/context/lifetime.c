/* lifetime.c: starts and ends contexts. A device's primary context is one object that starts and ends many times. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/cuda/context/context.h"
#include "runtime/cuda/stream/submit.h"

/* Held while a context starts or ends, which may wait for its work. */
static pthread_mutex_t lifetime_mutex = PTHREAD_MUTEX_INITIALIZER;
static Context primaries[DEVICE_LIMIT];
static Context *newest; /* of those created */
static unsigned live_counts[DEVICE_LIMIT];
static unsigned long long last_id;

static bool context_is_live(const Context *context) {
    return context->id && context->state != CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static void context_start(Context *context, CUdevice device) {
    if (!context->device)
        context->device = device_at(device);
    context_default_settings(context);
    context->id = ++last_id;
    context->state = CUDA_SUCCESS;
    live_counts[device]++;
}

static void context_end(Context *context) {
    if (!context_is_live(context))
        return;
    streams_close(context);
    resources_lock();
    context->state = CUDA_ERROR_CONTEXT_IS_DESTROYED;
    while (!LIST_EMPTY(&context->resources))
        resource_destroy(LIST_FIRST(&context->resources));
    resources_unlock();
    if (--live_counts[context->device->ordinal] == 0)
        device_clear(context->device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    CUDA_TRY(device_check(device));
    Context *primary = &primaries[device];
    CUDA_TRY(GIVE(context, primary));
    pthread_mutex_lock(&lifetime_mutex);
    primary->users++;
    if (!context_is_live(primary))
        context_start(primary, device);
    pthread_mutex_unlock(&lifetime_mutex);
    return CUDA_SUCCESS;
}

/* Gives up one use of a context, or all of them, and ends it if none is left. */
static CUresult context_release(Context *context, bool gives_up_all) {
    pthread_mutex_lock(&lifetime_mutex);
    bool has_users = context->users > 0;
    if (has_users)
        context->users = gives_up_all ? 0 : context->users - 1;
    if (context->users == 0)
        context_end(context);
    pthread_mutex_unlock(&lifetime_mutex);
    return has_users ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    CUDA_TRY(device_check(device));
    return context_release(&primaries[device], false);
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
    CUDA_TRY(device_check(device));
    pthread_mutex_lock(&lifetime_mutex);
    context_end(&primaries[device]);
    primaries[device].flags = 0;
    pthread_mutex_unlock(&lifetime_mutex);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active) {
    CUDA_TRY(device_check(device));
    CUDA_TRY(GIVE(flags, primaries[device].flags));
    return GIVE(is_active, context_is_live(&primaries[device]));
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags) {
    CUDA_TRY(device_check(device));
    if (!context_flags_are_valid(flags) || flags & CU_CTX_MAP_HOST)
        return CUDA_ERROR_INVALID_VALUE;
    primaries[device].flags = flags;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (!context || !context_flags_are_valid(flags))
        return CUDA_ERROR_INVALID_VALUE;
    Context *created = calloc(1, sizeof *created);
    if (!created || cuCtxPushCurrent_v2(created) != CUDA_SUCCESS) {
        free(created);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    created->flags = flags;
    created->users = 1;
    pthread_mutex_lock(&lifetime_mutex);
    context_start(created, device);
    created->older = newest;
    *context = newest = created;
    pthread_mutex_unlock(&lifetime_mutex);
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v3(CUcontext *context, const void *affinities, int count, unsigned flags, CUdevice device) {
    return affinities && count ? CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY : cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, const CUctxCreateParams *parameters, unsigned flags, CUdevice device) {
    CUctxCreateParams wanted = parameters ? *parameters : (CUctxCreateParams){0};
    if (wanted.cigParams)
        return result_unsupported("contexts that serve a graphics client");
    return cuCtxCreate_v3(context, wanted.execAffinityParams, wanted.numExecAffinityParams, flags, device);
}

static CUresult created_release(Context *context, bool gives_up_all) {
    CUDA_TRY(device_check_initialised());
    if (!context)
        return CUDA_ERROR_INVALID_VALUE;
    if (context == &primaries[context->device->ordinal])
        return CUDA_ERROR_INVALID_CONTEXT;
    CUDA_TRY(context_release(context, gives_up_all));
    return context == context_current() && !context_is_live(context) ? cuCtxPopCurrent_v2(NULL) : CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    return created_release(context, true);
}

CUresult cuCtxDetach(CUcontext context) {
    return created_release(context, false);
}

CUresult cuCtxAttach(CUcontext *context, unsigned flags) {
    if (!context || flags)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(context_enter(context));
    pthread_mutex_lock(&lifetime_mutex);
    (*context)->users++;
    pthread_mutex_unlock(&lifetime_mutex);
    return CUDA_SUCCESS;
}
