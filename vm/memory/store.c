#include "vm/memory/store.h"

#include <stdlib.h>
#include <string.h>

enum { LINE = 64, CHUNK_SIZE = 256 << 10 };

static void free_chunks(StoreChunk **link) {
    for (StoreChunk *chunk = *link, *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *link = NULL;
}

static void next_chunk(Store *store, size_t size) {
    StoreChunk **link = store->current ? &store->current->next : &store->first;
    if (!*link || (*link)->size < size) {
        size_t room = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        StoreChunk *chunk = aligned_alloc(LINE, sizeof *chunk + room);
        if (!chunk)
            longjmp(store->exhausted, 1);
        *chunk = (StoreChunk){.next = *link, .size = room};
        *link = chunk;
    }
    store->current = *link;
    store->current->used = 0;
}

void *store_alloc(Store *store, size_t size) {
    size = (size + LINE - 1) / LINE * LINE;
    if (!store->current || size > store->current->size - store->current->used)
        next_chunk(store, size);
    store->current->used += size;
    return store->current->bytes + store->current->used - size;
}

static StoreChunk *next_in_use(const Store *store, const StoreChunk *chunk) {
    return chunk == store->current ? NULL : chunk ? chunk->next : store->first;
}

/* An image is the current chunk's address, and then the length and the bytes of each chunk in use. */
size_t store_image_size(const Store *store) {
    size_t size = sizeof store->current;
    for (const StoreChunk *chunk = next_in_use(store, NULL); chunk; chunk = next_in_use(store, chunk))
        size += sizeof chunk->used + chunk->used;
    return size;
}

void store_save(const Store *store, char *image) {
    image = mempcpy(image, (const void *)&store->current, sizeof store->current);
    for (const StoreChunk *chunk = next_in_use(store, NULL); chunk; chunk = next_in_use(store, chunk)) {
        image = mempcpy(image, &chunk->used, sizeof chunk->used);
        image = mempcpy(image, chunk->bytes, chunk->used);
    }
}

void store_restore(Store *store, const char *image) {
    memcpy((void *)&store->current, image, sizeof store->current);
    image += sizeof store->current;
    for (StoreChunk *chunk = next_in_use(store, NULL); chunk; chunk = next_in_use(store, chunk)) {
        memcpy(&chunk->used, image, sizeof chunk->used);
        memcpy(chunk->bytes, image + sizeof chunk->used, chunk->used);
        image += sizeof chunk->used + chunk->used;
    }
}

void store_reset(Store *store, size_t bytes_to_keep) {
    StoreChunk **link = &store->first;
    for (; *link && (*link)->size <= bytes_to_keep; link = &(*link)->next)
        bytes_to_keep -= (*link)->size;
    free_chunks(link);
    store->current = NULL;
}
