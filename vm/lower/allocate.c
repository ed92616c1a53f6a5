/* Gives each value a slot, by a linear scan over the spans that liveness found. The slot freed last is taken first, so
 * that the few in use stay in the first-level cache. */
#include "vm/lower/draft.h"

enum { KEEP_BITS = 64, CLASS_COUNT = CLASS_64 + 1 };

typedef struct Allocator {
    Draft *draft;
    uint64_t top;
    uint32_t bit_count;
    bool *is_float;               /* by value */
    Indices free[2][CLASS_COUNT]; /* values whose slots are free, by is_float and class */
    VEC(SlotRef) slots;
    VEC(Constant) constants;
    uint32_t holders[KEEP_BITS]; /* how many live values have each bit */
    uint64_t live;
} Allocator;

static uint32_t take_room(Allocator *allocator, Class class, unsigned warps) {
    uint64_t offset = allocator->top;
    allocator->top += slot_bytes(class, warps);
    if (allocator->top > INT32_MAX)
        longjmp(*allocator->draft->scratch->exhausted, 1);
    return (uint32_t)offset;
}

static void new_slot(Allocator *allocator, ValueInfo *info) {
    Draft *draft = allocator->draft;
    info->offset =
        take_room(allocator, info->class, info->is_constant ? 0 : machine_group_warps(draft->kernel->program->machine));
    SlotRef slot = {info->offset, info->class};
    if (info->is_constant)
        VEC_PUSH(draft->scratch, allocator->constants, (Constant){slot, info->constant});
    else
        VEC_PUSH(draft->scratch, allocator->slots, slot);
    if (!info->is_invariant)
        info->bit = UINT64_C(1) << allocator->bit_count++ % KEEP_BITS;
}

/* Inactive lanes compute on whatever a slot held before. A small integer there is a subnormal float, for which many
 * CPUs take a hundred cycles, so what floating-point instructions read and write has slots of its own. */
static bool *find_floats(const Draft *draft) {
    bool *is_float = ARENA_NEW(draft->scratch, bool, draft->values.count);
    VEC_EACH (node, draft->nodes) {
        for (uint32_t i = 0; node->meaning.kind == IR_COMPUTE && i < node->source_count; i++)
            is_float[node->sources[i]] |= type_is_float(node->meaning.lane.types.sources[i]);
        if (node->meaning.kind == IR_COMPUTE)
            is_float[node->dests[0]] |= type_is_float(node->meaning.lane.types.d);
    }
    return is_float;
}

static Indices *free_slots(Allocator *allocator, Value value) {
    return &allocator->free[allocator->is_float[value]][value_class(allocator->draft, value)];
}

static void begin_value(Allocator *allocator, Value value) {
    ValueInfo *info = value_info(allocator->draft, value);
    Indices *free = free_slots(allocator, value);
    if (free->count) {
        const ValueInfo *previous = value_info(allocator->draft, free->items[--free->count]);
        info->offset = previous->offset;
        info->bit = previous->bit;
    } else {
        new_slot(allocator, info);
    }
    allocator->holders[__builtin_ctzll(info->bit)]++;
    allocator->live |= info->bit;
}

static void end_value(Allocator *allocator, Value value) {
    const ValueInfo *info = value_info(allocator->draft, value);
    Indices *free = free_slots(allocator, value);
    VEC_PUSH(allocator->draft->scratch, *free, value);
    if (!--allocator->holders[__builtin_ctzll(info->bit)])
        allocator->live &= ~info->bit;
}

/* Lists of values, one for each position. */
typedef struct Events {
    Value *heads, *next;
} Events;

static Events events_new(const Draft *draft) {
    return (Events){ARENA_NEW(draft->scratch, Value, 2 * (size_t)draft->nodes.count),
                    ARENA_NEW(draft->scratch, Value, draft->values.count)};
}

static void events_add(Events *events, uint32_t position, Value value) {
    events->next[value] = events->heads[position];
    events->heads[position] = value;
}

static void record_slots(Allocator *allocator) {
    Draft *draft = allocator->draft;
    Code *code = draft->code;
    VEC(SlotRef) unwritten = {0};
    for (Value value = 1; value < draft->values.count; value++) {
        const ValueInfo *info = value_info(draft, value);
        bool is_shown = draft->settings->is_plain && value <= draft->function->registers.count;
        if (info->is_unwritten || is_shown)
            VEC_PUSH(draft->scratch, unwritten, (SlotRef){info->offset, info->class});
    }
    code->frame_bytes = (uint32_t)allocator->top;
    code->slots = arena_copy(draft->arena, allocator->slots.items, allocator->slots.count * sizeof(SlotRef));
    code->slot_count = allocator->slots.count;
    code->constants =
        arena_copy(draft->arena, allocator->constants.items, allocator->constants.count * sizeof(Constant));
    code->constant_count = allocator->constants.count;
    code->unwritten = arena_copy(draft->arena, unwritten.items, unwritten.count * sizeof(SlotRef));
    code->unwritten_count = unwritten.count;
    code->registers = draft->settings->is_plain ? code->unwritten : NULL;
}

void allocate_slots(Draft *draft) {
    Allocator allocator = {draft, slot_bytes(CLASS_64, machine_group_warps(draft->kernel->program->machine))};
    allocator.is_float = find_floats(draft);
    Events begins = events_new(draft), ends = events_new(draft);
    for (Value value = 1; value < draft->values.count; value++) {
        ValueInfo *info = value_info(draft, value);
        if (info->is_pinned && (info->first != NO_INDEX || !info->is_constant)) {
            new_slot(&allocator, info);
        } else if (info->first != NO_INDEX) {
            events_add(&begins, info->first, value);
            events_add(&ends, info->last, value);
        }
    }
    for (uint32_t position = 0; position < 2 * draft->nodes.count; position++) {
        for (Value value = begins.heads[position]; value; value = begins.next[value])
            begin_value(&allocator, value);
        if (position % 2 == 0)
            draft->nodes.items[position / 2].live = allocator.live;
        for (Value value = ends.heads[position]; value; value = ends.next[value])
            end_value(&allocator, value);
    }
    record_slots(&allocator);
}
