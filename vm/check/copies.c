/* Asynchronous copies. Their bytes have moved already, but they count as in flight until something says otherwise:
 * the thread's wait for their group, or the phase of an mbarrier. */
#include "vm/check/state.h"

#include <sys/param.h>

typedef struct Copy {
    uint64_t address;
    Stamp stamp;
    uint32_t size, group;
    Space space;
    CopyQueue queue;
} Copy;

struct Copies {
    VEC(Copy) pending;
    uint32_t committed[QUEUE_COUNT][WARP_SIZE];
};

void copies_forget(WarpState *warp) {
    if (warp->copies)
        warp->copies->pending.count = 0;
}

static struct Copies *running_copies(Inspector *inspector) {
    WarpState *warp = inspector->warp;
    return warp->copies = warp->copies ? warp->copies : ARENA_NEW(&inspector->flight->arena, struct Copies, 1);
}

uint32_t copies_begin(Inspector *inspector, const WarpAccess *access, uint32_t lanes) {
    bool writes = access->effects & EFFECT_STORE, is_bulk = inspector->plan->queues != 1 << QUEUE_PLAIN;
    if (!writes && (!is_bulk || access->space != SPACE_SHARED))
        return inspector->block->order.clock;
    CopyQueue queue = !is_bulk ? QUEUE_PLAIN : writes ? QUEUE_BULK_WRITES : QUEUE_BULK_READS;
    struct Copies *copies = running_copies(inspector);
    EACH_BIT (lane, lanes)
        VEC_PUSH(&inspector->flight->arena, copies->pending,
                 (Copy){access->addresses[lane], races_stamp(inspector, access->effects, lane), access->size,
                        copies->committed[queue][lane], access->space, queue});
    return TIME_IN_FLIGHT;
}

void copies_commit(Inspector *inspector) {
    EACH_BIT (queue, inspector->plan->queues)
        EACH_BIT (lane, inspector->lanes)
            running_copies(inspector)->committed[queue][lane]++;
}

void copies_complete(Inspector *inspector, uint32_t lanes, int64_t allowed) {
    struct Copies *copies = running_copies(inspector);
    uint32_t kept = 0;
    VEC_EACH (copy, copies->pending) {
        unsigned lane = stamp_thread(copy->stamp) % WARP_SIZE;
        bool is_done = lanes >> lane & 1 && inspector->plan->queues >> copy->queue & 1 &&
                       copies->committed[copy->queue][lane] - copy->group > allowed;
        Shadow *shadow = is_done ? shadow_at(inspector, copy->space, copy->address) : NULL;
        if (shadow)
            races_land(inspector, shadow, (Region){copy->address, copy->size}, copy->stamp);
        if (!is_done)
            copies->pending.items[kept++] = *copy;
    }
    copies->pending.count = kept;
}

/* Beyond the last channel, mbarriers share that one, and so order more than they should. */
static Mailbox *mailbox_at(Inspector *inspector, BlockState *owner, uint32_t offset) {
    VEC_EACH (mailbox, owner->order.mailboxes)
        if (mailbox->offset == offset)
            return mailbox;
    VEC_PUSH(&inspector->flight->arena, owner->order.mailboxes, (Mailbox){.offset = offset});
    return &owner->order.mailboxes.items[owner->order.mailboxes.count - 1];
}

void mbarrier_notice(Inspector *inspector, const Event *event) {
    BlockState *owner = block_state(inspector, event->mbarrier.owner);
    Mailbox *mailbox = mailbox_at(inspector, owner, event->mbarrier.offset);
    uint32_t channel = MIN((uint32_t)(mailbox - owner->order.mailboxes.items), CHANNEL_COUNT - 1);
    uint32_t ticket = MIN(mailbox->phase, LATEST_TICKET);
    switch (event->mbarrier.act) {
    case MBARRIER_INIT: break;
    case MBARRIER_FILL:
        memory_deliver(inspector, TIME_ASYNC | channel << TIME_CHANNEL | ticket);
        order_publish(inspector, event->lanes, &mailbox->arriving);
        break;
    case MBARRIER_UPDATE:
        if (inspector->plan->queues)
            copies_complete(inspector, event->lanes, -1);
        order_publish(inspector, event->lanes, &mailbox->arriving);
        break;
    case MBARRIER_PHASE:
        view_add(inspector->forest, &mailbox->arriving, block_actor(owner->serial, ACTOR_CHANNELS + channel),
                 ticket + 1);
        view_clear(&mailbox->completed);
        mailbox->completed = view_keep(mailbox->arriving);
        mailbox->phase++;
        break;
    case MBARRIER_PASS: order_learn(inspector, event->lanes, mailbox->completed); break;
    }
}
