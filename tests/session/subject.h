/* subject.h: a launch under test, set up from a command line as the tools do it. */
#pragma once

#include <criterion/criterion.h>

#include "ptxvm_debug.h"
#include "tools/launch/launch.h"

#define SAMPLE(name) SOURCE_FOLDER "/ptx-samples/" name ".ptx"
#define KERNEL(name) SOURCE_FOLDER "/tests/session/kernels/" name ".ptx"

typedef struct Subject {
    Task task;
    Launch launch;
    const char *printed;
    ptxvm_session *session;
} Subject;

/* The options and ARGs are separated by spaces. */
PRINTF_LIKE(2) Subject *subject_prepare(const char *path, const char *format, ...);
/* Starts its session. */
Subject *subject_start(Subject *subject);
void subject_close(Subject *subject);

/* A digest of the buffers and the module's variables. */
uint64_t subject_memory(Subject *subject);
/* A digest of that, and of all that the session shows: every path, stack entry, register and byte of every block. */
uint64_t subject_state(Subject *subject);

/* These look in every listing, and fail the test if there is no such name. */
const ptxvm_register *subject_register(const Subject *subject, const char *name);
const ptxvm_instruction *subject_label(const Subject *subject, const char *name);
/* Runs until a warp next comes to a label. */
const ptxvm_step *subject_run_to(Subject *subject, const char *label);
/* An element of a buffer of 32-bit words. */
uint32_t subject_word(Subject *subject, const char *buffer, size_t index);

/* An observer that is true at the instruction which is its context. */
ptxvm_observer_fn is_at_instruction;
