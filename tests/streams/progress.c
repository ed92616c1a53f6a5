/* All work goes on, whatever it waits for; and the device keeps to its size. */
#include "tests/streams/bench.h"

#include <pthread.h>
#include <string.h>

TestSuite(progress, .timeout = 120);

Test(progress, work_that_nobody_waits_for_runs_beside_the_host) {
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        _Atomic uint32_t *words = bench_share_words(&bench), calls = 0;
        ptxvm_stream *stream = bench_stream(&bench, 0);
        bench_queue(&bench, stream, (Shot){"set", 0, 1});
        bench_queue(&bench, stream, (Shot){"spin", 1, 1});
        must(ptxvm_stream_call(stream, raise_word, &calls));
        await_word(&words[0], 1);
        cr_expect(!ptxvm_stream_is_idle(stream) && !calls, "%s", *way);
        words[1] = 1;
        await_word(&calls, 1);
        ptxvm_stream_destroy(stream);
        bench_close(&bench);
    }
}

Test(progress, kernels_of_two_streams_take_turns) {
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        ptxvm_stream *urgent = bench_stream(&bench, -5), *lowly = bench_stream(&bench, 0);
        bench_queue(&bench, urgent, (Shot){"rally", 0, 200});
        bench_queue(&bench, urgent, (Shot){"spin_plainly", 1, 1});
        bench_queue(&bench, lowly, (Shot){"rally", 1, 200});
        bench_queue(&bench, lowly, (Shot){"count", 2, 20000});
        bench_queue(&bench, lowly, (Shot){"set", 1, 1});
        must(ptxvm_stream_wait(urgent));
        cr_expect(bench_word(&bench, 0) == 200 && bench_word(&bench, 2) == 20000, "%s", *way);
        ptxvm_stream_destroy(urgent);
        ptxvm_stream_destroy(lowly);
        bench_close(&bench);
    }
}

static void *serve(void *bench) {
    return bench_run(bench, (Shot){"rally", 1, 200});
}

Test(progress, so_do_the_kernels_that_two_threads_run) {
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        pthread_t server;
        void *error = NULL;
        cr_assert_eq(pthread_create(&server, NULL, serve, &bench), 0);
        must(bench_run(&bench, (Shot){"rally", 0, 200}));
        pthread_join(server, &error);
        cr_expect(!error && bench_word(&bench, 0) == 200, "%s", *way);
        bench_close(&bench);
    }
}

Test(progress, calls_that_block_hold_up_no_other_stream) {
    enum { BLOCKED = 5 };
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        _Atomic uint32_t gate = 0, calls = 0;
        for (unsigned i = 0; i < BLOCKED; i++) {
            ptxvm_stream *stream = bench_stream(&bench, -1);
            must(ptxvm_stream_call(stream, raise_word, &calls));
            must(ptxvm_stream_call(stream, block_on_word, &gate));
            bench_queue(&bench, stream, (Shot){"count", 0, 1});
            ptxvm_stream_destroy(stream);
        }
        ptxvm_stream *stream = bench_stream(&bench, 0);
        bench_queue(&bench, stream, (Shot){"set", 1, 7});
        must(ptxvm_stream_wait(stream));
        await_word(&calls, BLOCKED);
        cr_expect(bench_word(&bench, 0) == 0 && bench_word(&bench, 1) == 7, "%s", *way);
        must(ptxvm_stream_call(stream, raise_word, &gate));
        ptxvm_device_wait(bench.device);
        cr_expect_eq(bench_word(&bench, 0), BLOCKED, "%s", *way);
        ptxvm_stream_destroy(stream);
        bench_close(&bench);
    }
}

Test(progress, a_full_grid_gathers_while_other_streams_keep_the_threads_busy) {
    Bench bench;
    bench_open(&bench, "threads=3 multiprocessors=2");
    for (uint32_t i = 0; i < 5; i++) {
        ptxvm_stream *stream = bench_stream(&bench, 0);
        bench_queue(&bench, stream, i < 4 ? (Shot){"spin", 0, 64} : (Shot){"gather", .blocks = 64});
        ptxvm_stream_destroy(stream);
    }
    ptxvm_device_wait(bench.device);
    cr_expect(bench_word(&bench, 0) == 64 && !bench.notice_count);
    bench_close(&bench);
}

static void do_slowly(void *done) {
    for (volatile unsigned i = 0; i < 2000; i++)
        ;
    raise_word(done);
}

Test(progress, a_long_queue_holds_the_host_back) {
    enum { LAUNCHES = 30000, MOST_AHEAD = 10000 };
    Bench bench;
    bench_open(&bench, "threads=1");
    ptxvm_stream *stream = bench_stream(&bench, 0);
    _Atomic uint32_t done = 0;
    uint32_t most_ahead = 0;
    for (uint32_t queued = 1; queued <= LAUNCHES; queued++) {
        bench_queue(&bench, stream, (Shot){"count", 0, 1});
        must(ptxvm_stream_call(stream, do_slowly, &done));
        uint32_t ahead = queued - done;
        most_ahead = ahead > most_ahead ? ahead : most_ahead;
    }
    must(ptxvm_stream_wait(stream));
    cr_expect(most_ahead < MOST_AHEAD && bench_word(&bench, 0) == LAUNCHES, "it was %u ahead", most_ahead);
    ptxvm_stream_destroy(stream);
    bench_close(&bench);
}

Test(progress, a_smaller_device_holds_less) {
    Bench bench;
    bench_open(&bench, "multiprocessors=7 memory=16M");
    must(bench_run(&bench, (Shot){"where", 0, 1, 100}));
    cr_expect(bench_word(&bench, 0) == 7 && bench_word(&bench, 1) == 6);
    must(bench_run(&bench, (Shot){"gather", 2, 0, 7 * 32, .cooperative = true}));
    ptxvm_error *error = bench_run(&bench, (Shot){"gather", 2, 0, 7 * 32 + 1, .cooperative = true});
    cr_expect(error && error->status == PTXVM_TOO_LARGE_TO_COOPERATE);
    ptxvm_error_free(error);
    ptxvm_address address = 0;
    must(ptxvm_memory_alloc(bench.device, 15 << 20, NULL, &address));
    error = ptxvm_memory_alloc(bench.device, 1 << 20, NULL, &address);
    cr_expect(error && error->status == PTXVM_OUT_OF_MEMORY);
    ptxvm_error_free(error);
    bench_close(&bench);
}
