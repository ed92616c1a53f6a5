/* memory.h: a device's global memory, as a table of allocations.
 * - Addresses only rise and leave a gap after each allocation, so a stray or stale pointer finds nothing.
 * - Any thread may call anything. A thread that keeps Regions is a MemoryReader: the host memory behind a freed
 *   allocation stays in place until every reader has caught up. */
#pragma once

#include "vm/memory/address.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum Origin { ORIGIN_HOST, ORIGIN_MODULE, ORIGIN_HEAP, ORIGIN_COUNT } Origin;

enum { ALLOCATION_NAME_SIZE = 64 };

typedef struct Allocation {
    Region region;
    Origin origin;
    uint64_t freed_at; /* the generation that freeing it began, or 0 while it lives */
    char name[ALLOCATION_NAME_SIZE];
} Allocation;

typedef struct MemoryReader {
    struct MemoryReader *next;
    _Atomic uint64_t generation;
} MemoryReader;

typedef struct Memory {
    pthread_rwlock_t lock;
    Allocation *table; /* by address, with some freed ones, so that a fault can name them */
    size_t count, capacity, freed_count;
    struct Retired *retired;
    MemoryReader *readers;
    uint64_t next_address, size, heap_size;
    uint64_t used[ORIGIN_COUNT];
    _Atomic uint64_t generation; /* rises with each free */
} Memory;

void memory_init(Memory *memory, uint64_t size, uint64_t heap_size);
void memory_destroy(Memory *memory);

/* The region is empty if there is no room. `name` may be NULL. */
Region memory_alloc(Memory *memory, uint64_t size, Origin origin, const char *name);
Region memory_alloc_aligned(Memory *memory, uint64_t size, uint32_t align, Origin origin, const char *name);
/* False unless a live allocation of that origin starts at the address. */
bool memory_free(Memory *memory, uint64_t address, Origin origin);
uint64_t memory_used(Memory *memory);

/* The live allocation that holds an address, or an empty region. */
Region memory_find(Memory *memory, uint64_t address);
/* The allocation, live or freed, closest to an address; false if there is none. */
bool memory_nearest(Memory *memory, uint64_t address, Allocation *nearest);
/* Each copies all the bytes if one allocation holds them, and else none. */
bool memory_read(Memory *memory, void *to, uint64_t from, size_t size);
bool memory_write(Memory *memory, uint64_t to, const void *from, size_t size);

/* The table and the device heap's bytes, as one block from malloc; NULL if the host has no memory. */
typedef struct HeapImage HeapImage;
HeapImage *memory_save_heap(Memory *memory, size_t *size);
/* Undoes each malloc, free and write to the heap since. Nothing else may have been allocated or freed meanwhile, and
 * readers must forget their Regions. False, with nothing changed, if the host has no memory. */
bool memory_restore_heap(Memory *memory, const HeapImage *image);

void memory_add_reader(Memory *memory, MemoryReader *reader);
void memory_remove_reader(Memory *memory, MemoryReader *reader);

/* True if something was freed since the last call, and the reader must forget its Regions before it uses any. */
static inline bool memory_catch_up(Memory *memory, MemoryReader *reader) {
    uint64_t now = atomic_load(&memory->generation);
    if (now == atomic_load_explicit(&reader->generation, memory_order_relaxed))
        return false;
    atomic_store(&reader->generation, now);
    return true;
}
