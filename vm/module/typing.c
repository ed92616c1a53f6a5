#include "vm/module/typing.h"

#include <string.h>

Type type_of_bits(unsigned bits) {
    switch (bits) {
    case 8: return TYPE_B8;
    case 16: return TYPE_B16;
    case 32: return TYPE_B32;
    case 64: return TYPE_B64;
    case 128: return TYPE_B128;
    default: return TYPE_NONE;
    }
}

const char *type_describe_registers(Checker *checker, Type want, bool may_be_wider) {
    unsigned bits = type_bits(want);
    const char *wider = may_be_wider && bits < 64 ? " or a wider one" : "", *article = bits == 8 ? "an" : "a";
    if (want == TYPE_PRED)
        return "a .pred register";
    if (type_kind(want) == KIND_BITS)
        return arena_format(checker->scratch, "%s %u-bit register%s", article, bits, wider);
    if (type_is_plain_integer(want))
        return arena_format(checker->scratch, "%s %u-bit integer register%s", article, bits, wider);
    if (want == TYPE_F16 || want == TYPE_F16X2 || want == TYPE_F32 || want == TYPE_F64)
        return arena_format(checker->scratch, "a .%s or .b%u register", type_name(want), bits);
    return arena_format(checker->scratch, "a .b%u register", bits);
}

static uint64_t narrow_to_single(uint64_t double_bits) {
    double wide = 0;
    memcpy(&wide, &double_bits, sizeof wide);
    float narrow = (float)wide;
    uint32_t bits = 0;
    memcpy(&bits, &narrow, sizeof bits);
    return bits;
}

bool literal_convert(const Node *literal, Type type, uint64_t *bits) {
    *bits = literal->value;
    switch (literal->kind) {
    case NODE_SINGLE: /* in an f64, ptxas keeps the bits and does not widen the value */
        return type == TYPE_F32 || type == TYPE_B32 || type == TYPE_F64;
    case NODE_DOUBLE:
        if (type == TYPE_F32)
            *bits = narrow_to_single(literal->value);
        return type == TYPE_F32 || type == TYPE_F64 || type == TYPE_B64;
    default:
        if (type == TYPE_PRED)
            *bits = literal->value != 0;
        else if (type_bits(type) < 64)
            *bits &= ((uint64_t)1 << type_bits(type)) - 1;
        return type == TYPE_PRED || type_kind(type) == KIND_BITS || type_is_plain_integer(type);
    }
}

const char *literal_hint(Checker *checker, const Node *literal, Type type) {
    if (type == TYPE_F32 || type == TYPE_F64)
        return arena_format(checker->scratch, "; write a float, such as %lld.0", (long long)literal->value);
    if (type_is_float(type) || type_is_packed(type))
        return arena_format(checker->scratch, "; there are no .%s literals, so use a .b%u with the value's bits",
                            type_name(type), type_bits(type));
    return "; write an integer";
}
