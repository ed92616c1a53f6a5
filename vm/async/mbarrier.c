#include "vm/async/mbarrier.h"

#include "vm/async/cluster.h"
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/observe/events.h"

#include <inttypes.h>

enum { COUNT_BITS = 20, MOST_COUNT = (1 << COUNT_BITS) - 1 };
enum { FIRST_LAYOUT = 2, SECOND_LAYOUT = 1 }; /* marks unlike zeros, ones and memory that was never written */

/* An arrival gives the program one of these too, as its state. */
typedef struct Mbarrier {
    uint64_t expected : COUNT_BITS, pending : COUNT_BITS;
    int64_t bytes : COUNT_BITS + 1; /* negative when they arrive before they are expected */
    uint64_t parity : 1, mark : 2;
} Mbarrier;

_Static_assert(sizeof(Mbarrier) == sizeof(uint64_t), "an mbarrier is a .b64");

static Mbarrier mbarrier_read(const void *bytes) {
    Mbarrier barrier;
    memcpy(&barrier, bytes, sizeof barrier);
    return barrier;
}

char *mbarrier_find(Issue issue) {
    return issue_shared_untold(issue, issue_mods(issue).space, issue_read(issue, ASYNC_BARRIER), sizeof(Mbarrier),
                               sizeof(Mbarrier));
}

static void tell(Issue issue, uint32_t lanes, const char *place, MbarrierAct act) {
    if (!UNLIKELY(issue.exec->events & EVENT_BIT(EVENT_MBARRIER)))
        return;
    const Block *owner = cluster_owner(issue.exec->block, place);
    events_flush(issue.exec);
    events_deliver(&(Event){EVENT_MBARRIER, lanes, issue.exec, issue.insn,
                            .mbarrier = {act, owner, (uint32_t)(place - owner->shared)}});
}

static uint32_t lane_bit(Issue issue) {
    return LANE_BIT[issue.lane % WARP_SIZE];
}

static uint32_t address_in_block(uint64_t address) {
    return address % RANK_STRIDE;
}

#define MBARRIER_FAULT(issue, format, ...)                               \
    ISSUE_FAULT(issue, FAULT_BAD_OPERAND, "the mbarrier at %#x " format, \
                address_in_block(issue_read(issue, ASYNC_BARRIER)), __VA_ARGS__)

static unsigned named_layout(Issue issue) {
    return async_op(issue.insn)->is_second_layout ? SECOND_LAYOUT : FIRST_LAYOUT;
}

static bool check_initialised(Issue issue, const char *place) {
    return mbarrier_read(place).mark == FIRST_LAYOUT || mbarrier_read(place).mark == SECOND_LAYOUT ||
           MBARRIER_FAULT(issue, "of the block of rank %u is not initialised, or has been overwritten",
                          cluster_owner(issue.exec->block, place)->rank);
}

typedef struct Change {
    int64_t bytes;
    uint32_t arrivals;
    bool drops, must_not_complete;
} Change;

static bool mbarrier_change(Issue issue, char *place, Change change) {
    if (!check_initialised(issue, place))
        return false;
    Mbarrier barrier = mbarrier_read(place);
    int64_t bytes = barrier.bytes + change.bytes;
    if (bytes < -MOST_COUNT || bytes > MOST_COUNT)
        return MBARRIER_FAULT(issue, "would wait for %" PRId64 " bytes, and can count only to %d", bytes, MOST_COUNT);
    if (change.arrivals > barrier.pending)
        return MBARRIER_FAULT(issue, "gets %u arrival%s, but its phase has only %u pending", change.arrivals,
                              change.arrivals == 1 ? "" : "s", (unsigned)barrier.pending);
    barrier.bytes = bytes;
    barrier.pending -= change.arrivals;
    barrier.expected -= change.drops ? change.arrivals : 0;
    if (!barrier.pending && !bytes) {
        if (change.must_not_complete)
            return MBARRIER_FAULT(issue, "completes its phase on %s", "an arrival that is marked .noComplete");
        tell(issue, lane_bit(issue), place, MBARRIER_PHASE);
        barrier.parity ^= 1;
        barrier.pending = barrier.expected;
        block_wake(issue.exec, cluster_owner(issue.exec->block, place), PATH_AT_MBARRIER);
    }
    memcpy(place, &barrier, sizeof barrier);
    return true;
}

bool mbarrier_complete(Issue issue, char *barrier, uint32_t bytes) {
    tell(issue, lane_bit(issue), barrier, MBARRIER_FILL);
    return mbarrier_change(issue, barrier, (Change){.bytes = -(int64_t)bytes});
}

/* With no count, it is `mbarrier.inval`. */
static bool initialise(Issue issue) {
    char *place = mbarrier_find(issue);
    if (!place)
        return false;
    Mbarrier barrier = {0};
    if (insn_has_source(issue.insn, ASYNC_AMOUNT)) {
        uint32_t count = (uint32_t)issue_read(issue, ASYNC_AMOUNT);
        if (count > MOST_COUNT)
            return MBARRIER_FAULT(issue, "is to expect %u arrivals, and can count only to %d", count, MOST_COUNT);
        barrier = (Mbarrier){.expected = count, .pending = count, .mark = named_layout(issue)};
    }
    memcpy(place, &barrier, sizeof barrier);
    tell(issue, lane_bit(issue), place, MBARRIER_INIT);
    block_wake(issue.exec, issue.exec->block, PATH_AT_MBARRIER);
    return true;
}

const Insn *op_mbarrier_init(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, initialise);
}

static Change change_of(Issue issue) {
    const AsyncOp *op = async_op(issue.insn);
    uint32_t amount = (uint32_t)issue_read(issue, ASYNC_AMOUNT);
    if (op->action == ACTION_MBARRIER_EXPECT)
        return (Change){.bytes = op->expects ? (int64_t)amount : -(int64_t)amount};
    return (Change){op->expects ? amount : 0, op->expects ? 1 : amount, op->drops, op->must_not_complete};
}

static bool update(Issue issue) {
    const Cursor *cursor = &issue.exec->cursor;
    char *place = mbarrier_find(issue);
    if (!place)
        return false;
    uint64_t state = 0;
    memcpy(&state, place, sizeof state);
    tell(issue, lane_bit(issue), place, MBARRIER_UPDATE);
    if (!mbarrier_change(issue, place, change_of(issue)))
        return false;
    if (issue.insn->detail->dest_count)
        register_set(cursor->registers, issue.insn->detail->dests[0], issue.lane, state, cursor->all_rows);
    return true;
}

const Insn *op_mbarrier_update(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, update);
}

static bool count_pending(Issue issue) {
    const Cursor *cursor = &issue.exec->cursor;
    uint64_t state = issue_read(issue, ASYNC_AMOUNT);
    register_set(cursor->registers, issue.insn->detail->dests[0], issue.lane, mbarrier_read(&state).pending,
                 cursor->all_rows);
    return true;
}

const Insn *op_mbarrier_pending(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, count_pending);
}

static bool check_layout(Issue issue) {
    const Cursor *cursor = &issue.exec->cursor;
    const char *place = mbarrier_find(issue);
    if (!place || !check_initialised(issue, place))
        return false;
    register_set(cursor->registers, issue.insn->detail->dests[0], issue.lane,
                 mbarrier_read(place).mark == named_layout(issue), cursor->all_rows);
    return true;
}

const Insn *op_mbarrier_layout(Cursor *cursor, const Insn *insn) {
    return issue_each(cursor, insn, check_layout);
}

/* Finds the active lanes whose phase has completed. False after a fault. */
static bool test_lanes(Exec *exec, const Insn *insn, Lanes *passed) {
    const Cursor *cursor = &exec->cursor;
    for (Lanes rest = cursor->active; lanes_any(rest);) {
        Issue issue = {exec, insn, lanes_first(rest)};
        uint64_t address = 0, state = 0;
        Lanes alike = register_alike(cursor->registers, insn->detail->sources[ASYNC_BARRIER], rest, &address);
        alike = register_alike(cursor->registers, insn->detail->sources[ASYNC_AMOUNT], alike, &state);
        const char *place = mbarrier_find(issue);
        if (!place || !check_initialised(issue, place))
            return false;
        if (cluster_owner(exec->block, place) != exec->block)
            return MBARRIER_FAULT(issue, "belongs to %s", "another block, and only that one can wait on it");
        if (mbarrier_read(place).parity != (async_op(insn)->takes_parity ? state & 1 : mbarrier_read(&state).parity)) {
            *passed |= alike;
            tell(issue, alike[0], place, MBARRIER_PASS);
        }
        rest &= ~alike;
    }
    return true;
}

const Insn *op_mbarrier_test(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Lanes passed = {0}, *result = cursor_predicate(cursor, insn->d);
    if (!test_lanes(exec, insn, &passed))
        return cursor->stop;
    *result = (*result & ~cursor->active) | passed;
    if (lanes_any(passed))
        return insn + 1;
    if (async_op(insn)->sleeps) {
        exec->path->state = PATH_AT_MBARRIER;
        return exec_leave(exec, insn, OUTCOME_SWITCH);
    }
    watch_poll(exec, insn, issue_read((Issue){exec, insn, lanes_first(cursor->active)}, ASYNC_BARRIER));
    return insn + 1;
}

void mbarrier_write_wait(FILE *out, const Block *block, const Path *path, unsigned lane) {
    uint32_t address =
        address_in_block(register_get(path->join->frame->registers, path->pc->detail->sources[ASYNC_BARRIER], lane));
    Mbarrier barrier = mbarrier_read(block->shared + address - SHARED_BASE);
    int64_t bytes = barrier.bytes;
    fprintf(out, "at the mbarrier at %#x, whose phase of parity %u lacks %u of its %u arrivals", address,
            (unsigned)barrier.parity, (unsigned)barrier.pending, (unsigned)barrier.expected);
    if (bytes > 0)
        fprintf(out, ", and %" PRId64 " bytes", bytes);
    else if (bytes < 0)
        fprintf(out, ", and has had %" PRId64 " bytes more than it expects", -bytes);
}
