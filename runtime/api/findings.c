/* The checkers' findings, for the library's user and for a report. */
#include "runtime/api/json.h"
#include "runtime/api/observers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>

typedef struct Taker {
    ptxvm_finding_fn *take;
    void *context;
} Taker;

static ptxvm_place place_of(const Scene *scene) {
    Dim3 block = scene->block, thread = scene->thread;
    return (ptxvm_place){scene->kernel,
                         scene->function,
                         scene->ptx_file,
                         scene->source_file,
                         scene->ptx_line,
                         scene->source_line,
                         scene->source_column,
                         {block.x, block.y, block.z},
                         {thread.x, thread.y, thread.z},
                         scene->launch};
}

static void hand_over(void *context, const Finding *finding) {
    const Taker *taker = context;
    ptxvm_place place = place_of(&finding->scene), other = place_of(&finding->other);
    taker->take(taker->context, &(ptxvm_finding){check_kind_name(finding->kind), finding->message, &place,
                                                 finding->has_other ? &other : NULL, finding->space, finding->variable,
                                                 finding->address, finding->is_fault,
                                                 !finding->spans_tasks && place.kernel, finding->position});
}

static void put_place(json_object *object, const ptxvm_place *place) {
    json_put_source(object, place->source_file, place->source_line);
    if (!place->kernel)
        return;
    json_put_text(object, "kernel", place->kernel);
    json_put_text(object, "function", place->function);
    json_put_text(object, "file", place->ptx_file);
    json_put_count(object, "line", place->line);
    json_put_triple(object, "block", place->block.x, place->block.y, place->block.z);
    json_put_triple(object, "thread", place->thread.x, place->thread.y, place->thread.z);
    json_put_count(object, "launch", place->launch);
}

char *ptxvm_finding_json(const ptxvm_finding *finding) {
    json_object *object = json_object_new_object();
    json_put_text(object, "kind", finding->kind);
    put_place(object, finding->place);
    if (finding->other) {
        json_object *other = json_object_new_object();
        put_place(other, finding->other);
        json_object_object_add(object, "other", other);
    }
    if (finding->space) {
        json_put_text(object, "space", finding->space);
        json_put_count(object, "address", finding->address);
    }
    if (finding->variable)
        json_put_text(object, "variable", finding->variable);
    json_put_text(object, "message", finding->message);
    return json_finish(object);
}

static void say(const ptxvm_options *options, const char *prefix, const char *text) {
    char *line = NULL;
    int length = options->output ? asprintf(&line, "%s%s\n", prefix, text) : -1;
    if (length < 0)
        return;
    options->output(options->output_context, PTXVM_NOTICE, line, (size_t)length);
    free(line);
}

/* One write, so that the lines of several processes do not mix. */
static bool report_add(int report, const ptxvm_finding *finding) {
    char *json = ptxvm_finding_json(finding);
    size_t length = json ? strlen(json) : 0;
    bool is_written = json && writev(report, (struct iovec[]){{json, length}, {"\n", 1}}, 2) == (ssize_t)length + 1;
    free(json);
    return is_written;
}

static void publish(void *context, const ptxvm_finding *finding) {
    Observers *observers = context;
    const ptxvm_options *options = &observers->options;
    observers->finding_count++;
    if (options->take_finding)
        options->take_finding(options->finding_context, finding);
    else if (!finding->is_fault)
        say(options, "", finding->message);
    if (observers->report >= 0 && !report_add(observers->report, finding))
        say(options, "warning: a finding could not be added to the report ", options->report);
}

void findings_announce(void *context, const Finding *finding) {
    hand_over(&(Taker){publish, context}, finding);
}

void ptxvm_options_on_finding(ptxvm_options *options, ptxvm_finding_fn *take, void *context) {
    options->take_finding = take;
    options->finding_context = context;
}

size_t ptxvm_device_finding_count(ptxvm_device *device) {
    return device->observers ? device->observers->finding_count : 0;
}

void ptxvm_device_visit_findings(ptxvm_device *device, ptxvm_finding_fn *take, void *context) {
    Inspector *inspector = device->machine.inspector;
    for (size_t i = 0; inspector && inspector_show(inspector, i, hand_over, &(Taker){take, context});)
        i++;
}

typedef struct Creditor {
    ptxvm_owed_fn *is_owed;
    void *context;
} Creditor;

static bool ask_creditor(void *context, const Allocation *allocation) {
    const Creditor *creditor = context;
    return creditor->is_owed && creditor->is_owed(creditor->context, allocation->user);
}

void ptxvm_device_find_leaks(ptxvm_device *device, ptxvm_owed_fn *is_owed, void *context) {
    inspector_find_leaks(&device->machine, ask_creditor, &(Creditor){is_owed, context});
}
