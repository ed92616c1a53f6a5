/* `ldmatrix`, `stmatrix` and `movmatrix`, and a whole product that uses the first. */
#include "tests/tensor/support.h"

#include <stdio.h>

/* Gives each of the first 256 halves of `tile` its own number, and points %r0 at row 31 - %t. */
#define NUMBER_ROWS                                                                         \
    "mov.u32 %r0, tile; mad.lo.u32 %r1, %t, 16, %r0; mad.lo.u32 %r2, %t, 0x80008, 0x10000;" \
    "add.u32 %r3, %r2, 0x20002; add.u32 %r4, %r2, 0x40004; add.u32 %r5, %r2, 0x60006;"      \
    "st.shared.v4.b32 [%r1], {%r2, %r3, %r4, %r5}; bar.sync 0; xor.b32 %r1, %t, 31; mad.lo.u32 %r0, %r1, 16, %r0;"
#define STORE_FOUR "st.u32 [%mine], %r4; st.u32 [%mine+128], %r5; st.u32 [%mine+256], %r6; st.u32 [%mine+384], %r7;"

static uint32_t number_at(unsigned matrix, unsigned row, unsigned column, bool is_transposed) {
    return (31 - 8 * matrix - (is_transposed ? column : row)) * 8 + (is_transposed ? row : column);
}

static void expect_matrices(const char *body, bool is_transposed) {
    Outcome outcome = run_block(32, "", body);
    cr_assert_str_empty(outcome.message);
    for (unsigned i = 0; i < 128; i++) {
        unsigned matrix = i / 32, row = i % 32 / 4, column = i % 4 * 2;
        uint32_t low = number_at(matrix, row, column, is_transposed);
        cr_assert_eq(outcome.out[i], low | number_at(matrix, row, column + 1, is_transposed) << 16, "word %u", i);
    }
}

Test(moves, ldmatrix_takes_a_row_from_each_lane) {
    expect_matrices(NUMBER_ROWS "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4, %r5, %r6, %r7}, [%r0];" STORE_FOUR,
                    false);
}

Test(moves, ldmatrix_transposes_through_a_generic_address) {
    expect_matrices(NUMBER_ROWS "cvt.u64.u32 %d0, %r0; cvta.shared.u64 %d0, %d0;"
                                "ldmatrix.sync.aligned.m8n8.x4.trans.b16 {%r4, %r5, %r6, %r7}, [%d0];" STORE_FOUR,
                    true);
}

/* An H100 widens 0xe4ff to 0xfe04ffff. */
Test(moves, ldmatrix_widens_signed_nibbles) {
    Outcome outcome = run_block(32, "",
                                "mov.u32 %r0, tile; mad.lo.u32 %r0, %t, 8, %r0; shl.b32 %r1, %t, 16;"
                                "st.shared.v2.b32 [%r0], {0x7180e4ff, %r1}; bar.sync 0;"
                                "ldmatrix.sync.aligned.m8n16.x2.shared.s8.s4 {%r4, %r5}, [%r0];"
                                "st.u32 [%mine], %r4; st.u32 [%mine+128], %r5;");
    cr_assert_str_empty(outcome.message);
    cr_expect_eq(outcome.out[0], 0xfe04ffff);
    cr_expect_eq(outcome.out[1], 0x0701f800);
    cr_expect_eq(outcome.out[4 * 5 + 3], 5);
    cr_expect_eq(outcome.out[32 + 4 * 1 + 3], 0xf9);
}

Test(moves, stmatrix_transposes) {
    expect_matrices(NUMBER_ROWS "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4, %r5, %r6, %r7}, [%r0];"
                                "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%r0+512], {%r4, %r5, %r6, %r7};"
                                "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4, %r5, %r6, %r7}, [%r0+512];" STORE_FOUR,
                    true);
}

Test(moves, movmatrix_transposes_in_place) {
    expect_matrices(NUMBER_ROWS "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4, %r5, %r6, %r8}, [%r0];"
                                "movmatrix.sync.aligned.m8n8.trans.b16 %r4, %r4;"
                                "movmatrix.sync.aligned.m8n8.trans.b16 %r5, %r5;"
                                "movmatrix.sync.aligned.m8n8.trans.b16 %r6, %r6;"
                                "movmatrix.sync.aligned.m8n8.trans.b16 %r7, %r8;" STORE_FOUR,
                    true);
}

Test(moves, ldmatrix_ignores_the_addresses_that_it_does_not_need) {
    Outcome outcome =
        run_block(32, "",
                  NUMBER_ROWS "setp.ge.u32 %p0, %t, 8; @%p0 mov.u32 %r0, 1;"
                              "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r4}, [%r0]; st.u32 [%mine], %r4;");
    cr_assert_str_empty(outcome.message);
    cr_expect_eq(outcome.out[31], 199 << 16 | 198);
}

static ptxvm_module *load_matmul(ptxvm_device *device) {
    static char text[1 << 14];
    FILE *file = fopen(MATMUL_PATH, "r");
    cr_assert_not_null(file);
    size_t size = fread(text, 1, sizeof text, file);
    fclose(file);
    ptxvm_module *module = NULL;
    expect_ok(ptxvm_module_load(device, MATMUL_PATH, text, size, &module));
    return module;
}

Test(moves, a_tiled_product_of_whole_numbers_is_exact) {
    enum { N = 128 };
    static const uint16_t HALVES[] = {0xc000, 0xbc00, 0, 0x3c00, 0x4000}; /* -2 to 2 */
    static int numbers[2][N * N];
    static uint16_t halves[2][N * N];
    static float product[N * N];
    ptxvm_device *device = NULL;
    ptxvm_address buffers[3];
    expect_ok(ptxvm_device_create(NULL, &device));
    for (unsigned which = 0, state = 1; which < 2; which++) {
        for (unsigned i = 0; i < N * N; i++) {
            state = state * 1664525 + 1013904223;
            numbers[which][i] = (int)((state >> 16) % 5) - 2;
            halves[which][i] = HALVES[numbers[which][i] + 2];
        }
        expect_ok(ptxvm_memory_alloc(device, sizeof halves[which], NULL, &buffers[which]));
        expect_ok(ptxvm_memory_write(device, buffers[which], halves[which], sizeof halves[which]));
    }
    expect_ok(ptxvm_memory_alloc(device, sizeof product, NULL, &buffers[2]));
    const void *arguments[] = {&buffers[0], &buffers[1], &buffers[2], &(uint32_t){N}};
    const ptxvm_function *kernel = ptxvm_module_find_function(load_matmul(device), "matmul");
    expect_ok(ptxvm_run(
        &(ptxvm_launch){sizeof(ptxvm_launch), kernel, {N / 64, N / 128, 1}, {256, 1, 1}, .arguments = arguments}));
    expect_ok(ptxvm_memory_read(device, product, buffers[2], sizeof product));
    for (unsigned i = 0; i < N * N; i++) {
        int want = 0;
        for (unsigned k = 0; k < N; k++)
            want += numbers[0][i / N * N + k] * numbers[1][k * N + i % N];
        if (product[i] != (float)want)
            cr_assert_fail("element %u is %g, not %d", i, product[i], want);
    }
    ptxvm_device_destroy(device);
}
