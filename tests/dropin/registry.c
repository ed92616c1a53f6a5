/* Registration, as a compiler's output does it, but with PTX text where that has a fat binary. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <stdlib.h>

#include "runtime/cudart/abi/device.h"
#include "runtime/cudart/abi/function.h"
#include "runtime/cudart/abi/registry.h"
#include "runtime/cudart/abi/symbol.h"

static const char ptx[] = ".version 8.0\n.target sm_80\n.address_size 64\n"
                          ".global .u32 count = 5;\n"
                          ".global .attribute(.managed) .u32 total = 3;\n"
                          ".entry bump() .maxntid 64 {\n"
                          "    red.global.add.u32 [count], 1;\n"
                          "    red.global.add.u32 [total], 1;\n"
                          "}\n";

static const char stub[16];
static int count, *total;

static Binary *binary_register(const char *image) {
    Binary *binary = __cudaRegisterFatBinary(image);
    __cudaRegisterFunction(binary, stub, NULL, "bump");
    __cudaRegisterVar(binary, &count, NULL, "count");
    __cudaRegisterManagedVar(binary, (void **)&total, NULL, "total");
    __cudaRegisterFatBinaryEnd(binary);
    return binary;
}

static int count_after_bump(void) {
    CUfunction function = NULL;
    int value = 0;
    cr_assert_eq(cudaGetFuncBySymbol(&function, stub), 0);
    cr_assert_eq(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL), 0);
    cr_assert_eq(cudaMemcpyFromSymbol(&value, &count, sizeof value, 0, cudaMemcpyDeviceToHost), 0);
    return value;
}

TestSuite(registry, .init = cr_redirect_stderr, .timeout = 60);

Test(registry, each_device_has_its_own_variables_but_shares_managed_ones) {
    setenv("PTXVM_DEVICES", "2", true);
    cr_assert(__cudaInitModule(binary_register(ptx)));
    cr_expect_eq(count_after_bump(), 6);
    cr_expect_eq(count_after_bump(), 7);
    cr_assert_eq(cudaSetDevice(1), 0);
    cr_expect_eq(count_after_bump(), 6);
    cr_expect_eq(*total, 6);
}

Test(registry, a_reset_loads_the_variables_afresh) {
    binary_register(ptx);
    cr_expect_eq(count_after_bump(), 6);
    cr_assert_eq(cudaDeviceReset(), 0);
    cr_expect_eq(count_after_bump(), 6);
}

Test(registry, a_stub_of_several_binaries_lasts_until_the_last_has_gone) {
    Binary *binaries[] = {binary_register(ptx), binary_register(ptx), binary_register(ptx)};
    cudaFuncAttributes attributes;
    for (int i = 0; i < 3; i++) {
        cr_assert_eq(cudaFuncGetAttributes(&attributes, stub), 0);
        cr_expect_eq(attributes.maxThreadsPerBlock, 64);
        cr_expect_eq(attributes.ptxVersion, 80);
        __cudaUnregisterFatBinary(binaries[(i + 1) % 3]);
    }
    size_t size = 0;
    cr_expect_eq(cudaGetSymbolSize(&size, &count), 13);
    cr_expect_eq(cudaFuncGetAttributes(&attributes, stub), 400);
}

Test(registry, a_binary_is_not_read_until_it_is_needed) {
    CUfunction function = NULL;
    binary_register(".version 8.0 nonsense");
    cr_expect_eq(cudaSetDevice(0), 0);
    cr_expect_eq(cudaPeekAtLastError(), 0);
    cr_expect_eq(cudaGetFuncBySymbol(&function, stub), 218);
    cr_expect_eq(cudaGetFuncBySymbol(&function, stub), 218);
}

Test(registry, configurations_nest) {
    dim3 grid, block;
    size_t shared_size = 0;
    cudaStream_t stream = NULL;
    for (unsigned depth = 1; depth <= 2; depth++)
        cr_assert_eq(__cudaPushCallConfiguration((dim3){depth, 1, 1}, (dim3){1, 1, depth}, depth, NULL), 0);
    for (unsigned depth = 2; depth > 0; depth--) {
        cr_assert_eq(__cudaPopCallConfiguration(&grid, &block, &shared_size, &stream), 0);
        cr_expect(grid.x == depth && block.z == depth && shared_size == depth);
    }
    cr_expect_eq(__cudaPopCallConfiguration(&grid, &block, &shared_size, &stream), 52);
}
