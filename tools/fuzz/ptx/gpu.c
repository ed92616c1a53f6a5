#include "tools/fuzz/ptx/gpu.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/fuzz/ptx/order.h"

enum { PATIENCE_MILLISECONDS = 30000, DATA_ALIGNMENT = 256 };

static void child_end(Gpu *gpu) {
    if (!gpu->child)
        return;
    kill(gpu->child, SIGKILL);
    waitpid(gpu->child, NULL, 0);
    close(gpu->socket);
    gpu->child = 0;
}

/* Waits for the child's answer, and ends it unless that is a pass. */
static Verdict child_await(Task *task, Gpu *gpu) {
    const Order *order = gpu->order;
    struct pollfd waiting = {gpu->socket, POLLIN};
    char signal = 0;
    Verdict verdict = {KIND_PASS};
    if (TEMP_FAILURE_RETRY(poll(&waiting, 1, PATIENCE_MILLISECONDS)) <= 0)
        verdict = (Verdict){KIND_HANG, task_format(task, "the driver hangs while %s", order->stage)};
    else if (read(gpu->socket, &signal, 1) != 1)
        verdict = (Verdict){KIND_CRASH, task_format(task, "the driver crashes while %s", order->stage)};
    else if (order->kind != KIND_PASS)
        verdict = (Verdict){
            order->kind,
            task_format(task, "%.*s while %s", (int)strcspn(order->message, "\n"), order->message, order->stage),
            task_format(task, "%s", order->message)};
    if (verdict.kind != KIND_PASS)
        child_end(gpu);
    return verdict;
}

static bool child_start(Task *task, Gpu *gpu) {
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return task_fail(task, STATUS_REJECTED, "cannot make a socket: %s", strerror(errno));
    gpu->order->stage = "starting";
    gpu->order->kind = KIND_PASS;
    pid_t child = process_fork(SIGKILL);
    if (child == 0) {
        close(sockets[0]);
        order_serve(gpu->order, sockets[1]);
        _exit(0);
    }
    close(sockets[1]);
    if (child < 0) {
        close(sockets[0]);
        return task_fail(task, STATUS_REJECTED, "cannot start a process: %s", strerror(errno));
    }
    gpu->child = child;
    gpu->socket = sockets[0];
    Verdict verdict = child_await(task, gpu);
    return verdict.kind == KIND_PASS ||
           task_fail(task, STATUS_REJECTED, "--compiler driver needs an NVIDIA GPU and its driver: %s",
                     verdict.detail ? verdict.detail : verdict.symptom);
}

bool gpu_open(Task *task, Gpu *gpu) {
    *gpu = (Gpu){shared_alloc(task, sizeof(Order))};
    if (!gpu->order || !child_start(task, gpu))
        return false;
    gpu->version = task_format(task, "%s", gpu->order->message);
    return true;
}

void gpu_close(Gpu *gpu) {
    child_end(gpu);
    if (gpu->order)
        munmap(gpu->order, sizeof(Order));
}

/* False if it does not fit. */
static bool order_add(Order *order, const Trial *trial) {
    if (order->errand_count == ORDER_LAUNCHES || trial->argument_count > ORDER_PARAMETERS ||
        strlen(trial->kernel) >= sizeof order->errands->kernel)
        return false;
    Errand *errand = &order->errands[order->errand_count++];
    *errand = (Errand){"", trial->grid, trial->block, trial->shared_size, trial->argument_count};
    stpcpy(errand->kernel, trial->kernel);
    for (size_t i = 0; i < trial->argument_count; i++) {
        const TrialArgument *argument = &trial->arguments[i];
        if (argument->size > ORDER_DATA_BYTES - order->data_size)
            return false;
        errand->parameters[i].offset = order->data_size;
        errand->parameters[i].is_buffer = argument->is_buffer;
        memcpy(order->data + order->data_size, argument->initial, argument->size);
        order->data_size += (argument->size + DATA_ALIGNMENT - 1) / DATA_ALIGNMENT * DATA_ALIGNMENT;
    }
    return true;
}

static bool order_fill(Order *order, const char *ptx, const Trial *trials, size_t count) {
    order->errand_count = order->data_size = 0;
    if (strlen(ptx) >= sizeof order->ptx)
        return false;
    stpcpy(order->ptx, ptx);
    for (const Trial *trial = trials; trial && trial < trials + count; trial++)
        if (trial->kernel && !order_add(order, trial))
            return false;
    return true;
}

static void order_collect(Task *task, const Order *order, Trial *trials, size_t count) {
    const Errand *errand = order->errands;
    for (Trial *trial = trials; trial && trial < trials + count; trial++) {
        for (size_t i = 0; trial->kernel && i < trial->argument_count; i++)
            if (trial->arguments[i].is_buffer)
                trial->arguments[i].actual =
                    task_copy(task, order->data + errand->parameters[i].offset, trial->arguments[i].size);
        errand += trial->kernel != NULL;
    }
}

bool gpu_run(Task *task, Gpu *gpu, const char *ptx, Trial *trials, size_t count, Verdict *verdict) {
    if (!gpu->child && !child_start(task, gpu))
        return false;
    if (!order_fill(gpu->order, ptx, trials, count)) {
        *verdict = (Verdict){KIND_VOID, "the launch is too large"};
        return true;
    }
    gpu->order->is_unoptimised = gpu->is_unoptimised;
    send(gpu->socket, "", 1, MSG_NOSIGNAL); /* if the child has gone, the wait says so */
    *verdict = child_await(task, gpu);
    if (verdict->kind == KIND_PASS)
        order_collect(task, gpu->order, trials, count);
    return true;
}
