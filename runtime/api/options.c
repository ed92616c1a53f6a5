#include "runtime/api/api.h"
#include "vm/check/inspector.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024, LEAST_MEMORY = 1 << 20 };
#define MOST_MEMORY (UINT64_C(1) << 40)

ptxvm_options options_default(void) {
    return (ptxvm_options){.settings = {.level = cpu_best_level(),
                                        .multiprocessors = MULTIPROCESSORS,
                                        .memory_size = DEVICE_MEMORY_BYTES}};
}

ptxvm_options *ptxvm_options_create(void) {
    ptxvm_options *options = malloc(sizeof *options);
    if (options)
        *options = options_default();
    return options;
}

void ptxvm_options_destroy(ptxvm_options *options) {
    free(options);
}

void ptxvm_options_set_output(ptxvm_options *options, ptxvm_output_fn *output, void *context) {
    options->output = output;
    options->output_context = context;
}

/* `label` is what the user called the option. Each setter changes nothing if it fails. */
typedef ptxvm_error *Setter(ptxvm_options *options, const char *label, const char *value);

static ptxvm_error *read_number(const char *label, const char *value, uint64_t least, uint64_t most, uint64_t *number) {
    char *end = NULL;
    errno = 0;
    uint64_t parsed = strtoull(value, &end, strncmp(value, "0x", 2) == 0 ? 16 : 10);
    if (!isdigit((unsigned char)*value) || *end || errno || parsed < least || parsed > most)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                         label, least, most, value);
    *number = parsed;
    return NULL;
}

static ptxvm_error *read_choice(const char *label, const char *value, const char *off, const char *on, bool *is_on) {
    if (strcmp(value, off) != 0 && strcmp(value, on) != 0)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s must be %s or %s, not '%s'", label, off, on, value);
    *is_on = strcmp(value, on) == 0;
    return NULL;
}

static ptxvm_error *set_threads(ptxvm_options *options, const char *label, const char *value) {
    uint64_t threads = options->settings.threads;
    ptxvm_error *error = read_number(label, value, 1, MOST_THREADS, &threads);
    options->settings.threads = (uint32_t)threads;
    return error;
}

static ptxvm_error *set_cpu(ptxvm_options *options, const char *label, const char *value) {
    CpuLevel level = CPU_BASELINE;
    while (level < CPU_LEVEL_COUNT && strcmp(value, cpu_level_name(level)) != 0)
        level++;
    if (level == CPU_LEVEL_COUNT)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s must be baseline, avx2 or avx512, not '%s'", label, value);
    if (level > cpu_best_level())
        return error_new(PTXVM_UNSUPPORTED, "%s is %s, but the best that this CPU has is %s", label, value,
                         cpu_level_name(cpu_best_level()));
    options->settings.level = level;
    return NULL;
}

static ptxvm_error *set_seed(ptxvm_options *options, const char *label, const char *value) {
    ptxvm_error *error = read_number(label, value, 0, UINT64_MAX, &options->settings.seed);
    options->settings.is_seeded |= !error;
    return error;
}

static ptxvm_error *set_model(ptxvm_options *options, const char *label, const char *value) {
    return read_choice(label, value, "its", "lockstep", &options->settings.is_lockstep);
}

static ptxvm_error *set_max_steps(ptxvm_options *options, const char *label, const char *value) {
    return read_number(label, value, 1, INT64_MAX, &options->settings.max_steps);
}

static ptxvm_error *set_lenient(ptxvm_options *options, const char *label, const char *value) {
    return read_choice(label, value, "0", "1", &options->settings.is_lenient);
}

static ptxvm_error *set_lowering(ptxvm_options *options, const char *label, const char *value) {
    return read_choice(label, value, "fast", "plain", &options->settings.is_plain);
}

static ptxvm_error *set_multiprocessors(ptxvm_options *options, const char *label, const char *value) {
    return read_number(label, value, 1, MULTIPROCESSORS, &options->settings.multiprocessors);
}

static ptxvm_error *set_memory(ptxvm_options *options, const char *label, const char *value) {
    static const char UNITS[] = "KMG";
    char *end = NULL;
    uint64_t count = strtoull(value, &end, 10);
    const char *unit = *end ? strchr(UNITS, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - UNITS + 1) : 0;
    bool is_spelt_well = unit ? !end[1] || !strcasecmp(end + 1, "B") || !strcasecmp(end + 1, "iB") : !*end;
    if (!isdigit((unsigned char)*value) || !is_spelt_well || count > MOST_MEMORY >> shift ||
        count << shift < LEAST_MEMORY)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s must be a size from 1M to 1024G, such as 512M or 10G, not '%s'",
                         label, value);
    options->settings.memory_size = count << shift;
    return NULL;
}

static ptxvm_error *set_report_after(ptxvm_options *options, const char *label, const char *value) {
    return read_number(label, value, 0, UINT32_MAX, &options->settings.report_after);
}

/* 0 for a word that names none. */
static uint32_t checks_named(const char *word, size_t length) {
    for (CheckKind kind = 0; kind <= CHECK_KIND_COUNT; kind++) {
        const char *name = kind < CHECK_KIND_COUNT ? check_kind_name(kind) : "all";
        if (strlen(name) == length && strncmp(word, name, length) == 0)
            return kind < CHECK_KIND_COUNT ? 1U << kind : ALL_CHECKS;
    }
    return 0;
}

static ptxvm_error *set_check(ptxvm_options *options, const char *label, const char *value) {
    uint32_t checks = 0;
    for (const char *word = value, *end = value; end == value || *end; word = end + 1) {
        end = strchrnul(word, ',');
        uint32_t named = checks_named(word, (size_t)(end - word));
        if (!named)
            return error_new(PTXVM_INVALID_ARGUMENT,
                             "%s must be all, or a list such as race,barrier from out-of-bounds, misaligned, "
                             "use-after-free, uninitialized, race, barrier and leak; there is no '%.*s'",
                             label, (int)(end - word), word);
        checks |= named;
    }
    options->settings.checks = checks;
    return NULL;
}

static ptxvm_error *set_report(ptxvm_options *options, const char *label, const char *value) {
    if (!*value || strlen(value) >= sizeof options->report)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s must be a file's path", label);
    memcpy(options->report, value, strlen(value) + 1);
    return NULL;
}

static ptxvm_error *set_profile(ptxvm_options *options, const char *label, const char *value) {
    return read_choice(label, value, "0", "1", &options->settings.is_profiled);
}

static const struct Option {
    const char *name, *variable;
    Setter *set;
} OPTIONS[] = {
    {"threads", "PTXVM_THREADS", set_threads},
    {"cpu", "PTXVM_CPU", set_cpu},
    {"seed", "PTXVM_SEED", set_seed},
    {"model", "PTXVM_MODEL", set_model},
    {"max-steps", "PTXVM_MAX_STEPS", set_max_steps},
    {"lenient", "PTXVM_LENIENT", set_lenient},
    {"lowering", "PTXVM_LOWERING", set_lowering},
    {"multiprocessors", "PTXVM_MULTIPROCESSORS", set_multiprocessors},
    {"memory", "PTXVM_MEMORY", set_memory},
    {"report-after", "PTXVM_REPORT_AFTER", set_report_after},
    {"check", "PTXVM_CHECK", set_check},
    {"report", "PTXVM_REPORT", set_report},
    {"profile", "PTXVM_PROFILE", set_profile},
};

enum { OPTION_COUNT = sizeof OPTIONS / sizeof *OPTIONS };

ptxvm_error *ptxvm_options_set(ptxvm_options *options, const char *name, const char *value) {
    for (const struct Option *option = OPTIONS; option < OPTIONS + OPTION_COUNT; option++)
        if (strcmp(option->name, name) == 0)
            return option->set(options, name, value);
    return error_new(PTXVM_NOT_FOUND, "there is no option '%s'", name);
}

ptxvm_error *ptxvm_options_read_environment(ptxvm_options *options) {
    ptxvm_error *error = NULL;
    for (const struct Option *option = OPTIONS; !error && option < OPTIONS + OPTION_COUNT; option++) {
        const char *value = getenv(option->variable);
        if (value && *value)
            error = option->set(options, option->variable, value);
    }
    return error;
}
