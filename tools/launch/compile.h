/* compile.h: makes PTX, or a program, from a CUDA C++ file, with --compiler or else the nvcc or clang on the PATH.
 * The command is shown on stderr, and the compiler's own messages follow it there. */
#pragma once

#include "tools/launch/use.h"
#include "tools/support/file.h"
#include "tools/support/options.h"

#define COMPILER_OPTION \
    { "compiler", "COMMAND", "the nvcc or clang for a .cu file, with any flags" }

/* For a command that takes files, but no LAUNCH. */
extern const OptionGroup compiler_options;

typedef struct Compilation {
    const File *source;
    const char *compiler; /* a command, with any flags; may be NULL */
    LaunchUse use;
} Compilation;

bool cuda_has_main(Task *task, const File *source);
bool compile_ptx(Task *task, Compilation compilation, File *ptx);
/* Returns the program's path, which is in `folder`. */
const char *compile_program(Task *task, Compilation compilation, const char *folder);
