/* dialogue.h: holds a conversation with `ptxvm debug --json`, and checks each answer.
 * In a command or an expectation, @NAME stands for the line of the PTX that ends with the comment `// @NAME`. */
#pragma once

#include "tests/cli/harness.h"

/* The answer must have every field of `expected`, which is JSON with either kind of quotes, or NULL for any answer but
 * an error. "values" may be cut short, and a string that starts with ~ need only be part of the answer's. */
typedef struct Turn {
    const char *command, *expected;
} Turn;

/* `launch` starts with the name of a file in kernels/, without its extension, or with a path. */
void expect_dialogue(const char *launch, const Turn *turns, size_t count);
#define EXPECT_DIALOGUE(launch, ...) expect_dialogue(launch, (Turn[]){__VA_ARGS__}, COUNT_OF(((Turn[]){__VA_ARGS__})))

/* The answers to some lines of commands, as a list. `launch` is given to the command line as it is. */
json_object *debug_answers(const char *launch, const char *commands);
