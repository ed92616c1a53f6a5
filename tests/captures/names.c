/* C++ names. The expected ones are c++filt's. */
#include "tools/launch/names.h"
#include "tests/captures/subject.h"
#include "tools/launch/elements.h"

HARNESS_SUITE(names);

Test(names, each_style_and_each_way_to_match) {
    static const char *const matching[] = {SCALE, "scale", "app::scale", "scale<float>",
                                           "scale< float >(float *, float)"};
    static const char *const others[] = {"cale", "pp::scale", "scale<int>", "scale(int)", "app", ""};
    cr_expect_str_eq(name_spell(&test_task, SCALE, PTXVM_NAME_IDENTIFIER), "scale");
    cr_expect_str_eq(name_spell(&test_task, SCALE, PTXVM_NAME_SHORT), "app::scale<float>");
    cr_expect_str_eq(name_spell(&test_task, SCALE, PTXVM_NAME_FULL), "app::scale<float>(float*, float)");
    cr_expect_str_eq(name_spell(&test_task, "_Znot", PTXVM_NAME_SHORT), "_Znot");
    cr_expect(ptxvm_name_matches("_ZN8__main__3addB2v1B4cw51Ei", "add"));
    for (size_t i = 0; i < COUNT_OF(matching); i++)
        cr_expect(ptxvm_name_matches(SCALE, matching[i]), "%s", matching[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect(!ptxvm_name_matches(SCALE, others[i]), "%s", others[i]);
}

/* f<P<int, int>, P<that, that>, ...>, each argument twice as long as the last. */
static const char *doubling_symbol(unsigned count) {
    const char *arguments = "1PIiiE";
    for (unsigned i = 1; i < count; i++) {
        char last = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
        arguments = task_format(&test_task, "%sS0_IS%c_S%c_E", arguments, last, last);
    }
    return task_format(&test_task, "_Z1fI%sEvv", arguments);
}

Test(names, long_arguments_are_left_out) {
    cr_expect_str_eq(name_plain(&test_task, doubling_symbol(2)), "f<P<int, int>, P<P<int, int>, P<int, int> > >");
    cr_expect_str_eq(name_plain(&test_task, doubling_symbol(3)), "f<P<>, P<>, P<> >");
    cr_expect_str_eq(name_spell(&test_task, doubling_symbol(35), PTXVM_NAME_FULL), doubling_symbol(35));
}

Test(names, parameters_give_element_types) {
    /* k(Pair<int, int>, double const*, unsigned char*, float4*, Node**, Node*, int) */
    static const char symbol[] = "_Z1k4PairIiiEPKdPhP6float4PP4NodeS7_i";
    static const char *const types[] = {"", "f64", "u8", "f32", "u64", "", "", ""};
    for (uint32_t i = 0; i < COUNT_OF(types); i++) {
        const ValueType *type = element_of_parameter(&test_task, symbol, i);
        cr_expect_str_eq(type ? type->name : "", types[i], "parameter %u", i);
    }
}

#define EXPECT_GUESS(want, Type, ...)                                                                    \
    cr_expect_str_eq(element_guess(device, &(Array){value_type_named("u8"), sizeof(Type[]){__VA_ARGS__}, \
                                                    (unsigned char *)(Type[]){__VA_ARGS__}})             \
                         ->name,                                                                         \
                     want)

Test(names, values_give_element_types) {
    Subject subject = subject_open();
    ptxvm_device *device = subject.device;
    EXPECT_GUESS("f32", float, 0, 0.5F, -3, 1e6F);
    EXPECT_GUESS("f64", double, 1, 2, 3);
    EXPECT_GUESS("f64", double, 0.1, 0.7, 1.3, 3.14159);
    EXPECT_GUESS("s32", int32_t, 0, 1, -2, 300);
    EXPECT_GUESS("s64", int64_t, 1, -2, 300, 4);
    EXPECT_GUESS("u64", uint64_t, subject_alloc(subject, "x", 1), 5);
    EXPECT_GUESS("u8", char, 1, 2, 3);
    ptxvm_device_destroy(device);
}
