#include "vm/observe/history.h"

#include <stdlib.h>

enum {
    MOST_BYTES = 700 << 20,
    RECENT_KEPT = 2, /* whatever their size, so that a step back never has far to replay */
    IMAGE_ALIGNMENT = 64,
};

typedef struct Image {
    Launch launch;
    Worker worker;
    char store[];
} Image;

static Memory *memory_of(const History *history) {
    return &history->worker->launch->grid.machine->memory;
}

static void release(Checkpoint *checkpoint) {
    free(checkpoint->image);
    free(checkpoint->heap);
    journal_clear(&checkpoint->journal);
}

void history_forget(History *history) {
    while (history->count)
        release(&history->checkpoints[--history->count]);
    echo_detach(&history->echo);
}

static void add_checkpoint(History *history, size_t inputs_done) {
    const Worker *worker = history->worker;
    Checkpoint *checkpoint = &history->checkpoints[history->count++];
    size_t size = ((sizeof(Image) + store_image_size(&worker->store)) / IMAGE_ALIGNMENT + 1) * IMAGE_ALIGNMENT;
    *checkpoint =
        (Checkpoint){worker->exec.steps, inputs_done, history->echo.count, aligned_alloc(IMAGE_ALIGNMENT, size)};
    checkpoint->heap = memory_save_heap(memory_of(history), &checkpoint->size);
    checkpoint->size += size;
    if (!checkpoint->image || !checkpoint->heap) {
        history_forget(history);
        return;
    }
    memcpy(&checkpoint->image->launch, worker->launch, sizeof(Launch));
    memcpy(&checkpoint->image->worker, worker, sizeof(Worker));
    store_save(&worker->store, checkpoint->image->store);
}

void history_begin(History *history, Worker *worker) {
    history->worker = worker;
    echo_attach(&history->echo, worker->launch->grid.machine);
    add_checkpoint(history, 0);
}

static bool is_too_large(const History *history) {
    size_t size = 0;
    for (size_t i = 0; i < history->count; i++)
        size += history->checkpoints[i].size + journal_size(&history->checkpoints[i].journal);
    return history->count > MOST_CHECKPOINTS || size > MOST_BYTES;
}

/* The one whose loss leaves the least gap, for its age. */
static Checkpoint *least_needed(History *history) {
    Checkpoint *end = &history->checkpoints[history->count - RECENT_KEPT], *least = NULL;
    double least_gap = 0;
    for (Checkpoint *each = history->checkpoints + 1; each < end; each++) {
        double gap = (double)(each[1].position - each[-1].position) / (double)(end->position + 1 - each->position);
        if (!least || gap < least_gap) {
            least = each;
            least_gap = gap;
        }
    }
    return least;
}

void history_thin(History *history) {
    while (history->count > 1 + RECENT_KEPT && is_too_large(history)) {
        Checkpoint *dropped = least_needed(history);
        if (!journal_absorb(&dropped[-1].journal, &dropped->journal)) {
            history_forget(history);
            return;
        }
        release(dropped);
        history->count--;
        memmove(dropped, dropped + 1, (size_t)(history->checkpoints + history->count - dropped) * sizeof *dropped);
    }
}

void history_save(History *history, size_t inputs_done) {
    if (history->count && history->checkpoints[history->count - 1].position < history->worker->exec.steps)
        add_checkpoint(history, inputs_done);
}

void history_note_write(History *history, uint64_t address, uint64_t size) {
    if (history->count &&
        !journal_save(&history->checkpoints[history->count - 1].journal, memory_of(history), address, size))
        history_forget(history);
}

const Checkpoint *history_find(const History *history, uint64_t position) {
    size_t count = history->count;
    while (count && history->checkpoints[count - 1].position > position)
        count--;
    return count ? &history->checkpoints[count - 1] : NULL;
}

bool history_restore(History *history, const Checkpoint *checkpoint) {
    Worker *worker = history->worker;
    if (!memory_restore_heap(memory_of(history), checkpoint->heap))
        return false;
    for (Checkpoint *last = &history->checkpoints[history->count - 1];; last--, history->count--) {
        journal_undo(&last->journal);
        if (last == checkpoint)
            break;
        release(last);
    }
    echo_rewind(&history->echo, checkpoint->texts_printed);
    free(worker->launch->fault.message);
    memcpy(worker->launch, &checkpoint->image->launch, sizeof(Launch));
    memcpy(worker, &checkpoint->image->worker, sizeof(Worker));
    store_restore(&worker->store, checkpoint->image->store);
    exec_forget_regions(&worker->exec);
    return true;
}
