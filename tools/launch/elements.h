/* elements.h: what the elements are of memory that no ARG described. */
#pragma once

#include "tools/values/array.h"

/* What a parameter points to, by the kernel's C++ name; NULL if that does not say. */
const ValueType *element_of_parameter(Task *task, const char *symbol, uint32_t index);
/* The type in which the bytes look most like numbers that a program would keep. Its size divides theirs. */
const ValueType *element_guess(ptxvm_device *device, const Array *array);
