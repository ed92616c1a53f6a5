/* arithmetic.c: the values that a lowering treats apart: uniform ones, those linear in the thread's number, and copies.
 */
#include "tools/fuzz/ptx/statements.h"

static const char *linear_operand(Builder *builder, Class class) {
    switch (below(builder, 5)) {
    case 0: return task_format(builder->task, "%d", (int)below(builder, 40) - 8);
    case 1: return integer_literal(builder, CLASSES[class].bits);
    case 2: return class == CLASS_32 ? uniform_pick(builder) : value_pick(builder, class, NULL);
    default: return value_pick(builder, class, NULL);
    }
}

typedef struct Operation {
    const char *mnemonic;
    Class result, sources[3];
    unsigned source_count;
    bool shifts;
} Operation;

/* clang-format off */
static const Operation OPERATIONS[] = {
    {"add.s32", CLASS_32, {CLASS_32, CLASS_32}, 2},              {"add.s64", CLASS_64, {CLASS_64, CLASS_64}, 2},
    {"add.u32", CLASS_32, {CLASS_32, CLASS_32}, 2},              {"add.u16", CLASS_16, {CLASS_16, CLASS_16}, 2},
    {"sub.s32", CLASS_32, {CLASS_32, CLASS_32}, 2},              {"sub.s64", CLASS_64, {CLASS_64, CLASS_64}, 2},
    {"mul.lo.s32", CLASS_32, {CLASS_32, CLASS_32}, 2},           {"mul.lo.s64", CLASS_64, {CLASS_64, CLASS_64}, 2},
    {"mul.wide.s32", CLASS_64, {CLASS_32, CLASS_32}, 2},         {"mul.wide.u32", CLASS_64, {CLASS_32, CLASS_32}, 2},
    {"mul.wide.s16", CLASS_32, {CLASS_16, CLASS_16}, 2},         {"mul.wide.u16", CLASS_32, {CLASS_16, CLASS_16}, 2},
    {"mad.lo.s32", CLASS_32, {CLASS_32, CLASS_32, CLASS_32}, 3}, {"mad.lo.u64", CLASS_64, {CLASS_64, CLASS_64, CLASS_64}, 3},
    {"mad.wide.s32", CLASS_64, {CLASS_32, CLASS_32, CLASS_64}, 3},
    {"mad.wide.u32", CLASS_64, {CLASS_32, CLASS_32, CLASS_64}, 3},
    {"shl.b32", CLASS_32, {CLASS_32, CLASS_32}, 2, true},        {"shl.b64", CLASS_64, {CLASS_64, CLASS_32}, 2, true},
    {"shr.u32", CLASS_32, {CLASS_32, CLASS_32}, 2, true},        {"shr.s32", CLASS_32, {CLASS_32, CLASS_32}, 2, true},
    {"shr.u64", CLASS_64, {CLASS_64, CLASS_32}, 2, true},        {"and.b32", CLASS_32, {CLASS_32, CLASS_32}, 2},
    {"or.b32", CLASS_32, {CLASS_32, CLASS_32}, 2},               {"xor.b32", CLASS_32, {CLASS_32, CLASS_32}, 2},
    {"cvt.s64.s32", CLASS_64, {CLASS_32}, 1},                    {"cvt.u64.u32", CLASS_64, {CLASS_32}, 1},
    {"cvt.u32.u64", CLASS_32, {CLASS_64}, 1},                    {"cvt.u16.u32", CLASS_16, {CLASS_32}, 1},
    {"cvt.s32.s16", CLASS_32, {CLASS_16}, 1},                    {"neg.s32", CLASS_32, {CLASS_32}, 1},
    {"setp.lt.s32", CLASS_PRED, {CLASS_32, CLASS_32}, 2},        {"setp.ge.u32", CLASS_PRED, {CLASS_32, CLASS_32}, 2},
    {"setp.lt.u64", CLASS_PRED, {CLASS_64, CLASS_64}, 2},        {"setp.eq.s32", CLASS_PRED, {CLASS_32, CLASS_32}, 2},
    {"min.s32", CLASS_32, {CLASS_32, CLASS_32}, 2},              {"max.u32", CLASS_32, {CLASS_32, CLASS_32}, 2},
};
/* clang-format on */

bool statement_linear(Builder *builder) {
    const Operation *operation = &RNG_PICK(builder->rng, OPERATIONS);
    piece_open(builder, operation->mnemonic);
    const char *sources = value_pick(builder, operation->sources[0], NULL), *guard = NULL;
    for (unsigned i = 1; i < operation->source_count; i++) {
        const char *next = operation->shifts && chance(builder, 80)
                               ? task_format(builder->task, "%u", below(builder, 34))
                               : linear_operand(builder, operation->sources[i]);
        bool is_swapped = i == 1 && !operation->shifts && chance(builder, 25);
        sources = task_format(builder->task, "%s, %s", is_swapped ? next : sources, is_swapped ? sources : next);
    }
    const char *result = destination_pick(builder, operation->result, NULL, &guard);
    emit(builder, "%s%s %s, %s", guard, operation->mnemonic, result, sources);
    piece_close(builder);
    return true;
}

static void move_pack(Builder *builder, Class class) {
    const char *low = value_pick(builder, class - 1, NULL), *high = value_pick(builder, class - 1, NULL), *guard = NULL;
    const char *whole = destination_pick(builder, class, NULL, &guard);
    emit(builder, "%smov.%s %s, {%s, %s}", guard, CLASSES[class].type, whole, low, high);
}

static void move_unpack(Builder *builder, Class class) {
    const char *whole = value_pick(builder, class, NULL), *low = destination_pick(builder, class - 1, NULL, NULL);
    const char *high = value_new(builder, (Value){.class = class - 1});
    emit(builder, "mov.%s {%s, %s}, %s", CLASSES[class].type, low, high, whole);
}

static void move_swap(Builder *builder, Class class, const char *a) {
    const char *type = CLASSES[class].type, *b = variable_pick(builder, class);
    const char *old = value_new(builder, (Value){.class = class});
    emit(builder, "mov.%s %s, %s", type, old, a);
    emit(builder, "mov.%s %s, %s", type, a, b);
    emit(builder, "mov.%s %s, %s", type, b, old);
}

/* No one write reaches every thread, but the two together do. */
static void move_by_halves(Builder *builder, Class class) {
    const char *a = value_pick(builder, class, NULL), *b = value_pick(builder, class, NULL);
    const char *condition = condition_pick(builder), *result = value_new(builder, (Value){.class = class});
    emit(builder, "@%s mov.%s %s, %s", condition, CLASSES[class].type, result, a);
    emit(builder, "@!%s mov.%s %s, %s", condition, CLASSES[class].type, result, b);
}

static void move_plain(Builder *builder, Class class) {
    const char *source = class == CLASS_PRED ? value_pick(builder, class, NULL) : linear_operand(builder, class);
    const char *guard = NULL, *result = destination_pick(builder, class, NULL, &guard);
    emit(builder, "%smov.%s %s, %s", guard, CLASSES[class].type, result, source);
}

bool statement_move(Builder *builder) {
    Class class = chance(builder, 40) ? CLASS_32 : below(builder, CLASS_COUNT);
    const char *variable = variable_pick(builder, class);
    unsigned kind = below(builder, 8);
    piece_open(builder, "mov");
    if (kind == 0 && class >= CLASS_32)
        move_pack(builder, class);
    else if (kind == 1 && class >= CLASS_32)
        move_unpack(builder, class);
    else if (kind == 2 && variable)
        move_swap(builder, class, variable);
    else if (kind == 3 && builder_has(builder, TOPIC_GUARDS))
        move_by_halves(builder, class);
    else
        move_plain(builder, class);
    piece_close(builder);
    return true;
}

/* Passes an end of the signed or unsigned range somewhere in the block. */
static void seed_wrapping(Builder *builder, const char *name) {
    static const int strides[] = {1, 1, 1, 2, 4, -1, -3, 1 << 16, 1 << 24};
    int stride = RNG_PICK(builder->rng, strides);
    uint32_t end = chance(builder, 50) ? 0 : 1U << 31;
    uint32_t start = end - (uint32_t)stride * below(builder, builder->block_threads);
    emit(builder, "mad.lo.s32 %s, %s, %d, %#x", name, builder->frame.thread, stride, start);
}

static void seed_word(Builder *builder, bool is_variable) {
    const Frame *frame = &builder->frame;
    const char *uniform = uniform_pick(builder);
    unsigned kind = below(builder, 8);
    const char *name = value_new(
        builder, (Value){.class = CLASS_32, .is_variable = is_variable, .is_uniform = kind < 2 && !is_variable});
    switch (kind) {
    case 0: emit(builder, "mov.b32 %s, %s", name, integer_literal(builder, 32)); break;
    case 1: emit(builder, "add.s32 %s, %s, %s", name, uniform, integer_literal(builder, 32)); break;
    case 2:
        emit(builder, "mov.u32 %s, %s", name,
             PICK(builder, "%tid.x", "%tid.x", "%tid.y", "%tid.z", "%laneid", "%ntid.x", "%ctaid.x", "%ctaid.y",
                  "%nctaid.x", "%lanemask_lt", "%lanemask_ge"));
        break;
    case 3: emit(builder, "add.s32 %s, %s, %s", name, frame->global, uniform); break;
    case 4: emit(builder, "shr.u32 %s, %s, %u", name, frame->thread, 3 + below(builder, 4)); break;
    case 5:
        emit(builder, "mad.lo.u32 %s, %s, 0x9e3779b1, %#x", name, frame->global, (uint32_t)rng_next(builder->rng));
        emit(builder, "mul.hi.u32 %s, %s, %s", name, name, name);
        break;
    default: seed_wrapping(builder, name);
    }
}

static void seed_write(Builder *builder, bool is_variable) {
    Class class = chance(builder, 50) ? CLASS_32 : below(builder, CLASS_COUNT);
    piece_open(builder, NULL);
    if (class == CLASS_32) {
        seed_word(builder, is_variable);
    } else {
        const char *source = class == CLASS_PRED ? condition_pick(builder) : value_pick(builder, CLASS_32, NULL);
        const char *name = value_new(builder, (Value){.class = class, .is_variable = is_variable});
        if (class == CLASS_64)
            emit(builder, "mad.wide.s32 %s, %s, %#x, %s", name, source, 1U << below(builder, 31), "0xfffffff0");
        else
            emit(builder, "%s %s, %s", class == CLASS_PRED ? "not.pred" : "cvt.u16.u32", name, source);
    }
    piece_close(builder);
}

bool statement_seed(Builder *builder) {
    seed_write(builder, chance(builder, builder->reuse_percent));
    return true;
}

void values_seed(Builder *builder, unsigned count, unsigned variable_count) {
    for (unsigned i = 0; i < count; i++)
        seed_write(builder, i < variable_count);
}
