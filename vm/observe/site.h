/* site.h: places an instruction in the program's own source, past the toolkit's headers that were inlined there. */
#pragma once

#include "vm/module/module.h"

/* It refers to nothing in its module, and so may outlive that. */
typedef struct Site {
    const char *function, *ptx_file, *text, *source_file;
    uint32_t ptx_line, source_line, source_column;
    uint64_t cause;      /* the same for the sites of one source line */
    bool is_foreign;     /* no line of the program's own is in its chain of inlining */
    uint8_t access_size; /* of an `ld` or `st`; else 0 */
    bool may_swap;       /* a 32-bit `atom.cas`, an ordered load such as comes before one, or a call */
} Site;

/* The last two are kept as they are. */
Site site_describe(Arena *arena, const Module *module, const Op *op, const char *function, const char *ptx_file);
