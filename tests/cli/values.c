/* Scalars and buffers as the command line spells them. */
#include <math.h>

#include "tests/cli/harness.h"
#include "tools/values/spelling.h"

HARNESS_SUITE(values);

Test(values, scalars_give_their_bits) {
    static const struct {
        const char *type, *text;
        uint64_t bits;
    } rows[] = {
        {"u32", "42", 42},
        {"u32", "-1", 0xffffffff},
        {"s32", "4294967295", 0xffffffff},
        {"s8", "-128", 0x80},
        {"u8", "0xff", 0xff},
        {"u8", "0b101", 5},
        {"u8", "010", 10},
        {"u32", "1e3", 1000},
        {"u64", "18446744073709551615", UINT64_MAX},
        {"s64", "-9223372036854775808", 0x8000000000000000},
        {"f32", "1.5", 0x3fc00000},
        {"f32", "2", 0x40000000},
        {"f32", "-0", 0x80000000},
        {"f32", "-inf", 0xff800000},
        {"f32", "0f7F800001", 0x7f800001},
        {"f32", "1.00000005960464477539062500001", 0x3f800001}, /* just over a tie */
        {"f64", "0f3FC00000", 0x3ff8000000000000},
        {"f64", "0.1", 0x3fb999999999999a},
        {"f16", "1", 0x3c00},
        {"f16", "65504", 0x7bff},
        {"f16", "6e-8", 0x0001},
        {"f16", "2049", 0x6800}, /* ties go to even */
        {"f16", "2051", 0x6802},
        {"f16", "nan", 0x7e00},
        {"bf16", "-2", 0xc000},
        {"bf16", "3.14159", 0x4049},
        {"b32", "2", 2},
        {"b32", "2.0", 0x40000000},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        uint64_t bits = 0;
        cr_expect(value_parse(&test_task, value_type_named(rows[i].type), rows[i].text, &bits), "%s", rows[i].text);
        cr_expect_eq(bits, rows[i].bits, "%s as %s", rows[i].text, rows[i].type);
    }
}

Test(values, floats_print_short) {
    cr_expect_str_eq(value_format(value_type_named("f32"), 0x3dcccccd).text, "0.1");
    cr_expect_str_eq(value_format(value_type_named("f32"), 0x7f7fffff).text, "3.4028235e+38");
    cr_expect_str_eq(value_format(value_type_named("f64"), 0x3fd3333333333334).text, "0.30000000000000004");
    cr_expect_str_eq(value_format(value_type_named("f16"), 0x3555).text, "0.3333");
    cr_expect_str_eq(value_format(value_type_named("s64"), 0x8000000000000000).text, "-9223372036854775808");
}

Test(values, every_half_reads_back) {
    const ValueType *types[] = {value_type_named("f16"), value_type_named("bf16")};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        for (uint64_t bits = 0, back = 0; bits <= UINT16_MAX; bits++) {
            ValueText text = value_format(types[i], bits);
            bool is_read = value_parse(&test_task, types[i], text.text, &back);
            if (!is_read || (back != bits && !isnan(value_to_number(types[i], bits))))
                cr_assert_fail("%s %s", types[i]->name, text.text);
        }
    }
}

Test(values, bad_buffers_are_explained) {
    static const char *const rows[][2] = {
        {"u8=256", "takes -128 to 255"},
        {"s8=-129", "takes -128 to 255"},
        {"u64=18446744073709551616", "does not fit u64"},
        {"u32=1.5", "not a whole number"},
        {"u32=nan", "not a whole number"},
        {"u32=0f3FC00000", "needs an integer"},
        {"f16=65520", "too large for f16"},
        {"f32=1e39", "too large for f32"},
        {"f64=1e99999", "too large for f64"},
        {"f32=1,,2", "'' is not a number"},
        {"f32=iota", "needs a count"},
        {"f32:3=1,2,3", "a list takes no count"},
        {"f32:-1", "not a whole number"},
        {"f32:4=itoa", "iota, random or normal"},
        {"u32:4=normal", "needs a float type"},
        {"float:4", "not a type"},
        {"f64:9000000000000000000", "not enough memory"},
        {"f32@absent.csv", "cannot read absent.csv"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        Array array;
        cr_assert_not(spelling_read(&test_task, (Spelling){rows[i][0], "0"}, &array), "%s", rows[i][0]);
        cr_expect(strstr(test_task.problem, rows[i][1]), "%s: %s", rows[i][0], test_task.problem);
    }
}

static Array spelled(const char *text, const char *label) {
    Array array;
    cr_assert(spelling_read(&test_task, (Spelling){text, label}, &array), "%s", test_task.problem);
    return array;
}

Test(values, fillings) {
    cr_expect_arr_eq(spelled("f32:3", "0").bytes, ((float[]){0, 0, 0}), 12);
    cr_expect_arr_eq(spelled("f32:2=1.5", "0").bytes, ((float[]){1.5F, 1.5F}), 8);
    cr_expect_arr_eq(spelled("f64:3=iota", "0").bytes, ((double[]){0, 1, 2}), 24);
    cr_expect_arr_eq(spelled("s16=1, -2,3", "0").bytes, ((int16_t[]){1, -2, 3}), 6);
    cr_expect_eq(spelled("u8:300=iota", "0").bytes[299], 299 - 256);
}

Test(values, noise_repeats_for_one_argument_only) {
    cr_expect_arr_eq(spelled("u64:4=random", "1").bytes, spelled("u64:4=random", "1").bytes, 32);
    cr_expect_arr_neq(spelled("u64:4=random", "1").bytes, spelled("u64:4=random", "2").bytes, 32);
}

Test(values, noise_has_its_distribution) {
    Array uniform = spelled("bf16:20000=random", "0"), normal = spelled("f32:20000=normal", "0");
    long double sum = 0, least = 1, most = 0, normal_sum = 0, squares = 0;
    for (size_t i = 0; i < uniform.count; i++) {
        sum += array_number(&uniform, i);
        least = fminl(least, array_number(&uniform, i));
        most = fmaxl(most, array_number(&uniform, i));
        normal_sum += array_number(&normal, i);
        squares += powl(array_number(&normal, i), 2);
    }
    cr_expect(least >= 0 && most < 1);
    cr_expect_float_eq(sum / 20000, 0.5, 0.02);
    cr_expect_float_eq(normal_sum / 20000, 0, 0.05);
    cr_expect_float_eq(squares / 20000, 1, 0.05);
}

Test(values, comparison_finds_the_worst) {
    Array got = spelled("f32=1,nan,inf,-0,100.5,3", "0"), want = spelled("f64=1.25,nan,inf,0,100,3", "0");
    Difference exact = array_compare(&got, &want, (Tolerance){0});
    cr_expect(exact.count == 2 && exact.worst == 4);
    Difference relative = array_compare(&got, &want, (Tolerance){.relative = 0.01});
    cr_expect(relative.count == 1 && relative.worst == 0);
    cr_expect_eq(array_compare(&got, &want, (Tolerance){.absolute = 0.5}).count, 0);

    got = spelled("u64=18446744073709551615,1", "0");
    want = spelled("u64=18446744073709551614,1", "0");
    cr_expect_eq(array_compare(&got, &want, (Tolerance){0}).count, 1);
    want = spelled("f32=inf,nan", "0");
    cr_expect_eq(array_compare(&got, &want, (Tolerance){1, 1}).count, 2);
}
