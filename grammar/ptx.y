/* ptx.y: the shape of PTX. Which words are legal in that shape is for the reader of the tree to say. */
%require "3.6"
%define api.prefix {ptx_yy}
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.value.type {Token}
%define parse.error custom
%param {Parser *p}
%expect 0

%code requires {
#include "grammar/parser.h"
}

%code {
#include "grammar/constant.h"

/* The stack lives in the arena, so leaving by longjmp leaks nothing. Its limit is the limit on nesting. */
#define YYMALLOC(size) arena_alloc(p->arena, 1, (size))
#define YYFREE(stack) ((void)(stack))
#define YYMAXDEPTH 4000

#define BINARY(symbol, left, right) constant_binary(p->diags, (symbol), (left), (right))
#define NODE(node_kind, first, last, ...) \
    ((Node){.kind = (node_kind), .span = span_join((first).span, (last).span), __VA_ARGS__})

static inline int ptx_yylex(Token *token, Parser *p) {
    if (p->recovery.is_due) {
        p->recovery.is_due = false;
        return TOKEN_RECOVERED;
    }
    if (p->recovery.braces_due > 0) {
        p->recovery.braces_due--;
        token->span = (Span){p->scanner.offset - 1, 1};
        return '}';
    }
    int kind = scanner_next(&p->scanner, token);
    p->last_token = token->span;
    return kind;
}

/* Bison calls this only when its stack is full. */
static void ptx_yyerror(Parser *p, const char *message) {
    (void)message;
    diags_add(p->diags, SEVERITY_ERROR, p->last_token, "this is nested too deeply");
}
}

%token END 0 "the end of the file"
%token NAME "a name" DOTTED "a directive" INTEGER "an integer" FLOAT "a float" STRING "a string"
%token ADDRESS_SIZE ".address_size" ALIAS ".alias" ALIGN ".align" ATTRIBUTE ".attribute" ENTRY ".entry" FILE ".file"
%token BRANCHTARGETS ".branchtargets" CALLPROTOTYPE ".callprototype" CALLTARGETS ".calltargets" FUNC ".func"
%token LOC ".loc" PRAGMA ".pragma" SECTION ".section" TARGET ".target" VERSION ".version"
%token INVALID STRAY OPEN_COMMENT /* what the scanner could not read */
%token RECOVERED                  /* supplied after a syntax error, where the next statement seems to start */

%right '?' ':'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%left EQUAL NOT_EQUAL
%left '<' '>' LESS_EQUAL GREATER_EQUAL
%left SHIFT_LEFT SHIFT_RIGHT
%left '+' '-'
%left '*' '/' '%'
%precedence UNARY

%%

module
    : %empty                 { $$ = parser_here(p); }
    | module item            { parser_end_statement(p, $item); parser_deliver(p); if (diags_are_full(p->diags)) YYABORT; }
    | module error RECOVERED { yyerrok; parser_deliver(p); if (diags_are_full(p->diags)) YYABORT; }
    ;

item
    : VERSION FLOAT               { $$ = parser_add_value(p, NODE_VERSION, $2); }
    | TARGET names                { $$ = parser_wrap(p, NODE(NODE_TARGET, $1, $2), $names); }
    | ADDRESS_SIZE INTEGER        { $$ = parser_add(p, NODE(NODE_ADDRESS_SIZE, $1, $2, .value = $2.value)); }
    | ALIAS name ',' name ';'     { $$ = parser_wrap(p, NODE(NODE_ALIAS, $1, $5), $2); }
    | file
    | file ',' INTEGER ',' INTEGER { $$ = $5; }
    | SECTION DOTTED '{' section_lines '}' { $$ = $5; }
    | loc
    | pragma
    | declaration
    | function_head ';'           { $$ = parser_close(p, $1, $2); }
    | function_head block         { $$ = parser_close(p, $1, $2); }
    ;

name: NAME { $$ = parser_add_name(p, NODE_NAME, $1); } ;
names: name | names ',' name { $$ = phrase_extend($1, $3); } ;
integer: INTEGER { $$ = parser_add_value(p, $1.kind, $1); } ;
integers: integer | integers ',' integer { $$ = phrase_extend($1, $3); } ;
pragma: PRAGMA strings ';' { $$ = $3; } ;
strings: STRING | strings ',' STRING ;

/* Debugging information. Sections are read and dropped. */

file
    : FILE INTEGER STRING {
        Token path = parser_add(p, NODE(NODE_STRING, $3, $3));
        $$ = parser_wrap(p, NODE(NODE_FILE, $1, $3, .value = $2.value), path);
    }
    ;

loc
    : LOC position { $$ = parser_wrap(p, NODE(NODE_LOC, $1, $2), $2); }
    | LOC position ',' NAME[function] section_value ',' NAME[inlined] position {
        parser_expect_word(p, $function, "function_name");
        parser_expect_word(p, $inlined, "inlined_at");
        $$ = parser_wrap(p, NODE(NODE_LOC, $1, $8), $2);
    }
    ;

position: integer integer integer { $$ = phrase_extend($1, $3); } ;

section_lines: %empty { $$ = parser_here(p); } | section_lines NAME ':' | section_lines DOTTED section_values ;
section_values: section_value | section_values ',' section_value ;
section_value: INTEGER | '-' INTEGER | section_label | section_label '+' INTEGER | section_label '-' section_label ;
section_label: NAME | DOTTED ;

/* Variables */

declaration: qualifiers declarators ';' { $$ = parser_wrap(p, NODE(NODE_DECLARATION, $1, $3), $1); } ;

qualifiers: qualifier | qualifiers qualifier { $$ = phrase_extend($1, $2); } ;

qualifier
    : DOTTED        { $$ = parser_add_name(p, NODE_QUALIFIER, $1); }
    | ALIGN INTEGER { $$ = parser_add(p, NODE(NODE_ALIGN, $1, $2, .value = $2.value)); }
    | attribute
    ;

attribute: ATTRIBUTE '(' attribute_words ')' { $$ = $3; $$.span = span_join($1.span, $4.span); } ;
attribute_words: attribute_word | attribute_words ',' attribute_word ;

attribute_word
    : DOTTED                             { $$ = parser_add_name(p, NODE_ATTRIBUTE, $1); }
    | DOTTED '(' INTEGER ',' INTEGER ')' { $$ = parser_add_name(p, NODE_ATTRIBUTE, $1); }
    ;

declarators: initialized | declarators ',' initialized ;
initialized: declarator | declarator '=' initializer { $$ = parser_close(p, $1, $1); } ;
declarator: array | declared '<' INTEGER '>' { parser_add_value(p, NODE_COUNT, $3); $$ = parser_close(p, $1, $1); } ;
declared: NAME { $$ = parser_add_name(p, NODE_DECLARATOR, $1); } | unnamed ;
unnamed: '_' { $$ = parser_add(p, NODE(NODE_DECLARATOR, $1, $1)); } ;

array
    : declared
    | array '[' ']'         { parser_add(p, NODE(NODE_DIMENSION, $2, $3)); $$ = parser_close(p, $1, $1); }
    | array '[' INTEGER ']' { parser_add_value(p, NODE_DIMENSION, $3); $$ = parser_close(p, $1, $1); }
    ;

initializer
    : initial_value
    | INTEGER '(' initial_value ')' { $$ = parser_wrap(p, NODE(NODE_MASK, $1, $4, .value = $1.value), $3); }
    | NAME '=' term                 { $$ = parser_wrap(p, NODE(NODE_FIELD, $1, $1, .name = $1.name), $3); }
    | braces '}'                    { $$ = parser_close(p, $1, $2); }
    | braces initializers '}'       { $$ = parser_close(p, $1, $3); }
    ;

initializers: initializer | initializers ',' initializer ;
braces: '{' { $$ = parser_add(p, NODE(NODE_BRACES, $1, $1)); } ;

initial_value
    : term
    | NAME '(' symbol ')' { $$ = parser_wrap(p, NODE(NODE_APPLY, $1, $4, .name = $1.name), $3); }
    | NAME '(' symbol ')' '+' constant {
        $$ = parser_wrap(p, NODE(NODE_APPLY, $1, $6, .name = $1.name, .value = constant_integer(p->diags, $6)), $3);
    }
    ;

/* Functions */

function_head
    : function_start signature
    | qualifiers NAME '(' {
        const Node *last = &p->nodes.items[p->nodes.count - 1];
        diags_add(p->diags, SEVERITY_ERROR, last->span, "expected .entry or .func before %s, found '%.*s'",
                  $2.name->text, SPAN_TEXT(p->scanner.source, last->span));
        parser_skip_statement(p, $3.span);
        YYERROR;
    }
    ;

function_start
    : function_keyword            { $$ = parser_add(p, NODE($1.kind, $1, $1)); }
    | qualifiers function_keyword { $$ = parser_wrap(p, NODE($2.kind, $1, $2), $1); }
    | function_start attribute
    ;

function_keyword: ENTRY { $$ = $1; $$.kind = NODE_KERNEL; } | FUNC { $$ = $1; $$.kind = NODE_FUNCTION; } ;

signature: parameter_list declared parameter_list function_directives ;

parameter_list
    : %empty             { $$ = parser_add(p, (Node){.kind = NODE_LIST, .span = p->last_token}); }
    | '(' ')'            { $$ = parser_add(p, NODE(NODE_LIST, $1, $2)); }
    | '(' parameters ')' { $$ = parser_wrap(p, NODE(NODE_LIST, $1, $3), $2); }
    ;

parameters: parameter | parameters ',' parameter ;
parameter: qualifiers declarator { $$ = parser_wrap(p, NODE(NODE_DECLARATION, $1, $2), $1); } ;

function_directives
    : %empty                              { $$ = parser_here(p); }
    | function_directives pragma
    | function_directives DOTTED          { parser_add_name(p, NODE_QUALIFIER, $2); }
    | function_directives DOTTED integers { parser_wrap(p, NODE(NODE_QUALIFIER, $2, $2, .name = $2.name), $3); }
    ;

block: statements '}' { $$ = parser_close_block(p, $1, $2); } ;

statements
    : '{'                        { $$ = parser_open_block(p, $1); }
    | statements statement       { parser_end_statement(p, $2); }
    | statements error RECOVERED { yyerrok; if (diags_are_full(p->diags)) YYABORT; }
    ;

statement
    : instruction ';'          { $$ = parser_close(p, $1, $2); p->instruction_count++; }
    | instruction operands ';' { $$ = parser_close(p, $1, $3); p->instruction_count++; }
    | NAME ':' {
        parser_add(p, NODE(NODE_LABEL, $1, $1, .name = $1.name, .value = p->instruction_count));
        $$ = $2;
    }
    | NAME ':' BRANCHTARGETS labels ';' {
        parser_wrap(p, NODE(NODE_BRANCH_TARGETS, $1, $1, .name = $1.name), $labels);
        $$ = $5;
    }
    | NAME ':' CALLTARGETS names ';' {
        parser_wrap(p, NODE(NODE_CALL_TARGETS, $1, $1, .name = $1.name), $names);
        $$ = $5;
    }
    | NAME ':' CALLPROTOTYPE signature ';' {
        parser_wrap(p, NODE(NODE_PROTOTYPE, $1, $1, .name = $1.name), $signature);
        $$ = $5;
    }
    | block
    | declaration
    | loc
    | pragma
    ;

labels: declarator | labels ',' declarator ;

/* Instructions */

instruction
    : mnemonic { $$ = parser_add(p, NODE(NODE_INSTRUCTION, $1, $1, .name = $1.name, .value = $1.span.offset)); }
    | '@' guard mnemonic {
        $$ = parser_wrap(p, NODE(NODE_INSTRUCTION, $1, $3, .name = $3.name, .value = $3.span.offset), $guard);
    }
    ;

guard
    : NAME     { $$ = parser_add_name(p, NODE_GUARD, $1); }
    | '!' NAME { $$ = parser_add(p, NODE(NODE_GUARD, $2, $2, .name = $2.name, .sign = '!')); }
    ;

mnemonic: NAME | mnemonic DOTTED { $$ = parser_add_modifier(p, $1, $2); } ;

operands: operand | operands ',' operand ;

operand
    : plain_operand
    | literal
    | vector
    | pair_start '|' pair_member  { parser_node(p, $3)->is_joined = true; }
    | '[' address_parts ']'       { $$ = parser_wrap(p, NODE(NODE_ADDRESS, $1, $3), $2); }
    | '(' ')'                     { $$ = parser_add(p, NODE(NODE_LIST, $1, $2)); }
    | '(' plain_operand ')'       { $$ = parser_wrap(p, NODE(NODE_LIST, $1, $3), $2); }
    | '(' scalar ',' scalars ')'  { $$ = parser_wrap(p, NODE(NODE_LIST, $1, $5), $2); }
    ;

plain_operand
    : symbol
    | sink
    | '!' NAME          { $$ = parser_add(p, NODE(NODE_NAME, $1, $2, .name = $2.name, .sign = '!')); }
    | '-' NAME          { $$ = parser_add(p, NODE(NODE_NAME, $1, $2, .name = $2.name, .sign = '-')); }
    | NAME '[' term ']' { $$ = parser_wrap(p, NODE(NODE_ELEMENT, $1, $4, .name = $1.name), $3); }
    ;

symbol
    : NAME { $$ = parser_add_name(p, NODE_NAME, $1); }
    | NAME '+' constant {
        $$ = parser_add(p, NODE(NODE_OFFSET, $1, $3, .name = $1.name, .value = constant_integer(p->diags, $3)));
    }
    | NAME '-' constant {
        diags_add(p->diags, SEVERITY_ERROR, $2.span, "an offset is always added: write %s+-%.*s", $1.name->text,
                  SPAN_TEXT(p->scanner.source, $3.span));
        $$ = parser_add_name(p, NODE_NAME, $1);
    }
    ;

literal: constant { $$ = parser_add_value(p, $1.kind, $1); } ;
sink: '_' { $$ = parser_add(p, NODE(NODE_SINK, $1, $1)); } ;
term: symbol | literal ;
scalar: plain_operand | literal ;
scalars: scalar | scalars ',' scalar ;
vector: braces scalars '}' { $$ = parser_close(p, $1, $3); } ;
pair_start: pair_member | vector ;
pair_member: name | sink ;
address_parts: term | address_parts ',' term | address_parts ',' vector ;

constant
    : INTEGER
    | FLOAT
    | '(' constant ')'                    { $$ = $2; $$.span = span_join($1.span, $3.span); }
    | '(' DOTTED ')' constant %prec UNARY { $$ = constant_cast(p->diags, $1, $2, $4); }
    | '+' constant %prec UNARY            { $$ = constant_unary(p->diags, '+', $1, $2); }
    | '-' constant %prec UNARY            { $$ = constant_unary(p->diags, '-', $1, $2); }
    | '!' constant %prec UNARY            { $$ = constant_unary(p->diags, '!', $1, $2); }
    | '~' constant %prec UNARY            { $$ = constant_unary(p->diags, '~', $1, $2); }
    | constant '*' constant               { $$ = BINARY('*', $1, $3); }
    | constant '/' constant               { $$ = BINARY('/', $1, $3); }
    | constant '%' constant               { $$ = BINARY('%', $1, $3); }
    | constant '+' constant               { $$ = BINARY('+', $1, $3); }
    | constant '-' constant               { $$ = BINARY('-', $1, $3); }
    | constant SHIFT_LEFT constant        { $$ = BINARY(TOKEN_SHIFT_LEFT, $1, $3); }
    | constant SHIFT_RIGHT constant       { $$ = BINARY(TOKEN_SHIFT_RIGHT, $1, $3); }
    | constant '<' constant               { $$ = BINARY('<', $1, $3); }
    | constant '>' constant               { $$ = BINARY('>', $1, $3); }
    | constant LESS_EQUAL constant        { $$ = BINARY(TOKEN_LESS_EQUAL, $1, $3); }
    | constant GREATER_EQUAL constant     { $$ = BINARY(TOKEN_GREATER_EQUAL, $1, $3); }
    | constant EQUAL constant             { $$ = BINARY(TOKEN_EQUAL, $1, $3); }
    | constant NOT_EQUAL constant         { $$ = BINARY(TOKEN_NOT_EQUAL, $1, $3); }
    | constant '&' constant               { $$ = BINARY('&', $1, $3); }
    | constant '^' constant               { $$ = BINARY('^', $1, $3); }
    | constant '|' constant               { $$ = BINARY('|', $1, $3); }
    | constant AND constant               { $$ = BINARY(TOKEN_AND, $1, $3); }
    | constant OR constant                { $$ = BINARY(TOKEN_OR, $1, $3); }
    | constant '?' constant ':' constant  { $$ = constant_choose(p->diags, $1, $3, $5); }
    ;

%%

static bool is_among(yysymbol_kind_t wanted, const yysymbol_kind_t *symbols, int count) {
    for (int i = 0; i < count; i++) {
        if (symbols[i] == wanted)
            return true;
    }
    return false;
}

static const char *describe(Arena *arena, const yysymbol_kind_t *symbols, int count) {
    enum { MOST_LISTED = 4 };
    if (is_among(YYSYMBOL_FLOAT, symbols, count) && count > 1)
        return is_among(YYSYMBOL_NAME, symbols, count) ? "an operand" : "a constant";
    if (is_among(YYSYMBOL_LOC, symbols, count))
        return is_among(YYSYMBOL_NAME, symbols, count) ? "an instruction, a label or a declaration" : "a directive";
    if (is_among(YYSYMBOL_ALIGN, symbols, count))
        return is_among(YYSYMBOL_NAME, symbols, count) ? "a name" : "a declaration such as .param";
    if (count == 0 || count > MOST_LISTED)
        return NULL;
    const char *list = yysymbol_name(symbols[0]);
    for (int i = 1; i < count; i++)
        list = arena_format(arena, "%s%s%s", list, i + 1 < count ? ", " : " or ", yysymbol_name(symbols[i]));
    return list;
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *p) {
    yysymbol_kind_t symbols[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, symbols, YYNTOKENS);
    Expected expected = {describe(p->arena, symbols, count), is_among(YYTRANSLATE(';'), symbols, count)};
    parser_report_mistake(p, p->last_token, expected);
    parser_skip_statement(p, p->last_token);
    return 0;
}
