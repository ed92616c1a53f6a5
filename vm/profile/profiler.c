/* The profiler's life, and its accounts of launches. */
#include "vm/exec/digest.h"
#include "vm/exec/title.h"
#include "vm/profile/state.h"

#include <stdlib.h>

uint64_t *profiler_entry(Profiler *profiler, WordMap *table, uint64_t key) {
    uint64_t *entry = wordmap_at(table, key);
    if (!entry)
        longjmp(*profiler->arena.exhausted, 1);
    return entry;
}

static uint32_t account_of(Profiler *profiler, const Grid *grid) {
    const Kernel *kernel = grid->kernel;
    uint64_t program = (uint64_t)grid->machine->memory.device << 32 | kernel->program->serial;
    uint64_t shape = (uint64_t)grid->shared_size << 32 | grid->block_threads;
    uint64_t *known = profiler_entry(profiler, &profiler->account_table,
                                     digest_word(digest_word(digest_word(0, program), (uintptr_t)kernel), shape) >> 1);
    if (!*known) {
        Arena *arena = &profiler->arena;
        Account *account = ARENA_NEW(arena, Account, 1);
        *account = (Account){arena_format(arena, "%s", kernel->function->name),
                             arena_format(arena, "%s", symbol_title(kernel->function->name).text),
                             arena_format(arena, "%s", kernel->program->module->source.name),
                             .shared_size = grid->shared_size};
        VEC_PUSH(arena, profiler->accounts, account);
        *known = profiler->accounts.count;
    }
    return (uint32_t)*known - 1;
}

static Flight **flight_link(Profiler *profiler, const Grid *grid) {
    Flight **link = &profiler->flights;
    while (*link && (*link)->grid != grid)
        link = &(*link)->next;
    return link;
}

static Flight *flight_begin(Profiler *profiler, Grid *grid) {
    uint32_t index = account_of(profiler, grid);
    Account *account = profiler->accounts.items[index];
    account->launches++;
    if (grid->block_count > account->block_count) {
        account->block_count = grid->block_count;
        account->size = grid->size;
        account->block_size = grid->block_size;
        account->occupancy = occupancy_of(grid->block_threads, grid->shared_size, grid->block_count,
                                          grid->machine->settings.multiprocessors);
    }
    Flight *flight = malloc(sizeof *flight);
    if (!flight)
        longjmp(*profiler->arena.exhausted, 1);
    *flight = (Flight){NULL, grid, index};
    return flight;
}

/* After each turn, as a session's launch may be looked at long before it is ended. */
static void flight_charge(Profiler *profiler, const Flight *flight) {
    Grid *grid = flight->grid;
    uint64_t charged = grid->moment.duration;
    grid->moment.subject = flight->account + 1;
    grid->moment.duration =
        cost_of_launch(cost_of(&flight->total).whole, grid->block_count, grid->machine->settings.multiprocessors);
    profiler->accounts.items[flight->account]->duration += grid->moment.duration - charged;
}

static void flight_end(Flight **link) {
    Flight *flight = *link;
    if (!flight)
        return;
    *link = flight->next;
    wordmap_clear(&flight->paces);
    wordmap_clear(&flight->atomic_requests);
    arena_release(&flight->arena);
    free(flight);
}

static void turn_begin(Profiler *profiler, const Event *event) {
    Exec *exec = (Exec *)event->exec;
    profiler->arena.exhausted = &exec->store->exhausted;
    Flight **link = flight_link(profiler, exec->grid);
    Flight *flight = profiler->flight = *link = *link ? *link : flight_begin(profiler, exec->grid);
    flight->arena.exhausted = profiler->arena.exhausted;
    uint64_t *pace = profiler_entry(profiler, &flight->paces, (uintptr_t)event->block);
    if (!*pace)
        *pace = (uintptr_t)ARENA_NEW(&flight->arena, Pace, 1);
    profiler->pace = (Pace *)(uintptr_t)*pace;
    profiler->function = NULL;
}

static void notify(Subscriber *subscriber, const Event *event) {
    Tap *tap = (Tap *)subscriber;
    Profiler *profiler = tap->profiler;
    switch (event->kind) {
    case EVENT_INSTRUCTION: count_instruction(profiler, event); break;
    case EVENT_ACCESS: count_access(profiler, event); break;
    case EVENT_BARRIER_OPEN: count_waits(profiler, &event->exec->block->barriers[event->barrier]); break;
    case EVENT_BLOCK_END: *profiler->pace = (Pace){0}; break;
    case EVENT_TURN_BEGIN:
        pthread_mutex_lock(&profiler->lock);
        tap->is_in_turn = true;
        turn_begin(profiler, event);
        break;
    default: /* the end of a turn or of a launch; one that ran out of memory ends within a turn */
        if (!tap->is_in_turn)
            pthread_mutex_lock(&profiler->lock);
        if (event->kind == EVENT_LAUNCH_END)
            flight_end(flight_link(profiler, event->exec->grid));
        else
            flight_charge(profiler, profiler->flight);
        tap->is_in_turn = false;
        pthread_mutex_unlock(&profiler->lock);
    }
}

Profiler *profiler_create(void) {
    Profiler *profiler = malloc(sizeof *profiler);
    if (profiler)
        *profiler = (Profiler){.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};
    return profiler;
}

void profiler_destroy(Profiler *profiler) {
    if (!profiler)
        return;
    for (Tap *tap = profiler->taps, *next = NULL; tap; tap = next) {
        next = tap->next;
        free(tap);
    }
    wordmap_clear(&profiler->account_table);
    wordmap_clear(&profiler->sheet_table);
    arena_release(&profiler->arena);
    free(profiler);
}

bool profiler_attach(Profiler *profiler, Machine *machine) {
    static const uint32_t WANTED = EVENT_BIT(EVENT_INSTRUCTION) | EVENT_BIT(EVENT_ACCESS) |
                                   EVENT_BIT(EVENT_BARRIER_OPEN) | EVENT_BIT(EVENT_BLOCK_END) |
                                   EVENT_BIT(EVENT_TURN_BEGIN) | EVENT_BIT(EVENT_TURN_END) |
                                   EVENT_BIT(EVENT_LAUNCH_END);
    Tap *tap = malloc(sizeof *tap);
    if (!tap)
        return false;
    pthread_mutex_lock(&profiler->lock);
    *tap = (Tap){{WANTED, notify}, profiler, profiler->taps};
    profiler->taps = tap;
    pthread_mutex_unlock(&profiler->lock);
    events_subscribe(machine, &tap->subscriber);
    return true;
}

Account *const *profiler_lock(Profiler *profiler, size_t *count) {
    pthread_mutex_lock(&profiler->lock);
    *count = profiler->accounts.count;
    return profiler->accounts.items;
}

void profiler_unlock(Profiler *profiler) {
    pthread_mutex_unlock(&profiler->lock);
}
