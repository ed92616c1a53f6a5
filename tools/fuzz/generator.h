/* generator.h: what a campaign asks of a source of tests.
 * - A case is one batch of tests, and one compiler call. It depends only on the seed, its number and the features.
 * - A test has exactly one right answer, and so has every smaller variant that its generator offers.
 * - A generator never prints. Each job is a process of its own with one bench, so it needs no locks.
 *
 * For each case the campaign calls `generate` and judges the batch. It drops the failures that an earlier finding
 * explains, shrinks each of the others through `shrink`, asks `confirm`, and writes the finding from `source`. */
#pragma once

#include "tools/fuzz/kit/compiler.h"
#include "tools/fuzz/kit/rng.h"
#include "tools/fuzz/kit/trial.h"

typedef void Test; /* each generator's own type, in memory of the task that made it; never changed once made */

typedef struct Batch {
    const Test **tests;
    size_t count;
    const char *variant; /* how the case is built or run, such as "-O2 -mcpu=sm_80"; a compiler gets it as flags */
} Batch;

typedef enum Kind {
    KIND_PASS,
    KIND_VOID, /* no verdict: the test has no right answer, the reference failed, or the VM lacks an instruction */
    KIND_WRONG_CODE,
    KIND_CRASH,
    KIND_INVALID_PTX,
    KIND_HANG
} Kind;

/* All but `kind` may be NULL. */
typedef struct Verdict {
    Kind kind;
    const char *symptom; /* one line with no names or numbers of the test; shrinking keeps it the same */
    const char *detail;  /* for the report: the compiler's message, the fault, or who disagreed with whom */
    const char *command; /* that built the test, with case.EXT and case.ptx as its files */
    const char *ptx;
    const Trial *trial;    /* with the expected and the actual values */
    const Batch *together; /* if the compiler fails on these tests together, and on none of them alone */
    bool is_refusal;       /* the compiler ended with an error status, as it would for invalid input */
} Verdict;

typedef struct Feature {
    const char *name, *summary;
} Feature;

/* What a job works with. */
typedef struct Bench {
    const struct Generator *generator;
    const char *subject;        /* --compiler, as typed: "self", "driver" or a command */
    const Compiler *compiler;   /* NULL for self and driver */
    const Compiler *against;    /* --against, or NULL */
    const char *version;        /* of the subject, for reports; `open` sets it where there is no compiler */
    const char *scratch;        /* a folder that is this job's alone */
    const char *const *without; /* ends with NULL */
    uint64_t seed;
    ptxvm_device *device; /* with one thread and a limit on steps */
    struct Coverage *coverage;
    void *state; /* the generator's */
} Bench;

/* Whether the user left this feature switched on. */
bool bench_allows(const Bench *bench, const char *feature);
/* Notes the instruction forms of PTX that ran. Only a generator with its own `judge` calls this. */
void bench_cover(const Bench *bench, const char *ptx);

/* A function that returns false has met a problem that ends the campaign, such as a missing host compiler. */
typedef struct Generator {
    const char *language;    /* "ll", "cu" or "ptx", which is also the extension of its files */
    const Feature *features; /* for --without; ends with a null name */

    /* Optional. The task of `open` lasts until `close`. Both run in the job's process. */
    bool (*open)(Task *task, Bench *bench);
    void (*close)(Bench *bench);

    /* `rng` is seeded from the campaign's seed and `number`. */
    bool (*generate)(Task *task, const Bench *bench, uint64_t number, Rng *rng, Batch *batch);
    /* The text of one file that holds all the tests. A batch of one gives the finding's case file. */
    const char *(*source)(Task *task, const Bench *bench, const Batch *batch);

    /* A generator has `trials` or `judge`. `trials` says how to launch each test of `source` and what it must give,
     * leaving the kernel NULL where it cannot; the campaign then compiles the batch, isolates the tests that stop the
     * compiler, and runs the others on the VM. `judge` does all that itself. Both arrays start as zeros. */
    bool (*trials)(Task *task, const Bench *bench, const Batch *batch, Trial *trials);
    bool (*judge)(Task *task, const Bench *bench, const Batch *batch, Verdict *verdicts);

    /* The variant of that index among those one step simpler than `test`, the boldest first. Sets `is_past_end` after
     * the last; NULL otherwise says that this index gives none. A variant is strictly simpler, so shrinking ends. */
    const Test *(*shrink)(Task *task, const Bench *bench, const Test *test, size_t index, bool *is_past_end);
    /* Words, with spaces between, for what the test is made of: "fptosi:i1 select". Those of a reduced test name its
     * cause, and it explains every failure of the same kind and symptom that has all of its words. */
    const char *(*traits)(Task *task, const Test *test);

    /* Optional: a second opinion on a reduced test, which is the only one of `batch`. Returns sentences for the report
     * that say who else agrees with the expected values, or NULL if the subject is not to blame. */
    const char *(*confirm)(Task *task, const Bench *bench, const Batch *batch, const Verdict *verdict);
    /* Needed with `judge`: judges a finding again, from its case file, variant and trial (which may be NULL). */
    bool (*replay)(Task *task, const Bench *bench, const char *source, const char *variant, const Trial *trial,
                   Verdict *verdict);
    /* Optional: whether --without may name this too, as one operation rather than a whole feature. */
    bool (*has_operation)(const char *name);
} Generator;

/* Judges a batch as the campaign does, in either way. `confirm` may use it to try other variants. */
bool batch_judge(Task *task, const Bench *bench, const Batch *batch, Verdict *verdicts);
