/* listing.h: shows buffers to a person: aligned rows that fit the terminal, with repeats folded and long ones cut. */
#pragma once

#include <stdio.h>

#include "tools/launch/buffers.h"

/* Shows a function's results and the buffers that changed, and returns how many those were. */
size_t listing_print(Task *task, FILE *stream, const Buffers *buffers);
