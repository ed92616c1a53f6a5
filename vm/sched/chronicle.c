#include "vm/sched/pool_state.h"

#include <stdlib.h>
#include <sys/param.h>

enum { SUBMISSION_NS = 2000, MOST_SPELLS = 1 << 17 };

void chronicle_release(Chronicle *chronicle) {
    view_drop(chronicle->host.view);
    view_drop(chronicle->finished.view);
    free(chronicle->spells);
}

Spell *chronicle_copy_spells(Chronicle *chronicle, size_t *count) {
    pthread_mutex_lock(&pools_lock);
    *count = chronicle->spell_count;
    Spell *copy = calloc(*count + 1, sizeof *copy);
    if (copy && *count)
        memcpy(copy, chronicle->spells, *count * sizeof *copy);
    pthread_mutex_unlock(&pools_lock);
    return copy;
}

static uint64_t end_of(const Chronicle *chronicle, uint32_t spell) {
    return spell ? chronicle->spells[spell - 1].end : 0;
}

static void past_absorb(Chronicle *chronicle, Past *past, Past other) {
    view_absorb(&chronicle->forest, &past->view, other.view);
    past->spell = end_of(chronicle, other.spell) > end_of(chronicle, past->spell) ? other.spell : past->spell;
}

/* Returns its number, or that of its cause if it is not kept. */
static uint32_t spell_add(Chronicle *chronicle, Spell spell) {
    if (!chronicle->keeps_spells)
        return 0;
    if (chronicle->spell_count == chronicle->spell_capacity) {
        uint32_t capacity = 2 * chronicle->spell_capacity + 1;
        Spell *more = capacity < MOST_SPELLS ? reallocarray(chronicle->spells, capacity, sizeof *more) : NULL;
        if (!more) {
            chronicle->is_cut = true;
            return spell.cause;
        }
        chronicle->spells = more;
        chronicle->spell_capacity = capacity;
    }
    chronicle->spells[chronicle->spell_count] = spell;
    return ++chronicle->spell_count;
}

/* A kernel's children come after all of it, as nothing says which part. */
void chronicle_submit(Chronicle *chronicle, Job *job, const Job *parent) {
    Annal *annal = &job->annal;
    if (parent) {
        const Moment *moment = &parent->launch->grid.moment;
        annal->past = (Past){view_keep(moment->view), parent->annal.past.spell};
        annal->queued_at = parent->annal.queued_at;
        view_add(&chronicle->forest, &annal->past.view, strand_actor(moment->strand), moment->time);
    } else {
        past_absorb(chronicle, &annal->past, chronicle->host);
        annal->queued_at = chronicle->host_time += job->kind <= JOB_TRANSFER ? SUBMISSION_NS : 0;
    }
    if (job->kind == JOB_LAUNCH)
        job->launch->grid.moment.launch = parent ? parent->launch->grid.moment.launch : chronicle->launch_count++;
}

void chronicle_begin(Chronicle *chronicle, Job *job) {
    Queue *queue = job->queue;
    Past *past = &job->annal.past;
    past_absorb(chronicle, past, queue->past);
    if (job->kind == JOB_AWAIT)
        past_absorb(chronicle, past, job->mark->job.annal.past);
    if (job->kind == JOB_CALL && !job->annal.is_chore)
        view_absorb(&chronicle->forest, &chronicle->host.view, past->view);
    if (job->kind > JOB_CALL || job->annal.is_chore)
        return;
    queue->strand = queue->strand ? queue->strand : ++chronicle->strand_count;
    queue->strand_time++;
    if (job->kind == JOB_LAUNCH) {
        Moment *moment = &job->launch->grid.moment;
        *moment = (Moment){view_keep(past->view), queue->strand, queue->strand_time, moment->launch};
    }
}

static void add_job_itself(Chronicle *chronicle, Job *job) {
    Annal *annal = &job->annal;
    const Queue *queue = job->queue;
    uint64_t start = MAX(annal->queued_at, end_of(chronicle, annal->past.spell));
    if (job->kind == JOB_LAUNCH) {
        annal->duration = job->launch->grid.moment.duration;
        annal->subject = job->launch->grid.moment.subject;
        view_clear(&job->launch->grid.moment.view);
    }
    if (job->kind == JOB_CALL)
        view_absorb(&chronicle->forest, &annal->past.view, chronicle->host.view);
    view_add(&chronicle->forest, &annal->past.view, strand_actor(queue->strand), queue->strand_time);
    annal->past.spell =
        spell_add(chronicle, (Spell){annal->kind, queue->strand, queue->pool->machine->memory.device, annal->past.spell,
                                     start, start + annal->duration, annal->subject});
}

void chronicle_end(Chronicle *chronicle, Job *job) {
    Queue *queue = job->queue;
    Annal *annal = &job->annal;
    if (job->kind <= JOB_CALL && job->has_begun && !annal->is_chore)
        add_job_itself(chronicle, job);
    past_absorb(chronicle, &queue->past, annal->past);
    past_absorb(chronicle, &queue->past, job->offspring);
    past_absorb(chronicle, queue->parent ? &queue->parent->offspring : &chronicle->finished, queue->past);
    view_clear(&job->offspring.view);
    if (job->kind != JOB_MARK)
        view_clear(&annal->past.view);
}

void chronicle_wait(Chronicle *chronicle, Past past) {
    if (!chronicle)
        return;
    uint64_t end = end_of(chronicle, past.spell);
    if (end > chronicle->host_time) {
        spell_add(chronicle, (Spell){SPELL_WAIT, .cause = past.spell, .start = chronicle->host_time, .end = end});
        chronicle->host_time = end;
    }
    past_absorb(chronicle, &chronicle->host, past);
}
