/* ptx.y: the shape of PTX. Which words are legal in that shape is for the reader of the tree to say. */
%require "3.6"
%define api.prefix {ptx_yy}
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.value.type {Meaning}
%define api.location.type {Extent}
%define parse.error custom
%locations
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

#define YYLLOC_DEFAULT(whole, parts, count) \
    ((whole) = (count) ? extent_join(YYRHSLOC(parts, 1), YYRHSLOC(parts, count)) : YYRHSLOC(parts, 0))

#define NODE(index) (p->nodes.items[index])
#define LEAF(kind, extent) parser_add(p, (kind), (extent), NULL, 0)
#define NAMED(kind, extent, name) parser_add(p, (kind), (extent), (name), 0)
#define VALUED(kind, extent, value) parser_add(p, (kind), (extent), NULL, (value))
#define WRAP(first, kind, extent) parser_wrap(p, (first), (kind), (extent), NULL, 0)
#define UNARY(symbol, operand, extent) parser_fold(p, operand, extent, constant_unary(p->diags, symbol, NODE(operand)))
#define BINARY(symbol, left, right, extent) \
    parser_fold(p, left, extent, constant_binary(p->diags, symbol, NODE(left), NODE(right)))

static inline int ptx_yylex(Meaning *meaning, Extent *extent, Parser *p) {
    int kind = TOKEN_RECOVERED;
    if (p->recovery.is_due) {
        p->recovery.is_due = false;
    } else if (p->recovery.braces_due > 0) {
        p->recovery.braces_due--;
        kind = '}';
    } else {
        kind = scanner_next(&p->scanner, meaning);
    }
    *extent = extent_between(p->scanner.start, p->scanner.offset);
    return kind;
}

/* Bison calls this only when its stack is full. */
static void ptx_yyerror(const Extent *extent, Parser *p, const char *message) {
    (void)message;
    diags_add(p->diags, SEVERITY_ERROR, extent_span(*extent), "this is nested too deeply");
}
}

%token END 0 "the end of the file"
%token <name> NAME "a name" DOTTED "a directive"
%token <bits> SIGNED "an integer" UNSIGNED DOUBLE "a number such as 8.0" SINGLE
%token STRING "a string"
%token ADDRESS_SIZE ".address_size" ALIAS ".alias" ALIGN ".align" ATTRIBUTE ".attribute" ENTRY ".entry" FILE ".file"
%token BRANCHTARGETS ".branchtargets" CALLPROTOTYPE ".callprototype" CALLTARGETS ".calltargets" FUNC ".func"
%token LOC ".loc" PRAGMA ".pragma" SECTION ".section" TARGET ".target" VERSION ".version"
%token LANGUAGE ".language" LOC_INTERMEDIATE ".loc_intermediate" SOURCE_TEXT ".source_begin"
%token SOURCE_SECTION ".nv_intermediate_source_section"
%token INVALID STRAY OPEN_COMMENT /* what the scanner could not read */
%token RECOVERED                  /* supplied after a syntax error, where the next statement seems to start */

%type <bits> number function_keyword
%type <node> name names integer integers position qualifiers qualifier attribute attribute_words attribute_word
%type <node> declarator declared array initial_address braces initializers function_head function_start signature
%type <node> parameter_list parameters parameter statements labels instruction guarded operands modified_name symbol
%type <node> offset sink term scalar scalars bracket pair_member constant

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
%precedence PREFIX

%%

module
    : %empty { (void)yynerrs; /* Bison counts errors, and some compilers warn if nobody looks */ }
    | module item { parser_end_statement(p, @item); parser_deliver(p); if (diags_are_full(p->diags)) YYABORT; }
    | module error RECOVERED { yyerrok; parser_deliver(p); if (diags_are_full(p->diags)) YYABORT; }
    ;

item
    : VERSION DOUBLE          { LEAF(NODE_VERSION, @2); }
    | TARGET names            { WRAP($names, NODE_TARGET, @$); }
    | ADDRESS_SIZE number     { VALUED(NODE_ADDRESS_SIZE, @$, $number); }
    | ALIAS name ',' name ';' { WRAP($2, NODE_ALIAS, @$); }
    | file
    | file ',' number ',' number
    | SECTION DOTTED '{' section_lines '}'
    | SOURCE_SECTION '{' code_blocks '}'
    | loc
    | pragma
    | declaration
    | function_head ';'       { parser_close(p, $1, @$); }
    | function_head block     { parser_close(p, $1, @$); }
    ;

name: NAME { $$ = NAMED(NODE_NAME, @1, $1); } ;
names: name | names ',' name ;
number: SIGNED | UNSIGNED ;
integer: number { $$ = VALUED(NODE_UNSIGNED, @1, $1); } ;
integers: integer | integers ',' integer ;
pragma: PRAGMA strings ';' ;
strings: STRING | strings ',' STRING ;

/* Debugging information. Sections are read and dropped. */

file: FILE number STRING { parser_wrap(p, LEAF(NODE_STRING, @3), NODE_FILE, @$, NULL, $number); } ;

loc
    : LOC position { WRAP($2, NODE_LOC, @$); }
    | LOC position ',' NAME[function] section_value ',' NAME[inlined] position {
        parser_expect_word(p, $function, @function, "function_name");
        parser_expect_word(p, $inlined, @inlined, "inlined_at");
        WRAP($2, NODE_LOC, @$);
    }
    ;

code_blocks: %empty | code_blocks DOTTED '{' code_fields SOURCE_TEXT '}' ;
code_fields: %empty | code_fields DOTTED ':' string_or_number ;
string_or_number: STRING | number ;

position: integer integer integer ;

section_lines: %empty | section_lines NAME ':' | section_lines DOTTED section_values ;
section_values: section_value | section_values ',' section_value ;
section_value: number | '-' number | section_label | section_label '+' number | section_label '-' section_label ;
section_label: NAME | DOTTED ;

/* Variables */

declaration: qualifiers declarators ';' { WRAP($1, NODE_DECLARATION, @$); } ;

qualifiers: qualifier | qualifiers qualifier ;

qualifier
    : DOTTED       { $$ = NAMED(NODE_QUALIFIER, @1, $1); }
    | ALIGN number { $$ = VALUED(NODE_ALIGN, @$, $2); }
    | attribute
    ;

attribute: ATTRIBUTE '(' attribute_words ')' { $$ = $3; } ;
attribute_words: attribute_word | attribute_words ',' attribute_word ;

attribute_word
    : DOTTED                           { $$ = NAMED(NODE_ATTRIBUTE, @1, $1); }
    | DOTTED '(' number ',' number ')' { $$ = NAMED(NODE_ATTRIBUTE, @1, $1); }
    ;

/* A declarator's span stays that of its name. */
declarators: initialized | declarators ',' initialized ;
initialized: declarator | declarator '=' initializer { parser_adopt(p, $1); } ;
declarator: array | declared '<' number '>' { VALUED(NODE_COUNT, @3, $3); parser_adopt(p, $$ = $1); } ;
declared: NAME { $$ = NAMED(NODE_DECLARATOR, @1, $1); } | '_' { $$ = LEAF(NODE_DECLARATOR, @1); } ;

array
    : declared
    | array '[' ']'        { LEAF(NODE_DIMENSION, @2); parser_adopt(p, $$ = $1); }
    | array '[' number ']' { VALUED(NODE_DIMENSION, @3, $3); parser_adopt(p, $$ = $1); }
    ;

initializer: constant | other_initializer ;

other_initializer
    : initial_address
    | number '(' initial_address ')' { parser_wrap(p, $3, NODE_MASK, @$, NULL, $1); }
    | number '(' constant ')'        { parser_wrap(p, $3, NODE_MASK, @$, NULL, $1); }
    | NAME '=' term                  { parser_wrap(p, $3, NODE_FIELD, @$, $1, 0); }
    | braces '}'                     { parser_close(p, $1, @$); }
    | initializers '}'               { parser_close(p, $1, @$); }
    ;

/* Here and in `operands`, the commonest item has a rule of its own, which saves the parser a step for each. */
initializers: braces initializer | initializers ',' constant | initializers ',' other_initializer ;
braces: '{' { $$ = LEAF(NODE_BRACES, @1); } ;

initial_address
    : symbol
    | NAME '(' symbol ')'              { $$ = parser_wrap(p, $3, NODE_APPLY, @$, $1, 0); }
    | NAME '(' symbol ')' '+' constant { $$ = parser_wrap(p, $3, NODE_APPLY, @$, $1, parser_take_integer(p)); }
    ;

/* Functions */

function_head
    : function_start signature
    | qualifiers NAME '(' {
        Span last = NODE(p->nodes.count - 1).span;
        diags_add(p->diags, SEVERITY_ERROR, last, "expected .entry or .func before %s, found '%.*s'", $2->text,
                  SPAN_TEXT(p->scanner.source, last));
        parser_skip_statement(p, extent_span(@3));
        $$ = $1;
        YYERROR;
    }
    ;

function_start
    : function_keyword            { $$ = LEAF((NodeKind)$1, @$); }
    | qualifiers function_keyword { $$ = WRAP($1, (NodeKind)$2, @$); }
    | function_start attribute
    ;

function_keyword: ENTRY { $$ = NODE_KERNEL; } | FUNC { $$ = NODE_FUNCTION; } ;

signature: parameter_list declared parameter_list function_directives ;

parameter_list
    : %empty             { $$ = LEAF(NODE_LIST, @$); }
    | '(' ')'            { $$ = LEAF(NODE_LIST, @$); }
    | '(' parameters ')' { $$ = WRAP($2, NODE_LIST, @$); }
    ;

parameters: parameter | parameters ',' parameter ;
parameter: qualifiers declarator { $$ = WRAP($1, NODE_DECLARATION, @$); } ;

function_directives
    : %empty
    | function_directives pragma
    | function_directives LANGUAGE languages
    | function_directives DOTTED          { NAMED(NODE_QUALIFIER, @2, $2); }
    | function_directives DOTTED integers { parser_wrap(p, $3, NODE_QUALIFIER, @2, $2, 0); }
    ;

languages: string_or_number | languages ',' string_or_number ;

block: statements '}' { parser_close_block(p, $1, @$); } ;

statements
    : '{'                        { $$ = parser_open_block(p, @1); }
    | statements instruction ';' { parser_end_instruction(p, $2, extent_join(@2, @3)); }
    | statements operands ';'    { parser_end_instruction(p, $2, extent_join(@2, @3)); }
    | statements other_statement { parser_end_statement(p, @2); }
    | statements error RECOVERED { yyerrok; if (diags_are_full(p->diags)) YYABORT; }
    ;

other_statement
    : NAME ':'                             { parser_add(p, NODE_LABEL, @1, $1, p->instruction_count); }
    | NAME ':' BRANCHTARGETS labels ';'    { parser_wrap(p, $labels, NODE_BRANCH_TARGETS, @1, $1, 0); }
    | NAME ':' CALLTARGETS names ';'       { parser_wrap(p, $names, NODE_CALL_TARGETS, @1, $1, 0); }
    | NAME ':' CALLPROTOTYPE signature ';' { parser_wrap(p, $signature, NODE_PROTOTYPE, @1, $1, 0); }
    | block
    | declaration
    | loc
    | LOC_INTERMEDIATE number number number
    | pragma
    ;

labels: declarator | labels ',' declarator ;

/* Instructions */

instruction
    : NAME               { $$ = parser_add(p, NODE_INSTRUCTION, @1, $1, extent_span(@1).offset); }
    | guarded NAME       { $$ = $1; NODE($1).name = $2; NODE($1).value = extent_span(@2).offset; }
    | instruction DOTTED { $$ = $1; parser_add_modifier(p, $1, $2); }
    ;

guarded
    : '@' NAME     { $$ = LEAF(NODE_INSTRUCTION, @$); NAMED(NODE_GUARD, @2, $2); }
    | '@' '!' NAME { $$ = LEAF(NODE_INSTRUCTION, @$); NAMED(NODE_GUARD, @3, $3); NODE($$ + 1).sign = '!'; }
    ;

/* An instruction with its operands so far. */
operands
    : instruction NAME  { $$ = $1; NAMED(NODE_NAME, @2, $2); }
    | operands ',' NAME { $$ = $1; NAMED(NODE_NAME, @3, $3); }
    | instruction other_operand
    | operands ',' other_operand
    ;

other_operand
    : constant
    | modified_name
    | sink
    | vector
    | pair_start '|' pair_member { NODE($3).is_joined = true; }
    | bracket address_parts ']'  { parser_close(p, $1, @$); }
    | '(' ')'                    { LEAF(NODE_LIST, @$); }
    | '(' name ')'               { WRAP($2, NODE_LIST, @$); }
    | '(' modified_name ')'      { WRAP($2, NODE_LIST, @$); }
    | '(' sink ')'               { WRAP($2, NODE_LIST, @$); }
    | '(' scalar ',' scalars ')' { WRAP($2, NODE_LIST, @$); }
    ;

modified_name
    : offset
    | '!' NAME          { $$ = NAMED(NODE_NAME, @$, $2); NODE($$).sign = '!'; }
    | '-' NAME          { $$ = NAMED(NODE_NAME, @$, $2); NODE($$).sign = '-'; }
    | NAME '[' term ']' { $$ = parser_wrap(p, $3, NODE_ELEMENT, @$, $1, 0); }
    ;

offset
    : NAME '+' constant { $$ = parser_add(p, NODE_OFFSET, @$, $1, parser_take_integer(p)); }
    | NAME '-' constant {
        diags_add(p->diags, SEVERITY_ERROR, extent_span(@2), "an offset is always added: write %s+-%.*s", $1->text,
                  SPAN_TEXT(p->scanner.source, extent_span(@3)));
        $$ = parser_add(p, NODE_OFFSET, @$, $1, parser_take_integer(p));
    }
    ;

symbol: name | offset ;
sink: '_' { $$ = LEAF(NODE_SINK, @1); } ;
term: name | offset | constant ;
scalar: name | modified_name | sink | constant ;
scalars: scalar | scalars ',' scalar ;
vector: braces scalars '}' { parser_close(p, $1, @$); } ;
pair_start: pair_member | vector ;
pair_member: name | sink ;
bracket: '[' { $$ = LEAF(NODE_ADDRESS, @1); } ;
address_parts: name | offset | constant | address_parts ',' term | address_parts ',' vector ;

constant
    : SIGNED                          { $$ = VALUED(NODE_SIGNED, @1, $1); }
    | UNSIGNED                        { $$ = VALUED(NODE_UNSIGNED, @1, $1); }
    | DOUBLE                          { $$ = VALUED(NODE_DOUBLE, @1, $1); }
    | SINGLE                          { $$ = VALUED(NODE_SINGLE, @1, $1); }
    | '(' constant ')'                { parser_close(p, $$ = $2, @$); }
    | '+' constant %prec PREFIX       { UNARY('+', $2, @$); $$ = $2; }
    | '-' constant %prec PREFIX       { UNARY('-', $2, @$); $$ = $2; }
    | '!' constant %prec PREFIX       { UNARY('!', $2, @$); $$ = $2; }
    | '~' constant %prec PREFIX       { UNARY('~', $2, @$); $$ = $2; }
    | constant '*' constant           { BINARY('*', $1, $3, @$); }
    | constant '/' constant           { BINARY('/', $1, $3, @$); }
    | constant '%' constant           { BINARY('%', $1, $3, @$); }
    | constant '+' constant           { BINARY('+', $1, $3, @$); }
    | constant '-' constant           { BINARY('-', $1, $3, @$); }
    | constant SHIFT_LEFT constant    { BINARY(TOKEN_SHIFT_LEFT, $1, $3, @$); }
    | constant SHIFT_RIGHT constant   { BINARY(TOKEN_SHIFT_RIGHT, $1, $3, @$); }
    | constant '<' constant           { BINARY('<', $1, $3, @$); }
    | constant '>' constant           { BINARY('>', $1, $3, @$); }
    | constant LESS_EQUAL constant    { BINARY(TOKEN_LESS_EQUAL, $1, $3, @$); }
    | constant GREATER_EQUAL constant { BINARY(TOKEN_GREATER_EQUAL, $1, $3, @$); }
    | constant EQUAL constant         { BINARY(TOKEN_EQUAL, $1, $3, @$); }
    | constant NOT_EQUAL constant     { BINARY(TOKEN_NOT_EQUAL, $1, $3, @$); }
    | constant '&' constant           { BINARY('&', $1, $3, @$); }
    | constant '^' constant           { BINARY('^', $1, $3, @$); }
    | constant '|' constant           { BINARY('|', $1, $3, @$); }
    | constant AND constant           { BINARY(TOKEN_AND, $1, $3, @$); }
    | constant OR constant            { BINARY(TOKEN_OR, $1, $3, @$); }
    | '(' DOTTED ')' constant %prec PREFIX {
        parser_fold(p, $$ = $4, @$, constant_cast(p->diags, $2, extent_span(@2), NODE($4)));
    }
    | constant '?' constant ':' constant {
        parser_fold(p, $1, @$, constant_choose(p->diags, NODE($1), NODE($3), NODE($5)));
    }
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
    if (is_among(YYSYMBOL_SINGLE, symbols, count))
        return is_among(YYSYMBOL_NAME, symbols, count) ? "an operand" : "a constant";
    if (is_among(YYSYMBOL_LOC, symbols, count))
        return is_among(YYSYMBOL_NAME, symbols, count) ? "an instruction, a label or a declaration" : "a directive";
    if (is_among(YYSYMBOL_ALIGN, symbols, count))
        return is_among(YYSYMBOL_NAME, symbols, count) ? "a name" : "a declaration such as .param";
    if (is_among(YYSYMBOL_SIGNED, symbols, count) && count == 2)
        return "an integer";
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
    Span culprit = extent_span(*yypcontext_location(context));
    parser_report_mistake(p, culprit, expected);
    parser_skip_statement(p, culprit);
    return 0;
}
