/* Checks PTX with no device, and finds the names that nothing defines. */
#include "runtime/image/image.h"
#include "vm/exec/handlers.h"

/* The device runtime's calls and the assembler's built-ins, even those that we lack: they fail only where reached. */
static bool is_provided(const char *name) {
    static const char PREFIXES[][8] = {"cuda", "__cuda", "cnp"};
    for (size_t i = 0; i < sizeof PREFIXES / sizeof *PREFIXES; i++)
        if (strncmp(name, PREFIXES[i], strlen(PREFIXES[i])) == 0)
            return true;
    return service_named(name) != SERVICE_NONE;
}

static ptxvm_error *find_undefined(const Module *module, Arena *scratch) {
    if (setjmp(*scratch->exhausted))
        return error_out_of_host_memory();
    Module faulty = {.source = module->source, .diags.arena = scratch};
    module_find_undefined(module, is_provided, &faulty.diags);
    return faulty.diags.error_count ? error_of_module(&faulty) : NULL;
}

static ptxvm_error *check_whole(const Module *module) {
    jmp_buf exhausted;
    Arena scratch = {.exhausted = &exhausted};
    ptxvm_error *error = find_undefined(module, &scratch);
    arena_release(&scratch);
    return error;
}

ptxvm_error *ptxvm_module_check_whole(const ptxvm_module *module) {
    return check_whole(module->checked);
}

ptxvm_error *ptxvm_text_check(const ptxvm_text *text, bool is_whole) {
    Module *module = module_read(text->name, text->text, text->size);
    if (!module)
        return error_out_of_host_memory();
    ptxvm_error *error = module->diags.error_count ? error_of_module(module) : is_whole ? check_whole(module) : NULL;
    module_free(module);
    return error;
}

const ptxvm_text *ptxvm_module_text(const ptxvm_module *module) {
    return &module->text;
}
