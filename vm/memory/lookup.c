/* Finding what an address means, for the host and for a kernel. */
#include "vm/memory/family.h"

#include <string.h>

static const Entry *live_holding(const Family *family, uint64_t address) {
    const Entry *entry = table_at_or_below(family->table, address);
    return entry && !entry->allocation.freed_at && region_holds(&entry->allocation.region, address, 1) ? entry : NULL;
}

Permit entry_permit(const Entry *entry, const Memory *asker) {
    const Allocation *allocation = &entry->allocation;
    Permit most = allocation->is_read_only ? PERMIT_READ : PERMIT_WRITE;
    if (!asker)
        return most;
    uint64_t bit = UINT64_C(1) << asker->device;
    if (entry->ruled & bit)
        return entry->writable & bit ? most : entry->readable & bit ? PERMIT_READ : PERMIT_NONE;
    bool reaches = allocation->residence != RESIDENCE_DEVICE || (asker->peers | bit) >> allocation->device & 1;
    return reaches ? most : PERMIT_NONE;
}

static bool is_piece(const Entry *entry) {
    return entry && entry->allocation.is_borrowed && entry->allocation.residence == RESIDENCE_DEVICE;
}

static Permit span(const Family *family, const Memory *asker, uint64_t address, uint64_t size, Region *region) {
    const Entry *entry = live_holding(family, address);
    Region found = entry ? entry->allocation.region : (Region){0};
    Permit permit = entry ? entry_permit(entry, asker) : PERMIT_NONE;
    while (permit && !region_holds(&found, address, size)) {
        entry = is_piece(entry) ? live_holding(family, found.base + found.size) : NULL;
        bool goes_on = is_piece(entry) && entry->allocation.region.host == found.host + found.size;
        Permit next = goes_on ? entry_permit(entry, asker) : PERMIT_NONE;
        permit = next < permit ? next : permit;
        found.size += goes_on ? entry->allocation.region.size : 0;
    }
    *region = permit ? found : (Region){0};
    return permit;
}

static Permit locked_span(Family *family, const Memory *asker, uint64_t address, uint64_t size, Region *region) {
    pthread_rwlock_rdlock(&family->lock);
    Permit permit = span(family, asker, address, size, region);
    pthread_rwlock_unlock(&family->lock);
    return permit;
}

Permit memory_reach(Memory *memory, uint64_t address, uint64_t size, Region *region) {
    return locked_span(memory->family, memory, address, size, region);
}

Region memory_span(Memory *memory, uint64_t address, uint64_t size, bool writes) {
    Region region;
    Permit permit = locked_span(memory->family, NULL, address, size, &region);
    return writes && permit != PERMIT_WRITE ? (Region){0} : region;
}

Region memory_find(Memory *memory, uint64_t address) {
    return memory_span(memory, address, 1, false);
}

bool memory_next(Memory *memory, uint64_t address, Allocation *next) {
    bool found = false;
    pthread_rwlock_rdlock(&memory->family->lock);
    EACH_ENTRY_FROM (entry, memory->family, address) {
        found = !entry->allocation.freed_at;
        if (found) {
            *next = entry->allocation;
            break;
        }
    }
    pthread_rwlock_unlock(&memory->family->lock);
    return found;
}

bool memory_nearest(Memory *memory, uint64_t address, Allocation *nearest) {
    Family *family = memory->family;
    pthread_rwlock_rdlock(&family->lock);
    const Entry *below = table_at_or_below(family->table, address), *best = below;
    if (!below || entry_end(below) <= address) {
        const Entry *above = table_from(family->table, address);
        if (!below || (above && entry_base(above) - address < address - entry_end(below)))
            best = above;
    }
    if (best)
        *nearest = best->allocation;
    pthread_rwlock_unlock(&family->lock);
    return best != NULL;
}

bool memory_is_hosts_too(Memory *memory, uint64_t address) {
    if (address_is_devices(address))
        return false;
    pthread_rwlock_rdlock(&memory->family->lock);
    const Entry *entry = live_holding(memory->family, address);
    bool is_hosts =
        entry && (entry->allocation.is_borrowed || (uintptr_t)entry->allocation.region.host == entry_base(entry));
    pthread_rwlock_unlock(&memory->family->lock);
    return is_hosts;
}

bool memory_read(Memory *memory, void *to, uint64_t from, size_t size) {
    Region region;
    pthread_rwlock_rdlock(&memory->family->lock);
    bool may = span(memory->family, NULL, from, size, &region) >= PERMIT_READ;
    if (may)
        memmove(to, region.host + (from - region.base), size);
    pthread_rwlock_unlock(&memory->family->lock);
    return may;
}

bool memory_write(Memory *memory, uint64_t to, const void *from, size_t size) {
    Region region;
    pthread_rwlock_rdlock(&memory->family->lock);
    bool may = span(memory->family, NULL, to, size, &region) == PERMIT_WRITE;
    if (may)
        memmove(region.host + (to - region.base), from, size);
    pthread_rwlock_unlock(&memory->family->lock);
    return may;
}
