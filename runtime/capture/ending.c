/* What is added to a capture after it was taken: how its launch ended, and why it may not replay. */
#include "runtime/capture/capture.h"

#include <sys/param.h>
#include <zlib.h>

static uint64_t region_digest(ptxvm_device *device, const ptxvm_region *region) {
    unsigned char chunk[1 << 15];
    uLong digest = crc32(0, NULL, 0);
    for (uint64_t at = 0; at < region->size; at += sizeof chunk) {
        size_t size = MIN(sizeof chunk, region->size - at);
        if (!memory_read(&device->machine.memory, chunk, region->address + at, size))
            return DIGEST_OF_FREED;
        digest = crc32(digest, chunk, size);
    }
    return digest;
}

ptxvm_error *ptxvm_capture_conclude(ptxvm_capture *capture, ptxvm_device *device, const ptxvm_error *fault) {
    if (capture->index.info.has_ended || (fault && !fault->fault))
        return error_new(PTXVM_INVALID_ARGUMENT, "a capture is concluded once, with a fault or with no error");
    Writer *writer = &capture->sections;
    size_t size = writer->size;
    section_open(writer, fault ? "fail" : "done");
    if (fault) {
        write_text(writer, ptxvm_fault_kind_name(fault->fault->kind));
        write_text(writer, fault->message);
    } else {
        VEC_EACH (stored, capture->index.regions)
            write_number(writer, stored->is_freed ? DIGEST_OF_FREED : region_digest(device, &stored->shown));
    }
    section_close(writer);
    return capture_commit(capture, size);
}

void write_caveat(Writer *writer, const char *reason) {
    section_open(writer, "warn");
    write_text(writer, reason);
    section_close(writer);
}

ptxvm_error *ptxvm_capture_mark(ptxvm_capture *capture, const char *reason) {
    size_t size = capture->sections.size;
    write_caveat(&capture->sections, reason);
    return capture_commit(capture, size);
}

bool ptxvm_capture_agrees(const ptxvm_capture *capture, ptxvm_device *device, const ptxvm_region *region) {
    return capture->index.info.has_ended && ((const Stored *)region)->digest == region_digest(device, region);
}
