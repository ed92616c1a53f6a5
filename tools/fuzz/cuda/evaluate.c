#include "tools/fuzz/cuda/evaluate.h"

#include <string.h>

#define TRIPS_MAX 40
#define REDRAWS 6

typedef struct Frame {
    Datum cells[VARIABLES_MAX][LENGTH_MAX];
} Frame;

typedef struct Walk {
    const Kernel *kernel;
    Evaluation *evaluation;
    Frame *frames[THREADS_MAX];
    Threads broken, continued; /* have left the innermost loop or switch, or the loop's body */
} Walk;

static Datum expression_evaluate(Walk *walk, unsigned thread, const Node *node);
/* Returns those of `active` that reach its end. */
static Threads statement_run(Walk *walk, Threads active, const Node *node);

static Threads only(unsigned thread) {
    return (Threads)1 << thread;
}

static void blame(Walk *walk, Threads offenders, const Node *node) {
    Evaluation *evaluation = walk->evaluation;
    evaluation->offenders |= offenders;
    for (unsigned i = 0; i < evaluation->culprit_count; i++)
        if (evaluation->culprits[i] == node)
            return;
    if (evaluation->culprit_count < CULPRITS_MAX)
        evaluation->culprits[evaluation->culprit_count++] = node;
}

/* Goes on with a zero for an undefined value, so that one run finds many culprits. */
static Datum defined(Walk *walk, unsigned thread, const Node *node, Datum datum, Scalar type) {
    if (datum.type)
        return datum;
    blame(walk, only(thread), node);
    return datum_of_integer(type, 0);
}

static Datum child_evaluate(Walk *walk, unsigned thread, const Node *node, unsigned child) {
    Datum datum = expression_evaluate(walk, thread, node->children[child]);
    if (node == walk->evaluation->watched && child < OPERANDS_MAX)
        walk->evaluation->operands[child][thread] = datum;
    Scalar type = kernel_wants(walk->kernel, node, child);
    return defined(walk, thread, node->children[child], datum_convert(datum, type), type);
}

static unsigned index_evaluate(Walk *walk, unsigned thread, const Node *node, unsigned child, unsigned bound) {
    Wide index = child_evaluate(walk, thread, node, child).bits;
    if (index < bound)
        return index;
    blame(walk, only(thread), node);
    return 0;
}

/* The element that a read or an assignment names; `child` is where its index would be. */
static Datum *place_find(Walk *walk, unsigned thread, const Node *node, unsigned child) {
    const Variable *variable = &walk->kernel->variables[node->variable];
    bool is_buffer = variable_is_buffer(variable);
    unsigned index = is_buffer ? thread : 0;
    if (child < node->child_count)
        index =
            index_evaluate(walk, thread, node, child, is_buffer ? kernel_thread_count(walk->kernel) : variable->length);
    return is_buffer ? &walk->evaluation->buffers[node->variable][index]
                     : &walk->frames[thread]->cells[node->variable][index];
}

static void frame_open(const Kernel *kernel, Frame *frame) {
    for (unsigned i = 0; i < kernel->variable_count; i++)
        if (!variable_is_buffer(&kernel->variables[i]))
            memcpy(frame->cells[i], kernel->variables[i].initial, sizeof frame->cells[i]);
}

static void fields_copy(const Kernel *kernel, Frame *to, const Frame *from) {
    EACH_MEMBER (field, kernel_select(kernel, ~(VariableSet)0, STORAGE_FIELD))
        memcpy(to->cells[field], from->cells[field], sizeof to->cells[field]);
}

static Datum call_evaluate(Walk *walk, unsigned thread, const Node *node) {
    Frame *caller = walk->frames[thread], callee;
    frame_open(walk->kernel, &callee);
    fields_copy(walk->kernel, &callee, caller);
    for (unsigned i = 0; i < CALL_PARAMETERS; i++)
        callee.cells[i][0] = child_evaluate(walk, thread, node, i);
    walk->frames[thread] = &callee;
    statement_run(walk, only(thread), node->children[CALL_PARAMETERS]);
    Datum result = DATUM_UNDEFINED;
    if (node->shape == NODE_CALL)
        result = child_evaluate(walk, thread, node, CALL_PARAMETERS + 1);
    else
        fields_copy(walk->kernel, caller, &callee);
    walk->frames[thread] = caller;
    return result;
}

static Datum operation_evaluate(Walk *walk, unsigned thread, const Node *node) {
    Datum operands[OPERANDS_MAX] = {0};
    for (unsigned i = 0; i < node->child_count; i++) {
        bool is_skipped = node->op->operation == DO_SELECT && i == (operands[0].bits ? 2 : 1);
        if (!is_skipped)
            operands[i] = child_evaluate(walk, thread, node, i);
    }
    Datum result = operator_apply(node->op, node->type, operands);
    return defined(walk, thread, node, result, kernel_gives(walk->kernel, node));
}

static Datum thread_index(const Kernel *kernel, unsigned thread, unsigned which) {
    unsigned values[THREAD_INDEX_COUNT] = {thread % kernel->columns, thread / kernel->columns % kernel->rows,
                                           thread / kernel_block_size(kernel), kernel->columns, kernel->blocks};
    return datum_of_integer(SCALAR_U32, values[which]);
}

static Datum expression_evaluate(Walk *walk, unsigned thread, const Node *node) {
    Datum result;
    switch (node->shape) {
    case NODE_INDEX: result = thread_index(walk->kernel, thread, node->detail); break;
    case NODE_READ: result = *place_find(walk, thread, node, 0); break;
    case NODE_OPERATE: result = operation_evaluate(walk, thread, node); break;
    case NODE_CALL: result = call_evaluate(walk, thread, node); break;
    default: result = node->constant; break;
    }
    if (node == walk->evaluation->watched) {
        walk->evaluation->values[thread] = result;
        walk->evaluation->witnesses |= only(thread);
    }
    return result;
}

static Threads condition_evaluate(Walk *walk, Threads active, const Node *node, unsigned child) {
    Threads holds = 0;
    EACH_MEMBER (thread, active)
        if (child_evaluate(walk, thread, node, child).bits)
            holds |= only(thread);
    return holds;
}

static Datum *local_find(Walk *walk, unsigned thread, const Node *node) {
    return &walk->frames[thread]->cells[node->variable][0];
}

/* Sets the counter, and returns the threads for which it is below the bound. */
static Threads loop_test(Walk *walk, Threads active, const Node *node, unsigned trip) {
    Threads staying = 0;
    EACH_MEMBER (thread, active) {
        *local_find(walk, thread, node) = datum_of_integer(SCALAR_S32, trip);
        if ((trip == 0 && node->detail) || trip < (__int128)child_evaluate(walk, thread, node, 0).bits)
            staying |= only(thread);
    }
    return staying;
}

static Threads loop_run(Walk *walk, Threads active, const Node *node) {
    Threads outer_broken = walk->broken, outer_continued = walk->continued, done = 0;
    for (unsigned trip = 0; active && trip < TRIPS_MAX; trip++) {
        Threads staying = loop_test(walk, active, node, trip);
        done |= active & ~staying;
        walk->broken = walk->continued = 0;
        active = statement_run(walk, staying, node->children[1]);
        active |= walk->continued;
        done |= walk->broken;
    }
    if (active)
        blame(walk, active, node);
    walk->broken = outer_broken;
    walk->continued = outer_continued;
    return done;
}

static Threads switch_run(Walk *walk, Threads active, const Node *node) {
    Wide selectors[THREADS_MAX];
    EACH_MEMBER (thread, active)
        selectors[thread] = child_evaluate(walk, thread, node, 0).bits;
    Threads outer_broken = walk->broken, running = 0;
    walk->broken = 0;
    for (unsigned i = 1; i < node->child_count; i++) {
        EACH_MEMBER (thread, active)
            if (selectors[thread] == i - 1 || i + 1 == node->child_count)
                running |= only(thread);
        active &= ~running;
        running = statement_run(walk, running, node->children[i]);
        if (!(node->detail >> i & 1)) {
            walk->broken |= running;
            running = 0;
        }
    }
    Threads done = active | running | walk->broken;
    walk->broken = outer_broken;
    return done;
}

static void assignment_run(Walk *walk, unsigned thread, const Node *node) {
    unsigned width = walk->kernel->variables[node->variable].width;
    Datum datum = child_evaluate(walk, thread, node, 0);
    *place_find(walk, thread, node, 1) = width ? datum_truncate(datum, width) : datum;
}

static void result_keep(Walk *walk, unsigned thread, const Node *node, Datum datum) {
    Scalar type = walk->kernel->variables[node->variable].type;
    *local_find(walk, thread, node) = defined(walk, thread, node, datum_convert(datum, type), type);
}

static void atomic_run(Walk *walk, unsigned thread, const Node *node) {
    Datum value = child_evaluate(walk, thread, node, 0);
    if (node->shape == NODE_SCATTER) {
        Datum *cell = place_find(walk, thread, node, 1);
        *cell = primitive_combine(node->primitive, *cell, value, value);
        return;
    }
    Datum *cell = &walk->evaluation->buffers[node->detail][thread], old = *cell;
    *cell = primitive_combine(node->primitive, old, value, child_evaluate(walk, thread, node, 1));
    result_keep(walk, thread, node, old);
}

/* Each cell starts as its own number. */
static void tally_run(Walk *walk, Threads block, const Node *node, const Datum *values) {
    Datum cells[TALLY_CELLS];
    for (unsigned i = 0; i < TALLY_CELLS; i++)
        cells[i] = datum_of_integer(node->type, i);
    EACH_MEMBER (thread, block) {
        Datum *cell = &cells[index_evaluate(walk, thread, node, 1, TALLY_CELLS)];
        *cell = primitive_combine(node->primitive, *cell, values[thread], *cell);
    }
    EACH_MEMBER (thread, block)
        result_keep(walk, thread, node, cells[thread % TALLY_CELLS]);
}

static Datum team_result(Walk *walk, unsigned thread, Threads team, const Node *node, const Datum *values) {
    if (node->shape == NODE_GATHER)
        return primitive_gather(node->primitive, thread, team, values);
    if (node->shape == NODE_EXCHANGE)
        return values[__builtin_ctzll(team) + index_evaluate(walk, thread, node, 1, __builtin_popcountll(team))];
    unsigned operand = index_evaluate(walk, thread, node, 1, node->detail);
    return values[primitive_source(node->primitive, thread, operand, node->detail)];
}

static void team_run(Walk *walk, Threads team, const Node *node) {
    if (node->shape == NODE_GATHER && node->child_count > 1)
        team = condition_evaluate(walk, team, node, 1);
    Datum values[THREADS_MAX] = {0};
    EACH_MEMBER (thread, team)
        values[thread] = child_evaluate(walk, thread, node, 0);
    if (node->shape == NODE_TALLY)
        tally_run(walk, team, node, values);
    else
        EACH_MEMBER (thread, team)
            result_keep(walk, thread, node, team_result(walk, thread, team, node, values));
}

/* A team is a warp or a block. All of it must come, or none. */
static void teams_run(Walk *walk, Threads active, const Node *node) {
    bool is_warp =
        node->shape == NODE_SHUFFLE || (node->shape == NODE_GATHER && node->primitive->pattern != PATTERN_BLOCK_FOLD);
    unsigned size = is_warp ? WARP_LANES : kernel_block_size(walk->kernel);
    for (unsigned first = 0; first < THREADS_MAX; first += size) {
        Threads team = threads_first(size) << first;
        if ((active & team) == team && kernel_block_size(walk->kernel) >= WARP_LANES)
            team_run(walk, team, node);
        else if (active & team)
            blame(walk, team, node);
    }
}

static Threads statement_run(Walk *walk, Threads active, const Node *node) {
    if (!active)
        return 0;
    switch (node->shape) {
    case NODE_BLOCK:
        for (unsigned i = 0; i < node->child_count; i++)
            active = statement_run(walk, active, node->children[i]);
        return active;
    case NODE_IF: {
        Threads taken = condition_evaluate(walk, active, node, 0);
        Threads passed = statement_run(walk, taken, node->children[1]);
        return passed | statement_run(walk, active & ~taken, node->children[2]);
    }
    case NODE_LOOP: return loop_run(walk, active, node);
    case NODE_SWITCH: return switch_run(walk, active, node);
    case NODE_BREAK: walk->broken |= active; return 0;
    case NODE_CONTINUE: walk->continued |= active; return 0;
    case NODE_RETURN: return 0;
    case NODE_ASSIGN:
        EACH_MEMBER (thread, active)
            assignment_run(walk, thread, node);
        return active;
    case NODE_PROCEDURE:
        EACH_MEMBER (thread, active)
            call_evaluate(walk, thread, node);
        return active;
    case NODE_ATOMIC:
    case NODE_SCATTER:
        EACH_MEMBER (thread, active)
            atomic_run(walk, thread, node);
        return active;
    default: teams_run(walk, active, node); return active;
    }
}

bool kernel_evaluate(const Kernel *kernel, Evaluation *evaluation) {
    Frame frames[THREADS_MAX];
    Walk walk = {kernel, evaluation};
    unsigned count = kernel_thread_count(kernel);
    evaluation->offenders = evaluation->witnesses = evaluation->culprit_count = 0;
    memset(evaluation->operands, 0, sizeof evaluation->operands);
    for (unsigned i = 0; i < kernel->variable_count; i++)
        memcpy(evaluation->buffers[i], kernel->variables[i].initial, sizeof evaluation->buffers[i]);
    for (unsigned thread = 0; thread < count; thread++) {
        walk.frames[thread] = &frames[thread];
        frame_open(kernel, &frames[thread]);
    }
    statement_run(&walk, threads_first(count), kernel->body);
    return !evaluation->offenders;
}

/* With no `rng`, the offenders take turns to copy the models. */
static void inputs_change(Task *task, Kernel *kernel, Rng *rng, Threads offenders, Threads models) {
    EACH_MEMBER (input, kernel_select(kernel, ~(VariableSet)0, STORAGE_INPUT)) {
        Variable *variable = &kernel->variables[input];
        Datum *data =
            memcpy(task_alloc(task, THREADS_MAX, sizeof *data), variable->initial, THREADS_MAX * sizeof *data);
        Threads turns = 0;
        EACH_MEMBER (thread, offenders) {
            turns = turns & (turns - 1) ? turns & (turns - 1) : models;
            data[thread] = rng ? datum_draw(rng, variable->type) : data[__builtin_ctzll(turns)];
        }
        variable->initial = data;
    }
}

bool kernel_mend_inputs(Task *task, Kernel *kernel, Rng *rng, Evaluation *evaluation) {
    for (unsigned round = 0; !kernel_evaluate(kernel, evaluation); round++) {
        unsigned redraws = rng ? REDRAWS : 0;
        Threads models = threads_first(kernel_thread_count(kernel)) & ~evaluation->offenders;
        if (round > redraws || (round == redraws && !models))
            return false;
        inputs_change(task, kernel, round < redraws ? rng : NULL, evaluation->offenders, models);
    }
    return true;
}
