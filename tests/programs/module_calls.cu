// Contexts' settings, devices, linking, libraries, and what a program may ask of a kernel.
// expected: the documentation of the CUDA APIs
#include <cstring>
#include <cuda.h>

#include "show.h"

#pragma nv_diag_suppress deprecated_entity
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
static char CALLER[] = HEADER ".extern .func (.param .u32 y) seven();\n.visible .global .u32 result;\n"
                              ".visible .entry k(.param .u8 a, .param .u32 b) { .reg .u32 %r, %b; .param .u32 y;"
                              "call (y), seven; ld.param.u32 %r, [y]; ld.param.u32 %b, [b]; add.u32 %r, %r, %b;"
                              "st.global.u32 [result], %r; }";
static char CALLEE[] = HEADER ".visible .func (.param .u32 y) seven() { st.param.u32 [y], 7; }";

__device__ int total;
__global__ void add(char, int more) { total += more; }

static void devices() {
    int major, minor, number = 0;
    unsigned flags;
    CUdevprop old;
    MUST(cudaSetValidDevices(&number, 1));
    MUST(cudaInitDevice(0, cudaDeviceScheduleYield, cudaInitDeviceFlagsAreValid));
    GIVES(cudaGetDeviceFlags(&flags), (flags & cudaDeviceScheduleMask) == cudaDeviceScheduleYield);
    MUST(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
    MUST(cudaFree(nullptr));
    GIVES(cudaGetDeviceFlags(&flags), (flags & cudaDeviceScheduleMask) == cudaDeviceScheduleSpin);
    GIVES(cuDeviceComputeCapability(&major, &minor, 0), major == 9 && minor == 0);
    GIVES(cuDeviceGetProperties(&old, 0), old.SIMDWidth == 32 && old.maxThreadsPerBlock == 1024 && old.maxGridSize[1] == 65535);
}

static void contexts() {
    CUcontext context, attached;
    unsigned long long first_id, id;
    unsigned flags, version;
    size_t limit;
    CUfunc_cache cache;
    CUsharedconfig banks;
    CUstream stream;
    CUevent event;
    MUST(cuCtxGetId(nullptr, &first_id));
    MUST(cuCtxCreate(&context, nullptr, CU_CTX_SCHED_YIELD, 0));
    GIVES(cuCtxGetId(context, &id), id != first_id);
    GIVES(cuCtxGetApiVersion(context, &version), version >= 3020);
    GIVES(cuCtxGetFlags(&flags), (flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_YIELD);
    MUST(cuCtxSetFlags(CU_CTX_SCHED_SPIN));
    GIVES(cuCtxGetFlags(&flags), (flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_SPIN);
    for (CUlimit each : {CU_LIMIT_STACK_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE, CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT}) {
        size_t wanted = each == CU_LIMIT_MALLOC_HEAP_SIZE ? 16 << 20 : 4096;
        MUST(cuCtxSetLimit(each, wanted));
        GIVES(cuCtxGetLimit(&limit, each), limit == wanted);
    }
    MUST(cuCtxSetCacheConfig(CU_FUNC_CACHE_PREFER_L1));
    GIVES(cuCtxGetCacheConfig(&cache), cache == CU_FUNC_CACHE_PREFER_L1);
    MUST(cuCtxSetSharedMemConfig(CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE));
    GIVES(cuCtxGetSharedMemConfig(&banks), banks == CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
    MUST(cuCtxResetPersistingL2Cache());
    GIVES(cuCtxAttach(&attached, 0), attached == context);
    MUST(cuCtxDetach(context));
    MUST(cuStreamCreate(&stream, 0));
    MUST(cuEventCreate(&event, 0));
    MUST(cuEventRecord(event, stream));
    MUST(cuCtxDestroy(context));
    GIVES(cuCtxGetId(nullptr, &id), id == first_id);
}

static unsigned result_of(CUfunction function, CUdeviceptr result) {
    struct { char a; unsigned b; } packed = {0, 35};
    size_t size = sizeof packed;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    unsigned value = 0;
    MUST(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
    MUST(cuMemcpyDtoH(&value, result, sizeof value));
    return value;
}

static void use_module(const void *image) {
    CUmodule module, owner;
    CUfunction function, listed;
    CUfunctionLoadingState state;
    CUmoduleLoadingMode mode;
    CUdeviceptr result;
    size_t offset, size;
    unsigned count;
    MUST(cuModuleLoadData(&module, image));
    MUST(cuModuleGetFunction(&function, module, "k"));
    GIVES(cuModuleGetGlobal(&result, &size, module, "result"), size == 4 && result_of(function, result) == 42);
    GIVES(cuModuleGetFunctionCount(&count, module), count == 1);
    GIVES(cuModuleEnumerateFunctions(&listed, 1, module), listed == function);
    GIVES(cuModuleGetLoadingMode(&mode), mode == CU_MODULE_LAZY_LOADING);
    GIVES(cuFuncGetModule(&owner, function), owner == module);
    GIVES(cuFuncGetParamInfo(function, 1, &offset, &size), offset == 4 && size == 4);
    REFUSED(cuFuncGetParamInfo(function, 2, &offset, &size), CUDA_ERROR_INVALID_VALUE);
    MUST(cuFuncLoad(function));
    GIVES(cuFuncIsLoaded(&state, function), state == CU_FUNCTION_LOADING_STATE_LOADED);
    MUST(cuModuleUnload(module));
}

static void use_library(const void *image) {
    CUlibrary library, owner;
    CUkernel kernel, listed;
    CUmodule module;
    CUfunction function;
    CUdeviceptr result;
    const char *name;
    size_t offset, size;
    unsigned count;
    int value;
    MUST(cuLibraryLoadData(&library, image, nullptr, nullptr, 0, nullptr, nullptr, 0));
    MUST(cuLibraryGetKernel(&kernel, library, "k"));
    GIVES(cuLibraryGetKernelCount(&count, library), count == 1);
    GIVES(cuLibraryEnumerateKernels(&listed, 1, library), listed == kernel);
    GIVES(cuKernelGetLibrary(&owner, kernel), owner == library);
    GIVES(cuKernelGetName(&name, kernel), !strcmp(name, "k"));
    GIVES(cuKernelGetParamInfo(kernel, 0, &offset, &size), offset == 0 && size == 1);
    MUST(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 100000, kernel, 0));
    GIVES(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0), value == 100000);
    MUST(cuKernelSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_SHARED, 0));
    MUST(cuLibraryGetModule(&module, library));
    MUST(cuModuleGetFunction(&function, module, "k"));
    GIVES(cuLibraryGetGlobal(&result, &size, library, "result"), result_of(function, result) == 42);
    MUST(cuLibraryUnload(library));
}

static void linking() {
    char log[500] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}, *image;
    CUlinkState link;
    size_t size;
    MUST(cuLinkCreate(2, options, values, &link));
    MUST(cuLinkAddData(link, CU_JIT_INPUT_PTX, CALLER, sizeof CALLER, "caller", 0, nullptr, nullptr));
    EXPECT(cuLinkComplete(link, &image, &size) != CUDA_SUCCESS && strstr(log, "seven"));
    MUST(cuLinkDestroy(link));
    MUST(cuLinkCreate(0, nullptr, nullptr, &link));
    MUST(cuLinkAddData(link, CU_JIT_INPUT_PTX, CALLER, sizeof CALLER, "caller", 0, nullptr, nullptr));
    MUST(cuLinkAddData(link, CU_JIT_INPUT_PTX, CALLEE, sizeof CALLEE, nullptr, 0, nullptr, nullptr));
    REFUSED(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "absent.ptx", 0, nullptr, nullptr), CUDA_ERROR_FILE_NOT_FOUND);
    MUST(cuLinkComplete(link, &image, &size));
    use_module(image);
    use_library(image);
    MUST(cuLinkDestroy(link));
}

static void kernels() {
    cudaFuncAttributes attributes;
    cudaKernel_t kernel;
    const char *name;
    size_t offset, size;
    int count, value = 5;
    GIVES(cudaFuncGetName(&name, add), !strcmp(name, "_Z3addci"));
    GIVES(cudaFuncGetParamInfo((void *)add, 1, &offset, &size), offset == 4 && size == 4);
    MUST(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 200000));
    GIVES(cudaFuncGetAttributes(&attributes, add), attributes.maxDynamicSharedSizeBytes == 200000);
    REFUSED(cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000), cudaErrorInvalidValue);
    MUST(cudaFuncSetCacheConfig(add, cudaFuncCachePreferShared));
    MUST(cudaFuncSetSharedMemConfig((void *)add, cudaSharedMemBankSizeFourByte));
    MUST(cudaGetKernel(&kernel, add));
    GIVES(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, add, 1024, 0), count == 2);
    GIVES(cudaOccupancyAvailableDynamicSMemPerBlock(&size, add, 2, 32), size >= 113 << 10 && size <= 114 << 10);
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {16, 1024, 0, 0, &cluster, 1};
    GIVES(cudaOccupancyMaxPotentialClusterSize(&count, add, &config), count == 8);
    GIVES(cudaOccupancyMaxActiveClusters(&count, add, &config), count > 0 && count <= 132);
    MUST(cudaMemcpyToSymbolAsync(total, &value, 4));
    add<<<1, 1>>>(0, 2);
    GIVES(cudaMemcpyFromSymbolAsync(&value, total, 4), value == 7);
}

int main() {
    devices();
    contexts();
    linking();
    kernels();
    puts("done");
}
