/* calls.h: the CUDA device runtime: the functions that a kernel calls to launch kernels, copy, and ask about the
 * device.
 * - A call's arguments arrive as 32-bit words with no padding, so each declares them as a packed struct.
 * - A call that has faulted may return anything. */
#pragma once

#include "runtime/nested/nest.h"
#include "vm/exec/services.h"

typedef enum Status {
    STATUS_SUCCESS = 0,
    STATUS_INVALID_VALUE = 1,
    STATUS_MEMORY_ALLOCATION = 2,
    STATUS_INVALID_CONFIGURATION = 9,
    STATUS_INVALID_PITCH = 12,
    STATUS_INVALID_DIRECTION = 21,
    STATUS_TOO_MANY_PENDING = 69,
    STATUS_INVALID_FUNCTION = 98,
    STATUS_INVALID_DEVICE = 101,
    STATUS_UNSUPPORTED_LIMIT = 215,
    STATUS_INVALID_HANDLE = 400,
} Status;

/* One lane's call. */
typedef struct Request {
    const Caller *caller;
    const void *arguments;
    ptxvm_device *device;
    Job *job;
    Nest *nest;
    uint64_t pointer; /* the result of a call that returns one, and not its status */
} Request;

typedef Status RuntimeFn(Request *request);

typedef struct RuntimeCall {
    ServiceInfo service; /* its name has no "cuda" before it */
    RuntimeFn *run;
} RuntimeCall;

#define ARGUMENTS struct __attribute__((packed))
#define STATUS_CALL(name, Arguments, run) \
    { {name, sizeof(Arguments) / 4, 1, runtime_serve}, run }
#define POINTER_CALL(name, Arguments, run) \
    { {name, sizeof(Arguments) / 4, 2, runtime_serve}, run }

/* Each list ends with zeros. */
extern const RuntimeCall COPY_CALLS[], LAUNCH_CALLS[], QUERY_CALLS[], STREAM_CALLS[];

ServiceFn runtime_serve;
/* For Machine.runtime_service. */
const ServiceInfo *runtime_service_named(const char *name);

/* Writes a result where the kernel asked for it, in words. */
Status request_give(const Request *request, uint64_t address, const void *value, uint32_t size);

/* streams.c: takes the job, even if it fails. */
Status request_submit(const Request *request, uint64_t stream, Job *job);
/* launches.c: NULL unless the address is that of a kernel with a body. */
const ptxvm_function *request_kernel(const Request *request, uint64_t address);
