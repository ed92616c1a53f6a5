/* Very large, very deep and damaged input. */
#include "tests/front/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* `middle` is a format that is given the number of its repetition. */
static Module *read_repeated(const char *start, const char *middle, unsigned count, const char *end) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, HEADER "%s", start);
    for (unsigned i = 0; i < count; i++)
        fprintf(stream, middle, i);
    fputs(end, stream);
    fclose(stream);
    Module *module = read_text(text);
    free(text);
    return module;
}

Test(limits, deep_nesting_is_refused) {
    static const char *const rows[][2] = {
        {".entry k() ", "{"}, {".global .u32 a = ", "("}, {".global .u32 a = ", "{"}, {".global .u32 a = ", "-"}};
    for (EACH_ROW(row, rows)) {
        Module *module = read_repeated((*row)[0], (*row)[1], 100000, "");
        cr_expect_str_eq(first_error(module), "this is nested too deeply");
        module_free(module);
    }
}

Test(limits, errors_stop_at_the_limit) {
    Module *module = read_repeated(".entry k() {", "bra L%u;\n", 1000, "}");
    cr_expect_eq(module->diags.error_count, DIAG_LIMIT);
    cr_expect_not_null(strstr(module->diags.list.items[DIAG_LIMIT].message, "too many errors"));
    module_free(module);
}

Test(limits, a_large_family_costs_only_what_is_used) {
    Module *module = read_parts(NULL, ".reg .b32 a<1000000000>; mov.b32 a999999999, 1;");
    cr_expect_str_empty(first_error(module));
    cr_expect_eq(last_function(module)->registers.count, 1);
    cr_expect_lt(module->arena.reserved, 1 << 20);
    module_free(module);
}

Test(limits, sizes_past_the_limits_are_refused) {
    static const char *const rows[][2] = {
        {".local .u8 a<1000000000>;", "too many names"},
        {".reg .b32 a<4294967296>;", "too many members"},
        {".shared .u8 a[232449];", "too large"},
        {".global .u64 a[4294967296][4294967296];", "too large"},
    };
    for (EACH_ROW(row, rows)) {
        Module *module = read_parts(NULL, (*row)[0]);
        cr_expect_not_null(strstr(first_error(module), (*row)[1]), "%s", (*row)[0]);
        module_free(module);
    }
}

Test(limits, a_long_function) {
    enum { COUNT = 50000 };
    Module *module =
        read_repeated(".entry k() { .reg .b32 r<50000>;", "L%1$u: mov.b32 r%1$u, 1; bra L%1$u;\n", COUNT, "}");
    cr_assert_str_empty(first_error(module));
    const Function *kernel = last_function(module);
    cr_expect(kernel->registers.count == COUNT && kernel->labels.count == COUNT);
    cr_expect_eq(kernel->ops.items[2 * COUNT - 1].operands[0].index, 2 * COUNT - 2);
    module_free(module);
}

Test(limits, every_cut_of_a_kernel_is_an_error_within_the_text) {
    static const char text[] = HEADER ".entry k(.param .u64 p) { .reg .b64 d<2>; /* c */ L: ld.param.u64 d0, [p+0];"
                                      "{ mov.b64 {_, _}, 0d3FF0000000000000; } .pragma \"x\"; @!q bra L; }";
    for (size_t size = strlen(HEADER) + 1; size < strlen(text); size++) {
        Module *module = module_read("cut.ptx", text, size);
        cr_expect_gt(module->diags.error_count, 0, "%zu", size);
        VEC_EACH (diag, module->diags.list)
            cr_expect_leq(span_end(diag->span), size);
        module_free(module);
    }
}
