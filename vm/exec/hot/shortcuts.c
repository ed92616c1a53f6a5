/* Handlers that the fast lowering puts in the place of a lane function's own, where less work gives the same result. */
#include "vm/exec/hot/hot.h"
#include "vm/lanes/floating.h"

/* X(constant, the third source's type, the result) */
/* clang-format off */
#define LOOSE_OPS(X) X(ADD, NONE, x + y) X(SUB, NONE, x - y) X(MUL, NONE, x * y) \
    X(FMA, F32, __builtin_fmaf(x, y, f32_value(c)))
/* clang-format on */

#define X(constant, third, result)                                                                                     \
    ALWAYS_INLINE uint64_t lane_##constant(uint64_t a, uint64_t b, MAYBE_UNUSED uint64_t c, MAYBE_UNUSED uint64_t d) { \
        float x = f32_value(a), y = f32_value(b);                                                                      \
        return f32_bits(result);                                                                                       \
    }                                                                                                                  \
    static const Insn *op_loose_##constant(Cursor *cursor, const Insn *insn) {                                         \
        return map(cursor, insn, op_loose_##constant, (Signature){TYPE_F32, {TYPE_F32, TYPE_F32, TYPE_##third}},       \
                   lane_##constant);                                                                                   \
    }
LOOSE_OPS(X)
#undef X

Handler *LEVELED(loose_handler)(LooseOp op) {
    switch (op) {
#define X(constant, ...) \
    case LOOSE_##constant: return op_loose_##constant;
        LOOSE_OPS(X)
#undef X
    default: return NULL;
    }
}

/* Compares two stepped values in the first warp and the last. A lane that wraps in neither, and has the same outcome in
 * both, has it in every warp between. */
ALWAYS_INLINE const Insn *compare_ends(Cursor *cursor, const Insn *insn, uint32_t bias) {
    const Slot *a = cursor_slot(cursor, insn->sources[0]), *b = cursor_slot(cursor, insn->sources[1]);
    if (!((a->shape | b->shape) & SHAPE_STEPPED) || !shape_is_regular(a->shape) || !shape_is_regular(b->shape))
        return insn->detail->inner(cursor, insn);
    int64_t last = 30 - __builtin_clz(cursor->all_rows), travel_a = last * (int32_t)slot_step(a),
            travel_b = last * (int32_t)slot_step(b);
    const uint32_t *first_a = slot_row(a, CLASS_32, 0), *first_b = slot_row(b, CLASS_32, 0);
    const int32_t falls_a = -(travel_a < 0), falls_b = -(travel_b < 0), table = insn->immediate;
    _Alignas(64) int32_t truths[WARP_SIZE], doubts[WARP_SIZE];
    for (unsigned i = 0; i < WARP_SIZE; i++) {
        int32_t x = (int32_t)(first_a[i] ^ bias), y = (int32_t)(first_b[i] ^ bias);
        int32_t end_x = (int32_t)((uint32_t)x + (uint32_t)travel_a),
                end_y = (int32_t)((uint32_t)y + (uint32_t)travel_b);
        int32_t less = -(x < y), greater = -(x > y);
        doubts[i] = (less ^ -(end_x < end_y)) | (greater ^ -(end_x > end_y)) | (falls_a ^ -(end_x < x)) |
                    (falls_b ^ -(end_y < y));
        truths[i] =
            (less & -(table & IF_LESS)) | (greater & -(table & IF_GREATER)) | (~(less | greater) & -(table & IF_EQUAL));
    }
    if (row_signs(doubts) || travel_a != (int32_t)travel_a || travel_b != (int32_t)travel_b)
        return insn->detail->inner(cursor, insn);
    Lanes *out = cursor_predicate(cursor, insn->d);
    *out = (row_signs(truths) & cursor->active) | (*out & ~cursor->active);
    return insn + 1;
}

static const Insn *op_compare_signed(Cursor *cursor, const Insn *insn) {
    return compare_ends(cursor, insn, 0);
}

static const Insn *op_compare_unsigned(Cursor *cursor, const Insn *insn) {
    return compare_ends(cursor, insn, 1U << 31);
}

Handler *LEVELED(compare_handler)(Type type) {
    return type_is_signed(type) ? op_compare_signed : op_compare_unsigned;
}

/* `prmt` with a literal selector that copies no sign. */
const Insn *LEVELED(op_permute)(Cursor *cursor, const Insn *insn) {
#ifdef __AVX2__
    Slot *a = cursor_slot(cursor, insn->sources[0]), *b = cursor_slot(cursor, insn->sources[1]);
    uint32_t shape_a = a->shape, shape_b = b->shape, of_a = 0, of_b = 0;
    if (((shape_a | shape_b) & SHAPE_PENDING) || (cursor->keep & insn->writes))
        return map_with_care(cursor, insn, LEVELED(op_permute));
    for (unsigned byte = 0; byte < 4; byte++) {
        uint32_t choice = (uint32_t)insn->immediate >> 4 * byte;
        of_a |= (choice & 4 ? 0x80 : choice & 3) << 8 * byte;
        of_b |= (choice & 4 ? choice & 3 : 0x80) << 8 * byte;
    }
    const Lanes starts = (Lanes){0, 4, 8, 12, 0, 4, 8, 12} * 0x01010101;
    Slot *result = cursor_slot(cursor, insn->d);
    result->shape = (shape_a | shape_b) & SHAPE_ANY;
    EACH_BIT (row, (shape_a | shape_b) & SHAPE_SPREAD ? cursor->rows : 1) {
        const __m256i *x = slot_row(a, CLASS_32, row * ROW_BYTES & shape_a),
                      *y = slot_row(b, CLASS_32, row * ROW_BYTES & shape_b);
        __m256i *out = slot_row(result, CLASS_32, row * ROW_BYTES);
        for (size_t i = 0; i < ROW_BYTES / sizeof *out; i++)
            out[i] = _mm256_shuffle_epi8(x[i], (__m256i)(starts + of_a)) |
                     _mm256_shuffle_epi8(y[i], (__m256i)(starts + of_b));
    }
    return insn + 1;
#else
    return insn->detail->inner(cursor, insn);
#endif
}
