/* texture.c: the operands that only texture and surface instructions have. */
#include "vm/module/texture.h"

#include "vm/module/operand.h"

#include <string.h>

Geometry mnemonic_geometry(const Mnemonic *mnemonic) {
    static const struct {
        char word[8];
        Geometry geometry;
    } GEOMETRIES[] = {{"1d", {1}},
                      {"3d", {3}},
                      {"a1d", {1, true}},
                      {"a2d", {2, true}},
                      {"cube", {3, false, true}},
                      {"acube", {3, true, true}}};
    for (size_t i = 0; i < COUNT_OF(GEOMETRIES); i++)
        if (mnemonic_has(mnemonic, GEOMETRIES[i].word))
            return GEOMETRIES[i].geometry;
    return (Geometry){2};
}

static const Symbol *symbol_named(Checker *checker, const Node *node) {
    return node->kind == NODE_NAME ? scope_find(checker, binding_of(checker, node->name)->base) : NULL;
}

/* `also` is a second type of variable that will do. */
static Operand read_handle(Checker *checker, const Node *node, Type type, Type also) {
    const Symbol *symbol = symbol_named(checker, node);
    bool is_variable = symbol && symbol->kind == SYMBOL_VARIABLE;
    if (node->kind != NODE_NAME || (is_variable && symbol->type != type && symbol->type != also))
        return operand_reject(checker, node,
                              arena_format(checker->scratch, "a .%s or a 64-bit register", type_name(type)),
                              symbol ? symbol_describe(checker, symbol) : NULL);
    return operand_read_scalar(checker, node, (Want){TYPE_U64, is_variable ? TAKES_SYMBOL : 0});
}

static bool is_for_surfaces(const Mnemonic *mnemonic) {
    return mnemonic->form->action == ACTION_SURFACE_ACCESS || mnemonic->form->opcode == OPCODE_SUQ;
}

static Operand read_queried(Checker *checker, const Node *node) {
    if (node->kind != NODE_ADDRESS || node_child_count(node) != 1)
        return operand_reject(checker, node, "a handle in brackets", NULL);
    return is_for_surfaces(checker->op->mnemonic) ? read_handle(checker, node + 1, TYPE_SURFREF, TYPE_SURFREF)
                                                  : read_handle(checker, node + 1, TYPE_TEXREF, TYPE_SAMPLERREF);
}

/* 1 for what is no vector. */
static uint32_t written_length(Checker *checker, const Node *node) {
    if (node->kind == NODE_BRACES)
        return node_child_count(node);
    const Symbol *symbol = symbol_named(checker, node);
    bool is_whole = symbol && symbol->kind == SYMBOL_REGISTER && symbol->binding == node->name->binding;
    return is_whole && symbol->vector ? symbol->vector : 1;
}

/* A vector has 1, 2 or 4 elements, and those beyond `count` are padding. One element needs no braces. */
static Operand read_padded(Checker *checker, const Node *node, Type type, uint32_t count) {
    uint32_t length = written_length(checker, node);
    if (count > 1 || length > 1 || node->kind == NODE_BRACES) {
        bool suits = length >= count && length <= 4 && length != 3;
        return vector_read(checker, node, (Want){type, 0}, suits ? length : count + (count == 3));
    }
    Operand only = operand_read_scalar(checker, node, (Want){type, 0});
    return only.kind == OPERAND_ABSENT ? FAULTY
                                       : operand_vector(type, arena_copy(checker->arena, &only, sizeof only), 1);
}

static Operand read_coordinates(Checker *checker, const Node *node) {
    const Mnemonic *mnemonic = checker->op->mnemonic;
    Geometry geometry = mnemonic_geometry(mnemonic);
    Type type = is_for_surfaces(mnemonic) ? TYPE_S32 : mnemonic->mods.types[1];
    if (geometry.is_cubemap && type != TYPE_F32) {
        ERROR(checker, node->span, "%s reads a cubemap, whose coordinates must be .f32", mnemonic->text);
        return FAULTY;
    }
    return read_padded(checker, node, geometry.is_layered ? TYPE_B32 : type, geometry.is_layered + geometry.rank);
}

static Operand read_place(Checker *checker, const Node *node) {
    bool is_surface = is_for_surfaces(checker->op->mnemonic);
    uint32_t count = node->kind == NODE_ADDRESS ? node_child_count(node) : 0;
    if (count != 2 && (count != 3 || is_surface))
        return operand_reject(checker, node, "a handle and coordinates, such as [handle, {x, y}],", NULL);
    Type type = is_surface ? TYPE_SURFREF : TYPE_TEXREF;
    Operand parts[PLACE_PARTS] = {read_handle(checker, node + 1, type, type)};
    if (parts[PLACE_HANDLE].kind == OPERAND_ABSENT)
        return FAULTY;
    const Node *next = node_after(node + 1);
    if (count == 3) {
        parts[PLACE_SAMPLER] = read_handle(checker, next, TYPE_SAMPLERREF, TYPE_SAMPLERREF);
        if (parts[PLACE_SAMPLER].kind == OPERAND_ABSENT)
            return FAULTY;
        next = node_after(next);
    }
    parts[PLACE_COORDINATES] = read_coordinates(checker, next);
    if (parts[PLACE_COORDINATES].kind == OPERAND_ABSENT)
        return FAULTY;
    return operand_vector(TYPE_NONE, arena_copy(checker->arena, parts, sizeof parts), PLACE_PARTS);
}

static Operand read_offset_or_depth(Checker *checker, const Node *node, Geometry geometry) {
    const Symbol *symbol = symbol_named(checker, node);
    bool is_integer = node_is_integer(node) || (symbol && type_is_plain_integer(symbol->type));
    if (node->kind != NODE_BRACES && written_length(checker, node) == 1 && !(is_integer && geometry.rank == 1))
        return operand_read_scalar(checker, node, (Want){TYPE_F32, 0});
    if (geometry.is_cubemap) {
        ERROR(checker, node->span, "%s reads a cubemap, so it takes no offset", checker->op->mnemonic->text);
        return FAULTY;
    }
    return read_padded(checker, node, TYPE_S32, geometry.rank);
}

Operand texture_read(Checker *checker, const Node *node, const FormOperand *wanted) {
    const char *name = form_operand_name(wanted);
    Geometry geometry = mnemonic_geometry(checker->op->mnemonic);
    if (strcmp(name, "handle") == 0)
        return read_queried(checker, node);
    if (strcmp(name, "place") == 0)
        return read_place(checker, node);
    if (strcmp(name, "offset") == 0)
        return read_offset_or_depth(checker, node, geometry);
    return read_padded(checker, node, TYPE_F32, geometry.rank);
}

const char *texture_find_fault(const Mnemonic *mnemonic, const Operand *operands, unsigned *index) {
    if (mnemonic->form->action != ACTION_TEXTURE_FETCH)
        return NULL;
    *index = mnemonic->form->operand_count - 2U;
    const Operand *offset = &operands[*index];
    bool is_depth = offset->kind != OPERAND_ABSENT && offset->kind != OPERAND_VECTOR;
    bool has_both = offset[1].kind != OPERAND_ABSENT;
    if (is_depth && has_both)
        return "a vector of offsets";
    *index += has_both;
    Geometry geometry = mnemonic_geometry(mnemonic);
    bool can_compare = mnemonic->mods.types[1] == TYPE_F32 && (geometry.rank < 3 || geometry.is_cubemap);
    return (is_depth || has_both) && !can_compare ? "nothing, as a depth needs .f32 coordinates and no .3d," : NULL;
}
