/* Breakpoints, watchpoints, the focus, source lines, and the ends of a launch. */
#include "tests/debug/dialogue.h"

HARNESS_SUITE(stops);

Test(stops, a_breakpoint_stops_each_warp_in_both_directions) {
    EXPECT_DIALOGUE("mirror", {"break mirror.ptx:@share", "{'breakpoint': 1, 'line': @share}"},
                    {"continue", "{'stop': 'breakpoint', 'line': @share, 'block': [0,0,0], 'warp': 0}"},
                    {"continue", "{'block': [0,0,0], 'warp': 1}"}, {"continue 2", "{'block': [1,0,0], 'warp': 1}"},
                    {"continue", "{'stop': 'exit'}"},
                    {"reverse-continue", "{'stop': 'breakpoint', 'line': @share, 'block': [1,0,0], 'warp': 1}"},
                    {"reverse-continue 3", "{'block': [0,0,0], 'warp': 0}"},
                    {"reverse-continue", "{'stop': 'start', 'line': @first}"}, {"delete 1", "{'points': []}"},
                    {"continue", "{'stop': 'exit'}"});
}

Test(stops, a_condition_is_tested_in_each_active_lane) {
    EXPECT_DIALOGUE("branches", {"break ELSE if %tid.x == 5"}, {"break @even if %tid.x == 10 && %r1 < 0"},
                    {"break JOIN if threadIdx.x == 5 && %r1 < 0"},
                    {"continue", "{'stop': 'breakpoint', 'line': @join, 'number': 3, 'lane': 5}"},
                    {"break @join if %r9", "{'error': 'no register %r9 in branches'}"},
                    {"break NOWHERE", "{'error': '~no label'}"}, {"break 999", "{'error': '~line 999'}"});
}

Test(stops, a_look_at_another_warp_does_not_repeat_a_stop) {
    EXPECT_DIALOGUE("mirror", {"break @second if blockIdx.x == 0"}, {"continue", "{'warp': 0}"}, {"warp 1"},
                    {"step", "{'line': @second, 'warp': 1}"}, {"continue", "{'stop': 'exit'}"});
}

Test(stops, a_register_watch_stops_just_after_each_write) {
    EXPECT_DIALOGUE("branches", {"watch %r1", "{'watchpoint': 1}"},
                    {"continue", "{'stop': 'watch', 'line': @test, 'written_at': @centre}"},
                    {"continue", "{'stop': 'watch', 'line': @inner_join, 'hit': '0x00005555'}"},
                    {"print %r1", "{'values': [92, -7, 94]}"}, {"continue", "{'stop': 'exit'}"},
                    {"reverse-continue", "{'stop': 'watch', 'line': @inner_join}"},
                    {"reverse-continue", "{'stop': 'watch', 'line': @test}"}, {"print %r1", "{'values': [-8, -7, -6]}"},
                    {"reverse-continue", "{'stop': 'start'}"});
}

Test(stops, a_watch_waits_for_a_call_to_return_its_result) {
    EXPECT_DIALOGUE("calls", {"watch %total"}, {"continue", "{'stop': 'watch', 'line': @after, 'written_at': @call}"},
                    {"print %total", "{'values': [0, 1, 3]}"}, {"why %total", "{'line': @call}"},
                    {"reverse-continue", "{'stop': 'start'}"});
}

Test(stops, a_memory_watch_finds_the_thread) {
    EXPECT_DIALOGUE("mirror", {"watch shared tile+160"}, {"watch out[100]"},
                    {"continue", "{'stop': 'watch', 'line': @barrier, 'block': [0,0,0], 'thread': [40,0,0]}"},
                    {"x/2u shared tile+160", "{'values': [40, 41]}"},
                    {"continue", "{'stop': 'watch', 'line': @ret, 'block': [1,0,0], 'thread': [36,0,0]}"},
                    {"x/1uw global out+400", "{'values': [100]}"}, {"back", "{'line': @store}"},
                    {"x out[100]", "{'values': [0]}"}, {"reverse-continue", "{'stop': 'watch', 'number': 1}"},
                    {"watch 16", "{'error': '~out of bounds'}"});
}

Test(stops, a_step_moves_only_the_focused_warp_until_it_waits) {
    EXPECT_DIALOGUE("mirror", {"thread 37", "{'warp': 1, 'lane': 5, 'line': @first}"}, {"step 9", "{'line': @barrier}"},
                    {"warps", "{'warps': [{'line': @first}, {'line': @barrier}]}"},
                    {"step", "{'line': @load, 'warp': 1}"}, {"back", "{'line': @barrier, 'position': 9}"},
                    {"block 1,0,0", "{'block': [1,0,0], 'line': @first}"},
                    {"step 2", "{'block': [1,0,0], 'position': 11}"}, {"print %block", "{'values': [1, 1]}"},
                    {"block 2", "{'error': '~no block 2,0,0'}"}, {"warp 2", "{'error': '~no warp 2'}"},
                    {"thread 0,1", "{'error': '~no thread 0,1,0'}"}, {"lane 32", "{'error': '~0 to 31'}"});
}

Test(stops, barriers_say_who_is_missing) {
    EXPECT_DIALOGUE("mirror", {"break @first if %tid.x == 32"}, {"continue"},
                    {"barriers", "{'barriers': [{'barrier': 0, 'waiting': [0], 'absent': [1]}]}"},
                    {"warp 0", "{'line': @load, 'held_at': @barrier}"}, {"why lane 3", "{'line': @barrier}"});
}

Test(stops, source_lines) {
    EXPECT_DIALOGUE("lines", {"step-line", "{'line': @three, 'source': {'line': 3}}"},
                    {"list source", "{'lines': [{}, {}, {'line': 3, 'text': '    a = a * a + 2;'}, {}, {}, {}]}"},
                    {"break lines.cu:4", "{'line': @five}"}, {"continue", "{'line': @five}"},
                    {"back-line", "{'line': @three}"}, {"back-line", "{'stop': 'start', 'line': @two}"},
                    {"break other.cu:4", "{'error': '~other.cu'}"});
    EXPECT_DIALOGUE("branches", {"step-line", "{'error': '~-lineinfo'}"}, {"break k.cu:3", "{'error': '~-lineinfo'}"});
}

Test(stops, a_fault_keeps_the_state) {
    EXPECT_DIALOGUE("branches s32:20",
                    {"continue", "{'stop': 'fault', 'line': @store, 'lane': 20, 'fault': {'kind': 'out-of-bounds'}}"},
                    {"print %at - out", "{'values': [0, 4, 8]}"}, {"step", "{'stop': 'fault'}"},
                    {"set %at = out", "{'error': '~back'}"}, {"back", "{'stop': 'step', 'line': @store}"},
                    {"set %at = out"}, {"continue", "{'stop': 'exit'}"});
}

Test(stops, what_a_kernel_prints_comes_once_and_inside_the_answer) {
    json_object *answers = debug_answers("\"$SAMPLES\"/hello.ptx", "continue\nreverse-continue\ncontinue\n");
    cr_expect(json_object_object_get_ex(json_object_array_get_idx(answers, 0), "stdout", NULL));
    cr_expect(!json_object_object_get_ex(json_object_array_get_idx(answers, 2), "stdout", NULL));
}

Test(stops, a_mistake_keeps_the_place) {
    EXPECT_DIALOGUE("branches", {"s 2"}, {"stpe", "{'error': '~did you mean step?'}"}, {"st", "{'error': '~could be'}"},
                    {"step -1", "{'error': '~whole number'}"}, {"print", "{'error': '~usage'}"},
                    {"stack 3", "{'error': '~takes nothing'}"}, {"\xff\x1b", "{'error': '~unknown command'}"},
                    {"layout", "{'error': '~terminal'}"}, {"frame", "{'line': @test}"}, {"quit"});
}
