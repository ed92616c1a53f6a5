/* `mma.m8n8k4` on f16. Lanes 4q to 4q + 3 and the four that are 16 further on make product q; the second four hold rows
 * and columns 4 to 7. An H100 has no such tensor instruction, and uses f32 arithmetic. */
#include "vm/lanes/format.h"
#include "vm/tensor/plans.h"

enum { DEPTH = 4, QUAD = 4, UPPER_LANES = 16 };

typedef struct Cell {
    unsigned row, column;
} Cell;

static float read_element(const void *const *registers, Type type, unsigned lane, unsigned index) {
    if (type == TYPE_F32)
        return f32_value((uint32_t)row_get(registers[index], CLASS_32, lane));
    return f16_value((uint32_t)row_get(registers[index / 2], CLASS_32, lane) >> index % 2 * 16);
}

static void write_element(void *const *registers, Type type, unsigned lane, unsigned index, float value) {
    if (type == TYPE_F32)
        row_set(registers[index], CLASS_32, lane, value != value ? F32_NAN : f32_bits(value));
    else
        ((uint16_t *)registers[index / 2])[2 * lane + index % 2] = (uint16_t)f16_nearest(value);
}

/* Element k of a row of A, or of a column of B. A lane holds either one such line, or one k of four lines. */
static float read_factor(const void *const *registers, bool holds_line, unsigned quarter, unsigned line, unsigned k) {
    unsigned first = quarter * QUAD + line / QUAD * UPPER_LANES;
    return holds_line ? read_element(registers, TYPE_F16, first + line % QUAD, k)
                      : read_element(registers, TYPE_F16, first + k, line % QUAD);
}

static Cell accumulator_cell(Type type, unsigned lane, unsigned index) {
    unsigned first_row = lane / UPPER_LANES * QUAD;
    if (type == TYPE_F16)
        return (Cell){first_row + lane % QUAD, index};
    return (Cell){first_row + (index & 2) + (lane & 1), (index & 5) + (lane & 2)};
}

bool quarters_multiply(const WarpCall *call) {
    const MmaPlan *plan = call->plan;
    const void *const *a = call->sources, *const *b = a + plan->first_b, *const *c = a + plan->first_c;
    float results[QUAD][TILE_ROWS][TILE_ROWS];
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        for (unsigned index = 0, quarter = lane / QUAD % QUAD; index < TILE_ROWS; index++) {
            Cell cell = accumulator_cell(plan->product.c, lane, index);
            float sum = plan->product.d == TYPE_F16 ? -0.0F : 0; /* which shows only in the sign of a zero */
            for (unsigned k = 0; k < DEPTH; k++) /* the products are exact, so this is a fused multiply-add */
                sum += read_factor(a, !plan->is_column_major[0], quarter, cell.row, k) *
                       read_factor(b, plan->is_column_major[1], quarter, cell.column, k);
            results[quarter][cell.row][cell.column] = sum + read_element(c, plan->product.c, lane, index);
        }
    }
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        for (unsigned index = 0, quarter = lane / QUAD % QUAD; index < TILE_ROWS; index++) {
            Cell cell = accumulator_cell(plan->product.d, lane, index);
            write_element(call->dests, plan->product.d, lane, index, results[quarter][cell.row][cell.column]);
        }
    }
    return true;
}
