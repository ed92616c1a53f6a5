#include "tools/diff/explore.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/diff/account.h"
#include "tools/launch/device.h"
#include "tools/launch/findings.h"
#include "tools/report/json.h"
#include "tools/support/text.h"

const OptionGroup explore_options = {
    "Schedules",
    (const Option[]){
        {"explore", "N", "try N seeds, from --seed or 0, and name two whose results differ"},
        {0},
    },
};

typedef struct Exploration {
    Launch origin; /* never run: it holds the source or the capture */
    Side sides[2]; /* the first seed's, and the latest's */
    Task latest;   /* owns the second side */
    Parting parting;
    Tolerance tolerance;
    uint64_t first_seed, count, tried;
} Exploration;

static bool exploration_plan(Task *task, const CommandLine *line, Exploration *exploration) {
    const char *count = command_line_get(line, "explore");
    if (!count_parse(task, count, UINT32_MAX, &exploration->count) || exploration->count < 2)
        return task_fail(task, STATUS_USAGE, "--explore takes a number of schedules, at least 2, not '%s'", count);
    if (command_line_get(line, "save") || command_line_get(line, "expect"))
        return task_fail(task, STATUS_USAGE,
                         "--explore compares runs with one another, so it takes no --save or --expect");
    if (!outcome_read_tolerance(task, line, &exploration->tolerance) ||
        !launch_prepare(task, line, NULL, NULL, &exploration->origin))
        return false;
    const char *seed = device_seed(&exploration->origin.line);
    return !seed || count_parse(task, seed, UINT64_MAX, &exploration->first_seed);
}

static Status exploration_try(Task *task, Exploration *exploration, Side *side) {
    uint64_t seed = exploration->first_seed + exploration->tried++;
    if (!side_run_again(task, &exploration->origin, task_format(task, "%" PRIu64, seed), side))
        return task->status;
    if (!side_is_clean(side))
        return side->fault ? STATUS_FAULT : STATUS_MISMATCH;
    if (side == exploration->sides)
        return STATUS_OK;
    if (!parting_find(task, exploration->sides, exploration->tolerance, &exploration->parting))
        return task->status;
    return parting_exists(&exploration->parting) ? STATUS_MISMATCH : STATUS_OK;
}

static Status exploration_perform(Task *task, const CommandLine *line, Exploration *exploration) {
    if (!exploration_plan(task, line, exploration))
        return task->status;
    Status status = exploration_try(task, exploration, &exploration->sides[0]);
    while (status == STATUS_OK && exploration->tried < exploration->count) {
        side_close(&exploration->sides[1]);
        task_close(&exploration->latest);
        exploration->latest = task_open();
        status = exploration_try(&exploration->latest, exploration, &exploration->sides[1]);
    }
    if (exploration->latest.problem)
        task_record(task, status, "%s", exploration->latest.problem);
    return status;
}

static void exploration_print(const Exploration *exploration, Status status) {
    const Side *sides = exploration->sides, *latest = &sides[exploration->tried > 1];
    if (status == STATUS_OK) {
        printf("all %" PRIu64 " schedules give the same results\n", exploration->tried);
    } else if (!side_is_clean(latest)) {
        if (latest != sides)
            printf("%s and %s differ: only the first runs clean\n", sides[0].title, latest->title);
        side_explain_trouble(latest);
    } else {
        printf("%s and %s give different results; --seed repeats either\n", sides[0].title, sides[1].title);
        account_print(sides, &exploration->parting);
    }
}

static json_object *json_of_exploration(Task *task, const Exploration *exploration, Status status) {
    json_object *report =
        account_create(task, status, exploration->sides, 1 + (exploration->tried > 1), &exploration->parting);
    json_add_count(report, "schedules", exploration->tried);
    if (status != STATUS_OK && !task->problem) {
        json_object *seeds = json_add_array(report, "seeds");
        json_object_array_add(seeds, json_object_new_uint64(exploration->first_seed));
        if (exploration->tried > 1)
            json_object_array_add(seeds, json_object_new_uint64(exploration->first_seed + exploration->tried - 1));
    }
    return report;
}

Status explore_main(Task *task, const CommandLine *line) {
    Exploration exploration = {.latest = task_open()};
    Status status = exploration_perform(task, line, &exploration);
    if (command_line_get(line, "json"))
        status = json_print(task, stdout, json_of_exploration(task, &exploration, status)) ? status : task->status;
    else if (!task->problem)
        exploration_print(&exploration, status);
    side_close(&exploration.sides[1]);
    side_close(&exploration.sides[0]);
    launch_close(&exploration.origin);
    task_close(&exploration.latest);
    return status;
}
