/* history.h: checkpoints of a launch that one worker runs, taken while it is paused.
 * - The first is never dropped. The others are thinned to a bounded number and size, the more the older they are.
 * - Where they fall has no bearing on the launch's course, so a clock may choose that.
 * - If the host runs out of memory, all are dropped, and the launch can only go forwards. */
#pragma once

#include "vm/observe/echo.h"
#include "vm/observe/journal.h"
#include "vm/sched/launch.h"

enum { MOST_CHECKPOINTS = 256 };

typedef struct Checkpoint {
    uint64_t position;
    size_t inputs_done, texts_printed;
    struct Image *image; /* of the launch, the worker and its store */
    HeapImage *heap;
    size_t size;     /* of both */
    Journal journal; /* from here to the next checkpoint, or to the present */
} Checkpoint;

typedef struct History {
    Worker *worker;
    Echo echo;
    Checkpoint checkpoints[MOST_CHECKPOINTS + 1];
    size_t count; /* 0 once the history is forgotten */
} History;

/* Takes the first checkpoint. */
void history_begin(History *history, Worker *worker);
void history_forget(History *history);
/* Takes another, after which history_thin must be called. `inputs_done` is the caller's own part of the state. */
void history_save(History *history, size_t inputs_done);
void history_thin(History *history);
/* Call it before some bytes of global memory are written. */
void history_note_write(History *history, uint64_t address, uint64_t size);
/* The latest checkpoint at or before a position; NULL if the history is forgotten. */
const Checkpoint *history_find(const History *history, uint64_t position);
/* Returns to a checkpoint, and drops those after it. False, with nothing changed, if the host has no memory. */
bool history_restore(History *history, const Checkpoint *checkpoint);
