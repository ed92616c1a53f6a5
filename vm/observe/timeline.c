#include "vm/observe/timeline.h"

#include "vm/exec/peek.h"
#include "vm/exec/rows.h"
#include "vm/observe/footprint.h"
#include "vm/sched/host.h"

#include <stdlib.h>

enum {
    CLOCK_STEPS = 1 << 11,    /* between looks at the clock */
    CHECKPOINT_NS = 15000000, /* of running between checkpoints, which bounds the replay after a step back */
    CHECKPOINT_SHARE = 4,     /* checkpoints that are slow take at most one part in this of the time */
};

typedef struct Record {
    uint64_t position;
    Input input;
} Record;

/* ---- Watching the steps ---- */

static void before_write(Observer *observer, uint64_t address, uint64_t size) {
    history_note_write(&((Timeline *)observer)->history, address, size);
}

/* An access that passes its checks is aligned, and so lies in one line. */
static void note_store(Timeline *timeline, const Exec *exec, const Op *op) {
    Touch touches[MOST_TOUCHES];
    if (op->mnemonic->mods.space > SPACE_GLOBAL || !op_touches(op, touches))
        return;
    const Frame *frame = exec_frame(exec);
    const Operand *address = touches[0].address;
    SlotRef base = address->kind == OPERAND_REGISTER ? frame->code->registers[address->index] : (SlotRef){0};
    const Slot *slot = cursor_slot(&exec->cursor, base.offset);
    const uint64_t *row =
        base.class == CLASS_64 && !(slot->shape & SHAPE_PENDING) ? slot_warp_row(slot, CLASS_64, 0) : NULL;
    uint64_t last_line = UINT64_MAX;
    EACH_BIT (lane, op_passing_lanes(exec, op)) {
        uint64_t place = row ? row[lane] + address->value : touch_extent(exec->grid, frame, touches, lane).address;
        if (place / JOURNAL_LINE != last_line && !(place >> TAG_SHIFT))
            history_note_write(&timeline->history, place, 1);
        last_line = place / JOURNAL_LINE;
    }
}

static bool is_store(const Op *op) {
    Action action = op ? op->mnemonic->form->action : ACTION_NONE;
    return action == ACTION_STORE || action == ACTION_ATOM || action == ACTION_RED;
}

static bool show_step(const Timeline *timeline, const Exec *exec, const Op *op) {
    return timeline->on_step && timeline->on_step(timeline->context, exec, op);
}

static bool offer_step(const Timeline *timeline, const Exec *exec, const Op *op) {
    return !timeline->is_skipped[sieve_index(op)] && show_step(timeline, exec, op);
}

/* Kept apart, so that the usual step saves no registers. */
static __attribute__((noinline)) bool pauses_with_care(Timeline *timeline, const Exec *exec, const Op *op) {
    if (timeline->is_resuming)
        timeline->is_resuming = false;
    else if (exec->steps >= timeline->alarm || offer_step(timeline, exec, op))
        return true;
    if (is_store(op) && timeline->history.count)
        note_store(timeline, exec, op);
    return false;
}

static bool pauses(Observer *observer, Exec *exec, const Insn *insn) {
    Timeline *timeline = (Timeline *)observer;
    const Op *op = insn->detail->op;
    exec->path->pc = insn;
    if (UNLIKELY(timeline->is_resuming || exec->steps >= timeline->alarm || is_store(op)))
        return pauses_with_care(timeline, exec, op);
    return offer_step(timeline, exec, op);
}

static void tell_if_new(Timeline *timeline) {
    bool is_new = timeline_position(timeline) >= timeline->told;
    timeline->worker.exec.events = is_new ? events_wanted(timeline->launch.grid.machine) : 0;
}

/* Runs the worker to its next pause, or to the end. */
static void work(Timeline *timeline, uint64_t alarm) {
    FloatState saved = float_state_enter();
    tell_if_new(timeline);
    timeline->alarm = alarm;
    timeline->is_resuming = worker_is_paused(&timeline->worker);
    while (worker_run(&timeline->worker, UINT32_MAX))
        ;
    if (timeline->worker.exec.events)
        timeline->told = timeline_position(timeline);
    float_state_restore(&saved);
}

/* ---- Inputs ---- */

Frame *lane_call(const Group *group, unsigned lane, const Function *function, uint32_t depth) {
    Frame *frame = lane_frame(group, lane);
    while (frame && (frame->code->function != function || (depth != INNERMOST_CALL && frame->depth != depth)))
        frame = frame_caller(frame);
    return frame;
}

static void write_register(Worker *worker, const Input *input) {
    const Group *group = &worker_find_block(worker, input->block)->groups[input->warp];
    EACH_BIT (lane, input->lanes) {
        Frame *frame = lane_call(group, lane, input->function, input->depth);
        register_set(frame->registers, frame->code->registers[input->index], lane, input->values[lane], 1 << 1);
    }
}

static void apply(Timeline *timeline, const Input *input) {
    Worker *worker = &timeline->worker;
    tell_if_new(timeline);
    spin_abandon(worker);
    switch (input->kind) {
    case INPUT_REGISTER: write_register(worker, input); break;
    case INPUT_UNFAVOUR: worker->exec.favourite = NULL; break;
    case INPUT_FAVOUR:
        worker_favour(worker, input->block, input->warp);
        if (!worker_is_paused(worker) && !launch_has_failed(&timeline->launch))
            work(timeline, 0);
    }
}

static uint64_t next_input_position(const Timeline *timeline) {
    return timeline->inputs_done < timeline->record_count ? timeline->records[timeline->inputs_done].position
                                                          : UINT64_MAX;
}

static void apply_due_inputs(Timeline *timeline) {
    while (!timeline_has_ended(timeline) && next_input_position(timeline) == timeline_position(timeline))
        apply(timeline, &timeline->records[timeline->inputs_done++].input);
}

static bool rewind_to(Timeline *timeline, uint64_t position);

/* Tells subscribers the launch again, from its beginning to here, as what they know of later steps no longer holds. */
static bool retell(Timeline *timeline) {
    uint64_t position = timeline_position(timeline);
    size_t inputs_done = timeline->inputs_done, record_count = timeline->record_count;
    timeline->record_count = 0;
    bool has_rewound = rewind_to(timeline, 0);
    timeline->record_count = has_rewound ? inputs_done : record_count;
    if (!has_rewound)
        return false;
    Exec *exec = &timeline->worker.exec;
    timeline->told = 0;
    tell_if_new(timeline);
    EVENT_EMIT(exec, EVENT_LAUNCH_RESTART, .fault = NULL);
    for (const Block *block = timeline->worker.resident; block; block = block->next)
        EVENT_EMIT(exec, EVENT_BLOCK_BEGIN, .block = block);
    apply_due_inputs(timeline);
    timeline_run(timeline, position, NULL, NULL);
    return true;
}

bool timeline_give(Timeline *timeline, const Input *input) {
    if (timeline_position(timeline) < timeline->told && !retell(timeline))
        return false;
    if (timeline->inputs_done == timeline->record_capacity) {
        size_t capacity = 2 * timeline->record_capacity + 1;
        Record *longer = reallocarray(timeline->records, capacity, sizeof *longer);
        if (!longer)
            return false;
        timeline->records = longer;
        timeline->record_capacity = capacity;
    }
    timeline->records[timeline->inputs_done] = (Record){timeline_position(timeline), *input};
    timeline->record_count = timeline->inputs_done + 1;
    apply_due_inputs(timeline);
    return true;
}

/* ---- Moving ---- */

void timeline_begin(Timeline *timeline, Pool *pool) {
    timeline->observer = (Observer){pauses, before_write};
    timeline->pool = pool;
    pool_begin(pool, &timeline->launch);
    worker_begin(&timeline->worker, &timeline->launch);
    timeline->worker.exec.observer = &timeline->observer;
    work(timeline, 0);
    if (!timeline_has_ended(timeline))
        history_begin(&timeline->history, &timeline->worker);
}

void timeline_end(Timeline *timeline) {
    history_forget(&timeline->history);
    timeline->worker.exec.events = events_wanted(timeline->launch.grid.machine);
    worker_end(&timeline->worker);
    store_reset(&timeline->worker.store, 0);
    pool_end(timeline->pool, &timeline->launch, timeline_position(timeline));
    free(timeline->records);
}

static void save_if_due(Timeline *timeline) {
    uint64_t start = now_ns();
    if (start < timeline->checkpoint_due)
        return;
    history_save(&timeline->history, timeline->inputs_done);
    /* Thinning does not count: its cost grows with the interval, which would then grow without end. */
    uint64_t wait = CHECKPOINT_SHARE * (now_ns() - start);
    history_thin(&timeline->history);
    timeline->checkpoint_due = now_ns() + (wait > CHECKPOINT_NS ? wait : CHECKPOINT_NS);
}

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

void timeline_run(Timeline *timeline, uint64_t until, StepFn *on_step, void *context) {
    timeline->on_step = on_step;
    timeline->context = context;
    while (!timeline_has_ended(timeline) && timeline_position(timeline) < until) {
        uint64_t clock_alarm = (timeline_position(timeline) / CLOCK_STEPS + 1) * CLOCK_STEPS;
        uint64_t alarm = least(least(until, clock_alarm), next_input_position(timeline));
        alarm = timeline_position(timeline) < timeline->told ? least(alarm, timeline->told) : alarm;
        work(timeline, alarm);
        if (timeline_has_ended(timeline) || timeline_position(timeline) < alarm)
            return;
        if (alarm == clock_alarm)
            save_if_due(timeline);
        apply_due_inputs(timeline);
        if (!timeline_has_ended(timeline) && show_step(timeline, &timeline->worker.exec, timeline_next_op(timeline)))
            return;
    }
}

/* Goes to the latest checkpoint at or before a position. */
static bool rewind_to(Timeline *timeline, uint64_t position) {
    const Checkpoint *checkpoint = history_find(&timeline->history, position);
    if (!checkpoint || !history_restore(&timeline->history, checkpoint))
        return false;
    timeline->inputs_done = checkpoint->inputs_done;
    timeline->checkpoint_due = now_ns() + CHECKPOINT_NS;
    apply_due_inputs(timeline);
    return true;
}

bool timeline_seek(Timeline *timeline, uint64_t position) {
    if (position < timeline_position(timeline) && !rewind_to(timeline, position))
        return false;
    timeline_run(timeline, position, NULL, NULL);
    return true;
}

typedef struct Search {
    StepFn *test;
    void *context;
    uint64_t found;
} Search;

static bool try_step(void *context, const Exec *exec, const Op *op) {
    Search *search = context;
    if (search->test(search->context, exec, op))
        search->found = exec->steps;
    return false;
}

bool timeline_find_last(Timeline *timeline, StepFn *test, void *context) {
    Search search = {test, context, UINT64_MAX};
    uint64_t origin = timeline_position(timeline);
    for (uint64_t end = origin; end && search.found == UINT64_MAX && rewind_to(timeline, end - 1);) {
        uint64_t start = timeline_position(timeline);
        try_step(&search, &timeline->worker.exec, timeline_next_op(timeline));
        timeline_run(timeline, end - 1, try_step, &search);
        end = start;
    }
    return timeline_seek(timeline, search.found == UINT64_MAX ? origin : search.found) && search.found != UINT64_MAX;
}
