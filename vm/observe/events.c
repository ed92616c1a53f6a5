#include "vm/observe/events.h"

#include "vm/exec/access.h"
#include "vm/exec/collective.h"
#include "vm/observe/footprint.h"

typedef struct Gathering {
    const Insn *insn;
    WarpAccess reads, writes;
} Gathering;

void events_subscribe(Machine *machine, Subscriber *subscriber) {
    subscriber->next = machine->subscribers;
    machine->subscribers = subscriber;
}

uint32_t events_wanted(const Machine *machine) {
    uint32_t wanted = 0;
    for (const Subscriber *subscriber = machine->subscribers; subscriber; subscriber = subscriber->next)
        wanted |= subscriber->wants;
    return wanted;
}

ALWAYS_INLINE void deliver(const Event *event) {
    for (Subscriber *subscriber = event->exec->grid->machine->subscribers; subscriber; subscriber = subscriber->next)
        if (subscriber->wants & EVENT_BIT(event->kind))
            subscriber->notify(subscriber, event);
}

void events_deliver(const Event *event) {
    deliver(event);
}

static void tell_access(const Exec *exec, const Insn *insn, const WarpAccess *access) {
    if (access->lanes)
        deliver(&(Event){EVENT_ACCESS, access->lanes, exec, insn, .access = access});
}

void events_flush(Exec *exec) {
    Gathering *gathering = exec->gathering;
    if (!gathering)
        return;
    tell_access(exec, gathering->insn, &gathering->reads);
    tell_access(exec, gathering->insn, &gathering->writes);
    gathering->reads.lanes = gathering->writes.lanes = 0;
}

void events_gather(Exec *exec, unsigned lane, Space space, uint64_t address, uint32_t size, unsigned effects) {
    WarpAccess *access = effects & EFFECT_STORE ? &exec->gathering->writes : &exec->gathering->reads;
    address_resolve(&space, &address);
    if (access->lanes & LANE_BIT[lane] || (access->lanes && (access->space != space || access->size != size)))
        events_flush(exec);
    access->addresses[lane] = address;
    access->lanes |= LANE_BIT[lane];
    access->size = size;
    access->space = space;
    access->effects = effects;
}

/* For the instructions whose accesses only their handlers know. */
static __attribute__((noinline)) const Insn *run_gathering(Exec *exec, const Insn *insn) {
    Gathering gathering = {insn};
    exec->gathering = &gathering;
    const Insn *next = insn->run(&exec->cursor, insn);
    events_flush(exec);
    exec->gathering = NULL;
    return next;
}

static uint32_t passing_lanes(const Exec *exec, const Detail *detail) {
    return detail->guard.class ? guard_passes(&exec->cursor, detail)[0] : exec->cursor.active[0];
}

/* In the plain lowering an address is a base and an offset. Warp 0 of a pending slot has the common row. */
static void read_addresses(const Exec *exec, const Insn *insn, uint64_t addresses[WARP_SIZE]) {
    SlotRef base = insn->detail->sources[ACCESS_BASE];
    const Slot *slot = cursor_slot(&exec->cursor, base.offset);
    const void *row = slot->shape & SHAPE_PENDING ? slot->rows : slot_warp_row(slot, base.class, 0);
    uint64_t offset = (uint64_t)(int64_t)insn->immediate;
    if (base.class == CLASS_64)
        row_add(addresses, row, CLASS_64, offset);
    else
        for (unsigned lane = 0; lane < WARP_SIZE; lane++)
            addresses[lane] = (uint32_t)(row_get(row, CLASS_32, lane) + offset);
}

/* Whether address_resolve would leave a space and all these addresses as they are. */
static bool is_resolved(Space space, const uint64_t addresses[WARP_SIZE]) {
    uint64_t bits = 0;
    for (unsigned lane = 0; space <= SPACE_GLOBAL && lane < WARP_SIZE; lane++)
        bits |= addresses[lane];
    return space != SPACE_PARAM && !(bits >> TAG_SHIFT);
}

static void tell_by_space(const Exec *exec, const Insn *insn, WarpAccess *access) {
    uint32_t lanes[SPACE_COUNT] = {0};
    EACH_BIT (lane, access->lanes) {
        Space space = insn->space;
        address_resolve(&space, &access->addresses[lane]);
        lanes[space] |= LANE_BIT[lane];
    }
    for (unsigned space = SPACE_GLOBAL; space < SPACE_COUNT; space++) {
        access->space = (Space)space;
        access->lanes = lanes[space];
        tell_access(exec, insn, access);
    }
}

static __attribute__((noinline)) void tell_transfer(const Exec *exec, const Insn *insn, unsigned effects) {
    Mods mods = insn->detail->op->mnemonic->mods;
    WarpAccess access;
    access.lanes = passing_lanes(exec, insn->detail);
    access.size = mods_access_size(mods);
    access.effects = effects;
    access.space = insn->space == SPACE_GENERIC          ? SPACE_GLOBAL
                   : insn->space == SPACE_SHARED_CLUSTER ? SPACE_SHARED
                                                         : insn->space;
    read_addresses(exec, insn, access.addresses);
    if (is_resolved(insn->space, access.addresses))
        tell_access(exec, insn, &access);
    else
        tell_by_space(exec, insn, &access);
}

/* Tells of the meetings that need no wait. vm/exec/collective.c tells of the others. */
static __attribute__((noinline)) void tell_collective(const Exec *exec, const Insn *insn) {
    SlotRef mask = insn->detail->sources[COLLECTIVE_MASK];
    uint32_t lanes = passing_lanes(exec, insn->detail), meetings[WARP_SIZE], count = 0;
    for (uint32_t rest = lanes; rest; rest &= ~meetings[count++]) {
        uint64_t named = lanes;
        meetings[count] = mask.class ? register_alike(exec->cursor.registers, mask, (Lanes){rest}, &named)[0] : rest;
        if (named & exec->group->live[0] & ~lanes)
            return;
    }
    for (uint32_t i = 0; i < count; i++)
        deliver(&(Event){EVENT_COLLECTIVE, meetings[i], exec, insn});
}

const Insn *events_step(Exec *exec, const Insn *insn) {
    const Detail *detail = insn->detail;
    if (detail->starts_op && exec->events & EVENT_BIT(EVENT_INSTRUCTION))
        deliver(&(Event){EVENT_INSTRUCTION, op_passing_lanes(exec, detail->op), exec, insn});
    bool wants_accesses = exec->events & EVENT_BIT(EVENT_ACCESS);
    switch (detail->meaning.kind) {
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC:
        if (wants_accesses)
            tell_transfer(exec, insn,
                          detail->meaning.kind == IR_LOAD    ? EFFECT_LOAD
                          : detail->meaning.kind == IR_STORE ? EFFECT_STORE
                                                             : EFFECT_LOAD | EFFECT_STORE | EFFECT_ATOMIC);
        break;
    case IR_COLLECTIVE:
        if (exec->events & EVENT_BIT(EVENT_COLLECTIVE))
            tell_collective(exec, insn);
        break;
    case IR_FENCE: EVENT_EMIT(exec, EVENT_FENCE, .lanes = passing_lanes(exec, detail), .insn = insn); break;
    case IR_CALL:
    case IR_SPECIALISED:
    case IR_SPECIALISED_WAIT:
        if (wants_accesses)
            return run_gathering(exec, insn);
        break;
    default: break;
    }
    return insn->run(&exec->cursor, insn);
}
