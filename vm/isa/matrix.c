#include "vm/isa/matrix.h"

#include <stdlib.h>
#include <string.h>

enum { WARP_THREADS = 32, WARPGROUP_WARPS = 4, WMMA_HALF_REGISTERS = 8 };

static bool word_is(const char *word, const char *text) {
    size_t length = strlen(text);
    return strncmp(word, text, length) == 0 && strchr(".:", word[length]);
}

static void read_shape(MatrixOp *op, const char *word) {
    char *end = NULL;
    op->m = (uint16_t)strtoul(word + 1, &end, 10);
    op->n = (uint16_t)strtoul(end + 1, &end, 10);
    op->k = *end == 'k' ? (uint16_t)strtoul(end + 1, NULL, 10) : 0;
}

static void read_words(MatrixOp *op, const char *mnemonic) {
    unsigned layouts = 0;
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.')) {
        const char *word = dot + 1;
        bool is_numbered = word[1] >= '0' && word[1] <= '9';
        if (is_numbered && word[0] == 'm')
            read_shape(op, word);
        else if (is_numbered && word[0] == 'x')
            op->count = (uint8_t)(word[1] - '0');
        else if (word_is(word, "row") || word_is(word, "col"))
            op->is_column_major[layouts++] = word[0] == 'c';
        else if (word[1] == '.' || !word[1])
            op->moved = (Matrix)(word[0] - 'a');
        op->is_sparse |= word_is(word, "sp");
        op->is_transposed |= word_is(word, "trans");
    }
}

MatrixOp matrix_op_read(const Form *form, const char *mnemonic, Mods mods) {
    MatrixOp op = {form->action};
    read_words(&op, mnemonic);
    const Type *written = mods.types;
    bool implies_halves = written[1] && !written[2]; /* `wmma.mma.f32.f16` names only D and C */
    op.types[MATRIX_D] = written[0];
    op.types[MATRIX_A] = implies_halves ? TYPE_F16 : written[1] ? written[1] : written[0];
    op.types[MATRIX_B] = written[2] ? written[2] : op.types[MATRIX_A];
    op.types[MATRIX_C] = implies_halves ? written[1] : written[3] ? written[3] : written[0];
    return op;
}

unsigned matrix_registers(const MatrixOp *op, Matrix matrix) {
    if (op->count)
        return op->count;
    unsigned elements = matrix == MATRIX_A   ? op->m * op->k / (op->is_sparse ? 2 : 1)
                        : matrix == MATRIX_B ? op->k * op->n
                                             : op->m * op->n;
    unsigned threads = op->action == ACTION_WGMMA   ? WARPGROUP_WARPS * WARP_THREADS
                       : matrix_op_is_quartered(op) ? WARP_THREADS / 4
                                                    : WARP_THREADS;
    unsigned bits = type_bits(op->types[matrix]);
    return elements * bits / (bits > 32 ? 64 : 32) / threads;
}

unsigned matrix_operand_length(const MatrixOp *op, Matrix matrix) {
    bool is_wmma = op->action == ACTION_WMMA || op->action == ACTION_WMMA_LOAD;
    return is_wmma && matrix <= MATRIX_B && op->types[matrix] == TYPE_F16 ? WMMA_HALF_REGISTERS
                                                                          : matrix_registers(op, matrix);
}
