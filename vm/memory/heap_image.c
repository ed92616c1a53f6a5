/* The device heap's part of a checkpoint. */
#include "vm/memory/family.h"

#include <stdlib.h>
#include <string.h>

struct HeapImage {
    size_t count;
    uint64_t next_address;
    Allocation blocks[]; /* the live ones, the freed ones from the oldest, and then the bytes of the live ones */
};

static bool is_block_of(const Entry *entry, const Memory *memory) {
    return entry->allocation.origin == ORIGIN_HEAP && entry->allocation.device == memory->device;
}

static void fill_image(const Memory *memory, HeapImage *image) {
    Allocation *block = image->blocks;
    char *bytes = (char *)&image->blocks[image->count];
    EACH_ENTRY_FROM (entry, memory->family, 0) {
        if (is_block_of(entry, memory) && !entry->allocation.freed_at) {
            *block++ = entry->allocation;
            bytes = mempcpy(bytes, entry->allocation.region.host, entry->allocation.region.size);
        }
    }
    for (const Entry *entry = TAILQ_FIRST(&memory->family->freed); entry; entry = TAILQ_NEXT(entry, link))
        if (is_block_of(entry, memory))
            *block++ = entry->allocation;
}

HeapImage *memory_save_heap(Memory *memory, size_t *size) {
    Family *family = memory->family;
    pthread_rwlock_rdlock(&family->lock);
    size_t count = 0;
    EACH_ENTRY_FROM (entry, family, 0)
        count += is_block_of(entry, memory);
    *size = sizeof(HeapImage) + count * sizeof(Allocation) + memory->used[ORIGIN_HEAP];
    HeapImage *image = malloc(*size);
    if (image) {
        *image = (HeapImage){count, family->next_heap_address};
        fill_image(memory, image);
    }
    pthread_rwlock_unlock(&family->lock);
    return image;
}

/* Makes an entry of each block, in a list through `higher`. False if the list stops short. */
static bool unpack(const HeapImage *image, Entry **link) {
    const char *bytes = (const char *)&image->blocks[image->count];
    for (size_t i = 0; i < image->count; i++) {
        Entry *entry = *link = entry_create(&image->blocks[i], HOST_ALIGNMENT);
        if (!entry)
            return false;
        link = &entry->higher;
        const Region *region = &entry->allocation.region;
        if (!entry->allocation.freed_at) {
            memcpy(region->host, bytes, region->size);
            bytes += region->size;
        }
    }
    return true;
}

bool memory_restore_heap(Memory *memory, const HeapImage *image) {
    Family *family = memory->family;
    Entry *list = NULL;
    bool is_whole = unpack(image, &list);
    pthread_rwlock_wrlock(&family->lock);
    if (is_whole) {
        family_drop(family, memory->device, true);
        family->next_heap_address = image->next_address;
    }
    for (Entry *entry = list, *next = NULL; entry; entry = next) {
        next = entry->higher;
        if (is_whole)
            family_add(family, entry);
        else
            entry_destroy(entry);
    }
    pthread_rwlock_unlock(&family->lock);
    return is_whole;
}
