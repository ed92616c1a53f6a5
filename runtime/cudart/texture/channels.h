/* channels.h: the runtime gives each channel's bits, where the driver gives a format and a count. */
#pragma once

#include "runtime/cudart/abi/texture.h"
#include "runtime/cudart/base/runtime.h"

cudaError_t channels_to_driver(const cudaChannelFormatDesc *channels, CUarray_format *format, unsigned *count);
/* For a format that the driver accepts. */
cudaChannelFormatDesc channels_from_driver(CUarray_format format, unsigned count);
/* The bytes of one of an array's elements, and of a row of them. `row_size` may be NULL. */
cudaError_t array_measure(cudaArray_t array, size_t *element_size, size_t *row_size);
