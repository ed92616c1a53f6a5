#include "tools/fuzz/llvm/opinion.h"

#include "tools/fuzz/kit/host.h"
#include "tools/fuzz/llvm/kernel.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { NEWEST_LLVM = 40, HOST_SECONDS = 10 };

typedef enum Stance { STANCE_SILENT, STANCE_AGREES, STANCE_DISAGREES } Stance;

/* The newest is the likeliest to know every type and intrinsic. */
static const char *host_compiler(Task *task, const Bench *bench, unsigned version) {
    for (unsigned major = NEWEST_LLVM; major >= version; major--)
        if (shell_finds(task, task_format(task, "llc-%u", major)))
            return task_format(task, "llc-%u", major);
    return bench->compiler->family == FAMILY_LLC ? bench->compiler->program : "llc";
}

/* One lane, with its parameters in buffers: libffi cannot pass vectors or halves. */
static const Program *program_for_host(Task *task, const Program *program, unsigned lane) {
    Program *copy = program_copy(task, program);
    program_keep_lane(copy, lane);
    for (Node *node = copy->nodes; node < copy->nodes + copy->count; node++)
        if (node->source == SOURCE_PARAMETER)
            node->source = SOURCE_BUFFER;
    return copy;
}

static bool library_build(Task *task, const Bench *bench, const char *llc, const Program *program,
                          const char *library) {
    const char *source = path_join(task, bench->scratch, "host.ll");
    const char *command = task_format(task,
                                      "%s -O0 -relocation-model=pic -filetype=obj {in} -o {out}.o && "
                                      "cc -shared {out}.o -o {out} -lm",
                                      llc);
    command = shell_fill(task, shell_fill(task, command, "{in}", source), "{out}", library);
    Process process;
    return path_write(task, source, kernels_print(task, &program, 1, true)) &&
           process_run(task, command, HOST_SECONDS, &process) && process_succeeded(&process);
}

static Stance host_stance(Task *task, const Bench *bench, const char *llc, const Program *program) {
    const char *library = path_join(task, bench->scratch, "host.so");
    Trial ours[LANES], hosts[LANES];
    for (unsigned lane = 0; lane < program->lanes; lane++) {
        ours[lane] = kernel_make_trial(task, program_for_host(task, program, lane), 0);
        hosts[lane] = *trial_copy(task, &ours[lane]);
    }
    if (!library_build(task, bench, llc, program_for_host(task, program, 0), library) ||
        !host_expect(task, library, hosts, program->lanes, HOST_SECONDS))
        return STANCE_SILENT;
    for (unsigned lane = 0; lane < program->lanes; lane++) {
        if (!hosts[lane].kernel)
            return STANCE_SILENT;
        for (size_t i = 0; i < ours[lane].argument_count; i++)
            ours[lane].arguments[i].actual = hosts[lane].arguments[i].expected;
        if (trial_mismatch(task, &ours[lane]))
            return STANCE_DISAGREES;
    }
    return STANCE_AGREES;
}

/* A sentence that lists the other settings at which the same compiler gets it right, or "". */
static const char *variants_poll(Task *task, const Bench *bench, const Batch *batch) {
    static const char *const variants[] = {"-O0 -mcpu=sm_52", "-O3 -mcpu=sm_52", "-O0 -mcpu=sm_80", "-O3 -mcpu=sm_80"};
    const char *right = NULL;
    for (size_t i = 0; bench->compiler->family == FAMILY_LLC && !*bench->compiler->flags && i < COUNT_OF(variants);
         i++) {
        Verdict verdict;
        if (batch_judge(task, bench, &(Batch){batch->tests, 1, variants[i]}, &verdict) && verdict.kind == KIND_PASS)
            right = task_join(task, right, task_format(task, "`%s`", variants[i]));
    }
    return right ? task_format(task, " The same compiler gives them with %s.", right) : "";
}

/* LLVM points at the line of IR that it cannot read, or says that its verifier objects. */
static bool input_is_refused(const char *output) {
    const char *place = strstr(output, "case.ll:");
    return (place && strspn(place + strlen("case.ll:"), DIGITS) > 0) || strstr(output, "module is broken") ||
           strstr(output, "cannot be verified");
}

const char *llvm_opinions(Task *task, const Bench *bench, unsigned version, const Batch *batch,
                          const Verdict *verdict) {
    if (verdict->kind != KIND_WRONG_CODE)
        return verdict->kind == KIND_CRASH && input_is_refused(verdict->detail) ? NULL : "";
    const char *llc = host_compiler(task, bench, version);
    Stance stance = host_stance(task, bench, llc, batch->tests[0]);
    if (stance == STANCE_DISAGREES)
        return NULL;
    return task_format(task, "The expected values come from evaluating the case by LLVM's Language Reference. %s%s",
                       stance == STANCE_AGREES ? task_format(task, "The host back end of %s gives the same.", llc)
                                               : "No host back end could run it.",
                       variants_poll(task, bench, batch));
}
