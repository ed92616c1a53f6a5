#include "tools/values/spelling.h"

#include <math.h>

#include "tools/support/file.h"
#include "tools/support/text.h"
#include "tools/values/store.h"

#define MARKS ":=@"

/* SplitMix64. */
static uint64_t noise_next(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

static uint64_t noise_seed(const char *label) {
    uint64_t seed = 0;
    for (; *label; label++) {
        uint64_t state = seed ^ (unsigned char)*label;
        seed = noise_next(&state);
    }
    return seed;
}

/* In [0, 1), with so few digits that a float of that precision need not round it, perhaps up to 1. */
static double noise_fraction(uint64_t *state, unsigned precision) {
    return (double)(noise_next(state) >> (64 - precision)) / (double)((uint64_t)1 << precision);
}

typedef uint64_t Pattern(const ValueType *type, size_t index, uint64_t *state);

static uint64_t pattern_iota(const ValueType *type, size_t index, uint64_t *state) {
    (void)state;
    return type->kind == VALUE_FLOAT ? value_from_number(type, (long double)index) : index;
}

static uint64_t pattern_random(const ValueType *type, size_t index, uint64_t *state) {
    (void)index;
    if (type->kind != VALUE_FLOAT)
        return noise_next(state);
    return value_from_number(type, noise_fraction(state, type->fraction_bits + 1));
}

/* The Box-Muller transform. */
static uint64_t pattern_normal(const ValueType *type, size_t index, uint64_t *state) {
    enum { PRECISION = 53 };
    (void)index;
    double radius = sqrt(-2 * log(1 - noise_fraction(state, PRECISION)));
    return value_from_number(type, radius * cos(2 * M_PI * noise_fraction(state, PRECISION)));
}

static Pattern *pattern_named(const char *name) {
    if (text_equals(name, "iota"))
        return pattern_iota;
    if (text_equals(name, "random"))
        return pattern_random;
    return text_equals(name, "normal") ? pattern_normal : NULL;
}

static bool array_fill(Task *task, Array *array, const char *filling, const char *label) {
    Pattern *pattern = pattern_named(filling);
    uint64_t constant = 0, state = noise_seed(label);
    if (pattern == pattern_normal && array->type->kind != VALUE_FLOAT)
        return task_fail(task, STATUS_USAGE, "normal noise needs a float type; for integers, use random");
    if (!pattern && !value_is_literal(filling))
        return task_fail(task, STATUS_USAGE, "'%s' is not one number, iota, random or normal%s", filling,
                         strchr(filling, ',') ? "; a list takes no count, as in f32=1,2,3" : "");
    if (!pattern && !value_parse(task, array->type, filling, &constant))
        return false;
    for (size_t i = 0; i < array->count; i++)
        array_set(array, i, pattern ? pattern(array->type, i, &state) : constant);
    return true;
}

static bool spelling_read_counted(Task *task, const ValueType *type, const char *text, const char *label,
                                  Array *array) {
    const char *filling = strchrnul(text, '=');
    uint64_t count = 0;
    return count_parse(task, task_copy(task, text, (size_t)(filling - text)), SIZE_MAX, &count) &&
           array_create(task, type, count, array) && (!*filling || array_fill(task, array, filling + 1, label));
}

bool spelling_read_list(Task *task, const ValueType *type, const char *text, Array *array) {
    if (pattern_named(text))
        return task_fail(task, STATUS_USAGE, "%s needs a count, as in %s:1000=%s", text, type->name, text);
    if (!array_create(task, type, text_count(text, ',') + 1, array))
        return false;
    char *rest = task_format(task, "%s", text);
    for (size_t i = 0; rest; i++) {
        uint64_t bits = 0;
        if (!value_parse(task, type, text_trim(strsep(&rest, ",")), &bits))
            return false;
        array_set(array, i, bits);
    }
    return true;
}

bool spelling_is_buffer(const char *text) {
    return strpbrk(text, MARKS) != NULL;
}

bool spelling_read(Task *task, Spelling spelling, Array *array) {
    const char *mark = strpbrk(spelling.text, MARKS);
    if (!mark)
        return task_fail(task, STATUS_USAGE, "'%s' is not a buffer, such as f32:1000 or @a.npy", spelling.text);
    const ValueType *type = NULL;
    if (spelling.text[0] != '@') {
        type = value_type_parse(task, task_copy(task, spelling.text, (size_t)(mark - spelling.text)));
        if (!type)
            return false;
    }
    const char *rest = mark + 1;
    if (!type || *mark == '@')
        return store_load(task, spelling.file ? path_beside(task, spelling.file, rest) : rest, type, array);
    if (*mark == '=')
        return spelling_read_list(task, type, rest, array);
    return spelling_read_counted(task, type, rest, spelling.label, array);
}
