// allocations.h: what the programs about memory share.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>
#include <sys/mman.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <utility>

#include "show.h"

#define VALUE(expression) printf("%s is %lld\n", #expression, (long long)(expression))

constexpr size_t MB = 1 << 20;

inline CUdeviceptr D(const void *pointer) {
    return CUdeviceptr(pointer);
}
