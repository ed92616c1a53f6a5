/* chronicle.h: which of a family's jobs came before which, for the checkers; and when each would run on a GPU, for the
 * profiler.
 * - Order comes from queues, marks and the host's waits, and never from which job happened to run first.
 * - All the host's threads count as one.
 * - The pools' lock guards it, and is held at each call but the first two. */
#pragma once

#include "vm/observe/view.h"

#include <stddef.h>

/* All that comes before something. */
typedef struct Past {
    View *view;
    uint32_t spell; /* the one that ends last, counted from 1; or 0 */
} Past;

typedef enum SpellKind { SPELL_LAUNCH, SPELL_COPY, SPELL_FILL, SPELL_CALL, SPELL_WAIT } SpellKind;

/* A job, or a wait of the host's, in nanoseconds of the cost model. */
typedef struct Spell {
    SpellKind kind;
    uint32_t strand, device; /* the host's strand is 0 */
    uint32_t cause;          /* the spell that it began after, counted from 1; or 0 */
    uint64_t start, end;
    uint64_t subject; /* the bytes of a copy or a fill; the profiler's number for a launch's kernel */
} Spell;

/* What a job has, from its submission on. */
typedef struct Annal {
    Past past;
    uint64_t queued_at;
    uint64_t duration, subject; /* these two and `kind` are for whoever makes or runs the job to set */
    SpellKind kind;
    bool is_chore; /* a call that tells the host nothing */
} Annal;

typedef struct Chronicle {
    Forest forest;
    Past host, finished;
    uint64_t host_time, launch_count;
    uint32_t strand_count;
    bool keeps_spells;
    _Atomic bool is_cut; /* there was no room for the later ones */
    Spell *spells;
    uint32_t spell_count, spell_capacity;
} Chronicle;

void chronicle_release(Chronicle *chronicle);
/* From malloc; NULL if the host has no memory. */
Spell *chronicle_copy_spells(Chronicle *chronicle, size_t *count);

struct Job;

/* `parent` is the launch that queues it, or NULL. */
void chronicle_submit(Chronicle *chronicle, struct Job *job, const struct Job *parent);
void chronicle_begin(Chronicle *chronicle, struct Job *job);
void chronicle_end(Chronicle *chronicle, struct Job *job);
/* The host has seen that all of a past is done. It does nothing for a NULL chronicle. */
void chronicle_wait(Chronicle *chronicle, Past past);
