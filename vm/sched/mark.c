/* Marks, which stand behind events, and the jobs that await them. */
#include "vm/sched/queue.h"

#include <stdlib.h>

void mark_release(Mark *mark) {
    if (!mark || --mark->references)
        return;
    view_drop(mark->job.annal.past.view);
    free(mark);
}

static void discard_mark(Job *job) {
    mark_release(job->mark);
}

Mark *mark_new(void) {
    Mark *mark = malloc(sizeof *mark);
    if (mark)
        *mark = (Mark){{JOB_MARK, sizeof *mark, .mark = mark, .discard = discard_mark}, .references = 2};
    return mark;
}

static void discard_await(Job *job) {
    mark_release(job->mark);
    free(job);
}

Job *await_new(Mark *mark) {
    Job *job = malloc(sizeof *job);
    if (job) {
        *job = (Job){JOB_AWAIT, sizeof *job, .mark = mark, .discard = discard_await};
        mark->references++;
    }
    return job;
}
