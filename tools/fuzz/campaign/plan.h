/* plan.h: what the user asked of a campaign, checked. */
#pragma once

#include "tools/fuzz/generator.h"
#include "tools/support/options.h"

#define UNLIMITED UINT64_MAX

typedef struct Plan {
    Bench bench; /* what all jobs' benches have in common */
    const char *out;
    const char *supply; /* --generator or --corpus, or "" */
    const char **known; /* ends with NULL */
    uint64_t seconds, cases, jobs;
    uint64_t shard, shard_count; /* it runs the cases whose number leaves that remainder */
} Plan;

extern const OptionGroup plan_options;

/* `subject` and `language` stand in for --compiler and --lang, and may be NULL. */
bool plan_read(Task *task, const CommandLine *line, const char *subject, const char *language, Plan *plan);

/* Gives a copy of the plan's bench its device and its generator's state. Call bench_close if this succeeds. */
bool bench_open(Task *task, Bench *bench);
void bench_close(Bench *bench);
