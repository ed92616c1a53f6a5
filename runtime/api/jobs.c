#include "runtime/api/jobs.h"

#include "runtime/nested/nest.h"
#include "vm/check/inspector.h"
#include "vm/profile/cost.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct LaunchJob {
    Job job;
    void *room; /* from malloc, which is quicker than aligned_alloc */
    Nest *_Atomic nest;
    Launch launch;
    _Alignas(16) char parameters[];
} LaunchJob;

static void discard_launch(Job *job) {
    nest_free(((LaunchJob *)job)->nest);
    launch_release(job->launch);
    free(((LaunchJob *)job)->room);
}

ptxvm_error *launch_job_new(const ptxvm_launch *request, Job **job) {
    Launch launch = {0};
    ptxvm_error *error = launch_check(request, &launch);
    if (error)
        return error;
    uint32_t size = sizeof(LaunchJob) + request->kernel->parameter_size + _Alignof(LaunchJob);
    char *room = malloc(size);
    if (!room)
        return error_out_of_host_memory();
    LaunchJob *made = (LaunchJob *)(room + -(uintptr_t)room % _Alignof(LaunchJob));
    made->job = (Job){JOB_LAUNCH, size, .launch = &made->launch, .discard = discard_launch};
    made->room = room;
    atomic_init(&made->nest, NULL);
    made->launch = launch;
    if ((error = launch_bind(request, &made->launch, made->parameters))) {
        free(room);
        return error;
    }
    *job = &made->job;
    return NULL;
}

Nest *launch_job_nest(Job *job) {
    LaunchJob *own = (LaunchJob *)job;
    Nest *none = NULL, *made = own->nest ? NULL : nest_new();
    if (made && !atomic_compare_exchange_strong(&own->nest, &none, made))
        nest_free(made);
    return own->nest;
}

typedef struct TransferJob {
    Job job;
    Machine *machine;
    Transfer transfer;
} TransferJob;

static Moment moment_of(const Job *job) {
    return (Moment){job->annal.past.view, job->queue->strand, job->queue->strand_time};
}

static bool run_claim(Job *job, Fault *fault) {
    (void)fault;
    const TransferJob *own = (TransferJob *)job;
    Moment moment = moment_of(job);
    inspector_claim(own->machine, &moment, own->transfer.to.address);
    return true;
}

Job *claim_job_new(Machine *machine, ptxvm_address address) {
    TransferJob *made = malloc(sizeof *made);
    if (made)
        *made =
            (TransferJob){{JOB_TRANSFER, sizeof *made, .run = run_claim, .discard = job_free, .annal.kind = SPELL_FILL},
                          machine,
                          {.to.address = address}};
    return (Job *)made;
}

static bool is_on_host(Memory *memory, const ptxvm_rows *rows) {
    Allocation holder;
    return rows->host ||
           (rows->address && memory_nearest(memory, rows->address, &holder) && holder.residence == RESIDENCE_HOST);
}

static void tell_observers(Job *job, Machine *machine, const Transfer *transfer) {
    const ptxvm_rows *to = &transfer->to, *from = &transfer->from;
    ptxvm_extent extent = transfer->extent;
    Annal *annal = &job->annal;
    annal->kind = transfer->value_size ? SPELL_FILL : SPELL_COPY;
    annal->subject = extent.width * extent.height * extent.depth;
    annal->duration =
        cost_of_transfer(annal->subject, is_on_host(&machine->memory, to) || is_on_host(&machine->memory, from));
    Moment moment = moment_of(job);
    inspector_transfer(machine, &moment,
                       (HostRows){to->host ? 0 : to->address,
                                  from->host ? 0 : from->address,
                                  extent.width,
                                  extent.height,
                                  extent.depth,
                                  {to->row_pitch, to->slice_pitch},
                                  {from->row_pitch, from->slice_pitch}});
}

static bool run_transfer(Job *job, Fault *fault) {
    const TransferJob *own = (TransferJob *)job;
    ptxvm_error *error = transfer_run(&own->machine->memory, &own->transfer);
    if (!error && own->machine->chronicle)
        tell_observers(job, own->machine, &own->transfer);
    if (!error)
        return true;
    fault->kind = FAULT_OUT_OF_BOUNDS;
    if (asprintf(&fault->message, "a queued %s outlived its memory: %s", own->transfer.value_size ? "fill" : "copy",
                 error->message) < 0)
        fault->message = NULL;
    ptxvm_error_free(error);
    return false;
}

ptxvm_error *transfer_job_new(Machine *machine, const Transfer *transfer, Job **job) {
    ptxvm_error *error = transfer_check(&machine->memory, transfer);
    if (error)
        return error;
    TransferJob *made = malloc(sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    *made = (TransferJob){{JOB_TRANSFER, sizeof *made, .run = run_transfer, .discard = job_free}, machine, *transfer};
    *job = &made->job;
    return NULL;
}
