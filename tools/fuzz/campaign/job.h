/* job.h: runs one case, from making its tests to writing its findings. */
#pragma once

#include "tools/fuzz/campaign/ledger.h"

typedef struct Job {
    Bench bench;
    Ledger *ledger;
    double deadline; /* of the campaign; a case that is under way gets a little longer */
} Job;

bool job_run_case(Task *task, Job *job, uint64_t number);
/* Closes a case that killed an earlier job. Where the subject ran in that process, the case is a finding. */
bool job_bury_case(Task *task, Job *job, uint64_t number, const char *ending);
