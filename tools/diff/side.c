#include "tools/diff/side.h"

#include "ptxvm_debug.h"
#include "tools/launch/device.h"
#include "tools/launch/findings.h"
#include "tools/launch/monitor.h"
#include "tools/support/draft.h"
#include "tools/support/shape.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

/* The monitor and the draft do not outlast this call, and nothing else runs on the device. */
static bool side_perform(Task *task, const CommandLine *line, const Launch *first, const char *seed, Side *side) {
    Draft draft;
    Monitor monitor = monitor_create(draft_open(&draft));
    bool is_ready = first ? launch_prepare_again(task, first, seed, monitor_output, &monitor, &side->launch)
                          : launch_prepare_source(task, line, &side->source, monitor_output, &monitor, &side->launch);
    bool has_run = is_ready && monitor_run(task, &monitor, side->launch.request, &side->fault) &&
                   buffers_fetch(task, &side->launch.buffers);
    side->finding_count = has_run ? findings_settle(&side->launch, side->fault) : 0;
    side->printed = draft_close(task, &draft);
    return has_run;
}

bool side_run(Task *task, const CommandLine *line, Side *side) {
    side->title = side->source.path;
    return side_perform(task, line, NULL, NULL, side);
}

bool side_run_again(Task *task, const Launch *first, const char *seed, Side *side) {
    *side = (Side){task_format(task, "seed %s", seed), first->source};
    return side_perform(task, NULL, first, seed, side);
}

void side_close(Side *side) {
    ptxvm_error_free(side->fault);
    launch_close(&side->launch);
    *side = (Side){0};
}

void side_explain_trouble(const Side *side) {
    if (side_is_clean(side))
        return;
    fflush(stdout);
    terminal_print(stderr, STYLE_ERROR, "%s did not run clean, so nothing is compared:\n", side->title);
    if (side->fault)
        fprintf(stderr, "%s\n", side->fault->message);
    else
        fprintf(stderr, "it has %zu finding%s\n", side->finding_count, plural(side->finding_count));
}

typedef struct Watch {
    const ptxvm_session *session;
    ptxvm_address start, end;
    const ptxvm_instruction *instruction;
    ptxvm_warp warp;
    uint32_t lane;
} Watch;

static bool watch_step(void *context, const ptxvm_step *step) {
    Watch *watch = context;
    ptxvm_access accesses[PTXVM_MOST_ACCESSES];
    size_t count = step->instruction->effects & PTXVM_STORES ? ptxvm_session_accesses(watch->session, accesses) : 0;
    for (const ptxvm_access *access = accesses; access < accesses + count; access++)
        if (access->effects & PTXVM_STORES && access->space == PTXVM_GLOBAL && access->address < watch->end &&
            access->address + access->size > watch->start)
            *watch = (Watch){watch->session, watch->start, watch->end, step->instruction, step->warp, access->lane};
    return false;
}

static Store store_of(Task *task, const Watch *watch, const ptxvm_launch *request) {
    const ptxvm_instruction *instruction = watch->instruction;
    if (!instruction)
        return (Store){0};
    return (Store){task_format(task, "%s", instruction->text),
                   instruction->line,
                   shape_id(request->grid, watch->warp.block),
                   shape_id(request->block, watch->warp.index * PTXVM_WARP_SIZE + watch->lane),
                   instruction->source_file ? task_format(task, "%s", instruction->source_file) : NULL,
                   instruction->source_line};
}

/* Preparing a line again gives the same addresses. */
static bool launch_watch(Task *task, const Launch *launch, const Buffer *buffer, size_t element, Store *store) {
    ptxvm_session *session = NULL;
    if (!task_check(task, ptxvm_session_create(&launch->request, &session)))
        return false;
    size_t size = buffer->array.type->size;
    ptxvm_address address = buffer->address + element * size;
    Watch watch = {session, address, address + size};
    ptxvm_session_forget_history(session);
    if (ptxvm_session_next(session))
        watch_step(&watch, ptxvm_session_next(session));
    ptxvm_session_run(session, PTXVM_END, watch_step, &watch);
    *store = store_of(task, &watch, &launch->request);
    ptxvm_session_destroy(session);

    uint64_t bits = 0;
    if (!task_check(task, ptxvm_memory_read(launch->device, &bits, address, size)))
        return false;
    store->is_repeatable = bits == array_get(&buffer->array, element);
    return true;
}

bool side_find_store(Task *task, const Side *side, const Buffer *buffer, size_t element, Store *store) {
    const char *seed = device_seed(&side->launch.line);
    Launch launch;
    bool is_found = launch_prepare_again(task, &side->launch, seed ? seed : "0", NULL, NULL, &launch) &&
                    launch_watch(task, &launch, buffer, element, store);
    launch_close(&launch);
    return is_found;
}
