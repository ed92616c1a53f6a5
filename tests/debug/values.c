/* Expressions, `set`, `why`, and how lanes are folded. */
#include "tests/debug/dialogue.h"
#include "tools/debug/expression/fold.h"

HARNESS_SUITE(values);

Test(values, expressions_follow_c) {
    EXPECT_DIALOGUE(
        "branches", {"step 2"}, {"print %r1", "{'values': [-8, -7], 'type': 's32'}"},
        {"print/x %r1", "{'values': [4294967288]}"}, {"print %r1 == 0xfffffff8", "{'values': [1, 0]}"},
        {"print 1 + 2 * 3 << 1 | 1", "{'values': [15]}"}, {"print %r1 / 3 + %r1 % 3", "{'values': [-4, -3, -2]}"},
        {"print %r1 >> 1", "{'values': [-4, -4, -3]}"}, {"print %tid.x - 1 < 0", "{'values': [0]}"},
        {"print 6 / lane", "{'values': [null, 6, 3]}"}, {"print lane && 6 / lane == 3", "{'values': [0, 0, 1]}"},
        {"print lane & 1 ? -1.5 : 1e-1", "{'values': [0.1, -1.5]}"}, {"print 0f3FC00000", "{'values': [1.5]}"},
        {"print (b32)1.5f", "{'values': [1069547520]}"}, {"print (u8)(lane - 1)", "{'values': [255, 0]}"},
        {"print 1.0 / 0", "{'values': ['inf']}"}, {"print 0xffffffffffffffff", "{'values': [18446744073709551615]}"},
        {"print (-9223372036854775807 - 1) / -1 < 0", "{'values': [1]}"},
        {"print blockDim.x * gridDim.y + warpSize", "{'values': [64]}"},
        {"print %r99", "{'error': 'no register %r99 in branches'}"}, {"print 1 / 0", "{'error': '~no value'}"},
        {"print (1", "{'error': '~expected'}"}, {"print 1.5 & 1", "{'error': '~float'}"},
        {"print lane = 1", "{'error': '~=='}"});
}

Test(values, an_expression_of_any_depth_is_refused_calmly) {
    enum { DEPTH = 100000 };
    char *parentheses = memset(task_alloc(&test_task, DEPTH + 1, 1), '(', DEPTH);
    EXPECT_DIALOGUE("branches", {task_format(&test_task, "print %s", parentheses), "{'error': '~at most'}"});
}

Test(values, memory_is_read_in_its_type) {
    EXPECT_DIALOGUE("branches s32=-1,2,1069547520", {"print out[lane]", "{'values': [-1, 2, 1069547520, null]}"},
                    {"x/2 out", "{'values': [-1, 2], 'type': 's32', 'space': 'global'}"},
                    {"x/5ub global out", "{'values': [255, 255, 255, 255, 2]}"},
                    {"x/f generic out+8", "{'values': [1.5]}"}, {"print *(f32 *)(out + 8)", "{'values': [1.5]}"},
                    {"x/4 out", "{'error': '~out of bounds'}"}, {"x/4z out", "{'error': '~format'}"});
}

Test(values, set_writes_the_active_lanes_and_is_replayed) {
    EXPECT_DIALOGUE("branches", {"step 3"}, {"set %high = lane >= 2"}, {"step", "{'mask': '0x00000003'}"},
                    {"set %r1 = 10 * %tid.x", "{'values': [0, 10, -6]}"},
                    {"why %r1", "{'cause': 'set', 'line': @then}"}, {"set %f = 3", "{'values': [3, 3], 'type': 'f32'}"},
                    {"continue"}, {"x/3d out", "{'values': [7, 7, -6]}"}, {"reverse-continue"}, {"continue"},
                    {"x/3d out", "{'values': [7, 7, -6]}"}, {"print %r1", "{'values': [100, 10, -6]}"});
}

Test(values, why_names_what_turned_a_lane_off) {
    EXPECT_DIALOGUE(
        "branches", {"diverge 2"},
        {"why lane 17", "{'line': @outer, 'cause': 'branch', 'because': [{'line': @test, 'inputs': '%r0 = 17'}]}"},
        {"why lane 3", "{'line': @inner, 'cause': 'branch'}"}, {"why lane 2", "{'line': null, 'cause': 'none'}"},
        {"break @exit"}, {"continue"}, {"why lane 4", "{'line': @exit, 'cause': 'guard'}"}, {"step 2"},
        {"why lane 31", "{'line': @exit, 'cause': 'exit', 'because': [{'line': @is_last, 'inputs': '%r0 = 31'}]}"},
        {"frame", "{'position': 16}"});
}

Test(values, why_names_the_write_of_the_focused_lane) {
    EXPECT_DIALOGUE("branches", {"why %r1", "{'line': null, 'message': '~nothing has written'}"}, {"break @convert"},
                    {"continue"}, {"why %r1", "{'line': @even}"},
                    {"why %r2", "{'line': @join, 'message': '~second value, %r3'}"}, {"lane 17"},
                    {"why %r1", "{'line': @centre}"}, {"why %r3", "{'line': @else}"},
                    {"why %r2", "{'message': '~first value, %r1', 'because': [{'line': @test}]}"});
}

Test(values, why_follows_a_load_to_its_store) {
    EXPECT_DIALOGUE(
        "mirror", {"break @loaded if blockIdx.x == 1 && threadIdx.x == 3"}, {"continue"},
        {"why %value", "{'line': @load, 'because': [{'line': @share, 'block': [1,0,0], 'thread': [60,0,0]}]}"},
        {"why %ticket", "{'line': @ticket, 'because': [{'line': @ticket, 'block': [1,0,0], 'thread': [2,0,0]}]}"});
}

static const char *folded(const char *type, LaneMask known, long double (*value)(int lane)) {
    LaneValues values = {value_type_named(type), .known = known};
    EACH_LANE (lane, known)
        values.bits[lane] = value_from_number(values.type, value((int)lane));
    Folds folds = values_fold(&test_task, &values, RADIX_DECIMAL);
    return folds_text(&test_task, &folds, EVERY_LANE);
}

static long double offsets(int lane) {
    return 4 * lane + 256;
}

static long double halves(int lane) {
    return lane < 16 ? 7 : 9;
}

static long double parities(int lane) {
    return lane % 2;
}

static long double ramp(int lane) {
    return lane < 8 ? 2 - 0.5L * lane : 0;
}

static long double squares(int lane) {
    return lane * lane;
}

static long double unwritten_but_first(int lane) {
    return lane ? 0xcdcdcdcd : 5;
}

Test(values, lanes_fold) {
    cr_expect_str_eq(folded("u32", EVERY_LANE, offsets), "4*lane + 256");
    cr_expect_str_eq(folded("u32", 0x0f0f, offsets), "0..3,8..11: 4*lane + 256");
    cr_expect_str_eq(folded("u32", EVERY_LANE, halves), "0..15: 7, 16..31: 9");
    cr_expect_str_eq(folded("u32", 0x55ab, halves), "0x000055ab: 7");
    cr_expect_str_eq(folded("u32", 0xff, unwritten_but_first), "0: 5, 1..7: unset");
    cr_expect_str_eq(folded("u8", EVERY_LANE, parities), "0,2,..,30: 0, 1,3,..,31: 1");
    cr_expect_str_eq(folded("f32", EVERY_LANE, ramp), "0..7: 2 - 0.5*lane, 8..31: 0");
    cr_expect_str_eq(folded("s32", 0x3ff, squares), "0..7: 0 1 4 9 16 25 36 49, 8..9: 64 81");
}
