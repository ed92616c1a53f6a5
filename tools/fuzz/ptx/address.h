/* address.h: regions of memory, and the many ways to work out the address of one of their elements.
 * However it is worked out, an address is of an element that the region's sharing lets this thread touch. */
#pragma once

#include "tools/fuzz/ptx/builder.h"

/* ".global", or "" for a generic address. */
const char *space_suffix(Space space);

/* Puts a copy of the region in scope. */
Region *region_add(Builder *builder, Region model);
/* A new part of the kernel's output, which is not put in scope. */
Region region_of_output(Builder *builder, Sharing sharing, uint32_t count, uint32_t size);
/* These write a piece that declares a variable and fills it, and put it in scope. */
Region *region_add_shared(Builder *builder, uint32_t size);
void region_add_local(Builder *builder);

/* One in scope whose sharing has a bit in `sharings` and whose elements have at least that size; or NULL. */
Region *region_pick(Builder *builder, unsigned sharings, uint32_t least_size);

/* By random arithmetic. `space` is the region's, or SPACE_GENERIC. */
Pointer pointer_write(Builder *builder, const Region *region, Space space);
/* The same in either space, or one from an earlier statement. */
Pointer pointer_pick(Builder *builder, const Region *region);
/* A register that holds an element's generic address. */
const char *pointer_generic(Builder *builder, const Region *region);
/* To the thread's element of an owned region, by the shortest arithmetic. */
Pointer pointer_own(Builder *builder, const Region *region);
/* "[%rd3+8]", for the byte `offset` into the element. */
const char *pointer_text(Builder *builder, Pointer pointer, uint32_t offset);
