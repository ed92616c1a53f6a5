/* source.h: from a path to a loaded module. Diagnostics go to stderr as a compiler's do. */
#pragma once

#include "tools/support/file.h"

/* Refuses by name the kinds of file that are not PTX text. */
bool source_read(Task *task, const char *path, File *source);
/* If the text has errors, prints them all, and records a problem that counts them. */
bool source_load(Task *task, ptxvm_device *device, const File *source, ptxvm_module **module);
void source_print_warnings(const File *source, const ptxvm_module *module);
