/* parser.h: the state of one parse, and the steps from which the grammar's actions build the tree.
 * - A phrase stands for the index of the first node made for it.
 * - Everything up to `done` is whole statements. A syntax error drops what was built since. */
#pragma once

#include "grammar/scanner.h"

typedef struct Parser {
    Scanner scanner;
    Arena *arena;
    Diags *diags;
    ItemReader *reader;
    void *context;
    VEC(Node) nodes;
    struct {
        uint32_t offset, node_count;
    } done;
    uint32_t instruction_count; /* in this function */
    uint32_t depth;             /* open blocks */
    Span body_brace;            /* that opened this function's body */
    struct {
        bool is_due;           /* the next token is the one that ends recovery */
        uint32_t braces_due;   /* closing braces to supply after it */
        bool ran_into_the_end; /* so whatever is missing there has been explained */
    } recovery;
} Parser;

/* Where a phrase starts, in the low half, and where it ends. It is one word for the same reason as Meaning. */
typedef uint64_t Extent;

static inline Extent extent_between(size_t start, size_t end) {
    return start | (Extent)end << 32;
}

static inline Extent extent_join(Extent first, Extent last) {
    return (first & UINT32_MAX) | (last & ~(Extent)UINT32_MAX);
}

static inline Span extent_span(Extent extent) {
    return (Span){(uint32_t)extent, (uint32_t)(extent >> 32) - (uint32_t)extent};
}

static inline size_t parser_add(Parser *parser, NodeKind kind, Extent extent, Name *name, uint64_t value) {
    VEC_PUSH(parser->arena, parser->nodes,
             (Node){.kind = kind, .span = extent_span(extent), .name = name, .value = value});
    return parser->nodes.count - 1;
}

/* Makes all the nodes after `parent` its descendants. */
static inline void parser_adopt(Parser *parser, size_t parent) {
    parser->nodes.items[parent].descendants = parser->nodes.count - (uint32_t)parent - 1;
}

static inline void parser_close(Parser *parser, size_t parent, Extent extent) {
    parser_adopt(parser, parent);
    parser->nodes.items[parent].span = extent_span(extent);
}

static inline void parser_end_statement(Parser *parser, Extent statement) {
    parser->done.offset = span_end(extent_span(statement));
    parser->done.node_count = parser->nodes.count;
}

static inline void parser_end_instruction(Parser *parser, size_t instruction, Extent extent) {
    parser_close(parser, instruction, extent);
    parser_end_statement(parser, extent);
    parser->instruction_count++;
}

/* Puts a parent in the place of `first`, before it and all later nodes. */
size_t parser_wrap(Parser *parser, size_t first, NodeKind kind, Extent extent, Name *name, uint64_t value);
/* Replaces `first` and all later nodes by the constant that they come to. */
void parser_fold(Parser *parser, size_t first, Extent extent, Node result);
/* Removes the last node, which must be an integer, and returns its value. */
uint64_t parser_take_integer(Parser *parser);
/* Joins a modifier that stands apart, as in `ld .global`, to its instruction's name. */
void parser_add_modifier(Parser *parser, size_t instruction, const Name *modifier);
size_t parser_open_block(Parser *parser, Extent brace);
void parser_close_block(Parser *parser, size_t block, Extent extent);
/* Hands over the item that was just built, if it made a tree. */
void parser_deliver(Parser *parser);
/* Reports a word that should have been `expected`. */
void parser_expect_word(Parser *parser, const Name *word, Extent extent, const char *expected);

/* What the grammar could have taken in place of a token. */
typedef struct Expected {
    const char *description; /* NULL if there is too much to list */
    bool has_semicolon;
} Expected;

void parser_report_mistake(Parser *parser, Span culprit, Expected expected);
/* Makes the statement that has the culprit a NODE_BROKEN, and moves the scanner to where the next seems to start. */
void parser_skip_statement(Parser *parser, Span culprit);
