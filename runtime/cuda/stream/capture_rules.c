/* capture_rules.c: the calls that a capture forbids. */
#include "runtime/cuda/stream/capture_state.h"

static _Thread_local CUstreamCaptureMode thread_mode;

CUresult capture_refuse(Stream *stream, CUresult error) {
    stream->capturing->capture->is_invalidated = true;
    return error;
}

CUresult capture_spoil(CUstream handle, CUresult error) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    return stream_find(handle, &stream) == CUDA_SUCCESS && stream->capturing ? capture_refuse(stream, error) : error;
}

CUresult capture_event_error(const Frontier *frontier) {
    return capture_of(frontier) ? CUDA_ERROR_CAPTURED_EVENT : CUDA_ERROR_INVALID_VALUE;
}

CUresult capture_refuse_event(const Frontier *frontier) {
    Capture *capture = capture_of(frontier);
    if (capture)
        capture->is_invalidated = true;
    return capture_event_error(frontier);
}

CUresult capture_check_graph_use(CUgraph graph) {
    CUresult result = CUDA_SUCCESS;
    Capture *capture = NULL;
    LIST_FOREACH (capture, &captures, link)
        if (capture->graph == graph)
            result = capture_refuse(capture->origin, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return result;
}

bool capture_involves(const Capture *capture, const Context *context, bool only_blocking) {
    const Capturing *member = NULL;
    LIST_FOREACH (member, &capture->members, link)
        if (member->stream->context == context && !(only_blocking && (member->stream->flags & CU_STREAM_NON_BLOCKING)))
            return true;
    return false;
}

static CUresult captures_refuse_in(const Context *context, bool only_blocking, CUresult error) {
    CUresult result = CUDA_SUCCESS;
    Capture *capture = NULL;
    LIST_FOREACH (capture, &captures, link)
        if (capture_involves(capture, context, only_blocking))
            result = capture_refuse(capture->origin, error);
    return result;
}

CUresult capture_check_legacy_use(const Context *context) {
    return captures_refuse_in(context, true, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
}

CUresult capture_check_context_wait(const Context *context) {
    LOCK_STREAMS();
    return captures_refuse_in(context, false, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
}

static bool capture_forbids_unsafe_calls(const Capture *capture) {
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return false;
    return pthread_equal(capture->thread, pthread_self()) ||
           (thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

CUresult captures_check_unsafe(void) {
    CUresult result = CUDA_SUCCESS;
    Capture *capture = NULL;
    LIST_FOREACH (capture, &captures, link)
        if (capture_forbids_unsafe_calls(capture))
            result = capture_refuse(capture->origin, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return result;
}

CUresult capture_check_unsafe_call(void) {
    LOCK_STREAMS();
    return captures_check_unsafe();
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
    CUDA_TRY(device_check_initialised());
    if (!mode || *mode > CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_ERROR_INVALID_VALUE;
    CUstreamCaptureMode previous = thread_mode;
    thread_mode = *mode;
    *mode = previous;
    return CUDA_SUCCESS;
}
