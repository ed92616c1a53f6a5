#include "grammar/parser.h"

#include "grammar/ptx.h"

#include <string.h>

enum { LONGEST_MNEMONIC = 512 };

Token parser_wrap(Parser *parser, Node parent, Token children) {
    parent.descendants = parser->nodes.count - children.node;
    parser_add(parser, parent);
    Node *first = parser_node(parser, children);
    memmove(first + 1, first, parent.descendants * sizeof *first);
    *first = parent;
    return (Token){.span = parent.span, .node = children.node};
}

Token parser_here(const Parser *parser) {
    return (Token){.span = {parser->scanner.offset, 0}, .node = parser->nodes.count};
}

Token parser_add_modifier(Parser *parser, Token mnemonic, Token modifier) {
    if (mnemonic.name->length < LONGEST_MNEMONIC) {
        const char *text = arena_format(parser->arena, "%s%s", mnemonic.name->text, modifier.name->text);
        mnemonic.name = names_intern(parser->scanner.names, text, strlen(text));
    }
    return phrase_extend(mnemonic, modifier);
}

Token parser_open_block(Parser *parser, Token brace) {
    if (parser->depth++ == 0) {
        parser->instruction_count = 0;
        parser->body_brace = brace.span;
    }
    Token block = parser_add(parser, (Node){.kind = NODE_BLOCK, .span = brace.span});
    parser_end_statement(parser, block);
    return block;
}

Token parser_close_block(Parser *parser, Token block, Token brace) {
    parser->depth--;
    parser_node(parser, block)->value = parser->instruction_count;
    return parser_close(parser, block, brace);
}

void parser_deliver(Parser *parser) {
    if (parser->nodes.count > 0)
        parser->reader(parser->context, parser->nodes.items);
    parser->nodes.count = parser->done.node_count = 0;
}

void parser_expect_word(Parser *parser, Token word, const char *expected) {
    if (strcmp(word.name->text, expected) != 0)
        diags_add(parser->diags, SEVERITY_ERROR, word.span, "expected %s, found '%s'", expected, word.name->text);
}

bool ptx_parse(const Source *source, Names *names, Diags *diags, ItemReader *reader, void *context) {
    Parser parser = {
        .scanner = {.source = source, .names = names},
        .arena = names->arena,
        .diags = diags,
        .reader = reader,
        .context = context,
    };
    return ptx_yyparse(&parser) == 0;
}
