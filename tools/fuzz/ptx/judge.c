#include "tools/fuzz/ptx/judge.h"

#include <inttypes.h>

#include "tools/fuzz/ptx/outline.h"
#include "tools/support/text.h"

/* Only the reference has a limit on steps, since a limit changes what the fast lowering does. */
#define REFERENCE_OPTIONS "--lowering plain --threads 1 --max-steps 20000000"
#define FAST_OPTIONS "--lowering fast --threads 1"

/* `words` are pairs such as "--cpu avx2". */
static bool device_make(Task *task, const char *words, ptxvm_device **device) {
    ptxvm_options *options = ptxvm_options_create();
    bool is_valid = options || task_fail(task, STATUS_REJECTED, "out of memory");
    for (char *rest = task_format(task, "%s", words); is_valid && rest;) {
        const char *name = strsep(&rest, " "), *value = strsep(&rest, " ");
        is_valid = task_check(task, ptxvm_options_set(options, name + strspn(name, "-"), value ? value : ""));
    }
    is_valid = is_valid && task_check(task, ptxvm_device_create(options, device));
    ptxvm_options_destroy(options);
    return is_valid;
}

/* An older GPU or driver would refuse every case. */
static bool driver_open(Task *task, Gpu *gpu) {
    Verdict verdict;
    if (!gpu_open(task, gpu) || !gpu_run(task, gpu, PTX_PREAMBLE ".visible .entry k() { ret; }", NULL, 0, &verdict))
        return false;
    return verdict.kind == KIND_PASS || task_fail(task, STATUS_REJECTED, "the cases need sm_90 and PTX 8.3, but %s: %s",
                                                  gpu->version, verdict.symptom);
}

bool judge_open(Task *task, bool is_driver, Judge *judge) {
    *judge = (Judge){.is_driver = is_driver};
    return (!is_driver || driver_open(task, &judge->gpu)) && device_make(task, REFERENCE_OPTIONS, &judge->reference) &&
           device_make(task, FAST_OPTIONS, &judge->fast);
}

void judge_close(Judge *judge) {
    gpu_close(&judge->gpu);
    ptxvm_device_destroy(judge->reference);
    ptxvm_device_destroy(judge->fast);
}

const char *judge_pick_variant(Task *task, const Judge *judge, Rng *rng) {
    bool has_three_levels = text_equals(ptxvm_device_describe(judge->fast)->cpu, "avx512");
    const char *lower_level = has_three_levels && rng_chance(rng, 65) ? "avx2" : "baseline";
    switch (rng_below(rng, 8)) {
    case 0: return task_format(task, "--lowering plain --threads 1 --cpu %s", lower_level);
    case 1: return task_format(task, "--lowering fast --threads %" PRIu64, 2 + rng_below(rng, 2));
    case 2: return FAST_OPTIONS " --max-steps 20000000";
    case 3:
    case 4: return task_format(task, "--seed %" PRIu64, rng_below(rng, 1000));
    default: return task_format(task, FAST_OPTIONS " --cpu %s", lower_level);
    }
}

static Verdict verdict_of_error(Task *task, const ptxvm_error *error, const char *who) {
    const char *detail = task_format(task, "%s", error->message);
    if (error->status == PTXVM_INVALID_PTX)
        return (Verdict){KIND_INVALID_PTX, "ptxvm rejects the case", detail};
    if (!error->fault)
        return (Verdict){KIND_CRASH, task_format(task, "%s cannot launch the case", who), detail};
    ptxvm_fault_kind fault = error->fault->kind;
    Kind kind = fault == PTXVM_FAULT_UNSUPPORTED                                   ? KIND_VOID
                : fault == PTXVM_FAULT_DEADLOCK || fault == PTXVM_FAULT_STEP_LIMIT ? KIND_HANG
                                                                                   : KIND_WRONG_CODE;
    return (Verdict){kind, task_format(task, "%s ends in %s", who, ptxvm_fault_kind_name(fault)), detail};
}

static Verdict vm_run(Task *task, ptxvm_device *device, const char *ptx, Trial *trial, const char *who) {
    ptxvm_module *module = NULL;
    ptxvm_error *error = ptxvm_module_load(device, "case.ptx", ptx, strlen(ptx), &module);
    if (!error) {
        error = trial_run(task, device, module, trial);
        ptxvm_module_unload(module);
    }
    if (!error)
        return (Verdict){KIND_PASS};
    Verdict verdict = verdict_of_error(task, error, who);
    ptxvm_error_free(error);
    return verdict;
}

static Verdict verdict_of_values(Task *task, const Trial *trial, const char *who) {
    const char *mismatch = trial_mismatch(task, trial);
    if (!mismatch)
        return (Verdict){KIND_PASS};
    return (Verdict){KIND_WRONG_CODE, task_format(task, "%s gives other values than ptxvm's plain lowering", who),
                     mismatch};
}

/* Gives the trial its right answer. */
static Verdict reference_run(Task *task, const Judge *judge, const char *ptx, Trial *trial) {
    Verdict verdict = vm_run(task, judge->reference, ptx, trial, "the plain lowering");
    if (verdict.kind == KIND_PASS)
        trial_adopt(trial);
    else
        verdict.command = "ptxvm run case.ptx " REFERENCE_OPTIONS;
    return verdict;
}

static Verdict rival_run(Task *task, ptxvm_device *device, const char *options, const char *ptx, Trial *trial) {
    const char *who = strstr(options, "--seed") ? "a seeded schedule"
                      : strstr(options, "fast") ? "the fast lowering"
                                                : "another CPU level";
    Verdict verdict = vm_run(task, device, ptx, trial, who);
    if (verdict.kind == KIND_PASS)
        verdict = verdict_of_values(task, trial, who);
    if (verdict.kind != KIND_PASS)
        verdict.command = task_format(task, "ptxvm run case.ptx %s", options);
    return verdict;
}

static bool self_judge(Task *task, const Judge *judge, const char *variant, Exhibit exhibit, Verdict *verdict) {
    Trial *trial = trial_copy(task, exhibit.trial);
    *verdict = reference_run(task, judge, exhibit.ptx, trial);
    if (verdict->kind == KIND_PASS)
        *verdict = rival_run(task, judge->fast, FAST_OPTIONS, exhibit.ptx, trial);
    if (verdict->kind == KIND_PASS && variant && *variant) {
        ptxvm_device *device = NULL;
        if (!device_make(task, variant, &device))
            return false;
        *verdict = rival_run(task, device, variant, exhibit.ptx, trial);
        ptxvm_device_destroy(device);
    }
    verdict->trial = trial;
    return true;
}

/* If the module fails as a whole, each of its kernels is tried alone. */
static bool driver_judge(Task *task, Judge *judge, const char *together, const Exhibit *exhibits, size_t count,
                         Verdict *verdicts) {
    Trial *trials = task_alloc(task, count, sizeof *trials);
    for (size_t i = 0; i < count; i++) {
        trials[i] = *trial_copy(task, exhibits[i].trial);
        verdicts[i] = reference_run(task, judge, exhibits[i].ptx, &trials[i]);
        verdicts[i].trial = exhibits[i].trial;
        trials[i].kernel = verdicts[i].kind == KIND_PASS ? trials[i].kernel : NULL;
    }
    Verdict whole;
    if (!gpu_run(task, &judge->gpu, together, trials, count, &whole))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!trials[i].kernel)
            continue;
        verdicts[i] = whole;
        if (whole.kind != KIND_PASS && count > 1 &&
            !gpu_run(task, &judge->gpu, exhibits[i].ptx, &trials[i], 1, &verdicts[i]))
            return false;
        if (verdicts[i].kind == KIND_PASS)
            verdicts[i] = verdict_of_values(task, &trials[i], "the GPU");
        verdicts[i].trial = &trials[i];
    }
    return true;
}

bool judge_exhibits(Task *task, Judge *judge, const char *variant, const char *together, const Exhibit *exhibits,
                    size_t count, Verdict *verdicts) {
    if (judge->is_driver)
        return driver_judge(task, judge, together, exhibits, count, verdicts);
    for (size_t i = 0; i < count; i++)
        if (!self_judge(task, judge, variant, exhibits[i], &verdicts[i]))
            return false;
    return true;
}

static bool vm_is_unanimous(Task *task, const Judge *judge, Exhibit exhibit) {
    static const char *const variants[] = {"--seed 1", "--seed 2", "--lowering plain --cpu baseline"};
    Verdict verdict = {KIND_PASS};
    for (size_t i = 0; i < COUNT_OF(variants) && verdict.kind == KIND_PASS; i++)
        if (!self_judge(task, judge, variants[i], exhibit, &verdict))
            return false;
    return verdict.kind == KIND_PASS;
}

static bool unoptimised_gpu_agrees(Task *task, Judge *judge, Exhibit exhibit) {
    Verdict verdict;
    judge->gpu.is_unoptimised = true;
    bool is_judged = driver_judge(task, judge, exhibit.ptx, &exhibit, 1, &verdict);
    judge->gpu.is_unoptimised = false;
    return is_judged && verdict.kind == KIND_PASS;
}

const char *judge_second_opinion(Task *task, Judge *judge, Exhibit exhibit) {
    if (!judge->is_driver)
        return "The case has one right answer by construction, so this is a bug in ptxvm.";
    if (!vm_is_unanimous(task, judge, exhibit))
        return "ptxvm's own ways of running the case do not all agree, so this is likely a bug in ptxvm.";
    if (unoptimised_gpu_agrees(task, judge, exhibit))
        return "At optimisation level 0 the driver agrees with ptxvm, so the bug is in its optimiser.";
    return "ptxvm gives the expected values in every way of running it, and the driver disagrees at optimisation "
           "level 0 too. Check the values against the PTX manual to see which is wrong.";
}
