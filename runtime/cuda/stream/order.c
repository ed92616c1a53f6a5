/* order.c: the waits that nobody asks for: between the legacy stream and the blocking ones, and of a whole context. */
#include "runtime/cuda/stream/capture.h"

static void debt_note(Debts *debts, Debt *debt, Queue *queue) {
    if (debt->queue)
        return;
    debt->queue = queue;
    LIST_INSERT_HEAD(debts, debt, link);
}

static CUresult debt_settle(Debt *debt, Queue *waiter) {
    CUDA_TRY(queue_follow(waiter, debt->queue));
    debt->queue = NULL;
    LIST_REMOVE(debt, link);
    return CUDA_SUCCESS;
}

static CUresult debts_settle(Debts *debts, Queue *waiter) {
    while (!LIST_EMPTY(debts))
        CUDA_TRY(debt_settle(LIST_FIRST(debts), waiter));
    return CUDA_SUCCESS;
}

static CUresult stream_catch_up(Stream *stream, const Stream *leader, uint64_t *seen, uint64_t uses) {
    if (*seen != uses)
        CUDA_TRY(queue_follow(stream->queue, leader->queue));
    *seen = uses;
    return CUDA_SUCCESS;
}

CUresult stream_prepare(Stream *stream) {
    Streams *streams = stream->context->streams;
    if (stream == streams->legacy) {
        CUDA_TRY(capture_check_legacy_use(stream->context));
        CUDA_TRY(debts_settle(&streams->owed_to_legacy, stream->queue));
        streams->legacy_uses++;
    } else if (!(stream->flags & CU_STREAM_NON_BLOCKING)) {
        CUDA_TRY(stream_catch_up(stream, streams->legacy, &stream->legacy_seen, streams->legacy_uses));
        debt_note(&streams->owed_to_legacy, &stream->to_legacy, stream->queue);
    }
    debt_note(&streams->owed_to_context, &stream->to_context, stream->queue);
    return stream_catch_up(stream, streams->barrier, &stream->barrier_seen, streams->barrier_uses);
}

CUresult stream_bequeath(Stream *stream) {
    Streams *streams = stream->context->streams;
    if (stream->to_legacy.queue) {
        CUDA_TRY(debt_settle(&stream->to_legacy, streams->heir->queue));
        debt_note(&streams->owed_to_legacy, &streams->heir->to_legacy, streams->heir->queue);
    }
    return stream->to_context.queue ? debt_settle(&stream->to_context, streams->joiner->queue) : CUDA_SUCCESS;
}

CUresult streams_join(Streams *streams) {
    return debts_settle(&streams->owed_to_context, streams->joiner->queue);
}
