#include "runtime/cuda/function/attributes.h"

#include <stdlib.h>

#include "runtime/cuda/module/library.h"

enum { MOST_THREADS = 1024, REGISTERS_CLAIMED = 32, BINARY_VERSION = 90 };

static int thread_limit(const ptxvm_function *kernel) {
    ptxvm_dim3 most = kernel->maxntid;
    uint64_t threads = (uint64_t)most.x * most.y * most.z;
    return threads && threads < MOST_THREADS ? (int)threads : MOST_THREADS;
}

static int attribute_default(const Function *function, CUfunction_attribute attribute) {
    const ptxvm_function *kernel = function->kernel;
    int shared_size = (int)function->static_shared_size;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return thread_limit(kernel);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return shared_size;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return (int)kernel->constant_size;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        return kernel->maxnreg && kernel->maxnreg < REGISTERS_CLAIMED ? (int)kernel->maxnreg : REGISTERS_CLAIMED;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return (int)kernel->target;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return BINARY_VERSION;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return function->static_shared_size < SHARED_DEFAULT_LIMIT ? SHARED_DEFAULT_LIMIT - shared_size : 0;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return CU_SHAREDMEM_CARVEOUT_DEFAULT;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return kernel->explicitcluster;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: return (int)kernel->reqnctapercluster.x;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: return (int)kernel->reqnctapercluster.y;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: return (int)kernel->reqnctapercluster.z;
    default: return 0;
    }
}

static bool settings_give(const Settings *settings, CUfunction_attribute attribute) {
    return settings->given >> attribute & 1;
}

static int kernel_attribute(const Settings *by_device, CUdevice device, const Function *function,
                            CUfunction_attribute attribute) {
    if (by_device && settings_give(&by_device[device], attribute))
        return by_device[device].values[attribute];
    return attribute_default(function, attribute);
}

int function_attribute(const Function *function, CUfunction_attribute attribute) {
    if (settings_give(&function->settings, attribute))
        return function->settings.values[attribute];
    const Module *module = function->module;
    const Settings *by_device =
        module->library ? module->library->kernels[function - module->functions].by_device : NULL;
    return kernel_attribute(by_device, module->resource.owner->device->ordinal, function, attribute);
}

ptxvm_dim3 function_cluster(const Function *function) {
    return (ptxvm_dim3){function_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                        function_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                        function_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

bool function_allows_shared(const Function *function, size_t dynamic_size) {
    return dynamic_size <= (size_t)function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

static bool value_is_allowed(const Function *function, CUfunction_attribute attribute, int value) {
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        return value >= 0 && (int64_t)value + function->static_shared_size <= SHARED_OPT_IN_LIMIT;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        return value >= CU_SHAREDMEM_CARVEOUT_DEFAULT && value <= CU_SHAREDMEM_CARVEOUT_MAX_SHARED;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
        return function->kernel->reqnctapercluster.x ? value == attribute_default(function, attribute) : value >= 0;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return true;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
        return value >= 0 && value <= CU_CLUSTER_SCHEDULING_POLICY_LOAD_BALANCING;
    case ATTRIBUTE_CACHE_PREFERENCE: return value >= 0 && value <= CU_FUNC_CACHE_PREFER_EQUAL;
    default: return false;
    }
}

static CUresult settings_set(Settings *settings, const Function *function, CUfunction_attribute attribute, int value) {
    if (!value_is_allowed(function, attribute, value))
        return CUDA_ERROR_INVALID_VALUE;
    settings->values[attribute] = value;
    settings->given |= 1u << attribute;
    return CUDA_SUCCESS;
}

static CUresult local_size_give(int *value, const Function *function) {
    uint32_t size = 0;
    CUDA_TRY(result_explain(ptxvm_function_local_size(function->kernel, &size)));
    return GIVE(value, (int)size);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    CUDA_TRY(function_resolve_here(function, &function));
    if (attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
        return local_size_give(value, function);
    return attribute < CU_FUNC_ATTRIBUTE_MAX ? GIVE(value, function_attribute(function, attribute))
                                             : CUDA_ERROR_INVALID_VALUE;
}

static CUresult function_set(CUfunction function, CUfunction_attribute attribute, int value) {
    CUDA_TRY(function_resolve_here(function, &function));
    return settings_set(&function->settings, function, attribute, value);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    return attribute < CU_FUNC_ATTRIBUTE_MAX ? function_set(function, attribute, value) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
    return function_set(function, ATTRIBUTE_CACHE_PREFERENCE, (int)preference);
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks) {
    CUDA_TRY(cuFuncLoad(function));
    return cuCtxSetSharedMemConfig(banks);
}

static CUresult kernel_check(CUkernel kernel, CUdevice device) {
    CUDA_TRY(cuKernelGetLibrary(&(CUlibrary){NULL}, kernel));
    CUDA_TRY(device_check(device));
    return function_prepare(&kernel->head);
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel, CUdevice device) {
    CUDA_TRY(kernel_check(kernel, device));
    if (attribute == CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)
        return local_size_give(value, &kernel->head);
    return attribute < CU_FUNC_ATTRIBUTE_MAX
               ? GIVE(value, kernel_attribute(kernel->by_device, device, &kernel->head, attribute))
               : CUDA_ERROR_INVALID_VALUE;
}

static CUresult kernel_set(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
    CUDA_TRY(kernel_check(kernel, device));
    resources_lock();
    if (!kernel->by_device)
        kernel->by_device = calloc(DEVICE_LIMIT, sizeof(Settings));
    resources_unlock();
    Settings *settings = kernel->by_device;
    return settings ? settings_set(&settings[device], &kernel->head, attribute, value) : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device) {
    return attribute < CU_FUNC_ATTRIBUTE_MAX ? kernel_set(attribute, value, kernel, device) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device) {
    return kernel_set(ATTRIBUTE_CACHE_PREFERENCE, (int)preference, kernel, device);
}
