#include "tools/fuzz/ptx/order.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* X(name, parameters) for each call of the driver API that is used. All return 0 or an error's number. */
#define DRIVER_CALLS(X)                                                      \
    X(cuInit, (unsigned))                                                    \
    X(cuDriverGetVersion, (int *))                                           \
    X(cuGetErrorName, (int, const char **))                                  \
    X(cuDeviceGet, (int *, int))                                             \
    X(cuDeviceGetName, (char *, int, int))                                   \
    X(cuDevicePrimaryCtxRetain, (void **, int))                              \
    X(cuCtxSetCurrent, (void *))                                             \
    X(cuMemAlloc_v2, (uint64_t *, size_t))                                   \
    X(cuMemcpyHtoD_v2, (uint64_t, const void *, size_t))                     \
    X(cuMemcpyDtoH_v2, (void *, uint64_t, size_t))                           \
    X(cuModuleLoadDataEx, (void **, const void *, unsigned, int *, void **)) \
    X(cuModuleGetFunction, (void **, void *, const char *))                  \
    X(cuModuleUnload, (void *))                                              \
    X(cuLaunchKernel,                                                        \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *, void **, void **))

enum { JIT_ERROR_LOG = 5, JIT_ERROR_LOG_SIZE = 6, JIT_OPTIMIZATION_LEVEL = 7 };

typedef struct Driver {
#define X(name, parameters) int(*name) parameters;
    DRIVER_CALLS(X)
#undef X
    Order *order;
    uint64_t memory;
    char log[2048];
} Driver;

PRINTF_LIKE(3) static void order_refuse(Order *order, Kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(order->message, sizeof order->message, format, arguments);
    va_end(arguments);
    order->kind = kind;
}

static bool driver_check(Driver *driver, Kind kind, int result) {
    const char *name = NULL;
    if (result == 0)
        return true;
    driver->cuGetErrorName(result, &name);
    order_refuse(driver->order, kind, "%s%s%s", name ? name : "an unknown error", *driver->log ? "\n" : "",
                 driver->log);
    return false;
}

static bool driver_load(Driver *driver) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    bool is_whole = library != NULL;
#define X(name, parameters) is_whole = is_whole && (*(void **)&driver->name = dlsym(library, #name));
    DRIVER_CALLS(X)
#undef X
    if (!is_whole)
        order_refuse(driver->order, KIND_VOID, "%s", dlerror());
    return is_whole;
}

static bool driver_start(Driver *driver) {
    Order *order = driver->order;
    int device = 0, version = 0;
    void *context = NULL;
    char name[256];
    setenv("CUDA_CACHE_DISABLE", "1", true); /* no module comes twice */
    if (!driver_load(driver) || !driver_check(driver, KIND_VOID, driver->cuInit(0)) ||
        !driver_check(driver, KIND_VOID, driver->cuDeviceGet(&device, 0)) ||
        !driver_check(driver, KIND_VOID, driver->cuDeviceGetName(name, sizeof name, device)) ||
        !driver_check(driver, KIND_VOID, driver->cuDriverGetVersion(&version)))
        return false;
    snprintf(order->message, sizeof order->message, "%s, CUDA driver %d.%d", name, version / 1000, version / 10 % 100);
    return driver_check(driver, KIND_VOID, driver->cuDevicePrimaryCtxRetain(&context, device)) &&
           driver_check(driver, KIND_VOID, driver->cuCtxSetCurrent(context)) &&
           driver_check(driver, KIND_VOID, driver->cuMemAlloc_v2(&driver->memory, ORDER_DATA_BYTES));
}

static bool errand_launch(Driver *driver, void *module, const Errand *errand) {
    uint64_t addresses[ORDER_PARAMETERS];
    void *parameters[ORDER_PARAMETERS], *kernel = NULL;
    for (size_t i = 0; i < errand->parameter_count; i++) {
        size_t offset = errand->parameters[i].offset;
        addresses[i] = driver->memory + offset;
        parameters[i] = errand->parameters[i].is_buffer ? (void *)&addresses[i] : driver->order->data + offset;
    }
    ptxvm_dim3 grid = errand->grid, block = errand->block;
    return driver_check(driver, KIND_CRASH, driver->cuModuleGetFunction(&kernel, module, errand->kernel)) &&
           driver_check(driver, KIND_WRONG_CODE,
                        driver->cuLaunchKernel(kernel, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                               errand->shared_size, NULL, parameters, NULL));
}

/* The copy back waits for the launches, and reports their faults. */
static bool order_carry_out(Driver *driver) {
    Order *order = driver->order;
    void *module = NULL, *values[] = {driver->log, (void *)sizeof driver->log, (void *)0};
    int options[] = {JIT_ERROR_LOG, JIT_ERROR_LOG_SIZE, JIT_OPTIMIZATION_LEVEL};
    unsigned option_count = COUNT_OF(options) - !order->is_unoptimised;
    order->stage = "compiling";
    if (!driver_check(driver, KIND_CRASH,
                      driver->cuModuleLoadDataEx(&module, order->ptx, option_count, options, values)))
        return false;
    order->stage = "running";
    bool is_well =
        driver_check(driver, KIND_CRASH, driver->cuMemcpyHtoD_v2(driver->memory, order->data, order->data_size));
    for (size_t i = 0; is_well && i < order->errand_count; i++)
        is_well = errand_launch(driver, module, &order->errands[i]);
    return is_well &&
           driver_check(driver, KIND_WRONG_CODE,
                        driver->cuMemcpyDtoH_v2(order->data, driver->memory, order->data_size)) &&
           driver_check(driver, KIND_CRASH, driver->cuModuleUnload(module));
}

void order_serve(Order *order, int socket) {
    Driver driver = {.order = order};
    char signal = 0;
    bool is_well = driver_start(&driver);
    while (write(socket, &signal, 1) == 1 && is_well && read(socket, &signal, 1) == 1)
        is_well = order_carry_out(&driver);
}
