/* memory.h: accesses that other statements are built from. */
#pragma once

#include "tools/fuzz/ptx/address.h"

/* Writes a piece that loads some or all of an element into values. */
void region_load(Builder *builder, const Region *region);
/* Writes a piece that stores the value in a new part of the output. */
void value_output(Builder *builder, Value value);
/* Puts a new part of the output in scope, for all threads to update. */
void region_add_tally(Builder *builder);
