#include "tools/fuzz/ptx/address.h"

#include <inttypes.h>

enum { REGION_ALIGNMENT = 16 };

const char *space_suffix(Space space) {
    static const char *const suffixes[] = {"", ".global", ".shared", ".local", ".const"};
    return suffixes[space];
}

Region *region_add(Builder *builder, Region model) {
    Region *region = task_alloc(builder->task, 1, sizeof *region);
    *region = model;
    LIST_ADD(builder->task, builder->frame.regions, region);
    return region;
}

Region region_of_output(Builder *builder, Sharing sharing, uint32_t count, uint32_t size) {
    Region region = {SPACE_GLOBAL,
                     sharing,
                     .pointer = builder->frame.out,
                     .generic = builder->frame.out_generic,
                     .offset = builder->out_size,
                     .count = count,
                     .size = size};
    builder->out_size += (count * size + REGION_ALIGNMENT - 1) / REGION_ALIGNMENT * REGION_ALIGNMENT;
    return region;
}

static Region *variable_declare(Builder *builder, Region model) {
    model.variable = name_new(builder, "array");
    emit(builder, "%s .align %d .b8 %s[%u]", space_suffix(model.space), REGION_ALIGNMENT, model.variable,
         model.count * model.size);
    return region_add(builder, model);
}

static void bytes_fill(Builder *builder, Pointer pointer, uint32_t size) {
    uint32_t step = size < 8 ? size : 8;
    for (uint32_t at = 0; at < size; at += step) {
        const char *value = value_pick(builder, class_of_bits(8 * step), NULL);
        emit(builder, "st%s.b%u %s, %s", space_suffix(pointer.space), 8 * step, pointer_text(builder, pointer, at),
             value);
    }
}

Region *region_add_shared(Builder *builder, uint32_t size) {
    piece_open(builder, "shared");
    Region *region = variable_declare(builder, (Region){SPACE_SHARED, SHARING_OWNED, .count = builder->block_threads,
                                                        .size = size, .is_reversed = chance(builder, 25)});
    bytes_fill(builder, pointer_own(builder, region), size);
    piece_close(builder);
    return region;
}

void region_add_local(Builder *builder) {
    uint32_t bytes = 8 * (1 + below(builder, 6)), size = 1U << below(builder, bytes % 16 ? 4 : 5);
    piece_open(builder, "local");
    const Region *region =
        variable_declare(builder, (Region){SPACE_LOCAL, SHARING_PRIVATE, .count = bytes / size, .size = size});
    bytes_fill(builder, (Pointer){region, region->variable, 0, SPACE_LOCAL}, bytes);
    piece_close(builder);
}

Region *region_pick(Builder *builder, unsigned sharings, uint32_t least_size) {
    Region *found = NULL;
    size_t seen = 0;
    for (size_t i = 0; i < builder->frame.regions.count; i++) {
        Region *region = builder->frame.regions.items[i];
        if (sharings >> region->sharing & 1 && region->size >= least_size && below(builder, ++seen) == 0)
            found = region;
    }
    return found;
}

/* ---- Indices ---- */

static const char *index_own(Builder *builder, const Region *region) {
    const char *number = region->space == SPACE_SHARED ? builder->frame.thread : builder->frame.global;
    return region->is_reversed ? derive(builder, CLASS_32, "sub.s32", "%u, %s", region->count - 1, number) : number;
}

static const char *index_confine(Builder *builder, const char *word, uint32_t count) {
    switch (below(builder, 4)) {
    case 0: return derive(builder, CLASS_32, "rem.u32", "%s, %u", word, count);
    case 1: return derive(builder, CLASS_32, "min.u32", "%s, %u", word, count - 1);
    default: return derive(builder, CLASS_32, "and.b32", "%s, %u", word, (1U << (31 - __builtin_clz(count))) - 1);
    }
}

/* start + stride * number, with a stride of either sign that keeps it inside; NULL if none does. */
static const char *index_linear(Builder *builder, const char *number, uint32_t numbers, uint32_t count) {
    if (numbers > count)
        return NULL;
    uint32_t widest = numbers > 1 ? (count - 1) / (numbers - 1) : 1;
    uint32_t stride = chance(builder, 60) ? 1 : 1 + below(builder, widest), span = stride * (numbers - 1);
    uint32_t spare = count - span, start = chance(builder, 30) ? spare - 1 : below(builder, spare);
    if (chance(builder, 20))
        return derive(builder, CLASS_32, "mad.lo.s32", "%s, -%u, %u", number, stride, start + span);
    if (stride == 1)
        return derive(builder, CLASS_32, "add.s32", "%s, %u", number, start);
    return derive(builder, CLASS_32, "mad.lo.s32", "%s, %u, %u", number, stride, start);
}

/* A row for each %tid.y, as in a tile; NULL if that does not fit. */
static const char *index_tiled(Builder *builder, uint32_t count) {
    ptxvm_dim3 block = builder->outline->trial.block;
    uint32_t pitch = chance(builder, 25) ? 0 : block.x + below(builder, 3);
    if (pitch * (block.y - 1) + block.x > count)
        return NULL;
    const char *x = derive(builder, CLASS_32, "mov.u32", "%%tid.x"),
               *y = derive(builder, CLASS_32, "mov.u32", "%%tid.y");
    return derive(builder, CLASS_32, "mad.lo.s32", "%s, %u, %s", y, pitch, x);
}

static const char *index_any(Builder *builder, uint32_t count) {
    const Frame *frame = &builder->frame;
    const char *index = NULL;
    switch (below(builder, 8)) {
    case 0: return derive(builder, CLASS_32, "mov.u32", "%u", below(builder, count));
    case 1: return index_confine(builder, uniform_pick(builder), count);
    case 2: index = index_linear(builder, frame->global, builder->grid_threads, count); break;
    case 3: index = index_linear(builder, frame->thread, builder->block_threads, count); break;
    case 4: index = index_tiled(builder, count); break;
    case 5:
        index = index_confine(
            builder, derive(builder, CLASS_32, "add.s32", "%s, %s", frame->thread, uniform_pick(builder)), count);
        break;
    default: break;
    }
    return index ? index : index_confine(builder, value_pick(builder, CLASS_32, NULL), count);
}

/* The register, extended to 64 bits, is the index plus the bias. */
typedef struct Index {
    const char *name;
    int64_t bias;
    char sign; /* 's' or 'u' */
} Index;

/* Often moves the index to where extending it in the wrong way would show. */
static Index index_bias(Builder *builder, const char *name, uint32_t count) {
    int64_t inside = below(builder, count);
    Index biased[] = {{name, -inside, 's'},
                      {name, (int64_t)INT32_MAX - inside, 'u'},
                      {name, (int64_t)UINT32_MAX - count + 1, 'u'},
                      {name, INT32_MIN, 's'}};
    if (chance(builder, 70))
        return (Index){name, 0, chance(builder, 50) ? 's' : 'u'};
    Index index = RNG_PICK(builder->rng, biased);
    index.name = derive(builder, CLASS_32, "add.s32", "%s, %#x", name, (uint32_t)index.bias);
    return index;
}

/* ---- Addresses ---- */

static const char *base_write(Builder *builder, const Region *region, Space space, Class class) {
    if (!region->variable)
        return space == SPACE_GENERIC ? region->generic : region->pointer;
    const char *base = derive(builder, class, class == CLASS_32 ? "mov.u32" : "mov.u64", "%s", region->variable);
    if (space != SPACE_GENERIC)
        return base;
    return derive(builder, CLASS_64, task_format(builder->task, "cvta%s.u64", space_suffix(region->space)), "%s", base);
}

static const char *sum_write(Builder *builder, Class class, const char *a, const char *b) {
    bool is_swapped = chance(builder, 30);
    return derive(builder, class, class == CLASS_32 ? "add.s32" : "add.s64", "%s, %s", is_swapped ? b : a,
                  is_swapped ? a : b);
}

static const char *constant_add(Builder *builder, Class class, const char *name, int64_t constant) {
    if (constant == 0)
        return name;
    if (class == CLASS_32)
        return derive(builder, class, "add.s32", "%s, %#x", name, (uint32_t)constant);
    return derive(builder, class, "add.s64", "%s, %" PRId64, name, constant);
}

/* base + index * size, with all three of one class. */
static const char *scaled_add(Builder *builder, Class class, const char *base, const char *index, uint32_t size) {
    bool is_narrow = class == CLASS_32;
    switch (below(builder, 4)) {
    case 0: return derive(builder, class, is_narrow ? "mad.lo.s32" : "mad.lo.s64", "%s, %u, %s", index, size, base);
    case 1: index = derive(builder, class, is_narrow ? "mul.lo.s32" : "mul.lo.s64", "%s, %u", index, size); break;
    default: index = derive(builder, class, is_narrow ? "shl.b32" : "shl.b64", "%s, %d", index, __builtin_ctz(size));
    }
    return sum_write(builder, class, base, index);
}

static const char *widened_add(Builder *builder, const char *base, Index index, uint32_t size) {
    bool is_signed = index.sign == 's';
    const char *extend = is_signed ? "cvt.s64.s32" : "cvt.u64.u32", *offset = NULL;
    unsigned kind = below(builder, 6);
    if (kind == 0)
        return derive(builder, CLASS_64, is_signed ? "mad.wide.s32" : "mad.wide.u32", "%s, %u, %s", index.name, size,
                      base);
    if (kind <= 2)
        return scaled_add(builder, CLASS_64, base, derive(builder, CLASS_64, extend, "%s", index.name), size);
    if (kind == 3 && index.bias == 0)
        offset = derive(builder, CLASS_64, extend, "%s",
                        derive(builder, CLASS_32, "mul.lo.s32", "%s, %u", index.name, size));
    else
        offset = derive(builder, CLASS_64, is_signed ? "mul.wide.s32" : "mul.wide.u32", "%s, %u", index.name, size);
    return sum_write(builder, CLASS_64, base, offset);
}

Pointer pointer_write(Builder *builder, const Region *region, Space space) {
    Class class = space == SPACE_SHARED && chance(builder, 70) ? CLASS_32 : CLASS_64;
    const char *number =
        region->sharing == SHARING_OWNED ? index_own(builder, region) : index_any(builder, region->count);
    Index index = index_bias(builder, number, region->count);
    bool is_overwritten = chance(builder, 15);
    if (is_overwritten)
        index.name = derive(builder, CLASS_32, "mov.b32", "%s", index.name);

    /* What is left to add goes before the index, after it, or into the instruction. */
    Pointer pointer = {region, .offset = chance(builder, 30) ? 4 * ((int)below(builder, 64) - 32) : 0, .space = space};
    int64_t rest = region->offset - index.bias * region->size - pointer.offset;
    int64_t before = chance(builder, 50) ? rest : 0;
    const char *base = constant_add(builder, class, base_write(builder, region, space, class), before);
    const char *sum = class == CLASS_32 ? scaled_add(builder, class, base, index.name, region->size)
                                        : widened_add(builder, base, index, region->size);
    pointer.name = constant_add(builder, class, sum, rest - before);
    if (is_overwritten)
        emit(builder, "add.s32 %s, %s, %s", index.name, index.name, builder->frame.thread);
    return pointer;
}

Pointer pointer_pick(Builder *builder, const Region *region) {
    Frame *frame = &builder->frame;
    for (size_t i = frame->pointers.count; i-- > 0;)
        if (frame->pointers.items[i].region == region && chance(builder, 40))
            return frame->pointers.items[i];
    if (region->variable && region->sharing != SHARING_OWNED && chance(builder, 20))
        return (Pointer){region, region->variable, (int32_t)(region->size * below(builder, region->count)),
                         region->space};
    Pointer pointer = pointer_write(builder, region, chance(builder, 20) ? SPACE_GENERIC : region->space);
    LIST_ADD(builder->task, frame->pointers, pointer);
    return pointer;
}

const char *pointer_generic(Builder *builder, const Region *region) {
    Pointer pointer = pointer_write(builder, region, SPACE_GENERIC);
    return constant_add(builder, CLASS_64, pointer.name, pointer.offset);
}

Pointer pointer_own(Builder *builder, const Region *region) {
    const char *index = index_own(builder, region), *base = base_write(builder, region, region->space, CLASS_64);
    return (Pointer){region, derive(builder, CLASS_64, "mad.wide.u32", "%s, %u, %s", index, region->size, base),
                     (int32_t)region->offset, region->space};
}

const char *pointer_text(Builder *builder, Pointer pointer, uint32_t offset) {
    int32_t total = pointer.offset + (int32_t)offset;
    return total ? task_format(builder->task, "[%s+%d]", pointer.name, total)
                 : task_format(builder->task, "[%s]", pointer.name);
}
