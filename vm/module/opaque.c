/* opaque.c: `.texref`, `.samplerref` and `.surfref` variables, each of which is a descriptor with no texels yet. */
#include "vm/module/declaration.h"
#include "vm/texture/descriptor.h"

#include <string.h>

static bool is_word(const Node *node, const char *word) {
    return node->name && strcmp(node->name->text, word) == 0;
}

static Edge edge_named(const Node *value) {
    return is_word(value, "wrap")              ? EDGE_WRAP
           : is_word(value, "mirror")          ? EDGE_MIRROR
           : is_word(value, "clamp_to_border") ? EDGE_BORDER
                                               : EDGE_CLAMP;
}

/* The fields that describe texels come with the texels, when the host binds them. */
static void preset(Sampler *sampler, const Node *field) {
    static const char EDGE_FIELDS[][12] = {"addr_mode_0", "addr_mode_1", "addr_mode_2"};
    const Node *value = field + 1;
    for (size_t axis = 0; axis < COUNT_OF(EDGE_FIELDS); axis++)
        if (is_word(field, EDGE_FIELDS[axis]))
            sampler->edges[axis] = (uint8_t)edge_named(value);
    if (is_word(field, "filter_mode"))
        sampler->blends_texels = is_word(value, "linear");
    else if (is_word(field, "normalized_coords"))
        sampler->is_normalized = value->value != 0;
    else if (is_word(field, "force_unnormalized_coords"))
        sampler->forces_unnormalized = value->value != 0;
}

static bool read_fields(const Node *list, Sampler *sampler) {
    if (list->kind != NODE_BRACES)
        return false;
    EACH_CHILD (field, list) {
        if (field->kind != NODE_FIELD)
            return false;
        preset(sampler, field);
    }
    return true;
}

void opaque_define(Checker *checker, const Declared *declared, Variable *variable) {
    if (declared->space != SPACE_GLOBAL)
        return;
    Descriptor *descriptor = ARENA_NEW(checker->arena, Descriptor, 1);
    descriptor->tag = descriptor_tag(declared->type);
    memset(descriptor->sampler.edges, EDGE_CLAMP, sizeof descriptor->sampler.edges);
    if (declared->initializer && !read_fields(declared->initializer, &descriptor->sampler))
        ERROR(checker, declared->initializer->span, "expected {field = value, ...} for %s", declared->name->text);
    variable->size = DESCRIPTOR_BYTES;
    variable->bytes = (const uint8_t *)descriptor;
    variable->byte_count = sizeof *descriptor;
}
