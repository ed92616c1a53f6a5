#include "vm/sched/failure.h"

#include "vm/exec/fault.h"
#include "vm/exec/rows.h"
#include "vm/sched/clusters.h"
#include "vm/sched/report.h"
#include "vm/sched/residents.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_DESCRIBED = 8 }; /* blocks in a report */

static void write_blocks(FILE *out, const Worker *worker, uint32_t *described) {
    uint64_t left = worker->resident_count;
    for (const Block *block = worker->resident; block && *described < MOST_DESCRIBED;
         block = block->next, left--, ++*described)
        write_warps(out, &worker->launch->grid, block, worker->launch->spins.is_hung);
    if (left)
        fprintf(out, "  and %" PRIu64 " more block%s\n", left, left == 1 ? "" : "s");
}

static void write_headline(FILE *out, const Worker *worker, bool is_hung) {
    const Launch *launch = worker->launch;
    const Fault *fault = &worker->fault;
    fprintf(out, "%s:%u: %s: ", launch->grid.kernel->program->module->source.name, fault->line,
            fault_kind_name(fault->kind));
    if (is_hung)
        fprintf(out, "%s spins for ever: each thread that can run repeats its state, and none changes memory\n",
                symbol_title(launch->grid.kernel->function->name).text);
    else if (fault->kind == FAULT_DEADLOCK)
        fprintf(out, "no thread of block (%u,%u,%u) of %s can go on\n", fault->block.x, fault->block.y, fault->block.z,
                symbol_title(launch->grid.kernel->function->name).text);
    else if (fault->kind == FAULT_STEP_LIMIT)
        fprintf(out, "%s has not ended within %" PRIu64 " warp instructions\n",
                symbol_title(launch->grid.kernel->function->name).text, launch->grid.machine->settings.max_steps);
    else
        fprintf(out, "%s was stopped with %" PRIu64 " of %" PRIu64 " blocks done\n",
                symbol_title(launch->grid.kernel->function->name).text, launch->blocks_done + worker->blocks_done,
                launch->grid.block_count);
}

void report_fault(Worker *worker) {
    Launch *launch = worker->launch;
    pthread_mutex_lock(&launch->lock);
    if (worker->fault.block_index < launch->failed_block) {
        free(launch->fault.message);
        launch->fault = worker->fault;
        launch->failed_block = worker->fault.block_index;
    } else {
        free(worker->fault.message);
    }
    worker->fault.message = NULL;
    pthread_mutex_unlock(&launch->lock);
}

/* Locates a fault that is no one thread's at a block's first lane, or at the path that was running. */
static void locate_in_block(Worker *worker, FaultKind kind, Block *block, const Path *path) {
    Exec *exec = &worker->exec;
    exec->block = block;
    for (Group *group = block->groups; !path; group++) {
        exec->group = group;
        for (const Path *other = group->paths; other; other = other->next)
            path = !path || lanes_first(other->lanes) < lanes_first(path->lanes) ? other : path;
    }
    fault_locate(exec, kind, path, lanes_first(path->lanes));
}

void report_deadlock(Worker *worker) {
    Text text;
    locate_in_block(worker, FAULT_DEADLOCK, worker->resident, NULL);
    if (text_open(&text)) {
        write_headline(text.stream, worker, false);
        for (uint32_t rank = 0; rank < cluster_block_count(worker->resident); rank++)
            write_warps(text.stream, &worker->launch->grid, cluster_block(worker->resident, rank), false);
        if (worker->launch->grid.machine->settings.is_lockstep)
            write_lockstep_reason(text.stream, &worker->launch->grid, worker->resident);
        worker->fault.message = text_close(&text);
    }
    report_fault(worker);
}

void report_stop(Worker *worker, FaultKind kind, const Path *path) {
    Launch *launch = worker->launch;
    Text text;
    pthread_mutex_lock(&launch->lock);
    bool is_hung = launch->spins.is_hung, is_first = !launch_has_failed(launch),
         is_stop = is_hung || launch->fault.kind == FAULT_STEP_LIMIT || launch->fault.kind == FAULT_INTERRUPTED;
    if (is_hung)
        residents_lead_with(worker, most_telling_block(worker->resident));
    locate_in_block(worker, is_hung ? FAULT_DEADLOCK : kind, worker->resident, path);
    if (is_first) {
        launch->fault = worker->fault;
        launch->failed_block = 0;
        launch->request = VERDICT_STOP;
    }
    if ((is_first || is_stop) && text_open(&text)) {
        if (is_first)
            write_headline(text.stream, worker, is_hung);
        else if (launch->fault.message)
            fprintf(text.stream, "%s\n", launch->fault.message);
        if (is_hung && is_first)
            write_spin_reads(text.stream, &launch->grid, worker->proof.reads, worker->proof.proven_reads);
        write_blocks(text.stream, worker, &launch->blocks_described);
        if (is_hung && launch->grid.machine->settings.is_lockstep)
            write_lockstep_reason(text.stream, &launch->grid, worker->resident);
        free(launch->fault.message);
        launch->fault.message = text_close(&text);
    }
    pthread_mutex_unlock(&launch->lock);
}

void report_progress(Worker *worker) {
    Launch *launch = worker->launch;
    Verdict asked = VERDICT_REPORT;
    Text text;
    if (!atomic_compare_exchange_strong(&launch->request, &asked, VERDICT_GO_ON) || !text_open(&text))
        return;
    fprintf(text.stream, "%s is still running, with %" PRIu64 " of %" PRIu64 " blocks done\n",
            symbol_title(launch->grid.kernel->function->name).text, launch->blocks_done + worker->blocks_done,
            launch->grid.block_count);
    pthread_mutex_lock(&launch->lock);
    write_blocks(text.stream, worker, &(uint32_t){MOST_DESCRIBED - 1});
    pthread_mutex_unlock(&launch->lock);
    fclose(text.stream);
    if (text.bytes)
        machine_output(launch->grid.machine, CHANNEL_NOTICE, text.bytes, text.length);
    free(text.bytes);
}

void report_exhaustion(Worker *worker) {
    worker->exec.outcome = OUTCOME_FAULT;
    worker->fault = (Fault){.kind = FAULT_HOST_MEMORY,
                            .message = strdup("the host has no memory for the registers and stacks of this launch")};
    report_fault(worker);
}
