/* link.c: cuLink*. The "cubin" that it makes is linked PTX, which any process can load. */
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/context/context.h"
#include "runtime/cuda/module/jit.h"

typedef struct Linker {
    Jit jit;
    ptxvm_image *image;
} Linker;

CUresult cuLinkCreate_v2(unsigned option_count, const CUjit_option *options, void **values, CUlinkState *linker) {
    CUDA_TRY(context_check());
    if (!linker)
        return CUDA_ERROR_INVALID_VALUE;
    Jit jit;
    CUDA_TRY(jit_start(&jit, option_count, options, values));
    ptxvm_image *image = ptxvm_image_create();
    Linker *made = image ? malloc(sizeof *made) : NULL;
    if (!made) {
        ptxvm_image_destroy(image);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *made = (Linker){jit, image};
    *linker = made;
    return CUDA_SUCCESS;
}

static CUresult add_texts(Linker *linker, const Jit *jit, const ptxvm_image *image) {
    const ptxvm_text *text = NULL;
    for (size_t i = 0; (text = ptxvm_image_text(image, i)); i++)
        CUDA_TRY(jit_report(jit, text, ptxvm_text_check(text, false)));
    for (size_t i = 0; (text = ptxvm_image_text(image, i)); i++)
        CUDA_TRY(result_explain(ptxvm_image_add(linker->image, text->name, text->text, text->size)));
    return CUDA_SUCCESS;
}

/* The bytes say what they are: what a client calls a cubin is PTX if it came from us. */
static CUresult add_input(Linker *linker, CUjitInputType type, Input input, unsigned option_count,
                          const CUjit_option *options, void **values) {
    CUDA_TRY(context_check());
    if (!linker)
        return CUDA_ERROR_INVALID_HANDLE;
    if ((unsigned)type > CU_JIT_INPUT_NVVM || (!input.name && !input.bytes))
        return CUDA_ERROR_INVALID_VALUE;
    Jit own;
    CUDA_TRY(jit_start(&own, option_count, options, values));
    const Jit *jit = own.errors.text ? &own : &linker->jit;
    ptxvm_image *image = NULL;
    CUresult result = jit_read(jit, input, &image);
    if (result == CUDA_SUCCESS)
        result = add_texts(linker, jit, image);
    ptxvm_image_destroy(image);
    jit_finish(&own);
    return result;
}

CUresult cuLinkAddData_v2(CUlinkState linker, CUjitInputType type, const void *data, size_t size, const char *name,
                          unsigned option_count, const CUjit_option *options, void **values) {
    if (data && type == CU_JIT_INPUT_PTX)
        size = strnlen(data, size);
    return add_input(linker, type, (Input){data && name && *name ? name : NULL, data, size}, option_count, options,
                     values);
}

CUresult cuLinkAddFile_v2(CUlinkState linker, CUjitInputType type, const char *path, unsigned option_count,
                          const CUjit_option *options, void **values) {
    return add_input(linker, type, (Input){path}, option_count, options, values);
}

CUresult cuLinkComplete(CUlinkState linker, void **image, size_t *size) {
    CUDA_TRY(context_check());
    if (!linker)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!image)
        return CUDA_ERROR_INVALID_VALUE;
    const ptxvm_text *linked = NULL;
    CUDA_TRY(result_explain(ptxvm_image_link(linker->image, NULL, &linked)));
    CUresult result = jit_report(&linker->jit, linked, ptxvm_text_check(linked, true));
    jit_finish(&linker->jit);
    CUDA_TRY(result);
    *image = (void *)linked->text;
    if (size)
        *size = linked->size + 1;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState linker) {
    if (!linker)
        return CUDA_ERROR_INVALID_HANDLE;
    ptxvm_image_destroy(linker->image);
    free(linker);
    return CUDA_SUCCESS;
}
