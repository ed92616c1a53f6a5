/* Literals, constant expressions and initial values. The expected bits are those that ptxas gives. */
#include "tests/front/support.h"

#include <fenv.h>
#include <stdio.h>
#include <string.h>

static uint64_t immediate_of(const char *instruction) {
    Module *module = read_parts(NULL, instruction);
    cr_assert_str_empty(first_error(module), "%s: %s", instruction, first_error(module));
    uint64_t value = last_function(module)->ops.items[0].operands[1].value;
    module_free(module);
    return value;
}

Test(values, integer_expressions) {
    static const struct {
        const char *text;
        int64_t want;
    } rows[] = {
        {"017 + 0b11 + 0X1f + 2U", 51},
        {"1 + 2 * 3 - (4 - 1)", 4},
        {"1 << 4 | 6 & 3 ^ 1", 19},
        {"-7 / 2", -3},
        {"-8 / 2U", INT64_MAX - 3},
        {"-7 % 4", 1},
        {"-8 >> 1", -4},
        {"(.u64)-8 >> 60", 15},
        {"~0 >> 60", 15},
        {"(-1 < 1) + 2 * (-1 < 1U)", 1},
        {"0xffffffffffffffff < 0", 0},
        {"(.s64)0xffffffffffffffff < 0", 1},
        {"(1 ? -7 : 5U) < 0", 1},
        {"0 ? 1 : 0 ? 2 : 3", 3},
        {"!0 + (2 && 0) + (0 || 5)", 2},
        {"1.5 < 2.5", 1},
        {"WARP_SZ - 1", 31},
    };
    for (EACH_ROW(row, rows)) {
        char text[80];
        snprintf(text, sizeof text, "mov.u64 %%d, %s;", row->text);
        cr_expect_eq((int64_t)immediate_of(text), row->want, "%s", row->text);
    }
}

Test(values, literals_take_the_operands_type) {
    static const struct {
        const char *text;
        uint64_t want;
    } rows[] = {
        {"mov.s16 %h, -2;", 0xfffe},
        {"mov.u32 %r0, 0x123456789;", 0x23456789},
        {"mov.pred %p, 4;", 1},
        {"mov.f32 %f, 0.1;", 0x3dcccccd},
        {"mov.f32 %f, -0.0;", 0x80000000},
        {"mov.f32 %f, 1e39;", 0x7f800000},
        {"mov.f32 %f, 0d3FF8000000000001;", 0x3fc00000},
        {"mov.b32 %r0, 0f7FC00001;", 0x7fc00001},
        {"mov.f64 %d, 1.0 / 3.0;", 0x3fd5555555555555},
        {"mov.f64 %d, 0f3FC00001;", 0x3fc00001},
    };
    for (EACH_ROW(row, rows))
        cr_expect_eq(immediate_of(row->text), row->want, "%s", row->text);
}

Test(values, the_hosts_rounding_mode_is_ignored_and_kept) {
    fesetround(FE_TOWARDZERO);
    cr_expect_eq(immediate_of("mov.f32 %f, 0.1;"), 0x3dcccccd);
    cr_expect_eq(fegetround(), FE_TOWARDZERO);
}

static const Variable *variable_named_a(const Module *module) {
    cr_assert_str_empty(first_error(module), "%s", first_error(module));
    const Variable *variable = module->variables.items;
    while (strcmp(variable->name, "a") != 0)
        variable++;
    return variable;
}

Test(values, initial_bytes) {
    static const struct {
        const char *text;
        uint64_t size, byte_count;
        uint8_t bytes[8];
    } rows[] = {
        {".global .u16 a[8] = {0x102, -1};", 16, 4, {2, 1, 0xff, 0xff}},
        {".global .u8 a[][3] = {{1}, {2, 3}};", 6, 3, {1, 2, 3}},
        {".const .v2 .u8 a[] = {{1, 2}, {3, 4}};", 4, 4, {1, 2, 3, 4}},
        {".global .b32 a = 1.5;", 4, 4, {0, 0, 0xc0, 0x3f}},
        {".global .u8 a = 0xff00(0x1234);", 1, 1, {0x12}},
        {".global .u8 a[100000000000];", 100000000000, 0, {0}},
    };
    for (EACH_ROW(row, rows)) {
        Module *module = read_parts(row->text, NULL);
        const Variable *variable = variable_named_a(module);
        cr_expect_eq(variable->size, row->size, "%s", row->text);
        cr_assert_eq(variable->byte_count, row->byte_count, "%s", row->text);
        for (uint64_t i = 0; i < row->byte_count; i++)
            cr_expect_eq(variable->bytes[i], row->bytes[i], "%s", row->text);
        module_free(module);
    }
}

Test(values, initial_addresses) {
    static const struct {
        const char *text;
        Relocation want;
    } rows[] = {
        {".global .u64 a[] = {0, c + 4};", {.offset = 8, .addend = 4, .target = 2, .size = 8}},
        {".global .u64 a = f;", {.is_function = true, .size = 8}},
        {".global .u8 a = 0xff0000(generic(g) + 8);", {.addend = 8, .is_generic = true, .size = 1, .shift = 16}},
    };
    for (EACH_ROW(row, rows)) {
        Module *module = read_parts(row->text, NULL);
        cr_assert_eq(variable_named_a(module)->relocations.count, 1);
        Relocation got = variable_named_a(module)->relocations.items[0], want = row->want;
        cr_expect(got.offset == want.offset && got.addend == want.addend && got.target == want.target &&
                      got.is_function == want.is_function && got.is_generic == want.is_generic &&
                      got.size == want.size && got.shift == want.shift,
                  "%s", row->text);
        module_free(module);
    }
}
