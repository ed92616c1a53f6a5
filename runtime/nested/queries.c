/* What a kernel may ask about its device, a kernel or an error. The facts are those that the drop-ins give. */
#include "runtime/cuda/abi/attribute.h"
#include "runtime/cuda/text.h"
#include "runtime/cudart/base/error_name.h"
#include "runtime/nested/calls.h"

enum { RUNTIME_VERSION = 13000, BINARY_VERSION = 90, REGISTERS_CLAIMED = 32 };
enum { PENDING_LAUNCH_LIMIT = 4, USUAL_PENDING_LAUNCHES = 2048, FOUR_BYTE_BANKS = 1 };

static Status give_number(const Request *request, uint32_t number) {
    uint64_t place = 0;
    memcpy(&place, request->arguments, sizeof place);
    return request_give(request, place, &number, sizeof number);
}

static Status get_device(Request *request) {
    return give_number(request, request->device->machine.memory.device);
}

static Status count_devices(Request *request) {
    return give_number(request, memory_device_count(&request->device->machine.memory));
}

static Status get_version(Request *request) {
    return give_number(request, RUNTIME_VERSION);
}

static Status get_cache_config(Request *request) {
    return give_number(request, 0);
}

static Status get_bank_size(Request *request) {
    return give_number(request, FOUR_BYTE_BANKS);
}

typedef ARGUMENTS {
    uint64_t place;
    uint32_t attribute, device;
}
AttributeQuery;

static Status get_attribute(Request *request) {
#define X(name, value) [CU_DEVICE_ATTRIBUTE_##name] = (value),
    static const int H100[CU_DEVICE_ATTRIBUTE_MAX] = {DEVICE_ATTRIBUTES(X)};
#undef X
    const AttributeQuery *given = request->arguments;
    Machine *machine = &request->device->machine;
    if (given->device >= memory_device_count(&machine->memory))
        return STATUS_INVALID_DEVICE;
    if (given->attribute == NO_DEVICE_ATTRIBUTE || given->attribute >= CU_DEVICE_ATTRIBUTE_MAX)
        return STATUS_INVALID_VALUE;
    return give_number(request, given->attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
                                    ? (uint32_t)machine->settings.multiprocessors
                                    : (uint32_t)H100[given->attribute]);
}

typedef ARGUMENTS {
    uint64_t place;
    uint32_t limit;
}
LimitQuery;

static Status get_limit(Request *request) {
    const LimitQuery *given = request->arguments;
    if (given->limit >= LIMIT_COUNT && given->limit != PENDING_LAUNCH_LIMIT)
        return STATUS_UNSUPPORTED_LIMIT;
    uint64_t value =
        given->limit < LIMIT_COUNT ? request->device->machine.limits[given->limit] : USUAL_PENDING_LAUNCHES;
    return request_give(request, given->place, &value, sizeof value);
}

typedef ARGUMENTS {
    uint64_t place, function;
}
KernelQuery;

static Status describe_kernel(Request *request) {
    const KernelQuery *given = request->arguments;
    const ptxvm_function *kernel = request_kernel(request, given->function);
    const Kernel *linked = kernel ? function_kernel(kernel) : NULL;
    if (!linked)
        return kernel ? STATUS_MEMORY_ALLOCATION : STATUS_INVALID_FUNCTION;
    ptxvm_dim3 most = kernel->maxntid.x ? kernel->maxntid : kernel->reqntid;
    uint64_t threads = (uint64_t)most.x * most.y * most.z;
    struct {
        uint64_t shared_size, constant_size, local_size;
        uint32_t most_threads, registers, target, binary_version;
    } facts = {kernel_static_shared_size(linked),
               kernel->constant_size,
               0,
               threads && threads < MAX_BLOCK_THREADS ? threads : MAX_BLOCK_THREADS,
               REGISTERS_CLAIMED,
               kernel->target,
               BINARY_VERSION};
    return request_give(request, given->place, &facts, sizeof facts);
}

typedef ARGUMENTS {
    KernelQuery query;
    uint32_t block_threads;
    uint64_t shared_size;
}
OccupancyQuery;

typedef ARGUMENTS {
    OccupancyQuery query;
    uint32_t flags;
}
FlaggedOccupancyQuery;

static Status get_occupancy(Request *request) {
    const OccupancyQuery *given = request->arguments;
    const ptxvm_function *kernel = request_kernel(request, given->query.function);
    uint32_t blocks = 0;
    if (!kernel)
        return STATUS_INVALID_FUNCTION;
    ptxvm_error *error = ptxvm_function_occupancy(kernel, given->block_threads, given->shared_size, &blocks);
    Status status = error ? STATUS_MEMORY_ALLOCATION : give_number(request, blocks);
    ptxvm_error_free(error);
    return status;
}

/* Each text is put in the device's memory once, as a kernel may keep the pointer. */
static Status give_text(Request *request, const char *text) {
    ptxvm_device *device = request->device;
    pthread_mutex_lock(&device->lock);
    uint64_t *address = wordmap_at(&device->texts, (uintptr_t)text);
    if (address && !*address) {
        Region region = memory_alloc(&device->machine.memory, strlen(text) + 1, ORIGIN_MODULE, "an error's text");
        *address = memory_write(&device->machine.memory, region.base, text, region.size) ? region.base : 0;
    }
    request->pointer = address ? *address : 0;
    pthread_mutex_unlock(&device->lock);
    return request->pointer ? STATUS_SUCCESS : STATUS_MEMORY_ALLOCATION;
}

static Status name_error(Request *request) {
    return give_text(request, runtime_error_name(*(const uint32_t *)request->arguments));
}

static Status explain_error(Request *request) {
    uint32_t code = *(const uint32_t *)request->arguments;
    return give_text(request, error_text(code, runtime_error_name(code)));
}

const RuntimeCall QUERY_CALLS[] = {
    STATUS_CALL("GetDevice", uint64_t, get_device),
    STATUS_CALL("GetDeviceCount", uint64_t, count_devices),
    STATUS_CALL("RuntimeGetVersion", uint64_t, get_version),
    STATUS_CALL("DeviceGetCacheConfig", uint64_t, get_cache_config),
    STATUS_CALL("DeviceGetSharedMemConfig", uint64_t, get_bank_size),
    STATUS_CALL("DeviceGetAttribute", AttributeQuery, get_attribute),
    STATUS_CALL("DeviceGetLimit", LimitQuery, get_limit),
    STATUS_CALL("FuncGetAttributes", KernelQuery, describe_kernel),
    STATUS_CALL("OccupancyMaxActiveBlocksPerMultiprocessor", OccupancyQuery, get_occupancy),
    STATUS_CALL("OccupancyMaxActiveBlocksPerMultiprocessorWithFlags", FlaggedOccupancyQuery, get_occupancy),
    POINTER_CALL("GetErrorName", uint32_t, name_error),
    POINTER_CALL("GetErrorString", uint32_t, explain_error),
    {{NULL}},
};
