#include <assert.h>

#include "tools/fuzz/cuda/composer.h"
#include "tools/fuzz/cuda/evaluate.h"

enum { ATTEMPTS = 6, PRUNINGS = 16, COUNTERS = 2, SCATTER = 7919 /* a prime above the number of singles */ };

static Composer composer_open(Task *task, Rng *rng, const Recipe *recipe) {
    Composer composer = {task, rng, *recipe, SET_ALL, task_alloc(task, 1, sizeof(Kernel)), .constant_chance = 22};
    composer.types &= recipe->has[WITH_FLOAT] ? SET_ALL : ~SET_FLOATS;
    composer.types &= recipe->has[WITH_NARROW] ? SET_ALL : ~SET_NARROW;
    composer.types &= recipe->has[WITH_INT128] ? SET_ALL : ~SET_128;
    *composer.kernel = (Kernel){.blocks = 1, .columns = THREADS_MAX, .rows = 1};
    return composer;
}

/* The kernel that stores one expression of its inputs. */
static const Kernel *formula_finish(Composer *composer, const Node *value) {
    if (!value)
        return NULL;
    Kernel *kernel = composer->kernel;
    unsigned output = composer_declare(composer, (Variable){STORAGE_OUTPUT, kernel_gives(kernel, value)});
    kernel->body = access_compose(composer, output, value);
    Evaluation evaluation;
    evaluation.watched = NULL;
    return kernel_mend_inputs(composer->task, kernel, composer->rng, &evaluation) ? kernel : NULL;
}

/* A cast counts once for each type that it converts from. */
typedef struct Single {
    const Operator *op;
    Scalar type, from;
} Single;

/* Returns how many there are, and sets `found` if there is one of that number. */
static size_t singles_walk(const Composer *composer, size_t wanted, Single *found) {
    size_t count = 0;
    for (const Operator *op = operators; op < operators + operator_count; op++) {
        EACH_MEMBER (type, composer_allows(composer, op) ? op->types & composer->types : 0) {
            EACH_MEMBER (from, op->operation == DO_CAST ? composer->types : 1u << SCALAR_NONE)
                if (count++ == wanted)
                    *found = (Single){op, type, from};
        }
    }
    return count;
}

const Kernel *compose_single(Task *task, Rng *rng, const Recipe *recipe, uint64_t step) {
    const Kernel *kernel = NULL;
    for (unsigned attempt = 0; !kernel && attempt < ATTEMPTS; attempt++) {
        Composer composer = composer_open(task, rng, recipe);
        Single single = {operators, SCALAR_S32};
        size_t count = singles_walk(&composer, SIZE_MAX, &single);
        assert(count > 0); /* no recipe lacks the operators of int */
        singles_walk(&composer, step % count * SCATTER % count, &single);
        composer.makes_inputs = true;
        composer.constant_chance = operator_arity(single.op) > 1 ? 15 : 4;
        if (single.from)
            composer.types = 1u << single.from;
        kernel = formula_finish(&composer, operation_compose(&composer, single.op, single.type, 0));
    }
    return kernel;
}

/* The types that most code uses come up most. */
static Scalar type_draw(const Composer *composer, ScalarSet types) {
    ScalarSet common = types & ~SET_NARROW & ~SET_128;
    return scalar_draw(composer->rng, rng_chance(composer->rng, 50) ? common : types);
}

const Kernel *compose_pair(Task *task, Rng *rng, const Recipe *recipe) {
    const Kernel *kernel = NULL;
    for (unsigned attempt = 0; !kernel && attempt < ATTEMPTS; attempt++) {
        Composer composer = composer_open(task, rng, recipe);
        composer.makes_inputs = true;
        Scalar type = type_draw(&composer, composer.types);
        bool is_idiom = rng_chance(rng, 45);
        kernel = formula_finish(&composer, is_idiom ? idiom_compose(&composer, type, rng_chance(rng, 20))
                                                    : expression_compose(&composer, type, 2));
    }
    return kernel;
}

static void variables_declare(Composer *composer, Storage storage, unsigned count, bool are_arrays) {
    Rng *rng = composer->rng;
    for (unsigned i = 0; i < count; i++) {
        ScalarSet types = composer->types & (storage == STORAGE_PARAMETER ? ~SET_128 : SET_ALL);
        Variable variable = {storage, type_draw(composer, types)};
        if (are_arrays)
            variable.length = 2 + rng_below(rng, LENGTH_MAX - 1);
        else if (storage == STORAGE_FIELD && scalar_is_in(variable.type, SET_INTEGERS & ~SET_128) &&
                 rng_chance(rng, 35))
            variable.width = 2 + rng_below(rng, scalars[variable.type].bits - 2);
        if (storage != STORAGE_FIELD && storage != STORAGE_PARAMETER)
            variable.is_qualified = rng_chance(rng, storage == STORAGE_LOCAL ? 6 : 40);
        VariableSet member = (VariableSet)1 << composer_declare(composer, variable);
        composer->readable |= member;
        composer->writable |= storage == STORAGE_LOCAL || storage == STORAGE_FIELD ? member : 0;
    }
}

/* A small program has few variables, so that its statements meet. */
static void program_declare(Composer *composer, bool is_small) {
    Rng *rng = composer->rng;
    const bool *has = composer->recipe.has;
    unsigned spread = is_small ? 2 : 4;
    variables_declare(composer, STORAGE_LOCAL, CALL_PARAMETERS + rng_below(rng, spread - 1), false);
    variables_declare(composer, STORAGE_INPUT, 2 + rng_below(rng, spread - 1), false);
    variables_declare(composer, STORAGE_PARAMETER, rng_below(rng, spread + 1), false);
    if (has[WITH_ARRAYS]) {
        variables_declare(composer, STORAGE_LOCAL, rng_below(rng, 2), true);
        variables_declare(composer, STORAGE_TABLE, rng_below(rng, 2), true);
    }
    if (has[WITH_STRUCTS]) {
        variables_declare(composer, STORAGE_FIELD, 1 + rng_below(rng, spread), false);
        variables_declare(composer, STORAGE_FIELD, has[WITH_ARRAYS] && rng_chance(rng, 30), true);
        composer->kernel->packs_parameters = rng_chance(rng, 50);
    }
    for (unsigned i = 0; has[WITH_LOOPS] && i < COUNTERS; i++)
        composer_declare(composer, (Variable){STORAGE_COUNTER, SCALAR_S32});
}

/* Loads each local and field, runs `middle`, and stores each. */
static const Node *body_compose(Composer *composer, const Node *middle) {
    Kernel *kernel = composer->kernel;
    const Node *parts[2 * VARIABLES_MAX + 1], *stores[VARIABLES_MAX];
    unsigned count = 0, store_count = 0;
    Composer loader = *composer;
    loader.readable = kernel_select(kernel, composer->readable, STORAGE_INPUT);
    EACH_MEMBER (variable, composer->writable) {
        Scalar type = kernel->variables[variable].type;
        parts[count++] = access_compose(&loader, variable, expression_compose(&loader, type, 0));
        unsigned output =
            composer_declare(composer, (Variable){STORAGE_OUTPUT, type, .is_qualified = rng_chance(composer->rng, 5)});
        stores[store_count++] = access_compose(composer, output, access_compose(&loader, variable, NULL));
    }
    parts[count++] = middle;
    for (unsigned i = 0; i < store_count; i++)
        parts[count++] = stores[i];
    return node_make(composer->task, (Node){NODE_BLOCK}, parts, count);
}

/* What takes the place of a node that did something undefined. */
static const Node *stand_in(Task *task, const Kernel *kernel, const Node *culprit) {
    if (!node_is_expression(culprit))
        return node_leaf(task, (Node){NODE_BLOCK});
    Scalar type = kernel_gives(kernel, culprit);
    if (culprit->shape == NODE_OPERATE && scalar_is_in(type, SET_INTEGERS) && culprit->child_count == 2)
        return node_make(task, (Node){NODE_OPERATE, type, .op = operator_find("xor", type)}, culprit->children, 2);
    if (culprit->shape == NODE_OPERATE)
        return culprit->children[0];
    return node_constant(task, datum_of_integer(type, 1));
}

static bool program_prune(Task *task, Kernel *kernel) {
    Evaluation evaluation;
    evaluation.watched = NULL;
    for (unsigned round = 0; !kernel_evaluate(kernel, &evaluation); round++) {
        if (round == PRUNINGS)
            return false;
        bool are_few = __builtin_popcountll(evaluation.offenders) * 4 < (int)kernel_thread_count(kernel);
        if (are_few && kernel_mend_inputs(task, kernel, NULL, &evaluation))
            return true;
        for (unsigned i = evaluation.culprit_count; i-- > 0;) {
            const Node *culprit = evaluation.culprits[i];
            kernel->body = node_replace(task, kernel->body, culprit, stand_in(task, kernel, culprit));
        }
    }
    return true;
}

const Kernel *compose_primitive(Task *task, Rng *rng, const Recipe *recipe, uint64_t step) {
    Recipe part = {.architecture = recipe->architecture};
    for (unsigned i = WITH_SHARED; i < INGREDIENT_COUNT; i++)
        part.has[i] = recipe->has[i];
    part.has[WITH_BRANCHES] = recipe->has[WITH_BRANCHES];
    Composer composer = composer_open(task, rng, &part);
    composer.constant_chance = 8;
    program_declare(&composer, true);
    const Node *statement = cooperation_compose(&composer, &primitives[step % primitive_count]);
    if (!statement)
        return NULL;
    composer.kernel->body = body_compose(&composer, statement);
    return program_prune(task, composer.kernel) ? composer.kernel : NULL;
}

const Kernel *compose_program(Task *task, Rng *rng, const Recipe *recipe, unsigned statements) {
    static const unsigned launches[][3] = {{1, 32, 1}, {1, 64, 1}, {1, 64, 1}, {2, 32, 1}, {1, 16, 4}};
    Recipe part = *recipe;
    for (unsigned i = 0; i < INGREDIENT_COUNT; i++)
        part.has[i] &= rng_chance(rng, i == WITH_INT128 ? 15 : 65);
    Composer composer = composer_open(task, rng, &part);
    Kernel *kernel = composer.kernel;
    const unsigned *launch = RNG_PICK(rng, launches);
    *kernel = (Kernel){.blocks = launch[0], .columns = launch[1], .rows = launch[2]};
    program_declare(&composer, statements < 8);
    composer.statements_left = statements;
    kernel->body = body_compose(&composer, block_compose(&composer, statements));
    return program_prune(task, kernel) ? kernel : NULL;
}
