/* support.h: reads the small modules that the tests of the front end are made of. */
#pragma once

#include "vm/module/module.h"

#include <criterion/criterion.h>

#define HEADER ".version 8.5\n.target sm_90\n.address_size 64\n"
#define EACH_ROW(row, rows)                       \
    __typeof__(&*(rows)) row = (rows);            \
    row < (rows) + sizeof(rows) / sizeof *(rows); \
    row++

/* Where read_parts puts the first line of the body. */
enum { BODY_LINE = 7 };

Module *read_text(const char *text);
/* A module with `outside` at module scope and `body` in its last function, a kernel; either may be NULL. These are
 * declared: the arrays g, s and c in .global, .shared and .const; the function f, from .b32 to .b32; the parameter n;
 * and the registers %p, %h, %r<4>, %u, %f, %d and %v (.pred, .b16, .b32, .u32, .f32, .b64 and .v2 .f32). */
Module *read_parts(const char *outside, const char *body);

/* The first error's message, or "". */
const char *first_error(const Module *module);
const Function *last_function(const Module *module);
