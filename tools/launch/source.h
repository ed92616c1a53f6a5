/* source.h: from a path to a loaded module. Diagnostics go to stderr as a compiler's do.
 * A file holds PTX if it is PTX, CUDA C++, a capture, a fat binary, or a host file with fat binaries in it. */
#pragma once

#include "tools/launch/compile.h"

/* A host file has one for each of its modules; any other has one. */
typedef struct Texts {
    File *items;
    size_t count;
} Texts;

bool file_is_cuda(const File *file);
bool file_is_executable(const File *file);
bool source_unpack(Task *task, Compilation compilation, Texts *texts);
/* The text with that kernel, or else the only one with any. `kernel` may be NULL. */
bool source_choose(Task *task, const char *path, Texts texts, const char *kernel, File *source);
/* All of that, by the line's --compiler and --kernel, if it has them. */
bool source_read(Task *task, const char *path, const CommandLine *line, File *source);

/* Records an error of loading. If the text has mistakes, prints them all, and the problem counts them. */
bool source_check_error(Task *task, const char *path, ptxvm_error *error);
bool source_load(Task *task, ptxvm_device *device, const File *source, ptxvm_module **module);
void source_print_warnings(const ptxvm_module *module);
