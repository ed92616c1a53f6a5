#include "vm/module/module.h"

#include "grammar/support/units.h"
#include "vm/module/declaration.h"
#include "vm/module/join.h"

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

/* The scanner stops at a NUL, so the unit has one after it while it is read. */
static void check_unit(Checker *checker, const Unit *unit) {
    Module *module = checker->module;
    *checker = (Checker){
        .module = module,
        .arena = &module->arena,
        .scratch = checker->scratch,
        .names = {.arena = checker->scratch},
        .numbers = {.arena = checker->scratch},
        .level = {UINT8_MAX, UINT8_MAX},
        .function_info = checker->function_info,
        .first_function = module->functions.count,
    };
    Source part = module->source;
    part.size = span_end(unit->span);
    char *end = (char *)part.text + part.size, kept = *end;
    *end = '\0';
    scope_open(checker, 0, 0);
    if (ptx_parse(&part, unit->span.offset, &checker->names, &module->diags, read_item, checker)) {
        header_finish(checker, unit);
        functions_finish(checker);
    }
    *end = kept;
}

static void check_linked_units(Checker *checker) {
    Module *module = checker->module;
    UnitStart *starts = ARENA_NEW(checker->scratch, UnitStart, module->source.units.count + 1), *start = starts;
    VEC_EACH (unit, module->source.units) {
        check_unit(checker, unit);
        if (module->diags.error_count)
            return;
        lines_join(module, unit, *start);
        *++start = unit_start_here(module);
    }
    units_join(checker, starts);
}

static void check_text(Module *module, Arena *scratch, const char *name, const char *text, size_t size) {
    Checker checker = {.module = module, .scratch = scratch};
    module->diags.arena = &module->arena;
    module->source = source_open(&module->arena, name, text, size < LARGEST_TEXT ? (uint32_t)size : 0);
    if (size >= LARGEST_TEXT)
        ERROR(&checker, (Span){0}, "the text is too large: it must be under 2 GB");
    else if (text_is_linked(module->source.text, module->source.size))
        check_linked_units(&checker);
    else
        check_unit(&checker, module->source.units.items);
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
