/* store.h: arrays in files. The extension gives the format: .npy is NumPy's; .csv, .tsv and .txt are text; anything
 * else is raw bytes. */
#pragma once

#include "tools/values/array.h"

/* Whether the file says what type its elements have. */
bool store_knows_type(const char *path);
/* `type` may be NULL for a NumPy file, which is otherwise converted to it. */
bool store_load(Task *task, const char *path, const ValueType *type, Array *array);
bool store_save(Task *task, const char *path, const Array *array);
