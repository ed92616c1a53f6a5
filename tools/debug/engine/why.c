/* Explains why a lane is off, or a register holds its value, by going back to the steps that made it so. */
#include <inttypes.h>

#include "tools/debug/engine/state.h"
#include "tools/debug/expression/fold.h"
#include "tools/support/text.h"

enum { DEEPEST_PREDICATE = 3 };

typedef struct Inquiry {
    Task *task;
    Engine *engine;
    Focus thread;
    uint64_t home; /* where the session was, and returns to */
    uint64_t end;  /* steps from here on have done nothing: this excludes one that faulted */
    Cause *first, *last;
} Inquiry;

/* Finds the thread's last step that has the properties given. */
typedef struct Search {
    const Inquiry *inquiry;
    LaneMask companions;       /* active with it, if any are named */
    const ptxvm_register *reg; /* written, at `depth`; or else the call that made that frame */
    uint32_t depth;
    const Extent *extent; /* stored to, by any thread */
} Search;

static bool search_test(void *context, const ptxvm_step *step) {
    const Search *search = context;
    const Inquiry *inquiry = search->inquiry;
    if (engine_is_interrupted(inquiry->engine))
        return true;
    if (search->extent)
        return step_stores_to(inquiry->engine, step, search->extent);
    LaneMask lane = lane_bit(inquiry->thread.lane);
    if (!(step->active & lane) || !warp_equals(step->warp, inquiry->thread.warp) || step->position >= inquiry->end)
        return false;
    if (!search->reg)
        return !search->companions || step->active & search->companions;
    return step->passing & lane &&
           (step->depth < search->depth ||
            (step->depth == search->depth && instruction_writes(step->instruction, search->reg)));
}

/* The step that the session has gone back to, or NULL. */
static const ptxvm_step *inquiry_search(Inquiry *inquiry, Search search) {
    search.inquiry = inquiry;
    ptxvm_session *session = inquiry->engine->session;
    return ptxvm_session_find_last(session, search_test, &search) && !engine_is_interrupted(inquiry->engine)
               ? ptxvm_session_next(session)
               : NULL;
}

static const char *register_text(const Inquiry *inquiry, Scope scope, const ptxvm_register *reg, unsigned lane) {
    LaneValues values = engine_read_register(inquiry->engine, scope, reg);
    uint64_t bits = values.bits[lane];
    if (text_equals(reg->type, "pred"))
        return bits ? "true" : "false";
    return value_text(inquiry->task, values.type, bits, value_suits_hex(&values, lane) ? RADIX_HEX : RADIX_DECIMAL);
}

/* What the instruction that is about to execute reads in a lane. */
static const char *inputs_text(const Inquiry *inquiry, Scope scope, unsigned lane) {
    const char *text = NULL;
    for (const ptxvm_operand *const *at = scope.instruction->operands; *at; at++) {
        const ptxvm_operand *operand = *at;
        LaneValues special;
        const char *value = NULL;
        if (operand->reg && !operand->is_written)
            value = register_text(inquiry, scope, operand->reg, lane);
        else if (operand->kind == PTXVM_OPERAND_SPECIAL &&
                 name_evaluate(inquiry->task, inquiry->engine, scope, operand->name, false, &special))
            value = value_text(inquiry->task, special.type, special.bits[lane], RADIX_DECIMAL);
        if (value)
            text = task_join(inquiry->task, text, task_format(inquiry->task, "%s = %s", operand->name, value));
    }
    return text;
}

static Cause *cause_add(Inquiry *inquiry, CauseKind kind, const ptxvm_instruction *instruction, const char *text) {
    Cause *cause = task_alloc(inquiry->task, 1, sizeof *cause);
    *cause = (Cause){NULL, kind, text, instruction, .thread = inquiry->thread, engine_position(inquiry->engine)};
    *(inquiry->last ? &inquiry->last->next : &inquiry->first) = cause;
    return inquiry->last = cause;
}

static void cause_add_step(Inquiry *inquiry, CauseKind kind, Scope scope, unsigned lane, const char *text) {
    Cause *cause = cause_add(inquiry, kind, scope.instruction, text);
    cause->thread = (Focus){scope.warp, lane};
    cause->inputs = inputs_text(inquiry, scope, lane);
}

/* The bytes that the next step loads into a register: for a vector, only that register's part. */
static bool load_find_extent(const Inquiry *inquiry, const ptxvm_step *step, const ptxvm_register *reg,
                             Extent *extent) {
    ptxvm_access accesses[PTXVM_MOST_ACCESSES];
    size_t count = ptxvm_session_accesses(inquiry->engine->session, accesses), parts = 0, part = 0;
    for (const ptxvm_register *const *written = step->instruction->writes; *written; written++, parts++)
        part = *written == reg ? parts : part;
    for (const ptxvm_access *access = accesses; access < accesses + count; access++) {
        if (access->lane == inquiry->thread.lane && access->effects & PTXVM_LOADS && access->size >= parts && parts) {
            uint64_t size = access->size / parts;
            *extent = (Extent){access->space, access->address + part * size, size, inquiry->thread};
            return true;
        }
    }
    return false;
}

static void explain_load(Inquiry *inquiry, ptxvm_step load, const ptxvm_register *reg) {
    Engine *engine = inquiry->engine;
    Extent extent;
    if (!load_find_extent(inquiry, &load, reg, &extent))
        return;
    const char *where = task_format(inquiry->task, "%s 0x%" PRIx64, ptxvm_space_name(extent.space), extent.address);
    const ptxvm_step *store = &load; /* in an atomic, the lanes before this one come first */
    LaneMask lanes = step_stores_to(engine, &load, &extent) & (lane_bit(inquiry->thread.lane) - 1);
    bool is_writable = extent.space != PTXVM_PARAM && extent.space != PTXVM_CONST;
    if (!lanes && is_writable && (store = inquiry_search(inquiry, (Search){.extent = &extent})))
        lanes = step_stores_to(engine, store, &extent);
    if (!lanes) {
        bool is_initialised = extent.space == PTXVM_GLOBAL || !is_writable;
        cause_add(inquiry, CAUSE_NONE, NULL,
                  task_format(inquiry->task, "no thread had stored to %s, so %s", where,
                              is_initialised ? "the value is from before the launch" : "it was uninitialised"));
        return;
    }
    unsigned lane = LANE_COUNT - 1 - (unsigned)__builtin_clz(lanes);
    ptxvm_dim3 thread = engine_thread_id(engine, (Focus){store->warp, lane}),
               block = engine_block_id(engine, store->warp);
    cause_add_step(inquiry, CAUSE_STORE, scope_of_step(store), lane,
                   task_format(inquiry->task, "thread %u,%u,%u of block %u,%u,%u stored it to %s", thread.x, thread.y,
                               thread.z, block.x, block.y, block.z, where));
}

static const Assignment *assignment_find(const Inquiry *inquiry, Scope scope, const ptxvm_register *reg, uint64_t now) {
    const Assignment *at = inquiry->engine->assignments;
    while (at && !(at->position <= now && at->reg == reg && at->scope.depth == scope.depth &&
                   warp_equals(at->scope.warp, scope.warp) && at->scope.active & lane_bit(inquiry->thread.lane)))
        at = at->earlier;
    return at;
}

/* Which operand a `selp` took; "" for any other instruction. */
static const char *selection_text(const Inquiry *inquiry, const ptxvm_step *step) {
    if (!text_equals(step->instruction->opcode, "selp"))
        return "";
    const ptxvm_operand *chooser = step->instruction->operands[3];
    bool is_true =
        chooser->reg
            ? engine_read_register(inquiry->engine, scope_of_step(step), chooser->reg).bits[inquiry->thread.lane]
            : chooser->value;
    bool takes_first = is_true != chooser->is_negated;
    const char *name = step->instruction->operands[takes_first ? 1 : 2]->name;
    return task_format(inquiry->task, ", where selp took its %s value%s%s", takes_first ? "first" : "second",
                       name ? ", " : "", name ? name : "");
}

/* A collective or a call that the lane is still inside has not written yet. */
static const ptxvm_step *writer_find(Inquiry *inquiry, Scope scope, const ptxvm_register *reg) {
    ptxvm_path paths[LANE_COUNT];
    size_t count = ptxvm_session_paths(inquiry->engine->session, scope.warp, paths);
    Search search = {.reg = reg, .depth = scope.depth};
    for (const ptxvm_path *path = paths; path < paths + count; path++)
        if (path->lanes & lane_bit(inquiry->thread.lane) && path_is_held(path) &&
            instruction_writes(path->instruction, reg))
            inquiry_search(inquiry, search);
    return inquiry_search(inquiry, search);
}

static bool is_parameter(const ptxvm_register *reg) {
    for (const ptxvm_parameter *const *parameter = reg->listing->function->parameters; *parameter; parameter++)
        if (text_equals((*parameter)->name, reg->name))
            return true;
    return false;
}

/* Goes on to the predicates that the writer read, to at most `levels` of them. */
static void explain_register(Inquiry *inquiry, Scope scope, const ptxvm_register *reg, unsigned levels) {
    Task *task = inquiry->task;
    unsigned lane = inquiry->thread.lane;
    const char *fact =
        task_format(task, "%s = %s in lane %u", reg->name, register_text(inquiry, scope, reg, lane), lane);
    const Assignment *assignment = assignment_find(inquiry, scope, reg, engine_position(inquiry->engine));
    const ptxvm_step *found = writer_find(inquiry, scope, reg);
    if (assignment && (!found || assignment->position > found->position)) {
        Cause *cause = cause_add(inquiry, CAUSE_SET, assignment->scope.instruction,
                                 task_format(task, "%s, from 'set' just before this line", fact));
        cause->position = assignment->position;
        return;
    }
    if (!found || (found->depth < scope.depth && !is_parameter(reg))) {
        cause_add(inquiry, CAUSE_NONE, NULL, task_format(task, "%s: nothing has written it", fact));
        return;
    }
    ptxvm_step step = *found;
    cause_add_step(
        inquiry, CAUSE_WRITE, scope_of_step(&step), lane,
        task_format(task, "%s, from line %u%s", fact, step.instruction->line, selection_text(inquiry, &step)));
    if (step.instruction->effects & PTXVM_LOADS)
        explain_load(inquiry, step, reg);
    for (const ptxvm_register *const *read = step.instruction->reads; *read && levels > 1; read++)
        if (text_equals((*read)->type, "pred") && engine_seek(task, inquiry->engine, step.position))
            explain_register(inquiry, scope_of_step(&step), *read, levels - 1);
}

static const char *parting_text(Task *task, const ptxvm_step *step, unsigned lane) {
    const ptxvm_instruction *instruction = step->instruction;
    bool passed = step->passing & lane_bit(lane);
    LaneMask others = step->active & (passed ? ~step->passing : step->passing);
    if (instruction->flow == PTXVM_FLOW_EXIT)
        return task_format(task, "lane %u exited at line %u", lane, instruction->line);
    const char *verb = instruction->flow == PTXVM_FLOW_BRANCH ? "the branch" : "the guarded instruction";
    if (!others)
        return task_format(task, "lane %u went its own way at line %u", lane, instruction->line);
    return task_format(task, "lane %u %s %s at line %u, unlike %s", lane, passed ? "took" : "did not take", verb,
                       instruction->line, lanes_phrase(task, others));
}

/* The lane's last step, or its last with some other lanes, is what parted it from them. */
static void explain_parting(Inquiry *inquiry, LaneMask companions) {
    const ptxvm_step *found = inquiry_search(inquiry, (Search){.companions = companions});
    if (!found)
        return;
    ptxvm_step step = *found;
    const ptxvm_instruction *instruction = step.instruction;
    LaneMask others = engine_place(inquiry->engine, step.warp).live & ~step.active;
    CauseKind kind = !companions ? CAUSE_EXIT : instruction->flow == PTXVM_FLOW_BRANCH ? CAUSE_BRANCH : CAUSE_GUARD;
    cause_add_step(inquiry, kind, scope_of_step(&step), inquiry->thread.lane,
                   parting_text(inquiry->task, &step, inquiry->thread.lane));
    if (instruction->guard)
        explain_register(inquiry, scope_of_step(&step), instruction->guard, DEEPEST_PREDICATE);
    else if (companions && instruction->reads[0])
        explain_register(inquiry, scope_of_step(&step), instruction->reads[0], DEEPEST_PREDICATE);
    else if (!companions && others)
        explain_parting(inquiry, others);
}

static void explain_lane(Inquiry *inquiry, const Place *place) {
    Task *task = inquiry->task;
    unsigned lane = inquiry->thread.lane;
    if (!(place->active & lane_bit(lane))) {
        explain_parting(inquiry, place->live & lane_bit(lane) ? place->active : 0);
    } else if (place->holder && place->waiting_count > 0) {
        explain_parting(inquiry, place->live & ~place->active);
    } else if (place->holder) {
        cause_add(inquiry, CAUSE_WAIT, place->holder,
                  task_format(task, "lane %u waits for others at line %u; 'barriers' says for whom", lane,
                              place->holder->line));
    } else if (place->guarded_off & lane_bit(lane)) {
        cause_add(inquiry, CAUSE_GUARD, place->instruction,
                  task_format(task, "the guard of line %u turns lane %u off", place->instruction->line, lane));
        explain_register(inquiry, engine_scope(inquiry->engine), place->instruction->guard, DEEPEST_PREDICATE);
    } else {
        cause_add(inquiry, CAUSE_NONE, NULL, task_format(task, "lane %u is active", lane));
    }
}

static Inquiry inquiry_open(Task *task, Engine *engine, unsigned lane) {
    const ptxvm_error *error = ptxvm_session_fault(engine->session);
    bool last_step_failed = error && error->fault && error->fault->kind != PTXVM_FAULT_DEADLOCK &&
                            error->fault->kind != PTXVM_FAULT_STEP_LIMIT;
    engine->is_interrupted = false;
    return (Inquiry){
        task, engine, {engine->focus.warp, lane}, engine_position(engine), engine_position(engine) - last_step_failed};
}

static const Cause *inquiry_close(Inquiry *inquiry) {
    if (!engine_seek(inquiry->task, inquiry->engine, inquiry->home))
        return NULL;
    if (inquiry->first && !engine_is_interrupted(inquiry->engine))
        return inquiry->first;
    task_record(inquiry->task, STATUS_USAGE, "the search ended before it found the cause");
    return NULL;
}

const Cause *engine_why_lane(Task *task, Engine *engine, unsigned lane) {
    Place place = engine_place(engine, engine->focus.warp);
    if (lane >= lane_count(place.launched)) {
        task_record(task, STATUS_USAGE, "lane %u has no thread: this warp has %s", lane,
                    lanes_phrase(task, place.launched));
        return NULL;
    }
    Inquiry inquiry = inquiry_open(task, engine, lane);
    explain_lane(&inquiry, &place);
    return inquiry_close(&inquiry);
}

const Cause *engine_why_register(Task *task, Engine *engine, Scope scope, const char *name) {
    const ptxvm_register *reg = engine_find_register(task, scope, name);
    if (!reg)
        return NULL;
    if (!(engine_read_register(engine, scope, reg).known & lane_bit(engine->focus.lane))) {
        task_record(task, STATUS_USAGE, "lane %u has no %s at this point", engine->focus.lane, name);
        return NULL;
    }
    Inquiry inquiry = inquiry_open(task, engine, engine->focus.lane);
    explain_register(&inquiry, scope, reg, DEEPEST_PREDICATE);
    return inquiry_close(&inquiry);
}
