#include "tools/fuzz/campaign/plan.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

#include "tools/fuzz/campaign/supply.h"
#include "tools/fuzz/cuda/cuda.h"
#include "tools/fuzz/kit/words.h"
#include "tools/fuzz/llvm/llvm.h"
#include "tools/fuzz/ptx/ptx.h"
#include "tools/support/folder.h"
#include "tools/support/near_miss.h"
#include "tools/support/text.h"
#include "tools/values/value.h"

enum { MOST_JOBS = 1024, MOST_SHARDS = 1 << 24, LONGEST_TIMEOUT = 86400 };

static const char STEP_LIMIT[] = "20000000";

static const Generator *const generators[] = {&llvm_generator, &cuda_generator, &ptx_generator};

const OptionGroup plan_options = {
    "Campaign",
    (const Option[]){
        {"compiler", "COMMAND", "llc, clang or nvcc, with flags; self; driver; or a command with {in} and {out}"},
        {"out", "DIR", "the campaign's folder; a campaign that is there goes on"},
        {"seconds", "N", "start no case after this long"},
        {"cases", "N", "stop when the shard has this many, counting earlier runs"},
        {"seed", "N", "chooses the cases; by default, 0"},
        {"jobs", "N", "cases at once; by default, the cores that ptxvm may use"},
        {"shard", "I/N", "run every Nth case; I counts from 0 or from 1"},
        {"lang", "ll|cu", "what a command with {in} and {out} compiles"},
        {"timeout", "N", "seconds after which the compiler has hung; 10 for ll, 40 for cu"},
        {"generator", "COMMAND", "makes each case, given {seed} and {out}"},
        {"corpus", "DIR", "takes the cases from its files"},
        {"against", "COMMAND", "a compiler whose results are the reference"},
        {"without", "FEATURE,...", "leave these out of the cases; 'list' shows them"},
        {"known", "DIR", "do not report the findings of this campaign again"},
        {"replay", "FINDING", "judge one finding's case again"},
        {0},
    },
};

static bool count_read(Task *task, const CommandLine *line, const char *name, uint64_t least, uint64_t most,
                       uint64_t *count) {
    const char *text = command_line_get(line, name);
    if (!text || (count_parse(task, text, most, count) && *count >= least))
        return true;
    return task_fail(task, STATUS_USAGE, "--%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", name,
                     least, most, text);
}

static bool shard_read(Task *task, const CommandLine *line, Plan *plan) {
    const char *text = command_line_get(line, "shard"), *slash = text ? strchr(text, '/') : NULL;
    if (!text)
        return true;
    if (!slash || !count_parse(task, slash + 1, MOST_SHARDS, &plan->shard_count) || plan->shard_count == 0 ||
        !count_parse(task, task_copy(task, text, slash - text), plan->shard_count, &plan->shard))
        return task_fail(task, STATUS_USAGE, "--shard takes I/N, with I from 0 to N-1 or from 1 to N, not '%s'", text);
    plan->shard %= plan->shard_count;
    return true;
}

static uint64_t cores_count(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

/* The values of every use of an option, ending with NULL. */
static const char **values_read(Task *task, const CommandLine *line, const char *name) {
    const char **values = task_alloc(task, line->option_count + 1, sizeof *values);
    for (size_t i = 0, count = 0; i < line->option_count; i++)
        if (text_equals(line->options[i].option->name, name))
            values[count++] = line->options[i].text;
    return values;
}

static bool feature_check(Task *task, const Generator *generator, const char *name) {
    NearMiss near_miss = {.typed = name};
    const char *names = NULL;
    for (const Feature *feature = generator->features; feature && feature->name; feature++) {
        if (text_equals(feature->name, name))
            return true;
        near_miss_offer(&near_miss, feature->name);
        names = task_join(task, names, feature->name);
    }
    if (!names)
        return task_fail(task, STATUS_USAGE, "--without does not apply to cases from --generator or --corpus");
    return text_equals(name, "list") || (generator->has_operation && generator->has_operation(name)) ||
           task_fail(task, STATUS_USAGE, "'%s' is not a feature of %s cases%s\nThe features are: %s", name,
                     generator->language, near_miss_text(task, &near_miss, ""), names);
}

static bool features_read(Task *task, const CommandLine *line, Bench *bench) {
    const char *names = "";
    for (const char **value = values_read(task, line, "without"); *value; value++)
        names = task_format(task, "%s,%s", names, *value);
    bench->without = (const char *const *)words_list(task, names, ", ");
    for (const char *const *name = bench->without; *name; name++)
        if (!feature_check(task, bench->generator, *name))
            return false;
    return true;
}

static bool compiler_read(Task *task, const CommandLine *line, const char *command, const char *language,
                          const Compiler **result) {
    Compiler *compiler = task_alloc(task, 1, sizeof *compiler);
    uint64_t timeout = 0;
    if (!count_read(task, line, "timeout", 1, LONGEST_TIMEOUT, &timeout) ||
        !compiler_open(task, command, language, compiler))
        return false;
    if (timeout)
        compiler->time_limit = (double)timeout;
    *result = compiler;
    return true;
}

static bool subject_read(Task *task, const CommandLine *line, const char *language, Bench *bench) {
    const char *against = command_line_get(line, "against");
    if (!bench->subject)
        return task_fail(task, STATUS_USAGE, "no --compiler was given; --help shows examples");
    if (text_equals(bench->subject, "self") || text_equals(bench->subject, "driver")) {
        if (against || (language && !text_equals(language, "ptx")))
            return task_fail(task, STATUS_USAGE, "%s compares runs of PTX, and takes no --against or --lang",
                             bench->subject);
        language = "ptx";
    } else {
        if (!compiler_read(task, line, bench->subject, language, &bench->compiler))
            return false;
        language = bench->compiler->language;
        bench->version = bench->compiler->version;
        if (against && !compiler_read(task, line, against, language, &bench->against))
            return task_blame(task, "--against");
    }
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (text_equals(generators[i]->language, language))
            bench->generator = generators[i];
    return true;
}

static bool supply_read(Task *task, const CommandLine *line, Plan *plan) {
    const char *command = command_line_get(line, "generator"), *corpus = command_line_get(line, "corpus");
    if (command && corpus)
        return task_fail(task, STATUS_USAGE, "the cases come from --generator or from --corpus, not from both");
    return (!command && !corpus) || command_line_get(line, "replay") || supply_install(task, command, corpus, plan);
}

bool plan_read(Task *task, const CommandLine *line, const char *subject, const char *language, Plan *plan) {
    const char *typed_subject = command_line_get(line, "compiler"), *typed_language = command_line_get(line, "lang");
    *plan = (Plan){.bench.subject = typed_subject ? typed_subject : subject,
                   .out = command_line_get(line, "out"),
                   .supply = "",
                   .known = values_read(task, line, "known"),
                   .seconds = UNLIMITED,
                   .cases = UNLIMITED,
                   .jobs = cores_count(),
                   .shard_count = 1};
    if (line->operand_count > 0)
        return task_fail(task, STATUS_USAGE, "unexpected '%s'; put a compiler with its flags in quotation marks",
                         line->operands[0].text);
    setenv("LLVM_DISABLE_SYMBOLIZATION", "1", false); /* naming the frames of a crash takes seconds */
    return count_read(task, line, "seconds", 0, UINT32_MAX, &plan->seconds) &&
           count_read(task, line, "cases", 0, UINT32_MAX, &plan->cases) &&
           count_read(task, line, "seed", 0, UINT64_MAX, &plan->bench.seed) &&
           count_read(task, line, "jobs", 1, MOST_JOBS, &plan->jobs) && shard_read(task, line, plan) &&
           subject_read(task, line, typed_language ? typed_language : language, &plan->bench) &&
           supply_read(task, line, plan) && features_read(task, line, &plan->bench);
}

static bool device_create(Task *task, ptxvm_device **device) {
    ptxvm_options *options = ptxvm_options_create();
    if (!options)
        return task_fail(task, STATUS_REJECTED, "out of memory");
    bool is_made = task_check(task, ptxvm_options_set(options, "threads", "1")) &&
                   task_check(task, ptxvm_options_set(options, "max-steps", STEP_LIMIT)) &&
                   task_check(task, ptxvm_device_create(options, device));
    ptxvm_options_destroy(options);
    return is_made;
}

bool bench_open(Task *task, Bench *bench) {
    if (!folder_make(task, bench->scratch) || !device_create(task, &bench->device))
        return false;
    if (!bench->generator->open || bench->generator->open(task, bench))
        return true;
    ptxvm_device_destroy(bench->device);
    return false;
}

void bench_close(Bench *bench) {
    if (bench->generator->close)
        bench->generator->close(bench);
    ptxvm_device_destroy(bench->device);
}
