/* Atomics, fences and ordered accesses: the ways in which threads talk, and so where a spinning one is noticed.
 * In global memory they are the host's own. Shared memory belongs to one host thread, and needs none. */
#include "vm/exec/addresses.h"
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"

enum { LONGEST_POLL_CYCLE = 64, REPEATS_TO_SPIN = 2 };

void watch_poll(Exec *exec, const Insn *insn, uint64_t address) {
    const uint64_t mixer = UINT64_C(0x9e3779b97f4a7c15);
    unsigned lane = lanes_first(exec->cursor.active);
    uint64_t seen = (uintptr_t)insn + exec->cursor.active[lane / WARP_SIZE] * mixer + lane;
    seen = (seen ^ address) * mixer;
    for (uint32_t i = 0; i < insn->detail->dest_count; i++)
        seen = (seen ^ register_get(exec->cursor.registers, insn->detail->dests[i], lane)) * mixer;
    PollWatch *watch = &exec->path->polls;
    if (seen == watch->anchor) {
        watch->window = watch->since_anchor;
        watch->since_anchor = 0;
        if (watch->repeats < REPEATS_TO_SPIN)
            watch->repeats++;
        if (watch->repeats == REPEATS_TO_SPIN)
            exec_yield(exec);
    } else if (watch->since_anchor++ >= watch->window) {
        *watch =
            (PollWatch){seen, .window = watch->window < LONGEST_POLL_CYCLE ? 2 * watch->window + 1 : watch->window};
        exec->block->saw_change = true;
        exec->block->is_stuck = false;
    }
}

static void watch_access(Exec *exec, const Insn *insn) {
    watch_poll(exec, insn, access_address(exec, insn, lanes_first(exec->cursor.active)));
}

const Insn *op_sleep(Cursor *cursor, const Insn *insn) {
    exec_yield(cursor_exec(cursor));
    return insn + 1;
}

const Insn *op_fence(__attribute__((unused)) Cursor *cursor, const Insn *insn) {
    if (insn->detail->meaning.mods.scope != SCOPE_CTA)
        atomic_thread_fence(memory_order_seq_cst);
    return insn + 1;
}

const Insn *op_ordered(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    atomic_thread_fence(memory_order_release);
    const Insn *next = insn->detail->inner(cursor, insn);
    atomic_thread_fence(memory_order_acquire);
    if (insn->detail->dest_count && !exec->outcome)
        watch_access(exec, insn);
    return next;
}

/* One element of the operation, and its operands' rows in one warp. */
typedef struct Update {
    Mods mods;
    AnyLaneFn *float_lane;
    const void *b, *c;
    void *old; /* NULL if nobody wants it */
} Update;

ALWAYS_INLINE uint64_t combine(const Update *update, Type type, Combine how, uint64_t old, size_t lane) {
    uint64_t a = type_extend(type, old), b = type_extend(type, row_get(update->b, type_class(type), lane));
    if (type_is_float(type))
        return update->float_lane(update->mods, (const uint64_t[INSN_SOURCES]){a, b});
    bool is_less = type_is_signed(type) ? (int64_t)a < (int64_t)b : a < b;
    switch (how) {
    case COMBINE_ADD: return a + b;
    case COMBINE_AND: return a & b;
    case COMBINE_OR: return a | b;
    case COMBINE_XOR: return a ^ b;
    case COMBINE_MIN: return is_less ? a : b;
    case COMBINE_MAX: return is_less ? b : a;
    case COMBINE_INC: return is_less ? a + 1 : 0;
    case COMBINE_DEC: return a == 0 || a > b ? b : a - 1;
    case COMBINE_CAS: return a == b ? row_get(update->c, type_class(type), lane) : a;
    default: return b;
    }
}

ALWAYS_INLINE uint64_t word_load(const void *word, size_t size) {
    return size == 2   ? __atomic_load_n((const uint16_t *)word, __ATOMIC_SEQ_CST)
           : size == 4 ? __atomic_load_n((const uint32_t *)word, __ATOMIC_SEQ_CST)
                       : __atomic_load_n((const uint64_t *)word, __ATOMIC_SEQ_CST);
}

ALWAYS_INLINE bool word_replace(void *word, size_t size, uint64_t old, uint64_t value, bool is_private) {
    if (is_private) {
        if (size == 2)
            *(uint16_t *)word = (uint16_t)value;
        else
            row_set(word, size == 4 ? CLASS_32 : CLASS_64, 0, value);
        return true;
    }
    return size == 2   ? __sync_bool_compare_and_swap((uint16_t *)word, (uint16_t)old, (uint16_t)value)
           : size == 4 ? __sync_bool_compare_and_swap((uint32_t *)word, (uint32_t)old, (uint32_t)value)
                       : __sync_bool_compare_and_swap((uint64_t *)word, old, value);
}

/* Applies the updates of some lanes to one word, in order and as one step. */
ALWAYS_INLINE void update_word(const Update *update, Type type, Combine how, void *word, uint32_t lanes,
                               bool is_private) {
    uint64_t old = 0, value = 0;
    do {
        value = old = word_load(word, type_size(type));
        EACH_BIT (lane, lanes) {
            if (update->old)
                row_set(update->old, type_class(type), lane, value);
            value = combine(update, type, how, value, lane);
        }
    } while ((is_private || value != old) && !word_replace(word, type_size(type), old, value, is_private));
}

void atomic_reduce(Mods mods, AnyLaneFn *float_lane, char *to, const char *from, size_t size) {
    Type type = mods.types[0];
    for (size_t at = 0; at < size; at += type_size(type)) {
        union {
            uint32_t narrow;
            uint64_t wide;
        } operand = {.wide = 0};
        memcpy(&operand, from + at, type_size(type));
        update_word(&(Update){mods, float_lane, &operand, &operand}, type, mods.combine, to + at, 1, false);
    }
}

static Update update_of(const Cursor *cursor, const Detail *detail, unsigned element, size_t warp) {
    const SlotRef *b = &detail->sources[ACCESS_VALUES + element];
    Update update = {detail->meaning.mods, detail->meaning.lane.lane,
                     slot_warp_row(cursor_slot(cursor, b->offset), b->class, warp)};
    update.c =
        update.mods.combine == COMBINE_CAS ? slot_warp_row(cursor_slot(cursor, b[1].offset), b->class, warp) : update.b;
    if (detail->dest_count)
        update.old = slot_own_row(cursor_slot(cursor, detail->dests[element].offset), b->class, warp);
    return update;
}

static void prepare_slots(Cursor *cursor, const Insn *insn) {
    const Detail *detail = insn->detail;
    for (uint32_t i = ACCESS_VALUES; i < detail->source_count; i++)
        slot_settle(cursor_slot(cursor, detail->sources[i].offset), detail->sources[i].class, cursor->all_rows);
    for (uint32_t i = 0; i < detail->dest_count; i++)
        slot_open(cursor_slot(cursor, detail->dests[i].offset), detail->dests[i].class,
                  cursor->keep & insn->writes ? cursor->all_rows : 0);
}

/* False after a fault. */
static bool resolve(Exec *exec, const Insn *insn, unsigned lane, uint32_t size, Target *target) {
    *target = access_resolve(exec, insn, lane, insn->space, access_address(exec, insn, lane), size, ACCESS_ATOMIC);
    if (!target->faulted && target->space == SPACE_LOCAL)
        exec_fault(exec, insn, lane, FAULT_BAD_OPERAND, "an atomic on local memory, where a GPU has none");
    return !target->faulted && target->space != SPACE_LOCAL;
}

static const Insn *finish(Exec *exec, const Insn *insn) {
    if (insn->detail->dest_count)
        watch_access(exec, insn);
    return insn + 1;
}

/* An H100 flushes subnormals when it adds f32 in global memory without `.noftz`, and nowhere else. */
ALWAYS_INLINE void set_flushing(Update *update, Type type, bool is_shared) {
    if (type == TYPE_F32 && !has(update->mods, FLAG_NOFTZ))
        update->mods.flags = is_shared ? 0 : FLAG_FTZ;
}

ALWAYS_INLINE const Insn *atomic_scalar(Cursor *cursor, const Insn *insn, Type type, Combine how) {
    Exec *exec = cursor_exec(cursor);
    Addresses addresses = addresses_of(exec, insn);
    addresses_settle(&addresses, cursor->all_rows);
    prepare_slots(cursor, insn);
    uint64_t first = access_address(exec, insn, lanes_first(cursor->active));
    Bounds bounds = bounds_of(likely_region(exec, insn, first, true), type_size(type));
    const bool is_shared = bounds.host == exec->block->shared;
    EACH_WARP (warp, cursor->rows) {
        const void *row = addresses_row(&addresses, warp);
        Update update = update_of(cursor, insn->detail, 0, warp);
        set_flushing(&update, type, is_shared);
        for (uint32_t rest = cursor->active[warp], lanes = 0; rest; rest &= ~lanes) {
            unsigned lane = (unsigned)__builtin_ctz(rest);
            uint64_t address = address_in_row(&addresses, addresses.is_wide, row, lane);
            lanes = rest & -rest;
            if (UNLIKELY(!bounds_allow(&bounds, address - bounds.base, type_size(type)))) {
                Target target;
                if (!resolve(exec, insn, warp * WARP_SIZE + lane, type_size(type), &target))
                    return cursor->stop;
                Update own = update;
                set_flushing(&own, type, target.space == SPACE_SHARED);
                update_word(&own, type, how, target.host, lanes, false);
            } else if (is_shared) {
                update_word(&update, type, how, bounds.host + (address - bounds.base), lanes, true);
            } else { /* neighbours with one address share one of the host's atomics */
                for (uint32_t next = rest & ~lanes; next && address_in_row(&addresses, addresses.is_wide, row,
                                                                           (unsigned)__builtin_ctz(next)) == address;
                     next &= next - 1)
                    lanes |= next & -next;
                update_word(&update, type, how, bounds.host + (address - bounds.base), lanes, false);
            }
        }
    }
    return finish(exec, insn);
}

static const Insn *op_atomic_add_32(Cursor *cursor, const Insn *insn) {
    return atomic_scalar(cursor, insn, TYPE_U32, COMBINE_ADD);
}

static const Insn *op_atomic_add_f32(Cursor *cursor, const Insn *insn) {
    return atomic_scalar(cursor, insn, TYPE_F32, COMBINE_ADD);
}

static const Insn *op_atomic(Cursor *cursor, const Insn *insn) {
    return atomic_scalar(cursor, insn, insn->detail->meaning.mods.types[0], insn->detail->meaning.mods.combine);
}

/* Each element is updated as one step, but not the vector. */
static void update_vector(const Cursor *cursor, const Detail *detail, unsigned lane, Target target) {
    Mods mods = detail->meaning.mods;
    for (unsigned i = 0; i < mods.vector; i++) {
        Update update = update_of(cursor, detail, i, lane / WARP_SIZE);
        set_flushing(&update, mods.types[0], target.space == SPACE_SHARED);
        update_word(&update, mods.types[0], mods.combine, target.host + (size_t)i * type_size(mods.types[0]),
                    LANE_BIT[lane % WARP_SIZE], false);
    }
}

/* The sources are the halves of `b`, and then those of `c`. */
static void update_128(Exec *exec, const Detail *detail, unsigned lane, Target target) {
    uint64_t operands[4] = {0}, old[2];
    for (uint32_t i = ACCESS_VALUES; i < detail->source_count; i++)
        operands[i - ACCESS_VALUES] = register_get(exec->cursor.registers, detail->sources[i], lane);
    pthread_mutex_lock(&exec->grid->machine->wide_atomic_lock);
    copy_whole(old, target.host, sizeof old);
    if (detail->meaning.mods.combine == COMBINE_EXCH)
        copy_whole(target.host, operands, sizeof old);
    else if (old[0] == operands[0] && old[1] == operands[1])
        copy_whole(target.host, operands + 2, sizeof old);
    pthread_mutex_unlock(&exec->grid->machine->wide_atomic_lock);
    for (uint32_t i = 0; i < detail->dest_count; i++)
        register_set(exec->cursor.registers, detail->dests[i], lane, old[i], exec->cursor.all_rows);
}

static const Insn *op_atomic_wide(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Mods mods = insn->detail->meaning.mods;
    prepare_slots(cursor, insn);
    EACH_WARP (warp, cursor->rows) {
        EACH_BIT (bit, cursor->active[warp]) {
            unsigned lane = warp * WARP_SIZE + bit;
            Target target;
            if (!resolve(exec, insn, lane, mods_access_size(mods), &target))
                return cursor->stop;
            if (mods.vector)
                update_vector(cursor, insn->detail, lane, target);
            else
                update_128(exec, insn->detail, lane, target);
        }
    }
    return finish(exec, insn);
}

Handler *atomic_handler(Mods mods) {
    Type type = mods.types[0];
    if (mods.vector || type == TYPE_B128)
        return op_atomic_wide;
    if (mods.combine == COMBINE_ADD && (type == TYPE_U32 || type == TYPE_S32))
        return op_atomic_add_32;
    return mods.combine == COMBINE_ADD && type == TYPE_F32 ? op_atomic_add_f32 : op_atomic;
}
