/* The inspector's life, and the events that bracket a launch and its turns. */
#include "vm/check/finding.h"

#include <sched.h>

enum {
    BRACKETS = EVENT_BIT(EVENT_LAUNCH_BEGIN) | EVENT_BIT(EVENT_LAUNCH_RESTART) | EVENT_BIT(EVENT_LAUNCH_END) |
               EVENT_BIT(EVENT_TURN_BEGIN) | EVENT_BIT(EVENT_TURN_END) | EVENT_BIT(EVENT_BLOCK_BEGIN) |
               EVENT_BIT(EVENT_CLUSTER_OPEN),
    STEPS = (EVENT_BIT(EVENT_FAULT) * 2 - 1) & ~BRACKETS,
};

/* Makes the exec's launch the running one. False if it is not being checked. */
static bool enter_flight(Inspector *inspector, const Exec *exec) {
    Flight *flight = inspector->flight = flight_of(inspector, exec->grid);
    if (!flight)
        return false;
    flight->arena.exhausted = inspector->arena.exhausted;
    inspector->exec = exec;
    inspector->task = flight->task;
    return true;
}

static void begin_launch(Inspector *inspector, const Grid *grid) {
    if (!grid->moment.strand) {
        inspector->session = grid->machine;
        shadows_keep(inspector);
    }
    flight_begin(inspector, grid);
}

static void restart_launch(Inspector *inspector, const Grid *grid) {
    flight_end(inspector, inspector->flight);
    shadows_restore(inspector);
    VEC_EACH (finding, inspector->findings)
        finding->position = NO_POSITION;
    flight_begin(inspector, grid);
}

static void end_launch(Inspector *inspector, const Event *event) {
    if (event->fault && event->fault->kind == FAULT_DEADLOCK) {
        inspector->block = block_state(inspector, event->exec->block);
        deadlock_report(inspector, event->fault);
    }
    if (!event->exec->grid->moment.strand) {
        inspector->session = NULL;
        shadows_let_go(inspector);
    }
    flight_end(inspector, inspector->flight);
}

static void open_cluster(Inspector *inspector, const Block *block) {
    BlockOrder *order = &block_state(inspector, block)->leader->order;
    view_absorb(inspector->forest, &order->past_cluster, order->at_cluster);
}

static void follow_launch(Inspector *inspector, void *argument) {
    const Event *event = argument;
    if (event->kind == EVENT_LAUNCH_BEGIN)
        begin_launch(inspector, event->exec->grid);
    else if (!enter_flight(inspector, event->exec))
        return;
    switch (event->kind) {
    case EVENT_LAUNCH_RESTART: restart_launch(inspector, event->exec->grid); break;
    case EVENT_LAUNCH_END: end_launch(inspector, event); break;
    case EVENT_BLOCK_BEGIN: block_begin(inspector, event->block); break;
    case EVENT_CLUSTER_OPEN: open_cluster(inspector, event->block); break;
    default: break;
    }
}

/* With no memory left, a check ends the launch as the VM would. */
static void begin_turn(Attachment *attachment, const Event *event) {
    Inspector *inspector = attachment->inspector;
    while (inspector->waiting)
        sched_yield();
    pthread_mutex_lock(&inspector->lock);
    attachment->is_in_turn = true;
    inspector->machine = attachment->machine;
    inspector->arena.exhausted = &event->exec->store->exhausted;
    inspector->frame = NULL;
    if (inspector->forest->has_failed)
        inspector_give_up(inspector, "the host has no more memory");
    if (!inspector->has_given_up && enter_flight(inspector, event->exec))
        inspector->block = block_state(inspector, event->block);
}

static void end_turn(Attachment *attachment) {
    Inspector *inspector = attachment->inspector;
    inspector->exec = NULL;
    inspector->block = NULL;
    inspector->flight = NULL;
    attachment->is_in_turn = false;
    pthread_mutex_unlock(&inspector->lock);
}

static void notify(Subscriber *subscriber, const Event *event) {
    Attachment *attachment = (Attachment *)((char *)subscriber - offsetof(Attachment, brackets));
    if (event->kind == EVENT_LAUNCH_END && attachment->is_in_turn) {
        inspector_give_up(attachment->inspector, "the host has no more memory");
        end_turn(attachment);
    }
    if (event->kind == EVENT_TURN_BEGIN)
        begin_turn(attachment, event);
    else if (event->kind == EVENT_TURN_END)
        end_turn(attachment);
    else
        inspector_serve(attachment->machine, follow_launch, (void *)event);
}

/* Entry 0 of each list stands for none, and the first blank of each kind for those that find no room. */
static bool fill_lists(Inspector *inspector) {
    jmp_buf exhausted;
    if (setjmp(exhausted))
        return false;
    inspector->arena.exhausted = &exhausted;
    VEC_PUSH(&inspector->arena, inspector->sites, (Site){0});
    for (int kind = -NEVER_WRITTEN - 1; kind <= BLANK_RESULT; kind++)
        VEC_PUSH(&inspector->arena, inspector->blanks,
                 (Blank){kind < 0 ? BLANK_GLOBAL : (BlankKind)kind, .what = "memory"});
    inspector->arena.exhausted = NULL;
    return true;
}

Inspector *inspector_create(uint32_t kinds, Forest *forest, FindingFn *report, void *context) {
    Inspector *inspector = malloc(sizeof *inspector);
    if (!inspector)
        return NULL;
    *inspector = (Inspector){.kinds = kinds,
                             .checks_values = kinds & (1 << CHECK_UNSET | 1 << CHECK_BARRIER),
                             .checks_bounds = kinds & 1 << CHECK_BOUNDS,
                             .checks_races = kinds & 1 << CHECK_RACE,
                             .checks_barriers = kinds & 1 << CHECK_BARRIER,
                             .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                             .forest = forest,
                             .next_block = 1,
                             .report = report,
                             .report_context = context};
    if (fill_lists(inspector))
        return inspector;
    inspector_destroy(inspector);
    return NULL;
}

bool inspector_attach(Inspector *inspector, Machine *machine) {
    Attachment *attachment = malloc(sizeof *attachment);
    if (!attachment)
        return false;
    pthread_mutex_lock(&inspector->lock);
    *attachment = (Attachment){{STEPS, steps_notify}, {BRACKETS, notify}, inspector, machine, inspector->attachments};
    inspector->attachments = attachment;
    pthread_mutex_unlock(&inspector->lock);
    events_subscribe(machine, &attachment->brackets);
    events_subscribe(machine, &attachment->steps);
    machine->inspector = inspector;
    return true;
}

void inspector_destroy(Inspector *inspector) {
    if (!inspector)
        return;
    while (inspector->flights)
        flight_end(inspector, inspector->flights);
    for (Attachment *attachment = inspector->attachments, *next = NULL; attachment; attachment = next) {
        next = attachment->next;
        free(attachment);
    }
    shadows_release(inspector);
    flags_clear(&inspector->flags);
    wordmap_clear(&inspector->planners);
    wordmap_clear(&inspector->blank_table);
    wordmap_clear(&inspector->settled_tasks);
    wordmap_clear(&inspector->causes);
    arena_release(&inspector->arena);
    free(inspector);
}

bool inspector_show(Inspector *inspector, size_t index, FindingFn *take, void *context) {
    pthread_mutex_lock(&inspector->lock);
    bool exists = index < inspector->findings.count;
    if (exists)
        take(context, &inspector->findings.items[index]);
    pthread_mutex_unlock(&inspector->lock);
    return exists;
}
