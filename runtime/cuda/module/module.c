#include "runtime/cuda/module/module.h"

#include <elf.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/output.h"

#define FAT_BINARY_MAGIC "\x50\xed\x55\xba"

/* A caller's buffer for messages. `size` is its option's value: the capacity on entry, the length used on return. */
typedef struct Log {
    char *text;
    void **size;
} Log;

static void log_write(Log log, const char *message) {
    if (!log.text || !log.size || !*log.size)
        return;
    snprintf(log.text, (unsigned)(uintptr_t)*log.size, "%s", message);
    *log.size = (void *)strlen(log.text);
}

static void module_destroy(Resource *resource) {
    Module *module = (Module *)resource;
    tdestroy(module->functions, free);
    ptxvm_module_unload(module->loaded);
    free(module);
}

static CUresult image_check(const char *image) {
    if (strncmp(image, FAT_BINARY_MAGIC, strlen(FAT_BINARY_MAGIC)) == 0)
        return result_unsupported("fat binaries");
    if (strncmp(image, ELFMAG, SELFMAG) == 0) {
        output_explain("the module is machine code, and only PTX can run: compile it with -ptx in place of -cubin");
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    return strstr(image, ".version") ? CUDA_SUCCESS : CUDA_ERROR_INVALID_IMAGE;
}

static CUresult module_load(CUmodule *module, const char *name, const char *image, Log errors) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    if (!module || !image)
        return CUDA_ERROR_INVALID_VALUE;
    CUDA_TRY(image_check(image));

    ptxvm_module *loaded = NULL;
    ptxvm_error *error = ptxvm_module_load(context->device->vm, name, image, strlen(image), &loaded);
    log_write(errors, error ? error->message : "");
    if (error)
        return errors.text ? result_take(error) : result_explain(error);

    *module = malloc(sizeof **module);
    if (!*module) {
        ptxvm_module_unload(loaded);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    **module = (Module){.resource.destroy = module_destroy, .loaded = loaded};
    resources_lock();
    resource_adopt(context, &(*module)->resource);
    resources_unlock();
    return CUDA_SUCCESS;
}

CUresult cuModuleLoad(CUmodule *module, const char *path) {
    CUDA_TRY(context_check());
    if (!path)
        return CUDA_ERROR_INVALID_VALUE;
    FILE *file = fopen(path, "re");
    if (!file)
        return CUDA_ERROR_FILE_NOT_FOUND;
    char *image = NULL;
    size_t capacity = 0;
    bool has_text = getdelim(&image, &capacity, '\0', file) > 0;
    fclose(file);
    CUresult result = module_load(module, path, has_text ? image : "", (Log){0});
    free(image);
    return result;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned option_count, const CUjit_option *options,
                            void **values) {
    if (option_count > 0 && (!options || !values))
        return CUDA_ERROR_INVALID_VALUE;
    Log info = {0}, errors = {0};
    for (unsigned i = 0; i < option_count; i++) {
        switch (options[i]) {
        case CU_JIT_INFO_LOG_BUFFER: info.text = values[i]; break;
        case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: info.size = &values[i]; break;
        case CU_JIT_ERROR_LOG_BUFFER: errors.text = values[i]; break;
        case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: errors.size = &values[i]; break;
        default: break; /* the others steer the making of machine code */
        }
    }
    log_write(info, "");
    return module_load(module, "<ptx>", image, errors);
}

CUresult cuModuleUnload(CUmodule module) {
    CUDA_TRY(context_check());
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    resources_lock();
    resource_destroy(&module->resource);
    resources_unlock();
    return CUDA_SUCCESS;
}

static int function_compare(const void *a, const void *b) {
    return strcmp(((const Function *)a)->kernel->name, ((const Function *)b)->kernel->name);
}

static CUresult function_intern(Module *module, const ptxvm_function *kernel, Function **function) {
    uint32_t shared_size = 0;
    CUDA_TRY(result_explain(ptxvm_function_shared_size(kernel, &shared_size)));
    Function *fresh = malloc(sizeof *fresh);
    if (!fresh)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *fresh =
        (Function){kernel, shared_size, shared_size < SHARED_DEFAULT_LIMIT ? SHARED_DEFAULT_LIMIT - shared_size : 0};

    resources_lock();
    Function **entry = tsearch(fresh, &module->functions, function_compare);
    *function = entry ? *entry : NULL;
    resources_unlock();
    if (*function != fresh)
        free(fresh);
    return entry ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    CUDA_TRY(context_check());
    if (!function || !name)
        return CUDA_ERROR_INVALID_VALUE;
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    const ptxvm_function *kernel = ptxvm_module_find_function(module->loaded, name);
    return kernel && kernel->is_kernel ? function_intern(module, kernel, function) : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name) {
    CUDA_TRY(context_check());
    if (!name || (!address && !size))
        return CUDA_ERROR_INVALID_VALUE;
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    const ptxvm_variable *variable = ptxvm_module_find_variable(module->loaded, name);
    if (!variable)
        return CUDA_ERROR_NOT_FOUND;
    if (address)
        *address = variable->address;
    if (size)
        *size = variable->size;
    return CUDA_SUCCESS;
}
