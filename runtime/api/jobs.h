/* jobs.h: launches and transfers as jobs, for the host's streams and for those of kernels.
 * Each function checks its request and copies what it needs. The job is freed by the queue that it is submitted to. */
#pragma once

#include "runtime/api/transfer.h"

ptxvm_error *launch_job_new(const ptxvm_launch *request, Job **job);
/* The device runtime's state for a launch, made at the first call. NULL if the host has no memory. */
struct Nest *launch_job_nest(Job *job);
/* For ptxvm_stream_claim. NULL if the host has no memory. */
Job *claim_job_new(Machine *machine, ptxvm_address address);
ptxvm_error *transfer_job_new(Machine *machine, const Transfer *transfer, Job **job);
