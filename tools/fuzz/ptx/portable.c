#include "tools/fuzz/ptx/portable.h"

#include <inttypes.h>

#include "tools/support/text.h"

/* Operands of which the ISA defines only the values that a mask leaves. */
static const struct Range {
    const char *opcode, *operand;
    unsigned mask;
} RANGES[] = {
    {"bfe.", "b", 255}, {"bfe.", "c", 255}, {"bfi.", "place", 255}, {"bfi.", "length", 255}, {"fns.", "base", 31},
};

unsigned float_exponent_bits(const ptxvm_form_operand *operand) {
    switch (operand->bits / operand->elements) {
    case 64: return 11;
    case 32: return 8;
    case 16: return operand->type[0] == 'b' ? 8 : 5;
    default: return 0;
    }
}

const char *portable_mnemonic(Builder *builder, const ptxvm_spelling *spelling) {
    const char *modifiers = text_after(spelling->mnemonic, "mul.");
    bool may_contract = modifiers && spelling->operands[0].is_float && modifiers[0] != 'r';
    return may_contract ? task_format(builder->task, "mul.rn.%s", modifiers) : spelling->mnemonic;
}

/* Neither 0 nor -1, so that a quotient exists and fits. */
static const char *divisor_write(Builder *builder, const char *source, Class class) {
    unsigned bits = CLASSES[class].bits;
    const char *next = register_new(builder, class), *is_bad = register_new(builder, CLASS_PRED);
    emit(builder, "add.u%u %s, %s, 1", bits, next, source);
    emit(builder, "setp.lt.u%u %s, %s, 2", bits, is_bad, next);
    emit(builder, "selp.b%u %s, 7, %s, %s", bits, next, source, is_bad);
    return next;
}

/* An assembler that knows an approximate instruction's operand may fold it with another error than the GPU has. */
static const char *secret_write(Builder *builder, const char *source, Class class) {
    const char *type = CLASSES[class].type, *secret = register_new(builder, class);
    emit(builder, "cvt.u%u.u32 %s, %s", CLASSES[class].bits, secret, builder->frame.zero);
    emit(builder, "xor.%s %s, %s, %s", type, secret, secret, source);
    return secret;
}

const char *portable_source(Builder *builder, const ptxvm_spelling *spelling, const ptxvm_form_operand *operand,
                            const char *source, Class class) {
    const char *mnemonic = spelling->mnemonic;
    if (strstr(mnemonic, ".approx") || strstr(mnemonic, ".full"))
        return secret_write(builder, source, class);
    bool divides = text_after(mnemonic, "div.") || text_after(mnemonic, "rem.");
    if (divides && !operand->is_float && text_equals(operand->name, "b"))
        return divisor_write(builder, source, class);
    for (const struct Range *range = RANGES; range < RANGES + COUNT_OF(RANGES); range++)
        if (text_after(mnemonic, range->opcode) && text_equals(operand->name, range->operand))
            return derive(builder, CLASS_32, "and.b32", "%s, %u", source, range->mask);
    return source;
}

/* In integers, which an assembler cannot merge with the instruction before. */
static void nan_replace(Builder *builder, const char *name, unsigned bits, unsigned exponent_bits) {
    uint64_t magnitude = UINT64_MAX >> (65 - bits), infinity = magnitude ^ magnitude >> exponent_bits;
    const char *size = register_new(builder, class_of_bits(bits)), *is_nan = register_new(builder, CLASS_PRED);
    emit(builder, "and.b%u %s, %s, %#" PRIx64, bits, size, name, magnitude);
    emit(builder, "setp.gt.u%u %s, %s, %#" PRIx64, bits, is_nan, size, infinity);
    emit(builder, "selp.b%u %s, %#" PRIx64 ", %s, %s", bits, name, magnitude, name, is_nan);
}

/* An approximate instruction's operands are secret, so its NaN is the GPU's own. */
void portable_result(Builder *builder, const ptxvm_spelling *spelling, const char *name) {
    const ptxvm_form_operand *operand = &spelling->operands[0];
    bool is_own = strstr(spelling->mnemonic, ".approx") && operand->bits < 64;
    unsigned exponent_bits = operand->is_float && !is_own ? float_exponent_bits(operand) : 0;
    if (exponent_bits && operand->elements == 1) {
        nan_replace(builder, name, operand->bits, exponent_bits);
    } else if (exponent_bits) {
        const char *low = register_new(builder, CLASS_16), *high = register_new(builder, CLASS_16);
        emit(builder, "mov.b32 {%s, %s}, %s", low, high, name);
        nan_replace(builder, low, 16, exponent_bits);
        nan_replace(builder, high, 16, exponent_bits);
        emit(builder, "mov.b32 %s, {%s, %s}", name, low, high);
    }
}

bool portable_may_guard(const ptxvm_spelling *spelling) {
    return !text_after(spelling->mnemonic, "set.") && !text_after(spelling->mnemonic, "testp.");
}

bool portable_may_widen(const ptxvm_spelling *spelling) {
    return !text_after(spelling->mnemonic, "cvt.pack.");
}
