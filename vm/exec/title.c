#include "vm/exec/title.h"

#define HAVE_DECL_BASENAME 1 /* or libiberty.h declares its own */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SYMBOL = 4096, /* the demangler's stack grows with it */
    READABLE_LENGTH = 72,
};

typedef struct Sink {
    FullName *name;
    size_t length;
    jmp_buf full;
} Sink;

static void sink_add(const char *text, size_t length, void *context) {
    Sink *sink = context;
    if (length >= SPELLING_SIZE - sink->length)
        longjmp(sink->full, 1);
    memcpy(sink->name->text + sink->length, text, length);
    sink->name->text[sink->length += length] = '\0';
}

static bool demangle(const char *symbol, int options, Sink *sink) {
    if (setjmp(sink->full))
        return false;
    return cplus_demangle_v3_callback(symbol, options | DMGL_NO_RECURSE_LIMIT, sink_add, sink);
}

/* Numba puts a long hash in one. */
static void drop_abi_tags(char *name) {
    for (char *tag = NULL; (tag = strstr(name, "[abi:")) && strchr(tag, ']'); name = tag)
        memmove(tag, strchr(tag, ']') + 1, strlen(strchr(tag, ']')));
}

void symbol_spell(const char *symbol, bool with_parameters, FullName *name) {
    Sink sink = {name};
    int options = with_parameters ? DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP : DMGL_NO_OPTS;
    if (strlen(symbol) <= LONGEST_SYMBOL && demangle(symbol, options, &sink) && sink.length)
        drop_abi_tags(name->text);
    else
        snprintf(name->text, sizeof name->text, "%s", symbol);
}

/* Empties the lists of template arguments that lie deeper than `kept`, down to "<>" or, if asked, to nothing. */
static void drop_arguments(char *name, int kept, bool drops_brackets) {
    char *out = name;
    for (int depth = 0; *name; name++) {
        depth -= *name == '>';
        bool is_bracket = *name == '<' || *name == '>';
        if (depth <= kept && !(is_bracket && drops_brackets))
            *out++ = *name;
        depth += *name == '<';
    }
    *out = '\0';
}

static Title title_of(const char *text) {
    Title title;
    snprintf(title.text, sizeof title.text, "%.*s", TITLE_SIZE - 1, text);
    return title;
}

Title symbol_title(const char *symbol) {
    FullName name;
    symbol_spell(symbol, false, &name);
    for (int kept = 1; kept >= 0 && strlen(name.text) > READABLE_LENGTH; kept--)
        drop_arguments(name.text, kept, false);
    return title_of(name.text);
}

Title symbol_identifier(const char *symbol) {
    FullName name;
    symbol_spell(symbol, false, &name);
    drop_arguments(name.text, 0, true);
    const char *colon = strrchr(name.text, ':');
    return title_of(colon ? colon + 1 : name.text);
}

/* Whether `wanted` is the name, perhaps without its outer namespaces. Spaces count for nothing. */
static bool ends_with(const char *name, const char *wanted) {
    const char *at = strchr(name, '\0');
    for (const char *next = strchr(wanted, '\0'); next > wanted;) {
        if (*--next == ' ')
            continue;
        while (at > name && at[-1] == ' ')
            at--;
        if (at == name || *--at != *next)
            return false;
    }
    return at == name || at[-1] == ':';
}

bool symbol_matches(const char *symbol, const char *wanted) {
    FullName name;
    symbol_spell(symbol, strchr(wanted, '(') && strchr(wanted, '\0')[-1] == ')', &name);
    if (!strchr(wanted, '<'))
        drop_arguments(name.text, 0, true);
    return strcmp(symbol, wanted) == 0 || ends_with(name.text, wanted) || ends_with(symbol_title(symbol).text, wanted);
}
