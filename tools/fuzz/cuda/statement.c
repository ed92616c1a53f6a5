#include "tools/fuzz/cuda/composer.h"

#define BLOCK_LENGTH_MAX 32
#define CASES_MAX 6

/* Gives NULL where its statement is not allowed. */
typedef const Node *StatementMaker(Composer *composer);

static const Node *value_compose(Composer *composer, Scalar type) {
    return expression_compose(composer, type, rng_below(composer->rng, 4));
}

static const Node *assignment_compose(Composer *composer) {
    unsigned variable = variable_draw(composer->rng, composer->writable);
    return access_compose(composer, variable, value_compose(composer, composer->kernel->variables[variable].type));
}

/* An expression in which all threads of a block agree, if `is_uniform`. */
static const Node *control_compose(Composer *composer, bool is_uniform, unsigned bound) {
    Composer inner = *composer;
    VariableSet parameters = kernel_select(composer->kernel, composer->readable, STORAGE_PARAMETER);
    if (is_uniform) {
        inner.readable = parameters ? parameters : composer->readable;
        inner.constant_chance = parameters ? 30 : 100;
    }
    if (bound)
        return bounded_compose(&inner, bound, is_uniform ? 0 : rng_below(composer->rng, 2));
    return expression_compose(&inner, SCALAR_BOOL, is_uniform ? 1 : 1 + rng_below(composer->rng, 2));
}

static const Node *nested_compose(Composer *composer, bool is_uniform, unsigned length) {
    bool was_divergent = composer->is_divergent;
    composer->is_divergent |= !is_uniform;
    const Node *block = block_compose(composer, length);
    composer->is_divergent = was_divergent;
    return block;
}

static const Node *if_compose(Composer *composer) {
    if (!composer->recipe.has[WITH_BRANCHES])
        return NULL;
    bool is_uniform = rng_chance(composer->rng, 20);
    const Node *condition = control_compose(composer, is_uniform, 0);
    const Node *then = nested_compose(composer, is_uniform, 1 + rng_below(composer->rng, 3));
    const Node *otherwise = nested_compose(composer, is_uniform, rng_below(composer->rng, 3));
    return NODE_WITH(composer->task, (Node){NODE_IF}, condition, then, otherwise);
}

static const Node *switch_compose(Composer *composer) {
    if (!composer->recipe.has[WITH_BRANCHES])
        return NULL;
    unsigned cases = 2 + rng_below(composer->rng, CASES_MAX - 1), falls = 0;
    const Node *children[1 + CASES_MAX] = {control_compose(composer, false, cases + 1)};
    for (unsigned i = 1; i <= cases; i++) {
        children[i] = nested_compose(composer, false, 1);
        falls |= (unsigned)rng_chance(composer->rng, 25) << i;
    }
    return node_make(composer->task, (Node){NODE_SWITCH, .detail = falls}, children, 1 + cases);
}

static const Node *loop_compose(Composer *composer) {
    VariableSet counters = kernel_select(composer->kernel, ~(VariableSet)0, STORAGE_COUNTER);
    if (composer->loop_depth >= (unsigned)__builtin_popcountll(counters))
        return NULL;
    Node loop = {NODE_LOOP, .variable = __builtin_ctzll(counters) + composer->loop_depth,
                 .detail = rng_chance(composer->rng, 20)};
    bool is_uniform = rng_chance(composer->rng, 50), is_inner = composer->loop_depth || composer->call_depth;
    const Node *bound = control_compose(composer, is_uniform, is_inner ? 4 : 8 + 8 * rng_below(composer->rng, 2));
    composer->readable |= (VariableSet)1 << loop.variable;
    composer->loop_depth++;
    const Node *body = nested_compose(composer, is_uniform, 1 + rng_below(composer->rng, 4));
    composer->loop_depth--;
    return NODE_WITH(composer->task, loop, bound, body);
}

static const Node *jump_compose(Composer *composer) {
    Shape shape = rng_chance(composer->rng, 50) ? NODE_BREAK : NODE_CONTINUE;
    if (!composer->loop_depth || rng_chance(composer->rng, 10))
        shape = NODE_RETURN;
    bool is_barred = shape == NODE_RETURN && (composer->call_depth || rng_chance(composer->rng, 70));
    if (is_barred || !composer->recipe.has[WITH_BRANCHES])
        return NULL;
    composer->is_divergent = true;
    return NODE_WITH(composer->task, (Node){NODE_IF}, control_compose(composer, false, 0),
                     node_leaf(composer->task, (Node){shape}), node_leaf(composer->task, (Node){NODE_BLOCK}));
}

const Node *call_compose(Composer *composer, Shape shape, Scalar type) {
    const Node *children[CALL_PARAMETERS + 2];
    unsigned count = 0;
    for (; count < CALL_PARAMETERS; count++)
        children[count] = expression_compose(composer, composer->kernel->variables[count].type, 0);
    Composer callee = *composer;
    VariableSet parameters = ((VariableSet)1 << CALL_PARAMETERS) - 1;
    callee.writable = parameters | kernel_select(composer->kernel, composer->writable, STORAGE_FIELD);
    callee.readable = callee.writable | kernel_select(composer->kernel, composer->readable, STORAGE_TABLE);
    callee.call_depth++;
    callee.loop_depth = 0;
    callee.is_divergent = true;
    callee.statements_left = rng_below(composer->rng, 3) + (shape == NODE_PROCEDURE);
    children[count++] = block_compose(&callee, callee.statements_left);
    if (shape == NODE_CALL)
        children[count++] = expression_compose(&callee, type, 2);
    unsigned style = rng_chance(composer->rng, 65) ? CALL_NOINLINE : 0;
    if (shape == NODE_PROCEDURE && rng_chance(composer->rng, 50))
        style |= CALL_BY_REFERENCE;
    return node_make(composer->task, (Node){shape, type, .detail = style}, children, count);
}

static const Node *procedure_compose(Composer *composer) {
    bool is_allowed = composer->recipe.has[WITH_CALLS] && composer->recipe.has[WITH_STRUCTS] && !composer->call_depth;
    return is_allowed ? call_compose(composer, NODE_PROCEDURE, SCALAR_NONE) : NULL;
}

/* A statement with a type from `types`, and a scalar local for its result. */
static Node cooperation_start(Composer *composer, Shape shape, const Primitive *primitive, ScalarSet types) {
    VariableSet results = 0;
    EACH_MEMBER (local, kernel_select(composer->kernel, composer->writable, STORAGE_LOCAL))
        results |= (VariableSet)(composer->kernel->variables[local].length == 0) << local;
    Scalar type = scalar_draw(composer->rng, types);
    return (Node){shape, type, variable_draw(composer->rng, results), .primitive = primitive};
}

static const Node *indexed_compose(Composer *composer, Node node, unsigned bound) {
    const Node *value = value_compose(composer, node.type);
    return NODE_WITH(composer->task, node, value, bounded_compose(composer, bound, rng_below(composer->rng, 2)));
}

static const Node *exchange_compose(Composer *composer) {
    if (!composer->recipe.has[WITH_SHARED] || composer->is_divergent)
        return NULL;
    Node node = cooperation_start(composer, NODE_EXCHANGE, NULL, composer->types);
    return indexed_compose(composer, node, kernel_block_size(composer->kernel));
}

static const Node *atomic_compose(Composer *composer, const Primitive *primitive) {
    Node node = cooperation_start(composer, NODE_TALLY, primitive, primitive->types);
    bool is_contended = primitive_commutes(primitive) && rng_chance(composer->rng, 65);
    if (is_contended && composer->recipe.has[WITH_SHARED] && !composer->is_divergent && rng_chance(composer->rng, 50))
        return indexed_compose(composer, node, TALLY_CELLS);
    unsigned outputs_to_come = __builtin_popcountll(composer->writable);
    if (composer->kernel->variable_count + outputs_to_come >= VARIABLES_MAX)
        return NULL;
    unsigned cells = composer_declare(composer, (Variable){STORAGE_CELLS, node.type});
    if (is_contended)
        return indexed_compose(composer, (Node){NODE_SCATTER, node.type, cells, .primitive = primitive}, 16);
    node.shape = NODE_ATOMIC;
    node.detail = cells;
    const Node *value = value_compose(composer, node.type);
    return NODE_WITH(composer->task, node, value, expression_compose(composer, node.type, 0));
}

static const Node *collective_compose(Composer *composer, const Primitive *primitive) {
    Node node = cooperation_start(composer, NODE_GATHER, primitive, primitive->types);
    if (primitive_is_shuffle(primitive)) {
        node.shape = NODE_SHUFFLE;
        node.detail = rng_chance(composer->rng, 60) ? WARP_LANES : 2u << rng_below(composer->rng, 4);
        return indexed_compose(composer, node, node.detail);
    }
    const Node *value = value_compose(composer, node.type);
    if (primitive->pattern != PATTERN_BLOCK_FOLD && composer->recipe.has[WITH_BRANCHES] &&
        rng_chance(composer->rng, 40))
        return NODE_WITH(composer->task, node, value, control_compose(composer, false, 0));
    return NODE_WITH(composer->task, node, value);
}

const Node *cooperation_compose(Composer *composer, const Primitive *primitive) {
    const bool *has = composer->recipe.has;
    if (composer->call_depth || primitive->architecture > composer->recipe.architecture)
        return NULL;
    if (primitive->pattern == PATTERN_ATOMIC)
        return has[WITH_ATOMICS] ? atomic_compose(composer, primitive) : NULL;
    bool is_allowed = has[primitive->pattern == PATTERN_BLOCK_FOLD ? WITH_SHARED : WITH_WARP];
    return is_allowed && !composer->is_divergent ? collective_compose(composer, primitive) : NULL;
}

static const Node *primitive_compose(Composer *composer) {
    return cooperation_compose(composer, &primitives[rng_below(composer->rng, primitive_count)]);
}

static const Node *statement_compose(Composer *composer) {
    static StatementMaker *const makers[] = {if_compose,        if_compose,        switch_compose,
                                             loop_compose,      loop_compose,      jump_compose,
                                             exchange_compose,  procedure_compose, primitive_compose,
                                             primitive_compose, primitive_compose, primitive_compose};
    const Node *statement = NULL;
    if (composer->statements_left)
        composer->statements_left--;
    while (!statement) {
        StatementMaker *maker = RNG_PICK(composer->rng, makers);
        bool is_nested = maker == if_compose || maker == switch_compose || maker == loop_compose;
        if (rng_chance(composer->rng, 30) || (is_nested && !composer->statements_left))
            maker = assignment_compose;
        statement = maker(composer);
    }
    return statement;
}

const Node *block_compose(Composer *composer, unsigned length) {
    const Node *statements[BLOCK_LENGTH_MAX];
    unsigned count = 0;
    while (count < length && count < BLOCK_LENGTH_MAX && (count == 0 || composer->statements_left))
        statements[count++] = statement_compose(composer);
    return node_make(composer->task, (Node){NODE_BLOCK}, statements, count);
}
