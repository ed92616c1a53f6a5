/* ptx.h: the generator of PTX, for the compilers `self` and `driver`. */
#pragma once

#include "tools/fuzz/generator.h"

extern const Generator ptx_generator;
