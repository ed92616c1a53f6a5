/* store.h: the memory that a worker's blocks live in: registers, paths, shared and local memory.
 * - It is handed out in order and taken back all at once. Chunks are kept, so the same requests after a rewind get the
 *   same addresses, and a copy of the used bytes is a complete checkpoint.
 * - With no memory left, store_alloc jumps to `exhausted`. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

typedef struct StoreChunk {
    struct StoreChunk *next;
    size_t size, used;
    _Alignas(64) char bytes[];
} StoreChunk;

typedef struct Store {
    StoreChunk *first, *current; /* the chunks after `current` are unused */
    jmp_buf exhausted;
} Store;

/* Aligned to a cache line, and not cleared. */
void *store_alloc(Store *store, size_t size);
/* The bytes that store_save writes. */
size_t store_image_size(const Store *store);
void store_save(const Store *store, char *image);
/* Returns to an image, which spoils those that were saved after it. */
void store_restore(Store *store, const char *image);
/* Takes everything back, and keeps about `bytes_to_keep` for next time. */
void store_reset(Store *store, size_t bytes_to_keep);
