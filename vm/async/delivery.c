#include "vm/async/async.h"

#include "vm/async/cluster.h"
#include "vm/async/mbarrier.h"
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/lanes/floating.h"
#include "vm/observe/events.h"

#include <inttypes.h>

char *issue_shared(Issue issue, Space space, uint64_t address, uint32_t size, uint32_t align) {
    if (space == SPACE_GENERIC && generic_space(address) != SPACE_SHARED) {
        exec_fault(issue.exec, issue.insn, issue.lane, FAULT_OUT_OF_BOUNDS,
                   "%s needs shared memory, but the generic address %#" PRIx64 " is in %s memory",
                   issue.insn->detail->meaning.name, address, space_name(generic_space(address)));
        return NULL;
    }
    return access_resolve_run(issue.exec, issue.insn, issue.lane, space, address, size, align, ACCESS_STORE).host;
}

char *issue_shared_untold(Issue issue, Space space, uint64_t address, uint32_t size, uint32_t align) {
    struct Gathering *gathering = issue.exec->gathering;
    issue.exec->gathering = NULL;
    char *place = issue_shared(issue, space, address, size, align);
    issue.exec->gathering = gathering;
    return place;
}

const char *issue_shared_source(Issue issue, uint64_t address, uint32_t size, uint32_t align) {
    return access_resolve_run(issue.exec, issue.insn, issue.lane, SPACE_SHARED, address, size, align, ACCESS_COPY).host;
}

/* Unlike the `add` instruction, a reduction passes on a signalling NaN as it is. */
static uint64_t reduce_add_f64(Mods mods, const uint64_t operands[INSN_SOURCES]) {
    return f64_nan_or(operands[1], f64_nan_or(operands[0], add_f64(mods, operands[0], operands[1])));
}

void issue_apply(Issue issue, Mods mods, char *to, const char *from, uint32_t size) {
    Type type = mods.types[0];
    if (mods.combine == COMBINE_NONE)
        memmove(to, from, size);
    else
        atomic_reduce(mods, type == TYPE_F64 ? reduce_add_f64 : async_op(issue.insn)->float_lanes[type], to, from,
                      size);
}

static bool deliver_to(Issue issue, Delivery delivery, char *to, char *barrier) {
    Exec *exec = issue.exec;
    if (!delivery.write(issue, to, delivery.context))
        return false;
    if (UNLIKELY(exec->gathering)) {
        const Block *owner = cluster_owner(exec->block, to);
        uint64_t rank = exec->grid->kernel->has_ranked_addresses ? owner->rank : 0;
        events_gather(exec, issue.lane, SPACE_SHARED, rank * RANK_STRIDE + SHARED_BASE + (uint64_t)(to - owner->shared),
                      delivery.span,
                      issue_mods(issue).combine ? EFFECT_LOAD | EFFECT_STORE | EFFECT_ATOMIC : EFFECT_STORE);
    }
    return mbarrier_complete(issue, barrier, delivery.bytes);
}

static bool multicast(Issue issue, Delivery delivery, const char *to, const char *barrier) {
    Block *block = issue.exec->block;
    uint32_t mask = (uint16_t)issue_read(issue, ASYNC_MASK), count = cluster_block_count(block);
    if (mask >> count)
        return ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "the multicast mask %#x names a block beyond the cluster's %u",
                           mask, count);
    ptrdiff_t to_offset = to - cluster_owner(block, to)->shared;
    ptrdiff_t barrier_offset = barrier - cluster_owner(block, barrier)->shared;
    EACH_BIT (rank, mask) {
        char *shared = cluster_block(block, rank)->shared;
        if (!deliver_to(issue, delivery, shared + to_offset, shared + barrier_offset))
            return false;
    }
    return true;
}

bool issue_deliver(Issue issue, Delivery delivery) {
    char *to =
        issue_shared_untold(issue, issue_mods(issue).space, issue_read(issue, ASYNC_TO), delivery.span, delivery.align);
    char *barrier = to ? mbarrier_find(issue) : NULL;
    if (!barrier)
        return false;
    if (insn_has_source(issue.insn, ASYNC_MASK))
        return multicast(issue, delivery, to, barrier);
    return deliver_to(issue, delivery, to, barrier);
}
