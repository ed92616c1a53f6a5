/* wrapper.h: makes a `.func` launchable, by appending a kernel that calls it, so that the file's lines keep their
 * numbers. The kernel takes the function's parameters, then for each result a buffer with a place for every thread. */
#pragma once

#include "tools/support/file.h"

#define WRAPPER_NAME "__ptxvm_call"

bool wrapper_append(Task *task, const ptxvm_function *function, File *source);
