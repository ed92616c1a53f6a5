/* host.h: the program's own functions in a stream. What kernels printed before is written before one is called. */
#pragma once

#include "runtime/cuda/stream/queue.h"

CUresult host_function_enqueue(Queue *queue, const Work *work);
/* CUDA_ERROR_NOT_PERMITTED if this thread is inside one, where it may neither queue work nor wait. */
CUresult host_function_refuse(void);
