/* The library in a process that forks, or ends, with launches in flight. */
#include "tests/streams/bench.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

TestSuite(guest, .timeout = 120);

typedef struct Scene {
    Bench bench;
    _Atomic uint32_t *words, gate, calls;
    ptxvm_stream *spinning, *blocked, *idle;
    ptxvm_event *after;
} Scene;

static void scene_open(Scene *scene, const char *options) {
    Bench *bench = &scene->bench;
    bench_open(bench, options);
    scene->words = bench_share_words(bench);
    scene->spinning = bench_stream(bench, 0);
    scene->blocked = bench_stream(bench, 0);
    scene->idle = bench_stream(bench, 0);
    bench_queue(bench, scene->spinning, (Shot){"set", 1, 1});
    bench_queue(bench, scene->spinning, (Shot){"spin", 0, 1, 4});
    must(ptxvm_stream_mark(scene->spinning, &scene->after));
    must(ptxvm_stream_call(scene->blocked, block_on_word, &scene->gate));
    must(ptxvm_stream_call(scene->blocked, raise_word, &scene->calls));
    await_word(&scene->words[1], 1);
}

static void scene_close(Scene *scene) {
    ptxvm_event_release(scene->after);
    ptxvm_stream_destroy(scene->spinning);
    ptxvm_stream_destroy(scene->blocked);
    ptxvm_stream_destroy(scene->idle);
    bench_close(&scene->bench);
}

static int carry_on(void *argument) {
    Scene *scene = argument;
    ptxvm_event_wait(scene->after);
    ptxvm_device_wait(scene->bench.device);
    ptxvm_error *error = ptxvm_stream_wait(scene->spinning);
    bench_queue(&scene->bench, scene->idle, (Shot){"count", 2, 1000, 8});
    await_word(&scene->words[2], 8000);
    bool is_well = error && error->fault->kind == PTXVM_FAULT_INTERRUPTED && !scene->calls;
    scene_close(scene);
    return !is_well;
}

Test(guest, the_child_of_a_fork_has_the_device_but_not_its_work, .disabled = IS_THREAD_SANITIZED) {
    EACH_WAY (way) {
        Scene scene = {0};
        scene_open(&scene, *way);
        cr_expect_eq(status_in_child(carry_on, &scene), 0, "%s", *way);
        scene.gate = scene.words[0] = 1;
        must(ptxvm_stream_wait(scene.spinning));
        must(ptxvm_stream_wait(scene.blocked));
        cr_expect_eq(scene.calls, 1);
        scene_close(&scene);
    }
}

Test(guest, destroying_a_device_stops_its_launches) {
    EACH_WAY (way) {
        Scene scene = {0};
        scene_open(&scene, *way);
        scene.gate = 1;
        scene_close(&scene);
        cr_expect_eq(scene.calls, 1, "%s", *way);
    }
}

enum { PAGE = 4096, LEFT_WELL = 42 };
static void *borrowed;

static void take_memory_back(void) {
    munmap(borrowed, PAGE);
    usleep(20000);
    _exit(LEFT_WELL);
}

static int leave_in_flight(void *options) {
    Bench bench;
    borrowed = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    atexit(take_memory_back);
    bench_open(&bench, options);
    ptxvm_allocation words = {sizeof words, .byte_count = PAGE, .kind = PTXVM_MEMORY_HOST, .host = borrowed};
    must(ptxvm_memory_create(bench.device, &words));
    bench.words = words.address;
    bench_queue(&bench, bench_stream(&bench, 0), (Shot){"count", 0, UINT32_MAX, 4});
    await_word(borrowed, 1);
    exit(0);
}

Test(guest, kernels_rest_before_the_programs_own_exit_handlers, .disabled = IS_THREAD_SANITIZED) {
    EACH_WAY (way)
        cr_expect_eq(status_in_child(leave_in_flight, (void *)*way), LEFT_WELL, "%s", *way);
}
