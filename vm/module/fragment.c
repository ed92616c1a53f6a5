/* fragment.c: the operands that hold a thread's part of a matrix. */
#include "vm/isa/matrix.h"
#include "vm/module/operand.h"

static Type register_type(Type element) {
    return element == TYPE_F32 || element == TYPE_S32 || element == TYPE_F64 ? element : TYPE_B32;
}

static bool is_vector(Checker *checker, const Node *node) {
    const Symbol *symbol = node->kind == NODE_NAME ? scope_find(checker, binding_of(checker, node->name)) : NULL;
    return node->kind == NODE_BRACES || (symbol && symbol->kind == SYMBOL_REGISTER && symbol->vector);
}

/* The table cannot tell `.col.row` from `.row.col`, since modifiers come in any order. */
static bool has_swapped_layouts(const MatrixOp *op) {
    bool is_fixed = op->action == ACTION_MMA ? !matrix_op_is_quartered(op)
                                             : op->action == ACTION_WMMA && type_bits(op->types[MATRIX_A]) < 8;
    return is_fixed && op->is_column_major[0];
}

Operand fragment_read(Checker *checker, const Node *node, const FormOperand *wanted) {
    const Mnemonic *mnemonic = checker->op->mnemonic;
    MatrixOp op = matrix_op_read(mnemonic->form, mnemonic->text, mnemonic->mods);
    Matrix matrix = op.action == ACTION_WMMA_LOAD ? op.moved : (Matrix)(form_operand_name(wanted)[0] - 'a');
    if (matrix == MATRIX_A && has_swapped_layouts(&op)) {
        ERROR(checker, node->span, "%s needs A by rows and B by columns: write .row.col", mnemonic->text);
        return FAULTY;
    }
    if (op.action == ACTION_WGMMA && matrix == MATRIX_A && !is_vector(checker, node))
        return operand_read_scalar(checker, node, (Want){TYPE_B64});
    Want want = {register_type(op.types[matrix]), wanted->flags & TAKES_WRITTEN};
    return vector_read(checker, node, want, matrix_operand_length(&op, matrix));
}
