/* run.c: `ptxvm run`, which runs a launch and shows what came of it, to a person or as JSON. */
#include <stdlib.h>

#include "tools/commands/command.h"
#include "tools/diff/explore.h"
#include "tools/launch/device.h"
#include "tools/launch/findings.h"
#include "tools/launch/monitor.h"
#include "tools/launch/outcome.h"
#include "tools/launch/replay.h"
#include "tools/report/json.h"
#include "tools/report/listing.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

typedef struct Run {
    Monitor monitor;
    Launch launch;
    Outcome outcome;
    ptxvm_error *fault;
    Likeness likeness;
    size_t finding_count;
} Run;

/* True if the kernel ran, even to a fault, and its buffers are back. */
static bool run_perform(Task *task, const CommandLine *line, Run *run) {
    if (!launch_prepare(task, line, monitor_output, &run->monitor, &run->launch) ||
        !outcome_plan(task, &run->launch, &run->outcome) ||
        !monitor_run(task, &run->monitor, run->launch.request, &run->fault))
        return false;
    run->likeness = replay_compare(task, &run->launch, run->fault);
    if (!buffers_fetch(task, &run->launch.buffers))
        return false;
    run->finding_count = findings_settle(&run->launch, run->fault);
    return run->fault || outcome_settle(task, &run->outcome);
}

/* Explains on stderr what went wrong with a kernel that ran. */
static Status run_explain(const Run *run) {
    if (run->fault) {
        fflush(stdout);
        int headline = (int)strcspn(run->fault->message, "\n");
        terminal_print(stderr, STYLE_ERROR, "%.*s", headline, run->fault->message);
        fprintf(stderr, "%s\n", run->fault->message + headline);
        return STATUS_FAULT;
    }
    for (size_t i = 0; i < run->outcome.expectation_count; i++)
        if (run->outcome.expectations[i].mismatch)
            terminal_complain("mismatch", run->outcome.expectations[i].mismatch);
    return run->outcome.mismatch_count || run->finding_count ? STATUS_MISMATCH : STATUS_OK;
}

static Status run_conclude(Task *task, const CommandLine *line, const Run *run) {
    Status status = run_explain(run);
    fflush(stdout);
    findings_sum_up(task, line, &run->launch);
    if (run->likeness.is_known)
        fprintf(stderr, "ptxvm: %s%s\n", run->likeness.is_same ? "" : "warning: ", run->likeness.text);
    return status;
}

static Status run_as_text(Task *task, const CommandLine *line, Run *run) {
    run->monitor = monitor_create(stdout);
    if (!run_perform(task, line, run))
        return task->status;
    if (run->monitor.is_mid_line)
        putchar('\n');
    if (!run->fault && listing_print(task, stdout, &run->launch.buffers) == 0 && !run->monitor.has_printed)
        fputs("ptxvm: the kernel ran, and changed no buffer\n", stderr);
    return run_conclude(task, line, run);
}

static json_object *json_of_replay(const Run *run) {
    const ptxvm_capture_info *info = ptxvm_capture_describe(run->launch.capture);
    json_object *object = json_object_new_object();
    json_add_text(object, "kernel", info->kernel);
    json_add_text(object, "origin", info->origin);
    json_object_object_add(object, "grid", json_of_dimensions(run->launch.request.grid));
    json_object_object_add(object, "block", json_of_dimensions(run->launch.request.block));
    if (info->caveat)
        json_add_text(object, "caveat", info->caveat);
    if (run->likeness.is_known)
        json_object_object_add(object, "same", json_object_new_boolean(run->likeness.is_same));
    return object;
}

static void report_add_results(json_object *report, const Run *run) {
    if (run->launch.capture)
        json_object_object_add(report, "capture", json_of_replay(run));
    if (run->fault)
        json_object_object_add(report, "fault", json_of_fault(run->fault));
    findings_add_json(report, &run->launch);
    if (run->outcome.mismatch_count > 0) {
        json_object *mismatches = json_add_array(report, "mismatches");
        for (size_t i = 0; i < run->outcome.expectation_count; i++)
            if (run->outcome.expectations[i].mismatch)
                json_object_array_add(mismatches, json_of_mismatch(&run->outcome.expectations[i]));
    }
    json_object *buffers = json_add_array(report, "buffers");
    json_object *variables = json_add_array(report, "variables");
    for (const Buffer *buffer = run->launch.buffers.first; buffer; buffer = buffer->next) {
        bool is_variable = buffer->role == BUFFER_VARIABLE || buffer->index == NO_PARAMETER;
        json_object_array_add(is_variable ? variables : buffers, json_of_buffer(buffer));
    }
}

static Status run_as_json(Task *task, const CommandLine *line, Run *run) {
    char *printed = NULL;
    size_t printed_size = 0;
    FILE *capture = open_memstream(&printed, &printed_size);
    if (!capture) {
        task_record(task, STATUS_REJECTED, "out of memory");
        return task->status;
    }
    run->monitor = monitor_create(capture);
    bool has_run = run_perform(task, line, run);
    fclose(capture);

    Status status = has_run ? run_conclude(task, line, run) : task->status;
    json_object *report = json_object_new_object();
    json_add_text(report, "status", json_status_name(status, run->outcome.mismatch_count));
    if (has_run)
        report_add_results(report, run);
    else
        json_add_text(report, "error", task->problem);
    json_object_object_add(report, "stdout", json_of_text(printed, printed_size));
    free(printed);
    return json_print(task, stdout, report) ? status : task->status;
}

static int run_main(Task *task, const CommandLine *line) {
    if (command_line_get(line, "explore"))
        return explore_main(task, line);
    Run run = {0};
    Status status = command_line_get(line, "json") ? run_as_json(task, line, &run) : run_as_text(task, line, &run);
    if (run.fault)
        ptxvm_error_free(run.fault);
    launch_close(&run.launch);
    return status;
}

const Command run_command = {
    .name = "run",
    .operands = "[OPTION...] LAUNCH",
    .summary = "run a kernel and show the buffers that it changed",
    .details =
        LAUNCH_FORMS "\nThere is one ARG for each parameter, in order:\n"
                     "  42  -1  0xff  1.5  0f3FC00000   a scalar of the parameter's type\n"
                     "  f32:1000                        a buffer of zeros (u8..u64, s8..s64, f16, bf16, f32, f64)\n"
                     "  f32:1000=1.5                    filled with a value, or with iota, random or normal\n"
                     "  f32=1,2,3                       a buffer of those values\n"
                     "  @a.npy  f32@a.csv  u8@a.bin     a buffer from NumPy, from text, or from raw bytes\n"
                     "  null  ptr:out+16                no pointer; 16 bytes into an earlier buffer or a variable\n"
                     "  '{f32:8=iota; s32 8; f32 1.5}'  a struct by value: a pointer, then two scalars\n",
    .examples = "  ptxvm run ptx-samples/vector_add.ptx\n"
                "  ptxvm run ptx-samples/vector_add.ptx f32=1,2,3 f32=10,20,30 f32:3 3\n"
                "  ptxvm run ptx-samples/recursion.ptx -k factorial 10\n"
                "  ptxvm run ptx-samples/bug_race.ptx --check all\n"
                "  ptxvm run saxpy.ptx --grid 4 --block 256 2.0 @x.npy @y.npy 1000 --save 2=out.npy\n"
                "  ptxvm run saxpy.ptx --grid 4 --block 256 2.0 @x.npy @y.npy 1000 --expect 2=want.npy --rtol 1e-6\n",
    .options = (const OptionGroup *const[]){&launch_options, &outcome_options, &explore_options, &device_options, NULL},
    .run = run_main,
};
