#include "vm/module/module.h"

#include "vm/module/declaration.h"

#include <fenv.h>
#include <stdlib.h>

static const size_t LARGEST_TEXT = (size_t)1 << 31;

static void read_item(void *context, const Node *item) {
    Checker *checker = context;
    if (header_read(checker, item))
        return;
    switch (item->kind) {
    case NODE_DECLARATION: variables_read(checker, item); break;
    case NODE_KERNEL:
    case NODE_FUNCTION: function_read(checker, item); break;
    case NODE_ALIAS: function_read_alias(checker, item); break;
    case NODE_FILE: lines_read_file(checker, item); break;
    case NODE_BROKEN:
        EACH_CHILD (name, item)
            scope_excuse(checker, name->name);
        break;
    default: break;
    }
}

static void check_text(Module *module, Arena *scratch, const char *name, const char *text, size_t size) {
    Checker checker = {
        .module = module,
        .arena = &module->arena,
        .scratch = scratch,
        .names = {.arena = scratch},
        .numbers = {.arena = scratch},
        .level = {UINT8_MAX, UINT8_MAX},
    };
    module->diags.arena = &module->arena;
    module->source = source_open(&module->arena, name, text, size < LARGEST_TEXT ? (uint32_t)size : 0);
    if (size >= LARGEST_TEXT) {
        ERROR(&checker, (Span){0}, "the text is too large: it must be under 2 GB");
        return;
    }
    scope_open(&checker, 0, 0);
    if (ptx_parse(&module->source, &checker.names, &module->diags, read_item, &checker)) {
        header_finish(&checker);
        functions_finish(&checker);
    }
    diags_finish(&module->diags);
}

/* False if the host ran out of memory. */
static bool check_while_memory_lasts(Module *module, Arena *scratch, const char *name, const char *text, size_t size) {
    jmp_buf exhausted;
    if (setjmp(exhausted))
        return false;
    module->arena.exhausted = scratch->exhausted = &exhausted;
    check_text(module, scratch, name, text, size);
    module->arena.exhausted = scratch->exhausted = NULL;
    return true;
}

Module *module_read(const char *name, const char *text, size_t size) {
    Module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    /* Literals round to nearest, whatever mode the host program is in. */
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    Arena scratch = {0};
    bool is_read = check_while_memory_lasts(module, &scratch, name, text, size);
    arena_release(&scratch);
    fesetenv(&host);
    if (is_read)
        return module;
    module_free(module);
    return NULL;
}

void module_free(Module *module) {
    if (module)
        arena_release(&module->arena);
    free(module);
}
