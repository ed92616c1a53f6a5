#include "tools/launch/names.h"

#include "tools/support/near_miss.h"

const char *name_spell(Task *task, const char *symbol, ptxvm_name_style style) {
    const char *name = task_take(task, ptxvm_name_spell(symbol, style));
    return name ? name : symbol;
}

const char *name_plain(Task *task, const char *symbol) {
    return name_spell(task, symbol, PTXVM_NAME_SHORT);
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
        if ((*function)->is_kernel != wants_kernels || (name && !ptxvm_name_matches((*function)->name, name)))
            continue;
        matches.last = *function;
        matches.count++;
        matches.names = task_join(task, matches.names, name_spell(task, (*function)->name, PTXVM_NAME_FULL));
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
    for (const ptxvm_function *const *function = ptxvm_module_functions(module); *function; function++)
        near_miss_offer(&near_miss, name_spell(task, (*function)->name, PTXVM_NAME_IDENTIFIER));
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
