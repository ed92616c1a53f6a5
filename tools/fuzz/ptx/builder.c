#include "tools/fuzz/ptx/builder.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/support/text.h"

enum { LONGEST_LINE = 1024, RECENT_VALUES = 3 };

void piece_open(Builder *builder, const char *trait) {
    LIST_ADD(builder->task, builder->outline->pieces, (Piece){trait, builder->piece, .is_sealed = true});
    builder->piece = (uint32_t)builder->outline->pieces.count - 1;
}

void piece_open_wrapper(Builder *builder, const char *trait) {
    piece_open(builder, trait);
    builder->outline->pieces.items[builder->piece].is_sealed = false;
}

void piece_close(Builder *builder) {
    builder->piece = builder->outline->pieces.items[builder->piece].parent;
}

static void line_keep(Builder *builder, Place place, const char *text) {
    LIST_ADD(builder->task, builder->outline->lines, (Line){text, builder->piece, place});
}

void line_add(Builder *builder, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    line_keep(builder, place, task_format_list(builder->task, format, arguments));
    va_end(arguments);
}

/* `line` holds the start of an instruction, up to `end`. */
static void instruction_finish(Builder *builder, char *line, char *end, const char *format, va_list arguments) {
    vsnprintf(end, (size_t)(line + LONGEST_LINE - 1 - end), format, arguments);
    end = stpcpy(strchr(end, '\0'), ";");
    line_keep(builder, PLACE_BODY, task_copy(builder->task, line, (size_t)(end - line)));
}

void emit(Builder *builder, const char *format, ...) {
    char line[LONGEST_LINE];
    va_list arguments;
    va_start(arguments, format);
    instruction_finish(builder, line, stpcpy(line, "    "), format, arguments);
    va_end(arguments);
}

const char *derive(Builder *builder, Class class, const char *mnemonic, const char *format, ...) {
    const char *name = register_new(builder, class);
    char line[LONGEST_LINE];
    char *end = stpcpy(stpcpy(stpcpy(stpcpy(stpcpy(line, "    "), mnemonic), " "), name), ", ");
    va_list arguments;
    va_start(arguments, format);
    instruction_finish(builder, line, end, format, arguments);
    va_end(arguments);
    return name;
}

void label_place(Builder *builder, const char *label) {
    line_add(builder, PLACE_BODY, "%s:", label);
}

const char *name_new(Builder *builder, const char *stem) {
    return task_format(builder->task, "%s_%s%u", builder->name, stem, builder->name_count++);
}

const char *label_new(Builder *builder) {
    return task_format(builder->task, "L%u", builder->name_count++);
}

static const char *register_add(Builder *builder, Class class, bool is_free) {
    char name[16];
    int length =
        snprintf(name, sizeof name, "%%%s%zu", CLASSES[class].prefix, builder->outline->registers[class].count);
    LIST_ADD(builder->task, builder->outline->registers[class], (Register){builder->piece, is_free});
    return task_copy(builder->task, name, (size_t)length);
}

const char *register_new(Builder *builder, Class class) {
    return register_add(builder, class, false);
}

const char *register_new_free(Builder *builder, Class class) {
    return register_add(builder, class, true);
}

const char *value_new(Builder *builder, Value model) {
    model.name = register_new_free(builder, model.class);
    LIST_ADD(builder->task, builder->frame.values, model);
    return model.name;
}

static bool value_suits(const Value *value, Value wanted) {
    return value->class == wanted.class && (value->is_variable || !wanted.is_variable) &&
           (value->is_uniform || !wanted.is_uniform) &&
           (!wanted.type || (value->type && text_equals(value->type, wanted.type)));
}

/* One of the latest `limit` values that are as wanted, or NULL. */
static Value *value_find(Builder *builder, Value wanted, size_t limit) {
    Value *found = NULL;
    size_t seen = 0;
    for (size_t i = builder->frame.values.count; i-- > 0 && seen < limit;)
        if (value_suits(&builder->frame.values.items[i], wanted) && below(builder, ++seen) == 0)
            found = &builder->frame.values.items[i];
    return found;
}

static const char *value_make(Builder *builder, Class class) {
    if (class == CLASS_32)
        return builder->frame.thread;
    const char *word = value_pick(builder, CLASS_32, NULL);
    switch (class) {
    case CLASS_PRED:
        return derive(builder, class, "setp.ne.b32", "%s, 0",
                      derive(builder, CLASS_32, "and.b32", "%s, %u", word, 1U << below(builder, 7)));
    case CLASS_16: return derive(builder, class, "cvt.u16.u32", "%s", word);
    default: return derive(builder, class, PICK(builder, "cvt.s64.s32", "cvt.u64.u32"), "%s", word);
    }
}

const char *value_pick(Builder *builder, Class class, const char *type) {
    size_t limit = chance(builder, 50) ? RECENT_VALUES : SIZE_MAX;
    Value *value =
        type && chance(builder, 75) ? value_find(builder, (Value){.class = class, .type = type}, limit) : NULL;
    value = value ? value : value_find(builder, (Value){.class = class}, limit);
    if (!value)
        return value_make(builder, class);
    value->is_read = true;
    return value->name;
}

const char *variable_pick(Builder *builder, Class class) {
    const Value *value = value_find(builder, (Value){.class = class, .is_variable = true}, SIZE_MAX);
    return value ? value->name : NULL;
}

const char *destination_pick(Builder *builder, Class class, const char *type, const char **guard) {
    const char *variable = chance(builder, builder->reuse_percent) ? variable_pick(builder, class) : NULL;
    if (guard && variable && builder_has(builder, TOPIC_GUARDS) && chance(builder, 35)) {
        const char *condition = condition_pick(builder);
        *guard = task_format(builder->task, "@%s%s ", chance(builder, 30) ? "!" : "", condition);
    } else if (guard) {
        *guard = "";
    }
    return variable ? variable : value_new(builder, (Value){.class = class, .type = type});
}

const char *uniform_pick(Builder *builder) {
    const Value *value = value_find(builder, (Value){.class = CLASS_32, .is_uniform = true}, SIZE_MAX);
    return value && chance(builder, 80) ? value->name : builder->frame.block;
}

const char *condition_pick(Builder *builder) {
    if (chance(builder, 35))
        return value_pick(builder, CLASS_PRED, NULL);
    const char *compare = PICK(builder, "setp.lt.u32", "setp.ge.s32", "setp.ne.u32", "setp.gt.s32", "setp.eq.s32");
    const char *word = chance(builder, 50) ? builder->frame.thread : value_pick(builder, CLASS_32, NULL);
    switch (below(builder, 4)) {
    case 0: return derive(builder, CLASS_PRED, compare, "%s, %u", word, below(builder, builder->block_threads));
    case 1: return derive(builder, CLASS_PRED, compare, "%s, %u", word, WARP_SIZE * below(builder, 5));
    case 2: return derive(builder, CLASS_PRED, compare, "%s, %s", word, value_pick(builder, CLASS_32, NULL));
    default:
        return derive(builder, CLASS_PRED, compare, "%s, 1",
                      derive(builder, CLASS_32, "and.b32", "%s, %u", word, 3U << below(builder, 7)));
    }
}

const char *integer_literal(Builder *builder, unsigned bits) {
    uint64_t number = (uint64_t)rng_boundary_integer(builder->rng, bits);
    return task_format(builder->task, number < 10 ? "%" PRIu64 : "%#" PRIx64, number);
}

Scope scope_open(const Builder *builder) {
    const Frame *frame = &builder->frame;
    return (Scope){frame->values.count, frame->regions.count, frame->pointers.count};
}

/* The factor is odd, so a wrong value never drops out of a sum. */
static void value_observe(Builder *builder, const Value *value) {
    const char *sum = builder->frame.sums[value->class == CLASS_64], *name = value->name;
    piece_open(builder, NULL);
    if (value->class == CLASS_PRED)
        name = derive(builder, CLASS_32, "selp.b32", "5, 2, %s", name);
    else if (value->class == CLASS_16)
        name = derive(builder, CLASS_32, "cvt.u32.u16", "%s", name);
    emit(builder, "mad.lo.u%d %s, %s, 1000003, %s", value->class == CLASS_64 ? 64 : 32, sum, sum, name);
    piece_close(builder);
}

void scope_close(Builder *builder, Scope scope) {
    Frame *frame = &builder->frame;
    for (const Value *value = frame->values.items ? frame->values.items + scope.value_count : NULL;
         value && value < frame->values.items + frame->values.count; value++)
        if (value->is_variable || chance(builder, value->is_read ? 15 : 95))
            value_observe(builder, value);
    frame->values.count = scope.value_count;
    frame->regions.count = scope.region_count;
    frame->pointers.count = scope.pointer_count;
}
