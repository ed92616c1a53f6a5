#include "tools/diff/parting.h"

#include "tools/support/text.h"

static const Buffer *buffer_twin(const Buffers *buffers, const Buffer *buffer) {
    for (const Buffer *twin = buffers->first; twin; twin = twin->next)
        if (twin->role == buffer->role && text_equals(twin->position, buffer->position))
            return twin;
    return NULL;
}

static Array element_of(const Array *array, size_t index) {
    return (Array){array->type, 1, array->bytes + index * array->type->size};
}

static bool elements_agree(const Array *a, const Array *b, size_t index, Tolerance tolerance) {
    bool are_same = array_elements_are_same(a, b, index);
    if (are_same || (tolerance.absolute == 0 && tolerance.relative == 0))
        return are_same;
    Array want = element_of(a, index), got = element_of(b, index);
    return array_compare(&got, &want, tolerance).count == 0;
}

/* The second is read with the first's type, since two compilers may declare one variable differently. */
static void buffers_compare(Task *task, const Buffer *first, const Buffer *second, Tolerance tolerance,
                            Parting *parting) {
    Buffer *retyped = task_alloc(task, 1, sizeof *retyped);
    *retyped = *second;
    retyped->array = first->array;
    retyped->array.bytes = second->array.bytes;
    for (size_t i = 0; i < first->array.count; i++)
        if (!elements_agree(&first->array, &retyped->array, i, tolerance) && parting->count++ == 0)
            *parting = (Parting){{first, retyped}, i, 1};
}

static bool outputs_compare(Task *task, const Side sides[2], bool wants_variables, Tolerance tolerance,
                            Parting *parting) {
    for (const Buffer *first = sides[0].launch.buffers.first; first && !parting->count; first = first->next) {
        const Buffer *second = buffer_twin(&sides[1].launch.buffers, first);
        bool is_variable = first->role == BUFFER_VARIABLE;
        if (is_variable != wants_variables || (is_variable && !(second && (first->is_changed || second->is_changed))))
            continue;
        if (!second || array_size(&first->array) != array_size(&second->array))
            return task_fail(task, STATUS_REJECTED, "%s cannot be compared: it has another size in %s than in %s",
                             first->name, sides[1].source.path, sides[0].source.path);
        buffers_compare(task, first, second, tolerance, parting);
    }
    return true;
}

static void printed_compare(Task *task, const Side sides[2], Parting *parting) {
    const char *first = sides[0].printed, *second = sides[1].printed;
    size_t line = 1, start = 0;
    for (size_t at = 0; first[at] == second[at]; at++) {
        if (!first[at])
            return;
        line += first[at] == '\n';
        start = first[at] == '\n' ? at + 1 : start;
    }
    parting->printed_line = line;
    for (int i = 0; i < 2; i++) {
        const char *text = sides[i].printed + start;
        parting->printed_texts[i] = *text ? task_copy(task, text, strcspn(text, "\n")) : NULL;
    }
}

bool parting_find(Task *task, const Side sides[2], Tolerance tolerance, Parting *parting) {
    *parting = (Parting){0};
    if (!outputs_compare(task, sides, false, tolerance, parting) ||
        !outputs_compare(task, sides, true, tolerance, parting))
        return false;
    if (!parting->buffers[0])
        printed_compare(task, sides, parting);
    for (int i = 0; i < 2 && parting->buffers[0]; i++)
        if (!side_find_store(task, &sides[i], parting->buffers[i], parting->element, &parting->stores[i]))
            return false;
    return true;
}
