#include "vm/profile/profiler.h"

#include "vm/exec/digest.h"
#include "vm/exec/title.h"
#include "vm/observe/footprint.h"
#include "vm/profile/traffic.h"

#include <stdlib.h>
#include <sys/param.h>

enum { BLOCK_WARPS = MAX_BLOCK_THREADS / WARP_SIZE };

/* How far a block's warps have come, in instructions, if each went at the same pace and waited at barriers. */
typedef struct Pace {
    uint64_t clocks[BLOCK_WARPS];
    Tally *latest[BLOCK_WARPS], *parter[BLOCK_WARPS]; /* the second last sent a warp's lanes different ways */
} Pace;

/* A function's tallies in one account, by instruction. */
typedef struct Sheet {
    const char *title;
    Tally *tallies[];
} Sheet;

/* A launch under way. */
typedef struct Flight {
    struct Flight *next;
    Grid *grid;
    uint32_t account;
    Counts total; /* of all but `hottest_address` */
    Arena arena;
    WordMap paces, atomic_requests; /* by the address of the Block; by global address */
} Flight;

typedef struct Tap {
    Subscriber subscriber;
    Profiler *profiler;
    struct Tap *next;
    bool is_in_turn;
} Tap;

struct Profiler {
    /* Of the running instruction. */
    Flight *flight;
    Pace *pace;
    const Function *function;
    Sheet *sheet;
    Tally *tally;          /* NULL at a function's end */
    unsigned spaces_asked; /* a bit for each in which it has made its request */

    pthread_mutex_t lock;
    Arena arena;
    Tap *taps;
    Flight *flights;
    VEC(Account *) accounts;
    WordMap account_table, sheet_table;
};

/* With no memory left, the launch ends as it would if the VM had none. */
static uint64_t *entry_at(Profiler *profiler, WordMap *table, uint64_t key) {
    uint64_t *entry = wordmap_at(table, key);
    if (!entry)
        longjmp(*profiler->arena.exhausted, 1);
    return entry;
}

static uint32_t account_of(Profiler *profiler, const Grid *grid) {
    const Kernel *kernel = grid->kernel;
    uint64_t program = (uint64_t)grid->machine->memory.device << 32 | kernel->program->serial;
    uint64_t shape = (uint64_t)grid->shared_size << 32 | grid->block_threads;
    uint64_t *known = entry_at(profiler, &profiler->account_table,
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
    uint64_t *pace = entry_at(profiler, &flight->paces, (uintptr_t)event->block);
    if (!*pace)
        *pace = (uintptr_t)ARENA_NEW(&flight->arena, Pace, 1);
    profiler->pace = (Pace *)(uintptr_t)*pace;
    profiler->function = NULL;
}

static void enter_function(Profiler *profiler, const Function *function) {
    uint64_t key = digest_word(digest_word(0, profiler->flight->account), (uintptr_t)function) >> 1;
    uint64_t *known = entry_at(profiler, &profiler->sheet_table, key);
    if (!*known) {
        Sheet *sheet = arena_alloc(&profiler->arena, 1, sizeof *sheet + function->ops.count * sizeof(Tally *));
        sheet->title = arena_format(&profiler->arena, "%s", symbol_title(function->name).text);
        *known = (uintptr_t)sheet;
    }
    profiler->sheet = (Sheet *)(uintptr_t)*known;
    profiler->function = function;
}

static bool is_by_lane(const Op *op) {
    switch (op->mnemonic->form->opcode) {
    case OPCODE_LD:
    case OPCODE_LDU:
    case OPCODE_ST:
    case OPCODE_ATOM:
    case OPCODE_RED:
    case OPCODE_LDMATRIX:
    case OPCODE_STMATRIX: return true;
    case OPCODE_CP: return !strstr(op->mnemonic->text, ".bulk");
    default: return false;
    }
}

static Tally *tally_new(Profiler *profiler, const Op *op) {
    Arena *arena = &profiler->arena;
    Account *account = profiler->accounts.items[profiler->flight->account];
    const Module *module = profiler->flight->grid->kernel->program->module;
    Tally *tally = ARENA_NEW(arena, Tally, 1);
    *tally = (Tally){.site = site_describe(arena, module, op, profiler->sheet->title, account->ptx_file),
                     .opcode = opcode_name(op->mnemonic->form->opcode),
                     .class = mix_class_of(op),
                     .is_by_lane = is_by_lane(op)};
    VEC_PUSH(arena, account->tallies, tally);
    return tally;
}

/* The branch of the innermost split; or else, where lanes have left for good, whatever parted them last. */
static Tally *idleness_cause(const Profiler *profiler, const Exec *exec) {
    const Join *join = exec->path->join;
    const Op *origin = join->pc && join->origin ? join->origin->detail->op : NULL;
    Tally *tally = origin ? profiler->sheet->tallies[origin - profiler->function->ops.items] : NULL;
    return tally ? tally : profiler->pace->parter[exec->group->first_warp];
}

static bool branch_diverges(const Exec *exec, const Op *op, uint32_t passing) {
    Opcode opcode = op->mnemonic->form->opcode;
    bool jumps = opcode == OPCODE_BRA || opcode == OPCODE_BRX || opcode == OPCODE_CALL || opcode == OPCODE_RET ||
                 opcode == OPCODE_EXIT;
    if (!passing || !jumps)
        return false;
    if (passing != exec->cursor.active[0] || opcode != OPCODE_BRX)
        return passing != exec->cursor.active[0];
    const Operand *index = &op->operands[0], *list = &op->operands[1];
    uint64_t first = UINT64_MAX;
    EACH_BIT (lane, passing) {
        uint32_t choice = (uint32_t)operand_value(exec_frame(exec), index, lane);
        uint64_t target = choice < list->count ? list->items[choice].index : UINT32_MAX;
        if (first != UINT64_MAX && target != first)
            return true;
        first = target;
    }
    return false;
}

static void count_instruction(Profiler *profiler, const Event *event) {
    const Exec *exec = event->exec;
    const Op *op = event->insn->detail->op;
    profiler->tally = NULL;
    if (!op)
        return;
    const Function *function = exec_frame(exec)->code->function;
    if (UNLIKELY(function != profiler->function))
        enter_function(profiler, function);
    Tally **place = &profiler->sheet->tallies[op - function->ops.items];
    Tally *tally = profiler->tally = *place = *place ? *place : tally_new(profiler, op);
    uint32_t active = exec->cursor.active[0];
    unsigned lanes = active == UINT32_MAX ? WARP_SIZE : (unsigned)__builtin_popcount(active);
    tally->counts.executions++;
    tally->counts.active_lanes += lanes;
    tally->counts.passing_lanes += event->lanes == active ? lanes : (unsigned)__builtin_popcount(event->lanes);
    uint32_t idle = exec->group->launched[0] & ~active;
    Tally *cause = idle ? idleness_cause(profiler, exec) : NULL;
    if (cause)
        cause->counts.idled_lanes += (unsigned)__builtin_popcount(idle);
    if (branch_diverges(exec, op, event->lanes)) {
        tally->counts.divergent_branches++;
        profiler->pace->parter[exec->group->first_warp] = tally;
    }
    profiler->flight->total.executions++;
    profiler->pace->clocks[exec->group->first_warp]++;
    profiler->pace->latest[exec->group->first_warp] = tally;
    profiler->spaces_asked = 0;
}

static void count_atomic(Profiler *profiler, const WarpAccess *access, Counts *counts) {
    uint64_t addresses[WARP_SIZE];
    unsigned count = traffic_addresses(access, addresses);
    counts->atomic_requests++;
    counts->atomic_conflicts += (unsigned)__builtin_popcount(access->lanes) - count;
    for (unsigned i = 0; access->space == SPACE_GLOBAL && i < count; i++) {
        uint64_t requests = ++*entry_at(profiler, &profiler->flight->atomic_requests, addresses[i] & INT64_MAX);
        counts->hottest_address = MAX(counts->hottest_address, requests);
    }
}

/* Parameters and the arguments of a call are in registers on a GPU. */
static void count_access(Profiler *profiler, const Event *event) {
    const WarpAccess *access = event->access;
    const Mnemonic *mnemonic = profiler->tally ? event->insn->detail->op->mnemonic : NULL;
    if (!mnemonic || mnemonic->mods.space == SPACE_PARAM || mnemonic->form->opcode == OPCODE_CALL)
        return;
    Counts counts = {0};
    if (!(profiler->spaces_asked >> access->space & 1)) {
        counts.global_requests = access->space == SPACE_GLOBAL;
        counts.shared_requests = access->space == SPACE_SHARED;
        counts.local_requests = access->space == SPACE_LOCAL;
    }
    profiler->spaces_asked |= 1U << access->space;
    (profiler->tally->is_by_lane ? traffic_add_by_lane : traffic_add_in_bulk)(&counts, access);
    if (access->effects & EFFECT_ATOMIC && profiler->tally->is_by_lane)
        count_atomic(profiler, access, &counts);
    counts_add(&profiler->tally->counts, &counts);
    counts_add(&profiler->flight->total, &counts);
}

static void count_waits(Profiler *profiler, const Barrier *barrier) {
    Pace *pace = profiler->pace;
    uint64_t last = 0;
    EACH_BIT (warp, barrier->arrived_warps)
        last = MAX(last, pace->clocks[warp]);
    EACH_BIT (warp, barrier->waiting_warps) {
        if (pace->latest[warp])
            pace->latest[warp]->counts.barrier_waits += last - pace->clocks[warp];
        profiler->flight->total.barrier_waits += last - pace->clocks[warp];
        pace->clocks[warp] = last;
    }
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
