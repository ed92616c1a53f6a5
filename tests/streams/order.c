/* What runs before what, and what a fault does to the rest. */
#include "tests/streams/bench.h"

#include <pthread.h>
#include <string.h>

TestSuite(order, .timeout = 120);

static ptxvm_event *mark(ptxvm_stream *stream) {
    ptxvm_event *event = NULL;
    must(ptxvm_stream_mark(stream, &event));
    return event;
}

static void follow(ptxvm_stream *stream, ptxvm_stream *leader) {
    ptxvm_event *event = mark(leader);
    must(ptxvm_stream_await(stream, event));
    ptxvm_event_release(event);
}

Test(order, a_stream_runs_its_work_in_order) {
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        ptxvm_stream *stream = bench_stream(&bench, 0);
        ptxvm_rows words = {bench.words};
        uint32_t seen[2] = {0};
        must(ptxvm_stream_fill(stream, &words, (ptxvm_extent){8, 1, 1}, 7, 4));
        for (uint32_t digit = 1; digit <= 3; digit++)
            bench_queue(&bench, stream, (Shot){"append", 0, digit});
        must(ptxvm_stream_copy(stream, &(ptxvm_rows){.host = seen}, &words, (ptxvm_extent){8, 1, 1}));
        bench_queue(&bench, stream, (Shot){"append", 0, 4});
        must(ptxvm_stream_wait(stream));
        cr_expect(seen[0] == 7123 && seen[1] == 7 && bench_word(&bench, 0) == 71234, "%s", *way);
        cr_expect(ptxvm_stream_is_idle(stream));
        ptxvm_stream_destroy(stream);
        bench_close(&bench);
    }
}

Test(order, copies_and_fills_keep_to_their_rows) {
    Bench bench;
    bench_open(&bench, "");
    ptxvm_stream *stream = bench_stream(&bench, 0);
    char seen[25] = "........................";
    must(ptxvm_stream_fill(stream, &(ptxvm_rows){bench.words}, (ptxvm_extent){64, 1, 1}, '-', 1));
    must(ptxvm_stream_fill(stream, &(ptxvm_rows){bench.words + 2, NULL, 8, 32}, (ptxvm_extent){4, 2, 2}, 0x6261, 2));
    must(ptxvm_stream_copy(stream, &(ptxvm_rows){0, seen, 6, 12}, &(ptxvm_rows){bench.words + 1, NULL, 8, 16},
                           (ptxvm_extent){5, 2, 2}));
    must(ptxvm_stream_wait(stream));
    cr_expect_str_eq(seen, "-abab.-abab.-----.-----.");

    const ptxvm_extent too_large[] = {{4 * BENCH_WORDS + 4, 1, 1}, {4, BENCH_WORDS + 1, 1}, {4, UINT64_MAX, 1}};
    for (size_t i = 0; i < sizeof too_large / sizeof *too_large; i++) {
        ptxvm_error *error = ptxvm_stream_fill(stream, &(ptxvm_rows){bench.words, NULL, 4}, too_large[i], 0, 4);
        cr_expect(error && error->status == PTXVM_INVALID_ARGUMENT, "extent %zu", i);
        ptxvm_error_free(error);
    }
    ptxvm_stream_destroy(stream);
    bench_close(&bench);
}

Test(order, events_join_streams_of_two_devices) {
    EACH_WAY (way) {
        Bench near, far;
        bench_open(&near, *way);
        bench_open(&far, *way);
        ptxvm_stream *first = bench_stream(&near, 0), *second = bench_stream(&near, -1), *third = bench_stream(&far, 0);
        _Atomic uint32_t gate = 0;
        must(ptxvm_stream_call(third, block_on_word, &gate));
        ptxvm_event *start = mark(third);
        follow(first, third);
        bench_queue(&near, first, (Shot){"append", 0, 1});
        follow(second, first);
        bench_queue(&near, second, (Shot){"append", 0, 2});
        follow(third, second);
        ptxvm_event *end = mark(third);
        cr_expect(!ptxvm_event_has_happened(start) && !ptxvm_event_time(end) && !ptxvm_stream_is_idle(second));
        gate = 1;
        ptxvm_event_wait(end);
        cr_expect_eq(bench_word(&near, 0), 12, "%s", *way);
        ptxvm_stream_destroy(first);
        ptxvm_stream_destroy(second);
        ptxvm_stream_destroy(third);
        bench_close(&near);
        bench_close(&far);
        cr_expect(ptxvm_event_has_happened(start) && ptxvm_event_time(start) <= ptxvm_event_time(end));
        ptxvm_event_release(start);
        ptxvm_event_release(end);
    }
}

/* Opens every stream's way at one moment. */
static void run_together(const Bench *bench, unsigned count, const int *priorities, const Shot (*shots)[2]) {
    _Atomic uint32_t gate = 0;
    ptxvm_stream *keeper = bench_stream(bench, 0);
    must(ptxvm_stream_call(keeper, block_on_word, &gate));
    ptxvm_event *opening = mark(keeper);
    for (unsigned i = 0; i < count; i++) {
        ptxvm_stream *stream = bench_stream(bench, priorities[i]);
        must(ptxvm_stream_await(stream, opening));
        bench_queue(bench, stream, shots[i][0]);
        bench_queue(bench, stream, shots[i][1]);
        ptxvm_stream_destroy(stream);
    }
    ptxvm_event_release(opening);
    ptxvm_stream_destroy(keeper);
    gate = 1;
    ptxvm_device_wait(bench->device);
}

Test(order, the_lowest_priority_number_goes_first) {
    Bench bench;
    bench_open(&bench, "threads=1");
    run_together(&bench, 3, (int[]){0, -5, -2},
                 (const Shot[][2]){{{"append", 0, 5}, {"append", 0, 6}},
                                   {{"append", 0, 1}, {"append", 0, 2}},
                                   {{"append", 0, 3}, {"append", 0, 4}}});
    cr_expect_eq(bench_word(&bench, 0), 123456);
    run_together(&bench, 2, (int[]){0, -1},
                 (const Shot[][2]){{{"count", 1, 200000}, {"set", 9}}, {{"count", 2, 200000}, {"move", 3, 1}}});
    cr_expect(bench_word(&bench, 3) > 0 && bench_word(&bench, 3) < 40000, "it had %u", bench_word(&bench, 3));
    bench_close(&bench);
}

Test(order, a_seed_repeats_how_streams_interleave) {
    uint32_t seen[2];
    for (unsigned run = 0; run < 2; run++) {
        Bench bench;
        bench_open(&bench, "seed=9");
        run_together(&bench, 2, (int[]){0, 0},
                     (const Shot[][2]){{{"count", 0, 90000}, {"set", 9}}, {{"count", 1, 30000}, {"move", 2, 0}}});
        seen[run] = bench_word(&bench, 2);
        bench_close(&bench);
    }
    cr_expect(seen[0] == seen[1] && seen[0] > 0 && seen[0] < 90000, "%u and %u", seen[0], seen[1]);
}

static void count_report(void *count, const ptxvm_error *error) {
    *(_Atomic uint32_t *)count += error->fault->kind == PTXVM_FAULT_TRAP;
}

Test(order, a_fault_skips_the_launches_of_its_own_stream) {
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        ptxvm_stream *stream = bench_stream(&bench, 0), *other = bench_stream(&bench, 0);
        _Atomic uint32_t reports = 0, calls = 0;
        ptxvm_stream_on_fault(stream, count_report, &reports);
        bench_queue(&bench, stream, (Shot){"fail", .blocks = 9});
        bench_queue(&bench, stream, (Shot){"fail"});
        bench_queue(&bench, stream, (Shot){"append", 0, 1});
        must(ptxvm_stream_fill(stream, &(ptxvm_rows){bench.words}, (ptxvm_extent){4, 1, 1}, 7, 4));
        must(ptxvm_stream_call(stream, raise_word, &calls));
        follow(other, stream);
        bench_queue(&bench, other, (Shot){"append", 0, 2});
        must(ptxvm_stream_wait(other));
        cr_expect(reports == 1 && calls == 1 && bench_word(&bench, 0) == 2, "%s", *way);
        expect_fault(ptxvm_stream_wait(stream), PTXVM_FAULT_TRAP, "in fail, block (0,0,0)");
        ptxvm_stream_destroy(stream);
        ptxvm_stream_destroy(other);
        bench_close(&bench);
    }
}

Test(order, a_fill_whose_memory_has_gone_is_a_fault) {
    Bench bench;
    bench_open(&bench, "");
    ptxvm_stream *stream = bench_stream(&bench, 0);
    _Atomic uint32_t gate = 0;
    must(ptxvm_stream_call(stream, block_on_word, &gate));
    must(ptxvm_stream_fill(stream, &(ptxvm_rows){bench.words}, (ptxvm_extent){4, 1, 1}, 7, 4));
    must(ptxvm_memory_free(bench.device, bench.words));
    gate = 1;
    expect_fault(ptxvm_stream_wait(stream), PTXVM_FAULT_OUT_OF_BOUNDS, "a queued fill outlived its memory");
    ptxvm_stream_destroy(stream);
    bench_close(&bench);
}

enum { CLIENTS = 6, ROUNDS = 150 };

static void *be_a_client(void *argument) {
    const Bench *bench = argument;
    for (unsigned round = 0; round < ROUNDS; round++) {
        ptxvm_stream *stream = bench_stream(bench, (int)round % 3), *other = bench_stream(bench, 0);
        bench_queue(bench, stream, (Shot){"count", 0, round % 16 ? 1 : 300, 4});
        follow(other, stream);
        bench_queue(bench, other, (Shot){"count", 1, 1});
        must(bench_run(bench, (Shot){"count", 2, 1}));
        if (round % 2)
            must(ptxvm_stream_wait(other));
        ptxvm_stream_destroy(stream);
        ptxvm_stream_destroy(other);
    }
    return NULL;
}

Test(order, many_host_threads_lose_no_work) {
    EACH_WAY (way) {
        Bench bench;
        bench_open(&bench, *way);
        pthread_t clients[CLIENTS];
        for (unsigned i = 0; i < CLIENTS; i++)
            cr_assert_eq(pthread_create(&clients[i], NULL, be_a_client, &bench), 0);
        for (unsigned i = 0; i < CLIENTS; i++)
            pthread_join(clients[i], NULL);
        ptxvm_device_wait(bench.device);
        cr_expect_eq(bench_word(&bench, 0), CLIENTS * 4 * (ROUNDS + 299 * ((ROUNDS + 15) / 16)), "%s", *way);
        cr_expect(bench_word(&bench, 1) == CLIENTS * ROUNDS && bench_word(&bench, 2) == CLIENTS * ROUNDS, "%s", *way);
        bench_close(&bench);
    }
}
