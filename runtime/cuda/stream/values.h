/* values.h: waits for a value in memory, and writes of one, in a stream's order. */
#pragma once

#include "runtime/cuda/stream/queue.h"

CUresult batch_check(const Context *context, const CUstreamBatchMemOpParams *operations, unsigned count,
                     unsigned flags);
/* The operations must have passed that check. */
CUresult batch_enqueue(Queue *queue, const CUstreamBatchMemOpParams *operations, unsigned count);
