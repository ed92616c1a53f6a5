/* table.h: allocations in the order of their addresses, as a treap.
 * - No two entries overlap, where an empty one counts as one byte.
 * - Nothing here allocates, so nothing fails. The shape depends on the addresses alone. */
#pragma once

#include "vm/memory/backing.h"
#include "vm/memory/memory.h"

#include <sys/queue.h>

typedef struct Entry {
    struct Entry *lower, *higher;
    Allocation allocation;
    Backing backing;                    /* empty where the bytes are borrowed, or freed */
    uint64_t ruled, readable, writable; /* a bit for each device that has a permit of its own, and what that says */
    TAILQ_ENTRY(Entry) link;            /* among the freed */
} Entry;

static inline uint64_t entry_base(const Entry *entry) {
    return entry->allocation.region.base;
}

static inline uint64_t entry_end(const Entry *entry) {
    return entry_base(entry) + (entry->allocation.region.size ? entry->allocation.region.size : 1);
}

void table_insert(Entry **root, Entry *entry);
void table_remove(Entry **root, const Entry *entry);
/* The last entry that starts at or below an address, or NULL. */
Entry *table_at_or_below(Entry *root, uint64_t address);
/* The first entry that ends above an address, or NULL. */
Entry *table_from(Entry *root, uint64_t address);
