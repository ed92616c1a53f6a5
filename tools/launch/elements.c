#include "tools/launch/elements.h"

#include <math.h>

#include "ptxvm_memory.h"
#include "tools/launch/names.h"
#include "tools/support/text.h"

/* NULL if the name has no parameters. */
static const char *parameters_start(const char *name) {
    const char *at = strchr(name, '\0');
    if (at == name || at[-1] != ')')
        return NULL;
    for (int depth = 0; at-- > name;)
        if ((depth += (*at == ')') - (*at == '(')) == 0)
            return at + 1;
    return NULL;
}

static const char *parameter_end(const char *at) {
    for (int depth = 0; *at && (depth || !strchr(",)", *at)); at++)
        depth += (strchr("<(", *at) != NULL) - (strchr(">)", *at) != NULL);
    return at;
}

static const ValueType *element_of_name(const char *name) {
    static const char *const types[][2] = {
        {"float", "f32"},
        {"double", "f64"},
        {"__half", "f16"},
        {"__nv_bfloat16", "bf16"},
        {"__nv_bfloat162", "bf16"},
        {"bool", "u8"},
        {"char", "s8"},
        {"signed char", "s8"},
        {"unsigned char", "u8"},
        {"uchar", "u8"},
        {"short", "s16"},
        {"unsigned short", "u16"},
        {"ushort", "u16"},
        {"int", "s32"},
        {"unsigned int", "u32"},
        {"uint", "u32"},
        {"long", "s64"},
        {"long long", "s64"},
        {"longlong", "s64"},
        {"unsigned long", "u64"},
        {"unsigned long long", "u64"},
        {"ulonglong", "u64"},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *rest = text_after(name, types[i][0]);
        rest = rest ? rest + strspn(rest, "1234") : NULL; /* as in float4 */
        if (rest && (*rest == '*' || text_after(rest, " const") || text_after(rest, " volatile")))
            return value_type_named(types[i][1]);
    }
    return NULL;
}

const ValueType *element_of_parameter(Task *task, const char *symbol, uint32_t index) {
    const char *at = parameters_start(name_spell(task, symbol, PTXVM_NAME_FULL));
    for (; at && index; index--)
        at = text_after(parameter_end(at), ", ");
    const char *name = at ? task_copy(task, at, (size_t)(parameter_end(at) - at)) : "";
    if (strpbrk(name, "<("))
        return NULL;
    return text_count(name, '*') > 1 ? value_type_named("u64") : element_of_name(name);
}

typedef struct Tally {
    size_t pairs, words; /* that are not zero */
    size_t floats, doubles, wide_integers, addresses, bare_high_words;
} Tally;

static bool is_ordinary(const ValueType *type, uint64_t bits) {
    long double size = fabsl(value_to_number(type, bits));
    return size > 1e-12 && size < 1e12;
}

static void tally_add(Tally *tally, ptxvm_device *device, uint64_t pair) {
    uint32_t low = (uint32_t)pair, high = (uint32_t)(pair >> 32);
    const ValueType *f32 = value_type_sized(VALUE_FLOAT, sizeof low);
    tally->pairs++;
    tally->words += (low != 0) + (high != 0);
    tally->floats += is_ordinary(f32, low) + is_ordinary(f32, high);
    tally->doubles += is_ordinary(value_type_sized(VALUE_FLOAT, sizeof pair), pair);
    tally->wide_integers += (int64_t)pair == (int32_t)low;
    tally->addresses += ptxvm_memory_access(device, pair) != PTXVM_ACCESS_NONE;
    tally->bare_high_words += low == 0;
}

static bool is_most(size_t part, size_t whole) {
    return part > 0 && 10 * part >= 9 * whole;
}

const ValueType *element_guess(ptxvm_device *device, const Array *array) {
    enum { SAMPLES = 1024, ENOUGH = 4 };
    size_t size = array_size(array);
    Tally tally = {0};
    for (size_t at = 0; at < size && tally.pairs < SAMPLES; at += sizeof(uint64_t)) {
        uint64_t pair = 0;
        memcpy(&pair, array->bytes + at, size - at < sizeof pair ? size - at : sizeof pair);
        if (pair)
            tally_add(&tally, device, pair);
    }
    bool is_wide = size % sizeof(uint64_t) == 0, has_floats = is_most(tally.floats, tally.words);
    if (size % sizeof(uint32_t))
        return value_type_named("u8");
    if (is_wide && is_most(tally.doubles, tally.pairs) && (!has_floats || is_most(tally.bare_high_words, tally.pairs)))
        return value_type_named("f64");
    if (has_floats)
        return value_type_named("f32");
    if (is_wide && tally.addresses && is_most(tally.addresses + tally.wide_integers, tally.pairs))
        return value_type_named("u64");
    return value_type_named(is_wide && tally.pairs >= ENOUGH && tally.wide_integers == tally.pairs ? "s64" : "s32");
}
