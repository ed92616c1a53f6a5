/* module.h: the calls that load and link code, and find what is in it. */
#pragma once

#include "runtime/cuda/abi/base.h"

typedef struct LibraryHandle *CUlibrary;
typedef struct Kernel *CUkernel;
typedef struct Linker *CUlinkState;

typedef enum CUjit_option {
    CU_JIT_THREADS_PER_BLOCK = 1,
    CU_JIT_WALL_TIME = 2,
    CU_JIT_INFO_LOG_BUFFER = 3,
    CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES = 4,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    CU_JIT_GLOBAL_SYMBOL_COUNT = 19,
    CU_JIT_SPLIT_COMPILE = 34
} CUjit_option;

typedef enum CUjitInputType { CU_JIT_INPUT_PTX = 1, CU_JIT_INPUT_LIBRARY = 4, CU_JIT_INPUT_NVVM = 5 } CUjitInputType;
typedef enum CUlibraryOption { CU_LIBRARY_BINARY_IS_PRESERVED = 1 } CUlibraryOption;
typedef enum CUmoduleLoadingMode { CU_MODULE_LAZY_LOADING = 2 } CUmoduleLoadingMode;
typedef enum CUfunctionLoadingState {
    CU_FUNCTION_LOADING_STATE_UNLOADED,
    CU_FUNCTION_LOADING_STATE_LOADED
} CUfunctionLoadingState;

CUDA_API CUresult cuModuleLoad(CUmodule *module, const char *path);
CUDA_API CUresult cuModuleLoadData(CUmodule *module, const void *image);
CUDA_API CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count,
                                     const CUjit_option *options, void **values);
CUDA_API CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image);
CUDA_API CUresult cuModuleUnload(CUmodule handle);
CUDA_API CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode);
CUDA_API CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle, const char *name);
CUDA_API CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule handle);
CUDA_API CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule handle);
CUDA_API CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name);

CUDA_API CUresult cuFuncGetModule(CUmodule *module, CUfunction function);
CUDA_API CUresult cuFuncGetName(const char **name, CUfunction function);
CUDA_API CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size);
CUDA_API CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function);
CUDA_API CUresult cuFuncLoad(CUfunction function);

CUDA_API CUresult cuLibraryLoadData(CUlibrary *library, const void *image, const CUjit_option *options, void **values,
                                    unsigned option_count, const CUlibraryOption *library_options,
                                    void **library_values, unsigned library_option_count);
CUDA_API CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, const CUjit_option *options,
                                        void **values, unsigned option_count, const CUlibraryOption *library_options,
                                        void **library_values, unsigned library_option_count);
CUDA_API CUresult cuLibraryUnload(CUlibrary handle);
CUDA_API CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library);
CUDA_API CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name);
CUDA_API CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary handle, const char *name);
CUDA_API CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary handle, const char *name);
CUDA_API CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary handle);
CUDA_API CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary handle);

CUDA_API CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel);
CUDA_API CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel);
CUDA_API CUresult cuKernelGetName(const char **name, CUkernel kernel);
CUDA_API CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size);

CUDA_API CUresult cuLinkCreate_v2(unsigned option_count, const CUjit_option *options, void **values,
                                  CUlinkState *linker);
CUDA_API CUresult cuLinkAddData_v2(CUlinkState linker, CUjitInputType type, const void *data, size_t size,
                                   const char *name, unsigned option_count, const CUjit_option *options, void **values);
CUDA_API CUresult cuLinkAddFile_v2(CUlinkState linker, CUjitInputType type, const char *path, unsigned option_count,
                                   const CUjit_option *options, void **values);
CUDA_API CUresult cuLinkComplete(CUlinkState linker, void **image, size_t *size);
CUDA_API CUresult cuLinkDestroy(CUlinkState linker);
