/* Faulty PTX: one mistake gives one error, which points at the token and explains it. */
#include "tests/front/support.h"

#include <string.h>

typedef struct Row {
    const char *text;
    const char *at;   /* the text from the error's place on starts with this */
    const char *says; /* a part of the message */
} Row;

static void expect_one_error(Module *module, const Row *row) {
    cr_assert_eq(module->diags.error_count, 1, "%s: %u errors; %s", row->text, module->diags.error_count,
                 first_error(module));
    const Diag *diag = &module->diags.list.items[0];
    const char *place = module->source.text + diag->span.offset;
    cr_expect_eq(strncmp(place, row->at, strlen(row->at)), 0, "%s: points at %.20s", row->text, place);
    cr_expect_not_null(strstr(diag->message, row->says), "%s: says %s", row->text, diag->message);
    module_free(module);
}

#define EXPECT_IN_BODY(rows)  \
    for (EACH_ROW(row, rows)) \
    expect_one_error(read_parts(NULL, row->text), row)

Test(errors, asynchronous_copies) {
    static const Row rows[] = {
        {"cp.async.ca.shared.global [s], [g], 12;", "12", "a size of 4, 8 or 16"},
        {"cp.async.cg.shared.global [s], [g], 8;", "8", "needs 16"},
        {"cp.async.ca.shared.global [s], [g], 4, 8;", "8", "no larger than the copy's"},
        {"cp.async.ca.shared.global [s], [g], 4, %d;", "%d", "%d is"},
        {"cp.async.ca.shared.global [s], [s+4], 4;", "s+4", "s is in .shared"},
        {"cp.async.bulk.global.shared::cta.bulk_group [g], [s], 24;", "24", "a multiple of 16"},
        {"cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%d, {0}], [s];", "{0}", "a vector of 2 .s32"},
        {"cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%d], [s];", "[%d]", "a tensor map and coordinates"},
        {"mbarrier.arrive.shared::cluster.b64 %d, [s];", "%d", "gives no state"},
        {"mbarrier.test_wait.parity.shared.b64 %p, [s], 2;", "2", "from 0 to 1"},
    };
    EXPECT_IN_BODY(rows);
}

Test(errors, syntax) {
    static const Row rows[] = {
        {"mov.u32 %r0, 1\nret;", "\nret", "expected ';' after '1'"},
        {"add.u32 %r0, %r1 %r2;", "%r2", "expected ',' or ';'"},
        {"ld.global.v2.u32 {%r0 %r1}, [%d];", "%r1", "found '%r1'"},
        {"bra L; st.global.v2.u32 [%d], %r0, %r1}; L:", "};", "found '}'"},
        {"ld.global.u32 %r0, [%d+%r1];", "%r1", "expected a constant"},
        {"ld.global.u32 %r0, [%d-4];", "-4", "write %d+-4"},
        {"bra top;\ntop\nmov.u32 %r0, 1;", "top\n", "expected ':' or ';' after 'top'"},
        {"bra top;\ntop\nret;", "top\n", "it needs a ':'"},
        {".reg .u32 a b;\nmov.u32 a, b;", "b;", "found 'b'"},
        {"mov.f32 %f, 2.0f;", "2.0f", "suffix"},
        {"mov.f32 %f, 0f3F80;", "0f3F80", "8 hexadecimal digits"},
        {"mov.f32 %f, 1e400;", "1e400", "too large"},
        {"mov.u32 %r0, 09;", "09", "octal"},
        {"mov.u32 %r0, \xe2\x88\x92"
         "1;",
         "\xe2", "U+2212; use a plain '-'"},
        {"mov.u32 %r0, `1;", "`", "stray character '`'"},
        {"ret; # done", "#", "a comment starts with //"},
        {"#define N 4", "#", "cpp -P"},
        {"ret; /* done", "/*", "no closing */"},
        {".pragma \"nounroll;", "\"", "no closing quote"},
        {"mov.u32 %r0, 1 / 0;", "0;", "division by zero"},
        {"mov.f32 %f, 1.0 + 1;", "1.0", "cannot mix"},
        {"mov.f32 %f, -0f3F800000;", "0f3F", "takes no operator"},
        {"mov.u32 %r0, (.u32)1;", ".u32)", ".s64 or .u64"},
        {"}\nret;\nret;", "ret", "expected a directive or a function"},
        {"{", "}", "expected '}' before the end of the file"},
    };
    EXPECT_IN_BODY(rows);
}

Test(errors, mnemonics) {
    static const Row rows[] = {
        {"mvo.u32 %r0, 1;", "mvo", "did you mean mov?"},
        {"load.u32 %r0, [%d];", "load", "did you mean ld?"},
        {"ld.shraed.u32 %r0, [s];", ".shraed", "did you mean .shared?"},
        {"add.i32 %r0, %r0, 1;", ".i32", "did you mean .s32?"},
        {"min.ftz.s32 %r0, %r0, 1;", ".ftz", "min.s32 does not take .ftz"},
        {"shl.u32 %r0, %r0, 1;", ".u32", "expected .b16, .b32 or .b64"},
        {"fma.f32 %f, %f, %f, %f;", "fma", "needs .rn, .rz, .rm or .rp"},
        {"add.u32 %r0, 1;", "add", "takes 3 operands, not 2"},
        {"ld.global.L2::cache_hint.u32 %r0, [%d];", "ld", "takes 3 operands"},
        {"ld.shared.L1::evict_last.u32 %r0, [s];", "ld", "only for .global"},
        {"ld.shared.v4.b64 {%d, %d, %d, %d}, [s];", "ld", "too long a vector"},
        {"vote.any.pred %p, %p;", "vote", "use vote.sync"},
        {"wgmma.fence.sync.aligned;", "wgmma", "needs .target sm_90a"},
        {"st.bulk [%d], 8, 0;", "st", "needs .target sm_100"},
    };
    EXPECT_IN_BODY(rows);
}

Test(errors, names) {
    static const Row rows[] = {
        {"mov.u32 %r4, %r4; mov.u32 %r4, 1;", "%r4", "%r<4> gives %r0 to %r3"},
        {"mov.u32 r1, 1;", "r1", "did you mean %r1?"},
        {"mov.u32 %r0, %blockIdx.x;", "%blockIdx", "did you mean %ctaid?"},
        {"bra dnoe; done:", "dnoe", "did you mean done?"},
        {"bra L; { L: }", "L;", "unknown label L"},
        {"{ .reg .u32 a; } mov.u32 a, 1;", "a, 1", "unknown register a"},
        {"L: ret; L: exit;", "L: exit", "already a label"},
        {".reg .u32 %r2;", "%r2", "already declared"},
        {".reg .u32 a1; .reg .u32 a<2>;", "a<2>", "a1 is already declared"},
        {".reg .u32 n;", "n;", "already declared"},
        {".reg .float a; mov.f32 a, 1.0;", ".float", "did you mean .f32?"},
        {".locl .u32 a;", ".locl", "did you mean .local?"},
        {".u32 a;", ".u32", "expected a state space"},
        {".reg a;", "a;", "expected a type"},
        {".reg .u32 a[2];", "a[", "cannot be an array"},
        {".local .u32 .align 4 a;", ".align", "before the type"},
        {".local .align 3 .u32 a;", ".align", "power of two"},
        {".local .pred a;", "a;", "only a scalar .reg"},
        {".local .u32 a[];", "a[", "needs a size"},
        {".shared .u32 a = 1;", "a =", "cannot have an initial value"},
    };
    EXPECT_IN_BODY(rows);
}

Test(errors, operands) {
    static const Row rows[] = {
        {"add.u64 %d, %d, %r0;", "%r0", "needs a 64-bit integer register here, but %r0 is a .b32 register"},
        {"add.f32 %f, %f, %u;", "%u", "a .f32 or .b32 register"},
        {"add.f32 %f, %f, 1;", "1;", "such as 1.0"},
        {"mov.b32 %r0, 1.5;", "1.5", "not the float 1.5"},
        {"add.f16 %h, %h, 1.0;", "1.0", "no .f16 literals"},
        {"mov.u32 1, %r0;", "1,", "not 1"},
        {"add.u32 %r0, -%r0, 1;", "-%r0", "cannot negate"},
        {"add.u32 %r0|%p, %r0, 1;", "%p,", "no second destination"},
        {"elect.sync %p, -1;", "%p", "32-bit register"},
        {"add.u32 %r0, %tid.x, 1;", "%tid", "mov it"},
        {"mov.u32 %clock, 1;", "%clock", "cannot be written"},
        {"mov.u32 %r0, %tid;", "%tid", ".x, .y or .z"},
        {"mov.u32 %r0, %clock64;", "%clock64", "is a .u64"},
        {"mov.f32 %f, %v.z;", "%v.z", "has no .z"},
        {"mov.b64 %d, {%r0, %h};", "%h", "of one size"},
        {"mov.b64 {%r0, %r1}, {%r1, %r0};", "{%r1", "one value to unpack"},
        {"vadd.u32.u32.u32 %r0, %r1.b4, %r2;", "%r1.b4", "a selector"},
        {"@%r0 ret;", "%r0", "a guard must be a .pred"},
        {"bra %d;", "%d", "needs a label"},
        {"bar.sync 16;", "16", "from 0 to 15"},
        {"bar.sync 0, 33;", "33", "multiple of 32"},
        {"ld.global.u32 %r0, %d;", "%d", "in brackets"},
        {"ld.global.u32 %r0, [%r1];", "%r1", "64-bit"},
        {"ld.global.u32 %r0, [64];", "64", "a register or a variable"},
        {"ld.global.u32 %r0, [s];", "s]", "s is in .shared"},
        {"ld.u32 %r0, [c];", "c]", "c is in .const"},
        {"ld.global.v2.u32 {%r0, %r1, %r2}, [g];", "{%r0", "a vector of 2"},
        {"cvta.global.u64 %d, s;", "s;", "s is in .shared"},
        {"mov.u32 %r0, g;", "g;", "64-bit address"},
        {"add.u64 %d, g, 4;", "g,", "a .global variable"},
        {"st.param.u64 [n], %d;", "n]", "input parameter"},
        {".param .b32 a; @%p st.param.b32 [a], 1;", "a]", "cannot have a guard"},
    };
    EXPECT_IN_BODY(rows);
}

Test(errors, calls) {
    static const Row rows[] = {
        {"call (%r0), f;", "f;", "f has 1 parameter, but this call has 0"},
        {"call f, (1);", "f,", "f has 1 result"},
        {"call (%d), f, (1);", "%d", "f has .param .b32 in its place"},
        {".param .align 4 .b8 a[4]; call (%r0), f, (a);", "a)", "a is .param .align 4 .b8[4]"},
        {"call (%r0), f, (n);", "n)", "the caller's own parameters"},
        {"call k, (%d);", "k,", "k is a kernel"},
        {"call %d;", "%d", "needs a .callprototype"},
        {"call (%r0), f, 1;", "1;", "in parentheses"},
    };
    EXPECT_IN_BODY(rows);
}

Test(errors, module_level_items) {
    static const Row rows[] = {
        {".reg .u32 a;", "a;", "inside a function"},
        {".global .u32 a[2] = {1, 2, 3};", "3}", "too many initial values for a"},
        {".global .u32 a[2] = 1;", "1;", "a list in braces"},
        {".global .f32 a = 1;", "1;", "such as 1.0"},
        {".global .u64 a = s;", "s;", ".global or .const"},
        {".global .u8 a = 0xf0(g);", "0xf0", "one whole byte"},
        {".extern .global .u32 a; .global .u64 a;", "a;\n", "does not agree"},
        {".const .u8 a[65536];", "a[", "the most is 65536"},
        {".visible .entyr a() { ret; }", ".entyr", "expected .entry or .func"},
        {".fucn (.reg .u32 r) a() { ret; }", ".fucn", "did you mean .func?"},
        {".entry a(.param .u32 x; .param .u32 y) { ret; }", "; .param", "expected ',' or ')'"},
        {".entry a()\n.reg .u32 x;\nmov.u32 x, 1;\n}", "x;", "'{'"},
        {".entry a() { ret;", ".entry k", "expected '}'"},
        {".entry a(.reg .u32 x) { ret; }", "x)", "must be .param"},
        {".entry a(.param .b8 x[40000]) { ret; }", "a(", "the most in this .version is 32764"},
        {".entry a() .maxtnid 4 { ret; }", ".maxtnid", "did you mean .maxntid?"},
        {".entry a() .maxntid 4 .reqntid 4 { ret; }", ".reqntid", "cannot have both"},
        {".func a() .maxnreg 4 { ret; }", ".maxnreg", "only for an .entry"},
        {".func a() { ret; } .func a() { exit; }", "a() { exit", "already defined"},
        {".func a(.param .b32 x); .func a() { ret; }", "a() {", "other parameters"},
        {".func a(); .func b() { call a; }", "a; }", "has no body"},
        {".func a(); .alias a, f;", "a, f", "different parameters"},
        {".file 1 \"a\" .file 1 \"b\"", ".file 1 \"b", "already a .file 1"},
    };
    for (EACH_ROW(row, rows))
        expect_one_error(read_parts(row->text, NULL), row);
}

Test(errors, headers) {
    static const Row rows[] = {
        {"", "", "must start with .version"},
        {".target sm_80", ".target", "must start with .version"},
        {".version 8.0 .entry k() {}", ".entry", "expected .target"},
        {".verison 8.0\n.target sm_80", ".verison", "did you mean .version?"},
        {".version 8.9 .target sm_80", "8.9", "unknown .version"},
        {".version 8.0 .target 80", "80", "expected a name"},
        {".version 8.0 .target SM_80", "SM_80", "did you mean sm_80?"},
        {".version 7.0 .target sm_90", "sm_90", "needs .version 7.8"},
        {".version 8.0 .target sm_80 .address_size 32", ".address_size", "32-bit modules are not supported"},
        {".version 7.0 .target sm_70 .entry k() { .reg .b32 r; mov.u32 r, %clusterid.x; }", "%cl", "sm_90"},
        {HEADER ".entry k() { ret", "ret", "ends in the middle"},
    };
    for (EACH_ROW(row, rows))
        expect_one_error(read_text(row->text), row);
}

Test(errors, many_in_the_order_of_the_text) {
    Module *module =
        read_parts(NULL, "bra nowhere;\nadd.u32 %r0 %r1;\nL: ret;\nL: mul.u32 %r0, 1, 2;\nmov.u32 %r0, 1.0;");
    static const uint32_t lines[] = {0, 1, 3, 3, 4};
    unsigned count = 0;
    cr_assert_eq(module->diags.error_count, 5);
    VEC_EACH (diag, module->diags.list) {
        if (diag->severity == SEVERITY_ERROR)
            cr_expect_eq(source_line_of(&module->source, diag->span.offset), BODY_LINE + lines[count++]);
    }
    module_free(module);
}
