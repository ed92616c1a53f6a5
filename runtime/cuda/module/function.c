/* function.c: the handles of kernels, and what they tell of themselves. */
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/module/library.h"

#define FUNCTION_MARK \
    "\x7f"            \
    "kernel"

static bool is_function(const void *handle) {
    return handle && strncmp(handle, FUNCTION_MARK, sizeof FUNCTION_MARK) == 0;
}

/* Private kernels of one name, from different units, keep the order of the text. */
static int compare_functions(const void *left, const void *right) {
    const ptxvm_function *a = ((const Function *)left)->kernel, *b = ((const Function *)right)->kernel;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

void *functions_list(const ptxvm_module *loaded, size_t item_size, unsigned *count) {
    *count = 0;
    for (const ptxvm_function *const *each = ptxvm_module_functions(loaded); *each; each++)
        *count += (*each)->is_kernel;
    char *items = calloc(*count + 1, item_size), *next = items;
    if (!items)
        return NULL;
    for (const ptxvm_function *const *each = ptxvm_module_functions(loaded); *each; each++) {
        if ((*each)->is_kernel) {
            *(Function *)next = (Function){FUNCTION_MARK, .kernel = *each};
            next += item_size;
        }
    }
    qsort(items, *count, item_size, compare_functions);
    return items;
}

static int compare_name(const void *name, const void *function) {
    return strcmp(name, ((const Function *)function)->kernel->name);
}

void *functions_find(void *items, unsigned count, size_t item_size, const char *name) {
    return bsearch(name, items, count, item_size, compare_name);
}

CUresult function_prepare(Function *function) {
    if (function->is_ready)
        return CUDA_SUCCESS;
    uint32_t shared_size = 0;
    CUDA_TRY(result_explain(ptxvm_function_shared_size(function->kernel, &shared_size)));
    resources_lock();
    if (!function->is_ready) {
        function->static_shared_size = shared_size;
        function->is_ready = true;
    }
    resources_unlock();
    return CUDA_SUCCESS;
}

CUresult function_resolve(CUfunction handle, Context *context, Function **function) {
    if (!is_function(handle))
        return CUDA_ERROR_INVALID_HANDLE;
    if (!handle->module) {
        const Kernel *kernel = (const Kernel *)handle;
        Module *module = NULL;
        CUDA_TRY(library_module(kernel->library, context, &module));
        handle = &module->functions[kernel - kernel->library->kernels];
    }
    CUDA_TRY(function_prepare(handle));
    *function = handle;
    return CUDA_SUCCESS;
}

static CUresult query_check(const Function *function, const void *answer) {
    CUDA_TRY(device_check_initialised());
    return !answer ? CUDA_ERROR_INVALID_VALUE : is_function(function) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuFuncGetName(const char **name, CUfunction function) {
    CUDA_TRY(query_check(function, (const void *)name));
    *name = function->kernel->name;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size) {
    CUDA_TRY(query_check(function, offset));
    if (index >= function->kernel->parameter_count)
        return CUDA_ERROR_INVALID_VALUE;
    *offset = function->kernel->parameters[index]->offset;
    if (size)
        *size = function->kernel->parameters[index]->size;
    return CUDA_SUCCESS;
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function) {
    CUDA_TRY(query_check(function, state));
    *state = function->is_ready ? CU_FUNCTION_LOADING_STATE_LOADED : CU_FUNCTION_LOADING_STATE_UNLOADED;
    return CUDA_SUCCESS;
}

CUresult function_resolve_here(CUfunction handle, Function **function) {
    Context *context = NULL;
    CUDA_TRY(context_enter(&context));
    return function_resolve(handle, context, function);
}

CUresult cuFuncLoad(CUfunction function) {
    return function_resolve_here(function, &function);
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function) {
    CUDA_TRY(query_check(function, (const void *)module));
    CUDA_TRY(function_resolve_here(function, &function));
    *module = function->module->handle;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
    CUDA_TRY(query_check((CUfunction)kernel, (const void *)function));
    return function_resolve_here((CUfunction)kernel, function);
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel) {
    CUDA_TRY(query_check((CUfunction)kernel, (const void *)library));
    if (kernel->head.module)
        return CUDA_ERROR_INVALID_HANDLE;
    *library = kernel->library->handle;
    return CUDA_SUCCESS;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel) {
    return cuFuncGetName(name, (CUfunction)kernel);
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size) {
    return cuFuncGetParamInfo((CUfunction)kernel, index, offset, size);
}
