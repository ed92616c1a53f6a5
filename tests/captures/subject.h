/* subject.h: a device with kernels.ptx loaded, for tests that capture through the library. */
#pragma once

#include "ptxvm_capture.h"
#include "tests/cli/harness.h"
#include "tools/support/file.h"

#define SCALE "_ZN3app5scaleIfEEvPT_S1_"

#define MUST(call) cr_assert(task_check(&test_task, (call)), "%s", test_task.problem)

typedef struct Subject {
    ptxvm_device *device;
    ptxvm_module *module;
} Subject;

Subject subject_open(void);
ptxvm_address subject_alloc(Subject subject, const void *bytes, size_t size);
/* Runs one thread of a kernel, and saves the launch. Returns the file. */
File subject_capture(Subject subject, const char *kernel, const void *packed_arguments, const char *path);
/* A launch of `walk` over three nodes, with values 3, 2 and 1 and a bias of 10. */
File subject_capture_walk(Subject subject, const char *path);
