#include "vm/module/scope.h"

#include "grammar/support/suggest.h"
#include "vm/module/special.h"

#include <string.h>

enum { MOST_DIGITS = 10, MOST_EXPANDED_NAMES = 1 << 18 };

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static Binding *binding_of_prefix(Checker *checker, const Name *name, size_t length) {
    return binding_of(checker, names_intern(&checker->names, name->text, length));
}

Binding *binding_create(Checker *checker, Name *name) {
    Binding *binding = name->binding = ARENA_NEW(checker->scratch, Binding, 1);
    binding->name = name;
    binding->base = binding;
    const char *dot = memchr(name->text, '.', name->length);
    if (dot) {
        binding->base = binding_of_prefix(checker, name, (size_t)(dot - name->text));
        return binding;
    }
    uint32_t stem_length = name->length;
    while (stem_length > 0 && is_digit(name->text[stem_length - 1]))
        stem_length--;
    if (stem_length == name->length || name->length - stem_length > MOST_DIGITS)
        return binding;
    uint64_t number = 0;
    for (uint32_t i = stem_length; i < name->length; i++)
        number = number * 10 + (uint64_t)(name->text[i] - '0');
    binding->number = number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
    binding->stem = binding_of_prefix(checker, name, stem_length);
    return binding;
}

void scope_open(Checker *checker, uint32_t first_op, uint32_t end_op) {
    NameScope scope = {.first_op = first_op, .end_op = end_op, .serial = ++checker->scope_serial};
    VEC_PUSH(checker->scratch, checker->scopes, scope);
}

static Symbol **chain_of(const Symbol *symbol) {
    return symbol->kind == SYMBOL_FAMILY ? &symbol->binding->family : &symbol->binding->symbol;
}

void scope_close(Checker *checker) {
    for (Symbol *symbol = scope_innermost(checker)->symbols, *next = NULL; symbol; symbol = next) {
        next = symbol->next_in_scope;
        *chain_of(symbol) = symbol->shadowed;
        symbol->next_in_scope = checker->free_symbols;
        checker->free_symbols = symbol;
    }
    checker->scopes.count--;
}

/* Adds a copy of `contents` to the scope that it names, as the newest in `chain`. */
static Symbol *add_symbol(Checker *checker, const Symbol *contents, Symbol **chain) {
    Symbol *symbol = checker->free_symbols;
    if (symbol)
        checker->free_symbols = symbol->next_in_scope;
    else
        symbol = ARENA_NEW(checker->scratch, Symbol, 1);
    *symbol = *contents;
    NameScope *scope = &checker->scopes.items[contents->depth];
    symbol->next_in_scope = scope->symbols;
    scope->symbols = symbol;
    symbol->shadowed = *chain;
    *chain = symbol;
    return symbol;
}

static Binding *binding_of_member(Checker *checker, const Binding *stem, uint32_t number) {
    const char *text = arena_format(checker->scratch, "%s%u", stem->name->text, number);
    return binding_of(checker, names_intern(&checker->names, text, strlen(text)));
}

Symbol *scope_find_member(Checker *checker, Binding *binding) {
    const Symbol *family = binding->stem->family;
    while (family && binding->number >= family->index)
        family = family->shadowed;
    if (!family || (binding->symbol && binding->symbol->depth >= family->depth))
        return binding->symbol;
    const char *digits = binding->name->text + binding->stem->name->length;
    if (digits[0] == '0' && digits[1]) /* `%r01` is `%r1` */
        return scope_find(checker, binding_of_member(checker, binding->stem, binding->number));
    Symbol *member = add_symbol(checker, family, &binding->symbol);
    member->binding = binding;
    member->kind = SYMBOL_REGISTER;
    member->index = NO_INDEX;
    return member;
}

/* A symbol, from any scope, that would have one of the same names as a new one. */
static const Symbol *find_rival(Checker *checker, const Symbol *symbol) {
    Binding *binding = symbol->binding;
    if (symbol->kind != SYMBOL_FAMILY)
        return scope_find(checker, binding);
    if (binding->lowest_in == scope_innermost(checker)->serial && binding->lowest_number < symbol->index)
        return binding_of_member(checker, binding, binding->lowest_number)->symbol;
    return binding->family;
}

static void report_duplicate(Checker *checker, const Symbol *symbol, const Symbol *rival) {
    bool rival_is_first = rival->span.offset < symbol->span.offset; /* labels are declared ahead of their place */
    const char *name = rival->binding->name->text;
    ERROR(checker, rival_is_first ? symbol->span : rival->span, "%s is already %s in this scope", name,
          symbol->kind == SYMBOL_LABEL && rival->kind == SYMBOL_LABEL ? "a label" : "declared");
    NOTE(checker, rival_is_first ? rival->span : symbol->span, "the first %s is here", name);
}

Symbol *scope_declare(Checker *checker, Name *name, Symbol symbol) {
    Binding *binding = symbol.binding = binding_of(checker, name);
    symbol.depth = (uint16_t)(checker->scopes.count - 1);
    const Symbol *rival = find_rival(checker, &symbol);
    if (binding->base != binding) {
        ERROR(checker, symbol.span, "a name cannot have a dot in it, as %s does", name->text);
        scope_excuse(checker, name);
    } else if (rival && rival->depth == symbol.depth) {
        report_duplicate(checker, &symbol, rival);
    }
    Binding *stem = symbol.kind == SYMBOL_FAMILY ? NULL : binding->stem;
    uint32_t serial = scope_innermost(checker)->serial;
    if (stem && (stem->lowest_in != serial || binding->number < stem->lowest_number)) {
        stem->lowest_in = serial;
        stem->lowest_number = binding->number;
    }
    return add_symbol(checker, &symbol, chain_of(&symbol));
}

Name *scope_member_name(Checker *checker, const Name *stem, uint32_t number, Span span) {
    if (checker->expanded_names++ == MOST_EXPANDED_NAMES)
        ERROR(checker, span, "too many names from <N>: outside .reg, a module may have %d", MOST_EXPANDED_NAMES);
    if (checker->expanded_names > MOST_EXPANDED_NAMES)
        return NULL;
    const char *text = arena_format(checker->scratch, "%s%u", stem->text, number);
    return names_intern(&checker->names, text, strlen(text));
}

/* The function's scope inside a function, and otherwise the module's. */
static uint32_t excusing_serial(const Checker *checker) {
    return checker->scopes.items[checker->scopes.count > 1].serial;
}

static bool is_excused(const Checker *checker, const Binding *binding) {
    return binding &&
           (binding->excused_in == excusing_serial(checker) || binding->excused_in == checker->scopes.items[0].serial);
}

void scope_excuse(Checker *checker, Name *name) {
    Binding *binding = binding_of(checker, name)->base;
    if (!is_excused(checker, binding))
        binding->excused_in = excusing_serial(checker);
}

static void offer_symbols(Checker *checker, Suggestion *suggestion, const Binding *wrong, bool wants_label) {
    for (uint32_t depth = checker->scopes.count; depth-- > 0;) {
        for (const Symbol *symbol = checker->scopes.items[depth].symbols; symbol; symbol = symbol->next_in_scope) {
            const char *name = symbol->binding->name->text;
            if ((symbol->kind == SYMBOL_LABEL) != wants_label)
                continue;
            if (symbol->kind != SYMBOL_FAMILY)
                suggestion_offer(suggestion, name);
            else if (wrong->number < symbol->index)
                suggestion_offer(suggestion, arena_format(checker->scratch, "%s%u", name, wrong->number));
        }
    }
}

void scope_report_unknown(Checker *checker, const Node *use, const char *expected) {
    const Binding *whole = binding_of(checker, use->name), *binding = whole->base;
    if (is_excused(checker, binding) || is_excused(checker, binding->stem))
        return;
    scope_excuse(checker, use->name);
    const char *name = binding->name->text;
    const Symbol *family = binding->stem ? binding->stem->family : NULL;
    if (family && family->index > 0) {
        const char *stem = binding->stem->name->text;
        ERROR(checker, use->span, "%s is not declared: %s<%u> gives %s0 to %s%u", name, stem, family->index, stem, stem,
              family->index - 1);
        return;
    }
    bool wants_label = strcmp(expected, "label") == 0;
    Suggestion suggestion = suggestion_for(name);
    if (!wants_label)
        special_offer(&suggestion);
    offer_symbols(checker, &suggestion, binding, wants_label);
    ERROR(checker, use->span, "unknown %s %s%s", expected, use->name->text,
          suggestion_text(checker->scratch, &suggestion, ""));
}

Symbol *scope_resolve(Checker *checker, const Node *use, const char *expected) {
    Symbol *symbol = scope_find(checker, binding_of(checker, use->name));
    if (!symbol)
        scope_report_unknown(checker, use, expected);
    return symbol;
}

const char *symbol_describe(Checker *checker, const Symbol *symbol) {
    switch (symbol->kind) {
    case SYMBOL_VARIABLE: {
        const char *space = space_name(checker->module->variables.items[symbol->index].space);
        return arena_format(checker->scratch, "a .%s variable", space);
    }
    case SYMBOL_FUNCTION: return checker->module->functions.items[symbol->index].is_kernel ? "a kernel" : "a function";
    case SYMBOL_LABEL: return "a label";
    case SYMBOL_BRANCH_TARGETS: return "a .branchtargets list";
    case SYMBOL_PROTOTYPE: return "a prototype";
    default:
        if (symbol->vector)
            return arena_format(checker->scratch, "a .v%u .%s register", symbol->vector, type_name(symbol->type));
        return arena_format(checker->scratch, "a .%s register", type_name(symbol->type));
    }
}
