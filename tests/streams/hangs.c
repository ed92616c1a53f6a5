/* A launch that spins is hung only when nothing can release it. */
#include "tests/streams/bench.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

enum { LONGER_THAN_A_PROOF_US = 400000 };

TestSuite(hangs, .timeout = 120);

static bool is_hang(ptxvm_error *error) {
    bool is = error && error->fault && error->fault->kind == PTXVM_FAULT_DEADLOCK && strstr(error->message, "for ever");
    ptxvm_error_free(error);
    return is;
}

static void *wait_for_each_other(void *options) {
    Bench bench;
    bench_open(&bench, options);
    ptxvm_stream *first = bench_stream(&bench, 0), *second = bench_stream(&bench, 0);
    bench_queue(&bench, first, (Shot){"spin", 0, 1, 2});
    bench_queue(&bench, first, (Shot){"set", 1, 1});
    bench_queue(&bench, second, (Shot){"spin", 1, 1});
    bench_queue(&bench, second, (Shot){"set", 0, 1});
    return is_hang(ptxvm_stream_wait(first)) && is_hang(ptxvm_stream_wait(second)) ? options : NULL;
}

static int hang_while_joined(void *options) {
    pthread_t thread;
    void *found = NULL;
    return pthread_create(&thread, NULL, wait_for_each_other, options) || pthread_join(thread, &found) || !found;
}

/* The proof needs every thread of the process to be asleep, and ThreadSanitizer and qemu have their own. */
Test(hangs, streams_that_wait_for_each_other_are_hung, .disabled = IS_THREAD_SANITIZED || IS_EMULATED) {
    EACH_WAY (way)
        cr_expect_eq(status_in_child(hang_while_joined, (void *)*way), 0, "%s", *way);
}

static void dawdle(void *unused) {
    (void)unused;
    usleep(LONGER_THAN_A_PROOF_US);
}

static void *release_late(void *argument) {
    const Bench *bench = argument;
    dawdle(NULL);
    return ptxvm_memory_write(bench->device, bench->words, &(uint32_t){1}, sizeof(uint32_t));
}

typedef enum Rescuer { OWN_THREAD, OTHER_THREAD, OTHER_STREAM, OTHER_DEVICE } Rescuer;

static int spin_until_rescued(void *argument) {
    Rescuer rescuer = *(const Rescuer *)argument;
    Bench bench, far;
    bench_open(&bench, "threads=2");
    bench_open(&far, "threads=2");
    ptxvm_stream *stream = bench_stream(&bench, 0), *other = bench_stream(&bench, 0), *distant = bench_stream(&far, 0);
    bench_queue(&bench, stream, (Shot){"spin", 0, 1});
    pthread_t thread;
    ptxvm_event *event = NULL;
    if (rescuer == OWN_THREAD) {
        must(release_late(&bench));
    } else if (rescuer == OTHER_THREAD) {
        pthread_create(&thread, NULL, release_late, &bench);
    } else {
        ptxvm_stream *slow = rescuer == OTHER_STREAM ? other : distant;
        must(ptxvm_stream_call(slow, dawdle, NULL));
        must(ptxvm_stream_mark(slow, &event));
        must(ptxvm_stream_await(other, event));
        must(ptxvm_stream_fill(other, &(ptxvm_rows){bench.words}, (ptxvm_extent){4, 1, 1}, 1, 4));
    }
    return ptxvm_stream_wait(stream) != NULL;
}

static void expect_rescue(Rescuer rescuer) {
    cr_expect_eq(status_in_child(spin_until_rescued, &rescuer), 0);
}

Test(hangs, the_thread_that_launched_may_yet_write, .disabled = IS_THREAD_SANITIZED) {
    expect_rescue(OWN_THREAD);
}

Test(hangs, so_may_another_thread, .disabled = IS_THREAD_SANITIZED) {
    expect_rescue(OTHER_THREAD);
}

Test(hangs, so_may_a_stream_that_is_in_a_call, .disabled = IS_THREAD_SANITIZED) {
    expect_rescue(OTHER_STREAM);
}

Test(hangs, so_may_a_stream_that_awaits_another_device, .disabled = IS_THREAD_SANITIZED) {
    expect_rescue(OTHER_DEVICE);
}

Test(hangs, a_queued_launch_keeps_to_its_steps) {
    Bench bench;
    bench_open(&bench, "max-steps=50000");
    ptxvm_stream *stream = bench_stream(&bench, 0);
    bench_queue(&bench, stream, (Shot){"count", 0, 10000});
    bench_queue(&bench, stream, (Shot){"count", 0, 10000});
    must(ptxvm_stream_wait(stream));
    bench_queue(&bench, stream, (Shot){"count", 0, 20000});
    expect_fault(ptxvm_stream_wait(stream), PTXVM_FAULT_STEP_LIMIT, "count has not ended within 50000");
    ptxvm_stream_destroy(stream);
    bench_close(&bench);
}

Test(hangs, a_long_launch_says_where_it_is_and_can_be_cancelled) {
    Bench bench;
    bench_open(&bench, "report-after=1");
    bench_share_words(&bench);
    ptxvm_stream *stream = bench_stream(&bench, 0);
    bench_queue(&bench, stream, (Shot){"spin", 0, 1});
    bench_queue(&bench, stream, (Shot){"set", 1, 1});
    await_word(&bench.notice_count, 1);
    ptxvm_stream_cancel(stream);
    expect_fault(ptxvm_stream_wait(stream), PTXVM_FAULT_INTERRUPTED, "cancelled");
    cr_expect(strstr(bench.notice, "spin is still running, with 0 of 1 blocks done"), "%s", bench.notice);
    cr_expect(bench.notice_count == 1 && bench_word(&bench, 1) == 0);
    ptxvm_stream_destroy(stream);
    bench_close(&bench);
}
