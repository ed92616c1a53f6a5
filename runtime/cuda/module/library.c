#include "runtime/cuda/module/library.h"

#include <stdlib.h>

#include "ptxvm_memory.h"
#include "runtime/cuda/module/jit.h"
#include "runtime/cuda/stream/submit.h"

static CUresult library_create(Device *device, ptxvm_module *loaded, CUlibrary *library) {
    unsigned count = 0;
    Kernel *kernels = functions_list(loaded, sizeof *kernels, &count);
    Library *made = kernels ? malloc(sizeof *made) : NULL;
    CUlibrary handle = made ? handle_open(HANDLE_LIBRARY, made) : NULL;
    if (!handle) {
        free(kernels);
        free(made);
        ptxvm_module_unload(loaded);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *made = (Library){handle, loaded, device, kernels, count, PTHREAD_MUTEX_INITIALIZER};
    for (unsigned i = 0; i < count; i++)
        kernels[i].library = made;
    *library = handle;
    return CUDA_SUCCESS;
}

/* The library's own options say how long the bytes last, and we keep a copy anyway. */
static CUresult check_options(const CUlibraryOption *options, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (!options || (unsigned)options[i] > CU_LIBRARY_BINARY_IS_PRESERVED)
            return CUDA_ERROR_INVALID_VALUE;
    return CUDA_SUCCESS;
}

static CUresult library_load(CUlibrary *library, Input input, const CUjit_option *options, void **values,
                             unsigned option_count) {
    CUDA_TRY(device_check_initialised());
    if (!library || (!input.name && !input.bytes))
        return CUDA_ERROR_INVALID_VALUE;
    Device *device = context_current() ? context_current()->device : device_at(0);
    Jit jit;
    ptxvm_module *loaded = NULL;
    CUDA_TRY(jit_start(&jit, option_count, options, values));
    CUDA_TRY(jit_load(&jit, input, device->vm, &loaded));
    return library_create(device, loaded, library);
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, const CUjit_option *options, void **values,
                           unsigned option_count, const CUlibraryOption *library_options, void **library_values,
                           unsigned library_option_count) {
    (void)library_values;
    CUDA_TRY(check_options(library_options, library_option_count));
    return library_load(library, (Input){NULL, image, PTXVM_SIZE_UNKNOWN}, options, values, option_count);
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, const CUjit_option *options, void **values,
                               unsigned option_count, const CUlibraryOption *library_options, void **library_values,
                               unsigned library_option_count) {
    (void)library_values;
    CUDA_TRY(check_options(library_options, library_option_count));
    return library_load(library, (Input){path}, options, values, option_count);
}

static Module *module_in(Library *library, const Context *context) {
    resources_lock();
    Module *module = LIST_FIRST(&library->modules);
    while (module && module->resource.owner != context)
        module = LIST_NEXT(module, in_library);
    resources_unlock();
    return module;
}

static CUresult module_add(Library *library, Context *context, Module **module) {
    if (library->untaken_on == context->device) {
        library->untaken_on = NULL;
        return module_create(context, library->original, library, module);
    }
    ptxvm_module *copy = NULL;
    CUDA_TRY(result_explain(ptxvm_module_load_copy(context->device->vm, library->original, &copy)));
    CUresult result = module_create(context, copy, library, module);
    if (result != CUDA_SUCCESS)
        ptxvm_module_unload(copy);
    return result;
}

CUresult library_module(Library *library, Context *context, Module **module) {
    pthread_mutex_lock(&library->loading);
    *module = module_in(library, context);
    CUresult result = *module ? CUDA_SUCCESS : module_add(library, context, module);
    pthread_mutex_unlock(&library->loading);
    return result;
}

static Context *any_user(Library *library) {
    resources_lock();
    Context *context = LIST_EMPTY(&library->modules) ? NULL : LIST_FIRST(&library->modules)->resource.owner;
    resources_unlock();
    return context;
}

static CUresult query_check(CUlibrary handle, bool has_arguments, Library **library) {
    CUDA_TRY(device_check_initialised());
    if (!has_arguments)
        return CUDA_ERROR_INVALID_VALUE;
    *library = handle_find(HANDLE_LIBRARY, handle);
    return *library ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

static CUresult module_here(CUlibrary handle, bool has_arguments, Module **module) {
    Library *library = NULL;
    Context *context = NULL;
    CUDA_TRY(query_check(handle, has_arguments, &library));
    CUDA_TRY(context_enter(&context));
    return library_module(library, context, module);
}

CUresult cuLibraryUnload(CUlibrary handle) {
    Library *library = NULL;
    CUDA_TRY(query_check(handle, handle != NULL, &library));
    handle_close(handle);
    for (Context *context = NULL; (context = any_user(library));) {
        streams_wait(context); /* a fault stays with its context, and does not keep the library */
        resources_lock();
        Module *module = LIST_FIRST(&library->modules);
        if (module && module->resource.owner == context)
            resource_destroy(&module->resource);
        resources_unlock();
    }
    ptxvm_module_unload(library->original);
    pthread_mutex_destroy(&library->loading);
    for (unsigned i = 0; i < library->kernel_count; i++)
        free(library->kernels[i].by_device);
    free(library->kernels);
    free(library);
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
    Module *found = NULL;
    CUDA_TRY(module_here(library, module != NULL, &found));
    *module = found->handle;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
    Module *module = NULL;
    CUDA_TRY(module_here(library, name && (address || size), &module));
    return variable_find(module->loaded, name, address, size);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary handle, const char *name) {
    Library *library = NULL;
    CUDA_TRY(query_check(handle, name && (address || size), &library));
    const ptxvm_variable *variable = ptxvm_module_find_variable(library->original, name);
    ptxvm_allocation allocation = {.size = sizeof allocation};
    if (!variable || !ptxvm_memory_find(device_at(0)->vm, variable->address, &allocation) ||
        allocation.kind != PTXVM_MEMORY_MANAGED)
        return CUDA_ERROR_NOT_FOUND;
    return variable_find(library->original, name, address, size);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary handle, const char *name) {
    Library *library = NULL;
    CUDA_TRY(query_check(handle, kernel && name, &library));
    Kernel *found = functions_find(library->kernels, library->kernel_count, sizeof *found, name);
    if (!found)
        return CUDA_ERROR_NOT_FOUND;
    *kernel = found;
    return CUDA_SUCCESS;
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary handle) {
    Library *library = NULL;
    CUDA_TRY(query_check(handle, count != NULL, &library));
    *count = library->kernel_count;
    return CUDA_SUCCESS;
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned count, CUlibrary handle) {
    Library *library = NULL;
    CUDA_TRY(query_check(handle, kernels != NULL, &library));
    for (unsigned i = 0; i < count && i < library->kernel_count; i++)
        kernels[i] = &library->kernels[i];
    return CUDA_SUCCESS;
}
