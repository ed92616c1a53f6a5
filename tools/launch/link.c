#include "tools/launch/link.h"

#include <dlfcn.h>
#include <link.h>

#include "ptxvm_host.h"
#include "tools/support/text.h"

static bool is_option(const Word *word, const char *name) {
    return strcmp(word->option->name, name) == 0;
}

/* dlsym also searches what a library depends on, which would make all of libc callable through libm. */
static void *own_function(void *library, const char *name) {
    struct link_map *wanted = NULL, *found = NULL;
    Dl_info place;
    const ElfW(Sym) *symbol = NULL;
    void *address = dlsym(library, name);
    if (!address || dlinfo(library, RTLD_DI_LINKMAP, &wanted) != 0 ||
        !dladdr1(address, &place, (void **)&found, RTLD_DL_LINKMAP) || found != wanted)
        return NULL;
    dladdr1(address, &place, (void **)&symbol, RTLD_DL_SYMENT);
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ? NULL : address;
}

/* The text after "NAME=", or NULL. */
static const char *signature_in(const Word *word, const char *name) {
    const char *rest = is_option(word, "signature") ? text_after(word->text, name) : NULL;
    return rest ? text_after(rest + strspn(rest, " "), "=") : NULL;
}

static bool bind_import(Task *task, const CommandLine *line, ptxvm_module *module, const char *name, void *function) {
    const char *signature = NULL;
    for (size_t i = 0; i < line->option_count; i++)
        signature = signature_in(&line->options[i], name) ? signature_in(&line->options[i], name) : signature;
    if (task_check(task, ptxvm_module_bind(module, name, signature, (ptxvm_any_fn *)function)))
        return true;
    return signature ? task_blame(task, "--signature")
                     : task_fail(task, STATUS_USAGE, "%s; give one such as --signature '%s=f64(f64, ptr)'",
                                 task->problem, name);
}

static bool link_library(Task *task, const CommandLine *line, ptxvm_module *module, const char *path) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return task_fail(task, STATUS_REJECTED, "--link: %s", dlerror());
    const char *name = NULL;
    for (size_t i = 0; (name = ptxvm_module_import(module, i)); i++) {
        void *function = own_function(library, name);
        if (function && !bind_import(task, line, module, name, function))
            return false;
    }
    return true;
}

static bool check_signature(Task *task, const CommandLine *line, const Word *word, const ptxvm_module *module) {
    const char *name = NULL;
    for (size_t i = 0; (name = ptxvm_module_import(module, i)); i++)
        if (signature_in(word, name))
            return command_line_get(line, "link") || task_fail(task, STATUS_USAGE, "--signature needs --link");
    return task_fail(task, STATUS_USAGE, "--signature takes NAME=TYPE(TYPE,...) for an .extern .func, not '%s'",
                     word->text);
}

/* The libraries are taken last first, so that the first to have a function gives it, as with a linker. */
bool link_imports(Task *task, const CommandLine *line, ptxvm_module *module) {
    for (size_t i = line->option_count; i--;) {
        const Word *word = &line->options[i];
        if (is_option(word, "link") && word->file)
            return task_fail(task, STATUS_REJECTED, "%s: --link runs host code, so a launch line cannot give it",
                             word->file);
        if (is_option(word, "signature") && !check_signature(task, line, word, module))
            return false;
        if (is_option(word, "link") && !link_library(task, line, module, word->text))
            return false;
    }
    return true;
}
