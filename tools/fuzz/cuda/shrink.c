#include "tools/fuzz/cuda/shrink.h"

#include <string.h>

#include "tools/fuzz/cuda/evaluate.h"
#include "tools/support/draft.h"

/* Each step has this many indices, so that an index means the same step after the kernel has shrunk. */
enum { POSITIONS = 4096 };

/* Edits a copy of a kernel at one position, or returns false. */
typedef bool Step(Task *task, Kernel *kernel, size_t position);
/* What takes the place of a node, or NULL. */
typedef const Node *Rewrite(Task *task, const Kernel *kernel, const Node *node);

static const Node *node_find(const Kernel *kernel, size_t position) {
    return position < node_size(kernel->body) ? node_at(kernel->body, position) : NULL;
}

static bool rewrite_at(Task *task, Kernel *kernel, size_t position, Rewrite *rewrite) {
    const Node *node = node_find(kernel, position), *replacement = node ? rewrite(task, kernel, node) : NULL;
    if (replacement)
        kernel->body = node_replace(task, kernel->body, node, replacement);
    return replacement;
}

static bool node_watch(const Kernel *kernel, const Node *node, Evaluation *evaluation) {
    evaluation->watched = node;
    return kernel_evaluate(kernel, evaluation) && evaluation->witnesses;
}

/* Threads that gave no value copy one that did. */
static unsigned buffer_add(Task *task, Kernel *kernel, Storage storage, Scalar type, const Datum *values) {
    Datum *data = task_alloc(task, THREADS_MAX, sizeof *data), model = datum_of_integer(type, 1);
    for (unsigned i = 0; values && i < THREADS_MAX; i++)
        model = values[i].type ? values[i] : model;
    for (unsigned i = 0; i < THREADS_MAX; i++) {
        data[i] = values && values[i].type ? values[i] : model;
        data[i].is_fusable = false;
    }
    return kernel_add(kernel, (Variable){storage, type, .initial = data});
}

/* Keeps one operation, with inputs that hold what its operands were. */
static bool step_isolate(Task *task, Kernel *kernel, size_t position) {
    const Node *node = node_find(kernel, position);
    Evaluation evaluation;
    if (!node || node->shape != NODE_OPERATE || node_size(kernel->body) <= 2 + node->child_count ||
        !node_watch(kernel, node, &evaluation))
        return false;
    Kernel alone = {.blocks = 1, .columns = kernel_thread_count(kernel), .rows = 1};
    const Node *operands[OPERANDS_MAX];
    for (unsigned i = 0; i < node->child_count; i++) {
        operands[i] = node->children[i];
        if (operands[i]->shape == NODE_CONSTANT)
            continue;
        Scalar type = kernel_gives(kernel, operands[i]);
        unsigned input = buffer_add(task, &alone, STORAGE_INPUT, type, evaluation.operands[i]);
        operands[i] = node_leaf(task, (Node){NODE_READ, .variable = input});
    }
    unsigned output = buffer_add(task, &alone, STORAGE_OUTPUT, kernel_gives(kernel, node), NULL);
    alone.body =
        NODE_WITH(task, ((Node){NODE_ASSIGN, .variable = output}), node_make(task, *node, operands, node->child_count));
    *kernel = alone;
    return true;
}

static const Node *run_remove(Task *task, const Node *node, unsigned first, unsigned count) {
    Node *copy = (Node *)node_make(task, *node, node->children, node->child_count);
    copy->child_count -= count;
    memmove((void *)&copy->children[first], (const void *)&node->children[first + count],
            (copy->child_count - first) * sizeof *copy->children);
    return copy;
}

static const Node *without_first_half(Task *task, const Kernel *kernel, const Node *node) {
    (void)kernel;
    return node->shape == NODE_BLOCK && node->child_count > 2 ? run_remove(task, node, 0, node->child_count / 2) : NULL;
}

static const Node *without_last_half(Task *task, const Kernel *kernel, const Node *node) {
    (void)kernel;
    unsigned half = node->child_count / 2;
    return node->shape == NODE_BLOCK && node->child_count > 2 ? run_remove(task, node, node->child_count - half, half)
                                                              : NULL;
}

static const Node *as_nothing(Task *task, const Kernel *kernel, const Node *node) {
    (void)kernel;
    bool is_empty = node->shape == NODE_BLOCK && node->child_count == 0;
    return node_is_expression(node) || is_empty ? NULL : node_leaf(task, (Node){NODE_BLOCK});
}

static const Node *as_constant(Task *task, const Kernel *kernel, const Node *node) {
    Evaluation evaluation;
    if (!node_is_expression(node) || node->shape == NODE_CONSTANT)
        return NULL;
    if (node_watch(kernel, node, &evaluation))
        return node_constant(task, evaluation.values[__builtin_ctzll(evaluation.witnesses)]);
    return node_constant(task, datum_of_integer(kernel_gives(kernel, node), 0));
}

/* Without its optional child, or its least flag. */
static const Node *as_plainer(Task *task, const Kernel *kernel, const Node *node) {
    (void)kernel;
    Shape shape = node->shape;
    unsigned needed = shape == NODE_READ ? 0 : shape == NODE_SWITCH ? 2 : 1;
    bool has_option = shape == NODE_READ || shape == NODE_ASSIGN || shape == NODE_GATHER || shape == NODE_SWITCH;
    if (has_option && node->child_count > needed)
        return run_remove(task, node, node->child_count - 1, 1);
    Node plain = *node;
    plain.detail &= plain.detail - 1;
    bool has_flags = shape == NODE_CALL || shape == NODE_PROCEDURE || shape == NODE_LOOP || shape == NODE_SWITCH;
    return has_flags && node->detail ? node_make(task, plain, node->children, node->child_count) : NULL;
}

static const Node *as_int(Task *task, const Kernel *kernel, const Node *node) {
    (void)kernel;
    if (node->shape == NODE_CONSTANT && node->constant.type != SCALAR_S32) {
        Datum datum = datum_convert(node->constant, SCALAR_S32);
        return datum.type ? node_constant(task, datum) : NULL;
    }
    Node plain = *node;
    plain.type = SCALAR_S32;
    ScalarSet types = node->op ? node->op->types : node->primitive ? node->primitive->types : SET_ALL;
    bool is_possible = node->type > SCALAR_S32 && scalar_is_in(SCALAR_S32, types) && node->shape < NODE_ATOMIC;
    return is_possible ? node_make(task, plain, node->children, node->child_count) : NULL;
}

static bool step_halve(Task *task, Kernel *kernel, size_t position) {
    return rewrite_at(task, kernel, position / 2, position % 2 ? without_last_half : without_first_half);
}

static bool step_delete(Task *task, Kernel *kernel, size_t position) {
    return rewrite_at(task, kernel, position, as_nothing);
}

static bool step_freeze(Task *task, Kernel *kernel, size_t position) {
    return rewrite_at(task, kernel, position, as_constant);
}

static bool step_simplify(Task *task, Kernel *kernel, size_t position) {
    return rewrite_at(task, kernel, position / 2, position % 2 ? as_int : as_plainer);
}

/* Puts one of a node's first four children in its place. */
static bool step_hoist(Task *task, Kernel *kernel, size_t position) {
    const Node *node = node_find(kernel, position / 4);
    if (!node || node->shape == NODE_BLOCK || position % 4 >= node->child_count)
        return false;
    const Node *child = node->children[position % 4];
    kernel->body = node_replace(task, kernel->body, node, child);
    return node_is_expression(node) == node_is_expression(child);
}

/* Moves an assigned value to where its variable is next read. */
static bool step_inline(Task *task, Kernel *kernel, size_t position) {
    const Node *assignment = node_find(kernel, position);
    if (!assignment || assignment->shape != NODE_ASSIGN || variable_is_buffer(&kernel->variables[assignment->variable]))
        return false;
    size_t size = node_size(kernel->body);
    for (size_t later = position + node_size(assignment); later < size; later++) {
        const Node *read = node_at(kernel->body, later);
        if (read->shape == NODE_READ && read->variable == assignment->variable) {
            const Node *body = node_replace(task, kernel->body, assignment, node_leaf(task, (Node){NODE_BLOCK}));
            kernel->body = node_replace(task, body, read, assignment->children[0]);
            return node_size(kernel->body) < size;
        }
    }
    return false;
}

static bool step_variable(Task *task, Kernel *kernel, size_t position) {
    size_t number = position / 2;
    if (number >= kernel->variable_count || !(node_variables(kernel->body) >> number & 1))
        return false;
    Variable *variable = &kernel->variables[number];
    if (position % 2 == 0) {
        bool was_plain = !variable->is_qualified && !variable->width;
        variable->is_qualified = false;
        variable->width = 0;
        return !was_plain;
    }
    if (variable->type == SCALAR_S32 || variable->width || variable->storage == STORAGE_CELLS)
        return false;
    Datum *data = task_alloc(task, THREADS_MAX, sizeof *data);
    for (unsigned i = 0; i < THREADS_MAX; i++)
        data[i] = datum_of_integer(SCALAR_S32, datum_convert(variable->initial[i], SCALAR_S32).bits);
    variable->type = SCALAR_S32;
    variable->initial = data;
    return true;
}

static bool step_signature(Task *task, Kernel *kernel, size_t position) {
    (void)task;
    Kernel old = *kernel;
    switch (position) {
    case 0: kernel->packs_parameters = false; return old.packs_parameters;
    case 1:
        kernel->blocks = kernel->rows = 1;
        kernel->columns = WARP_LANES;
        return kernel_thread_count(&old) > WARP_LANES;
    case 2:
        kernel->blocks = kernel->rows = 1;
        kernel->columns = kernel_thread_count(&old);
        return old.blocks * old.rows > 1;
    default: return false;
    }
}

/* Launches one thread, with the inputs of the thread at that position. */
static bool step_single_out(Task *task, Kernel *kernel, size_t position) {
    if (kernel_thread_count(kernel) == 1 || position >= kernel_thread_count(kernel))
        return false;
    for (Variable *variable = kernel->variables; variable < kernel->variables + kernel->variable_count; variable++) {
        if (!variable_is_buffer(variable))
            continue;
        Datum *data = task_alloc(task, THREADS_MAX, sizeof *data);
        for (unsigned i = 0; i < THREADS_MAX; i++)
            data[i] = variable->initial[position];
        variable->initial = data;
    }
    kernel->blocks = kernel->columns = kernel->rows = 1;
    return true;
}

/* Whether every jump has its loop, and callees keep to what they can see. */
static bool node_is_in_place(const Kernel *kernel, const Node *node, bool is_in_loop, bool is_in_callee) {
    if ((node->shape == NODE_BREAK || node->shape == NODE_CONTINUE) && !is_in_loop)
        return false;
    if (node->shape == NODE_READ && is_in_callee && kernel->variables[node->variable].storage >= STORAGE_PARAMETER)
        return false;
    bool is_call = node->shape == NODE_CALL || node->shape == NODE_PROCEDURE;
    for (unsigned i = 0; i < node->child_count; i++)
        if (!node_is_in_place(kernel, node->children[i], node->shape == NODE_LOOP || (is_in_loop && !is_call),
                              is_in_callee || (is_call && i >= CALL_PARAMETERS)))
            return false;
    return true;
}

const Kernel *kernel_shrink(Task *task, const Kernel *kernel, size_t index, bool *is_past_end) {
    static Step *const steps[] = {step_isolate, step_halve,    step_delete,    step_hoist,    step_inline,
                                  step_freeze,  step_simplify, step_signature, step_variable, step_single_out};
    *is_past_end = index / POSITIONS >= COUNT_OF(steps);
    Kernel variant = *kernel;
    Evaluation evaluation;
    evaluation.watched = NULL;
    if (*is_past_end || !steps[index / POSITIONS](task, &variant, index % POSITIONS) ||
        !node_is_in_place(&variant, variant.body, false, false) ||
        !kernel_mend_inputs(task, &variant, NULL, &evaluation))
        return NULL;
    return memcpy(task_alloc(task, 1, sizeof variant), &variant, sizeof variant);
}

static void variable_traits_print(FILE *out, const Variable *variable) {
    static const char *const names[] = {[STORAGE_LOCAL] = "local", [STORAGE_FIELD] = "field",
                                        [STORAGE_TABLE] = "table", [STORAGE_PARAMETER] = "parameter",
                                        [STORAGE_INPUT] = "load",  [STORAGE_OUTPUT] = "store",
                                        [STORAGE_CELLS] = NULL};
    const char *name = names[variable->storage];
    if (!name)
        return;
    fprintf(out, " %s:%s", name, scalars[variable->type].trait);
    if (variable->is_qualified)
        fprintf(out, " qualified-%s", name);
    if (variable->length || variable->width)
        fputs(variable->length ? " array" : " bit-field", out);
}

static void node_traits_print(FILE *out, const Kernel *kernel, const Node *node) {
    static const char *const names[] = {
        [NODE_INDEX] = "index",       [NODE_CALL] = "call",     [NODE_IF] = "if",
        [NODE_LOOP] = "loop",         [NODE_SWITCH] = "switch", [NODE_BREAK] = "break",
        [NODE_CONTINUE] = "continue", [NODE_RETURN] = "return", [NODE_PROCEDURE] = "call",
        [NODE_EXCHANGE] = "shared",   [NODE_TALLY] = "shared",  [NODE_SCATTER] = NULL};
    if (names[node->shape])
        fprintf(out, " %s", names[node->shape]);
    if (node->primitive || (node->op && node->op->operation != DO_CAST))
        fprintf(out, " %s:%s", node->op ? node->op->name : node->primitive->name + strspn(node->primitive->name, "_"),
                scalars[node->type].trait);
    for (unsigned i = 0; i < node->child_count; i++) {
        const Node *child = node->children[i];
        Scalar to = kernel_wants(kernel, node, i), from = to ? kernel_gives(kernel, child) : to;
        if (child->shape != NODE_CONSTANT && from != to && strcmp(scalars[from].trait, scalars[to].trait) != 0)
            fprintf(out, " %s-to-%s", scalars[from].trait, scalars[to].trait);
        node_traits_print(out, kernel, child);
    }
}

const char *kernel_traits(Task *task, const Kernel *kernel) {
    Draft draft;
    FILE *out = draft_open(&draft);
    fputs("kernel", out);
    if (kernel->blocks * kernel->rows > 1)
        fputs(" grid", out);
    node_traits_print(out, kernel, kernel->body);
    EACH_MEMBER (variable, node_variables(kernel->body))
        variable_traits_print(out, &kernel->variables[variable]);
    return draft_close(task, &draft);
}
