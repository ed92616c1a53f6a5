/* replace.c: --replace. The files are read when the first module loads, and kernels that met none are named at exit. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/module/jit.h"
#include "runtime/cuda/output.h"

typedef struct StandIn {
    char *name;
    bool is_matched;
} StandIn;

typedef struct Replacement {
    struct Replacement *next;
    ptxvm_image *image;
    const ptxvm_text *text;
    size_t count;
    StandIn kernels[];
} Replacement;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Replacement *replacements;
static CUresult reading = CUDA_ERROR_NOT_READY;

static CUresult list_kernels(const ptxvm_module *loaded, ptxvm_image *image, Replacement **made) {
    const ptxvm_function *const *functions = ptxvm_module_functions(loaded);
    size_t room = 0;
    while (functions[room])
        room++;
    Replacement *replacement = *made = calloc(1, sizeof *replacement + room * sizeof(StandIn));
    if (!replacement)
        return CUDA_ERROR_OUT_OF_MEMORY;
    replacement->image = image;
    replacement->text = ptxvm_image_text(image, 0);
    for (; *functions; functions++) {
        char *name = (*functions)->is_kernel ? strdup((*functions)->name) : NULL;
        if (name)
            replacement->kernels[replacement->count++].name = name;
        else if ((*functions)->is_kernel)
            return CUDA_ERROR_OUT_OF_MEMORY;
    }
    return CUDA_SUCCESS;
}

static CUresult read_file(ptxvm_device *device, const char *path, Replacement **made) {
    ptxvm_image *image = NULL;
    ptxvm_module *loaded = NULL;
    CUresult result = jit_read(&(Jit){0}, (Input){path}, &image);
    const ptxvm_text *text = result == CUDA_SUCCESS ? ptxvm_image_text(image, 0) : NULL;
    if (text)
        result = result_explain(ptxvm_module_load(device, text->name, text->text, text->size, &loaded));
    if (loaded)
        result = list_kernels(loaded, image, made);
    else
        output_explain("--replace cannot use %s: %s", path, result_name(result));
    ptxvm_module_unload(loaded);
    if (!*made)
        ptxvm_image_destroy(image);
    return result;
}

static CUresult read_files(ptxvm_device *device, const char *list) {
    char *paths = strdup(list), *rest = paths;
    CUresult result = paths ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
    for (Replacement **last = &replacements; rest && result == CUDA_SUCCESS; last = *last ? &(*last)->next : last)
        result = read_file(device, strsep(&rest, ":"), last);
    free(paths);
    return result;
}

static bool mark_matches(Replacement *replacement, const ptxvm_module *loaded) {
    bool has_match = false;
    for (StandIn *kernel = replacement->kernels; kernel < replacement->kernels + replacement->count; kernel++) {
        const ptxvm_function *own = ptxvm_module_find_function(loaded, kernel->name);
        if (own && own->is_kernel)
            has_match = kernel->is_matched = true;
    }
    return has_match;
}

static CUresult apply(const Replacement *replacement, ptxvm_device *device, ptxvm_module **loaded) {
    ptxvm_image *image = ptxvm_image_create();
    const ptxvm_text *text = NULL;
    CUresult result =
        image ? result_explain(ptxvm_image_replace(image, ptxvm_module_text(*loaded), replacement->text, &text))
              : CUDA_ERROR_OUT_OF_MEMORY;
    ptxvm_module_unload(*loaded);
    *loaded = NULL;
    if (text)
        result = result_explain(ptxvm_module_load(device, text->name, text->text, text->size, loaded));
    if (*loaded)
        result = result_explain(ptxvm_module_check_whole(*loaded));
    ptxvm_image_destroy(image);
    return result;
}

CUresult replace_kernels(ptxvm_device *device, ptxvm_module **loaded) {
    const char *list = getenv("PTXVM_REPLACE");
    if (!list || !*list)
        return CUDA_SUCCESS;
    pthread_mutex_lock(&lock);
    if (reading == CUDA_ERROR_NOT_READY)
        reading = read_files(device, list);
    CUresult result = reading;
    for (Replacement *each = replacements; each && result == CUDA_SUCCESS; each = each->next)
        if (mark_matches(each, *loaded))
            result = apply(each, device, loaded);
    pthread_mutex_unlock(&lock);
    if (result != CUDA_SUCCESS)
        ptxvm_module_unload(*loaded);
    return result;
}

__attribute__((destructor)) static void report_unmatched(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    for (const Replacement *each = replacements; each; each = each->next) {
        if (!each->count)
            output_explain("--replace: %s has no kernel, so nothing was replaced", each->text->name);
        for (const StandIn *kernel = each->kernels; kernel < each->kernels + each->count; kernel++)
            if (!kernel->is_matched)
                output_explain("--replace: %s of %s replaced nothing: the program loaded no kernel of that name",
                               kernel->name, each->text->name);
    }
    pthread_mutex_unlock(&lock);
}
