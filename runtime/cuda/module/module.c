#include <stdlib.h>

#include "runtime/cuda/module/jit.h"
#include "runtime/cuda/module/library.h"
#include "runtime/cuda/stream/submit.h"

static void module_destroy(Resource *resource) {
    Module *module = (Module *)resource;
    handle_close(module->handle);
    if (module->library)
        LIST_REMOVE(module, in_library);
    if (!module->library || module->loaded != module->library->original)
        ptxvm_module_unload(module->loaded);
    for (unsigned i = 0; module->functions && i < module->function_count; i++)
        free(module->functions[i].staged);
    free(module->functions);
    free(module);
}

CUresult module_create(Context *context, ptxvm_module *loaded, Library *library, Module **module) {
    unsigned count = 0;
    Function *functions = functions_list(loaded, sizeof *functions, &count);
    Module *made = functions ? malloc(sizeof *made) : NULL;
    CUmodule handle = made ? handle_open(HANDLE_MODULE, made) : NULL;
    if (!handle) {
        free(functions);
        free(made);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *made = (Module){{.destroy = module_destroy}, handle, loaded, functions, count, library};
    for (unsigned i = 0; i < count; i++)
        functions[i].module = made;
    resources_lock();
    resource_adopt(context, &made->resource);
    if (library)
        LIST_INSERT_HEAD(&library->modules, made, in_library);
    resources_unlock();
    *module = made;
    return CUDA_SUCCESS;
}

static CUresult module_load(CUmodule *module, Input input, unsigned option_count, const CUjit_option *options,
                            void **values) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (!module || (!input.name && !input.bytes))
        return CUDA_ERROR_INVALID_VALUE;
    Jit jit;
    ptxvm_module *loaded = NULL;
    CUDA_TRY(jit_start(&jit, option_count, options, values));
    CUDA_TRY(jit_load(&jit, input, context->device->vm, &loaded));
    Module *made = NULL;
    CUresult result = module_create(context, loaded, NULL, &made);
    if (result == CUDA_SUCCESS)
        *module = made->handle;
    else
        ptxvm_module_unload(loaded);
    return result;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
    return module_load(module, (Input){path}, 0, NULL, NULL);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count, const CUjit_option *options,
                            void **values) {
    return module_load(module, (Input){NULL, image, PTXVM_SIZE_UNKNOWN}, option_count, options, values);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image) {
    return cuModuleLoadData(module, image);
}

CUresult module_find(CUmodule handle, Module **module) {
    CUDA_TRY(context_check());
    *module = handle_find(HANDLE_MODULE, handle);
    return *module ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleUnload(CUmodule handle) {
    Module *module = NULL;
    CUDA_TRY(module_find(handle, &module));
    if (module->library)
        return CUDA_ERROR_NOT_PERMITTED;
    CUDA_TRY(streams_wait(module->resource.owner));
    resources_lock();
    resource_destroy(&module->resource);
    resources_unlock();
    return CUDA_SUCCESS;
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode) {
    CUDA_TRY(device_check_initialised());
    if (!mode)
        return CUDA_ERROR_INVALID_VALUE;
    *mode = CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

static CUresult query_check(CUmodule handle, bool has_arguments, Module **module) {
    CUDA_TRY(context_check());
    return has_arguments ? module_find(handle, module) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule handle, const char *name) {
    Module *module = NULL;
    CUDA_TRY(query_check(handle, function && name, &module));
    Function *found = functions_find(module->functions, module->function_count, sizeof *found, name);
    if (!found)
        return CUDA_ERROR_NOT_FOUND;
    CUDA_TRY(function_prepare(found));
    *function = found;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule handle) {
    Module *module = NULL;
    CUDA_TRY(query_check(handle, count != NULL, &module));
    *count = module->function_count;
    return CUDA_SUCCESS;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule handle) {
    Module *module = NULL;
    CUDA_TRY(query_check(handle, functions != NULL, &module));
    for (unsigned i = 0; i < count && i < module->function_count; i++)
        functions[i] = &module->functions[i];
    return CUDA_SUCCESS;
}

CUresult variable_find(const ptxvm_module *loaded, const char *name, CUdeviceptr *address, size_t *size) {
    const ptxvm_variable *variable = ptxvm_module_find_variable(loaded, name);
    if (!variable)
        return CUDA_ERROR_NOT_FOUND;
    if (address)
        *address = variable->address;
    if (size)
        *size = variable->size;
    return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule handle, const char *name) {
    Module *module = NULL;
    CUDA_TRY(query_check(handle, name && (address || size), &module));
    return variable_find(module->loaded, name, address, size);
}
