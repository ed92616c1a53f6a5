/* parser.h: the state of one parse, and the steps from which the grammar's actions build the tree.
 * - A phrase's Token has its whole span, and the index of the first node made for it.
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
    Span last_token;
    uint32_t instruction_count; /* in this function */
    uint32_t depth;             /* open blocks */
    Span body_brace;            /* that opened this function's body */
    struct {
        bool is_due;           /* the next token is the one that ends recovery */
        uint32_t braces_due;   /* closing braces to supply after it */
        bool ran_into_the_end; /* so whatever is missing there has been explained */
    } recovery;
} Parser;

static inline Node *parser_node(Parser *parser, Token phrase) {
    return &parser->nodes.items[phrase.node];
}

static inline Token parser_add(Parser *parser, Node node) {
    VEC_PUSH(parser->arena, parser->nodes, node);
    return (Token){.span = node.span, .node = parser->nodes.count - 1};
}

static inline Token parser_add_name(Parser *parser, NodeKind kind, Token name) {
    return parser_add(parser, (Node){.kind = kind, .span = name.span, .name = name.name});
}

static inline Token parser_add_value(Parser *parser, NodeKind kind, Token constant) {
    return parser_add(parser, (Node){.kind = kind, .span = constant.span, .value = constant.value});
}

static inline Token phrase_extend(Token phrase, Token last) {
    phrase.span = span_join(phrase.span, last.span);
    return phrase;
}

/* Makes all the nodes after the phrase's first one its descendants. */
static inline Token parser_close(Parser *parser, Token phrase, Token last) {
    phrase = phrase_extend(phrase, last);
    parser_node(parser, phrase)->descendants = parser->nodes.count - phrase.node - 1;
    parser_node(parser, phrase)->span = phrase.span;
    return phrase;
}

static inline void parser_end_statement(Parser *parser, Token statement) {
    parser->done.offset = span_end(statement.span);
    parser->done.node_count = parser->nodes.count;
}

/* Puts `parent` before the nodes of `children`, which are the last ones made. */
Token parser_wrap(Parser *parser, Node parent, Token children);
/* An empty phrase, whose first node is the next one made. */
Token parser_here(const Parser *parser);
/* Joins a modifier that stands apart, as in `ld .global`, to its mnemonic. */
Token parser_add_modifier(Parser *parser, Token mnemonic, Token modifier);
Token parser_open_block(Parser *parser, Token brace);
Token parser_close_block(Parser *parser, Token block, Token brace);
/* Hands over the item that was just built, if it made a tree. */
void parser_deliver(Parser *parser);
/* Reports a word that should have been `expected`. */
void parser_expect_word(Parser *parser, Token word, const char *expected);

/* What the grammar could have taken in place of a token. */
typedef struct Expected {
    const char *description; /* NULL if there is too much to list */
    bool has_semicolon;
} Expected;

void parser_report_mistake(Parser *parser, Span culprit, Expected expected);
/* Makes the statement that has the culprit a NODE_BROKEN, and moves the scanner to where the next seems to start. */
void parser_skip_statement(Parser *parser, Span culprit);
