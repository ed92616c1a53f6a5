/* What the generator gives every call. Codes are written as the numbers that the real libraries give. */
#include <criterion/criterion.h>
#include <criterion/redirect.h>
#include <dlfcn.h>
#include <pthread.h>

#include "runtime/cudart/abi/device.h"

#define TEXT_OF(number) #number
#define SONAME(major) "libcudart.so." TEXT_OF(major)

TestSuite(calls, .timeout = 60);

static void *symbol(const char *name) {
    void *address = dlsym(RTLD_DEFAULT, name);
    cr_assert_not_null(address, "%s", name);
    return address;
}

Test(calls, a_version_and_flags_choose_the_entry_point) {
    static const struct {
        const char *name;
        int version, flags;
        const char *symbol;
    } rows[] = {
        {"cuCtxCreate", 11030, 0, "cuCtxCreate_v2"},        {"cuCtxCreate", 11040, 0, "cuCtxCreate_v3"},
        {"cuCtxCreate", 13000, 2, "cuCtxCreate_v4"},        {"cuMemcpyHtoD", 12000, 1, "cuMemcpyHtoD_v2"},
        {"cuMemcpyHtoD", 12000, 2, "cuMemcpyHtoD_v2_ptds"}, {"cuLaunchKernel", 7000, 2, "cuLaunchKernel_ptsz"},
        {"cuGetProcAddress", 11030, 0, "cuGetProcAddress"},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        void *address = NULL;
        cr_expect_eq(cuGetProcAddress_v2(rows[i].name, &address, rows[i].version, rows[i].flags, NULL), 0);
        cr_expect_eq(address, symbol(rows[i].symbol), "%s", rows[i].symbol);
    }
}

Test(calls, the_runtime_finds_entry_points_for_its_own_version_and_default_stream) {
    void *address = NULL;
    cr_expect_eq(cudaGetDriverEntryPoint("cuCtxGetDevice", &address, 0, NULL), 0);
    cr_expect_eq(address, symbol(CUDART_MAJOR == 12 ? "cuCtxGetDevice" : "cuCtxGetDevice_v2"));
    __typeof__(cudaGetDriverEntryPoint) *per_thread = symbol("cudaGetDriverEntryPoint_ptsz");
    cr_expect_eq(per_thread("cuLaunchKernel", &address, 0, NULL), 0);
    cr_expect_eq(address, symbol("cuLaunchKernel_ptsz"));
}

Test(calls, the_runtimes_symbols_have_its_version) {
    cr_expect_not_null(dlvsym(RTLD_DEFAULT, "cudaGetDevice", SONAME(CUDART_MAJOR)));
    cr_expect_eq(dlsym(RTLD_DEFAULT, "cudaThreadSynchronize") != NULL, CUDART_MAJOR == 12);
}

Test(calls, one_that_is_lacking_names_itself_once, .init = cr_redirect_stderr) {
    int (*driver)(void) = symbol("cuGLInit"), (*runtime)(void) = symbol("cudaGLSetGLDevice");
    for (int i = 0; i < 2; i++) {
        cr_expect_eq(driver(), 801);
        cr_expect_eq(runtime(), 801);
    }
    cr_expect_eq(cudaGetLastError(), 801);
    fflush(stderr);
    cr_expect_stderr_eq_str("ptxvm: cuGLInit is not supported\nptxvm: cudaGLSetGLDevice is not supported\n");
}

static void *expect_no_error(void *unused) {
    cr_expect_eq(cudaPeekAtLastError(), 0);
    return unused;
}

Test(calls, the_last_error_is_the_threads_and_stays_until_it_is_read) {
    pthread_t other;
    cr_expect_eq(cudaSetDevice(7), 101);
    cr_expect_eq(cudaSetDevice(0), 0);
    pthread_create(&other, NULL, expect_no_error, NULL);
    pthread_join(other, NULL);
    cr_expect_eq(cudaPeekAtLastError(), 101);
    cr_expect_eq(cudaGetLastError(), 101);
    cr_expect_eq(cudaGetLastError(), 0);
    cr_expect_str_eq(cudaGetErrorName(101), "cudaErrorInvalidDevice");
    cr_expect_str_eq(cudaGetErrorString(101), "invalid device ordinal");
}
