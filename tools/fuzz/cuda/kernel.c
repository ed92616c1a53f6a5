#include "tools/fuzz/cuda/kernel.h"

#include <assert.h>

const char *const thread_indices[THREAD_INDEX_COUNT] = {"threadIdx.x", "threadIdx.y", "blockIdx.x", "blockDim.x",
                                                        "gridDim.x"};

unsigned kernel_add(Kernel *kernel, Variable variable) {
    assert(kernel->variable_count < VARIABLES_MAX);
    kernel->variables[kernel->variable_count] = variable;
    return kernel->variable_count++;
}

Scalar kernel_gives(const Kernel *kernel, const Node *node) {
    switch (node->shape) {
    case NODE_CONSTANT: return node->constant.type;
    case NODE_INDEX: return SCALAR_U32;
    case NODE_READ: return kernel->variables[node->variable].type;
    case NODE_OPERATE: return operator_result(node->op, node->type);
    default: return node->type;
    }
}

Scalar kernel_wants(const Kernel *kernel, const Node *node, unsigned child) {
    if (!node_is_expression(node->children[child]))
        return SCALAR_NONE;
    switch (node->shape) {
    case NODE_OPERATE: return operator_operand(node->op, node->type, child);
    case NODE_CALL:
    case NODE_PROCEDURE: return child < CALL_PARAMETERS ? kernel->variables[child].type : node->type;
    case NODE_ASSIGN: return child == 0 ? kernel->variables[node->variable].type : SCALAR_S32;
    case NODE_IF: return SCALAR_BOOL;
    case NODE_GATHER: return child == 0 ? node->type : SCALAR_BOOL;
    case NODE_ATOMIC: return node->type;
    case NODE_EXCHANGE:
    case NODE_TALLY:
    case NODE_SHUFFLE:
    case NODE_SCATTER: return child == 0 ? node->type : SCALAR_S32;
    default: return SCALAR_S32;
    }
}

VariableSet kernel_select(const Kernel *kernel, VariableSet set, Storage storage) {
    VariableSet stored = 0;
    for (unsigned i = 0; i < kernel->variable_count; i++)
        stored |= (VariableSet)(kernel->variables[i].storage == storage) << i;
    return set & stored;
}

const Node *node_make(Task *task, Node node, const Node *const *children, unsigned count) {
    Node *made = task_alloc(task, 1, sizeof *made);
    *made = node;
    made->child_count = count;
    made->children = count ? task_alloc(task, count, sizeof *made->children) : NULL;
    for (unsigned i = 0; i < count; i++)
        made->children[i] = children[i];
    return made;
}

const Node *node_leaf(Task *task, Node node) {
    return node_make(task, node, NULL, 0);
}

const Node *node_constant(Task *task, Datum datum) {
    datum.is_fusable = false;
    return node_leaf(task, (Node){NODE_CONSTANT, .constant = datum});
}

const Node *node_replace(Task *task, const Node *tree, const Node *target, const Node *replacement) {
    if (tree == target)
        return replacement;
    const Node *copy = tree;
    for (unsigned i = 0; i < tree->child_count; i++) {
        const Node *child = node_replace(task, tree->children[i], target, replacement);
        if (child == tree->children[i])
            continue;
        if (copy == tree)
            copy = node_make(task, *tree, tree->children, tree->child_count);
        copy->children[i] = child;
    }
    return copy;
}

size_t node_size(const Node *tree) {
    size_t size = 1;
    for (unsigned i = 0; i < tree->child_count; i++)
        size += node_size(tree->children[i]);
    return size;
}

const Node *node_at(const Node *tree, size_t position) {
    for (unsigned i = 0; position > 0; i++) {
        size_t size = node_size(tree->children[i]);
        if (position <= size)
            return node_at(tree->children[i], position - 1);
        position -= size;
    }
    return tree;
}

VariableSet node_variables(const Node *tree) {
    Shape shape = tree->shape;
    VariableSet set = 0;
    if (shape == NODE_READ || shape == NODE_ASSIGN || shape == NODE_LOOP || shape >= NODE_EXCHANGE)
        set |= (VariableSet)1 << tree->variable;
    if (shape == NODE_ATOMIC)
        set |= (VariableSet)1 << tree->detail;
    for (unsigned i = 0; i < tree->child_count; i++)
        set |= node_variables(tree->children[i]);
    return set;
}
