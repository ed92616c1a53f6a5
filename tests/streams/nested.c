/* Launches from the device, as hand-written PTX makes them. */
#include "tests/streams/bench.h"

#include <ptxvm_debug.h>
#include <string.h>

enum { BLOCK_STREAM = 0, TAIL = 3, FIRE_AND_FORGET = 4 };

TestSuite(nested, .timeout = 120);

static void open_nested(Bench *bench, const char *options) {
    bench_open_with(bench, options, FOLDER "/nested.ptx");
}

Test(nested, children_and_tail_launches_end_before_the_next_launch) {
    EACH_WAY (way) {
        Bench bench;
        open_nested(&bench, *way);
        ptxvm_stream *stream = bench_stream(&bench, 0);
        bench_queue(&bench, stream, (Shot){"family"});
        bench_queue(&bench, stream, (Shot){"append", 9});
        must(ptxvm_stream_wait(stream));
        cr_expect_eq(bench_word(&bench, 0), 123456789, "%s: %u", *way, bench_word(&bench, 0));
        ptxvm_stream_destroy(stream);
        bench_close(&bench);
    }
}

Test(nested, a_run_waits_for_all_descendants) {
    static const struct {
        Shot shot;
        uint32_t threads;
    } ROWS[] = {
        {{"descend", 2000, BLOCK_STREAM}, 2001},
        {{"descend", 5000, TAIL}, 5001},
        {{"descend", 5, FIRE_AND_FORGET, 2, 3}, 2 * (3 + 9 + 27 + 81 + 243 + 729)},
        {{"descend", 2, TAIL, 5, 4}, 5 * (4 + 16 + 64)},
    };
    EACH_WAY (way) {
        for (size_t i = 0; i < sizeof ROWS / sizeof *ROWS; i++) {
            Bench bench;
            open_nested(&bench, *way);
            uint64_t used = ptxvm_device_describe(bench.device)->memory_used;
            must(bench_run(&bench, ROWS[i].shot));
            cr_expect_eq(bench_word(&bench, 0), ROWS[i].threads, "%s, row %zu", *way, i);
            cr_expect_eq(ptxvm_device_describe(bench.device)->memory_used, used);
            bench_close(&bench);
        }
    }
}

Test(nested, a_parent_may_wait_for_a_child_but_not_for_a_tail_launch) {
    Bench bench;
    open_nested(&bench, "threads=1");
    expect_fault(bench_run(&bench, (Shot){"rely", TAIL}), PTXVM_FAULT_DEADLOCK, "rely spins for ever");
    cr_expect_eq(bench_word(&bench, 0), 0);
    must(bench_run(&bench, (Shot){"rely", FIRE_AND_FORGET}));
    cr_expect_eq(bench_word(&bench, 0), 7);
    bench_close(&bench);
}

Test(nested, each_thread_has_its_last_error) {
    enum { INVALID_CONFIGURATION = 9, INVALID_HANDLE = 400 };
    Bench bench;
    open_nested(&bench, "");
    must(bench_run(&bench, (Shot){"blunder", 1025, BLOCK_STREAM, .threads = 2}));
    cr_expect(bench_word(&bench, 2) == 0 && bench_word(&bench, 4) == INVALID_CONFIGURATION && !bench_word(&bench, 5));
    must(bench_run(&bench, (Shot){"blunder", 1, 12345, .threads = 2}));
    cr_expect(bench_word(&bench, 4) == INVALID_HANDLE && bench_word(&bench, 0) == 0);
    bench_close(&bench);
}

Test(nested, faults_and_limits_reach_the_host) {
    Bench bench;
    open_nested(&bench, "max-steps=20000");
    expect_fault(bench_run(&bench, (Shot){"neglect"}), PTXVM_FAULT_OUT_OF_BOUNDS, "in append");
    cr_expect_eq(bench_word(&bench, 0), 0);
    expect_fault(bench_run(&bench, (Shot){"overreach"}), PTXVM_FAULT_UNSUPPORTED, "has no `cudaGraphLaunch`");
    expect_fault(bench_run(&bench, (Shot){"descend", UINT32_MAX, TAIL}), PTXVM_FAULT_STEP_LIMIT, "within 20000");
    bench_close(&bench);
}

Test(nested, a_session_says_that_it_has_no_device_runtime) {
    Bench bench;
    open_nested(&bench, "seed=0");
    ptxvm_session *session = NULL;
    must(ptxvm_session_create(&(ptxvm_launch){sizeof(ptxvm_launch),
                                              ptxvm_module_find_function(bench.module, "family"),
                                              {1, 1, 1},
                                              {1, 1, 1},
                                              .packed_arguments = (uint64_t[2]){bench.words}},
                              &session));
    ptxvm_session_run(session, UINT64_MAX, NULL, NULL);
    const ptxvm_error *error = ptxvm_session_fault(session);
    cr_expect(error && error->fault->kind == PTXVM_FAULT_UNSUPPORTED && strstr(error->message, "follow one grid"));
    ptxvm_session_destroy(session);
    bench_close(&bench);
}
