#include "tools/trace/rows.h"

#include <stdlib.h>

/* Room for as many rows again, so that fitting them costs a constant time for each. */
static size_t rows_capacity(const Rows *rows) {
    return 2 * rows->limit;
}

bool rows_open(Task *task, Rows *rows, size_t limit, uint64_t kept_passes) {
    *rows = (Rows){.limit = limit, .kept_passes = kept_passes < limit ? kept_passes : limit};
    rows->items = calloc(rows_capacity(rows), sizeof(Row));
    return rows->items || task_fail(task, STATUS_REJECTED, "there is no memory for %zu rows", limit);
}

static void row_free_lists(Row *row) {
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that row_make_gap then overwrites the pointers */
    free(row->waiting.items);
    free(row->ways.items);
    free(row->stack.items);
}

void rows_close(Rows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        row_free_lists(&rows->items[i]);
    free(rows->items);
    *rows = (Rows){0};
}

void tally_add(Tally *sum, Tally more) {
    sum->steps += more.steps;
    sum->active_lanes += more.active_lanes;
    sum->splits += more.splits;
    sum->joins += more.joins;
}

/* The latest row of a loop's run knows how long the run is, and tells the earlier ones. */
static void rows_count_passes(Rows *rows) {
    Passes latest[MOST_NESTED_LOOPS] = {0};
    for (size_t i = rows->count; i-- > 0;) {
        Nest *nest = &rows->items[i].nest;
        for (uint32_t level = 0; level < nest->count; level++) {
            if (nest->loops[level].run != latest[level].run)
                latest[level] = nest->loops[level];
            nest->loops[level].count = latest[level].count;
        }
    }
}

/* A single pass is not worth folding. */
static bool nest_is_foldable(const Nest *nest, uint64_t kept) {
    for (const Passes *passes = nest->loops; passes < nest->loops + nest->count; passes++)
        if (passes->count >= 2 * kept + 2 && passes->first > kept && passes->last + kept <= passes->count)
            return true;
    return false;
}

/* Keeps the loops that hold both. */
static void nest_extend(Nest *nest, const Nest *later) {
    uint32_t shared = 0;
    while (shared < nest->count && shared < later->count && nest->loops[shared].run == later->loops[shared].run) {
        nest->loops[shared].last = later->loops[shared].last;
        shared++;
    }
    nest->count = shared;
}

static void row_make_gap(Row *row, RowKind kind) {
    row_free_lists(row);
    *row = (Row){row->kind == ROW_CUT ? ROW_CUT : kind, row->number, row->tally, row->live, row->active, row->nest};
}

static void gap_extend(Row *gap, const Row *later) {
    if (later->kind == ROW_CUT)
        gap->kind = ROW_CUT;
    tally_add(&gap->tally, later->tally);
    gap->active |= later->active;
    nest_extend(&gap->nest, &later->nest);
}

static void rows_merge_gaps(Rows *rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const Row *row = &rows->items[i];
        if (count > 0 && row->kind != ROW_STEP && rows->items[count - 1].kind != ROW_STEP)
            gap_extend(&rows->items[count - 1], row);
        else
            rows->items[count++] = *row;
    }
    rows->count = count;
}

static void rows_fold(Rows *rows) {
    for (size_t i = 0; i < rows->count; i++)
        if (nest_is_foldable(&rows->items[i].nest, rows->kept_passes))
            row_make_gap(&rows->items[i], ROW_FOLD);
    rows_merge_gaps(rows);
}

static void rows_cut(Rows *rows) {
    size_t head = rows->limit / 2, tail = rows->limit - head - 1;
    for (size_t i = head; i < rows->count - tail; i++)
        row_make_gap(&rows->items[i], ROW_CUT);
    rows_merge_gaps(rows);
}

void rows_fit(Rows *rows) {
    rows_count_passes(rows);
    rows_fold(rows);
    while (rows->count > rows->limit && rows->kept_passes > 1) {
        rows->kept_passes -= (rows->kept_passes + 3) / 4;
        rows_fold(rows);
    }
    if (rows->count > rows->limit)
        rows_cut(rows);
}

void rows_add(Rows *rows, const Row *row) {
    if (rows->count == rows_capacity(rows))
        rows_fit(rows);
    rows->items[rows->count++] = *row;
}
