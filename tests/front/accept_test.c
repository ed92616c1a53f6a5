/* Unusual PTX that ptxas accepts. */
#include "tests/front/support.h"

#include <string.h>

static void expect_clean(Module *module, const char *text) {
    cr_expect_eq(module->diags.list.count, 0, "%s: %s", text, first_error(module));
    module_free(module);
}

Test(accept, statements) {
    static const char *const rows[] = {
        "add.f32.sat.rn %f, %f, -.5;",
        "st .global .u32 [ %d + -4 ], %r0;",
        "ld.global.u8 %d, [g+2*2];",
        "ld.global.u32 {%r0}, g[1];",
        "ld.u32 %r0, [s];",
        "ld.shared.u32 %r0, [%r1];",
        "ld.global.v2.f32 {%f, _}, [%d];",
        "ld.global.L2::cache_hint.u32 %r0, [%d], %d;",
        "mov.u16 %h, %tid.x;",
        "mov.v4.u32 {%r0, %r1, %r2, %r3}, %ntid;",
        "mov.b64 %d, {%f, 1.0};",
        "mov.b64 %d, %v;",
        "mov.u32 %r01, %envreg31;",
        "and.pred %p, !%p, 1;",
        "setp.eq.u32 _|%p, %r0, %u;",
        "bar.red.popc.u32 %r0, 1, !%p; bar.red.popc.u32 %r0, 1, 64, %p;",
        "call (%r0), f, (5);",
        "call (_), f, (%f);",
        "P: .callprototype (.param .b32 _) _ (.param .b32 _); call (%r0), %d, (%r0), P;",
        "T: .calltargets f; call (%r0), %d, (%r0), T;",
        "T: .branchtargets A<2>, B; brx.idx %r0, T; A0: A1: B:",
        "{ bra L; { L: bra L; } } L:",
        "{ .reg .f64 %r<1>; add.f64 %r0, %r0, %r0; add.u32 %r1, %r1, 1; } add.u32 %r0, %r0, 1;",
        ".reg .u32 add, u32; add.u32 add, add, u32;",
        ".local .u32 a<3>; st.local.u32 [a2], 1;",
        ".pragma \"nounroll\";",
        "cp.async.ca.shared.global [s], [g], 4, !%p;",
        "cp.async.bulk.global.shared::cta.bulk_group [g], [s], %r0;",
        "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [g, {0}], [%r0];",
        "cp.async.bulk.prefetch.tensor.3d.L2.global.im2col [%d, {%r0, 1, -2}], {%h};",
    };
    for (EACH_ROW(row, rows))
        expect_clean(read_parts(NULL, *row), *row);
}

Test(accept, module_level_items) {
    static const char *const rows[] = {
        ".extern .shared .align 16 .b8 a[]; .extern .shared .align 16 .b8 a[];",
        ".global .attribute(.managed) .u32 a;",
        ".global .texref a = {width = 4};",
        ".weak .func a(); .func a() { ret; }",
        ".func (.reg .b32 x, .reg .b32 y) a(.reg .v2 .u32 z, .param .b8 rest[]) { ret; }",
        ".entry a(.param .u64 .ptr.global.align 16 x) .maxntid 4, 2 .pragma \"nounroll\"; { ret; }",
        ".entry a { ret; }",
        ".file 1 \"a.cu\", 1600000000, 12 .section .debug_info { L: .b8 1, -2 .b32 .debug_abbrev+4 .b32 M-L M: }",
        "# 12 \"a.ptx\"",
    };
    for (EACH_ROW(row, rows))
        expect_clean(read_parts(*row, NULL), *row);
}

Test(accept, whole_texts) {
    static const char *const rows[] = {
        "\xef\xbb\xbf.version 8.0\r\n.target sm_80\r\n.address_size 64\r\n.entry k()\r\n{\r\n\tret;\r\n}",
        "// caf\xc3\xa9\n/* \xe2\x88\x92 **/.version 2.3 .target sm_20",
        ".version 6.3 .target compute_75, debug .entry k() { .reg .b32 r; shfl.up.b32 r, r, 1, 0; }",
    };
    for (EACH_ROW(row, rows))
        expect_clean(read_text(*row), *row);
}

Test(accept, what_is_not_implemented_gets_one_warning) {
    static const struct {
        const char *body, *named;
    } rows[] = {
        {"multimem.ld_reduce.or.b32 %r0, [%d]; multimem.ld_reduce.or.b32 %r1, [%d];", "multimem.ld_reduce.or.b32"},
        {".reg .b128 q; ld.global.b32 q, [%d];", "a narrower value in a .b128 register"},
    };
    for (EACH_ROW(row, rows)) {
        Module *module = read_parts(NULL, row->body);
        cr_assert_eq(module->diags.list.count, 1, "%s", row->body);
        cr_expect_eq(module->diags.list.items[0].severity, SEVERITY_WARNING);
        cr_expect_not_null(strstr(module->diags.list.items[0].message, row->named));
        cr_expect_not(last_function(module)->ops.items[0].mnemonic->form->is_implemented);
        module_free(module);
    }
}
