/* Masks and joins, worked out by hand. Which side of a branch runs first is the VM's choice: at seed 0, the lanes that
 * fall through. */
#include "tests/debug/dialogue.h"

HARNESS_SUITE(divergence);

Test(divergence, if_and_else) {
    EXPECT_DIALOGUE(
        "branches", {"join", "{'error': '~not split'}"},
        {"step", "{'stop': 'step', 'line': @centre, 'mask': '0xffffffff', 'block': [0,0,0], 'warp': 0, 'waiting': []}"},
        {"step 2", "{'line': @outer, 'mask': '0xffffffff', 'guarded_off': '0x0000ffff'}"},
        {"diverge", "{'stop': 'diverge', 'line': @then, 'mask': '0x0000ffff', 'waiting': [{'line': @else, 'mask': "
                    "'0xffff0000'}]}"},
        {"diverge", "{'line': @even, 'mask': '0x00005555', 'waiting': [{'line': @inner_join, 'mask': '0x0000aaaa'},"
                    "{'line': @else, 'mask': '0xffff0000'}]}"},
        {"stack", "{'stack': [{'branch': @inner, 'join': @inner_join, 'mask': '0x0000ffff'},"
                  "{'branch': @outer, 'join': @join, 'mask': '0xffffffff', 'arrived': '0x00000000'}]}"},
        {"join", "{'stop': 'join', 'line': @inner_join, 'mask': '0x0000ffff'}"},
        {"step 2", "{'line': @else, 'mask': '0xffff0000', 'waiting': [{'line': @join, 'mask': '0x0000ffff'}]}"},
        {"join", "{'stop': 'join', 'line': @join, 'mask': '0xffffffff', 'waiting': []}"}, {"stack", "{'stack': []}"});
}

Test(divergence, an_early_exit_is_no_split) {
    EXPECT_DIALOGUE("branches", {"break @exit"}, {"continue", "{'line': @exit, 'mask': '0xffffffff'}"},
                    {"step", "{'line': @after_exit, 'mask': '0x7fffffff', 'waiting': []}"},
                    {"back", "{'line': @exit, 'mask': '0xffffffff'}"}, {"diverge", "{'stop': 'exit'}"},
                    {"step", "{'stop': 'exit', 'line': null, 'mask': '0x00000000'}"});
}

Test(divergence, nested_loops_with_a_break) {
    EXPECT_DIALOGUE(
        "loops",
        {"diverge",
         "{'line': @count, 'mask': '0x00000006', 'waiting': [{'line': @after_inner, 'mask': '0x00000001'}]}"},
        {"diverge",
         "{'line': @count, 'mask': '0x00000004', 'waiting': [{'line': @after_inner, 'mask': '0x00000003'}]}"},
        {"join", "{'line': @after_inner, 'mask': '0x00000007'}"}, {"print %j", "{'values': [0, 1, 2, null]}"},
        {"diverge",
         "{'line': @outer, 'mask': '0x00000006', 'waiting': [{'line': @after_outer, 'mask': '0x00000001'}]}"},
        {"diverge", "{'line': @count, 'mask': '0x00000004'}"},
        {"stack", "{'stack': [{'branch': @break, 'join': @after_inner, 'mask': '0x00000006'},"
                  "{'branch': @again, 'join': @after_outer, 'mask': '0x00000007'}]}"},
        {"join", "{'line': @after_inner, 'mask': '0x00000006'}"},
        {"join", "{'line': @after_outer, 'mask': '0x00000007'}"}, {"print %i", "{'values': [1, 2, 3]}"});
}

Test(divergence, a_branch_table) {
    EXPECT_DIALOGUE("switch",
                    {"diverge", "{'line': @a, 'mask': '0x00000049', 'waiting': [{'line': @b, 'mask': '0x00000092'},"
                                "{'line': @c, 'mask': '0x00000024'}]}"},
                    {"why lane 5", "{'line': @switch, 'inputs': '%case = 2', 'because': [{'line': @rem}]}"},
                    {"join", "{'line': @end, 'mask': '0x000000ff'}"}, {"print %x", "{'values': [10, 20, 30, 10]}"});
}

Test(divergence, recursion) {
    EXPECT_DIALOGUE(
        "calls", {"finish", "{'error': '~no call'}"}, {"step 2", "{'line': @entry, 'function': 'triangle'}"},
        {"diverge", "{'line': @deeper, 'mask': '0x00000006', 'waiting': [{'line': @return, 'mask': '0x00000001'}]}"},
        {"diverge", "{'line': @deeper, 'mask': '0x00000004', 'waiting': [{'line': @return, 'mask': '0x00000003'}]}"},
        {"backtrace", "{'frames': [{'line': @deeper, 'mask': '0x00000004'}, {'line': @recurse, 'mask': '0x00000006'},"
                      "{'line': @call, 'function': 'calls', 'mask': '0x00000007'}]}"},
        {"print %n", "{'values': [null, 0, 1]}"}, {"up"}, {"print %n", "{'values': [0, 1, 2]}"}, {"up"},
        {"print %n", "{'error': '~no register %n in calls'}"}, {"up", "{'error': '~no such frame'}"},
        {"join", "{'line': @return, 'mask': '0x00000006'}"}, {"finish", "{'line': @add, 'mask': '0x00000006'}"},
        {"finish", "{'stop': 'step', 'line': @after, 'mask': '0x00000007'}"},
        {"print %total", "{'values': [0, 1, 3]}"});
}

Test(divergence, next_passes_a_call_but_not_a_breakpoint_in_it) {
    EXPECT_DIALOGUE("calls", {"next 2", "{'stop': 'step', 'line': @after}"}, {"back", "{'line': @return}"},
                    {"reverse-continue", "{'stop': 'start'}"}, {"break triangle", "{'line': @entry}"},
                    {"next 2", "{'stop': 'breakpoint', 'line': @entry}"});
}
