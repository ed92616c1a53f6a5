/* parse.h: reads an expression into a tree. The syntax is C's, over PTX's names and numbers.
 * Names are not resolved here, so one tree serves every warp and frame. A tree is shallow enough to recurse over. */
#pragma once

#include "tools/values/value.h"

/* X(constant, spelling, precedence). A spelling comes before any that is its prefix. */
#define BINARY_OPERATORS(X) \
    X(OR_ELSE, "||", 1)     \
    X(AND_THEN, "&&", 2)    \
    X(OR, "|", 3)           \
    X(XOR, "^", 4)          \
    X(AND, "&", 5)          \
    X(EQUAL, "==", 6)       \
    X(UNEQUAL, "!=", 6)     \
    X(SHIFT_LEFT, "<<", 8)  \
    X(SHIFT_RIGHT, ">>", 8) \
    X(AT_MOST, "<=", 7)     \
    X(AT_LEAST, ">=", 7)    \
    X(LESS, "<", 7)         \
    X(GREATER, ">", 7)      \
    X(ADD, "+", 9)          \
    X(SUBTRACT, "-", 9)     \
    X(MULTIPLY, "*", 10)    \
    X(DIVIDE, "/", 10)      \
    X(REMAINDER, "%", 10)

typedef enum ExpressionKind {
#define X(constant, spelling, precedence) EXPRESSION_##constant,
    BINARY_OPERATORS(X)
#undef X
        EXPRESSION_NUMBER,
    EXPRESSION_NAME,
    EXPRESSION_NEGATE,
    EXPRESSION_NOT,
    EXPRESSION_COMPLEMENT,
    EXPRESSION_CHOICE,       /* a ? b : c */
    EXPRESSION_CAST,         /* (type) a */
    EXPRESSION_POINTER_CAST, /* (space type *) a */
    EXPRESSION_LOAD,         /* *a, or [a] */
    EXPRESSION_ELEMENT,      /* a[b] */
} ExpressionKind;

typedef struct Expression {
    ExpressionKind kind;
    const struct Expression *a, *b, *c;
    const char *name;      /* or a pointer cast's state space, if it gives one */
    const ValueType *type; /* of a number or a cast */
    uint64_t bits;         /* of a number */
} Expression;

const Expression *expression_parse(Task *task, const char *text);
