/* bench.h: a device with a module and some words of its memory, for tests of streams. Any error ends the test. */
#pragma once

#include <criterion/criterion.h>
#include <ptxvm_memory.h>
#include <ptxvm_stream.h>

#include "tests/bench/workloads.h"

#include <stdatomic.h>

enum { BENCH_WORDS = 256 };

typedef struct Bench {
    ptxvm_device *device;
    ptxvm_module *module;
    ptxvm_address words; /* what kernels are given; zeros at first */
    _Atomic unsigned notice_count;
    char notice[512]; /* the first */
} Bench;

/* One thread, several, and a seed. The list ends with NULL. */
extern const char *const SCHEDULES[];
#define EACH_WAY(way) for (const char *const *way = SCHEDULES; *(way); (way)++)

/* With kernels.ptx. */
void bench_open(Bench *bench, const char *options);
void bench_open_with(Bench *bench, const char *options, const char *file);
void bench_close(Bench *bench);
/* Makes `words` host memory. */
_Atomic uint32_t *bench_share_words(Bench *bench);
ptxvm_stream *bench_stream(const Bench *bench, int priority);
uint32_t bench_word(const Bench *bench, unsigned index);

/* A launch of one of the kernels, which all take the words and two numbers. */
typedef struct Shot {
    const char *kernel;
    uint32_t a, b;
    uint32_t blocks, threads; /* 0 for 1 */
    bool cooperative;
} Shot;

void bench_queue(const Bench *bench, ptxvm_stream *stream, Shot shot);
ptxvm_error *bench_run(const Bench *bench, Shot shot);

/* Frees the error, which must be that fault and say that. */
void expect_fault(ptxvm_error *error, ptxvm_fault_kind kind, const char *said);
/* With no call to the library. */
void await_word(const _Atomic uint32_t *word, uint32_t least);
/* For ptxvm_stream_call: adds 1 to an atomic word, or blocks until it is not 0. */
void raise_word(void *word);
void block_on_word(void *word);
/* Runs a function in a child process, which has only the one thread, and returns its exit status; or -1.
 * ThreadSanitizer lets no such child make threads. */
int status_in_child(int (*function)(void *), void *argument);
