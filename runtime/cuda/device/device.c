#include "runtime/cuda/device/device.h"

#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ptxvm_memory.h"
#include "runtime/cuda/output.h"
#include "runtime/cuda/recorder/observed.h"
#include "runtime/cuda/stream/printing.h"

static Device devices[DEVICE_LIMIT];
static atomic_int count_started;
static CUresult init_result;

static CUresult slots_count(int *count) {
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

static bool uuid_starts_with(CUuuid uuid, const char *digits) {
    char hex[2 * sizeof uuid.bytes + 1];
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        snprintf(hex + 2 * i, 3, "%02x", (unsigned char)uuid.bytes[i]);
    const char *next = hex;
    for (; *digits && *digits != ','; digits++)
        if (*digits != '-' && tolower((unsigned char)*digits) != *next++)
            return false;
    return next > hex;
}

/* An entry of CUDA_VISIBLE_DEVICES is a number, or "GPU-" and the start of a UUID. -1 if it names no device. */
static int slot_named(const char *entry, int slot_count) {
    static const char prefix[] = "GPU-";
    if (strncmp(entry, prefix, strlen(prefix)) == 0) {
        while (slot_count-- > 0 && !uuid_starts_with(slot_uuid(slot_count), entry + strlen(prefix)))
            ;
        return slot_count;
    }
    char *end = NULL;
    long slot = strtol(entry, &end, 10);
    return end > entry && slot >= 0 && slot < slot_count ? (int)slot : -1;
}

/* The list ends at the first entry that names no device. */
static CUresult slots_choose(const char *list, int slot_count, int *count) {
    uint64_t chosen = 0;
    *count = 0;
    for (const char *entry = list; entry;) {
        int slot = slot_named(entry, slot_count);
        if (slot < 0)
            break;
        if (chosen >> slot & 1)
            return CUDA_ERROR_INVALID_DEVICE;
        chosen |= UINT64_C(1) << slot;
        devices[(*count)++].slot = slot;
        entry = strchr(entry, ',');
        entry = entry ? entry + 1 : NULL;
    }
    if (*count == 0)
        output_explain("there is no device, as CUDA_VISIBLE_DEVICES is '%s'", list);
    return *count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

static CUresult devices_create(ptxvm_options *options) {
    int count = 0;
    CUDA_TRY(slots_count(&count));
    for (int i = 0; i < count; i++)
        devices[i].slot = devices[i].ordinal = i;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible)
        CUDA_TRY(slots_choose(visible, count, &count));
    ptxvm_options_set_output(options, printing_write, NULL);
    ptxvm_options_on_finding(options, observed_take_finding, NULL);
    CUDA_TRY(result_explain(ptxvm_options_read_environment(options)));
    for (Device *device = devices; device < devices + count; device++) {
        CUDA_TRY(result_explain(ptxvm_device_create_beside(options, devices[0].vm, &device->vm)));
        const ptxvm_device_info *info = ptxvm_device_describe(device->vm);
        device->multiprocessors = (int)info->multiprocessors;
        device->memory_size = info->memory_size;
        device->is_observed = info->is_checked || info->is_profiled;
    }
    count_started = count;
    return CUDA_SUCCESS;
}

/* The devices' threads are not in the child, which would wait for them for ever. */
static void devices_forsake(void) {
    count_started = 0;
    init_result = CUDA_ERROR_NOT_INITIALIZED;
}

static void devices_start(void) {
    ptxvm_options *options = ptxvm_options_create();
    init_result = options ? devices_create(options) : CUDA_ERROR_OUT_OF_MEMORY;
    if (options)
        ptxvm_options_destroy(options);
    pthread_atfork(NULL, NULL, devices_forsake);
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
    pthread_once(&once, devices_start);
    return init_result;
}

CUresult cuDriverGetVersion(int *version) {
    return GIVE(version, DRIVER_VERSION);
}

CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    static atomic_flag has_said;
    if (!table || !id)
        return CUDA_ERROR_INVALID_VALUE;
    *table = NULL;
    /* NVRTC and nvJitLink ask for this one too, and do without it. */
    bool is_optional = memcmp(id, "\xda\x91\x51\xd3", 4) == 0;
    if (!is_optional && !atomic_flag_test_and_set(&has_said))
        output_explain("this program has its own copy of the CUDA runtime, which needs the private parts of NVIDIA's "
                       "driver: add `-cudart shared` to the nvcc command that links it (in CMake, set "
                       "CMAKE_CUDA_RUNTIME_LIBRARY to Shared). Libraries that hold a copy, such as cuBLAS, cannot run");
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetCount(int *count) {
    CUDA_TRY(device_check_initialised());
    return GIVE(count, device_count());
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    CUDA_TRY(device_check(ordinal));
    return GIVE(device, ordinal);
}
