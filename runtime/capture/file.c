/* A capture's file: the magic number, the version, and the sections in one zstd frame with a checksum. */
#include "runtime/capture/capture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

enum { VERSION = 1, COMPRESSION_LEVEL = 1, CHUNK_SIZE = 1 << 15 };

typedef struct Header {
    char magic[sizeof PTXVM_CAPTURE_MAGIC - 1];
    uint64_t version;
} Header;

/* These leave the cause of a failure in errno. */
static bool write_frame(FILE *file, ZSTD_CCtx *context, const Writer *sections) {
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_inBuffer in = {sections->bytes, sections->size};
    for (size_t left = 1; left;) {
        char chunk[CHUNK_SIZE];
        ZSTD_outBuffer out = {chunk, sizeof chunk};
        left = ZSTD_compressStream2(context, &out, &in, ZSTD_e_end);
        errno = ENOMEM;
        if (ZSTD_isError(left) || fwrite(chunk, 1, out.pos, file) != out.pos)
            return false;
    }
    return true;
}

static bool write_file(const char *path, const Writer *sections) {
    FILE *file = fopen(path, "wbxe");
    if (!file)
        return false;
    ZSTD_CCtx *context = ZSTD_createCCtx();
    Header header = {PTXVM_CAPTURE_MAGIC, VERSION};
    bool is_whole = context && fwrite(&header, sizeof header, 1, file) == 1 && write_frame(file, context, sections);
    int cause = errno;
    ZSTD_freeCCtx(context);
    if (fclose(file) != 0)
        return false;
    errno = cause;
    return is_whole;
}

ptxvm_error *ptxvm_capture_save(const ptxvm_capture *capture, const char *path) {
    const char *name = basename(path);
    char *draft = NULL;
    if (asprintf(&draft, "%.*s.ptxvm-%d.part", (int)(name - path), path, (int)gettid()) < 0)
        return error_out_of_host_memory();
    unlink(draft); /* left by a process that was killed */
    ptxvm_error *error = NULL;
    if (!write_file(draft, &capture->sections) || rename(draft, path) != 0) {
        error = error_new(PTXVM_INVALID_ARGUMENT, "cannot write %s: %m", path);
        unlink(draft);
    }
    free(draft);
    return error;
}

static ptxvm_error *check_header(const void *bytes, size_t size) {
    Header header;
    if (size < sizeof header || memcmp(bytes, PTXVM_CAPTURE_MAGIC, sizeof header.magic) != 0)
        return error_new(PTXVM_INVALID_ARGUMENT, "this is not a capture; 'ptxvm exec --capture' makes them");
    memcpy(&header, bytes, sizeof header);
    return header.version == VERSION
               ? NULL
               : error_new(PTXVM_UNSUPPORTED, "the capture has format %" PRIu64 ", and this ptxvm reads format %d",
                           header.version, VERSION);
}

static ptxvm_error *decompress(const char *frame, size_t frame_size, Writer *sections) {
    unsigned long long size = ZSTD_getFrameContentSize(frame, frame_size);
    if (size >= ZSTD_CONTENTSIZE_ERROR || ZSTD_findFrameCompressedSize(frame, frame_size) != frame_size)
        return error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged or cut short");
    bool fits = size / (uint64_t)sysconf(_SC_PAGESIZE) < (uint64_t)sysconf(_SC_PHYS_PAGES) / 2;
    sections->bytes = fits ? malloc(size + 1) : NULL;
    if (!sections->bytes)
        return error_new(PTXVM_OUT_OF_MEMORY, "the host has no room for the capture's %llu bytes", size);
    sections->size = sections->capacity = size;
    size_t result = ZSTD_decompress(sections->bytes, size, frame, frame_size);
    return result == size ? NULL
                          : error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged: %s", ZSTD_getErrorName(result));
}

ptxvm_error *ptxvm_capture_read(const void *bytes, size_t size, ptxvm_capture **capture) {
    *capture = NULL;
    ptxvm_error *error = check_header(bytes, size);
    if (error)
        return error;
    ptxvm_capture *made = calloc(1, sizeof *made);
    if (!made)
        return error_out_of_host_memory();
    error = decompress((const char *)bytes + sizeof(Header), size - sizeof(Header), &made->sections);
    error = error ? error : capture_index(made);
    if (error)
        ptxvm_capture_destroy(made);
    else
        *capture = made;
    return error;
}
