#include "tools/diff/account.h"

#include <inttypes.h>

#include "tools/launch/findings.h"
#include "tools/report/json.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

static void element_print(const Side *side, const Array *array, size_t element, const Store *store) {
    terminal_print(stdout, STYLE_BOLD, "%s", side->title);
    printf(": %s (0x%0*" PRIx64 "), ", array_format(array, element).text, 2 * (int)array->type->size,
           array_get(array, element));
    if (store->text) {
        printf("stored by thread (%u,%u,%u) of block (%u,%u,%u)\n", store->thread.x, store->thread.y, store->thread.z,
               store->block.x, store->block.y, store->block.z);
        printf("    %s:%u: %s\n", side->source.path, store->line, store->text);
    } else {
        puts("never stored");
    }
    if (store->source_file)
        printf("    from %s:%u\n", store->source_file, store->source_line);
    if (!store->is_repeatable)
        terminal_print(stdout, STYLE_WARNING, "    another schedule gives another value, so the kernel has a race\n");
}

void account_print(const Side sides[2], const Parting *parting) {
    const Buffer *buffer = parting->buffers[0];
    if (buffer)
        printf("%s differs in %zu of %zu element%s, first at %s[%zu]\n", buffer->name, parting->count,
               buffer->array.count, plural(buffer->array.count), buffer->name, parting->element);
    else
        printf("the printed text differs, first in line %zu\n", parting->printed_line);
    for (int i = 0; i < 2; i++) {
        if (buffer)
            element_print(&sides[i], &parting->buffers[i]->array, parting->element, &parting->stores[i]);
        else
            printf("%s: %s\n", sides[i].title, parting->printed_texts[i] ? parting->printed_texts[i] : "(no more)");
    }
}

static json_object *json_of_store(const Store *store) {
    if (!store->text)
        return NULL;
    json_object *object = json_object_new_object();
    json_add_count(object, "line", store->line);
    json_add_text(object, "text", store->text);
    json_object_object_add(object, "block", json_of_dimensions(store->block));
    json_object_object_add(object, "thread", json_of_dimensions(store->thread));
    if (store->source_file)
        json_add_source(object, store->source_file, store->source_line);
    return object;
}

static json_object *json_of_side(const Side *side, const Parting *parting, int index) {
    const Buffer *buffer = parting->buffers[index];
    json_object *object = json_object_new_object();
    json_add_text(object, "file", side->source.path);
    json_add_text(object, "stdout", side->printed);
    if (side->fault)
        json_object_object_add(object, "fault", json_of_fault(side->fault));
    findings_add_json(object, &side->launch);
    if (buffer) {
        json_object_object_add(object, "value",
                               json_of_value(buffer->array.type, array_get(&buffer->array, parting->element)));
        json_object_object_add(object, "store", json_of_store(&parting->stores[index]));
    }
    return object;
}

json_object *account_create(Task *task, Status status, const Side *sides, int side_count, const Parting *parting) {
    json_object *report = json_object_new_object();
    json_add_text(report, "status", json_status_name(status, parting_exists(parting)));
    if (task->problem) {
        json_add_text(report, "error", task->problem);
        return report;
    }
    if (parting->buffers[0]) {
        json_add_text(report, "buffer", parting->buffers[0]->name);
        json_add_count(report, "element", parting->element);
        json_add_count(report, "count", parting->count);
    }
    json_object *list = json_add_array(report, "sides");
    for (int i = 0; i < side_count; i++)
        json_object_array_add(list, json_of_side(&sides[i], parting, i));
    return report;
}
