#include "tools/launch/findings.h"

#include <stdlib.h>

#include "tools/launch/device.h"
#include "tools/report/json.h"
#include "tools/support/child.h"
#include "tools/support/process.h"
#include "tools/support/text.h"

size_t findings_settle(const Launch *launch, bool has_faulted) {
    if (!has_faulted && !launch->capture) /* a later launch of its program may free the blocks */
        ptxvm_device_find_leaks(launch->device, NULL, NULL);
    return ptxvm_device_finding_count(launch->device);
}

static const char *debug_command_spell(Task *task, const CommandLine *typed) {
    const char *kinds = command_line_get(typed, "check");
    const char *command =
        task_format(task, "ptxvm debug --check %s%s%s", kinds ? kinds : "all",
                    options_spell(task, typed, &launch_options), options_spell(task, typed, &device_options));
    for (const Word *word = typed->operands; word < typed->operands + typed->operand_count; word++)
        command = task_format(task, "%s %s", command, shell_quote(task, word->text));
    return typed->program ? task_format(task, "%s -- %s", command, words_quote(task, typed->program)) : command;
}

static void stop_count(void *count, const ptxvm_finding *finding) {
    *(size_t *)count += finding->is_in_launch;
}

void findings_sum_up(Task *task, const CommandLine *typed, const Launch *launch) {
    size_t count = ptxvm_device_finding_count(launch->device), stops = 0;
    ptxvm_device_visit_findings(launch->device, stop_count, &stops);
    if (stops)
        fprintf(stderr, "ptxvm: %zu finding%s; 'continue' stops at %s in: %s\n", count, plural(count),
                stops < count ? "all but leaks"
                : count == 1  ? "it"
                              : "each",
                debug_command_spell(task, typed));
    else if (count)
        fprintf(stderr, "ptxvm: %zu finding%s\n", count, plural(count));
}

static void finding_append(void *list, const ptxvm_finding *finding) {
    char *text = ptxvm_finding_json(finding);
    json_object_array_add(list, text ? json_tokener_parse(text) : NULL);
    free(text);
}

void findings_add_json(json_object *report, const Launch *launch) {
    if (ptxvm_device_describe(launch->device)->is_checked)
        ptxvm_device_visit_findings(launch->device, finding_append, json_add_array(report, "findings"));
}
