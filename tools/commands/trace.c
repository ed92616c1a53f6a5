/* trace.c: `ptxvm trace`, which draws which lanes of a warp ran which instruction: as text, as JSON or as a page. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/commands/command.h"
#include "tools/launch/device.h"
#include "tools/launch/findings.h"
#include "tools/report/json.h"
#include "tools/support/text.h"
#include "tools/trace/document.h"
#include "tools/trace/page.h"
#include "tools/trace/picture.h"

enum { DEFAULT_PASSES = 3, DEFAULT_ROWS = 1000 };

static const OptionGroup trace_options = {
    "Trace",
    (const Option[]){
        {"warp", "N", "the warp to follow; by default, 0"},
        {"in-block", "X[,Y[,Z]]", "the block that it is in; by default, 0"},
        {"passes", "N|all", "passes to keep at each end of a loop; by default 3, or all in a page"},
        {"rows", "N", "the most rows to keep; by default 1000, or 5000 in a page"},
        {"html", "FILE", "write a page with the picture, the graph, the stack and a slider"},
        {"json", NULL, "print the rows as one JSON object"},
        {0},
    },
};

typedef struct Request {
    ptxvm_dim3 block;
    uint64_t warp, passes, rows;
    const char *page;
} Request;

typedef struct Tracing {
    Request request;
    Monitor monitor;
    Launch launch;
    Trace trace;
    size_t finding_count;
} Tracing;

static bool number_read(Task *task, const CommandLine *line, const char *option, uint64_t least, uint64_t most,
                        uint64_t *number) {
    const char *text = command_line_get(line, option);
    return !text || (count_parse(task, text, most, number) && *number >= least) ||
           task_fail(task, STATUS_USAGE, "--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least,
                     most, text);
}

static bool request_read(Task *task, const CommandLine *line, Request *request) {
    const char *page = command_line_get(line, "html"), *passes = command_line_get(line, "passes");
    bool keeps_all = passes ? text_equals(passes, "all") : page != NULL;
    *request = (Request){
        .passes = keeps_all ? MOST_ROWS : DEFAULT_PASSES, .rows = page ? PAGE_ROWS : DEFAULT_ROWS, .page = page};
    return dimensions_read(task, line, "in-block", 0, &request->block) &&
           number_read(task, line, "warp", 0, UINT32_MAX, &request->warp) &&
           number_read(task, line, "rows", LEAST_ROWS, MOST_ROWS, &request->rows) &&
           (keeps_all || number_read(task, line, "passes", 1, MOST_ROWS, &request->passes)) &&
           (!page || path_check_folder(task, page));
}

/* True if the kernel ran, even to a fault, and any page is written. */
static bool tracing_perform(Task *task, const CommandLine *line, Tracing *tracing) {
    const Request *request = &tracing->request;
    Trace *trace = &tracing->trace;
    bool has_run = request_read(task, line, &tracing->request) &&
                   launch_prepare_for(task, line, USE_TRACE, monitor_output, &tracing->monitor, &tracing->launch) &&
                   trace_open(task, &tracing->launch, request->block, request->warp, trace) &&
                   rows_open(task, &trace->rows, request->rows, request->passes) &&
                   trace_record(task, trace, &tracing->monitor) &&
                   (!request->page || page_write(task, request->page, trace));
    tracing->finding_count = has_run ? findings_settle(&tracing->launch, trace->fault) : 0;
    return has_run;
}

static void tracing_print_text(Task *task, const CommandLine *line, Tracing *tracing) {
    tracing->monitor = monitor_create(stdout);
    if (!tracing_perform(task, line, tracing))
        return;
    if (tracing->monitor.is_mid_line)
        putchar('\n');
    const ptxvm_error *fault = tracing->trace.fault;
    if (tracing->request.page)
        fprintf(stderr, "ptxvm: wrote %s\n", tracing->request.page);
    else
        picture_print(task, stdout, &tracing->trace);
    if (fault && tracing->request.page)
        task_record(task, STATUS_FAULT, "%s", fault->message);
    else if (fault) /* the picture has explained it */
        task_record(task, STATUS_FAULT, "the launch did not finish: %s", ptxvm_fault_kind_name(fault->fault->kind));
}

static void tracing_print_json(Task *task, const CommandLine *line, Tracing *tracing) {
    char *printed = NULL;
    size_t printed_size = 0;
    FILE *capture = open_memstream(&printed, &printed_size);
    if (!capture) {
        task_record(task, STATUS_REJECTED, "out of memory");
        return;
    }
    tracing->monitor = monitor_create(capture);
    bool has_run = tracing_perform(task, line, tracing);
    fclose(capture);

    json_object *report = has_run ? document_create(task, &tracing->trace) : json_object_new_object();
    if (!has_run) {
        json_add_text(report, "status", "error");
        json_add_text(report, "error", task->problem);
    } else if (tracing->trace.fault) {
        task_record(task, STATUS_FAULT, "%s", tracing->trace.fault->message);
    } else if (tracing->finding_count) {
        json_add_text(report, "status", json_status_name(STATUS_MISMATCH, false));
    }
    if (has_run)
        findings_add_json(report, &tracing->launch);
    json_object_object_add(report, "stdout", json_of_text(printed, printed_size));
    free(printed);
    json_print(task, stdout, report);
}

static int trace_main(Task *task, const CommandLine *line) {
    Tracing tracing = {0};
    if (command_line_get(line, "json"))
        tracing_print_json(task, line, &tracing);
    else
        tracing_print_text(task, line, &tracing);
    if (tracing.finding_count)
        findings_sum_up(task, line, &tracing.launch);
    trace_close(&tracing.trace);
    launch_close(&tracing.launch);
    return task->status == STATUS_OK && tracing.finding_count ? STATUS_MISMATCH : task->status;
}

const Command trace_command = {
    .name = "trace",
    .operands = "[OPTION...] LAUNCH",
    .summary = "draw which lanes of a warp ran which instruction",
    .details = LAUNCH_FORMS "\nThe ARGs are those of 'ptxvm run'. With no --seed, the seed is 0.\n"
                            "Instructions go down and lanes across: # active, - guarded off, | waiting, . gone\n",
    .examples = "  ptxvm trace ptx-samples/collatz.ptx\n"
                "  ptxvm trace ptx-samples/collatz.ptx --html collatz.html\n"
                "  ptxvm trace ptx-samples/spin_lock.ptx --in-block 1 --warp 1 --passes all\n",
    .options = (const OptionGroup *const[]){&trace_options, &launch_options, &device_options, NULL},
    .run = trace_main,
};
