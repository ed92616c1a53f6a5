/* replay.h: sets a launch up from a capture, and tells whether it then went as it had in its program. */
#pragma once

#include "tools/launch/launch.h"

bool file_is_capture(const File *file);
/* The caller destroys the capture. */
bool capture_open(Task *task, const File *file, ptxvm_capture **capture);
/* The capture's PTX, which it owns. */
File capture_source(const ptxvm_capture *capture);

/* Needs the launch's line and capture. Gives it all the rest. */
bool replay_prepare(Task *task, LaunchUse use, ptxvm_output_fn *output, void *context, Launch *launch);

typedef struct Likeness {
    bool is_known, is_same;
    const char *text; /* NULL if it is not known */
} Likeness;

/* Once the launch has ended, with that fault or with NULL. */
Likeness replay_compare(Task *task, const Launch *launch, const ptxvm_error *fault);
