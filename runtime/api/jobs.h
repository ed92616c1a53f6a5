/* jobs.h: launches and transfers as jobs, for the host's streams and for those of kernels.
 * Each function checks its request and copies what it needs. The job is freed by the queue that it is submitted to. */
#pragma once

#include "runtime/api/transfer.h"

ptxvm_error *launch_job_new(const ptxvm_launch *request, Job **job);
ptxvm_error *transfer_job_new(Memory *memory, const Transfer *transfer, Job **job);
