/* rows.h: the rows of a trace, in a fixed amount of memory however long the run is.
 *
 * A row is one step, or a gap that stands for many. To make room, the middle passes of each loop are folded into a gap;
 * then fewer passes are kept at the loops' ends; and when one is still too many, the middle of the run is cut.
 * - Every step is in exactly one row, in order, and no two gaps are neighbours.
 * - The first step and the last always have rows of their own. */
#pragma once

#include "ptxvm_debug.h"
#include "tools/support/task.h"

enum {
    MOST_NESTED_LOOPS = 8, /* counted through calls; those further in are cut rather than folded */
    MOST_STACK_ENTRIES = 16,
    LEAST_ROWS = 3,
};

/* Where a row is in one run of a loop. Passes count from 1. */
typedef struct Passes {
    const ptxvm_instruction *header;
    uint64_t run;         /* the step that entered the loop */
    uint64_t first, last; /* they differ only in a gap */
    uint64_t count;       /* in the whole run; final only after rows_fit */
} Passes;

typedef struct Nest {
    uint32_t count;
    Passes loops[MOST_NESTED_LOOPS]; /* outermost first */
} Nest;

typedef struct PathList {
    uint32_t count;
    ptxvm_path *items; /* from malloc */
} PathList;

typedef struct JoinList {
    uint32_t count, omitted;
    ptxvm_join *items; /* from malloc; innermost first */
} JoinList;

typedef struct Tally {
    uint64_t steps, active_lanes, splits, joins;
} Tally;

typedef enum RowKind { ROW_STEP, ROW_FOLD, ROW_CUT } RowKind;

typedef struct Row {
    RowKind kind;
    uint64_t number; /* of its first step, counting the warp's from 1 */
    Tally tally;
    uint32_t live;   /* the lanes that had not exited before it */
    uint32_t active; /* in a gap, those that were active at any time */
    Nest nest;
    /* Only in a step: */
    const ptxvm_instruction *instruction;
    uint64_t position; /* in the whole launch */
    uint32_t passing, depth;
    uint32_t joined;  /* active lanes that have just been apart from the rest */
    PathList waiting; /* where the other live lanes are */
    PathList ways;    /* where its lanes went, if they split */
    JoinList stack;
} Row;

typedef struct Rows {
    Row *items;
    size_t count, limit;
    uint64_t kept_passes; /* at each end of a loop */
} Rows;

bool rows_open(Task *task, Rows *rows, size_t limit, uint64_t kept_passes);
void rows_close(Rows *rows);
/* Takes over the row's lists. */
void rows_add(Rows *rows, const Row *row);
/* Leaves at most `limit` rows. */
void rows_fit(Rows *rows);

void tally_add(Tally *sum, Tally more);
