/* Launches from the device: a thread gets a buffer, writes the arguments there, and launches it. */
#include "runtime/api/jobs.h"
#include "runtime/nested/calls.h"
#include "vm/exec/access.h"

static const ptxvm_function *module_kernel_at(const ptxvm_module *module, uint64_t address) {
    if ((address ^ function_address(module->program, 0)) >> PROGRAM_SERIAL_SHIFT)
        return NULL;
    const ptxvm_function *const *function = module->functions;
    while (*function && function_address(module->program, ((const FunctionHandle *)*function)->index) != address)
        function++;
    return *function && (*function)->is_kernel ? *function : NULL;
}

const ptxvm_function *request_kernel(const Request *request, uint64_t address) {
    const ptxvm_function *kernel = NULL;
    pthread_mutex_lock(&request->device->lock);
    for (const ptxvm_module *module = request->device->modules; module && !kernel; module = module->next)
        kernel = module_kernel_at(module, address);
    pthread_mutex_unlock(&request->device->lock);
    return kernel;
}

static Item *buffer_new(Request *request, uint64_t size) {
    Memory *memory = &request->device->machine.memory;
    uint64_t address = memory_alloc(memory, size, ORIGIN_MODULE, "launch parameters").base;
    Item *item = address ? nest_get(request->nest, ITEM_BUFFER, address) : NULL;
    if (item) {
        item->buffer.memory = memory;
        request->pointer = address;
    } else if (address) {
        memory_free(memory, address, ORIGIN_MODULE);
    }
    return item;
}

typedef ARGUMENTS {
    uint64_t alignment, size;
}
BufferSize;

static Status get_plain_buffer(Request *request) {
    uint64_t size = ((const BufferSize *)request->arguments)->size;
    return buffer_new(request, size) ? STATUS_SUCCESS : STATUS_MEMORY_ALLOCATION;
}

typedef ARGUMENTS {
    uint64_t function;
    LaunchShape shape;
}
BufferUse;

static Status get_buffer(Request *request) {
    const BufferUse *given = request->arguments;
    const ptxvm_function *kernel = request_kernel(request, given->function);
    Item *item = kernel ? buffer_new(request, kernel->parameter_size) : NULL;
    if (!item)
        return kernel ? STATUS_MEMORY_ALLOCATION : STATUS_INVALID_FUNCTION;
    item->buffer.function = given->function;
    item->buffer.shape = given->shape;
    return STATUS_SUCCESS;
}

static Status status_of_refusal(ptxvm_error *error) {
    Status status = error->status == PTXVM_OUT_OF_MEMORY ? STATUS_MEMORY_ALLOCATION : STATUS_INVALID_CONFIGURATION;
    ptxvm_error_free(error);
    return status;
}

/* So that --max-steps also ends a kernel that launches itself for ever. */
static uint64_t steps_so_far(const Exec *exec) {
    const Worker *worker = (const Worker *)exec;
    return worker->launch->steps + exec->steps - worker->steps_reported;
}

static Status launch(const Request *request, uint64_t function, LaunchShape shape, uint64_t buffer, uint64_t stream) {
    const ptxvm_function *kernel = request_kernel(request, function);
    if (!kernel)
        return STATUS_INVALID_FUNCTION;
    Region arguments = memory_span(&request->device->machine.memory, buffer, kernel->parameter_size, false);
    if (kernel->parameter_size && !arguments.size)
        return STATUS_INVALID_VALUE;
    Job *job = NULL;
    ptxvm_error *error = launch_job_new(&(ptxvm_launch){sizeof(ptxvm_launch), kernel, shape.grid, shape.block,
                                                        shape.shared_size, .packed_arguments = arguments.host},
                                        &job);
    if (error)
        return status_of_refusal(error);
    job->launch->steps = steps_so_far(request->caller->exec);
    return request_submit(request, stream, job);
}

typedef ARGUMENTS {
    uint64_t function, buffer;
    LaunchShape shape;
    uint64_t stream;
}
PlainLaunch;

static Status launch_plain_buffer(Request *request) {
    const PlainLaunch *given = request->arguments;
    Item *item = nest_find(request->nest, ITEM_BUFFER, given->buffer);
    if (given->buffer && !item)
        return STATUS_INVALID_VALUE;
    Status status = launch(request, given->function, given->shape, given->buffer, given->stream);
    if (item)
        nest_remove(request->nest, item);
    return status;
}

typedef ARGUMENTS {
    uint64_t buffer, stream;
}
BufferLaunch;

static Status launch_buffer(Request *request) {
    const BufferLaunch *given = request->arguments;
    Item *item = nest_find(request->nest, ITEM_BUFFER, given->buffer);
    if (!item)
        return STATUS_INVALID_VALUE;
    Status status = launch(request, item->buffer.function, item->buffer.shape, given->buffer, given->stream);
    nest_remove(request->nest, item);
    return status;
}

typedef ARGUMENTS {
    uint64_t address; /* a condition's handle is that of its word */
    uint32_t value;
}
Condition;

static Status set_condition(Request *request) {
    const Condition *given = request->arguments;
    const Caller *caller = request->caller;
    uint32_t value = given->value;
    access_write(caller->exec, caller->insn, caller->lane, SPACE_GLOBAL, given->address, &value, sizeof value);
    return STATUS_SUCCESS;
}

const RuntimeCall LAUNCH_CALLS[] = {
    POINTER_CALL("GetParameterBufferV2", BufferUse, get_buffer),
    STATUS_CALL("LaunchDeviceV2", BufferLaunch, launch_buffer),
    POINTER_CALL("GetParameterBuffer", BufferSize, get_plain_buffer),
    STATUS_CALL("LaunchDevice", PlainLaunch, launch_plain_buffer),
    STATUS_CALL("GraphSetConditional", Condition, set_condition),
    {{NULL}},
};
