/* targets.h: the parsers that take a stranger's bytes, each behind a function for libFuzzer.
 * - A target does with what it accepts what a user would go on to do, within a limit of steps.
 * - It runs in a scratch folder that holds the kernels which inputs may name. See confine.h.
 * - A refusal is fine. A finding is a crash, a sanitizer's report, a leak, a hang or a failed REQUIRE. */
#pragma once

#include <stdlib.h>

#include "tools/support/file.h"

#define REQUIRE(condition) ((condition) ? (void)0 : abort())
#define MOST_STEPS "3000"
#define DEVICE_MEMORY "16M"

/* The input has a NUL after it, and may be used up. */
typedef void Trial(Task *task, File *input);
Trial try_ptx, try_image, try_capture, try_npy, try_sheet, try_debug, try_dap;

typedef enum Texture { TEXTURE_BYTES, TEXTURE_LINES, TEXTURE_ZSTD } Texture;

typedef struct Target {
    const char *name;
    Trial *trial;
    Texture texture; /* how its inputs are best changed */
} Target;

/* The one that --target=NAME chose. */
extern const Target *target;

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
