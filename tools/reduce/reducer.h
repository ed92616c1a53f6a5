/* reducer.h: shrinks PTX for as long as it stays valid and passes a test. The test sees only valid PTX. */
#pragma once

#include "tools/support/task.h"

typedef enum Answer { ANSWER_KEEP, ANSWER_DISCARD, ANSWER_STOP } Answer;

/* What it allocates from the task lasts for one candidate. */
typedef Answer CandidateTest(Task *task, void *context, const char *candidate);

/* `text` is valid and passes the test. Returns the last candidate that was kept, or the text. */
const char *ptx_reduce(Task *task, ptxvm_device *device, const char *text, CandidateTest *test, void *context);
