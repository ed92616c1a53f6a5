/* reference.h: finds out how to launch a user's file, and what it should give.
 * A `// launch:` or `; launch:` line says how, as it does for `ptxvm run`. Without one, each kernel runs as one block
 * of 32 threads: a 64-bit integer parameter gets a buffer of 4096 words that count up, and any other gets the
 * number 32. */
#pragma once

#include "tools/fuzz/generator.h"

typedef struct Reference {
    bool is_offered, has_compiled;
    Trial *trials; /* those that ran clean, with their results as the expected values */
    size_t count;
} Reference;

/* The flags with which a compiler, which may be NULL, gets a user's files. */
const char *compiler_plain_variant(const Compiler *compiler);
/* The words of the file's launch line, or NULL. */
const char *launch_line_find(Task *task, const char *text);
bool reference_run(Task *task, const Bench *bench, const char *text, const char *launch_line, Reference *reference);
