/* async.c: the operands that only asynchronous copies have. */
#include "vm/module/operand.h"

enum { BULK_GRAIN = 16 };

static uint32_t tensor_rank(const Mnemonic *mnemonic) {
    char word[] = "1d";
    while (word[0] < '5' && !mnemonic_has(mnemonic, word))
        word[0]++;
    return (uint32_t)(word[0] - '0');
}

Operand async_read_tensor(Checker *checker, const Node *node) {
    if (node->kind != NODE_ADDRESS || node_child_count(node) != 2)
        return operand_reject(checker, node, "a tensor map and coordinates, such as [map, {x, y}],", NULL);
    Operand items[2] = {address_read_base(checker, node + 1, SPACE_GENERIC)};
    if (items[0].kind == OPERAND_ABSENT)
        return FAULTY;
    items[1] = vector_read(checker, node_after(node + 1), (Want){TYPE_S32, 0}, tensor_rank(checker->op->mnemonic));
    if (items[1].kind == OPERAND_ABSENT)
        return FAULTY;
    return operand_vector(TYPE_NONE, arena_copy(checker->arena, items, sizeof items), 2);
}

Operand async_read_offsets(Checker *checker, const Node *node) {
    return vector_read(checker, node, (Want){TYPE_U16, 0}, tensor_rank(checker->op->mnemonic) - 2);
}

Operand async_read_extent(Checker *checker, const Node *node) {
    const Symbol *symbol = node->kind == NODE_NAME ? scope_find(checker, binding_of(checker, node->name)->base) : NULL;
    bool is_predicate = symbol && symbol->kind == SYMBOL_REGISTER && symbol->type == TYPE_PRED;
    return operand_read_scalar(checker, node, (Want){is_predicate ? TYPE_PRED : TYPE_U32, 0});
}

const char *async_find_fault(const Mnemonic *mnemonic, const Operand *operands, unsigned *index) {
    Action action = mnemonic->form->action;
    *index = 2;
    if (action == ACTION_BULK_COPY && operands[2].kind == OPERAND_IMMEDIATE && operands[2].value % BULK_GRAIN)
        return "a size that is a multiple of 16";
    if (action == ACTION_COPY && operands[2].value & (operands[2].value - 1))
        return "a size of 4, 8 or 16";
    *index = 3;
    if (action == ACTION_COPY && operands[3].kind == OPERAND_IMMEDIATE && operands[3].value > operands[2].value)
        return "a source size no larger than the copy's";
    *index = 0;
    if (action == ACTION_MBARRIER_ARRIVE && mnemonic->mods.space == SPACE_SHARED_CLUSTER &&
        operands[0].kind != OPERAND_SINK)
        return "_, as another block's mbarrier gives no state,";
    *index = action == ACTION_MBARRIER_TEST && operands[1].kind == OPERAND_ABSENT ? 2 : 1;
    if (action == ACTION_MBARRIER_TEST && operands[*index].kind != OPERAND_ABSENT &&
        (*index == 2 || !mnemonic_has(mnemonic, "phase_type::primary")))
        return "the mbarrier, as only .phase_type::primary with p|q gives a report,";
    return NULL;
}
