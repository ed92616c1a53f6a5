// A program that names the toolkit's own runtime, by its RPATH or by a whole path, still gets the drop-in.
// build: -Wl,--disable-new-dtags,-rpath,$TOOLKIT/lib64 -DRUNTIME='"$TOOLKIT/lib64/libcudart.so"' -ldl
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include "show.h"

int main() {
    int count;
    SHOW_WITH(cudaGetDeviceCount(&count), count);
    SHOW(dlsym(dlopen(RUNTIME, RTLD_NOW), "cudaGetDeviceCount") == dlsym(RTLD_NEXT, "cudaGetDeviceCount"));
}
