/* A kernel's allocations, and the copies and fills that it queues. */
#include "runtime/api/jobs.h"
#include "runtime/nested/calls.h"
#include "vm/exec/access.h"
#include "vm/exec/fault.h"

enum { DEVICE_TO_DEVICE = 3, INFERRED_DIRECTION = 4 };

typedef ARGUMENTS {
    uint64_t place, size;
}
Allocating;

static Status allocate(Request *request) {
    const Allocating *given = request->arguments;
    if (!given->place || !given->size)
        return STATUS_INVALID_VALUE;
    uint64_t address = memory_alloc(&request->device->machine.memory, given->size, ORIGIN_HEAP, NULL).base;
    request_give(request, given->place, &address, sizeof address);
    return address ? STATUS_SUCCESS : STATUS_MEMORY_ALLOCATION;
}

static Status release(Request *request) {
    serve_free(request->caller, request->arguments);
    return STATUS_SUCCESS;
}

static bool rows_overlap(const ptxvm_rows *rows, ptxvm_extent extent) {
    return extent.height > 1 && rows->row_pitch < extent.width;
}

/* Memory that is not there is a fault, as it would be in the kernel that a GPU copies with. */
static Status submit_transfer(const Request *request, const Transfer *transfer, uint64_t stream) {
    const Caller *caller = request->caller;
    if (rows_overlap(&transfer->to, transfer->extent) ||
        (!transfer->value_size && rows_overlap(&transfer->from, transfer->extent)))
        return STATUS_INVALID_PITCH;
    Job *job = NULL;
    ptxvm_error *error = transfer_job_new(&request->device->machine, transfer, &job);
    if (error && error->status != PTXVM_OUT_OF_MEMORY)
        exec_fault(caller->exec, caller->insn, caller->lane, FAULT_OUT_OF_BOUNDS, "cuda%s: %s", caller->service->name,
                   error->message);
    ptxvm_error_free(error);
    return request_submit(request, stream, job);
}

static Status copy(const Request *request, const Transfer *transfer, uint32_t direction, uint64_t stream) {
    return direction == DEVICE_TO_DEVICE || direction == INFERRED_DIRECTION ? submit_transfer(request, transfer, stream)
                                                                            : STATUS_INVALID_DIRECTION;
}

typedef ARGUMENTS {
    uint64_t to, from, size;
    uint32_t direction;
    uint64_t stream;
}
Copy;

static Status copy_bytes(Request *request) {
    const Copy *given = request->arguments;
    return copy(request, &(Transfer){{given->to}, {given->from}, {given->size, 1, 1}}, given->direction, given->stream);
}

typedef ARGUMENTS {
    uint64_t to, to_pitch, from, from_pitch, width, height;
    uint32_t direction;
    uint64_t stream;
}
Copy2D;

static Status copy_rows(Request *request) {
    const Copy2D *given = request->arguments;
    Transfer transfer = {
        {given->to, NULL, given->to_pitch}, {given->from, NULL, given->from_pitch}, {given->width, given->height, 1}};
    return copy(request, &transfer, given->direction, given->stream);
}

typedef ARGUMENTS {
    uint64_t address, pitch, width, height;
}
Pitched;

typedef struct Side {
    uint64_t array, x, y, z;
    Pitched rows;
} Side;

static ptxvm_rows rows_at(Pitched pitched, uint64_t x, uint64_t y, uint64_t z) {
    uint64_t slice = pitched.pitch * pitched.height;
    return (ptxvm_rows){pitched.address + x + y * pitched.pitch + z * slice, NULL, pitched.pitch, slice};
}

typedef ARGUMENTS {
    uint64_t description, stream;
}
Copy3D;

static Status copy_slices(Request *request) {
    const Copy3D *given = request->arguments;
    const Caller *caller = request->caller;
    struct {
        Side from, to;
        ptxvm_extent extent;
        uint32_t direction;
    } box = {0};
    if (!given->description ||
        !access_read_run(caller->exec, caller->insn, caller->lane, SPACE_GENERIC, given->description, &box, sizeof box,
                         sizeof(uint64_t)) ||
        box.from.array || box.to.array)
        return STATUS_INVALID_VALUE;
    Transfer transfer = {rows_at(box.to.rows, box.to.x, box.to.y, box.to.z),
                         rows_at(box.from.rows, box.from.x, box.from.y, box.from.z), box.extent};
    return copy(request, &transfer, box.direction, given->stream);
}

static Status fill(const Request *request, ptxvm_rows to, ptxvm_extent extent, uint32_t byte, uint64_t stream) {
    return submit_transfer(request, &(Transfer){to, {0}, extent, byte, 1}, stream);
}

typedef ARGUMENTS {
    uint64_t to;
    uint32_t byte;
    uint64_t size, stream;
}
Fill;

static Status fill_bytes(Request *request) {
    const Fill *given = request->arguments;
    return fill(request, (ptxvm_rows){given->to}, (ptxvm_extent){given->size, 1, 1}, given->byte, given->stream);
}

typedef ARGUMENTS {
    uint64_t to, pitch;
    uint32_t byte;
    uint64_t width, height, stream;
}
Fill2D;

static Status fill_rows(Request *request) {
    const Fill2D *given = request->arguments;
    return fill(request, (ptxvm_rows){given->to, NULL, given->pitch}, (ptxvm_extent){given->width, given->height, 1},
                given->byte, given->stream);
}

typedef ARGUMENTS {
    Pitched to;
    uint32_t byte;
    ptxvm_extent extent;
    uint64_t stream;
}
Fill3D;

static Status fill_slices(Request *request) {
    const Fill3D *given = request->arguments;
    return fill(request, rows_at(given->to, 0, 0, 0), given->extent, given->byte, given->stream);
}

const RuntimeCall COPY_CALLS[] = {
    STATUS_CALL("Malloc", Allocating, allocate),
    STATUS_CALL("Free", uint64_t, release),
    STATUS_CALL("MemcpyAsync", Copy, copy_bytes),
    STATUS_CALL("Memcpy2DAsync", Copy2D, copy_rows),
    STATUS_CALL("Memcpy3DAsync", Copy3D, copy_slices),
    STATUS_CALL("MemsetAsync", Fill, fill_bytes),
    STATUS_CALL("Memset2DAsync", Fill2D, fill_rows),
    STATUS_CALL("Memset3DAsync", Fill3D, fill_slices),
    {{NULL}},
};
