/* recovery.c: explains a syntax error, and finds where to go on. Both scan the broken statement again, so that a parse
 * with no error keeps no record for them. */
#include "grammar/parser.h"

#include "grammar/ptx.h"
#include "grammar/support/suggest.h"

#include <string.h>

enum { LONGEST_QUOTE = 60 };

typedef struct Lexeme {
    int kind;
    Span span;
    Meaning meaning;
    bool starts_line;
} Lexeme;

static Lexeme next_lexeme(Scanner *scanner) {
    size_t gap = scanner->offset;
    Lexeme lexeme = {0};
    lexeme.kind = scanner_next(scanner, &lexeme.meaning);
    lexeme.span = scanner_last_span(scanner);
    lexeme.starts_line = memchr(scanner->source->text + gap, '\n', lexeme.span.offset - gap) != NULL;
    return lexeme;
}

static Scanner rescan_statement(const Parser *parser) {
    Scanner scanner = parser->scanner;
    scanner.offset = parser->done.offset;
    return scanner;
}

static bool starts_function(int kind) {
    return kind == TOKEN_ENTRY || kind == TOKEN_FUNC;
}

/* A statement as far as its mistake. `kind` is TOKEN_END in a lexeme that it does not have. */
typedef struct Mistake {
    Lexeme first, second, last_dotted, previous, culprit;
} Mistake;

static Mistake read_mistake(const Parser *parser, Span culprit) {
    Scanner scanner = rescan_statement(parser);
    Mistake mistake = {0};
    for (unsigned count = 0;; count++) {
        mistake.previous = mistake.culprit;
        mistake.culprit = next_lexeme(&scanner);
        if (count < 2)
            *(count == 0 ? &mistake.first : &mistake.second) = mistake.culprit;
        if (mistake.culprit.span.offset >= culprit.offset)
            return mistake;
        if (mistake.culprit.kind == TOKEN_DOTTED)
            mistake.last_dotted = mistake.culprit;
    }
}

static const char *quote(Parser *parser, Lexeme lexeme) {
    const char *text = parser->scanner.source->text + lexeme.span.offset;
    int length = 0;
    while (length < (int)lexeme.span.length && length < LONGEST_QUOTE && text[length] >= ' ' && text[length] < 127)
        length++;
    bool is_cut = length < (int)lexeme.span.length && text[length] != '\r';
    return arena_format(parser->arena, "'%.*s%s'", length, text, is_cut ? "..." : "");
}

static const char *lookalike_hint(unsigned code) {
    if (code == 0xa0 || code == 0x202f || code == 0x3000 || (code >= 0x2000 && code <= 0x200a))
        return "; use a plain space";
    if (code == 0x2212 || (code >= 0x2010 && code <= 0x2015))
        return "; use a plain '-'";
    if (code >= 0x2018 && code <= 0x201f)
        return "; use a plain '\"'";
    return code == 0xfeff || (code >= 0x200b && code <= 0x200f) ? "; it is invisible, so retype the line" : "";
}

static void report_stray(Parser *parser, Span span) {
    const uint8_t *bytes = (const uint8_t *)parser->scanner.source->text + span.offset;
    if (span.length > 1) {
        unsigned code = bytes[0] & 0x7fU >> span.length;
        for (uint32_t i = 1; i < span.length; i++)
            code = code << 6 | (bytes[i] & 0x3f);
        diags_add(parser->diags, SEVERITY_ERROR, span, "stray character U+%04X%s", code, lookalike_hint(code));
    } else if (bytes[0] > ' ' && bytes[0] < 127) {
        diags_add(parser->diags, SEVERITY_ERROR, span, "stray character '%c'", bytes[0]);
    } else {
        diags_add(parser->diags, SEVERITY_ERROR, span, "stray byte 0x%02x; PTX is ASCII text", bytes[0]);
    }
}

static void report_early_end(Parser *parser, const Mistake *mistake) {
    if (parser->recovery.ran_into_the_end)
        return;
    if (mistake->previous.kind != TOKEN_END) {
        diags_add(parser->diags, SEVERITY_ERROR, mistake->previous.span,
                  "the file ends in the middle of a statement, after %s", quote(parser, mistake->previous));
        return;
    }
    diags_add(parser->diags, SEVERITY_ERROR, (Span){parser->done.offset - 1, 1},
              "expected '}' before the end of the file");
    diags_add(parser->diags, SEVERITY_NOTE, parser->body_brace, "the function's body starts here");
}

static bool report_misspelt_keyword(Parser *parser, Lexeme word) {
    static const char keywords[][16] = {".address_size", ".alias",   ".align",  ".attribute", ".branchtargets",
                                        ".calltargets",  ".entry",   ".file",   ".func",      ".callprototype",
                                        ".pragma",       ".section", ".target", ".version",   ".loc"};
    if (word.kind != TOKEN_DOTTED && word.kind != TOKEN_NAME)
        return false;
    Suggestion suggestion = suggestion_for_slip(word.meaning.name->text);
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        suggestion_offer(&suggestion, keywords[i]);
    if (suggestion.best)
        diags_add(parser->diags, SEVERITY_ERROR, word.span, "unknown directive %s%s", word.meaning.name->text,
                  suggestion_text(parser->arena, &suggestion, ""));
    return suggestion.best != NULL;
}

/* A word alone on its line is a label with no colon, or an instruction with no semicolon. */
static bool is_lone_word(const Parser *parser, const Mistake *mistake) {
    return parser->depth > 0 && mistake->first.kind == TOKEN_NAME && mistake->second.starts_line &&
           !strchr(mistake->first.meaning.name->text, '.');
}

static void report_unexpected(Parser *parser, const Mistake *mistake, Expected expected) {
    Diags *diags = parser->diags;
    Span span = mistake->culprit.span;
    const char *found = quote(parser, mistake->culprit);
    bool is_first = mistake->previous.kind == TOKEN_END;
    if (parser->depth > 0 && starts_function(mistake->culprit.kind)) {
        diags_add(diags, SEVERITY_ERROR, span,
                  "expected '}' before this %s, which cannot stand inside another function", found);
        diags_add(diags, SEVERITY_NOTE, parser->body_brace, "that function's body starts here");
    } else if (is_first && mistake->culprit.kind == '}') {
        diags_add(diags, SEVERITY_ERROR, span, "this '}' closes nothing");
    } else if (is_first) {
        diags_add(diags, SEVERITY_ERROR, span, "expected %s, found %s",
                  parser->depth > 0 ? "an instruction, a label or a declaration" : "a directive or a function", found);
    } else if (is_lone_word(parser, mistake)) {
        diags_add(diags, SEVERITY_ERROR, mistake->first.span, "expected ':' or ';' after %s",
                  quote(parser, mistake->first));
    } else if (expected.has_semicolon && mistake->culprit.starts_line) {
        diags_add(diags, SEVERITY_ERROR, (Span){span_end(mistake->previous.span), 0}, "expected %s after %s, before %s",
                  parser->depth == 0 && expected.description ? expected.description : "';'",
                  quote(parser, mistake->previous), found);
    } else if (expected.description) {
        diags_add(diags, SEVERITY_ERROR, span, "expected %s after %s, found %s", expected.description,
                  quote(parser, mistake->previous), found);
    } else {
        diags_add(diags, SEVERITY_ERROR, span, "unexpected %s after %s", found, quote(parser, mistake->previous));
    }
}

void parser_report_mistake(Parser *parser, Span culprit, Expected expected) {
    Mistake mistake = read_mistake(parser, culprit);
    switch (mistake.culprit.kind) {
    case TOKEN_END: report_early_end(parser, &mistake); break;
    case TOKEN_STRAY: report_stray(parser, culprit); break;
    case TOKEN_OPEN_COMMENT:
        diags_add(parser->diags, SEVERITY_ERROR, (Span){culprit.offset, 2}, "this comment has no closing */");
        break;
    case TOKEN_INVALID:
        diags_add(parser->diags, SEVERITY_ERROR, culprit, "%s %s", quote(parser, mistake.culprit),
                  mistake.culprit.meaning.problem);
        break;
    default:
        if (!report_misspelt_keyword(parser, mistake.last_dotted) &&
            !(parser->depth == 0 && report_misspelt_keyword(parser, mistake.first)))
            report_unexpected(parser, &mistake, expected);
    }
}

/* What has been passed of a broken statement. */
typedef struct Skipped {
    int braces, brackets, last_kind;
    bool is_function; /* or what is left of one, and so goes on to the end of its body */
} Skipped;

/* As opposed to a vector that has lost its '{'. */
static bool closes_block(Scanner after_brace) {
    int next = next_lexeme(&after_brace).kind;
    return next != ',' && next != ';' && next != ']' && next != '|';
}

static bool starts_next_statement(const Parser *parser, const Skipped *skipped, Lexeme lexeme, Scanner after) {
    if (skipped->last_kind == TOKEN_END || skipped->braces > 0)
        return false;
    if (lexeme.kind == '}')
        return parser->depth > 0 && closes_block(after);
    if (parser->depth == 0 && skipped->last_kind == '}')
        return lexeme.kind != ';' && lexeme.kind != ',';
    if (!lexeme.starts_line || skipped->is_function || skipped->brackets > 0 || skipped->last_kind == ',')
        return false;
    return parser->depth > 0 ? lexeme.kind != ';' : parser->scanner.source->text[lexeme.span.offset] == '.';
}

static void skip_lexeme(Parser *parser, Skipped *skipped, Lexeme lexeme) {
    int kind = lexeme.kind;
    bool is_stray_instruction =
        skipped->last_kind == TOKEN_END && parser->body_brace.length > 0 && (kind == TOKEN_NAME || kind == '@');
    skipped->braces += (kind == '{') - (kind == '}');
    skipped->brackets += (kind == '(' || kind == '[') - (kind == ')' || kind == ']');
    skipped->is_function |= parser->depth == 0 && (starts_function(kind) || kind == '(' || is_stray_instruction);
    skipped->last_kind = kind;
    if (kind == TOKEN_NAME)
        parser_add(parser, NODE_NAME, 0, lexeme.meaning.name, 0);
}

/* Returns the offset at which to go on. */
static size_t skip_lexemes(Parser *parser, Span culprit) {
    Scanner scanner = rescan_statement(parser);
    Skipped skipped = {.last_kind = TOKEN_END};
    size_t before_qualifiers = scanner.offset;
    for (;;) {
        size_t before = scanner.offset;
        Lexeme lexeme = next_lexeme(&scanner);
        bool is_past = lexeme.span.offset >= culprit.offset;
        if (starts_function(lexeme.kind) && (parser->depth > 0 || (is_past && skipped.is_function))) {
            parser->recovery.braces_due = parser->depth;
            return before_qualifiers;
        }
        parser->recovery.ran_into_the_end = lexeme.kind == TOKEN_END;
        if (lexeme.kind == TOKEN_END || (is_past && starts_next_statement(parser, &skipped, lexeme, scanner)))
            return before;
        skip_lexeme(parser, &skipped, lexeme);
        if (is_past && lexeme.kind == ';' && !skipped.is_function)
            return scanner.offset;
        if (lexeme.kind != TOKEN_DOTTED)
            before_qualifiers = scanner.offset;
    }
}

void parser_skip_statement(Parser *parser, Span culprit) {
    parser->nodes.count = parser->done.node_count;
    size_t broken = parser_add(parser, NODE_BROKEN, 0, NULL, 0);
    size_t resume = skip_lexemes(parser, culprit);
    parser_adopt(parser, broken);
    parser_end_statement(parser, extent_between(resume, resume));
    parser->scanner.start = parser->scanner.offset = resume;
    parser->recovery.is_due = true;
}
