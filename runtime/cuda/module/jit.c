#include "runtime/cuda/module/jit.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/output.h"

enum { DRIVER_PTX_VERSION = 90, DEVICE_TARGET = 90 };

static void log_write(Log log, const char *message) {
    if (!log.text || !log.capacity)
        return;
    snprintf(log.text, log.capacity, "%s", message);
    *log.used = (void *)strlen(log.text);
}

static void log_set_size(Log *log, void **value) {
    log->capacity = (unsigned)(uintptr_t)*value;
    log->used = value;
}

/* The options that are passed over steer the making of machine code. */
static CUresult read_option(Jit *jit, CUjit_option option, void **value) {
    switch (option) {
    case CU_JIT_WALL_TIME: jit->milliseconds = value; break;
    case CU_JIT_INFO_LOG_BUFFER: jit->info.text = *value; break;
    case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES: log_set_size(&jit->info, value); break;
    case CU_JIT_ERROR_LOG_BUFFER: jit->errors.text = *value; break;
    case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES: log_set_size(&jit->errors, value); break;
    case CU_JIT_GLOBAL_SYMBOL_COUNT:
        return (unsigned)(uintptr_t)*value ? result_unsupported("CU_JIT_GLOBAL_SYMBOL_* options") : CUDA_SUCCESS;
    default: break;
    }
    return (unsigned)option <= CU_JIT_SPLIT_COMPILE ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult jit_start(Jit *jit, unsigned option_count, const CUjit_option *options, void **values) {
    *jit = (Jit){0};
    if (option_count > 0 && (!options || !values))
        return CUDA_ERROR_INVALID_VALUE;
    for (unsigned i = 0; i < option_count; i++)
        CUDA_TRY(read_option(jit, options[i], &values[i]));
    log_write(jit->info, "");
    log_write(jit->errors, "");
    clock_gettime(CLOCK_MONOTONIC, &jit->start);
    return CUDA_SUCCESS;
}

void jit_finish(const Jit *jit) {
    if (!jit->milliseconds)
        return;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    float taken = (float)(now.tv_sec - jit->start.tv_sec) * 1e3F + (float)(now.tv_nsec - jit->start.tv_nsec) / 1e6F;
    memcpy((void *)jit->milliseconds, &taken, sizeof taken);
}

static CUresult fail(const Jit *jit, CUresult result, const char *message) {
    if (jit->errors.text && jit->errors.capacity)
        log_write(jit->errors, message);
    else
        output_explain("%s", message);
    return result;
}

CUresult jit_report(const Jit *jit, const ptxvm_text *text, ptxvm_error *error) {
    if (!error || error->status != PTXVM_INVALID_PTX)
        return result_explain(error);
    /* Some later versions do load; one that does not is refused as the real driver refuses them all. */
    CUresult result = text->version > DRIVER_PTX_VERSION ? CUDA_ERROR_UNSUPPORTED_PTX_VERSION : CUDA_ERROR_INVALID_PTX;
    fail(jit, result, error->message);
    ptxvm_error_free(error);
    return result;
}

/* Clients hide the log, and try each of their modules, so the flag to change goes to stderr, once. */
static CUresult report_image(const Jit *jit, ptxvm_error *error) {
    static atomic_flag is_explained = ATOMIC_FLAG_INIT;
    if (!error || error->status == PTXVM_OUT_OF_MEMORY)
        return result_explain(error);
    CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
    log_write(jit->errors, error->message);
    if (error->status != PTXVM_UNSUPPORTED)
        result = fail(jit, CUDA_ERROR_INVALID_IMAGE, error->message);
    else if (!atomic_flag_test_and_set(&is_explained))
        output_explain("%s", error->message);
    ptxvm_error_free(error);
    return result;
}

/* Reads to the end, so that a pipe will do. */
static bool file_slurp(const char *path, char **bytes, size_t *size) {
    FILE *file = fopen(path, "re"), *copy = file ? open_memstream(bytes, size) : NULL;
    char chunk[BUFSIZ];
    bool is_read = copy != NULL;
    while (is_read && !feof(file) && ftell(copy) <= INT32_MAX) {
        size_t count = fread(chunk, 1, sizeof chunk, file);
        is_read = !ferror(file) && fwrite(chunk, 1, count, copy) == count;
    }
    if (file)
        fclose(file);
    return copy && fclose(copy) == 0 && is_read;
}

static CUresult add_input(const Jit *jit, ptxvm_image *image, Input input) {
    if (input.bytes)
        return report_image(jit, ptxvm_image_add(image, input.name, input.bytes, input.size));
    char *bytes = NULL;
    CUresult result = CUDA_ERROR_FILE_NOT_FOUND;
    if (file_slurp(input.name, &bytes, &input.size))
        result = report_image(jit, ptxvm_image_add(image, input.name, bytes, input.size));
    free(bytes);
    return result;
}

static CUresult check_header(const Jit *jit, const ptxvm_text *text) {
    if (!text->version && !strstr(text->text, ".version"))
        return CUDA_ERROR_INVALID_IMAGE;
    if (text->target <= DEVICE_TARGET || text->version > DRIVER_PTX_VERSION)
        return CUDA_SUCCESS;
    char message[BUFSIZ];
    snprintf(message, sizeof message, "%s is for sm_%u, which is later than an H100: compile it with -arch=sm_90",
             text->name, text->target);
    return fail(jit, CUDA_ERROR_INVALID_PTX, message);
}

CUresult jit_read(const Jit *jit, Input input, ptxvm_image **image) {
    *image = ptxvm_image_create();
    if (!*image)
        return CUDA_ERROR_OUT_OF_MEMORY;
    CUDA_TRY(add_input(jit, *image, input));
    for (size_t i = 0; ptxvm_image_text(*image, i); i++)
        CUDA_TRY(check_header(jit, ptxvm_image_text(*image, i)));
    return CUDA_SUCCESS;
}

static CUresult load_image(const Jit *jit, ptxvm_image *image, ptxvm_device *device, ptxvm_module **loaded) {
    const ptxvm_text *text = ptxvm_image_text(image, 0);
    if (!text || ptxvm_image_text(image, 1))
        return fail(jit, CUDA_ERROR_INVALID_IMAGE, "the file does not hold exactly one module");
    dump_text(text);
    CUDA_TRY(jit_report(jit, text, ptxvm_module_load(device, text->name, text->text, text->size, loaded)));
    CUresult result = jit_report(jit, text, ptxvm_module_check_whole(*loaded));
    if (result == CUDA_SUCCESS)
        return replace_kernels(device, loaded);
    ptxvm_module_unload(*loaded);
    return result;
}

CUresult jit_load(const Jit *jit, Input input, ptxvm_device *device, ptxvm_module **loaded) {
    ptxvm_image *image = NULL;
    CUresult result = jit_read(jit, input, &image);
    if (result == CUDA_SUCCESS)
        result = load_image(jit, image, device, loaded);
    ptxvm_image_destroy(image);
    jit_finish(jit);
    return result;
}
