/* harness.h: runs a kernel body in every way that ptxvm can, through ptxvm.h alone. */
#pragma once

#include <criterion/criterion.h>

#include "tests/bench/workloads.h"

enum { OUT_WORDS = 4096 };

/* The body starts on line 10. It may use %t (the thread's number in its block), %b (the block's), %g (the thread's in
 * the grid), %base (the buffer `out`, all zeros), %out (this thread's word of it), and %r, %f, %rd and %p to 15. */
typedef struct Trial {
    const char *prelude; /* on one line, at module scope */
    const char *body;
    uint32_t blocks, threads, rows; /* 0 for 1; `rows` is the block's height */
    bool cooperative;
    const char *directives; /* of the kernel */
    bool is_debug;          /* the target says `debug` */
} Trial;

typedef struct Result {
    ptxvm_error *error;
    uint32_t out[OUT_WORDS];
    char printed[1024], notices[1024];
} Result;

/* Both lowerings at each CPU level that the host has, two threads, and two seeds. The list ends with NULL. */
const char *const *every_way(void);
#define EACH_WAY(way) for (const char *const *way = every_way(); *(way); (way)++)

/* The result lasts until the next call. */
const Result *trial_run(Trial trial, const char *options);
/* In every way, word g of `out` must be want(g) for each thread g. */
void expect_each(Trial trial, uint32_t (*want)(uint32_t g));
/* In every way, the launch must end with this fault at this line of the body, counted from 1; or anywhere, for 0. */
void expect_fault(Trial trial, ptxvm_fault_kind kind, uint32_t line, const char *said);
