#include "tools/fuzz/campaign/judge.h"

#include <ctype.h>

#include "tools/fuzz/campaign/coverage.h"
#include "tools/fuzz/kit/words.h"
#include "tools/support/draft.h"
#include "tools/support/text.h"

enum { BUILDS_FOR_A_BATCH = 40, HANG_PENALTY = 4, HURRY_FACTOR = 8, SYMPTOM_WORDS = 12 };

/* The search for the tests of a batch that stop the compiler. */
typedef struct Inquiry {
    const Bench *bench;
    const Batch *batch;
    Verdict *verdicts;
    unsigned builds_left;
    bool is_hurried;
} Inquiry;

bool bench_allows(const Bench *bench, const char *feature) {
    for (const char *const *name = bench->without; *name; name++)
        if (text_equals(*name, feature))
            return false;
    return true;
}

void bench_cover(const Bench *bench, const char *ptx) {
    coverage_count(bench->coverage, ptx, false);
}

const Bench *bench_hurry(Task *task, const Bench *bench) {
    if (!bench->compiler)
        return bench;
    Bench *hurried = task_alloc(task, 1, sizeof *hurried);
    Compiler *compiler = task_alloc(task, 1, sizeof *compiler);
    *hurried = *bench;
    *compiler = *bench->compiler;
    compiler->time_limit /= HURRY_FACTOR;
    hurried->compiler = compiler;
    return hurried;
}

/* The line without the words that name a type, a symbol, a register, a place or a number. */
static const char *line_generalise(Task *task, const char *line) {
    Draft draft;
    FILE *out = draft_open(&draft);
    size_t count = 0;
    for (char **word = words_list(task, task_copy(task, line, strcspn(line, "<\n")), " \t\r,");
         *word && count < SYMPTOM_WORDS; word++)
        if (!strpbrk(*word, DIGITS "%=\"") && !words_have("nnan ninf nuw nsw exact", *word))
            fprintf(out, "%s%s", count++ ? " " : "", *word);
    return draft_close(task, &draft);
}

static const char *crash_symptom(Task *task, const Process *process) {
    static const char *const marks[] = {"Assertion", "UNREACHABLE", "LLVM ERROR:", "error:", "Running pass"};
    const char *ending = process_succeeded(process) ? "wrote no PTX" : process_describe(task, process);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *line = strstr(process->output, marks[i]);
        if (!line)
            continue;
        for (const char *later; i + 1 == COUNT_OF(marks) && (later = strstr(line + 1, marks[i]));)
            line = later; /* the innermost pass */
        const char *function = strstr(line, " on function");
        return task_format(task, "the compiler %s: %s", ending,
                           line_generalise(task, function ? task_copy(task, line, function - line) : line));
    }
    return task_format(task, "the compiler %s", ending);
}

static Verdict verdict_of_build(Task *task, const Build *build) {
    const Process *process = &build->process;
    if (process->ending == ENDING_TIMED_OUT)
        return (Verdict){KIND_HANG, "the compiler did not finish",
                         task_format(task, "It was stopped after %.0f s.\n%s", process->seconds, process->output)};
    return (Verdict){KIND_CRASH, crash_symptom(task, process), process->output,
                     .is_refusal = process->ending == ENDING_EXITED};
}

static const ptxvm_diagnostic *error_first(const ptxvm_error *error) {
    for (const ptxvm_diagnostic *const *at = error->diagnostics; at && *at; at++)
        if ((*at)->severity == PTXVM_SEVERITY_ERROR)
            return *at;
    return NULL;
}

/* Compiles and loads. Without a module, the verdict says why, and `line` is where the PTX went wrong, or 0. */
static bool module_build(Task *task, const Bench *bench, const char *source, const char *variant, Verdict *verdict,
                         ptxvm_module **module, uint32_t *line) {
    Build build;
    if (!compiler_build(task, bench->compiler, bench->scratch, source, variant, &build))
        return false;
    *verdict = build.ptx ? (Verdict){KIND_PASS, .ptx = build.ptx} : verdict_of_build(task, &build);
    verdict->command = build.command;
    ptxvm_error *error =
        build.ptx ? ptxvm_module_load(bench->device, "case.ptx", build.ptx, strlen(build.ptx), module) : NULL;
    if (!error)
        return true;
    const ptxvm_diagnostic *first = error_first(error);
    verdict->kind = first ? KIND_INVALID_PTX : KIND_VOID;
    if (first) {
        *line = first->line;
        verdict->symptom = task_format(task, "the PTX is invalid: %s", line_generalise(task, first->message));
        verdict->detail = task_format(task, "case.ptx:%u:%u: error: %s\n%s", first->line, first->column, first->message,
                                      first->excerpt);
    }
    ptxvm_error_free(error);
    return true;
}

static void verdict_of_error(Task *task, const ptxvm_error *error, Verdict *verdict) {
    const ptxvm_fault *fault = error->fault;
    bool is_kernel_fault = fault && fault->kind != PTXVM_FAULT_UNSUPPORTED && fault->kind != PTXVM_FAULT_HOST_MEMORY;
    verdict->kind = is_kernel_fault ? KIND_WRONG_CODE : KIND_VOID;
    verdict->detail = task_format(task, "%s", error->message);
    if (is_kernel_fault)
        verdict->symptom = task_format(task, "the kernel faults: %s", ptxvm_fault_kind_name(fault->kind));
}

static void trial_judge(Task *task, const Bench *bench, const ptxvm_module *module, Trial *trial, Verdict *verdict) {
    if (!trial->kernel) {
        verdict->kind = KIND_VOID;
        return;
    }
    verdict->trial = trial;
    if (!trial_fits(ptxvm_module_find_function(module, trial->kernel), trial)) {
        verdict->kind = KIND_INVALID_PTX;
        verdict->symptom = "the PTX has no kernel with the source's name and parameters";
        return;
    }
    ptxvm_error *error = trial_run(task, bench->device, module, trial);
    if (error) {
        verdict_of_error(task, error, verdict);
    } else if ((verdict->detail = trial_mismatch(task, trial))) {
        verdict->kind = KIND_WRONG_CODE;
        verdict->symptom = "the kernel computes a wrong value";
    }
    ptxvm_error_free(error);
}

bool source_judge(Task *task, const Bench *bench, const char *source, const char *variant, const Trial *trial,
                  Verdict *verdict) {
    ptxvm_module *module = NULL;
    uint32_t line = 0;
    if (!module_build(task, bench, source, variant, verdict, &module, &line))
        return false;
    if (module && trial)
        trial_judge(task, bench, module, trial_copy(task, trial), verdict);
    if (module)
        ptxvm_module_unload(module);
    return true;
}

static const char *kernel_find(Task *task, const char *ptx, const char *kernel) {
    return kernel ? strstr(ptx, task_format(task, ".entry %s(", kernel)) : NULL;
}

static const char *kernel_text(Task *task, const char *ptx, const char *kernel) {
    const char *start = kernel_find(task, ptx, kernel), *end = start ? strstr(start, "\n}\n") : NULL;
    return end ? task_copy(task, start, end - start) : "";
}

static bool message_names(const char *message, const char *kernel) {
    for (const char *at = message; kernel && (at = strstr(at, kernel)); at++)
        if (at > message && at[-1] == '@' && !isalnum((unsigned char)at[strlen(kernel)]))
            return true;
    return false;
}

/* The test that the compiler's message names, or in whose PTX the error lies; `count` if there is none. */
static size_t culprit_guess(Task *task, const Verdict *verdict, uint32_t line, const Trial *trials, size_t count) {
    const char *place = verdict->ptx;
    for (; line > 0 && strchr(place, '\n'); line--)
        place = strchr(place, '\n') + 1;
    for (size_t i = count; i-- > 0;) {
        const char *start = place ? kernel_find(task, verdict->ptx, trials[i].kernel) : NULL;
        if (place ? start && start < place : verdict->detail && message_names(verdict->detail, trials[i].kernel))
            return i;
    }
    return count;
}

static bool range_judge(Task *task, Inquiry *inquiry, size_t first, size_t count);

/* Judges a failed range in parts: around the guess, or else in halves. */
static bool range_divide(Task *task, Inquiry *inquiry, size_t first, size_t count, size_t guess) {
    size_t before = guess < count ? guess : count / 2, after = guess < count ? guess + 1 : before;
    return range_judge(task, inquiry, first + before, after - before) && range_judge(task, inquiry, first, before) &&
           range_judge(task, inquiry, first + after, count - after);
}

static bool range_isolate(Task *task, Inquiry *inquiry, size_t first, const Batch *part, Verdict whole, size_t guess) {
    Verdict *verdicts = inquiry->verdicts + first;
    if (part->count == 1) {
        verdicts[0] = whole;
        if (whole.kind == KIND_HANG)
            inquiry->builds_left /= HANG_PENALTY;
        return true;
    }
    if (whole.kind == KIND_HANG && !inquiry->is_hurried) {
        inquiry->bench = bench_hurry(task, inquiry->bench);
        inquiry->is_hurried = true;
    }
    if (!range_divide(task, inquiry, first, part->count, guess))
        return false;
    bool is_unexplained = inquiry->builds_left > 0 && whole.kind != KIND_HANG;
    for (size_t i = 0; i < part->count; i++)
        is_unexplained &= verdicts[i].kind <= KIND_WRONG_CODE;
    if (is_unexplained) {
        verdicts[0] = whole;
        verdicts[0].together = memcpy(task_alloc(task, 1, sizeof *part), part, sizeof *part);
    }
    return true;
}

static bool range_judge(Task *task, Inquiry *inquiry, size_t first, size_t count) {
    if (count == 0 || inquiry->builds_left == 0)
        return true;
    inquiry->builds_left--;
    const Bench *bench = inquiry->bench;
    const Generator *generator = bench->generator;
    Batch part = {inquiry->batch->tests + first, count, inquiry->batch->variant};
    Trial *trials = task_alloc(task, count, sizeof *trials);
    const char *source = generator->source(task, bench, &part);
    Verdict whole;
    ptxvm_module *module = NULL;
    uint32_t line = 0;
    if (!generator->trials(task, bench, &part, trials) ||
        !module_build(task, bench, source, part.variant, &whole, &module, &line))
        return false;
    if (!module)
        return !kind_is_failure(whole.kind) ||
               range_isolate(task, inquiry, first, &part, whole, culprit_guess(task, &whole, line, trials, count));
    for (size_t i = 0; i < count; i++) {
        Verdict *verdict = &inquiry->verdicts[first + i];
        *verdict = whole;
        if (count > 1)
            verdict->ptx = kernel_text(task, whole.ptx, trials[i].kernel);
        trial_judge(task, bench, module, &trials[i], verdict);
    }
    ptxvm_module_unload(module);
    return true;
}

bool batch_judge(Task *task, const Bench *bench, const Batch *batch, Verdict *verdicts) {
    const Generator *generator = bench->generator;
    for (size_t i = 0; i < batch->count; i++)
        verdicts[i] = (Verdict){generator->judge ? KIND_PASS : KIND_VOID};
    if (generator->judge)
        return batch->count == 0 || generator->judge(task, bench, batch, verdicts);
    Inquiry inquiry = {bench, batch, verdicts, BUILDS_FOR_A_BATCH};
    return range_judge(task, &inquiry, 0, batch->count);
}
