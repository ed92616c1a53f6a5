/* ptxvm_image.h: gets the PTX out of what compilers write, and links it.
 *
 * Create an image, add files to it, and give its texts, or the one text that they link to, to ptxvm_module_load.
 * - A file is PTX, a fat binary (plain, LZ4 or zstd), or an ELF object, archive, executable or shared library that
 *   holds fat binaries. Of a fat binary's entries the newest PTX that an H100 runs is taken. A cubin
 *   will do if it has line information, as it then keeps its PTX.
 * - Linked PTX is text too: its units one after another, each under a line `//ptxvm:unit NAME`. It can be stored,
 *   loaded and linked again like any other.
 * - An image needs no device, belongs to one thread at a time, and owns all that it hands out.
 */
#ifndef PTXVM_IMAGE_H
#define PTXVM_IMAGE_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ptxvm_image ptxvm_image;

/* What ptxvm_module_load takes. */
typedef struct ptxvm_text {
    const char *name;
    const char *text; /* with a NUL after it */
    size_t size;
    uint32_t version, target; /* the highest that it declares: 87 for PTX 8.7, 90 for sm_90; or 0 */
} ptxvm_text;

/* The size of bytes that are trusted to say where they end, as those given to the CUDA driver are. Only these may be
 * the wrapper that nvcc registers, which holds pointers. */
#define PTXVM_SIZE_UNKNOWN SIZE_MAX

/* NULL if the host has no memory. */
PTXVM_API ptxvm_image *ptxvm_image_create(void);
PTXVM_API void ptxvm_image_destroy(ptxvm_image *image);

/* Copies out a text for each module in the bytes. What was compiled with -rdc=true is linked into one, less NVIDIA's
 * device runtime, whose calls ptxvm serves itself. Bytes of no known format count as PTX. `name` may be NULL.
 * PTXVM_UNSUPPORTED: there is only machine code, or PTX for a later GPU; the message gives the flag to change.
 * PTXVM_NOT_FOUND: a host file with no device code.
 * PTXVM_INVALID_ARGUMENT: a damaged file. After any error the image is as it was. */
PTXVM_API ptxvm_error *ptxvm_image_add(ptxvm_image *image, const char *name, const void *bytes, size_t size);

/* In the order of adding; NULL past the last. */
PTXVM_API const ptxvm_text *ptxvm_image_text(const ptxvm_image *image, size_t index);

/* All its texts as one. Names are resolved, and duplicates reported, when that is loaded or checked. */
PTXVM_API ptxvm_error *ptxvm_image_link(ptxvm_image *image, const char *name, const ptxvm_text **linked);

/* `program`, with the kernels of `replacement` standing in for its own of the same name. They use the program's
 * variables of the same name, and their own functions. */
PTXVM_API ptxvm_error *ptxvm_image_replace(ptxvm_image *image, const ptxvm_text *program, const ptxvm_text *replacement,
                                           const ptxvm_text **replaced);

/* Finds the mistakes that ptxvm_module_load would. With `is_whole`, so is a name that kernels use and nothing defines;
 * a loaded module leaves that to the launch that reaches it. */
PTXVM_API ptxvm_error *ptxvm_text_check(const ptxvm_text *text, bool is_whole);

/* The same check of a loaded module's names. */
PTXVM_API ptxvm_error *ptxvm_module_check_whole(const ptxvm_module *module);

/* The text from which a module can be loaded again. It lives as long as the module. */
PTXVM_API const ptxvm_text *ptxvm_module_text(const ptxvm_module *module);

#ifdef __cplusplus
}
#endif
#endif
