#include "tools/fuzz/campaign/campaign.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/fuzz/campaign/job.h"
#include "tools/fuzz/campaign/progress.h"

enum { PROBLEM_SIZE = 4096, TICK_NANOSECONDS = 200000000 };

#define NO_CASE UINT64_MAX

typedef struct Seat {
    pid_t process;   /* 0 if it is empty */
    uint64_t number; /* of the case under way */
    Status status;
    char problem[PROBLEM_SIZE];
} Seat;

/* The memory that the campaign shares with its jobs. */
typedef struct Board {
    atomic_uint_fast64_t next; /* counts the shard's cases */
    Seat seats[];
} Board;

typedef struct Campaign {
    const Plan *plan;
    Ledger ledger;
    Progress progress;
    Board *board;
    double deadline;
    sigset_t awaited, usual_mask;
    size_t running;
} Campaign;

static bool case_take(const Campaign *campaign, uint64_t *number) {
    const Plan *plan = campaign->plan;
    do {
        uint64_t index = atomic_fetch_add(&campaign->board->next, 1);
        *number = index * plan->shard_count + plan->shard;
        if (index >= plan->cases || clock_seconds() >= campaign->deadline)
            return false;
    } while (ledger_has_case(&campaign->ledger, *number));
    return true;
}

static bool seat_run_cases(Task *task, const Campaign *campaign, Job *job, Seat *seat) {
    bool is_well = true;
    for (uint64_t number = 0; is_well && case_take(campaign, &number);) {
        Task own = task_open();
        seat->number = number;
        is_well = job_run_case(&own, job, number) || task_fail(task, own.status, "%s", own.problem);
        seat->number = NO_CASE;
        task_close(&own);
    }
    return is_well;
}

/* `ending` says how the seat's last job died, or is NULL. */
static _Noreturn void seat_work(Campaign *campaign, Seat *seat, const char *ending) {
    sigprocmask(SIG_SETMASK, &campaign->usual_mask, NULL);
    Task task = task_open();
    Job job = {campaign->plan->bench, &campaign->ledger, campaign->deadline};
    job.bench.coverage = campaign->ledger.coverage;
    job.bench.scratch = task_format(&task, "%s/%td", campaign->ledger.scratch, seat - campaign->board->seats);
    setenv("TMPDIR", job.bench.scratch, true); /* so that a killed compiler's files are swept up */
    uint64_t fatal = seat->number;
    seat->number = NO_CASE;
    bool is_well = bench_open(&task, &job.bench);
    if (is_well) {
        is_well = (!ending || job_bury_case(&task, &job, fatal, ending)) && seat_run_cases(&task, campaign, &job, seat);
        bench_close(&job.bench);
    }
    if (!is_well) {
        snprintf(seat->problem, sizeof seat->problem, "%s", task.problem);
        seat->status = task.status;
    }
    _exit(EXIT_SUCCESS);
}

static bool seat_fill(Task *task, Campaign *campaign, Seat *seat, const char *ending) {
    pid_t process = process_fork(SIGKILL);
    if (process == 0)
        seat_work(campaign, seat, ending);
    if (process < 0)
        return task_fail(task, STATUS_REJECTED, "cannot start a job: %s", strerror(errno));
    seat->process = process;
    campaign->running++;
    return true;
}

static bool seat_check(Task *task, Campaign *campaign, Seat *seat) {
    int status = 0;
    if (!seat->process || waitpid(seat->process, &status, WNOHANG) <= 0)
        return true;
    seat->process = 0;
    campaign->running--;
    Process end = process_of_status(status);
    if (process_succeeded(&end))
        return seat->status == STATUS_OK || task_fail(task, seat->status, "%s", seat->problem);
    if (end.ending == ENDING_KILLED && (end.code == SIGINT || end.code == SIGTERM))
        return true;
    const char *ending = process_describe(task, &end);
    if (seat->number == NO_CASE)
        return task_fail(task, STATUS_REJECTED, "a job %s between cases", ending);
    progress_warn(&campaign->progress, task_format(task, "the job that ran case %" PRIu64 " %s", seat->number, ending));
    bool is_from_outside = end.ending == ENDING_KILLED && end.code == SIGKILL;
    if (is_from_outside)
        seat->number = NO_CASE;
    return seat_fill(task, campaign, seat, is_from_outside ? NULL : ending);
}

static bool jobs_watch(Task *task, Campaign *campaign) {
    for (size_t i = 0; i < campaign->plan->jobs && i < campaign->plan->cases; i++)
        if (!seat_fill(task, campaign, &campaign->board->seats[i], NULL))
            return false;
    while (campaign->running > 0) {
        int signal = sigtimedwait(&campaign->awaited, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS});
        if (signal == SIGINT || signal == SIGTERM)
            return true;
        for (size_t i = 0; i < campaign->plan->jobs; i++)
            if (!seat_check(task, campaign, &campaign->board->seats[i]))
                return false;
        ledger_refresh(&campaign->ledger);
        progress_update(&campaign->progress);
    }
    return true;
}

static void jobs_stop(const Campaign *campaign) {
    for (const Seat *seat = campaign->board->seats; seat < campaign->board->seats + campaign->plan->jobs; seat++) {
        if (seat->process) {
            kill(seat->process, SIGKILL);
            waitpid(seat->process, NULL, 0);
        }
    }
}

static bool jobs_run(Task *task, Campaign *campaign) {
    size_t size = sizeof(Board) + campaign->plan->jobs * sizeof(Seat);
    campaign->board = shared_alloc(task, size);
    if (!campaign->board)
        return false;
    for (size_t i = 0; i < campaign->plan->jobs; i++)
        campaign->board->seats[i].number = NO_CASE;
    sigemptyset(&campaign->awaited);
    sigaddset(&campaign->awaited, SIGINT);
    sigaddset(&campaign->awaited, SIGTERM);
    sigaddset(&campaign->awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &campaign->awaited, &campaign->usual_mask);
    campaign->progress = progress_start(&campaign->ledger);
    bool is_well = jobs_watch(task, campaign);
    jobs_stop(campaign);
    munmap(campaign->board, size);
    ledger_refresh(&campaign->ledger);
    return is_well && progress_finish(task, &campaign->progress);
}

Status campaign_run(Task *task, const Plan *plan) {
    Campaign campaign = {plan, .deadline = clock_seconds() + (double)plan->seconds};
    bool is_done = ledger_open(task, plan, &campaign.ledger) && jobs_run(task, &campaign);
    Status status = is_done ? totals_print(campaign.ledger.cases, campaign.progress.finding_count) : task->status;
    ledger_close(&campaign.ledger);
    return status;
}
