#include "runtime/cuda/device/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/cuda/output.h"
#include "runtime/cuda/stream/printing.h"

static Device devices[DEVICE_LIMIT];
static atomic_int count_started;
static CUresult init_result;

static CUresult count_read(int *count) {
    const char *text = getenv("PTXVM_DEVICES");
    char *end = NULL;
    long number = text && *text ? strtol(text, &end, 10) : 1;
    if ((end && *end) || number < 1 || number > DEVICE_LIMIT) {
        output_explain("PTXVM_DEVICES is '%s', and must be a number from 1 to %d", text, DEVICE_LIMIT);
        return CUDA_ERROR_INVALID_VALUE;
    }
    *count = (int)number;
    return CUDA_SUCCESS;
}

static CUresult device_create(ptxvm_options *options) {
    int count = 0;
    CUDA_TRY(count_read(&count));
    ptxvm_options_set_output(options, printing_write, NULL);
    CUDA_TRY(result_explain(ptxvm_options_read_environment(options)));
    for (int i = 0; i < count; i++) {
        devices[i].ordinal = i;
        CUDA_TRY(result_explain(ptxvm_device_create(options, &devices[i].vm)));
    }
    count_started = count;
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

int device_count(void) {
    return count_started;
}

Device *device_at(CUdevice device) {
    return &devices[device];
}

CUresult device_check_initialised(void) {
    return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
}

CUresult device_check(CUdevice device) {
    CUDA_TRY(device_check_initialised());
    return device >= 0 && device < device_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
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
    *count = device_count();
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
