/* The lives of a family, of its entries and of its readers. */
#include "vm/memory/family.h"

#include <stdlib.h>

enum { GRAIN = 16, FREED_TO_REMEMBER = 4096, HEAP_FREES_PER_RELEASE = 64 };

/* Host memory that waits for the readers. The record is a block of its own, as a late store may still hit the bytes. */
typedef struct Retired {
    struct Retired *next;
    Backing backing;
    uint64_t freed_at;
} Retired;

uint64_t allocation_charge(const Allocation *allocation) {
    if (allocation->residence != RESIDENCE_DEVICE || allocation->is_borrowed)
        return 0;
    return round_up(allocation->region.size ? allocation->region.size : 1, GRAIN);
}

Entry *entry_create(const Allocation *allocation, uint32_t align) {
    Entry *entry = malloc(sizeof *entry);
    if (!entry)
        return NULL;
    *entry = (Entry){.allocation = *allocation};
    Region *region = &entry->allocation.region;
    if (allocation->is_borrowed || allocation->freed_at)
        return entry;
    if (region->base || allocation->residence == RESIDENCE_DEVICE) {
        uint64_t skew = region->base % HOST_ALIGNMENT; /* what is aligned for a kernel is aligned for the host */
        entry->backing = backing_create(region->size + skew, HOST_ALIGNMENT);
        region->host = entry->backing.bytes ? entry->backing.bytes + skew : NULL;
    } else { /* the host's address will be its number, so the gap after it must be real */
        uint32_t gap = region->size >= HOST_PAGE ? HOST_PAGE : HOST_GAP;
        entry->backing = backing_create(region->size + gap, align > gap ? align : gap);
        region->host = entry->backing.bytes;
    }
    if (region->host)
        return entry;
    free(entry);
    return NULL;
}

void entry_destroy(Entry *entry) {
    backing_destroy(entry->backing);
    free(entry);
}

static void forget(Family *family, Entry *entry) {
    TAILQ_REMOVE(&family->freed, entry, link);
    family->freed_count--;
    table_remove(&family->table, entry);
    free(entry);
}

static void remember(Family *family, Entry *entry) {
    if (family->freed_count == FREED_TO_REMEMBER)
        forget(family, TAILQ_FIRST(&family->freed));
    TAILQ_INSERT_TAIL(&family->freed, entry, link);
    family->freed_count++;
}

void family_add(Family *family, Entry *entry) {
    for (Entry *old; (old = table_from(family->table, entry_base(entry))) && entry_base(old) < entry_end(entry);)
        forget(family, old);
    table_insert(&family->table, entry);
    const Allocation *allocation = &entry->allocation;
    if (allocation->freed_at)
        remember(family, entry);
    else
        family->members[allocation->device]->used[allocation->origin] += allocation_charge(allocation);
}

void family_release_retired(Family *family) {
    uint64_t oldest = UINT64_MAX;
    for (MemoryReader *reader = family->readers; reader; reader = reader->next) {
        uint64_t generation = atomic_load(&reader->generation);
        oldest = generation < oldest ? generation : oldest;
    }
    Retired **link = &family->retired;
    while (*link && (*link)->freed_at > oldest)
        link = &(*link)->next;
    for (Retired *retired = *link, *next = NULL; retired; retired = next) {
        next = retired->next;
        backing_destroy(retired->backing);
        free(retired);
    }
    *link = NULL;
}

/* Makes an entry a freed one, with its bytes waiting for the readers. */
static void mark_freed(Family *family, Entry *entry) {
    Allocation *allocation = &entry->allocation;
    allocation->freed_at = atomic_fetch_add(&family->generation, 1) + 1;
    allocation->region.host = NULL;
    family->members[allocation->device]->used[allocation->origin] -= allocation_charge(allocation);
    Retired *retired = entry->backing.bytes ? malloc(sizeof *retired) : NULL;
    if (retired) { /* with no memory even for this, the bytes are never given back */
        *retired = (Retired){family->retired, entry->backing, allocation->freed_at};
        family->retired = retired;
    }
    entry->backing = (Backing){0};
    remember(family, entry);
}

void family_retire(Family *family, Entry *entry) {
    mark_freed(family, entry);
    if (entry->allocation.origin != ORIGIN_HEAP || entry->allocation.freed_at % HEAP_FREES_PER_RELEASE == 0)
        family_release_retired(family);
}

void family_drop(Family *family, uint8_t device, bool only_heap) {
    uint64_t address = 0;
    for (Entry *entry; (entry = table_from(family->table, address));) {
        address = entry_end(entry);
        if (entry->allocation.device != device || (only_heap && entry->allocation.origin != ORIGIN_HEAP))
            continue;
        if (!entry->allocation.freed_at)
            mark_freed(family, entry);
        forget(family, entry);
    }
    family_release_retired(family);
}

void memory_init(Memory *memory, uint64_t size, uint64_t heap_size) {
    *memory = (Memory){.size = size, .heap_size = heap_size};
}

static Family *family_create(void) {
    Family *family = malloc(sizeof *family);
    if (!family)
        return NULL;
    *family = (Family){.next_address = GLOBAL_BASE, .next_heap_address = HEAP_BASE};
    pthread_rwlock_init(&family->lock, NULL);
    TAILQ_INIT(&family->freed);
    return family;
}

bool memory_join(Memory *memory, Memory *sibling) {
    Family *family = sibling ? sibling->family : family_create();
    if (!family)
        return false;
    pthread_rwlock_wrlock(&family->lock);
    for (unsigned device = 0; device < MAX_DEVICES && !memory->family; device++) {
        if (family->members[device])
            continue;
        family->members[device] = memory;
        memory->family = family;
        memory->generation = &family->generation;
        memory->device = (uint8_t)device;
    }
    pthread_rwlock_unlock(&family->lock);
    return memory->family != NULL;
}

/* Takes a device out, so that the next to get its number inherits nothing. True if it was the last. */
static bool leave(Family *family, uint8_t device) {
    uint64_t others = ~(UINT64_C(1) << device);
    family_drop(family, device, false);
    family->members[device] = NULL;
    EACH_ENTRY_FROM (entry, family, 0)
        entry->ruled &= others;
    bool is_last = true;
    for (unsigned i = 0; i < MAX_DEVICES; i++) {
        if (family->members[i]) {
            family->members[i]->peers &= others;
            is_last = false;
        }
    }
    return is_last;
}

void memory_destroy(Memory *memory) {
    Family *family = memory->family;
    if (!family)
        return;
    pthread_rwlock_wrlock(&family->lock);
    bool is_last = leave(family, memory->device);
    pthread_rwlock_unlock(&family->lock);
    if (is_last) {
        pthread_rwlock_destroy(&family->lock);
        free(family);
    }
}

uint32_t memory_device_count(Memory *memory) {
    uint32_t count = MAX_DEVICES;
    pthread_rwlock_rdlock(&memory->family->lock);
    while (!memory->family->members[count - 1])
        count--;
    pthread_rwlock_unlock(&memory->family->lock);
    return count;
}

void memory_freeze(Memory *memory) {
    pthread_rwlock_rdlock(&memory->family->lock);
}

void memory_thaw(Memory *memory, bool is_in_child) {
    if (is_in_child) /* the other threads that held it are gone */
        pthread_rwlock_init(&memory->family->lock, NULL);
    else
        pthread_rwlock_unlock(&memory->family->lock);
}

void memory_add_reader(Memory *memory, MemoryReader *reader) {
    Family *family = memory->family;
    pthread_rwlock_wrlock(&family->lock);
    reader->next = family->readers;
    family->readers = reader;
    pthread_rwlock_unlock(&family->lock);
}

void memory_remove_reader(Memory *memory, MemoryReader *reader) {
    Family *family = memory->family;
    pthread_rwlock_wrlock(&family->lock);
    MemoryReader **link = &family->readers;
    while (*link != reader)
        link = &(*link)->next;
    *link = reader->next;
    family_release_retired(family);
    pthread_rwlock_unlock(&family->lock);
}
