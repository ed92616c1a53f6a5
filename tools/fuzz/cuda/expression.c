#include "tools/fuzz/cuda/composer.h"

#include <stdlib.h>

#include "tools/fuzz/kit/words.h"
#include "tools/support/text.h"

/* In prefix notation. a, b and c are any operands, and k is a constant; n is a shift count, and j a constant one; W is
 * the number of bits. */
static const char *const idioms[] = {
    "select lt a b a b",
    "select gt a b a b",
    "select le a k a k",
    "select lt a 0 neg a a",
    "select lt a b sub b a sub a b",
    "select lt a b b select gt a c c a",
    "select gt a b sub a b 0",
    "select eq b 0 a div a b",
    "select ne b 0 rem a b k",
    "select lt a b 1 0",
    "select eq a b neg 1 0",
    "select both lt a b lt b c a c",
    "select either eq a k ge b c a b",
    "add mul a b c",
    "add mul a k b",
    "sub c mul a b",
    "mul a add b 1",
    "sub a mul div a b b",
    "add div a k rem a k",
    "div a shl 1 j",
    "rem a shl 1 j",
    "add add a b lt add a b a",
    "add and a b shr xor a b 1",
    "add shl a j b",
    "or shl a j shr a sub W j",
    "or shr a n shl a and neg n sub W 1",
    "or shl a j shr b sub W j",
    "and shr a j sub shl 1 j 1",
    "and shr a n 255",
    "and shr a j k",
    "shr and a k j",
    "shr shl a j j",
    "shr shl a n j",
    "or and a k and b not k",
    "or and a 255 shl b 8",
    "xor a and xor a b c",
    "and a sub a 1",
    "ne and a shl 1 n 0",
    "shr mul a b j",
};

typedef struct Idiom {
    char **words;
    Scalar type;
    unsigned depth;
    const Node *letters['z' - 'a' + 1];
} Idiom;

bool composer_allows(const Composer *composer, const Operator *op) {
    bool is_division = op->operation == DO_DIV || op->operation == DO_REM;
    return (composer->recipe.has[WITH_DIVISION] || !is_division) &&
           (composer->recipe.has[WITH_INTRINSICS] || !operator_is_intrinsic(op));
}

unsigned composer_declare(Composer *composer, Variable variable) {
    Datum *initial = task_alloc(composer->task, THREADS_MAX, sizeof *initial);
    for (unsigned i = 0; i < THREADS_MAX; i++) {
        initial[i] = datum_draw(composer->rng, variable.type);
        if (variable.width)
            initial[i] = datum_truncate(initial[i], variable.width);
    }
    variable.initial = initial;
    return kernel_add(composer->kernel, variable);
}

unsigned variable_draw(Rng *rng, VariableSet set) {
    for (uint64_t skips = rng_below(rng, __builtin_popcountll(set)); skips; skips--)
        set &= set - 1;
    return __builtin_ctzll(set);
}

static const Node *constant(Composer *composer, Scalar type, uint64_t value) {
    return node_constant(composer->task, datum_of_integer(type, value));
}

static const Node *binary(Composer *composer, const char *name, Scalar type, const Node *a, const Node *b) {
    return NODE_WITH(composer->task, ((Node){NODE_OPERATE, type, .op = operator_find(name, type)}), a, b);
}

const Node *bounded_compose(Composer *composer, unsigned bound, unsigned depth) {
    if (rng_chance(composer->rng, composer->constant_chance))
        return constant(composer, SCALAR_S32, rng_below(composer->rng, bound));
    const Node *value = expression_compose(composer, SCALAR_S32, depth);
    unsigned power = 1u << (31 - __builtin_clz(bound));
    if (power != bound && composer->recipe.has[WITH_DIVISION])
        return binary(composer, "rem", SCALAR_U32, value, constant(composer, SCALAR_U32, bound));
    return binary(composer, "and", SCALAR_S32, value, constant(composer, SCALAR_S32, power - 1));
}

const Node *access_compose(Composer *composer, unsigned number, const Node *value) {
    const Variable *variable = &composer->kernel->variables[number];
    unsigned bound = variable->length, count = 0;
    if (variable->storage == STORAGE_INPUT && composer->recipe.has[WITH_ARRAYS] && rng_chance(composer->rng, 10))
        bound = kernel_thread_count(composer->kernel);
    const Node *children[2];
    if (value)
        children[count++] = value;
    if (bound)
        children[count++] = bounded_compose(composer, bound, 0);
    return node_make(composer->task, (Node){value ? NODE_ASSIGN : NODE_READ, .variable = number}, children, count);
}

/* Mostly of the wanted type, and seldom a float for an integer, as few floats fit one. */
static unsigned operand_draw(Composer *composer, Scalar type) {
    VariableSet same = 0, alike = 0;
    EACH_MEMBER (variable, composer->readable) {
        Scalar has = composer->kernel->variables[variable].type;
        same |= (VariableSet)(has == type) << variable;
        alike |= (VariableSet)(scalar_is_in(type, SET_FLOATS) || !scalar_is_in(has, SET_FLOATS)) << variable;
    }
    if (same && rng_chance(composer->rng, 60))
        return variable_draw(composer->rng, same);
    return variable_draw(composer->rng, alike && rng_chance(composer->rng, 97) ? alike : composer->readable);
}

static const Node *leaf_compose(Composer *composer, Scalar type) {
    Rng *rng = composer->rng;
    bool is_full = composer->makes_inputs && composer->kernel->variable_count + 1 >= VARIABLES_MAX;
    if (is_full || rng_chance(rng, composer->constant_chance))
        return node_constant(composer->task, datum_draw(rng, type));
    if (composer->makes_inputs) {
        unsigned input =
            composer_declare(composer, (Variable){STORAGE_INPUT, type, .is_qualified = rng_chance(rng, 15)});
        return node_leaf(composer->task, (Node){NODE_READ, .variable = input});
    }
    if (rng_chance(rng, 6))
        return node_leaf(composer->task, (Node){NODE_INDEX, .detail = rng_below(rng, THREAD_INDEX_COUNT)});
    return access_compose(composer, operand_draw(composer, type), NULL);
}

static const Node *operand_compose(Composer *composer, const Operator *op, Scalar type, unsigned index,
                                   unsigned depth) {
    Operation operation = op->operation;
    if (index == 1 && (operation == DO_SHL || operation == DO_SHR) &&
        !(composer->makes_inputs && rng_chance(composer->rng, 30)))
        return bounded_compose(composer, scalars[type].bits, depth);
    Scalar wanted =
        operation == DO_CAST ? scalar_draw(composer->rng, composer->types) : operator_operand(op, type, index);
    const Node *operand = expression_compose(composer, wanted, depth);
    bool is_divisor = index == 1 && (operation == DO_DIV || operation == DO_REM) && scalar_is_in(type, SET_INTEGERS);
    if (is_divisor && !composer->makes_inputs && operand->shape != NODE_CONSTANT)
        return binary(composer, "or", type, operand, constant(composer, type, 1));
    return operand;
}

const Node *operation_compose(Composer *composer, const Operator *op, Scalar type, unsigned depth) {
    const Node *operands[OPERANDS_MAX];
    unsigned arity = operator_arity(op), deepest = rng_below(composer->rng, arity);
    for (unsigned i = 0; i < arity; i++)
        operands[i] =
            operand_compose(composer, op, type, i, i == deepest ? depth : rng_below(composer->rng, depth + 1));
    return node_make(composer->task, (Node){NODE_OPERATE, type, .op = op}, operands, arity);
}

static const Node *letter_compose(Composer *composer, const Idiom *idiom, char letter) {
    unsigned bits = scalars[idiom->type].bits;
    switch (letter) {
    case 'k': return node_constant(composer->task, datum_draw(composer->rng, idiom->type));
    case 'n': return bounded_compose(composer, bits, 0);
    case 'j': return constant(composer, SCALAR_S32, 1 + rng_below(composer->rng, bits > 1 ? bits - 1 : 1));
    default: return expression_compose(composer, idiom->type, idiom->depth);
    }
}

static const Node *idiom_read(Composer *composer, Idiom *idiom) {
    const char *word = *idiom->words++;
    if (strspn(word, DIGITS))
        return constant(composer, idiom->type, strtoul(word, NULL, 10));
    if (text_equals(word, "W"))
        return constant(composer, SCALAR_S32, scalars[idiom->type].bits);
    if (!word[1]) {
        const Node **letter = &idiom->letters[word[0] - 'a'];
        return *letter ? *letter : (*letter = letter_compose(composer, idiom, word[0]));
    }
    Scalar type = words_have("both either", word) ? SCALAR_BOOL : idiom->type;
    const Operator *op = operator_find(word, type);
    if (!op || !composer_allows(composer, op))
        return NULL;
    const Node *operands[OPERANDS_MAX];
    for (unsigned i = 0; i < operator_arity(op); i++)
        if (!(operands[i] = idiom_read(composer, idiom)))
            return NULL;
    return node_make(composer->task, (Node){NODE_OPERATE, type, .op = op}, operands, operator_arity(op));
}

const Node *idiom_compose(Composer *composer, Scalar type, unsigned depth) {
    return idiom_read(composer,
                      &(Idiom){words_list(composer->task, RNG_PICK(composer->rng, idioms), " "), type, depth});
}

/* One that gives the type; a cast does so if we find no other. */
static const Node *giver_compose(Composer *composer, Scalar result, unsigned depth) {
    for (size_t tries = 0; tries < operator_count; tries++) {
        const Operator *op = &operators[rng_below(composer->rng, operator_count)];
        ScalarSet types = op->types & (op->result ? composer->types : 1u << result);
        if (types && operator_result(op, result) == result && composer_allows(composer, op))
            return operation_compose(composer, op, scalar_draw(composer->rng, types), depth);
    }
    return operation_compose(composer, operator_find("cast", result), result, depth);
}

const Node *expression_compose(Composer *composer, Scalar type, unsigned depth) {
    Rng *rng = composer->rng;
    if (depth == 0)
        return leaf_compose(composer, type);
    if (!composer->makes_inputs && composer->recipe.has[WITH_CALLS] && composer->call_depth < 2 && rng_chance(rng, 6))
        return call_compose(composer, NODE_CALL, type);
    if (rng_chance(rng, 15) && type != SCALAR_BOOL)
        type = scalar_draw(rng, composer->types & (scalar_is_in(type, SET_FLOATS) ? SET_ALL : ~SET_FLOATS));
    const Node *idiom = rng_chance(rng, 12) ? idiom_compose(composer, type, 0) : NULL;
    return idiom ? idiom : giver_compose(composer, type, depth - 1);
}
