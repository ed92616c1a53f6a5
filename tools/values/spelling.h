/* spelling.h: buffers as the command line spells them: f32:1000, f32:1000=iota, f32=1,2,3, @a.npy and f32@a.csv. */
#pragma once

#include "tools/values/array.h"

typedef struct Spelling {
    const char *text;
    const char *label; /* seeds `random` and `normal`: one label always gives the same noise */
    const char *file;  /* the file that paths are relative to, or NULL */
} Spelling;

/* Whether the text is meant as a buffer, well-formed or not. */
bool spelling_is_buffer(const char *text);
bool spelling_read(Task *task, Spelling spelling, Array *array);
/* Reads "1,2,3". */
bool spelling_read_list(Task *task, const ValueType *type, const char *text, Array *array);
