#include "grammar/scanner.h"

#include "grammar/constant.h"
#include "grammar/ptx.h"

static int invalid(Token *token, const char *problem) {
    token->problem = problem;
    return TOKEN_INVALID;
}

static int integer(Token *token, const char *digits, const char *end, unsigned base) {
    constant_read_integer(token, digits, end, base);
    return TOKEN_INTEGER;
}

static int float_bits(Token *token, const char *digits, const char *end, NodeKind kind) {
    constant_read_integer(token, digits, end, 16);
    token->kind = kind;
    return TOKEN_FLOAT;
}

int scanner_next(Scanner *scanner, Token *token) {
    const char *text = scanner->source->text, *end = text + scanner->source->size;
    const char *cursor = text + scanner->offset, *marker = cursor, *start = cursor;
    int kind = TOKEN_END;
    for (;;) {
        start = cursor;
        /*!re2c
        re2c:api = custom;
        re2c:api:style = free-form;
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYPEEK = "(unsigned char)*cursor";
        re2c:define:YYSKIP = "cursor++;";
        re2c:define:YYBACKUP = "marker = cursor;";
        re2c:define:YYRESTORE = "cursor = marker;";
        re2c:yyfill:enable = 0;

        follower = [a-zA-Z0-9_$];
        identifier = [a-zA-Z] follower* | [_$%] follower+;
        scoped = ("::" follower+)*;
        hex = [0-9a-fA-F];
        exponent = [eE] [+-]? [0-9]+;
        decimal = ([0-9]+ "." [0-9]* | "." [0-9]+) exponent? | [0-9]+ exponent;
        rest_of_line = [^\n\x00]*;
        comment_start = "/*" ([^*\x00] | "*"+ [^*/\x00])*;
        string_start = ["] ([^"\\\n\x00] | [\\] [^\n\x00])*;
        preprocessor = "include" | "define" | "undef" | "if" | "else" | "elif" | "endif" | "pragma" | "error";

        [ \t\r\n\f\v]+ | "//" rest_of_line | comment_start "*"+ "/"       { continue; }
        ("#" [ \t]* ("line" [ \t]+)? [0-9]+ [ \t]+ ["] | "@@DWARF") rest_of_line { continue; }

        ".address_size"  { kind = TOKEN_ADDRESS_SIZE; break; }
        ".alias"         { kind = TOKEN_ALIAS; break; }
        ".align"         { kind = TOKEN_ALIGN; break; }
        ".attribute"     { kind = TOKEN_ATTRIBUTE; break; }
        ".branchtargets" { kind = TOKEN_BRANCHTARGETS; break; }
        ".callprototype" { kind = TOKEN_CALLPROTOTYPE; break; }
        ".calltargets"   { kind = TOKEN_CALLTARGETS; break; }
        ".entry"         { kind = TOKEN_ENTRY; break; }
        ".file"          { kind = TOKEN_FILE; break; }
        ".func"          { kind = TOKEN_FUNC; break; }
        ".loc"           { kind = TOKEN_LOC; break; }
        ".pragma"        { kind = TOKEN_PRAGMA; break; }
        ".section"       { kind = TOKEN_SECTION; break; }
        ".target"        { kind = TOKEN_TARGET; break; }
        ".version"       { kind = TOKEN_VERSION; break; }
        "WARP_SZ"        { *token = (Token){.kind = NODE_SIGNED, .value = 32}; kind = TOKEN_INTEGER; break; }

        identifier ("." follower+ scoped)*                 { kind = TOKEN_NAME; goto word; }
        "." ([a-zA-Z_] follower* scoped | [1-5] "d" "ms"?) { kind = TOKEN_DOTTED; goto word; }

        [1-9] [0-9]* "U"?  { kind = integer(token, start, cursor, 10); break; }
        "0" [0-7]* "U"?    { kind = integer(token, start, cursor, 8); break; }
        '0x' hex+ "U"?     { kind = integer(token, start + 2, cursor, 16); break; }
        '0b' [01]+ "U"?    { kind = integer(token, start + 2, cursor, 2); break; }
        '0f' hex{8}        { kind = float_bits(token, start + 2, cursor, NODE_SINGLE); break; }
        '0d' hex{16}       { kind = float_bits(token, start + 2, cursor, NODE_DOUBLE); break; }
        decimal {
            kind = constant_read_decimal(token, start) ? TOKEN_FLOAT : invalid(token, "is too large for a double");
            break;
        }
        string_start ["]   { kind = TOKEN_STRING; break; }

        "<<" { kind = TOKEN_SHIFT_LEFT; break; }
        ">>" { kind = TOKEN_SHIFT_RIGHT; break; }
        "<=" { kind = TOKEN_LESS_EQUAL; break; }
        ">=" { kind = TOKEN_GREATER_EQUAL; break; }
        "==" { kind = TOKEN_EQUAL; break; }
        "!=" { kind = TOKEN_NOT_EQUAL; break; }
        "&&" { kind = TOKEN_AND; break; }
        "||" { kind = TOKEN_OR; break; }
        [,;:(){}[\]<>@!~+*/%&|^?=_-] { kind = *start; break; }

        '0f' follower*     { kind = invalid(token, "must have exactly 8 hexadecimal digits after 0f"); break; }
        '0d' follower*     { kind = invalid(token, "must have exactly 16 hexadecimal digits after 0d"); break; }
        "0" [0-9]+         { kind = invalid(token, "starts with 0, so its digits must be octal"); break; }
        decimal 'f'        { kind = invalid(token, "has a suffix, which PTX's floats do not take"); break; }
        (decimal | [0-9]) follower+ { kind = invalid(token, "is not a number"); break; }
        string_start       { kind = invalid(token, "is a string with no closing quote"); break; }
        comment_start "*"* { kind = TOKEN_OPEN_COMMENT; break; }
        "#" [ \t]* preprocessor rest_of_line {
            kind = invalid(token, "is for the C preprocessor; run the file through `cpp -P` first");
            break;
        }
        "#" rest_of_line   { kind = invalid(token, "is not PTX; a comment starts with //"); break; }
        [\xc2-\xf4] [\x80-\xbf]{1,3} { kind = TOKEN_STRAY; break; }
        [\x00] {
            kind = start == end ? TOKEN_END : TOKEN_STRAY;
            cursor -= start == end;
            break;
        }
        *                  { kind = TOKEN_STRAY; break; }
        */
    word:
        token->name = names_intern(scanner->names, start, (size_t)(cursor - start));
        break;
    }
    token->span = (Span){(uint32_t)(start - text), (uint32_t)(cursor - start)};
    scanner->offset = (uint32_t)(cursor - text);
    return kind;
}
