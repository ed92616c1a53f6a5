/* Translates the instructions that multiply matrices. */
#include "vm/exec/barrier.h"
#include "vm/lower/matrices.h"

Product product_of(const MatrixOp *op) {
    bool is_turned = matrix_op_is_turned(op);
    unsigned rows = op->action == ACTION_WGMMA ? 2 * TILE_ROWS : is_turned ? op->n : op->m;
    unsigned bits = type_bits(op->types[MATRIX_A]), per_word = bits < 32 ? 32 / bits : 1;
    return (Product){.a = op->types[is_turned ? MATRIX_B : MATRIX_A],
                     .b = op->types[is_turned ? MATRIX_A : MATRIX_B],
                     .c = op->types[MATRIX_C],
                     .d = op->types[MATRIX_D],
                     .height = rows / TILE_ROWS,
                     .width = (is_turned ? op->m : op->n) / TILE_ROWS,
                     .depth = op->k / per_word / TILE_WORDS,
                     .is_sparse = op->is_sparse};
}

static Product product_with_rules(const MatrixOp *op, Mods mods) {
    Product product = product_of(op);
    bool is_fp8 = product.a == TYPE_E4M3 || product.a == TYPE_E5M2;
    product.is_coarse = is_fp8 && op->action == ACTION_WGMMA;
    product.steps = is_fp8 && op->action == ACTION_MMA                    ? STEPS_BY_HALF_WORD
                    : product.a == TYPE_TF32 && op->action == ACTION_WMMA ? STEPS_BY_TILE
                                                                          : STEPS_ONE;
    product.saturates = has(mods, FLAG_SATFINITE);
    product.is_xor = mods.combine == COMBINE_XOR;
    product.round = mods.round;
    return product;
}

/* A register of D is written in place unless the instruction reads it as anything but the same register of C. */
static void find_results(Translator *translator, const Operand *d, const Value *c, Node *node) {
    for (uint32_t i = 0; i < node->dest_count; i++) {
        bool is_clear = true;
        for (const Value *source = node->sources; source < node->sources + node->source_count; source++)
            is_clear &= *source != d->items[i].index + 1 || (c && source == &c[i]);
        node->dests[i] = destination(translator, &d->items[i], d->type, is_clear);
    }
}

void translate_mma(Translator *translator) {
    enum { D, A, B, C, METADATA, SELECTOR };
    const Operand *operands = translator->op->operands;
    MatrixOp op = translator_matrix_op(translator);
    bool is_turned = matrix_op_is_turned(&op);
    MmaPlan plan = {matrix_op_is_quartered(&op) ? quarters_multiply : translator_tensor_code(translator)->mma,
                    product_with_rules(&op, translator->mods),
                    .is_column_major = {op.is_column_major[0], op.is_column_major[1]}};
    plan.first_b = matrix_registers(&op, is_turned ? MATRIX_B : MATRIX_A);
    plan.first_c = plan.first_b + matrix_registers(&op, is_turned ? MATRIX_A : MATRIX_B);
    plan.metadata = plan.first_c + operands[C].count;
    plan.product.selector = op.is_sparse ? (uint8_t)operands[SELECTOR].value : 0;
    Node node = warp_node(translator, &plan, sizeof plan, operands[D].count, plan.metadata + op.is_sparse);
    Value *a = node.sources + WARP_OPERANDS;
    Value *b = read_fragment(translator, &operands[is_turned ? B : A], plan.first_b, a);
    Value *c = read_fragment(translator, &operands[is_turned ? A : B], plan.first_c - plan.first_b, b);
    Value *metadata = read_fragment(translator, &operands[C], operands[C].count, c);
    if (op.is_sparse)
        *metadata = read_operand(translator, &operands[METADATA]);
    find_results(translator, &operands[D], plan.product.c == plan.product.d ? c : NULL, &node);
    add_node(translator, node);
}

static const Operand *operand_or_absent(const Op *op, const char *name) {
    static const Operand ABSENT = {OPERAND_ABSENT};
    const Operand *operand = operand_named(op, name);
    return operand ? operand : &ABSENT;
}

/* A predicate as 1 or 0. */
static Value read_truth(Translator *translator, const Operand *operand) {
    Draft *draft = translator->draft;
    if (operand->kind == OPERAND_IMMEDIATE)
        return draft_constant(draft, CLASS_32, operand->value != operand->negated);
    Node node = node_spelled(draft, "selp.b32", 3);
    node.dests[0] = draft_temporary(draft, CLASS_32);
    node.sources[0] = draft_constant(draft, CLASS_32, 1);
    node.sources[1] = draft_constant(draft, CLASS_32, 0);
    node.sources[2] = read_operand(translator, operand);
    return add_helper(translator, node);
}

void translate_wgmma(Translator *translator) {
    const Op *source = translator->op;
    const Operand *d = operand_or_absent(source, "d"), *a = operand_or_absent(source, "a");
    MatrixOp op = translator_matrix_op(translator);
    WgmmaPlan plan = {translator_tensor_code(translator)->wgmma,
                      product_with_rules(&op, translator->mods),
                      a->kind == OPERAND_VECTOR,
                      {operand_or_absent(source, "trans_a")->value, operand_or_absent(source, "trans_b")->value}};
    plan.product.selector = (uint8_t)operand_or_absent(source, "selector")->value;
    plan.product.is_negated =
        operand_or_absent(source, "scale_a")->value != operand_or_absent(source, "scale_b")->value;
    uint32_t a_count = plan.has_a_in_registers ? a->count : 0;
    Node node = warp_node(translator, &plan, sizeof plan, d->count, WGMMA_ACCUMULATORS + d->count + a_count);
    Value *sources = node.sources + WARP_OPERANDS, *c = sources + WGMMA_ACCUMULATORS;
    node.space = SPACE_SHARED;
    sources[WGMMA_A] = plan.has_a_in_registers ? NO_VALUE : read_operand(translator, a);
    sources[WGMMA_B] = read_operand(translator, operand_or_absent(source, "b"));
    sources[WGMMA_METADATA] = read_operand(translator, operand_or_absent(source, "e"));
    sources[WGMMA_KEEPS_D] = read_truth(translator, operand_or_absent(source, "scale_d"));
    read_fragment(translator, a, a_count, read_fragment(translator, d, d->count, c));
    find_results(translator, d, c, &node);
    add_node(translator, node);
}

/* Each warp reads shared memory as it issues a product, and one thread may hand the memory back for all four warps as
 * soon as its own wait is over. So the warps meet here, before any wait. */
void translate_wgmma_commit(Translator *translator) {
    Draft *draft = translator->draft;
    Node node = node_new(draft, IR_SPECIALISED_WAIT, 0, BARRIER_THREADS + 1);
    node.meaning.name = translator->op->mnemonic->text;
    node.meaning.specialised.handler = op_warpgroup_barrier;
    node.sources[BARRIER_THREADS] = draft_constant(draft, CLASS_32, WARPGROUP_THREADS);
    add_node(translator, node);
}
