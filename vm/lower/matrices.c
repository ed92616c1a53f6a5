/* Translates the instructions that move matrices. */
#include "vm/lower/matrices.h"

#include "vm/exec/collective.h"

MatrixOp translator_matrix_op(const Translator *translator) {
    const Mnemonic *mnemonic = translator->op->mnemonic;
    return matrix_op_read(mnemonic->form, mnemonic->text, mnemonic->mods);
}

const TensorCode *translator_tensor_code(const Translator *translator) {
    return level_code(translator->draft->settings->level)->tensor;
}

Node warp_node(Translator *translator, const void *plan, size_t plan_size, uint32_t dest_count, uint32_t source_count) {
    Draft *draft = translator->draft;
    Node node = node_new(draft, IR_SPECIALISED_WAIT, dest_count, WARP_OPERANDS + source_count);
    node.meaning.mods = translator->mods;
    node.meaning.name = translator->op->mnemonic->text;
    node.meaning.specialised.handler = op_warp_wide;
    node.meaning.specialised.data = arena_copy(draft->arena, plan, plan_size);
    node.sources[COLLECTIVE_MASK] = draft_constant(draft, CLASS_32, ALL_LANES);
    return node;
}

Value *read_fragment(Translator *translator, const Operand *fragment, uint32_t count, Value *values) {
    for (uint32_t i = 0; i < count; i++)
        *values++ = read_as(translator, &fragment->items[i], fragment->type);
    return values;
}

static void find_dests(Translator *translator, const Operand *fragment, Node *node) {
    for (uint32_t i = 0; i < node->dest_count; i++)
        node->dests[i] = destination(translator, &fragment->items[i], fragment->type, false);
}

void translate_matrix_transfer(Translator *translator) {
    MatrixOp op = translator_matrix_op(translator);
    const TensorCode *code = translator_tensor_code(translator);
    bool loads = op.action == ACTION_LDMATRIX;
    const Operand *fragment = &translator->op->operands[!loads];
    Space space = translator->mods.space;
    Address address = read_address(translator, &translator->op->operands[loads], &space);
    /* A generic address must be of shared memory. */
    uint64_t offset = address.offset - (space == SPACE_GENERIC ? space_tag(SPACE_SHARED) : 0);
    WarpFunction *load = translator->mods.types[1] == TYPE_S4 ? code->load_nibbles : code->load_rows;
    RowsPlan plan = {loads ? load : code->store_rows, offset, op.count, op.is_transposed};
    Node node = warp_node(translator, &plan, sizeof plan, loads ? op.count : 0, loads ? 1 : 1 + op.count);
    node.space = space == SPACE_GENERIC ? SPACE_SHARED : space;
    node.sources[WARP_OPERANDS] = address.base;
    read_fragment(translator, fragment, loads ? 0 : op.count, node.sources + WARP_OPERANDS + 1);
    find_dests(translator, fragment, &node);
    add_node(translator, node);
}

void translate_movmatrix(Translator *translator) {
    const Operand *operands = translator->op->operands;
    RowsPlan plan = {translator_tensor_code(translator)->transpose};
    Node node = warp_node(translator, &plan, sizeof plan, 1, 1);
    node.sources[WARP_OPERANDS] = read_operand(translator, &operands[1]);
    node.dests[0] = destination(translator, &operands[0], TYPE_B32, true);
    add_node(translator, node);
}

static void set_corner(FragmentPlan *plan, unsigned index, unsigned row, unsigned column) {
    if (index < MAX_WMMA_REGISTERS)
        plan->corners[index] = (struct Corner){row, column};
}

static void place_accumulators(const Product *product, FragmentPlan *plan) {
    plan->word_step = 2;
    for (unsigned row = 0; row < product->height; row++)
        for (unsigned column = 0; column < product->width; column++)
            for (unsigned parity = 0; parity < patch_tiles(product->c); parity++)
                set_corner(plan, patch_register(product, product->c, row, column) + parity, row * TILE_ROWS,
                           column * TILE_ROWS + parity);
}

static void place_factors(const Product *product, bool is_left, FragmentPlan *plan) {
    plan->word_step = plan->bits < 32 ? 32 / plan->bits : 1;
    for (unsigned index = 0; index < (is_left ? product->height : product->width); index++)
        for (unsigned k = 0; k < product->depth; k++)
            set_corner(plan, is_left ? a_register(product, index, k) : b_register(product, index, k), index * TILE_ROWS,
                       k * TILE_WORDS * plan->word_step);
}

static FragmentPlan plan_fragment(const MatrixOp *op, uint64_t offset) {
    Product product = product_of(op);
    bool is_turned = matrix_op_is_turned(op), is_accumulator = op->moved >= MATRIX_C;
    bool tile_rows_are_columns = is_accumulator ? is_turned : op->moved == MATRIX_B;
    FragmentPlan plan = {.run = op->moved == MATRIX_D ? fragment_store : fragment_load,
                         .offset = offset,
                         .bits = type_bits(product.a),
                         .is_across = tile_rows_are_columns != op->is_column_major[0],
                         .count = matrix_registers(op, op->moved)};
    if (is_accumulator)
        place_accumulators(&product, &plan);
    else
        place_factors(&product, (op->moved == MATRIX_A) != is_turned, &plan);
    return plan;
}

static unsigned default_stride(const MatrixOp *op) {
    if (op->is_column_major[0])
        return op->moved == MATRIX_B ? op->k : op->m;
    return op->moved == MATRIX_A ? op->k : op->n;
}

/* The registers that only repeat others are filled by moves, which cost nothing if they are not read. */
void translate_wmma_transfer(Translator *translator) {
    Draft *draft = translator->draft;
    MatrixOp op = translator_matrix_op(translator);
    bool loads = op.action == ACTION_WMMA_LOAD;
    const Operand *operands = translator->op->operands, *fragment = &operands[!loads];
    Space space = translator->mods.space;
    Address address = read_address(translator, &operands[loads], &space);
    FragmentPlan plan = plan_fragment(&op, address.offset);
    uint32_t loaded = loads ? plan.count : 0, stored = plan.count - loaded;
    Node node = warp_node(translator, &plan, sizeof plan, loaded, FRAGMENT_VALUES + stored);
    Value *sources = node.sources + WARP_OPERANDS, stride = read_operand(translator, &operands[2]);
    node.space = space;
    sources[FRAGMENT_ADDRESS] = address.base;
    sources[FRAGMENT_STRIDE] = stride ? stride : draft_constant(draft, CLASS_32, default_stride(&op));
    read_fragment(translator, fragment, stored, sources + FRAGMENT_VALUES);
    find_dests(translator, fragment, &node);
    add_node(translator, node);
    for (uint32_t i = loaded; loaded && i < fragment->count; i++)
        add_node(translator, node_move(draft, destination(translator, &fragment->items[i], fragment->type, true),
                                       node.dests[i % loaded]));
}
