/* api.h: the part of the CUDA driver's binary interface that libcuda.so.1 offers.
 * - Symbols carry the version suffix that programs link against, and numbers are the real driver's.
 * - Any thread may make any call. A handle must not be used after its module or context has been destroyed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CUDA_API __attribute__((visibility("default")))

#define CUDA_ERRORS(X)                                                                    \
    X(INVALID_VALUE, 1, "invalid argument")                                               \
    X(OUT_OF_MEMORY, 2, "out of memory")                                                  \
    X(NOT_INITIALIZED, 3, "cuInit has not succeeded")                                     \
    X(INVALID_DEVICE, 101, "there is no such device")                                     \
    X(INVALID_IMAGE, 200, "the image is not a module")                                    \
    X(INVALID_CONTEXT, 201, "there is no usable context")                                 \
    X(NO_BINARY_FOR_GPU, 209, "the image holds no code that this device can run")         \
    X(INVALID_PTX, 218, "the PTX has errors")                                             \
    X(FILE_NOT_FOUND, 301, "the file cannot be read")                                     \
    X(INVALID_HANDLE, 400, "invalid handle")                                              \
    X(NOT_FOUND, 500, "nothing has that name")                                            \
    X(ILLEGAL_ADDRESS, 700, "a kernel accessed memory out of bounds")                     \
    X(LAUNCH_TIMEOUT, 702, "a kernel hung")                                               \
    X(CONTEXT_IS_DESTROYED, 709, "the context has been destroyed")                        \
    X(ASSERT, 710, "an assertion failed in a kernel")                                     \
    X(HARDWARE_STACK_ERROR, 714, "a kernel overflowed its stack")                         \
    X(ILLEGAL_INSTRUCTION, 715, "a kernel reached an instruction that cannot run")        \
    X(MISALIGNED_ADDRESS, 716, "a kernel accessed a misaligned address")                  \
    X(INVALID_PC, 718, "a kernel jumped to an invalid address")                           \
    X(LAUNCH_FAILED, 719, "a kernel failed")                                              \
    X(COOPERATIVE_LAUNCH_TOO_LARGE, 720, "the blocks of the grid cannot all be resident") \
    X(NOT_SUPPORTED, 801, "ptxvm does not support the operation")                         \
    X(INVALID_CLUSTER_SIZE, 912, "the cluster's shape is refused")                        \
    X(UNKNOWN, 999, "unknown error")

typedef enum CUresult {
    CUDA_SUCCESS = 0,
#define X(name, code, text) CUDA_ERROR_##name = (code),
    CUDA_ERRORS(X)
#undef X
} CUresult;

typedef int CUdevice;
typedef uint64_t CUdeviceptr;
typedef struct Context *CUcontext;
typedef struct Module *CUmodule;
typedef struct Function *CUfunction;
typedef struct Stream *CUstream;
typedef struct TensorMap CUtensorMap;

typedef enum CUjit_option {
    CU_JIT_INFO_LOG_BUFFER = 3,
    CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6
} CUjit_option;

typedef enum CUfunction_attribute {
    CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8,
    CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT = 9,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH = 11,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT = 12,
    CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH = 13,
    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED = 14,
    CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE = 15
} CUfunction_attribute;

/* The other attributes are hints. */
enum {
    CU_LAUNCH_ATTRIBUTE_COOPERATIVE = 2,
    CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION = 4,
    CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT = 7,
    CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT = 12,
    CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE = 13
};

typedef struct CUlaunchAttribute {
    unsigned id;
    _Alignas(8) unsigned value[16];
} CUlaunchAttribute;

typedef struct CUlaunchConfig {
    unsigned grid[3], block[3], shared_size;
    CUstream stream;
    const CUlaunchAttribute *attributes;
    unsigned attribute_count;
} CUlaunchConfig;

/* The keys of cuLaunchKernel's `extra` list, which holds them as pointers. */
enum { CU_LAUNCH_PARAM_END, CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE };

/* result.c */
CUDA_API CUresult cuGetErrorName(CUresult result, const char **name);
CUDA_API CUresult cuGetErrorString(CUresult result, const char **text);

/* device.c */
CUDA_API CUresult cuInit(unsigned flags);
CUDA_API CUresult cuDriverGetVersion(int *version);
CUDA_API CUresult cuDeviceGetCount(int *count);
CUDA_API CUresult cuDeviceGet(CUdevice *device, int ordinal);
CUDA_API CUresult cuDeviceGetName(char *name, int size, CUdevice device);

/* context.c */
CUDA_API CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device);
CUDA_API CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device);
CUDA_API CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);
CUDA_API CUresult cuCtxCreate_v4(CUcontext *context, const void *parameters, unsigned flags, CUdevice device);
CUDA_API CUresult cuCtxDestroy_v2(CUcontext context);
CUDA_API CUresult cuCtxGetCurrent(CUcontext *context);
CUDA_API CUresult cuCtxSetCurrent(CUcontext context);
CUDA_API CUresult cuCtxPushCurrent_v2(CUcontext context);
CUDA_API CUresult cuCtxPopCurrent_v2(CUcontext *context);
CUDA_API CUresult cuCtxSynchronize(void);

/* module.c */
CUDA_API CUresult cuModuleLoad(CUmodule *module, const char *path);
CUDA_API CUresult cuModuleLoadData(CUmodule *module, const void *image);
CUDA_API CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count,
                                     const CUjit_option *options, void **values);
CUDA_API CUresult cuModuleUnload(CUmodule module);
CUDA_API CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name);
CUDA_API CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name);

/* memory.c */
CUDA_API CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size);
CUDA_API CUresult cuMemFree_v2(CUdeviceptr address);
CUDA_API CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t size);
CUDA_API CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size);
CUDA_API CUresult cuMemsetD8_v2(CUdeviceptr to, uint8_t value, size_t count);
CUDA_API CUresult cuMemsetD16_v2(CUdeviceptr to, uint16_t value, size_t count);
CUDA_API CUresult cuMemsetD32_v2(CUdeviceptr to, uint32_t value, size_t count);

/* tensor_map.c */
CUDA_API CUresult cuTensorMapEncodeTiled(CUtensorMap *map, unsigned type, uint32_t rank, void *address,
                                         const uint64_t *sizes, const uint64_t *strides, const uint32_t *box,
                                         const uint32_t *steps, unsigned interleave, unsigned swizzle,
                                         unsigned l2_promotion, unsigned fill);
CUDA_API CUresult cuTensorMapEncodeIm2col(CUtensorMap *map, unsigned type, uint32_t rank, void *address,
                                          const uint64_t *sizes, const uint64_t *strides, const int *lower_corner,
                                          const int *upper_corner, uint32_t channels, uint32_t pixels,
                                          const uint32_t *steps, unsigned interleave, unsigned swizzle,
                                          unsigned l2_promotion, unsigned fill);
CUDA_API CUresult cuTensorMapReplaceAddress(CUtensorMap *map, void *address);

/* launch.c */
CUDA_API CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value);
CUDA_API CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                 unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                 CUstream stream, void **arguments, void **extra);
CUDA_API CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra);
CUDA_API CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                            unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_size,
                                            CUstream stream, void **arguments);
