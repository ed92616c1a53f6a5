/* Prints the device name that the loader's libcuda.so.1 gives. */
#include <dlfcn.h>
#include <stdio.h>

#include "runtime/cuda/abi/device.h"

int main(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    __typeof__(cuInit) *init = dlsym(driver, "cuInit");
    __typeof__(cuDeviceGetName) *get_name = dlsym(driver, "cuDeviceGetName");
    char name[100];
    if (init(0) != CUDA_SUCCESS || get_name(name, sizeof name, 0) != CUDA_SUCCESS)
        return 1;
    puts(name);
    return 0;
}
