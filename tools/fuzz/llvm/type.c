#include "tools/fuzz/llvm/type.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

const IrType ir_scalars[] = {
    {FORMAT_INTEGER, 32},  {FORMAT_INTEGER, 64}, {FORMAT_INTEGER, 16}, {FORMAT_INTEGER, 8},  {FORMAT_INTEGER, 1},
    {FORMAT_INTEGER, 128}, {FORMAT_INTEGER, 24}, {FORMAT_INTEGER, 48}, {FORMAT_INTEGER, 12}, {FORMAT_INTEGER, 4},
    {FORMAT_INTEGER, 96},  {FORMAT_FLOAT, 32},   {FORMAT_DOUBLE, 64},  {FORMAT_HALF, 16},    {FORMAT_BFLOAT, 16},
};
const size_t ir_scalar_count = COUNT_OF(ir_scalars);

static const struct {
    const char *name, *mangled;
} floats[] = {[FORMAT_FLOAT] = {"float", "f32"},
              [FORMAT_DOUBLE] = {"double", "f64"},
              [FORMAT_HALF] = {"half", "f16"},
              [FORMAT_BFLOAT] = {"bfloat", "bf16"}};

static unsigned power_at_least(unsigned least, unsigned value) {
    while (least < value)
        least *= 2;
    return least;
}

IrType ir_container(IrType type) {
    type.bits = power_at_least(8, type.bits);
    return type;
}

bool ir_is_container(IrType type) {
    return ir_container(type).bits == type.bits;
}

size_t ir_stride(IrType type) {
    return ir_container(type).bits / 8 * power_at_least(1, type.count);
}

size_t ir_rank(IrType type) {
    size_t rank = 0;
    while (ir_scalars[rank].format != type.format || ir_container(ir_scalars[rank]).bits != ir_container(type).bits ||
           ir_is_container(ir_scalars[rank]) != ir_is_container(type) ||
           (ir_scalars[rank].bits == 1) != (type.bits == 1))
        rank++;
    return rank;
}

const char *ir_name(Task *task, IrType type) {
    const char *element = ir_is_float(type) ? floats[type.format].name : task_format(task, "i%u", type.bits);
    return type.count ? task_format(task, "<%u x %s>", type.count, element) : element;
}

const char *ir_mangle(Task *task, IrType type) {
    const char *element = ir_is_float(type) ? floats[type.format].mangled : task_format(task, "i%u", type.bits);
    return type.count ? task_format(task, "v%u%s", type.count, element) : element;
}

static const char *integer_spell(Task *task, IrType type, Wide bits) {
    if (type.bits == 1)
        return bits ? "true" : "false";
    bool is_negative = bits & ir_sign_bit(type);
    Wide magnitude = is_negative ? -bits & ir_mask(type) : bits;
    char digits[48] = {0}, *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + magnitude % 10);
    while (magnitude /= 10);
    return task_format(task, "%s%s", is_negative ? "-" : "", first);
}

/* LLVM takes a decimal only if it is exact, and otherwise the bits of the number as a double. */
static const char *float_spell(Task *task, IrType type, Wide bits) {
    double number = ir_to_number(type, bits);
    const char *decimal = task_format(task, "%e", number);
    if (isfinite(number) && strtod(decimal, NULL) == number)
        return decimal;
    if (type.bits == 16)
        return task_format(task, "0x%c%04X", type.format == FORMAT_HALF ? 'H' : 'R', (unsigned)bits);
    return task_format(task, "0x%016" PRIX64, (uint64_t)ir_from_number((IrType){FORMAT_DOUBLE, 64}, number));
}

const char *ir_constant(Task *task, IrType type, const IrValue *value) {
    const char *list = NULL, *element = ir_name(task, ir_shaped(type, 0));
    for (unsigned i = 0; i < ir_length(type); i++) {
        const char *text = (ir_is_float(type) ? float_spell : integer_spell)(task, type, value->elements[i]);
        if (!type.count)
            return text;
        list = task_join(task, list, task_format(task, "%s %s", element, text));
    }
    return task_format(task, "<%s>", list);
}

const ValueType *ir_value_type(IrType type) {
    if (ir_is_float(type))
        return value_type_named(floats[type.format].mangled);
    return value_type_sized(VALUE_UNSIGNED, type.bits > 64 ? 8 : ir_container(type).bits / 8);
}

double ir_to_number(IrType type, Wide bits) {
    return (double)value_to_number(ir_value_type(type), (uint64_t)bits);
}

Wide ir_from_number(IrType type, long double number) {
    return value_from_number(ir_value_type(type), isnan(number) ? NAN : number);
}

Wide ir_draw(Rng *rng, IrType type) {
    if (type.bits == 1)
        return rng_chance(rng, 50);
    if (!ir_is_float(type))
        return rng_boundary_integer(rng, type.bits);
    unsigned fraction_bits = ir_value_type(type)->fraction_bits;
    /* Going through a number makes a signalling NaN quiet. */
    return ir_from_number(type,
                          ir_to_number(type, rng_boundary_float(rng, type.bits - 1 - fraction_bits, fraction_bits)));
}
