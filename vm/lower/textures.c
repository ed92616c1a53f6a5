/* Translates the instructions of textures and surfaces. */
#include "vm/lower/translate.h"
#include "vm/texture/texture.h"

static Query query_of(const Mnemonic *mnemonic) {
#define X(constant, modifier)             \
    if (mnemonic_has(mnemonic, modifier)) \
        return QUERY_##constant;
    TEXTURE_QUERIES(X)
#undef X
    return QUERY_WIDTH;
}

static TextureOp *describe(Translator *translator) {
    const Mnemonic *mnemonic = translator->op->mnemonic;
    const Form *form = mnemonic->form;
    TextureOp *op = ARENA_NEW(translator->draft->arena, TextureOp, 1);
    *op = (TextureOp){.tag = form->opcode == OPCODE_ISTYPEP ? descriptor_tag(translator->mods.types[0])
                             : form->opcode == OPCODE_SUQ || form->action == ACTION_SURFACE_ACCESS ? TAG_SURFACE
                                                                                                   : TAG_TEXTURE,
                      .geometry = mnemonic_geometry(mnemonic),
                      .gathers = form->opcode == OPCODE_TLD4,
                      .is_formatted = mnemonic_has(mnemonic, "p"),
                      .outside = mnemonic_has(mnemonic, "trap")    ? OUTSIDE_TRAP
                                 : mnemonic_has(mnemonic, "clamp") ? OUTSIDE_CLAMP
                                                                   : OUTSIDE_ZERO,
                      .query = query_of(mnemonic)};
    for (unsigned i = 0; i < CHANNELS; i++)
        if (mnemonic_has(mnemonic, (const char[]){"rgba"[i], '\0'}))
            op->component = i;
    return op;
}

static void read_items(Translator *translator, const Operand *items, uint32_t count, Value *values) {
    for (uint32_t i = 0; i < count; i++)
        values[i] = read_operand(translator, &items[i]);
}

static void read_place(Translator *translator, const Operand *place, Geometry geometry, Value *sources) {
    read_items(translator, place->items, 2, sources + TEXTURE_HANDLE);
    read_items(translator, place->items[PLACE_COORDINATES].items, geometry.is_layered + geometry.rank,
               sources + TEXTURE_COORDINATES - geometry.is_layered);
}

static void read_fetch(Translator *translator, uint32_t rank, Value *sources) {
    const Op *op = translator->op;
    const Operand *offset = operand_named(op, "offset"), *depth = operand_named(op, "depth");
    const Operand *gradients = operand_named(op, "dPdx");
    if (offset && offset->kind == OPERAND_VECTOR)
        read_items(translator, offset->items, rank, sources + TEXTURE_OFFSETS);
    else if (offset)
        depth = offset;
    if (depth)
        sources[TEXTURE_DEPTH] = read_operand(translator, depth);
    for (size_t i = 0; gradients && i < 2; i++)
        read_items(translator, gradients[i].items, rank, sources + TEXTURE_GRADIENTS + 3 * i);
}

static void read_sources(Translator *translator, Geometry geometry, Value *sources) {
    const Op *op = translator->op;
    const Operand *place = operand_named(op, "place"), *level = operand_named(op, "level");
    const Operand *stored = operand_named(op, "c");
    if (place)
        read_place(translator, place, geometry, sources);
    else
        sources[TEXTURE_HANDLE] = read_operand(translator, &op->operands[1]);
    if (level)
        sources[TEXTURE_LEVEL] = read_operand(translator, level);
    if (stored) {
        Parts parts = parts_of(stored, 1);
        for (uint32_t i = 0; i < parts.count; i++)
            sources[TEXTURE_VALUES + i] = read_as(translator, parts.items[i], translator->mods.types[0]);
    }
    read_fetch(translator, geometry.rank, sources);
}

static Handler *handler_of(const Form *form) {
    switch (form->action) {
    case ACTION_TEXTURE_FETCH: return op_texture_fetch;
    case ACTION_SURFACE_ACCESS: return op_surface_access;
    default: return form->opcode == OPCODE_ISTYPEP ? op_istypep : op_texture_query;
    }
}

void translate_texture(Translator *translator) {
    Draft *draft = translator->draft;
    const Op *op = translator->op;
    const TextureOp *texture = describe(translator);
    Parts results = op->operands[0].is_written ? parts_of(&op->operands[0], 1) : (Parts){0};
    Node node = node_new(draft, IR_SPECIALISED, results.count, TEXTURE_SOURCES);
    node.meaning.mods = translator->mods;
    node.meaning.name = op->mnemonic->text;
    node.meaning.specialised.handler = handler_of(op->mnemonic->form);
    node.meaning.specialised.data = texture;
    read_sources(translator, texture->geometry, node.sources);
    for (uint32_t i = 0; i < results.count; i++)
        node.dests[i] = destination(translator, results.items[i], results.items[i]->type, false);
    add_node(translator, node);

    /* No texture is sparse, so every texel is resident. */
    const Operand *is_resident = op->mnemonic->form->action == ACTION_TEXTURE_FETCH ? operand_named(op, "p") : NULL;
    if (is_resident)
        add_node(translator, node_move(draft, destination(translator, is_resident, TYPE_PRED, false),
                                       draft_constant(draft, CLASS_PRED, 1)));
}
