/* Translates what deals in the rank of a block within a shared address: see RANK_STRIDE. */
#include "vm/lower/translate.h"

static Value constant_32(Translator *translator, uint64_t constant) {
    return draft_constant(translator->draft, CLASS_32, constant);
}

static Value constant_64(Translator *translator, uint64_t constant) {
    return draft_constant(translator->draft, CLASS_64, constant);
}

static Value rank_offset(Translator *translator, Value rank) {
    return add_integer(translator, INTEGER_MUL_WIDE_U32, CLASS_64, rank, constant_32(translator, RANK_STRIDE));
}

Value own_rank_offset(Translator *translator) {
    Operand rank = {.kind = OPERAND_SPECIAL, .type = TYPE_U32, .index = SPECIAL_CLUSTER_CTARANK};
    return rank_offset(translator, read_operand(translator, &rank));
}

void translate_mapa(Translator *translator) {
    Draft *draft = translator->draft;
    const Operand *d = &translator->op->operands[0], *a = d + 1, *rank = d + 2;
    Value address = a->kind == OPERAND_VARIABLE ? read_whole_address(translator, a, translator->mods.space)
                                                : read_as(translator, a, TYPE_U64);
    Value rankless = add_helper(translator, node_binary(translator->draft, "and.b64", draft_temporary(draft, CLASS_64),
                                                        address, constant_64(translator, ~(uint64_t)RANK_BITS)));
    Value offset = rank_offset(translator, read_operand(translator, rank));
    add_node(translator, node_integer(draft, INTEGER_ADD_64, destination(translator, d, TYPE_U64, true), rankless,
                                      offset, NO_VALUE));
}

void translate_getctarank(Translator *translator) {
    const Operand *d = &translator->op->operands[0];
    Value address = read_as(translator, d + 1, TYPE_U32);
    add_node(translator, node_binary(translator->draft, "shr.u32", destination(translator, d, TYPE_U32, true), address,
                                     constant_32(translator, RANK_SHIFT)));
}

void translate_is_own_shared(Translator *translator) {
    const Operand *p = &translator->op->operands[0];
    Value start = add_integer(translator, INTEGER_ADD_64, CLASS_64, own_rank_offset(translator),
                              constant_64(translator, space_tag(SPACE_SHARED)));
    Value offset = add_integer(translator, INTEGER_SUB_64, CLASS_64, read_as(translator, p + 1, TYPE_U64), start);
    add_node(translator, node_binary(translator->draft, "setp.lt.u64", destination(translator, p, TYPE_PRED, true),
                                     offset, constant_64(translator, RANK_STRIDE)));
}
