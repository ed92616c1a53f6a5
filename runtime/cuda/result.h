/* result.h: turns ptxvm's errors into the driver's codes. */
#pragma once

#include "ptxvm.h"
#include "runtime/cuda/abi/base.h"

/* Returns from the calling function unless the call succeeds. */
#define CUDA_TRY(call)             \
    do {                           \
        CUresult tried = (call);   \
        if (tried != CUDA_SUCCESS) \
            return tried;          \
    } while (0)

/* Stores a call's answer where the caller asked, which must not be NULL, and is the call's result. */
#define GIVE(place, value) ((place) ? (*(place) = (value), CUDA_SUCCESS) : CUDA_ERROR_INVALID_VALUE)

CUresult result_of_error(const ptxvm_error *error);
/* The code for an error, which is freed; CUDA_SUCCESS for NULL. */
CUresult result_take(ptxvm_error *error);
/* The same, for errors where a code says too little: the explanation goes to stderr. */
CUresult result_explain(ptxvm_error *error);
/* Says on stderr what ptxvm lacks, and returns CUDA_ERROR_NOT_SUPPORTED. */
CUresult result_unsupported(const char *what);
/* "CUDA_ERROR_INVALID_VALUE" and so on; NULL for a number that is no code. */
const char *result_name(CUresult result);
