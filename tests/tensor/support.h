/* support.h: runs a kernel through the public API, in each lowering. */
#pragma once

#include <criterion/criterion.h>
#include <ptxvm.h>

enum { OUT_WORDS = 1024 };

typedef struct Outcome {
    char message[2048]; /* empty unless loading or running failed */
    uint32_t out[OUT_WORDS];
} Outcome;

/* Runs one block of a kernel with that body. It has %t, its thread's number; %out, the address of Outcome.out, and
 * %mine, that of word %t there; 4096 bytes of shared memory in `tile`; and registers %r0-15, %f0-7, %d0-3 and %p0-3.
 * `functions` stands before the kernel. Both lowerings must leave the same words, and both or neither must fail. */
Outcome run_block(unsigned threads, const char *functions, const char *body);

void expect_ok(ptxvm_error *error);
