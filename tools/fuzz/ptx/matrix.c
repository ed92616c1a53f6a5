/* matrix.c: tensor-core instructions and asynchronous copies, where they have one right answer. */
#include "tools/fuzz/ptx/memory.h"
#include "tools/fuzz/ptx/statements.h"

enum { ROW_BYTES = 16 };

/* How a fragment's register is made from small whole numbers, whose products and sums are exact. */
typedef enum Fill { FILL_BITS, FILL_SINGLE, FILL_DOUBLE, FILL_HALVES, FILL_BRAINS } Fill;

static const struct Product {
    const char *modifiers;
    Fill factor, sum;
    unsigned a_count, b_count, sum_count;
} PRODUCTS[] = {
    {"m16n8k16.row.col.f32.f16.f16.f32", FILL_HALVES, FILL_SINGLE, 4, 2, 4},
    {"m16n8k16.row.col.f16.f16.f16.f16", FILL_HALVES, FILL_HALVES, 4, 2, 2},
    {"m16n8k8.row.col.f32.f16.f16.f32", FILL_HALVES, FILL_SINGLE, 2, 1, 4},
    {"m16n8k8.row.col.f16.f16.f16.f16", FILL_HALVES, FILL_HALVES, 2, 1, 2},
    {"m16n8k16.row.col.f32.bf16.bf16.f32", FILL_BRAINS, FILL_SINGLE, 4, 2, 4},
    {"m16n8k8.row.col.f32.bf16.bf16.f32", FILL_BRAINS, FILL_SINGLE, 2, 1, 4},
    {"m16n8k8.row.col.f32.tf32.tf32.f32", FILL_SINGLE, FILL_SINGLE, 4, 2, 4},
    {"m16n8k4.row.col.f32.tf32.tf32.f32", FILL_SINGLE, FILL_SINGLE, 2, 1, 4},
    {"m8n8k4.row.col.f64.f64.f64.f64", FILL_DOUBLE, FILL_DOUBLE, 1, 1, 2},
    {"m16n8k8.row.col.f64.f64.f64.f64", FILL_DOUBLE, FILL_DOUBLE, 4, 2, 4},
    {"m8n8k16.row.col.s32.s8.u8.s32", FILL_BITS, FILL_BITS, 1, 1, 2},
    {"m16n8k16.row.col.s32.u8.u8.s32", FILL_BITS, FILL_BITS, 2, 1, 4},
    {"m16n8k32.row.col.s32.s8.s8.s32", FILL_BITS, FILL_BITS, 4, 2, 4},
    {"m16n8k32.row.col.s32.u8.s8.s32", FILL_BITS, FILL_BITS, 4, 2, 4},
    {"m16n8k128.row.col.s32.b1.b1.s32.and.popc", FILL_BITS, FILL_BITS, 2, 1, 4},
};

static const char *small_number(Builder *builder, Class class) {
    const char *word = value_pick(builder, CLASS_32, NULL);
    return derive(builder, class, class == CLASS_64 ? "cvt.rn.f64.s32" : "cvt.rn.f32.s32", "%s",
                  derive(builder, CLASS_32, "bfe.s32", "%s, %u, 3", word, below(builder, 4)));
}

static const char *register_fill(Builder *builder, Fill fill) {
    if (fill == FILL_BITS)
        return value_pick(builder, CLASS_32, NULL);
    const char *number = small_number(builder, fill == FILL_DOUBLE ? CLASS_64 : CLASS_32);
    if (fill == FILL_SINGLE || fill == FILL_DOUBLE)
        return number;
    return derive(builder, CLASS_32, fill == FILL_HALVES ? "cvt.rn.f16x2.f32" : "cvt.rn.bf16x2.f32", "%s, %s", number,
                  small_number(builder, CLASS_32));
}

static const char *fragment_fill(Builder *builder, Fill fill, unsigned count) {
    const char *list = NULL;
    while (count-- > 0)
        list = task_join(builder->task, list, register_fill(builder, fill));
    return list;
}

static const char *fragment_new(Builder *builder, Class class, unsigned count) {
    const char *list = NULL;
    while (count-- > 0)
        list = task_join(builder->task, list, value_new(builder, (Value){.class = class}));
    return list;
}

bool statement_matrix_product(Builder *builder) {
    if (!warp_is_full(builder))
        return false;
    const struct Product *product = &RNG_PICK(builder->rng, PRODUCTS);
    piece_open(builder, task_format(builder->task, "mma.%s", product->modifiers));
    const char *a = fragment_fill(builder, product->factor, product->a_count);
    const char *b = fragment_fill(builder, product->factor, product->b_count);
    const char *c = fragment_fill(builder, product->sum, product->sum_count);
    const char *d = fragment_new(builder, product->sum == FILL_DOUBLE ? CLASS_64 : CLASS_32, product->sum_count);
    emit(builder, "mma.sync.aligned.%s {%s}, {%s}, {%s}, {%s}", product->modifiers, d, a, b, c);
    piece_close(builder);
    return true;
}

/* Each lane names a row. One that a lane owns is touched by the others too, so the warp waits before and after. */
static void rows_move(Builder *builder, const Region *region) {
    bool is_owned = region->sharing == SHARING_OWNED, stores = is_owned && chance(builder, 60);
    unsigned count = 1U << below(builder, 3);
    const char *order = chance(builder, 40) ? ".trans" : "";
    piece_open(builder, stores ? "stmatrix" : "ldmatrix");
    Pointer pointer = pointer_pick(builder, region);
    const char *address = pointer_text(builder, pointer, 0), *space = space_suffix(pointer.space);
    const char *registers = stores ? fragment_fill(builder, FILL_BITS, count) : fragment_new(builder, CLASS_32, count);
    if (is_owned)
        emit(builder, "bar.warp.sync 0xffffffff");
    if (stores)
        emit(builder, "stmatrix.sync.aligned.m8n8.x%u%s%s.b16 %s, {%s}", count, order, space, address, registers);
    else
        emit(builder, "ldmatrix.sync.aligned.m8n8.x%u%s%s.b16 {%s}, %s", count, order, space, registers, address);
    if (is_owned)
        emit(builder, "bar.warp.sync 0xffffffff");
    piece_close(builder);
}

bool statement_matrix_move(Builder *builder) {
    if (!warp_is_full(builder))
        return false;
    const Region *region = region_pick(builder, 1 << SHARING_READ | 1 << SHARING_OWNED, ROW_BYTES);
    if (region && region->space == SPACE_SHARED) {
        rows_move(builder, region);
        return true;
    }
    piece_open(builder, "movmatrix");
    const char *source = value_pick(builder, CLASS_32, NULL);
    if (builder->recipe->is_portable) /* ptxas takes the transpose of a uniform register to be uniform */
        source =
            derive(builder, CLASS_32, "xor.b32", "%s, %s", source, derive(builder, CLASS_32, "mov.u32", "%%laneid"));
    emit(builder, "movmatrix.sync.aligned.m8n8.trans.b16 %s, %s", destination_pick(builder, CLASS_32, NULL, NULL),
         source);
    piece_close(builder);
    return true;
}

bool statement_async_copy(Builder *builder) {
    const Region *to = region_pick(builder, 1 << SHARING_OWNED, 4), *from = region_pick(builder, 1 << SHARING_READ, 4);
    if (!to || !from || to->space != SPACE_SHARED || from->space != SPACE_GLOBAL)
        return false;
    uint32_t size = to->size < from->size ? to->size : from->size;
    piece_open(builder, "cp.async");
    const char *target = pointer_text(builder, pointer_write(builder, to, SPACE_SHARED), to->size - size);
    const char *source = pointer_text(builder, pointer_write(builder, from, SPACE_GLOBAL), 0), *part = "";
    if (chance(builder, 40))
        part =
            task_format(builder->task, ", %s",
                        derive(builder, CLASS_32, "rem.u32", "%s, %u", value_pick(builder, CLASS_32, NULL), size + 1));
    emit(builder, "cp.async.%s.shared.global %s, %s, %u%s", size == ROW_BYTES && chance(builder, 50) ? "cg" : "ca",
         target, source, size, part);
    emit(builder, "%s", PICK(builder, "cp.async.wait_all", "cp.async.commit_group; cp.async.wait_group 0"));
    piece_close(builder);
    return true;
}
