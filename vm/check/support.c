/* The inspector's lock and memory. */
#include "vm/check/state.h"
#include "vm/exec/fault.h"

static void *demand(Inspector *inspector, void *bytes) {
    if (!bytes)
        longjmp(*inspector->arena.exhausted, 1);
    return bytes;
}

void *inspector_alloc(Inspector *inspector, size_t size) {
    return demand(inspector, malloc(size));
}

void *inspector_zeroed(Inspector *inspector, size_t count, size_t size) {
    return demand(inspector, calloc(count, size));
}

uint64_t *table_at(Inspector *inspector, WordMap *table, uint64_t key) {
    return demand(inspector, wordmap_at(table, key));
}

void table_put(Inspector *inspector, WordMap *table, uint64_t key, void *value) {
    *table_at(inspector, table, key) = (uintptr_t)value;
}

void inspector_give_up(Inspector *inspector, const char *reason) {
    char text[160];
    int length = snprintf(text, sizeof text, "warning: the checkers have stopped, as %s\n", reason);
    if (!inspector->has_given_up)
        machine_output(inspector->machine, CHANNEL_NOTICE, text, (size_t)length);
    inspector->has_given_up = true;
}

static void attempt(Inspector *inspector, void (*work)(Inspector *, void *), void *argument) {
    jmp_buf exhausted;
    inspector->arena.exhausted = &exhausted;
    if (setjmp(exhausted)) {
        inspector_give_up(inspector, "the host has no more memory");
        return;
    }
    shadows_catch_up(inspector);
    work(inspector, argument);
}

void inspector_hold(Machine *machine) {
    Inspector *inspector = machine->inspector;
    if (!inspector)
        return;
    inspector->waiting++;
    pthread_mutex_lock(&inspector->lock);
    inspector->waiting--;
}

void inspector_let_go(Machine *machine) {
    if (machine->inspector)
        pthread_mutex_unlock(&machine->inspector->lock);
}

/* It may come within a turn, from a host function that a kernel has called. */
void inspector_serve(Machine *machine, void (*work)(Inspector *, void *), void *argument) {
    Inspector *inspector = machine->inspector;
    if (!inspector)
        return;
    inspector_hold(machine);
    const Exec *exec = inspector->exec;
    Flight *flight = inspector->flight;
    BlockState *block = inspector->block;
    Machine *served = inspector->machine;
    jmp_buf *outer = inspector->arena.exhausted;
    uint32_t task = inspector->task;
    inspector->exec = NULL;
    inspector->machine = machine;
    if (!inspector->has_given_up)
        attempt(inspector, work, argument);
    inspector->exec = exec;
    inspector->flight = flight;
    inspector->block = inspector->has_given_up ? NULL : block;
    inspector->machine = served;
    inspector->arena.exhausted = outer;
    inspector->task = task;
    if (flight)
        flight->arena.exhausted = outer;
    inspector_let_go(machine);
}
