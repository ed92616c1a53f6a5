#include "vm/memory/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HOST_ALIGNMENT = 64,
    MAPPED_SIZE = 1 << 20, /* from this size on, pages are mapped as they are touched */
    DEVICE_ALIGNMENT = 512,
    GAP = 64 << 10,
    HEAP_GAP = 1 << 10,
    HEAP_GRAIN = 16,
    FREED_TO_REMEMBER = 1024,
};

/* Host memory that waits for the readers. The record is a block of its own, as a late store may still hit the bytes. */
typedef struct Retired {
    struct Retired *next;
    Region region;
    uint64_t freed_at;
} Retired;

static uint64_t round_up(uint64_t size, uint64_t grain) {
    return (size + grain - 1) / grain * grain;
}

static char *host_alloc(uint64_t size) {
    if (size >= MAPPED_SIZE) {
        void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (pages == MAP_FAILED)
            return NULL;
        madvise(pages, size, MADV_HUGEPAGE);
        return pages;
    }
    char *bytes = aligned_alloc(HOST_ALIGNMENT, round_up(size + 1, HOST_ALIGNMENT));
    return bytes ? memset(bytes, 0, size) : NULL;
}

static void host_free(Region region) {
    if (region.size >= MAPPED_SIZE)
        munmap(region.host, region.size);
    else
        free(region.host);
}

static void release_retired(Memory *memory) {
    uint64_t oldest = UINT64_MAX;
    for (MemoryReader *reader = memory->readers; reader; reader = reader->next) {
        uint64_t generation = atomic_load(&reader->generation);
        oldest = generation < oldest ? generation : oldest;
    }
    Retired **link = &memory->retired; /* the newest is first */
    while (*link && (*link)->freed_at > oldest)
        link = &(*link)->next;
    for (Retired *retired = *link, *next = NULL; retired; retired = next) {
        next = retired->next;
        host_free(retired->region);
        free(retired);
    }
    *link = NULL;
}

void memory_init(Memory *memory, uint64_t size, uint64_t heap_size) {
    *memory = (Memory){.next_address = GLOBAL_BASE, .size = size, .heap_size = heap_size};
    pthread_rwlock_init(&memory->lock, NULL);
}

void memory_destroy(Memory *memory) {
    release_retired(memory);
    for (size_t i = 0; i < memory->count; i++)
        if (!memory->table[i].freed_at)
            host_free(memory->table[i].region);
    free(memory->table);
    pthread_rwlock_destroy(&memory->lock);
}

static uint64_t total_used(const Memory *memory) {
    return memory->used[ORIGIN_HOST] + memory->used[ORIGIN_MODULE] + memory->used[ORIGIN_HEAP];
}

static uint64_t charge(uint64_t size) {
    return round_up(size ? size : 1, HEAP_GRAIN);
}

static bool make_room(Memory *memory, uint64_t size, Origin origin) {
    uint64_t room =
        origin == ORIGIN_HEAP ? memory->heap_size - memory->used[ORIGIN_HEAP] : memory->size - total_used(memory);
    if (size > room || charge(size) > room || total_used(memory) + charge(size) > memory->size)
        return false;
    if (memory->next_address + size + GAP > 2 * GLOBAL_BASE)
        return false;
    if (memory->count < memory->capacity)
        return true;
    size_t capacity = memory->capacity ? 2 * memory->capacity : 16;
    Allocation *table = realloc(memory->table, capacity * sizeof *table);
    if (table) {
        memory->table = table;
        memory->capacity = capacity;
    }
    return table != NULL;
}

Region memory_alloc(Memory *memory, uint64_t size, Origin origin, const char *name) {
    return memory_alloc_aligned(memory, size, DEVICE_ALIGNMENT, origin, name);
}

Region memory_alloc_aligned(Memory *memory, uint64_t size, uint32_t align, Origin origin, const char *name) {
    Region region = {0};
    pthread_rwlock_wrlock(&memory->lock);
    memory->next_address = round_up(memory->next_address, align);
    char *host = make_room(memory, size, origin) ? host_alloc(size) : NULL;
    if (host) {
        region = (Region){memory->next_address, size, host};
        Allocation *allocation = &memory->table[memory->count++];
        *allocation = (Allocation){.region = region, .origin = origin};
        snprintf(allocation->name, sizeof allocation->name, "%s", name ? name : "");
        memory->next_address += round_up(size, DEVICE_ALIGNMENT) + (origin == ORIGIN_HEAP ? HEAP_GAP : GAP);
        memory->used[origin] += charge(size);
    }
    pthread_rwlock_unlock(&memory->lock);
    return region;
}

/* How many allocations start at or below an address. */
static size_t count_up_to(const Memory *memory, uint64_t address) {
    size_t low = 0, high = memory->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (memory->table[middle].region.base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static Allocation *live_at_or_below(const Memory *memory, uint64_t address) {
    size_t count = count_up_to(memory, address);
    return count && !memory->table[count - 1].freed_at ? &memory->table[count - 1] : NULL;
}

static void forget_old_frees(Memory *memory, uint64_t now) {
    if (memory->freed_count < 2 * (size_t)FREED_TO_REMEMBER + memory->count / 2)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < memory->count; i++) {
        uint64_t freed_at = memory->table[i].freed_at;
        if (!freed_at || now - freed_at < FREED_TO_REMEMBER)
            memory->table[kept++] = memory->table[i];
    }
    memory->freed_count -= memory->count - kept;
    memory->count = kept;
}

static void retire(Memory *memory, Allocation *allocation) {
    uint64_t now = atomic_fetch_add(&memory->generation, 1) + 1;
    allocation->freed_at = now;
    memory->used[allocation->origin] -= charge(allocation->region.size);
    memory->freed_count++;
    Retired *retired = malloc(sizeof *retired);
    if (retired) { /* with no memory even for this, the bytes are never given back */
        *retired = (Retired){memory->retired, allocation->region, now};
        memory->retired = retired;
    }
    allocation->region.host = NULL;
    if (allocation->origin != ORIGIN_HEAP || now % 64 == 0)
        release_retired(memory);
    forget_old_frees(memory, now);
}

bool memory_free(Memory *memory, uint64_t address, Origin origin) {
    pthread_rwlock_wrlock(&memory->lock);
    Allocation *allocation = live_at_or_below(memory, address);
    bool found = allocation && allocation->region.base == address && allocation->origin == origin;
    if (found)
        retire(memory, allocation);
    pthread_rwlock_unlock(&memory->lock);
    return found;
}

uint64_t memory_used(Memory *memory) {
    pthread_rwlock_rdlock(&memory->lock);
    uint64_t used = total_used(memory);
    pthread_rwlock_unlock(&memory->lock);
    return used;
}

Region memory_find(Memory *memory, uint64_t address) {
    pthread_rwlock_rdlock(&memory->lock);
    const Allocation *allocation = live_at_or_below(memory, address);
    Region region = allocation && region_holds(&allocation->region, address, 1) ? allocation->region : (Region){0};
    pthread_rwlock_unlock(&memory->lock);
    return region;
}

bool memory_nearest(Memory *memory, uint64_t address, Allocation *nearest) {
    pthread_rwlock_rdlock(&memory->lock);
    size_t count = count_up_to(memory, address);
    const Allocation *below = count ? &memory->table[count - 1] : NULL;
    const Allocation *above = count < memory->count ? &memory->table[count] : NULL;
    const Allocation *best = below ? below : above;
    if (below && above && !region_holds(&below->region, address, 1) &&
        above->region.base - address < address - below->region.base - below->region.size)
        best = above;
    if (best)
        *nearest = *best;
    pthread_rwlock_unlock(&memory->lock);
    return best != NULL;
}

static char *host_bytes(const Memory *memory, uint64_t address, size_t size) {
    const Allocation *allocation = live_at_or_below(memory, address);
    if (!allocation || !region_holds(&allocation->region, address, size))
        return NULL;
    return allocation->region.host + (address - allocation->region.base);
}

bool memory_read(Memory *memory, void *to, uint64_t from, size_t size) {
    pthread_rwlock_rdlock(&memory->lock);
    const char *bytes = host_bytes(memory, from, size);
    if (bytes)
        memcpy(to, bytes, size);
    pthread_rwlock_unlock(&memory->lock);
    return bytes != NULL;
}

bool memory_write(Memory *memory, uint64_t to, const void *from, size_t size) {
    pthread_rwlock_rdlock(&memory->lock);
    char *bytes = host_bytes(memory, to, size);
    if (bytes)
        memcpy(bytes, from, size);
    pthread_rwlock_unlock(&memory->lock);
    return bytes != NULL;
}

struct HeapImage {
    size_t count, freed_count;
    uint64_t next_address, used, generation;
    Allocation table[]; /* and then the bytes of each live block of the heap */
};

static bool is_live_heap(const Allocation *allocation) {
    return allocation->origin == ORIGIN_HEAP && !allocation->freed_at;
}

HeapImage *memory_save_heap(Memory *memory, size_t *size) {
    pthread_rwlock_rdlock(&memory->lock);
    *size = sizeof(HeapImage) + memory->count * sizeof(Allocation) + memory->used[ORIGIN_HEAP];
    HeapImage *image = malloc(*size);
    if (image) {
        *image = (HeapImage){memory->count, memory->freed_count, memory->next_address, memory->used[ORIGIN_HEAP],
                             memory->generation};
        char *bytes = (char *)&image->table[image->count];
        for (size_t i = 0; i < image->count; i++) {
            image->table[i] = memory->table[i];
            if (is_live_heap(&image->table[i]))
                bytes = mempcpy(bytes, image->table[i].region.host, image->table[i].region.size);
        }
    }
    pthread_rwlock_unlock(&memory->lock);
    return image;
}

static void free_table_with_heap(Allocation *table, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_live_heap(&table[i]))
            host_free(table[i].region);
    free(table);
}

/* A table with a new copy of each live block of the heap, and room for one more entry. */
static Allocation *unpack_table(const HeapImage *image) {
    Allocation *table = malloc((image->count + 1) * sizeof *table);
    const char *bytes = (const char *)&image->table[image->count];
    for (size_t i = 0; table && i < image->count; i++) {
        table[i] = image->table[i];
        if (!is_live_heap(&table[i]))
            continue;
        Region *region = &table[i].region;
        if (!(region->host = host_alloc(region->size))) {
            free_table_with_heap(table, i);
            return NULL;
        }
        memcpy(region->host, bytes, region->size);
        bytes += region->size;
    }
    return table;
}

bool memory_restore_heap(Memory *memory, const HeapImage *image) {
    Allocation *table = unpack_table(image);
    if (!table)
        return false;
    pthread_rwlock_wrlock(&memory->lock);
    for (MemoryReader *reader = memory->readers; reader; reader = reader->next)
        reader->generation = memory->generation;
    release_retired(memory);
    free_table_with_heap(memory->table, memory->count);
    memory->table = table;
    memory->count = image->count;
    memory->capacity = image->count + 1;
    memory->freed_count = image->freed_count;
    memory->next_address = image->next_address;
    memory->used[ORIGIN_HEAP] = image->used;
    memory->generation = image->generation;
    pthread_rwlock_unlock(&memory->lock);
    return true;
}

void memory_add_reader(Memory *memory, MemoryReader *reader) {
    pthread_rwlock_wrlock(&memory->lock);
    reader->next = memory->readers;
    memory->readers = reader;
    pthread_rwlock_unlock(&memory->lock);
}

void memory_remove_reader(Memory *memory, MemoryReader *reader) {
    pthread_rwlock_wrlock(&memory->lock);
    MemoryReader **link = &memory->readers;
    while (*link != reader)
        link = &(*link)->next;
    *link = reader->next;
    release_retired(memory);
    pthread_rwlock_unlock(&memory->lock);
}
