/* properties.c: what a program can ask about a stream, and set on it. */
#include "runtime/cuda/stream/capture.h"

/* For a call that answers in `answer`. */
static CUresult stream_ask(CUstream handle, const void *answer, Stream **stream) {
    CUDA_TRY(stream_find(handle, stream));
    return answer ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* For the questions that a GPU's driver does not answer during a capture. */
static CUresult stream_ask_uncaptured(CUstream handle, const void *answer, Stream **stream) {
    CUDA_TRY(stream_ask(handle, answer, stream));
    return (*stream)->capturing ? capture_refuse(*stream, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) : CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
    CUDA_TRY(context_check());
    if (least)
        *least = PRIORITY_LEAST;
    if (greatest)
        *greatest = PRIORITY_GREATEST;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_ask(handle, priority, &stream));
    *priority = attributes_priority(&stream->attributes);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream handle, unsigned *flags) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_ask_uncaptured(handle, flags, &stream));
    *flags = stream->flags;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream handle, unsigned long long *id) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_ask_uncaptured(handle, id, &stream));
    *id = stream->id;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetDevice(CUstream handle, CUdevice *device) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_ask_uncaptured(handle, device, &stream));
    *device = stream->context->device->ordinal;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext *context) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_ask(handle, context, &stream));
    *context = stream->context;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx_v2(CUstream handle, CUcontext *context, void **green_context) {
    if (green_context)
        *green_context = NULL;
    return cuStreamGetCtx(handle, context || !green_context ? context : &(CUcontext){NULL});
}

CUresult cuStreamGetGreenCtx(CUstream handle, void **green_context) {
    return cuStreamGetCtx_v2(handle, NULL, green_context);
}

CUresult cuStreamGetAttribute(CUstream handle, CUlaunchAttributeID id, CUlaunchAttributeValue *value) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    return attributes_get(&stream->attributes, OF_STREAM, id, value);
}

CUresult cuStreamSetAttribute(CUstream handle, CUlaunchAttributeID id, const CUlaunchAttributeValue *value) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    return attributes_set(&stream->attributes, OF_STREAM, id, value);
}

CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
    LOCK_STREAMS();
    Stream *target = NULL, *source = NULL;
    CUDA_TRY(stream_find(to, &target));
    CUDA_TRY(stream_find(from, &source));
    if (target->context != source->context)
        return CUDA_ERROR_INVALID_VALUE;
    target->attributes = source->attributes;
    return CUDA_SUCCESS;
}
