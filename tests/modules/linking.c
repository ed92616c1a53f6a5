/* Linked PTX: which definition a name gets, what is refused, and the places that messages give. */
#include <string.h>

#include "tests/modules/files.h"

/* The kernel `k` stores what the body leaves in %r. */
#define KERNEL(body)                                                            \
    ".visible .entry k(.param .u64 p) { .reg .b32 %r; .reg .b64 %p, %q;\n" body \
    "\nld.param.u64 %p, [p]; st.u32 [%p], %r; }\n"
#define READS_V KERNEL("ld.global.u32 %r, [v];")
#define CALLS_F KERNEL("call (%r), f;")
#define F(linkage, body) linkage " .func (.reg .b32 %r) f() { " body " }\n"
#define EXTERN_F ".extern .func (.reg .b32 %r) f();\n"

static ptxvm_device *device;
static ptxvm_image *image;
static ptxvm_module *module;

static void device_open(void) {
    expect_ok(ptxvm_device_create(NULL, &device));
}

static void device_close(void) {
    ptxvm_image_destroy(image);
    ptxvm_device_destroy(device);
}

TestSuite(linking, .init = device_open, .fini = device_close);

/* The files are a.ptx, b.ptx and so on, and each body starts on line 4. */
static void add_all(const char *const *bodies) {
    ptxvm_image_destroy(image);
    image = ptxvm_image_create();
    for (char name[] = "a.ptx"; *bodies; bodies++, name[0]++) {
        Blob text = blob_join(blob_of(HEADER), blob_of(*bodies));
        expect_ok(ptxvm_image_add(image, name, text.bytes, text.size));
    }
}

static ptxvm_error *load(const ptxvm_text *text) {
    ptxvm_error *error = ptxvm_module_load(device, text->name, text->text, text->size, &module);
    return error ? error : ptxvm_module_check_whole(module);
}

static ptxvm_error *link_all(const char *const *bodies) {
    const ptxvm_text *linked = NULL;
    add_all(bodies);
    expect_ok(ptxvm_image_link(image, "whole.ptx", &linked));
    return load(linked);
}
#define LINK(...) link_all((const char *[]){__VA_ARGS__, NULL})

static ptxvm_error *replace(const char *program, const char *replacement) {
    const ptxvm_text *replaced = NULL;
    add_all((const char *[]){program, replacement, NULL});
    expect_ok(ptxvm_image_replace(image, ptxvm_image_text(image, 0), ptxvm_image_text(image, 1), &replaced));
    return load(replaced);
}

static ptxvm_error *run(uint32_t *result) {
    ptxvm_address out = 0;
    expect_ok(ptxvm_memory_alloc(device, sizeof *result, NULL, &out));
    ptxvm_error *error = ptxvm_run(&(ptxvm_launch){sizeof(ptxvm_launch),
                                                   ptxvm_module_find_function(module, "k"),
                                                   {1, 1, 1},
                                                   {1, 1, 1},
                                                   .arguments = (const void *[]){&out}});
    return error ? error : ptxvm_memory_read(device, result, out, sizeof *result);
}

static uint32_t result_of(ptxvm_error *loading) {
    uint32_t result = 0;
    expect_ok(loading);
    expect_ok(run(&result));
    return result;
}

Test(linking, the_strongest_definition_wins) {
    cr_expect_eq(result_of(LINK(EXTERN_F CALLS_F, F(".visible", "mov.u32 %r, 1;"))), 1);
    cr_expect_eq(result_of(LINK(F(".weak", "mov.u32 %r, 1;") CALLS_F, F(".visible", "mov.u32 %r, 2;"))), 2);
    cr_expect_eq(result_of(LINK(F(".weak", "mov.u32 %r, 1;"), F(".weak", "mov.u32 %r, 2;") CALLS_F)), 1);
    cr_expect_eq(result_of(LINK(".extern .global .u32 v[];" READS_V, ".visible .global .u32 v[2] = {3};")), 3);
    cr_expect_eq(result_of(LINK(".common .global .u32 v;" READS_V, ".visible .global .u32 v = 4;")), 4);
    cr_expect_eq(result_of(LINK(".weak .global .u32 v = 1;" READS_V, ".visible .global .u32 v = 5;")), 5);
    expect_ok(LINK(".common .global .u32 v;", ".common .global .u32 v[4];", ".common .global .u32 v[2];"));
    cr_expect(ptxvm_module_variables(module)[0]->size == 16 && !ptxvm_module_variables(module)[1]);
}

Test(linking, private_names_stay_in_their_file) {
    cr_expect_eq(result_of(LINK(".visible .global .u32 v = 1;", ".global .u32 v = 2;" READS_V, ".global .u32 v = 3;")),
                 2);
    cr_expect_eq(result_of(LINK(F(".visible", "mov.u32 %r, 1;"), F("", "mov.u32 %r, 2;") CALLS_F)), 2);
    expect_error(LINK(EXTERN_F CALLS_F, F("", "")), PTXVM_INVALID_PTX,
                 "a.ptx:6:1: error: undefined reference to the function f");
}

Test(linking, every_kind_of_use_is_resolved) {
    cr_expect_eq(
        result_of(LINK(".extern .const .u32 v;" KERNEL("ld.const.u32 %r, [v];"), ".visible .const .u32 u = 1, v = 2;")),
        2);
    cr_expect_eq(result_of(LINK(".extern .shared .u32 v;" EXTERN_F KERNEL("st.shared.u32 [v], 3; call (%r), f;"),
                                ".visible .shared .u32 v;" F(".visible", "ld.shared.u32 %r, [v];"))),
                 3);
    cr_expect_eq(
        result_of(LINK(EXTERN_F ".global .u64 table = f;" KERNEL(
                           "ld.global.u64 %q, [table]; t: .callprototype (.reg .b32 _) _ (); call (%r), %q, t;"),
                       F(".visible", "mov.u32 %r, 4;"))),
        4);
    cr_expect_eq(result_of(LINK(EXTERN_F CALLS_F, ".visible .func (.reg .b32 %r) g() { mov.u32 %r, 5; }"
                                                  ".visible .func (.reg .b32 %r) f(); .alias f, g;")),
                 5);
}

Test(linking, clashes_name_both_files) {
    expect_error(LINK(F(".visible", ""), "\n" F(".visible", "")), PTXVM_INVALID_PTX,
                 "b.ptx:5:31: error: multiple definition of f");
    expect_error(LINK(KERNEL(""), KERNEL("")), PTXVM_INVALID_PTX, "a.ptx:4:17: note: the first k is here");
    expect_error(LINK(EXTERN_F, ".visible .func (.reg .b64 %r) f() {}"), PTXVM_INVALID_PTX, "f has other parameters");
    expect_error(LINK(EXTERN_F, ".visible .global .u32 f;"), PTXVM_INVALID_PTX, "f is another kind of thing");
    expect_error(LINK(".extern .const .u32 v;", ".visible .global .u32 v;"), PTXVM_INVALID_PTX, "another state space");
    expect_error(LINK(".extern .global .u64 v;", ".visible .global .u32 v;"), PTXVM_INVALID_PTX, "another size");
    expect_error(LINK("/* open", "*/"), PTXVM_INVALID_PTX, "a.ptx:4:1: error");
}

Test(linking, only_what_kernels_reach_must_be_defined) {
    expect_ok(LINK(EXTERN_F ".visible .func g() { .reg .b32 %r; call (%r), f; }" KERNEL("")));
    expect_ok(LINK(".extern .shared .u32 v[]; .extern .func free(.param .b64 p);" KERNEL(
        "ld.shared.u32 %r, [v]; { .param .b64 a; call free, (a); }")));
    expect_error(LINK(EXTERN_F CALLS_F, ".extern .global .u32 v;" F(".visible", "ld.global.u32 %r, [v];")),
                 PTXVM_INVALID_PTX, "undefined reference to the variable v");
}

Test(linking, a_fault_names_the_file_and_the_line) {
    uint32_t result = 0;
    expect_ok(LINK(EXTERN_F CALLS_F, "\n\n" F(".visible", "trap;")));
    expect_error(run(&result), PTXVM_FAULT, "b.ptx:6: trap");
    expect_error(run(&result), PTXVM_FAULT, "called from k, line 6 of a.ptx");
    expect_ok(LINK(".file 1 \"a.cu\"\n" EXTERN_F KERNEL(".loc 1 7 0\ncall (%r), f;"),
                   ".file 1 \"b.cu\"\n" F(".visible", "\n.loc 1 9 0\ntrap;")));
    expect_error(run(&result), PTXVM_FAULT, "from b.cu:9");
}

Test(linking, a_loaded_module_gives_text_that_links_again) {
    expect_ok(LINK(".extern .global .u32 v;" F(".visible", "ld.global.u32 %r, [v];"), ".visible .global .u32 v = 6;"));
    const ptxvm_text *library = ptxvm_module_text(module), *linked = NULL;
    add_all((const char *[]){EXTERN_F CALLS_F, NULL});
    expect_ok(ptxvm_image_add(image, library->name, library->text, library->size));
    expect_ok(ptxvm_image_link(image, NULL, &linked));
    cr_expect_eq(result_of(load(linked)), 6);
}

Test(linking, stand_ins_use_the_programs_variables_and_their_own_functions) {
    cr_expect_eq(result_of(replace(".global .u32 v = 1;" KERNEL("trap;"), ".global .u32 v = 2;" READS_V)), 1);
    cr_expect_eq(result_of(replace(KERNEL("trap;"), ".global .u32 v = 2;" READS_V)), 2);
    cr_expect_eq(result_of(replace(F(".visible", "trap;") CALLS_F, F(".visible", "mov.u32 %r, 3;") CALLS_F)), 3);
    cr_expect_eq(result_of(replace(F("", "mov.u32 %r, 4;") KERNEL("trap;"), EXTERN_F CALLS_F)), 4);
    expect_error(replace(KERNEL(""), ".entry k(.param .u32 p) {}"), PTXVM_INVALID_PTX,
                 "b.ptx:4:8: error: k has other parameters than the program's own");
}
