/* npy.h: NumPy's .npy files, in versions 1 to 3 and either byte order and memory order. */
#pragma once

#include "tools/support/file.h"
#include "tools/values/array.h"

bool npy_is_recognised(const File *file);
/* Booleans are read as u8, and opaque 2-byte elements as bf16. The file's bytes are used up. */
bool npy_read(Task *task, const File *file, Array *array);
/* NumPy has no bf16, so that is written as f32, which holds it exactly. */
void npy_write(FILE *stream, const Array *array);
