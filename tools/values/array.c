#include "tools/values/array.h"

#include <math.h>

bool array_create(Task *task, const ValueType *type, size_t count, Array *array) {
    *array = (Array){type, count, task_try_alloc(task, count, type->size), {1, {count}}};
    return array->bytes != NULL;
}

bool array_convert(Task *task, Array *array, const ValueType *type) {
    if (array->type == type)
        return true;
    Array converted;
    if (!array_create(task, type, array->count, &converted))
        return false;
    for (size_t i = 0; i < array->count; i++) {
        uint64_t bits = 0;
        if (!value_convert(task, type, array_number(array, i), &bits))
            return task_fail(task, STATUS_REJECTED, "element %zu: %s", i, task->problem);
        array_set(&converted, i, bits);
    }
    converted.shape = array->shape;
    *array = converted;
    return true;
}

/* Positive if the numbers disagree. */
static long double excess_error(long double got, long double want, Tolerance tolerance) {
    if (got == want || (isnan(got) && isnan(want)))
        return 0;
    if (!isfinite(got) || !isfinite(want))
        return INFINITY;
    return fabsl(got - want) - (tolerance.absolute + tolerance.relative * fabsl(want));
}

Difference array_compare(const Array *got, const Array *want, Tolerance tolerance) {
    Difference difference = {0};
    long double worst = 0;
    for (size_t i = 0; i < got->count; i++) {
        long double excess = excess_error(array_number(got, i), array_number(want, i), tolerance);
        difference.count += excess > 0;
        if (excess > worst) {
            worst = excess;
            difference.worst = i;
        }
    }
    return difference;
}

bool array_elements_are_same(const Array *a, const Array *b, size_t index) {
    return array_get(a, index) == array_get(b, index) ||
           (isnan(array_number(a, index)) && isnan(array_number(b, index)));
}
