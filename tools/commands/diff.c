/* diff.c: `ptxvm diff`, which runs two builds of a kernel and shows where they part, to a person or as JSON. */
#include "tools/commands/command.h"
#include "tools/diff/account.h"
#include "tools/launch/device.h"
#include "tools/launch/source.h"
#include "tools/report/json.h"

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
    side_explain_trouble(&diff->sides[0]);
    side_explain_trouble(&diff->sides[1]);
    if (!side_is_clean(&diff->sides[0]) || !side_is_clean(&diff->sides[1]))
        return STATUS_FAULT;
    if (!parting_find(task, diff->sides, tolerance, &diff->parting))
        return task->status;
    return parting_exists(&diff->parting) ? STATUS_MISMATCH : STATUS_OK;
}

static int diff_main(Task *task, const CommandLine *line) {
    Diff diff = {0};
    Status status = diff_perform(task, line, &diff);
    if (command_line_get(line, "json"))
        status = json_print(task, stdout, account_create(task, status, diff.sides, 2, &diff.parting)) ? status
                                                                                                      : task->status;
    else if (status == STATUS_MISMATCH)
        account_print(diff.sides, &diff.parting);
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
        "The status is 4 only if both sides run clean and differ, and 3 if either faults, hangs or trips a checker.\n",
    .examples = "  ptxvm diff O0.ptx O3.ptx --block 64 f32:64=random f32:64\n"
                "  ptxvm diff O0.ptx O3.ptx --max-steps 1000000 --rtol 1e-6 @in.npy f32:64\n",
    .options = (const OptionGroup *const[]){&launch_options, &diff_options, &device_options, NULL},
    .run = diff_main,
};
