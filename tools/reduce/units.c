#include "tools/reduce/units.h"

#include <ctype.h>

#include "tools/support/text.h"

#define SPACES " \t\r\n\f\v"

size_t name_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("_$%", text[length])))
        length++;
    return length;
}

static bool comment_starts(const char *text) {
    return text[0] == '/' && (text[1] == '/' || text[1] == '*');
}

/* Steps over a comment, a string or one character. */
static const char *token_skip(const char *at) {
    if (text_after(at, "//"))
        return strchrnul(at, '\n');
    if (text_after(at, "/*")) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : strchr(at, '\0');
    }
    if (*at != '"')
        return at + 1;
    for (at++; *at && *at != '"'; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

static bool directive_is(const char *text, const char *const *names) {
    for (; *names; names++) {
        const char *rest = text_after(text, *names);
        if (rest && name_length(rest) == 0)
            return true;
    }
    return false;
}

/* A directive with no semicolon ends with its line, or where another starts. */
static const char *bare_directive_end(const char *at) {
    while (*at && *at != '\n' && !comment_starts(at) && !(isspace((unsigned char)at[0]) && at[1] == '.'))
        at = token_skip(at);
    return at;
}

/* In a directive, a brace starts a body unless it starts an initialiser. */
static Unit statement_read(const char *start, UnitKind kind) {
    bool may_have_body = kind == UNIT_DECLARATION;
    unsigned depth = 0;
    const char *at = start;
    for (; *at && *at != ';' && !(*at == '}' && depth == 0); at = token_skip(at)) {
        if (*at == '{' && may_have_body)
            return (Unit){UNIT_HEAD, start, at};
        may_have_body &= *at != '=';
        depth += (*at == '{') - (*at == '}');
    }
    return (Unit){kind, start, at + (*at == ';')};
}

static Unit unit_read(const char *start) {
    static const char *const bare[] = {".version", ".target", ".address_size", ".file", NULL};
    static const char *const lists[] = {".branchtargets", ".calltargets", ".callprototype", NULL};
    if (comment_starts(start))
        return (Unit){UNIT_COMMENT, start, token_skip(start)};
    if (*start == '{' || *start == '}')
        return (Unit){*start == '{' ? UNIT_OPEN : UNIT_CLOSE, start, start + 1};
    if (directive_is(start, (const char *const[]){".loc", NULL}))
        return (Unit){UNIT_NOTE, start, bare_directive_end(start)};
    if (directive_is(start, bare))
        return (Unit){UNIT_DECLARATION, start, bare_directive_end(start)};
    if (*start == '.')
        return statement_read(start, text_after(start, ".pragma") ? UNIT_NOTE : UNIT_DECLARATION);
    const char *colon = start + name_length(start);
    colon += strspn(colon, SPACES);
    if (*colon != ':')
        return statement_read(start, UNIT_INSTRUCTION);
    if (directive_is(colon + 1 + strspn(colon + 1, SPACES), lists))
        return statement_read(start, UNIT_DECLARATION);
    return (Unit){UNIT_LABEL, start, colon + 1};
}

/* `items` may be NULL. */
static size_t units_read(const char *text, Unit *items) {
    size_t count = 0;
    for (text += strspn(text, SPACES); *text; text += strspn(text, SPACES), count++) {
        Unit unit = unit_read(text);
        if (items)
            items[count] = unit;
        text = unit.end;
    }
    return count;
}

Units units_split(Task *task, const char *text) {
    Units units = {task_alloc(task, units_read(text, NULL), sizeof(Unit))};
    units.count = units_read(text, units.items);
    return units;
}
