#include "vm/memory/backing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MAPPED_SIZE = 1 << 20 };

Backing backing_create(uint64_t size, uint32_t align) {
    if (size < MAPPED_SIZE) {
        char *bytes = aligned_alloc(align, round_up(size + 1, align));
        return (Backing){bytes ? memset(bytes, 0, size) : NULL, size};
    }
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return (Backing){0};
    madvise(pages, size, MADV_HUGEPAGE);
    return (Backing){pages, size};
}

void backing_destroy(Backing backing) {
    if (backing.size >= MAPPED_SIZE)
        munmap(backing.bytes, backing.size);
    else
        free(backing.bytes);
}
