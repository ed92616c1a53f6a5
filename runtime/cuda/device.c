#include "runtime/cuda/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "runtime/cuda/output.h"

enum { DRIVER_VERSION = 13000, DEVICE_COUNT = 1 };

static _Atomic(ptxvm_device *) the_device;
static CUresult init_result;

static CUresult device_create(ptxvm_options *options) {
    ptxvm_device *device = NULL;
    ptxvm_options_set_output(options, output_write, NULL);
    CUDA_TRY(result_explain(ptxvm_options_read_environment(options)));
    CUDA_TRY(result_explain(ptxvm_device_create(options, &device)));
    the_device = device;
    return CUDA_SUCCESS;
}

static void device_initialise(void) {
    ptxvm_options *options = ptxvm_options_create();
    if (!options) {
        init_result = CUDA_ERROR_OUT_OF_MEMORY;
        return;
    }
    init_result = device_create(options);
    ptxvm_options_destroy(options);
}

ptxvm_device *device_get(void) {
    return the_device;
}

CUresult device_check_initialised(void) {
    return the_device ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult device_check(CUdevice device) {
    CUDA_TRY(device_check_initialised());
    return device >= 0 && device < DEVICE_COUNT ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuInit(unsigned flags) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (flags != 0)
        return CUDA_ERROR_INVALID_VALUE;
    pthread_once(&once, device_initialise);
    return init_result;
}

CUresult cuDriverGetVersion(int *version) {
    if (!version)
        return CUDA_ERROR_INVALID_VALUE;
    *version = DRIVER_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    CUDA_TRY(device_check_initialised());
    if (!count)
        return CUDA_ERROR_INVALID_VALUE;
    *count = DEVICE_COUNT;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    CUDA_TRY(device_check(ordinal));
    if (!device)
        return CUDA_ERROR_INVALID_VALUE;
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    CUDA_TRY(device_check(device));
    if (!name || size <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    snprintf(name, (size_t)size, "ptxvm %s (sm_90)", ptxvm_version());
    return CUDA_SUCCESS;
}
