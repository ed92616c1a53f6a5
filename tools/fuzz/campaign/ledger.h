/* ledger.h: a campaign's folder, and what it says has been done.
 * - Each run appends whole lines to a journal of its own, so `kill -9` loses only the cases under way, which are run
 *   again, and copying one campaign's folder over another merges them.
 * - Jobs learn of each other's findings by reading that journal. Each has its own copy of the ledger. */
#pragma once

#include <sys/types.h>

#include "tools/fuzz/campaign/causes.h"
#include "tools/fuzz/campaign/plan.h"

typedef struct Tally {
    uint64_t tests, unjudged, repeats; /* a repeat is a test that failed, or would have, for a known cause */
} Tally;

typedef struct Ledger {
    Task *task;
    const Plan *plan;
    const char *findings, *scratch, *journal_path;
    int journal, lock;
    off_t offset; /* up to which the journal has been read */

    uint64_t *earlier; /* the cases that earlier runs finished, sorted */
    size_t earlier_count;
    uint64_t cases; /* finished in this shard, then and now */
    Tally tally;    /* of this run */
    Causes causes;
    Coverage *coverage;
} Ledger;

/* Makes the folder, or reads it. The ledger keeps allocating from the task. Call ledger_close in either case. */
bool ledger_open(Task *task, const Plan *plan, Ledger *ledger);
void ledger_close(Ledger *ledger);
/* Reads what has been appended to this run's journal. */
void ledger_refresh(Ledger *ledger);
bool ledger_has_case(const Ledger *ledger, uint64_t number);

/* Also records the forms that the case covered first. */
bool ledger_record_case(Task *task, Ledger *ledger, uint64_t number, Tally tally);
/* Says that these traits lead to the finding of that name. */
bool ledger_record_cause(Task *task, Ledger *ledger, const char *name, const char *traits);

/* Between these, no other job of the run adds a finding. */
void ledger_lock(Ledger *ledger);
void ledger_unlock(Ledger *ledger);
