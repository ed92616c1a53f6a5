/* memory.c: loads, stores and atomics, and the barriers between which threads share what they own. */
#include "tools/fuzz/ptx/memory.h"

#include "tools/fuzz/ptx/statements.h"

enum {
    READABLE = 1 << SHARING_READ | 1 << SHARING_OWNED | 1 << SHARING_PRIVATE,
    WRITABLE = 1 << SHARING_OWNED | 1 << SHARING_PRIVATE
};

/* A part of an element, and the registers that it moves to or from. */
typedef struct Access {
    uint32_t offset, count;
    Class class;
    const char *modifiers; /* ".v2.s16" */
} Access;

static Access access_pick(Builder *builder, const Region *region) {
    uint32_t bytes =
        chance(builder, 65) ? region->size : region->size >> below(builder, __builtin_ctz(region->size) + 1);
    uint32_t count = 1U << (chance(builder, 70) ? 0 : 1 + below(builder, 2));
    while (count > 1 && count > bytes)
        count /= 2;
    count = bytes > 8 * count ? 2 : count;
    unsigned bits = 8 * bytes / count;
    Access access = {bytes * below(builder, region->size / bytes), count, class_of_bits(bits)};
    /* ptxas converts a register that was loaded as a float when it is stored as a narrower integer. */
    const char *kind =
        bits >= 32 && !builder->recipe->is_portable && chance(builder, 25) ? "f" : PICK(builder, "u", "s", "b");
    if (*kind != 'f' && *kind != 'b' && chance(builder, 40))
        access.class += below(builder, CLASS_COUNT - access.class);
    access.modifiers = task_format(builder->task, "%s.%s%u", count == 1 ? "" : count == 2 ? ".v2" : ".v4", kind, bits);
    return access;
}

static const char *list_text(Builder *builder, const char *const *names, uint32_t count) {
    switch (count) {
    case 1: return names[0];
    case 2: return task_format(builder->task, "{%s, %s}", names[0], names[1]);
    default: return task_format(builder->task, "{%s, %s, %s, %s}", names[0], names[1], names[2], names[3]);
    }
}

static const char *space_modifiers(Builder *builder, Pointer pointer) {
    if (pointer.space == SPACE_GLOBAL && pointer.region->sharing == SHARING_READ && chance(builder, 40))
        return ".global.nc";
    if ((pointer.space == SPACE_GLOBAL || pointer.space == SPACE_SHARED) && chance(builder, 10))
        return task_format(builder->task, ".volatile%s", space_suffix(pointer.space));
    return space_suffix(pointer.space);
}

static const char *guard_pick(Builder *builder) {
    bool is_guarded = builder_has(builder, TOPIC_GUARDS) && chance(builder, 25);
    return is_guarded ? task_format(builder->task, "@%s ", condition_pick(builder)) : "";
}

void region_load(Builder *builder, const Region *region) {
    piece_open(builder, task_format(builder->task, "ld%s", space_suffix(region->space)));
    Pointer pointer = pointer_pick(builder, region);
    Access access = access_pick(builder, region);
    const char *names[4] = {0}, *guard = "";
    names[0] = destination_pick(builder, access.class, NULL, access.count == 1 ? &guard : NULL);
    for (uint32_t i = 1; i < access.count; i++)
        names[i] = value_new(builder, (Value){.class = access.class});
    emit(builder, "%sld%s%s %s, %s", guard, space_modifiers(builder, pointer), access.modifiers,
         list_text(builder, names, access.count), pointer_text(builder, pointer, access.offset));
    piece_close(builder);
}

bool statement_load(Builder *builder) {
    const Region *region = region_pick(builder, READABLE, 1);
    if (region)
        region_load(builder, region);
    return region != NULL;
}

bool statement_store(Builder *builder) {
    const Region *region = region_pick(builder, WRITABLE, 1);
    if (!region)
        return false;
    piece_open(builder, task_format(builder->task, "st%s", space_suffix(region->space)));
    Pointer pointer = pointer_pick(builder, region);
    Access access = access_pick(builder, region);
    const char *names[4] = {0}, *guard = guard_pick(builder);
    for (uint32_t i = 0; i < access.count; i++)
        names[i] = value_pick(builder, access.class, NULL);
    emit(builder, "%sst%s%s %s, %s", guard, space_modifiers(builder, pointer), access.modifiers,
         pointer_text(builder, pointer, access.offset), list_text(builder, names, access.count));
    piece_close(builder);
    return true;
}

void value_output(Builder *builder, Value value) {
    piece_open(builder, NULL);
    if (value.class == CLASS_PRED)
        value = (Value){derive(builder, CLASS_16, "selp.b16", "1, 0, %s", value.name), .class = CLASS_16};
    Region region = region_of_output(builder, SHARING_OWNED, builder->grid_threads, CLASSES[value.class].bits / 8);
    emit(builder, "st.global.%s %s, %s", CLASSES[value.class].type,
         pointer_text(builder, pointer_own(builder, &region), 0), value.name);
    piece_close(builder);
}

/* ---- Atomics ---- */

typedef struct Tally {
    const char *modifiers;
    Class class;
} Tally;

/* The order of updates matters to none of these. */
static const Tally TALLIES[] = {
    {"add.u32", CLASS_32}, {"add.s32", CLASS_32}, {"min.s32", CLASS_32}, {"max.u32", CLASS_32}, {"max.s32", CLASS_32},
    {"min.u32", CLASS_32}, {"or.b32", CLASS_32},  {"xor.b32", CLASS_32}, {"and.b32", CLASS_32}, {"add.u64", CLASS_64},
    {"min.s64", CLASS_64}, {"max.u64", CLASS_64}, {"xor.b64", CLASS_64}, {"or.b64", CLASS_64},
};
/* These are only for memory that one thread has to itself. */
static const Tally EXCHANGES[] = {
    {"exch.b32", CLASS_32}, {"exch.b64", CLASS_64}, {"inc.u32", CLASS_32},
    {"dec.u32", CLASS_32},  {"cas.b32", CLASS_32},  {"cas.b64", CLASS_64},
};
/* Exact in any order, while the terms are small whole numbers and the sum starts as zero. */
static const Tally FLOAT_TALLY = {"add.f32", CLASS_32};

static const Tally *tally_pick(Builder *builder, const Tally *tallies, size_t count, uint32_t size) {
    const Tally *tally = NULL;
    do
        tally = &tallies[below(builder, count)];
    while (CLASSES[tally->class].bits > 8 * size);
    return tally;
}

void region_add_tally(Builder *builder) {
    bool is_float = builder_has(builder, TOPIC_FLOATS) && chance(builder, 15);
    const Tally *tally = is_float ? &FLOAT_TALLY : &RNG_PICK(builder->rng, TALLIES);
    Region region = region_of_output(builder, SHARING_TALLY, 1U << below(builder, 9), CLASSES[tally->class].bits / 8);
    region.tally = tally;
    region_add(builder, region);
}

static void tally_update(Builder *builder, const Region *region, Pointer pointer) {
    const Tally *tally = region->tally;
    const char *term = chance(builder, 20) ? "1" : value_pick(builder, tally->class, NULL),
               *guard = guard_pick(builder);
    if (tally == &FLOAT_TALLY)
        term = derive(builder, CLASS_32, "cvt.rn.f32.u32", "%s", derive(builder, CLASS_32, "and.b32", "%s, 3", term));
    const char *space = space_suffix(pointer.space), *address = pointer_text(builder, pointer, 0);
    if (chance(builder, 50))
        emit(builder, "%sred%s.%s %s, %s", guard, space, tally->modifiers, address, term);
    else
        emit(builder, "%satom%s.%s %s, %s, %s", guard, space, tally->modifiers, register_new(builder, tally->class),
             address, term);
}

static void owned_update(Builder *builder, const Region *region, Pointer pointer) {
    const Tally *update = chance(builder, 50) ? tally_pick(builder, TALLIES, COUNT_OF(TALLIES), region->size)
                                              : tally_pick(builder, EXCHANGES, COUNT_OF(EXCHANGES), region->size);
    const char *sources = value_pick(builder, update->class, NULL), *guard = NULL;
    if (update->modifiers[0] == 'c')
        sources = task_format(builder->task, "%s, %s", sources, value_pick(builder, update->class, NULL));
    const char *old = destination_pick(builder, update->class, NULL, &guard);
    emit(builder, "%satom%s.%s %s, %s, %s", guard, space_suffix(pointer.space), update->modifiers, old,
         pointer_text(builder, pointer, 0), sources);
}

static void region_update(Builder *builder, const Region *region) {
    piece_open(builder, task_format(builder->task, "atom%s", space_suffix(region->space)));
    (region->sharing == SHARING_TALLY ? tally_update : owned_update)(builder, region, pointer_pick(builder, region));
    piece_close(builder);
}

bool statement_atomic(Builder *builder) {
    const Region *region = region_pick(builder, 1 << SHARING_TALLY | (chance(builder, 40) ? 1 << SHARING_OWNED : 0), 4);
    if (region)
        region_update(builder, region);
    return region != NULL;
}

/* Between two barriers, a shared region is everyone's to read or to update. */
bool statement_phase(Builder *builder) {
    Region *region = region_pick(builder, 1 << SHARING_OWNED, 1);
    if (!builder->frame.company.is_whole_block || !region || region->space != SPACE_SHARED)
        return false;
    bool tallies = builder_has(builder, TOPIC_ATOMICS) && region->size >= 4 && chance(builder, 35);
    const char *barrier = PICK(builder, "bar.sync 0", "bar.sync 0", "barrier.sync 0", "barrier.sync.aligned 3");
    piece_open(builder, "bar");
    emit(builder, "%s", barrier);
    Scope scope = scope_open(builder);
    region->sharing = tallies ? SHARING_TALLY : SHARING_READ;
    region->tally = tallies ? tally_pick(builder, TALLIES, COUNT_OF(TALLIES), region->size) : NULL;
    (tallies ? region_update : region_load)(builder, region);
    block_write(builder);
    region->sharing = SHARING_OWNED;
    emit(builder, "%s", barrier);
    scope_close(builder, scope);
    piece_close(builder);
    if (tallies)
        region_load(builder, region);
    return true;
}
