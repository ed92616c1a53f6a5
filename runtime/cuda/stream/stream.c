/* stream.c: how streams are made, found and destroyed. */
#include "runtime/cuda/stream/stream.h"

#include <pthread.h>
#include <time.h>

#include "runtime/cuda/call/call.h"
#include "runtime/cuda/handle.h"
#include "runtime/cuda/stream/capture.h"
#include "runtime/cuda/stream/event.h"
#include "runtime/cuda/stream/host.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned long long last_id;

/* A thread's default stream in one context. */
typedef struct OwnStream {
    const Context *context;
    CUstream handle; /* goes stale when the context is reset */
    struct OwnStream *next;
} OwnStream;

static pthread_key_t own_streams;
static bool has_own_streams;

CUresult streams_lock(void) {
    CUDA_TRY(device_check_initialised());
    if (host_function_refuse() == CUDA_SUCCESS) {
        pthread_mutex_lock(&mutex);
        return CUDA_SUCCESS;
    }
    /* The holder may be waiting for room in the very stream that this host function holds up. */
    return pthread_mutex_timedlock(&mutex, &(struct timespec){time(NULL) + 2}) ? CUDA_ERROR_NOT_PERMITTED
                                                                               : CUDA_SUCCESS;
}

void streams_unlock(const bool *holds) {
    (void)holds;
    pthread_mutex_unlock(&mutex);
}

static void stream_free(Stream *stream) {
    capture_forget_stream(stream);
    LIST_REMOVE(stream, link);
    handle_close(stream->handle);
    queue_close(stream->queue);
    free(stream);
}

static CUresult stream_create(Context *context, unsigned flags, int priority, Stream **created) {
    Stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *stream = (Stream){handle_open(HANDLE_STREAM, stream), context, .flags = flags, .id = ++last_id};
    stream->attributes = attributes_default(priority);
    LIST_INSERT_HEAD(&context->streams->all, stream, link);
    CUresult result = queue_open(context, attributes_priority(&stream->attributes), &stream->queue);
    if (result != CUDA_SUCCESS || !stream->handle) {
        stream_free(stream);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *created = stream;
    return CUDA_SUCCESS;
}

static void streams_free(Context *context) {
    Streams *streams = context->streams;
    events_destroy(streams);
    for (Stream *stream = LIST_FIRST(&streams->all), *next = NULL; stream; stream = next) {
        next = LIST_NEXT(stream, link);
        stream_free(stream);
    }
    queues_release(&streams->queues);
    free(streams);
    context->streams = NULL;
}

CUresult streams_open(Context *context) {
    CUDA_TRY(context->state);
    if (context->streams)
        return CUDA_SUCCESS;
    Streams *streams = context->streams = calloc(1, sizeof *streams);
    if (!streams)
        return CUDA_ERROR_OUT_OF_MEMORY;
    TAILQ_INIT(&streams->queues.open);
    TAILQ_INIT(&streams->queues.closing);
    if (stream_create(context, CU_STREAM_DEFAULT, 0, &streams->legacy) ||
        stream_create(context, CU_STREAM_DEFAULT, 0, &streams->heir) ||
        stream_create(context, CU_STREAM_NON_BLOCKING, 0, &streams->joiner) ||
        stream_create(context, CU_STREAM_NON_BLOCKING, 0, &streams->barrier)) {
        streams_free(context);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_SUCCESS;
}

void streams_close(Context *context) {
    streams_wait(context);
    if (host_function_refuse() != CUDA_SUCCESS || streams_lock() != CUDA_SUCCESS)
        return;
    if (context->streams)
        streams_free(context);
    streams_unlock(NULL);
}

static CUresult stream_destroy(Stream *stream) {
    CUDA_TRY(stream_bequeath(stream));
    stream_free(stream);
    return CUDA_SUCCESS;
}

static void own_streams_destroy(void *list) {
    pthread_mutex_lock(&mutex);
    for (OwnStream *own = list, *next = NULL; own; own = next) {
        Stream *stream = handle_find(HANDLE_STREAM, own->handle);
        if (stream)
            stream_destroy(stream);
        next = own->next;
        free(own);
    }
    pthread_mutex_unlock(&mutex);
}

static OwnStream *own_stream_entry(const Context *context) {
    if (!has_own_streams && pthread_key_create(&own_streams, own_streams_destroy) != 0)
        return NULL;
    has_own_streams = true;
    OwnStream *first = pthread_getspecific(own_streams);
    for (OwnStream *own = first; own; own = own->next)
        if (own->context == context)
            return own;
    OwnStream *own = malloc(sizeof *own);
    if (!own || pthread_setspecific(own_streams, own) != 0) {
        free(own);
        return NULL;
    }
    *own = (OwnStream){context, .next = first};
    return own;
}

static CUresult own_stream_find(Context *context, Stream **stream) {
    OwnStream *own = own_stream_entry(context);
    if (!own)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *stream = handle_find(HANDLE_STREAM, own->handle);
    if (!*stream)
        CUDA_TRY(stream_create(context, CU_STREAM_DEFAULT, 0, stream));
    own->handle = (*stream)->handle;
    return CUDA_SUCCESS;
}

CUresult stream_find(CUstream handle, Stream **stream) {
    CUDA_TRY(host_function_refuse());
    if ((uintptr_t)handle > (uintptr_t)CU_STREAM_PER_THREAD) {
        *stream = handle_find(HANDLE_STREAM, handle);
        return *stream ? (*stream)->context->state : CUDA_ERROR_INVALID_HANDLE;
    }
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    CUDA_TRY(streams_open(context));
    if (handle == CU_STREAM_PER_THREAD || (!handle && ptxvm_call_is_per_thread()))
        return own_stream_find(context, stream);
    *stream = context->streams->legacy;
    return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
    return cuStreamCreateWithPriority(handle, flags, 0);
}

CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority) {
    Context *context = NULL;
    Stream *stream = NULL;
    CUDA_TRY(context_enter(&context));
    if (!handle || flags > CU_STREAM_NON_BLOCKING)
        return CUDA_ERROR_INVALID_VALUE;
    LOCK_STREAMS();
    CUDA_TRY(streams_open(context));
    CUDA_TRY(stream_create(context, flags, priority, &stream));
    *handle = stream->handle;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream handle) {
    LOCK_STREAMS();
    Stream *stream = handle_find(HANDLE_STREAM, handle);
    if (!stream)
        return CUDA_ERROR_INVALID_HANDLE;
    CUDA_TRY(stream->context->state);
    return stream_destroy(stream);
}
