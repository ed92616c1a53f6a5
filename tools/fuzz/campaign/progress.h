/* progress.h: tells how a campaign goes. Findings and the totals go to stdout, and the rest to stderr: as one line that
 * is redrawn on a terminal, and otherwise as a line now and then. */
#pragma once

#include "tools/fuzz/campaign/ledger.h"

typedef struct Progress {
    const Ledger *ledger;
    const Cause *last_told;
    double start, last_line;
    uint64_t cases_at_start;
    size_t finding_count;
    bool has_open_line;
} Progress;

Progress progress_start(const Ledger *ledger);
void progress_update(Progress *progress);
void progress_warn(Progress *progress, const char *message);
/* Writes coverage.txt, and prints the last lines. */
bool progress_finish(Task *task, Progress *progress);
/* Prints the last line, and returns the exit status. */
Status totals_print(uint64_t cases, size_t findings);
