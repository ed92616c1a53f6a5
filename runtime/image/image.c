/* Tells the formats apart, and says what to change when there is no PTX. */
#include "runtime/image/image.h"

#include <ar.h>
#include <elf.h>
#include <stdlib.h>

#define WRAPPER_MAGIC "\xb1\x43\x62\x46"
#define LTO_IR_MAGIC "\xed\x43\x4e\x7f"
#define BITCODE_MAGIC "BC\xc0\xde"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define PTX_FLAG "-gencode arch=compute_90,code=compute_90"

enum { WRAPPER_OF_LINKED_CODE = 2 };

/* What nvcc's output registers. The device linker keeps no PTX, but its wrapper lists the fat binaries that it read. */
typedef struct Wrapper {
    uint32_t magic, version;
    const char *fat_binary;
    const char *const *prelinked;
} Wrapper;

ptxvm_image *ptxvm_image_create(void) {
    return calloc(1, sizeof(ptxvm_image));
}

void ptxvm_image_destroy(ptxvm_image *image) {
    if (!image)
        return;
    texts_release(&image->added);
    texts_release(&image->made);
    free(image);
}

ptxvm_error *harvest_reserve(Harvest *harvest, uint64_t size, char **text) {
    if (size >= LARGEST_PTX - harvest->unpacked)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s is too large: its PTX must be under 2 GB", harvest->name);
    harvest->unpacked += size;
    *text = malloc(size + 1);
    if (!*text)
        return error_out_of_host_memory();
    (*text)[size] = '\0';
    return NULL;
}

static ptxvm_error *read_wrapper(Harvest *harvest, const Wrapper *wrapper) {
    if (!wrapper->fat_binary)
        return harvest_damaged(harvest, "its wrapper holds no fat binary");
    ptxvm_error *error = fat_binary_read(harvest, harvest->whole, &(Bytes){wrapper->fat_binary, PTXVM_SIZE_UNKNOWN});
    if (wrapper->version == WRAPPER_OF_LINKED_CODE && wrapper->prelinked && !harvest->unpacked)
        for (const char *const *part = wrapper->prelinked; *part && !error; part++)
            error = fat_binary_read(harvest, &harvest->parts, &(Bytes){*part, PTXVM_SIZE_UNKNOWN});
    return error;
}

static ptxvm_error *read_text(Texts *texts, const char *name, Bytes bytes) {
    size_t start = bytes_start_with(bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    size_t size = bytes.size == PTXVM_SIZE_UNKNOWN ? strlen(bytes.at) : bytes.size;
    while (size > start && !bytes.at[size - 1])
        size--;
    size -= start;
    char *text = calloc(size + 1, 1);
    if (text && size)
        memcpy(text, bytes.at + start, size);
    return name ? texts_adopt(texts, name, text, size) : texts_adopt_unnamed(texts, (Bytes){0}, text, size);
}

static ptxvm_error *read_bytes(Harvest *harvest, const char *name, Bytes bytes) {
    bool is_sized = bytes.size != PTXVM_SIZE_UNKNOWN;
    if (bytes_start_with(bytes, FAT_BINARY_MAGIC))
        return fat_binary_read(harvest, harvest->whole, &bytes);
    if (!is_sized && bytes_start_with(bytes, WRAPPER_MAGIC))
        return read_wrapper(harvest, (const Wrapper *)bytes.at);
    if (!is_sized && bytes_start_with(bytes, ELFMAG))
        return cubin_read_unsized(harvest, bytes.at);
    if (is_sized && (bytes_start_with(bytes, ELFMAG) || bytes_start_with(bytes, ARMAG)))
        return host_file_read(harvest, bytes);
    harvest->has_lto_ir = bytes_start_with(bytes, LTO_IR_MAGIC) || bytes_start_with(bytes, BITCODE_MAGIC);
    return harvest->has_lto_ir ? NULL : read_text(harvest->whole, name, bytes);
}

static ptxvm_error *link_parts(Harvest *harvest) {
    Texts *parts = &harvest->parts;
    if (parts->count > 1)
        return texts_add_linked(harvest->whole, NULL, (const ptxvm_text *const *)parts->items, parts->count, false);
    ptxvm_text *only = parts->items[0];
    char *text = (char *)only->text;
    only->text = NULL;
    return texts_adopt(harvest->whole, only->name, text, only->size);
}

static ptxvm_error *explain_nothing(const Harvest *harvest) {
    if (harvest->later_target)
        return error_new(PTXVM_UNSUPPORTED, "%s has PTX only for sm_%u, which is later than an H100: add " PTX_FLAG,
                         harvest->name, harvest->later_target);
    if (harvest->has_lto_ir)
        return error_new(PTXVM_UNSUPPORTED,
                         "%s has LTO IR but no PTX, and only PTX can run: leave out -dlto, or add " PTX_FLAG,
                         harvest->name);
    if (harvest->has_machine_code)
        return error_new(PTXVM_UNSUPPORTED, "%s has machine code only, and only PTX can run: add " PTX_FLAG,
                         harvest->name);
    if (harvest->has_cubin)
        return error_new(PTXVM_UNSUPPORTED,
                         "%s has machine code only, and only PTX can run: use -ptx in place of -cubin, or add "
                         "-lineinfo, which keeps the PTX in a cubin",
                         harvest->name);
    return harvest->has_device_runtime ? NULL : error_new(PTXVM_NOT_FOUND, "%s holds no device code", harvest->name);
}

ptxvm_error *ptxvm_image_add(ptxvm_image *image, const char *name, const void *bytes, size_t size) {
    size_t count = image->added.count;
    Harvest harvest = {name ? name : "the module", &image->added};
    ptxvm_error *error = read_bytes(&harvest, name, (Bytes){bytes, size});
    if (!error && harvest.parts.count)
        error = link_parts(&harvest);
    if (!error && image->added.count == count)
        error = explain_nothing(&harvest);
    texts_release(&harvest.parts);
    if (error)
        texts_truncate(&image->added, count);
    return error;
}

const ptxvm_text *ptxvm_image_text(const ptxvm_image *image, size_t index) {
    return index < image->added.count ? image->added.items[index] : NULL;
}

static ptxvm_error *hand_out(ptxvm_image *image, ptxvm_error *error, const ptxvm_text **made) {
    *made = error ? NULL : image->made.items[image->made.count - 1];
    return error;
}

ptxvm_error *ptxvm_image_link(ptxvm_image *image, const char *name, const ptxvm_text **linked) {
    *linked = NULL;
    if (!image->added.count)
        return error_new(PTXVM_INVALID_ARGUMENT, "there is nothing to link");
    const ptxvm_text *const *parts = (const ptxvm_text *const *)image->added.items;
    return hand_out(image, texts_add_linked(&image->made, name, parts, image->added.count, false), linked);
}

ptxvm_error *ptxvm_image_replace(ptxvm_image *image, const ptxvm_text *program, const ptxvm_text *replacement,
                                 const ptxvm_text **replaced) {
    const ptxvm_text *layers[] = {program, replacement};
    return hand_out(image, texts_add_linked(&image->made, NULL, layers, 2, true), replaced);
}
