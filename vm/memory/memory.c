/* Allocating and freeing. */
#include "vm/memory/family.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Programs count on a large allocation having pages of its own. */
enum { DEVICE_PAGE = 2 << 20, DEVICE_ALIGNMENT = 512, GAP = 64 << 10, HEAP_GAP = 1 << 10 };

static uint64_t total_used(const Memory *memory) {
    return memory->used[ORIGIN_HOST] + memory->used[ORIGIN_MODULE] + memory->used[ORIGIN_HEAP];
}

static bool has_room(const Memory *memory, const Allocation *allocation) {
    uint64_t charge = allocation->freed_at ? 0 : allocation_charge(allocation);
    if (allocation->origin == ORIGIN_HEAP && memory->used[ORIGIN_HEAP] + charge > memory->heap_size)
        return false;
    return !charge || total_used(memory) + charge <= memory->size;
}

static const Entry *first_live_within(const Family *family, uint64_t base, uint64_t end) {
    EACH_ENTRY_FROM (entry, family, base) {
        if (entry_base(entry) >= end)
            break;
        if (!entry->allocation.freed_at)
            return entry;
    }
    return NULL;
}

/* The addresses that one kind of allocation is given. */
typedef struct Zone {
    uint64_t base, end, gap;
    uint64_t *next;
} Zone;

static Zone zone_of(Family *family, bool is_heap) {
    return is_heap ? (Zone){HEAP_BASE, GLOBAL_END, HEAP_GAP, &family->next_heap_address}
                   : (Zone){GLOBAL_BASE, HEAP_BASE, GAP, &family->next_address};
}

/* The first place from an address on that has its gaps, or 0. */
static uint64_t find_place(const Family *family, Zone zone, uint64_t from, uint64_t size, uint32_t align) {
    for (uint64_t base; (base = round_up(from, align)) + size + zone.gap <= zone.end;) {
        const Entry *taken = first_live_within(family, base, base + size + zone.gap);
        if (!taken)
            return base;
        from = entry_end(taken) + zone.gap;
    }
    return 0;
}

static Placing give_address(Family *family, Entry *entry, uint32_t align) {
    Allocation *allocation = &entry->allocation;
    Region *region = &allocation->region;
    Zone zone = zone_of(family, allocation->origin == ORIGIN_HEAP);
    if (!region->base && (allocation->is_borrowed || allocation->residence != RESIDENCE_DEVICE))
        region->base = (uintptr_t)region->host;
    bool is_chosen = !region->base;
    if (is_chosen)
        region->base = find_place(family, zone, *zone.next, region->size, align);
    if (!region->base)
        region->base = find_place(family, zone, zone.base, region->size, align);
    if (!region->base)
        return PLACING_DEVICE_FULL;
    if (!is_chosen && (entry_end(entry) > ADDRESS_END || first_live_within(family, region->base, entry_end(entry))))
        return PLACING_TAKEN;
    uint64_t next = round_up(region->base + region->size, DEVICE_ALIGNMENT) + zone.gap;
    if (is_chosen || (next > *zone.next && next <= zone.end))
        *zone.next = next;
    return PLACED;
}

Placing memory_place(Memory *memory, Allocation *allocation, uint32_t align) {
    allocation->device = memory->device;
    allocation->is_borrowed = allocation->region.host != NULL;
    bool is_charged = allocation->residence == RESIDENCE_DEVICE && !allocation->is_borrowed;
    if (allocation->region.size > (is_charged ? memory->size : ADDRESS_END))
        return is_charged ? PLACING_DEVICE_FULL : PLACING_HOST_FULL;
    if (allocation->region.base >= ADDRESS_END || (uintptr_t)allocation->region.host >= ADDRESS_END)
        return PLACING_TAKEN;
    uint32_t least = is_charged && allocation->region.size > DEVICE_PAGE / 2 ? DEVICE_PAGE : DEVICE_ALIGNMENT;
    align = align > least ? align : least;
    Entry *entry = entry_create(allocation, align);
    if (!entry)
        return PLACING_HOST_FULL;
    Family *family = memory->family;
    pthread_rwlock_wrlock(&family->lock);
    Placing placing = has_room(memory, allocation) ? give_address(family, entry, align) : PLACING_DEVICE_FULL;
    if (placing == PLACED) {
        entry->allocation.born_at = atomic_load(memory->generation);
        family_add(family, entry);
        allocation->region = entry->allocation.region;
    }
    pthread_rwlock_unlock(&family->lock);
    if (placing != PLACED)
        entry_destroy(entry);
    return placing;
}

Region memory_alloc(Memory *memory, uint64_t size, Origin origin, const char *name) {
    Allocation allocation = {.region.size = size, .origin = origin};
    allocation_name(&allocation, name);
    return memory_place(memory, &allocation, 1) == PLACED ? allocation.region : (Region){0};
}

void allocation_name(Allocation *allocation, const char *name) {
    size_t length = name ? strnlen(name, ALLOCATION_NAME_SIZE - 1) : 0;
    memcpy(allocation->name, name ? name : "", length);
    allocation->name[length] = 0;
}

void allocation_title(const Allocation *allocation, char title[ALLOCATION_TITLE_SIZE]) {
    static const char KINDS[][16] = {"buffer", "host buffer", "managed buffer"};
    if (allocation->name[0])
        snprintf(title, ALLOCATION_TITLE_SIZE, "`%s`", allocation->name);
    else
        snprintf(title, ALLOCATION_TITLE_SIZE, "the %s at %#" PRIx64,
                 allocation->origin == ORIGIN_HEAP ? "malloc() block" : KINDS[allocation->residence],
                 allocation->region.base);
}

static Entry *live_starting_at(const Family *family, uint64_t address) {
    Entry *entry = table_at_or_below(family->table, address);
    return entry && entry_base(entry) == address && !entry->allocation.freed_at ? entry : NULL;
}

bool memory_free(Memory *memory, uint64_t address, Origin origin) {
    Family *family = memory->family;
    pthread_rwlock_wrlock(&family->lock);
    Entry *entry = live_starting_at(family, address);
    bool found = entry && entry->allocation.origin == origin;
    if (found)
        family_retire(family, entry);
    pthread_rwlock_unlock(&family->lock);
    return found;
}

uint64_t memory_used(Memory *memory) {
    pthread_rwlock_rdlock(&memory->family->lock);
    uint64_t used = total_used(memory);
    pthread_rwlock_unlock(&memory->family->lock);
    return used;
}

bool memory_resize_heap(Memory *memory, uint64_t size) {
    pthread_rwlock_wrlock(&memory->family->lock);
    bool is_empty = memory->used[ORIGIN_HEAP] == 0;
    if (is_empty)
        memory->heap_size = size;
    pthread_rwlock_unlock(&memory->family->lock);
    return is_empty;
}

static void set_bit(uint64_t *bits, uint8_t device, bool value) {
    *bits = (*bits & ~(UINT64_C(1) << device)) | (uint64_t)value << device;
}

bool memory_has_peer(Memory *memory, uint8_t peer) {
    pthread_rwlock_rdlock(&memory->family->lock);
    bool reaches = memory->peers >> peer & 1;
    pthread_rwlock_unlock(&memory->family->lock);
    return reaches;
}

void memory_set_peer(Memory *memory, const Memory *peer, bool reaches) {
    pthread_rwlock_wrlock(&memory->family->lock);
    set_bit(&memory->peers, peer->device, reaches);
    atomic_fetch_add(memory->generation, 1);
    pthread_rwlock_unlock(&memory->family->lock);
}

bool memory_set_permit(Memory *memory, uint64_t address, Permit permit) {
    pthread_rwlock_wrlock(&memory->family->lock);
    Entry *entry = live_starting_at(memory->family, address);
    if (entry) {
        set_bit(&entry->ruled, memory->device, true);
        set_bit(&entry->readable, memory->device, permit >= PERMIT_READ);
        set_bit(&entry->writable, memory->device, permit == PERMIT_WRITE);
        atomic_fetch_add(memory->generation, 1);
    }
    pthread_rwlock_unlock(&memory->family->lock);
    return entry != NULL;
}
