/* memory.h: global memory, as a table of allocations that a family of devices shares.
 * - New addresses rise and leave a gap after each allocation, so a stray or stale pointer finds nothing. They start
 *   again from the bottom only when they run out.
 * - The host reaches every allocation through any device. A kernel reaches what memory_reach allows.
 * - Any thread may call anything. A thread that keeps Regions is a MemoryReader: the host memory behind a freed
 *   allocation stays in place until every reader has caught up. */
#pragma once

#include "vm/memory/address.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum Origin { ORIGIN_HOST, ORIGIN_MODULE, ORIGIN_HEAP, ORIGIN_COUNT } Origin;
/* Every device reaches all but the first, and those take none of a device's memory. */
typedef enum Residence { RESIDENCE_DEVICE, RESIDENCE_HOST, RESIDENCE_MANAGED } Residence;
typedef enum Permit { PERMIT_NONE, PERMIT_READ, PERMIT_WRITE } Permit;

enum {
    ALLOCATION_NAME_SIZE = 64,
    ALLOCATION_TITLE_SIZE = 128,
    MAX_DEVICES = 64,
    HOST_GAP = 512, /* at least this lies unused after memory that has the host's address, unless it is borrowed */
};

typedef struct Allocation {
    Region region;
    Origin origin;
    Residence residence;
    uint8_t device;    /* its owner's number */
    bool is_borrowed;  /* the bytes are the caller's, and take none of the device's memory */
    bool is_read_only; /* for the host too */
    uint64_t born_at;  /* the generation in which it was made */
    uint64_t freed_at; /* the generation that freeing it began, or 0 while it lives */
    void *user;
    char name[ALLOCATION_NAME_SIZE];
} Allocation;

/* Cuts a long name short. `name` may be NULL. */
void allocation_name(Allocation *allocation, const char *name);
/* What a message calls it. */
void allocation_title(const Allocation *allocation, char title[ALLOCATION_TITLE_SIZE]);

typedef struct MemoryReader {
    struct MemoryReader *next;
    _Atomic uint64_t generation;
} MemoryReader;

/* One device's part. */
typedef struct Memory {
    struct Family *family;
    _Atomic uint64_t *generation; /* the family's: it rises with each free, and each change of a permit */
    uint8_t device;
    uint64_t peers; /* a bit for each device whose memory this one's kernels reach */
    uint64_t size, heap_size;
    uint64_t used[ORIGIN_COUNT];
} Memory;

void memory_init(Memory *memory, uint64_t size, uint64_t heap_size);
/* Comes before any other use. With no `sibling`, it founds a family. False if that is full, or the host's memory is. */
bool memory_join(Memory *memory, Memory *sibling);
/* One more than the highest number of a device in the family. */
uint32_t memory_device_count(Memory *memory);
/* Frees what the device owns. */
void memory_destroy(Memory *memory);

typedef enum Placing { PLACED, PLACING_TAKEN, PLACING_DEVICE_FULL, PLACING_HOST_FULL } Placing;

/* Adds an allocation as described, and completes the description. With no `region.host` it gets zeroed bytes. With no
 * `region.base` it gets the host's address, or, if it is the device's own, a new one that is a multiple of `align`. */
Placing memory_place(Memory *memory, Allocation *allocation, uint32_t align);
/* The region is empty if there is no room. `name` may be NULL. */
Region memory_alloc(Memory *memory, uint64_t size, Origin origin, const char *name);
/* False unless a live allocation of that origin starts at the address. */
bool memory_free(Memory *memory, uint64_t address, Origin origin);
uint64_t memory_used(Memory *memory);
/* False, with nothing changed, while the heap is in use. */
bool memory_resize_heap(Memory *memory, uint64_t size);

/* The live allocation that holds an address, or an empty region. */
Region memory_find(Memory *memory, uint64_t address);
/* The same for a run of bytes, or an empty region if they cannot all be used so. A run may go on through borrowed
 * device memory that is adjacent for the host too. */
Region memory_span(Memory *memory, uint64_t address, uint64_t size, bool writes);
/* The live allocation that holds an address, or else the first above it; false if there is none. */
bool memory_next(Memory *memory, uint64_t address, Allocation *next);
/* The allocation, live or freed, closest to an address; false if there is none. */
bool memory_nearest(Memory *memory, uint64_t address, Allocation *nearest);
/* Each copies all the bytes if memory_span holds them, and else none. */
bool memory_read(Memory *memory, void *to, uint64_t from, size_t size);
bool memory_write(Memory *memory, uint64_t to, const void *from, size_t size);
/* Whether the host has a pointer to the bytes at an address, and so can change them at any time. */
bool memory_is_hosts_too(Memory *memory, uint64_t address);

/* What this device's kernels may do with a run of bytes, and with the region around it; that is empty for nothing. */
Permit memory_reach(Memory *memory, uint64_t address, uint64_t size, Region *region);
bool memory_has_peer(Memory *memory, uint8_t peer);
void memory_set_peer(Memory *memory, const Memory *peer, bool reaches);
/* Overrules residence and peers, for this device and the allocation that starts there. False if there is none. */
bool memory_set_permit(Memory *memory, uint64_t address, Permit permit);

/* The device's heap, as one block from malloc; NULL if the host has no memory. */
typedef struct HeapImage HeapImage;
HeapImage *memory_save_heap(Memory *memory, size_t *size);
/* Undoes each malloc, free and write to the heap since. The device's readers must forget their Regions. False, with
 * nothing changed, if the host has no memory. */
bool memory_restore_heap(Memory *memory, const HeapImage *image);

/* These keep the table whole across a fork. */
void memory_freeze(Memory *memory);
void memory_thaw(Memory *memory, bool is_in_child);

void memory_add_reader(Memory *memory, MemoryReader *reader);
void memory_remove_reader(Memory *memory, MemoryReader *reader);

/* True if something was freed since the last call, and the reader must forget its Regions before it uses any. */
static inline bool memory_catch_up(Memory *memory, MemoryReader *reader) {
    uint64_t now = atomic_load(memory->generation);
    if (now == atomic_load_explicit(&reader->generation, memory_order_relaxed))
        return false;
    atomic_store(&reader->generation, now);
    return true;
}
