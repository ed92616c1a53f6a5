#include "runtime/cuda/result.h"

#include "runtime/cuda/output.h"
#include "runtime/cuda/text.h"

const char *result_name(CUresult result) {
    switch (result) {
    case CUDA_SUCCESS: return "CUDA_SUCCESS";
#define X(name, code) \
    case CUDA_ERROR_##name: return "CUDA_ERROR_" #name;
        CUDA_ERRORS(X)
#undef X
    }
    return NULL;
}

CUresult cuGetErrorName(CUresult result, const char **name) {
    if (!name)
        return CUDA_ERROR_INVALID_VALUE;
    *name = result_name(result);
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
    CUDA_TRY(cuGetErrorName(result, text));
    return GIVE(text, error_text(result, *text));
}

static CUresult result_of_fault(ptxvm_fault_kind kind) {
    switch (kind) {
    case PTXVM_FAULT_OUT_OF_BOUNDS: return CUDA_ERROR_ILLEGAL_ADDRESS;
    case PTXVM_FAULT_MISALIGNED: return CUDA_ERROR_MISALIGNED_ADDRESS;
    case PTXVM_FAULT_ASSERT: return CUDA_ERROR_ASSERT;
    case PTXVM_FAULT_DEADLOCK:
    case PTXVM_FAULT_STEP_LIMIT:
    case PTXVM_FAULT_INTERRUPTED: return CUDA_ERROR_LAUNCH_TIMEOUT;
    case PTXVM_FAULT_BAD_TARGET: return CUDA_ERROR_INVALID_PC;
    case PTXVM_FAULT_BAD_OPERAND:
    case PTXVM_FAULT_UNSUPPORTED: return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case PTXVM_FAULT_STACK_OVERFLOW: return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case PTXVM_FAULT_HOST_MEMORY: return CUDA_ERROR_OUT_OF_MEMORY;
    case PTXVM_FAULT_TRAP: return CUDA_ERROR_LAUNCH_FAILED;
    }
    return CUDA_ERROR_LAUNCH_FAILED;
}

CUresult result_of_error(const ptxvm_error *error) {
    switch (error->status) {
    case PTXVM_INVALID_ARGUMENT:
    case PTXVM_INVALID_LAUNCH: return CUDA_ERROR_INVALID_VALUE;
    case PTXVM_INVALID_PTX: return CUDA_ERROR_INVALID_PTX;
    case PTXVM_NOT_FOUND: return CUDA_ERROR_NOT_FOUND;
    case PTXVM_OUT_OF_MEMORY: return CUDA_ERROR_OUT_OF_MEMORY;
    case PTXVM_UNSUPPORTED: return CUDA_ERROR_NOT_SUPPORTED;
    case PTXVM_TOO_LARGE_TO_COOPERATE: return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    case PTXVM_INVALID_CLUSTER: return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    case PTXVM_FAULT: return result_of_fault(error->fault->kind);
    }
    return CUDA_ERROR_UNKNOWN;
}

CUresult result_take(ptxvm_error *error) {
    if (!error)
        return CUDA_SUCCESS;
    CUresult result = result_of_error(error);
    ptxvm_error_free(error);
    return result;
}

CUresult result_explain(ptxvm_error *error) {
    if (error)
        output_explain("%s", error->message);
    return result_take(error);
}

CUresult result_unsupported(const char *what) {
    output_explain("%s are not supported yet", what);
    return CUDA_ERROR_NOT_SUPPORTED;
}
