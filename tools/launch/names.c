#include "tools/launch/names.h"

#include <libiberty/demangle.h>

#include "tools/support/suggest.h"
#include "tools/support/text.h"

static const char *name_demangle(Scope *scope, const char *symbol, int options) {
    const char *name = scope_take(scope, cplus_demangle_v3(symbol, options));
    return name ? name : symbol;
}

const char *name_plain(Scope *scope, const char *symbol) {
    return name_demangle(scope, symbol, DMGL_NO_OPTS);
}

static const char *name_with_parameters(Scope *scope, const char *symbol) {
    return name_demangle(scope, symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
}

/* Drops spaces and, if asked, template arguments. */
static const char *name_squeeze(Scope *scope, const char *name, bool drops_arguments) {
    char *squeezed = scope_alloc(scope, strlen(name) + 1, 1), *out = squeezed;
    for (int depth = 0; *name; name++) {
        depth += *name == '<';
        if (*name != ' ' && !(drops_arguments && depth > 0))
            *out++ = *name;
        depth -= *name == '>';
    }
    return squeezed;
}

/* Whether `wanted` is the name, perhaps without its outer namespaces. */
static bool name_ends_with(const char *name, const char *wanted) {
    if (strlen(wanted) > strlen(name))
        return false;
    const char *tail = name + strlen(name) - strlen(wanted);
    return text_equals(tail, wanted) && (tail == name || tail[-1] == ':');
}

bool name_matches(Scope *scope, const char *symbol, const char *wanted) {
    const char *name = strchr(wanted, '(') ? name_with_parameters(scope, symbol) : name_plain(scope, symbol);
    return text_equals(symbol, wanted) ||
           name_ends_with(name_squeeze(scope, name, !strchr(wanted, '<')), name_squeeze(scope, wanted, false));
}

typedef struct Matches {
    const ptxvm_function *last;
    size_t count;
    const char *names;
} Matches;

/* A null name matches all. */
static Matches functions_match(Scope *scope, const ptxvm_module *module, const char *name, bool wants_kernels) {
    Matches matches = {0};
    for (const ptxvm_function *const *function = ptxvm_module_functions(module); *function; function++) {
        if ((*function)->is_kernel != wants_kernels || (name && !name_matches(scope, (*function)->name, name)))
            continue;
        matches.last = *function;
        matches.count++;
        matches.names = scope_join(scope, matches.names, name_with_parameters(scope, (*function)->name));
    }
    return matches;
}

static Matches functions_prefer_kernels(Scope *scope, const ptxvm_module *module, const char *name) {
    Matches kernels = functions_match(scope, module, name, true);
    return kernels.count > 0 ? kernels : functions_match(scope, module, name, false);
}

static void function_record_absence(Scope *scope, const ptxvm_module *module, const char *name) {
    Matches all = functions_prefer_kernels(scope, module, NULL);
    if (all.count == 0) {
        scope_record(scope, STATUS_REJECTED, "the file has no kernel");
        return;
    }
    Suggestion suggestion = {.typed = name};
    for (const ptxvm_function *const *function = ptxvm_module_functions(module); *function; function++) {
        const char *plain = name_squeeze(scope, name_plain(scope, (*function)->name), true);
        suggestion_offer(&suggestion, strrchr(plain, ':') ? strrchr(plain, ':') + 1 : plain);
    }
    scope_record(scope, STATUS_USAGE, "no kernel or function is named %s%s", name,
                 suggestion.best ? suggestion_text(scope, &suggestion, "")
                                 : scope_format(scope, "; the file has %s", all.names));
}

const ptxvm_function *function_choose(Scope *scope, const ptxvm_module *module, const char *name) {
    const ptxvm_function *exact = name ? ptxvm_module_find_function(module, name) : NULL;
    if (exact)
        return exact;
    Matches matches = functions_prefer_kernels(scope, module, name);
    if (matches.count == 1)
        return matches.last;
    if (matches.count == 0)
        function_record_absence(scope, module, name);
    else
        scope_record(scope, STATUS_USAGE, "choose with -k between %s", matches.names);
    return NULL;
}
