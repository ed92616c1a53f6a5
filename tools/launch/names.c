#include "tools/launch/names.h"

#include <libiberty/demangle.h>

#include "tools/support/near_miss.h"
#include "tools/support/text.h"

static const char *name_demangle(Task *task, const char *symbol, int options) {
    const char *name = task_take(task, cplus_demangle_v3(symbol, options));
    return name ? name : symbol;
}

const char *name_plain(Task *task, const char *symbol) {
    return name_demangle(task, symbol, DMGL_NO_OPTS);
}

static const char *name_with_parameters(Task *task, const char *symbol) {
    return name_demangle(task, symbol, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP);
}

/* Drops spaces and, if asked, template arguments. */
static const char *name_squeeze(Task *task, const char *name, bool drops_arguments) {
    char *squeezed = task_alloc(task, strlen(name) + 1, 1), *out = squeezed;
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

bool name_matches(Task *task, const char *symbol, const char *wanted) {
    const char *name = strchr(wanted, '(') ? name_with_parameters(task, symbol) : name_plain(task, symbol);
    return text_equals(symbol, wanted) ||
           name_ends_with(name_squeeze(task, name, !strchr(wanted, '<')), name_squeeze(task, wanted, false));
}

typedef struct Matches {
    const ptxvm_function *last;
    size_t count;
    const char *names;
} Matches;

/* A null name matches all. */
static Matches functions_match(Task *task, const ptxvm_module *module, const char *name, bool wants_kernels) {
    Matches matches = {0};
    for (const ptxvm_function *const *function = ptxvm_module_functions(module); *function; function++) {
        if ((*function)->is_kernel != wants_kernels || (name && !name_matches(task, (*function)->name, name)))
            continue;
        matches.last = *function;
        matches.count++;
        matches.names = task_join(task, matches.names, name_with_parameters(task, (*function)->name));
    }
    return matches;
}

static Matches functions_prefer_kernels(Task *task, const ptxvm_module *module, const char *name) {
    Matches kernels = functions_match(task, module, name, true);
    return kernels.count > 0 ? kernels : functions_match(task, module, name, false);
}

static void function_record_absence(Task *task, const ptxvm_module *module, const char *name) {
    Matches all = functions_prefer_kernels(task, module, NULL);
    if (all.count == 0) {
        task_record(task, STATUS_REJECTED, "the file has no kernel");
        return;
    }
    NearMiss near_miss = {.typed = name};
    for (const ptxvm_function *const *function = ptxvm_module_functions(module); *function; function++) {
        const char *plain = name_squeeze(task, name_plain(task, (*function)->name), true);
        near_miss_offer(&near_miss, strrchr(plain, ':') ? strrchr(plain, ':') + 1 : plain);
    }
    task_record(task, STATUS_USAGE, "no kernel or function is named %s%s", name,
                near_miss.best ? near_miss_text(task, &near_miss, "")
                               : task_format(task, "; the file has %s", all.names));
}

const ptxvm_function *function_choose(Task *task, const ptxvm_module *module, const char *name) {
    const ptxvm_function *exact = name ? ptxvm_module_find_function(module, name) : NULL;
    if (exact)
        return exact;
    Matches matches = functions_prefer_kernels(task, module, name);
    if (matches.count == 1)
        return matches.last;
    if (matches.count == 0)
        function_record_absence(task, module, name);
    else
        task_record(task, STATUS_USAGE, "choose with -k between %s", matches.names);
    return NULL;
}
