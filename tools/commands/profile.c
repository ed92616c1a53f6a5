/* profile.c: `ptxvm profile`, which counts what each line of a launch does: as a listing, as JSON or as a page. */
#include "tools/profile/profile.h"

#include "tools/commands/command.h"
#include "tools/launch/device.h"
#include "tools/launch/findings.h"
#include "tools/report/json.h"
#include "tools/support/draft.h"
#include "tools/trace/page.h"

static const OptionGroup profile_options = {
    "Profile",
    (const Option[]){
        {"html", "FILE", "also write the trace page of the first warp, with the launch's heat map"},
        {"json", NULL, "print every count as one JSON object"},
        {0},
    },
};

typedef struct Profiling {
    Monitor monitor;
    Launch launch;
    Trace trace;
    ptxvm_error *own_fault;
    const ptxvm_error *fault;
    json_object *profile;
} Profiling;

static bool profiling_draw(Task *task, const char *path, Profiling *profiling) {
    Trace *trace = &profiling->trace;
    if (!trace_open(task, &profiling->launch, (ptxvm_dim3){0}, 0, trace) ||
        !rows_open(task, &trace->rows, PAGE_ROWS, MOST_ROWS) || !trace_record(task, trace, &profiling->monitor) ||
        !page_write(task, path, trace))
        return false;
    profiling->fault = trace->fault;
    fprintf(stderr, "ptxvm: wrote %s\n", path);
    return true;
}

static bool profiling_run(Task *task, Profiling *profiling) {
    if (!monitor_run(task, &profiling->monitor, profiling->launch.request, &profiling->own_fault))
        return false;
    profiling->fault = profiling->own_fault;
    return true;
}

/* A launch that faults is profiled as far as it came. */
static Status profiling_perform(Task *task, const CommandLine *line, Profiling *profiling) {
    const char *page = command_line_get(line, "html");
    if ((page && !path_check_folder(task, page)) ||
        !launch_prepare_for(task, line, USE_PROFILE, monitor_output, &profiling->monitor, &profiling->launch) ||
        !(page ? profiling_draw(task, page, profiling) : profiling_run(task, profiling)) ||
        !(profiling->profile = profile_fetch(task, profiling->launch.device)))
        return task->status;
    size_t finding_count = findings_settle(&profiling->launch, profiling->fault);
    findings_sum_up(task, line, &profiling->launch);
    if (profiling->fault)
        task_record(task, STATUS_FAULT, "%s", profiling->fault->message);
    return profiling->fault ? STATUS_FAULT : finding_count ? STATUS_MISMATCH : STATUS_OK;
}

static Status profiling_print_text(Task *task, const CommandLine *line, Profiling *profiling) {
    profiling->monitor = monitor_create(stderr);
    Status status = profiling_perform(task, line, profiling);
    if (!profiling->profile)
        return status;
    Sources sources = sources_create(task, profiling->launch.source.path);
    const char *gap = "";
    EACH_ELEMENT (kernel, member(profiling->profile, "kernels")) {
        fputs(gap, stdout);
        gap = "\n";
        kernel_print_summary(task, stdout, kernel, &sources);
        kernel_print_listing(task, stdout, kernel, &sources);
    }
    json_object_put(profiling->profile);
    return status;
}

static Status profiling_print_json(Task *task, const CommandLine *line, Profiling *profiling) {
    Draft printed;
    profiling->monitor = monitor_create(draft_open(&printed));
    Status status = profiling_perform(task, line, profiling);
    json_object *report = profiling->profile ? profiling->profile : json_object_new_object();
    json_add_text(report, "status", json_status_name(status, false));
    if (!profiling->profile)
        json_add_text(report, "error", task->problem);
    else
        findings_add_json(report, &profiling->launch);
    if (profiling->fault)
        json_object_object_add(report, "fault", json_of_fault(profiling->fault));
    json_add_text(report, "stdout", draft_close(task, &printed));
    return json_print(task, stdout, report) ? status : task->status;
}

static int profile_main(Task *task, const CommandLine *line) {
    Profiling profiling = {0};
    Status status =
        (command_line_get(line, "json") ? profiling_print_json : profiling_print_text)(task, line, &profiling);
    ptxvm_error_free(profiling.own_fault);
    trace_close(&profiling.trace);
    launch_close(&profiling.launch);
    return status;
}

const Command profile_command = {
    .name = "profile",
    .operands = "[OPTION...] LAUNCH",
    .summary = "count what each line does, and show what it wastes",
    .details = LAUNCH_FORMS "\nThe ARGs are those of 'ptxvm run'. Counts are exact; costs and times are estimates.\n"
                            "'ptxvm exec --profile' covers all of a program's launches and copies.\n",
    .examples = "  ptxvm profile ptx-samples/transpose.ptx\n"
                "  ptxvm profile ptx-samples/collatz.ptx --html collatz.html\n"
                "  ptxvm profile -k scale --launch 2 -- ./app\n",
    .options = (const OptionGroup *const[]){&profile_options, &launch_options, &device_options, NULL},
    .run = profile_main,
};
