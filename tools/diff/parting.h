/* parting.h: where the outputs of two clean runs first differ. The outputs are the ARGs' buffers and a function's
 * results, in order; then each variable that both modules have and either kernel changed; then what they printed. */
#pragma once

#include "tools/diff/side.h"

typedef struct Parting {
    const Buffer *buffers[2]; /* NULL if all buffers agree */
    size_t element, count;    /* the first that differs, and how many in that buffer do */
    Store stores[2];
    size_t printed_line;          /* from 1; 0 if a buffer differs, or nothing does */
    const char *printed_texts[2]; /* that line; NULL past the end */
} Parting;

/* With no tolerance, elements agree only if their bits do or both are NaN. */
bool parting_find(Task *task, const Side sides[2], Tolerance tolerance, Parting *parting);

static inline bool parting_exists(const Parting *parting) {
    return parting->buffers[0] || parting->printed_line;
}
