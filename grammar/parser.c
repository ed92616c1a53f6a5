#include "grammar/parser.h"

#include "grammar/constant.h"
#include "grammar/ptx.h"

#include <string.h>

enum { LONGEST_MNEMONIC = 512 };

size_t parser_wrap(Parser *parser, size_t first, NodeKind kind, Extent extent, Name *name, uint64_t value) {
    size_t last = parser_add(parser, kind, extent, name, value);
    Node *nodes = parser->nodes.items;
    memmove(&nodes[first + 1], &nodes[first], (last - first) * sizeof *nodes);
    nodes[first] = (Node){.kind = kind, .name = name, .value = value};
    parser_close(parser, first, extent);
    return first;
}

void parser_fold(Parser *parser, size_t first, Extent extent, Node result) {
    parser->nodes.count = (uint32_t)first;
    parser_add(parser, result.kind, extent, NULL, result.value);
}

uint64_t parser_take_integer(Parser *parser) {
    const Node *constant = &parser->nodes.items[--parser->nodes.count];
    return node_is_integer(constant) ? constant->value : constant_integer(parser->diags, *constant);
}

void parser_add_modifier(Parser *parser, size_t instruction, const Name *modifier) {
    Name **name = &parser->nodes.items[instruction].name;
    if ((*name)->length < LONGEST_MNEMONIC) {
        const char *text = arena_format(parser->arena, "%s%s", (*name)->text, modifier->text);
        *name = names_intern(parser->scanner.names, text, strlen(text));
    }
}

size_t parser_open_block(Parser *parser, Extent brace) {
    if (parser->depth++ == 0) {
        parser->instruction_count = 0;
        parser->body_brace = extent_span(brace);
    }
    size_t block = parser_add(parser, NODE_BLOCK, brace, NULL, 0);
    parser_end_statement(parser, brace);
    return block;
}

void parser_close_block(Parser *parser, size_t block, Extent extent) {
    parser->depth--;
    parser->nodes.items[block].value = parser->instruction_count;
    parser_close(parser, block, extent);
}

void parser_deliver(Parser *parser) {
    if (parser->nodes.count > 0)
        parser->reader(parser->context, parser->nodes.items);
    parser->nodes.count = parser->done.node_count = 0;
}

void parser_expect_word(Parser *parser, const Name *word, Extent extent, const char *expected) {
    if (strcmp(word->text, expected) != 0)
        diags_add(parser->diags, SEVERITY_ERROR, extent_span(extent), "expected %s, found '%s'", expected, word->text);
}

bool ptx_parse(const Source *source, uint32_t start, Names *names, Diags *diags, ItemReader *reader, void *context) {
    Parser parser = {
        .scanner = {.source = source, .names = names, .start = start, .offset = start},
        .done.offset = start,
        .arena = names->arena,
        .diags = diags,
        .reader = reader,
        .context = context,
    };
    return ptx_yyparse(&parser) == 0;
}
