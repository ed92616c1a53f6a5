/* diff.c: `ptxvm diff`, which runs two builds of a kernel and shows where they part, to a person or as JSON. */
#include <inttypes.h>

#include "tools/commands/command.h"
#include "tools/diff/parting.h"
#include "tools/launch/device.h"
#include "tools/launch/source.h"
#include "tools/report/json.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

typedef struct Diff {
    Side sides[2];
    Parting parting;
} Diff;

/* Both sides get one launch: the user's words, then the defaults of the first file, then those of the second. */
static bool sides_run(Task *task, const CommandLine *typed, Side sides[2]) {
    if (typed->operand_count < 2 || typed->program)
        return task_fail(task, STATUS_USAGE, "diff takes two PTX files, and then the ARGs; --help shows examples");
    CommandLine line = *typed;
    line.operands += 2;
    line.operand_count -= 2;
    for (int i = 0; i < 2; i++)
        if (!source_read(task, typed->operands[i].text, typed, &sides[i].source) ||
            !launch_apply_defaults(task, &sides[i].source, &line))
            return false;
    for (int i = 0; i < 2; i++)
        if (!side_run(task, &line, &sides[i]))
            return task->status == STATUS_USAGE ? task_blame(task, "%s", sides[i].source.path) : false;
    return true;
}

static Status diff_perform(Task *task, const CommandLine *line, Diff *diff) {
    Tolerance tolerance = {0};
    if (!outcome_read_tolerance(task, line, &tolerance) || !sides_run(task, line, diff->sides))
        return task->status;
    for (const Side *side = diff->sides; side < diff->sides + 2; side++) {
        if (side->fault) {
            terminal_print(stderr, STYLE_ERROR, "%s did not run clean, so nothing is compared:\n", side->source.path);
            fprintf(stderr, "%s\n", side->fault->message);
        }
    }
    if (diff->sides[0].fault || diff->sides[1].fault)
        return STATUS_FAULT;
    if (!parting_find(task, diff->sides, tolerance, &diff->parting))
        return task->status;
    return parting_exists(&diff->parting) ? STATUS_MISMATCH : STATUS_OK;
}

static void element_print(const Side *side, const Array *array, size_t element, const Store *store) {
    terminal_print(stdout, STYLE_BOLD, "%s", side->source.path);
    printf(": %s (0x%0*" PRIx64 "), ", array_format(array, element).text, 2 * (int)array->type->size,
           array_get(array, element));
    if (store->text) {
        printf("stored by thread (%u,%u,%u) of block (%u,%u,%u)\n", store->thread.x, store->thread.y, store->thread.z,
               store->block.x, store->block.y, store->block.z);
        printf("    %s:%u: %s\n", side->source.path, store->line, store->text);
    } else {
        puts("never stored");
    }
    if (store->source_file)
        printf("    from %s:%u\n", store->source_file, store->source_line);
    if (!store->is_repeatable)
        terminal_print(stdout, STYLE_WARNING, "    another schedule gives another value, so the kernel has a race\n");
}

static void parting_print(const Side sides[2], const Parting *parting) {
    const Buffer *buffer = parting->buffers[0];
    if (buffer)
        printf("%s differs in %zu of %zu element%s, first at %s[%zu]\n", buffer->name, parting->count,
               buffer->array.count, plural(buffer->array.count), buffer->name, parting->element);
    else
        printf("the printed text differs, first in line %zu\n", parting->printed_line);
    for (int i = 0; i < 2; i++) {
        if (buffer)
            element_print(&sides[i], &parting->buffers[i]->array, parting->element, &parting->stores[i]);
        else
            printf("%s: %s\n", sides[i].source.path,
                   parting->printed_texts[i] ? parting->printed_texts[i] : "(no more)");
    }
}

static json_object *json_of_store(Task *task, const Store *store) {
    if (!store->text)
        return NULL;
    json_object *object = json_object_new_object();
    json_add_count(object, "line", store->line);
    json_add_text(task, object, "text", store->text);
    json_object_object_add(object, "block", json_of_dimensions(store->block));
    json_object_object_add(object, "thread", json_of_dimensions(store->thread));
    if (store->source_file)
        json_add_source(task, object, store->source_file, store->source_line);
    return object;
}

static json_object *json_of_side(Task *task, const Diff *diff, int index) {
    const Side *side = &diff->sides[index];
    const Buffer *buffer = diff->parting.buffers[index];
    json_object *object = json_object_new_object();
    json_add_text(task, object, "file", side->source.path);
    json_add_text(task, object, "stdout", side->printed);
    if (side->fault)
        json_object_object_add(object, "fault", json_of_fault(task, side->fault));
    if (buffer) {
        json_object_object_add(object, "value",
                               json_of_value(buffer->array.type, array_get(&buffer->array, diff->parting.element)));
        json_object_object_add(object, "store", json_of_store(task, &diff->parting.stores[index]));
    }
    return object;
}

static json_object *json_of_diff(Task *task, const Diff *diff, Status status) {
    json_object *report = json_object_new_object();
    json_add_text(task, report, "status", json_status_name(status));
    if (task->problem) {
        json_add_text(task, report, "error", task->problem);
        return report;
    }
    if (diff->parting.buffers[0]) {
        json_add_text(task, report, "buffer", diff->parting.buffers[0]->name);
        json_add_count(report, "element", diff->parting.element);
        json_add_count(report, "count", diff->parting.count);
    }
    json_object *sides = json_object_new_array();
    for (int i = 0; i < 2; i++)
        json_object_array_add(sides, json_of_side(task, diff, i));
    json_object_object_add(report, "sides", sides);
    return report;
}

static int diff_main(Task *task, const CommandLine *line) {
    Diff diff = {0};
    Status status = diff_perform(task, line, &diff);
    if (command_line_get(line, "json"))
        status = json_print(task, stdout, json_of_diff(task, &diff, status)) ? status : task->status;
    else if (status == STATUS_MISMATCH)
        parting_print(diff.sides, &diff.parting);
    else if (status == STATUS_OK)
        puts("the outputs are the same");
    for (int i = 0; i < 2; i++)
        side_close(&diff.sides[i]);
    return status;
}

static const OptionGroup diff_options = {
    "Results",
    (const Option[]){
        {"rtol", "R", "elements a and b agree if |b - a| <= A + R * |a|"},
        {"atol", "A", "with neither, they agree if their bits do, or both are NaN"},
        {"json", NULL, "print one JSON object"},
        {0},
    },
};

const Command diff_command = {
    .name = "diff",
    .operands = "A.ptx B.ptx [OPTION...] [ARG...]",
    .summary = "run two builds of a kernel and show where they part",
    .details =
        "The ARGs are those of 'ptxvm run'. It shows the first output that differs, and the store that wrote it.\n"
        "The status is 4 only if both sides run clean and differ, and 3 if either faults or hangs.\n",
    .examples = "  ptxvm diff O0.ptx O3.ptx --block 64 f32:64=random f32:64\n"
                "  ptxvm diff O0.ptx O3.ptx --max-steps 1000000 --rtol 1e-6 @in.npy f32:64\n",
    .options = (const OptionGroup *const[]){&launch_options, &diff_options, &device_options, NULL},
    .run = diff_main,
};
