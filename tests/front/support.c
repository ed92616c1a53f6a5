#include "tests/front/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Module *read_text(const char *text) {
    Module *module = module_read("test.ptx", text, strlen(text));
    cr_assert_not_null(module);
    return module;
}

Module *read_parts(const char *outside, const char *body) {
    char *text = NULL;
    int length = asprintf(&text,
                          HEADER ".global .u32 g[4]; .shared .u32 s[4]; .const .u32 c[4];"
                                 ".func (.param .b32 result) f(.param .b32 x) { ret; }\n"
                                 "%s\n"
                                 ".entry k(.param .u64 n) { .reg .pred %%p; .reg .b16 %%h; .reg .b32 %%r<4>;"
                                 ".reg .u32 %%u; .reg .f32 %%f; .reg .b64 %%d; .reg .v2 .f32 %%v;\n"
                                 "%s\n"
                                 "}\n",
                          outside ? outside : "", body ? body : "");
    cr_assert_geq(length, 0);
    Module *module = read_text(text);
    free(text);
    return module;
}

const char *first_error(const Module *module) {
    VEC_EACH (diag, module->diags.list) {
        if (diag->severity == SEVERITY_ERROR)
            return diag->message;
    }
    return "";
}

const Function *last_function(const Module *module) {
    return &module->functions.items[module->functions.count - 1];
}
