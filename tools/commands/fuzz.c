/* fuzz.c: `ptxvm fuzz`, which looks for a compiler's bugs, or replays one. */
#include "tools/commands/command.h"
#include "tools/fuzz/campaign/campaign.h"
#include "tools/fuzz/campaign/replay.h"

static int features_print(const Generator *generator) {
    for (const Feature *feature = generator->features; feature->name; feature++)
        printf("%-14s %s\n", feature->name, feature->summary);
    return STATUS_OK;
}

static int fuzz_main(Task *task, const CommandLine *line) {
    if (command_line_get(line, "replay"))
        return replay_run(task, line);
    Plan plan;
    if (!plan_read(task, line, NULL, NULL, &plan))
        return task->status;
    if (!bench_allows(&plan.bench, "list"))
        return features_print(plan.bench.generator);
    if (!plan.out || !*plan.out) {
        task_record(task, STATUS_USAGE, "no --out was given; it names the folder for the findings");
        return task->status;
    }
    return campaign_run(task, &plan);
}

const Command fuzz_command = {
    .name = "fuzz",
    .operands = "--compiler COMMAND --out DIR [OPTION...]",
    .summary = "find a compiler's bugs, and reduce them to reports",
    .details = "A case is one compiler call, with many tests. With no limit, a campaign runs until Ctrl-C.\n"
               "Each distinct finding is a folder in DIR/findings, with the reduced case and a README.\n"
               "The last line is 'N cases, M findings', and the status is 4 if there are any.\n",
    .examples = "  ptxvm fuzz --compiler llc-19 --out campaign --seconds 60\n"
                "  ptxvm fuzz --compiler 'clang-19 -O3' --out campaign --shard 3/16\n"
                "  ptxvm fuzz --compiler 'my-llc {in} -o {out}' --lang ll --out campaign --without bfloat,i128\n"
                "  ptxvm fuzz --compiler build/bin/llc --replay campaign/findings/NAME\n",
    .options = (const OptionGroup *const[]){&plan_options, NULL},
    .operand_rule = OPERANDS_ONLY,
    .run = fuzz_main,
};
