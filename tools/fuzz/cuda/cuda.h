/* cuda.h: the generator of CUDA C++, for clang, nvcc and any command that compiles it to PTX. */
#pragma once

#include "tools/fuzz/generator.h"

extern const Generator cuda_generator;
