/* Finds a call by its name, and keeps each thread's last error. */
#include "runtime/nested/calls.h"

#include "runtime/api/jobs.h"
#include "vm/exec/access.h"
#include "vm/exec/fault.h"

static uint64_t thread_number(const Caller *caller) {
    const Exec *exec = caller->exec;
    return exec->block->index * MAX_BLOCK_THREADS + exec->group->first_warp * WARP_SIZE + caller->lane;
}

static Status peek_at_last_error(Request *request) {
    const Item *item = nest_find(request->nest, ITEM_ERROR, thread_number(request->caller));
    return item ? item->error : STATUS_SUCCESS;
}

static Status get_last_error(Request *request) {
    Status status = peek_at_last_error(request);
    if (status)
        nest_remove(request->nest, nest_find(request->nest, ITEM_ERROR, thread_number(request->caller)));
    return status;
}

static const RuntimeCall ERROR_CALLS[] = {
    {{"GetLastError", 0, 1, runtime_serve}, get_last_error},
    {{"PeekAtLastError", 0, 1, runtime_serve}, peek_at_last_error},
    {{NULL}},
};

const ServiceInfo *runtime_service_named(const char *name) {
    static const RuntimeCall *const LISTS[] = {LAUNCH_CALLS, ERROR_CALLS, STREAM_CALLS, COPY_CALLS, QUERY_CALLS};
    size_t length = strcspn(name, "_");
    if (name[length] && strcmp(name + length, "_ptsz") != 0)
        return NULL;
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++)
        for (const RuntimeCall *call = LISTS[i]; call->run; call++)
            if (strncmp(call->service.name, name, length) == 0 && !call->service.name[length])
                return &call->service;
    return NULL;
}

static uint64_t refuse(const Caller *caller, FaultKind kind, const char *why) {
    exec_fault(caller->exec, caller->insn, caller->lane, kind, "cuda%s: %s", caller->service->name, why);
    return 0;
}

uint64_t runtime_serve(const Caller *caller, const uint32_t *arguments) {
    const RuntimeCall *call = (const RuntimeCall *)caller->service;
    Grid *grid = caller->exec->grid;
    Job *job = ((Launch *)grid)->job;
    if (!job)
        return refuse(caller, FAULT_UNSUPPORTED,
                      "the debugger and the trace follow one grid, and have no device runtime\n"
                      "`ptxvm run` and `ptxvm exec` run kernels that launch kernels");
    Request request = {caller, arguments, (ptxvm_device *)grid->machine, job, launch_job_nest(job)};
    if (!request.nest)
        return refuse(caller, FAULT_HOST_MEMORY, "the host is out of memory");
    pthread_mutex_lock(&request.nest->lock);
    Status status = call->run(&request);
    bool is_new = status && call->run != get_last_error;
    Item *last = is_new ? nest_get(request.nest, ITEM_ERROR, thread_number(caller)) : NULL;
    if (last)
        last->error = status;
    pthread_mutex_unlock(&request.nest->lock);
    if (is_new && !last && !caller->exec->outcome)
        return refuse(caller, FAULT_HOST_MEMORY, "the host is out of memory");
    return call->service.result_words == 2 ? request.pointer : status;
}

Status request_give(const Request *request, uint64_t address, const void *value, uint32_t size) {
    const Caller *caller = request->caller;
    if (!address)
        return STATUS_INVALID_VALUE;
    for (uint32_t at = 0; at < size && !caller->exec->outcome; at += 4)
        access_write(caller->exec, caller->insn, caller->lane, SPACE_GENERIC, address + at, (const char *)value + at,
                     4);
    return STATUS_SUCCESS;
}
