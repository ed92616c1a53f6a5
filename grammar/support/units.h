/* units.h: the layout of linked PTX, which is several modules in one text.
 * - It starts with a mark, and each unit follows a line of a mark and the unit's name. Any other text is one unit.
 * - Units come in layers. The first is the program, and the kernels of each later one stand in for those before. */
#pragma once

#include "grammar/support/source.h"

#include <stdbool.h>

#define MARK_PREFIX "//ptxvm:"
#define UNIT_MARK MARK_PREFIX "unit "
#define LAYER_MARK MARK_PREFIX "stand-in " /* of the unit that starts a layer */

bool text_is_linked(const char *text, size_t size);
/* Fills in `source->units`. */
void units_find(Arena *arena, Source *source);

/* A line of the whole text, as the file that it came from numbers it. */
typedef struct FileLine {
    const char *file;
    uint32_t line;
} FileLine;

FileLine source_file_line(const Source *source, uint32_t line);
