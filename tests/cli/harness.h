/* harness.h: runs shell commands as a user would type them, each test in a scratch folder of its own.
 * `ptxvm` is on the PATH, $SAMPLES is the samples' folder, and no PTXVM_* option is inherited. */
#pragma once

#include <criterion/criterion.h>
#include <json.h>

#include "tools/support/task.h"

#define PTX_HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"

#define HARNESS_SUITE(name) TestSuite(name, .init = harness_open, .fini = harness_close)
void harness_open(void);
void harness_close(void);

/* Owns all that a test allocates. */
extern Task test_task;

typedef struct Reply {
    const char *command, *out, *err;
    int status;
} Reply;

PRINTF_LIKE(1) Reply shell(const char *format, ...);
void write_bytes(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);

/* A command, its status, and text that its stdout and stderr must contain; NULL for one that must be empty. */
typedef struct Exchange {
    const char *command;
    int status;
    const char *out, *err;
} Exchange;

void expect_exchanges(const Exchange *exchanges, size_t count);
#define EXPECT_EXCHANGES(...) expect_exchanges((Exchange[]){__VA_ARGS__}, COUNT_OF(((Exchange[]){__VA_ARGS__})))

/* The value at a JSON pointer, such as "/buffers/0/values", in the reply's stdout, which must be strictly valid. */
json_object *reply_find(Reply reply, const char *pointer);
/* That value's text, with no spaces. */
const char *reply_text(Reply reply, const char *pointer);
