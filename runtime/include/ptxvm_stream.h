/* ptxvm_stream.h: work that runs while the host goes on.
 *
 * A stream runs its work in order. Streams are independent, but for the events that they await.
 * - A call that queues work checks it and copies what it needs; its error means that nothing was queued. With some
 *   megabytes of work in its stream already, it first waits for half of that.
 * - Kernels in different streams all make progress, also on one host thread. So does work that nobody waits for.
 * - A thread that waits runs queued work itself, so a short launch and its wait cost no wake-up.
 * - After a kernel has faulted, its stream skips later launches, copies and fills. Calls and events still happen.
 */
#ifndef PTXVM_STREAM_H
#define PTXVM_STREAM_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ptxvm_stream ptxvm_stream;
typedef struct ptxvm_event ptxvm_event; /* one point in a stream's work */

/* Of the streams that have work ready, those with the lowest `priority` go first. */
PTXVM_API ptxvm_error *ptxvm_stream_create(ptxvm_device *device, int priority, ptxvm_stream **stream);
/* Returns at once; what is queued still runs. */
PTXVM_API void ptxvm_stream_destroy(ptxvm_stream *stream);

/* Called once, on any thread, as a kernel of the stream faults, and before any wait for that kernel returns. */
typedef void ptxvm_fault_fn(void *context, const ptxvm_error *error);
PTXVM_API void ptxvm_stream_on_fault(ptxvm_stream *stream, ptxvm_fault_fn *report, void *context);
/* Stops the stream's running kernel, and has it skip work as after a fault, with no report. Returns at once. */
PTXVM_API void ptxvm_stream_cancel(ptxvm_stream *stream);

/* `launch->progress` must be NULL. The kernel's module must stay loaded until it has run. */
PTXVM_API ptxvm_error *ptxvm_stream_launch(ptxvm_stream *stream, const ptxvm_launch *launch);

/* Rows of bytes, in the device's memory or the host's. */
typedef struct ptxvm_rows {
    ptxvm_address address; /* where `host` is NULL */
    void *host;            /* must stay valid until the work is done */
    uint64_t row_pitch, slice_pitch;
} ptxvm_rows;

typedef struct ptxvm_extent {
    uint64_t width; /* in bytes */
    uint64_t height, depth;
} ptxvm_extent;

PTXVM_API ptxvm_error *ptxvm_stream_copy(ptxvm_stream *stream, const ptxvm_rows *to, const ptxvm_rows *from,
                                         ptxvm_extent extent);
/* Repeats the low `value_size` bytes of `value`: 1, 2, 4 or 8. */
PTXVM_API ptxvm_error *ptxvm_stream_fill(ptxvm_stream *stream, const ptxvm_rows *to, ptxvm_extent extent,
                                         uint64_t value, uint32_t value_size);

/* Tells the checkers, if they are on, that an allocation's life begins or ends at this point. Any access to it that has
 * no order with that point is then a race. */
PTXVM_API ptxvm_error *ptxvm_stream_claim(ptxvm_stream *stream, ptxvm_address address);

/* The stream goes on when it returns. It may block without holding up other streams, but must not wait for this one. */
typedef void ptxvm_host_fn(void *context);
PTXVM_API ptxvm_error *ptxvm_stream_call(ptxvm_stream *stream, ptxvm_host_fn *call, void *context);
/* The same for housekeeping, such as a free. The checkers do not take it to tell the host that earlier work is done,
 * and a profile leaves it out. */
PTXVM_API ptxvm_error *ptxvm_stream_chore(ptxvm_stream *stream, ptxvm_host_fn *call, void *context);

/* Returns when all that was queued before is done; with the stream's fault, if it has one. */
PTXVM_API ptxvm_error *ptxvm_stream_wait(ptxvm_stream *stream);
PTXVM_API bool ptxvm_stream_is_idle(ptxvm_stream *stream);
/* Returns when all that was queued before is done, in each of the device's streams, destroyed ones too. */
PTXVM_API void ptxvm_device_wait(ptxvm_device *device);

/* An event that happens when all that is now queued is done. The caller releases it. */
PTXVM_API ptxvm_error *ptxvm_stream_mark(ptxvm_stream *stream, ptxvm_event **event);
/* What is queued from now on waits for the event, which may be another device's. It may be released at once. */
PTXVM_API ptxvm_error *ptxvm_stream_await(ptxvm_stream *stream, ptxvm_event *event);

PTXVM_API void ptxvm_event_retain(ptxvm_event *event);
PTXVM_API void ptxvm_event_release(ptxvm_event *event);
PTXVM_API void ptxvm_event_wait(ptxvm_event *event);
PTXVM_API bool ptxvm_event_has_happened(ptxvm_event *event);
/* When it happened, in nanoseconds from an arbitrary start; 0 until then. */
PTXVM_API uint64_t ptxvm_event_time(ptxvm_event *event);

#ifdef __cplusplus
}
#endif
#endif
