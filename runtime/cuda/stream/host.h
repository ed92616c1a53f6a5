/* host.h: the program's own functions in a stream. What kernels printed before is written before one is called. */
#pragma once

#include "runtime/cuda/stream/queue.h"

CUresult host_function_enqueue(Queue *queue, const Work *work);
/* Whether this thread is inside one, where calls on streams are not permitted. */
bool host_function_is_running(void);
