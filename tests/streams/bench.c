#include "tests/streams/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_SECONDS = 100, POLL_US = 100 };

const char *const SCHEDULES[] = {"threads=1", "threads=3", "seed=5", NULL};

static void note(void *context, ptxvm_channel channel, const char *text, size_t length) {
    Bench *bench = context;
    if (channel == PTXVM_NOTICE && !bench->notice_count)
        snprintf(bench->notice, sizeof bench->notice, "%.*s", (int)length, text);
    bench->notice_count += channel == PTXVM_NOTICE;
}

void bench_open_with(Bench *bench, const char *options, const char *file) {
    size_t size = 0;
    char *text = file_text(file, &size);
    *bench = (Bench){device_with_output(options, note, bench)};
    must(ptxvm_module_load(bench->device, strrchr(file, '/') + 1, text, size, &bench->module));
    must(ptxvm_memory_alloc(bench->device, BENCH_WORDS * sizeof(uint32_t), "words", &bench->words));
    free(text);
}

void bench_open(Bench *bench, const char *options) {
    bench_open_with(bench, options, FOLDER "/kernels.ptx");
}

void bench_close(Bench *bench) {
    ptxvm_device_destroy(bench->device);
}

_Atomic uint32_t *bench_share_words(Bench *bench) {
    ptxvm_allocation words = {sizeof words, .byte_count = BENCH_WORDS * sizeof(uint32_t), .kind = PTXVM_MEMORY_HOST};
    must(ptxvm_memory_create(bench->device, &words));
    bench->words = words.address;
    return words.host;
}

ptxvm_stream *bench_stream(const Bench *bench, int priority) {
    ptxvm_stream *stream = NULL;
    must(ptxvm_stream_create(bench->device, priority, &stream));
    return stream;
}

uint32_t bench_word(const Bench *bench, unsigned index) {
    uint32_t word = 0;
    must(ptxvm_memory_read(bench->device, &word, bench->words + index * sizeof word, sizeof word));
    return word;
}

static ptxvm_error *shoot(const Bench *bench, ptxvm_stream *stream, Shot shot) {
    ptxvm_launch launch = {sizeof launch,
                           ptxvm_module_find_function(bench->module, shot.kernel),
                           {shot.blocks ? shot.blocks : 1, 1, 1},
                           {shot.threads ? shot.threads : 1, 1, 1},
                           .cooperative = shot.cooperative,
                           .arguments = (const void *[]){&bench->words, &shot.a, &shot.b}};
    return stream ? ptxvm_stream_launch(stream, &launch) : ptxvm_run(&launch);
}

void bench_queue(const Bench *bench, ptxvm_stream *stream, Shot shot) {
    must(shoot(bench, stream, shot));
}

ptxvm_error *bench_run(const Bench *bench, Shot shot) {
    return shoot(bench, NULL, shot);
}

void expect_fault(ptxvm_error *error, ptxvm_fault_kind kind, const char *said) {
    cr_assert(error && error->fault, "%s", error ? error->message : "no error");
    cr_expect_eq(error->fault->kind, kind, "%s", error->message);
    cr_expect(strstr(error->message, said), "%s", error->message);
    ptxvm_error_free(error);
}

void await_word(const _Atomic uint32_t *word, uint32_t least) {
    while (*word < least)
        usleep(POLL_US);
}

void raise_word(void *word) {
    ++*(_Atomic uint32_t *)word;
}

void block_on_word(void *word) {
    await_word(word, 1);
}

int status_in_child(int (*function)(void *), void *argument) {
    int status = 0;
    pid_t child = fork();
    if (!child) {
        alarm(CHILD_SECONDS);
        _exit(function(argument));
    }
    return waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
