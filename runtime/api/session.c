/* Sessions: making them, and moving them through their launch. */
#include "runtime/api/session.h"

#include "vm/observe/footprint.h"

#include <stdlib.h>

enum { PARAMETER_ALIGNMENT = 16 };

static void describe_step(ptxvm_session *session, const Exec *exec, const Op *op) {
    const Frame *frame = exec_frame(exec);
    session->next = (ptxvm_step){.position = exec->steps,
                                 .warp = {exec->block->index, exec->group->first_warp},
                                 .instruction = listing_instruction(frame_listing(session, frame), op),
                                 .active = exec->cursor.active[0],
                                 .passing = op_passing_lanes(exec, op),
                                 .depth = frame->depth};
}

static bool show_step(void *context, const Exec *exec, const Op *op) {
    ptxvm_session *session = context;
    describe_step(session, exec, op);
    return session->observer(session->observer_context, &session->next);
}

/* Observers see a session that stands at a step, even if it had ended before it moved. */
static void begin_move(ptxvm_session *session, ptxvm_observer_fn *observer, void *context) {
    ptxvm_error_free(session->fault);
    session->fault = NULL;
    session->is_at_step = true;
    session->observer = observer;
    session->observer_context = context;
}

static void end_move(ptxvm_session *session) {
    Timeline *timeline = &session->timeline;
    session->is_at_step = !timeline_has_ended(timeline);
    if (session->is_at_step)
        describe_step(session, &timeline->worker.exec, timeline_next_op(timeline));
    else if (launch_has_failed(&timeline->launch))
        session->fault = error_of_fault(&timeline->launch.fault);
}

static ptxvm_error *prepare(ptxvm_session *session, const ptxvm_launch *request) {
    jmp_buf exhausted;
    if (setjmp(exhausted))
        return error_out_of_host_memory();
    Launch *launch = &session->timeline.launch;
    ptxvm_error *error = launch_check(request, launch);
    if (error)
        return error;
    if (!launch->grid.machine->settings.is_seeded)
        return error_new(PTXVM_INVALID_ARGUMENT, "a session needs a device with a seed; 0 gives the natural order");
    session->module = ((const FunctionHandle *)request->kernel)->module;
    session->arena.exhausted = &exhausted;
    session_list(session);
    char *room = ARENA_NEW(&session->arena, char, launch->grid.kernel->parameter_size + PARAMETER_ALIGNMENT);
    session->arena.exhausted = NULL;
    return launch_bind(request, launch, room + -(uintptr_t)room % PARAMETER_ALIGNMENT);
}

ptxvm_error *ptxvm_session_create(const ptxvm_launch *launch, ptxvm_session **session) {
    ptxvm_session *made = aligned_alloc(_Alignof(ptxvm_session), sizeof *made);
    *session = NULL;
    if (!made)
        return error_out_of_host_memory();
    memset(made, 0, sizeof *made);
    ptxvm_error *error = prepare(made, launch);
    if (error) {
        arena_release(&made->arena);
        free(made);
        return error;
    }
    made->module->device->has_session = true;
    pool_wait(made->module->device->pool);
    timeline_begin(&made->timeline, made->module->device->pool);
    end_move(made);
    *session = made;
    return NULL;
}

void ptxvm_session_destroy(ptxvm_session *session) {
    if (!session)
        return;
    timeline_end(&session->timeline);
    launch_release(&session->timeline.launch);
    session->module->device->has_session = false;
    ptxvm_error_free(session->fault);
    arena_release(&session->arena);
    free(session);
}

void ptxvm_session_forget_history(ptxvm_session *session) {
    history_forget(&session->timeline.history);
}

uint64_t ptxvm_session_position(const ptxvm_session *session) {
    return timeline_position(&session->timeline);
}

const ptxvm_step *ptxvm_session_next(const ptxvm_session *session) {
    return session->is_at_step ? &session->next : NULL;
}

const ptxvm_error *ptxvm_session_fault(const ptxvm_session *session) {
    return session->fault;
}

void ptxvm_session_run(ptxvm_session *session, uint64_t until, ptxvm_observer_fn *observer, void *context) {
    begin_move(session, observer, context);
    timeline_run(&session->timeline, until, observer ? show_step : NULL, session);
    end_move(session);
}

bool ptxvm_session_seek(ptxvm_session *session, uint64_t position) {
    begin_move(session, NULL, NULL);
    bool has_moved = timeline_seek(&session->timeline, position);
    end_move(session);
    return has_moved;
}

bool ptxvm_session_find_last(ptxvm_session *session, ptxvm_observer_fn *test, void *context) {
    begin_move(session, test, context);
    bool is_found = timeline_find_last(&session->timeline, show_step, session);
    end_move(session);
    return is_found;
}

void ptxvm_session_narrow(ptxvm_session *session, const ptxvm_instruction *const *instructions) {
    bool *is_skipped = session->timeline.is_skipped;
    memset(is_skipped, instructions != NULL, sizeof session->timeline.is_skipped);
    for (const ptxvm_instruction *const *at = instructions; at && *at; at++) {
        const Function *function = ((const Listing *)(*at)->listing)->code->function;
        is_skipped[sieve_index((*at)->index < function->ops.count ? &function->ops.items[(*at)->index] : NULL)] = false;
    }
}

bool session_give(ptxvm_session *session, const Input *input) {
    bool is_given = timeline_give(&session->timeline, input);
    end_move(session);
    return is_given;
}

bool ptxvm_session_steer(ptxvm_session *session, ptxvm_warp warp) {
    const Worker *worker = &session->timeline.worker;
    if (!session->is_at_step || !worker_can_favour(worker, warp.block, warp.index))
        return false;
    if (worker->exec.favourite == worker->exec.group && worker->exec.group == session_group(session, warp))
        return true;
    return session_give(session, &(Input){INPUT_FAVOUR, warp.block, warp.index});
}

void ptxvm_session_stop_steering(ptxvm_session *session) {
    if (session->is_at_step && session->timeline.worker.exec.favourite)
        session_give(session, &(Input){INPUT_UNFAVOUR});
}
