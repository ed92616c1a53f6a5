#include "grammar/scanner.h"

#include "grammar/ptx.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int invalid(Meaning *meaning, const char *problem) {
    meaning->problem = problem;
    return TOKEN_INVALID;
}

/* A value of over 64 bits wraps, as in ptxas. */
static inline uint64_t digits_value(const char *digits, const char *end, unsigned base) {
    uint64_t value = 0;
    for (const char *at = digits; at < end; at++)
        value = value * base + (unsigned)(*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
    return value;
}

static inline int integer(Meaning *meaning, const char *digits, const char *end, unsigned base) {
    bool has_suffix = end[-1] == 'U';
    meaning->bits = digits_value(digits, end - has_suffix, base);
    return has_suffix || meaning->bits > INT64_MAX ? TOKEN_UNSIGNED : TOKEN_SIGNED;
}

static int decimal(Meaning *meaning, const char *text) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return invalid(meaning, "cannot be read, as the host has no C locale");
    double number = strtod_l(text, NULL, plain);
    freelocale(plain);
    memcpy(&meaning->bits, &number, sizeof number);
    return isfinite(number) ? TOKEN_DOUBLE : invalid(meaning, "is too large for a double");
}

/* Another language's text, which may hold anything. */
static int source_text(Meaning *meaning, const char **cursor, const char *end) {
    static const char closer[] = ".source_end";
    const char *found = memmem(*cursor, (size_t)(end - *cursor), closer, sizeof closer - 1);
    *cursor = found ? found + sizeof closer - 1 : end;
    return found ? TOKEN_SOURCE_TEXT : invalid(meaning, "has no .source_end");
}

int scanner_next(Scanner *scanner, Meaning *meaning) {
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
        scoped = ("::" follower+ | "::" [0-9] ":" [0-9])*;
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
        ".loc_intermediate" { kind = TOKEN_LOC_INTERMEDIATE; break; }
        ".nv_intermediate_source_section" { kind = TOKEN_SOURCE_SECTION; break; }
        ".source_begin"  { kind = source_text(meaning, &cursor, end); break; }
        ".language"      { kind = TOKEN_LANGUAGE; break; }
        ".pragma"        { kind = TOKEN_PRAGMA; break; }
        ".section"       { kind = TOKEN_SECTION; break; }
        ".target"        { kind = TOKEN_TARGET; break; }
        ".version"       { kind = TOKEN_VERSION; break; }
        "WARP_SZ"        { meaning->bits = 32; kind = TOKEN_SIGNED; break; }

        identifier ("." follower+ scoped)*                 { kind = TOKEN_NAME; goto word; }
        "." ([a-zA-Z_] follower* scoped | [1-5] "d" "ms"?) { kind = TOKEN_DOTTED; goto word; }

        [1-9] [0-9]* "U"?  { kind = integer(meaning, start, cursor, 10); break; }
        "0" [0-7]* "U"?    { kind = integer(meaning, start, cursor, 8); break; }
        '0x' hex+ "U"?     { kind = integer(meaning, start + 2, cursor, 16); break; }
        '0b' [01]+ "U"?    { kind = integer(meaning, start + 2, cursor, 2); break; }
        '0f' hex{8}        { meaning->bits = digits_value(start + 2, cursor, 16); kind = TOKEN_SINGLE; break; }
        '0d' hex{16}       { meaning->bits = digits_value(start + 2, cursor, 16); kind = TOKEN_DOUBLE; break; }
        decimal            { kind = decimal(meaning, start); break; }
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

        '0f' follower*     { kind = invalid(meaning, "must have exactly 8 hexadecimal digits after 0f"); break; }
        '0d' follower*     { kind = invalid(meaning, "must have exactly 16 hexadecimal digits after 0d"); break; }
        "0" [0-9]+         { kind = invalid(meaning, "starts with 0, so its digits must be octal"); break; }
        decimal 'f'        { kind = invalid(meaning, "has a suffix, which PTX's floats do not take"); break; }
        (decimal | [0-9]) follower+ { kind = invalid(meaning, "is not a number"); break; }
        string_start       { kind = invalid(meaning, "is a string with no closing quote"); break; }
        comment_start "*"* { kind = TOKEN_OPEN_COMMENT; break; }
        "#" [ \t]* preprocessor rest_of_line {
            kind = invalid(meaning, "is for the C preprocessor; run the file through `cpp -P` first");
            break;
        }
        "#" rest_of_line   { kind = invalid(meaning, "is not PTX; a comment starts with //"); break; }
        [\xc2-\xf4] [\x80-\xbf]{1,3} { kind = TOKEN_STRAY; break; }
        [\x00] {
            kind = start == end ? TOKEN_END : TOKEN_STRAY;
            cursor -= start == end;
            break;
        }
        *                  { kind = TOKEN_STRAY; break; }
        */
    word:
        meaning->name = names_intern(scanner->names, start, (size_t)(cursor - start));
        break;
    }
    scanner->start = (size_t)(start - text);
    scanner->offset = (size_t)(cursor - text);
    return kind;
}
