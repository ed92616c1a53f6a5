/* A fat binary is a header and then entries, each a header and one build of the same source. */
#include "runtime/image/image.h"

#include <limits.h>
#include <lz4.h>
#include <stdlib.h>
#include <zstd.h>

typedef struct Header {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} Header;

enum { KIND_PTX = 1, KIND_LTO_IR = 8 };
enum { FLAG_ZLIB = 0x1000, FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_ARCHITECTURE_SPECIFIC = 0x100000 };

typedef struct EntryHeader {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t packed_size, options_offset;
    uint16_t minor, major;
    uint32_t target;
    uint32_t name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
} EntryHeader;

typedef struct Entry {
    EntryHeader header;
    Bytes name, payload;
} Entry;

static bool entry_take(Bytes *rest, Entry *entry) {
    EntryHeader *header = &entry->header;
    if (rest->size < sizeof *header)
        return false;
    memcpy(header, rest->at, sizeof *header);
    if (header->header_size < sizeof *header || header->header_size > rest->size ||
        header->padded_size > rest->size - header->header_size || header->packed_size > header->padded_size)
        return false;
    bool has_name = (uint64_t)header->name_offset + header->name_size <= header->header_size;
    entry->name = has_name ? (Bytes){rest->at + header->name_offset, header->name_size} : (Bytes){0};
    entry->payload = (Bytes){rest->at + header->header_size, header->padded_size};
    *rest = (Bytes){entry->payload.at + header->padded_size, rest->size - header->header_size - header->padded_size};
    return true;
}

/* PTX for a later GPU comes last, as it serves only to recognise the device runtime. */
static uint64_t merit_of(const Entry *entry) {
    if (entry->header.kind != KIND_PTX)
        return 0;
    if (entry->header.target > DEVICE_TARGET)
        return 1;
    return 2 + 2 * (uint64_t)entry->header.target + ((entry->header.flags & FLAG_ARCHITECTURE_SPECIFIC) != 0);
}

static bool unpack_into(const Entry *entry, char *text, size_t size) {
    const char *packed = entry->payload.at;
    uint32_t packed_size = entry->header.packed_size;
    if (entry->header.flags & FLAG_ZSTD)
        return ZSTD_decompress(text, size, packed, packed_size) == size;
    if (entry->header.flags & FLAG_LZ4)
        return packed_size <= INT_MAX && LZ4_decompress_safe(packed, text, (int)packed_size, (int)size) == (int)size;
    memcpy(text, packed, size);
    return true;
}

static ptxvm_error *unpack(Harvest *harvest, const Entry *entry, char **text) {
    if (entry->header.flags & FLAG_ZLIB)
        return error_new(PTXVM_UNSUPPORTED, "%s is packed as ptxvm cannot read: compile it with --no-compress",
                         harvest->name);
    uint64_t size = entry->header.flags & (FLAG_ZSTD | FLAG_LZ4) ? entry->header.unpacked_size : entry->payload.size;
    ptxvm_error *error = harvest_reserve(harvest, size, text);
    if (!*text)
        return error;
    return unpack_into(entry, *text, size) ? NULL : harvest_damaged(harvest, "its PTX does not decompress");
}

/* Programs declare this function; only libcudadevrt defines it. */
static bool is_device_runtime(const char *text) {
    const char *name = strstr(text, " cudaGetParameterBufferV2(");
    const char *line = name ? memrchr(text, '\n', (size_t)(name - text)) : NULL;
    return line && strncmp(line + 1, ".visible", strlen(".visible")) == 0;
}

static ptxvm_error *harvest_entry(Harvest *harvest, Texts *into, const Entry *entry) {
    char *text = NULL;
    ptxvm_error *error = unpack(harvest, entry, &text);
    if (!error && text) {
        if (is_device_runtime(text))
            harvest->has_device_runtime = true;
        else if (entry->header.target > DEVICE_TARGET)
            harvest->later_target = entry->header.target;
        else
            return texts_adopt_unnamed(into, entry->name, text, strlen(text));
    }
    free(text);
    return error;
}

ptxvm_error *fat_binary_read(Harvest *harvest, Texts *into, Bytes *bytes) {
    Header header;
    if (bytes->size < sizeof header || !bytes_start_with(*bytes, FAT_BINARY_MAGIC))
        return harvest_damaged(harvest, "a fat binary has no header");
    memcpy(&header, bytes->at, sizeof header);
    if (header.header_size < sizeof header || header.header_size > bytes->size ||
        header.size > bytes->size - header.header_size)
        return harvest_damaged(harvest, "a fat binary is cut short");
    Bytes entries = {bytes->at + header.header_size, header.size};
    *bytes = (Bytes){entries.at + entries.size, bytes->size - header.header_size - header.size};

    Entry best = {0}, entry;
    bool has_lto_ir = false, has_entries = entries.size > 0;
    while (entries.size) {
        if (!entry_take(&entries, &entry))
            return harvest_damaged(harvest, "an entry does not fit in its fat binary");
        has_lto_ir |= entry.header.kind == KIND_LTO_IR;
        if (merit_of(&entry) > merit_of(&best))
            best = entry;
    }
    if (merit_of(&best))
        return harvest_entry(harvest, into, &best);
    harvest->has_lto_ir |= has_lto_ir;
    harvest->has_machine_code |= has_entries && !has_lto_ir;
    return NULL;
}
