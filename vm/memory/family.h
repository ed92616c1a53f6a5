/* family.h: what the devices that share addresses have in common. Only vm/memory sees it.
 * - The lock also guards each member's `peers` and `used`, and is held for writing in the calls below.
 * - The table keeps the latest freed allocations too, so that a fault can name them, until a new one needs the place.
 */
#pragma once

#include "vm/memory/table.h"

typedef struct Family {
    pthread_rwlock_t lock;
    Entry *table;
    TAILQ_HEAD(, Entry) freed; /* the oldest first */
    size_t freed_count;
    struct Retired *retired; /* the newest first */
    MemoryReader *readers;
    uint64_t next_address, next_heap_address;
    Memory *members[MAX_DEVICES];
    _Atomic uint64_t generation;
} Family;

#define EACH_ENTRY_FROM(entry, family, address)                      \
    for (Entry *entry = table_from((family)->table, address); entry; \
         entry = table_from((family)->table, entry_end(entry)))

/* How much of its device's memory a live allocation takes. */
uint64_t allocation_charge(const Allocation *allocation);

/* An entry from malloc, with bytes if the allocation is live and has none; NULL if the host has no memory. */
Entry *entry_create(const Allocation *allocation, uint32_t align);
/* For one that is in no table. */
void entry_destroy(Entry *entry);

/* What a device's kernels may do; or the host, for NULL. */
Permit entry_permit(const Entry *entry, const Memory *asker);
/* Nothing live may overlap the entry. */
void family_add(Family *family, Entry *entry);
/* Frees a live entry. */
void family_retire(Family *family, Entry *entry);
/* Frees and forgets a device's allocations: all, or only its heap's. */
void family_drop(Family *family, uint8_t device, bool only_heap);
/* Gives the host what no reader can still be using. */
void family_release_retired(Family *family);
