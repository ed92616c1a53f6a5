#include "vm/exec/access.h"

#include "vm/async/cluster.h"
#include "vm/exec/fault.h"
#include "vm/observe/events.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LENIENT_REACH = 4096, LENIENT_WARNINGS = 3, NEAR = 1 << 20, NULL_PAGE = 1 << 16, WHERE_SIZE = 256 };

uint64_t access_address(const Exec *exec, const Insn *insn, unsigned lane) {
    const SlotRef *sources = insn->detail->sources;
    uint64_t address =
        register_get(exec->cursor.registers, sources[ACCESS_BASE], lane) + (uint64_t)(int64_t)insn->immediate;
    if (sources[ACCESS_INDEX].class != CLASS_NONE) {
        uint64_t index = register_get(exec->cursor.registers, sources[ACCESS_INDEX], lane);
        address +=
            type_extend(insn->addressing == ADDRESS_INDEX_S32 ? TYPE_S32 : TYPE_U32, index) * (uint64_t)insn->scale;
    }
    return sources[ACCESS_BASE].class == CLASS_32 ? (uint32_t)address : address;
}

/* What lies closest to an address that is out of bounds. */
typedef struct Neighbour {
    Region region;
    char name[ALLOCATION_TITLE_SIZE];
    bool exists, is_freed;
} Neighbour;

static Neighbour global_neighbour(Exec *exec, uint64_t address) {
    Allocation nearest;
    if (!memory_nearest(&exec->grid->machine->memory, address, &nearest))
        return (Neighbour){0};
    Neighbour found = {.region = nearest.region, .exists = true, .is_freed = nearest.freed_at != 0};
    allocation_title(&nearest, found.name);
    return found;
}

static Neighbour shared_neighbour(const Exec *exec, uint64_t address) {
    const Grid *grid = exec->grid;
    const Kernel *kernel = grid->kernel;
    Neighbour found = {{kernel->dynamic_shared_address, grid->dynamic_shared_size}, "the dynamic shared memory", true};
    bool is_below = address < SHARED_BASE || address > INT32_MAX, has_dynamic = grid->dynamic_shared_size != 0;
    const SharedVariable *chosen = NULL;
    VEC_EACH (shared, kernel->shared) {
        bool is_static = kernel->program->module->variables.items[shared->variable].size != 0;
        has_dynamic |= !is_static;
        if (is_static && !(is_below && chosen))
            chosen = shared;
    }
    if (chosen && (is_below || !has_dynamic)) {
        const Variable *variable = &kernel->program->module->variables.items[chosen->variable];
        found.region = (Region){chosen->address, variable->size};
        snprintf(found.name, sizeof found.name, "`%.100s`", variable->name);
    }
    return found;
}

static Neighbour find_neighbour(Exec *exec, Space space, uint64_t address) {
    switch (space) {
    case SPACE_GLOBAL: return global_neighbour(exec, address);
    case SPACE_SHARED: return shared_neighbour(exec, address);
    case SPACE_LOCAL: return (Neighbour){{LOCAL_BASE, exec_frame(exec)->local_end}, "the thread's local memory", true};
    case SPACE_CONST: return (Neighbour){exec->windows[space], "the module's constant memory", true};
    default: return (Neighbour){exec->windows[space], "the kernel's parameters", true};
    }
}

/* Where Linux puts a program, its heap, its libraries and its stacks; or anything mapped as low as a program of fixed
 * address is. */
static bool looks_like_hosts(uint64_t address) {
    if (address >= GLOBAL_BASE)
        return address >= UINT64_C(0x550000000000) && address < ADDRESS_END;
    return msync((void *)(uintptr_t)(address & -(uint64_t)getpagesize()), 1, MS_ASYNC) == 0;
}

/* Says where an access lies, and returns how many bytes from something that it could have meant. */
static uint64_t describe(char where[WHERE_SIZE], const Neighbour *near, Space space, uint64_t address, uint32_t size) {
    /* A 32-bit address that went below zero has wrapped. */
    uint64_t offset =
        (space == SPACE_SHARED && address <= UINT32_MAX ? type_extend(TYPE_S32, address) : address) - near->region.base;
    bool is_before = (int64_t)offset < 0, starts_inside = offset < near->region.size;
    uint64_t distance = is_before       ? -offset
                        : starts_inside ? offset + size - near->region.size
                                        : offset - near->region.size;
    const char *plural = distance == 1 ? "" : "s";
    int length = 0;
    uint64_t reach = address_is_devices(near->region.base) ? NEAR : HOST_GAP;
    if (space == SPACE_GLOBAL && (!near->exists || distance > reach) && !starts_inside) {
        snprintf(where, WHERE_SIZE, "%s",
                 address == 0                ? "a null pointer"
                 : address < NULL_PAGE       ? "close to null"
                 : looks_like_hosts(address) ? "which looks like a host pointer\na kernel reaches the host's memory "
                                               "only if that is pinned, registered or managed"
                                             : "far from any buffer");
        return UINT64_MAX;
    }
    if (near->is_freed && starts_inside)
        length = snprintf(where, WHERE_SIZE, "inside");
    else if (is_before)
        length = snprintf(where, WHERE_SIZE, "%" PRIu64 " byte%s before the start of", distance, plural);
    else if (starts_inside)
        length = snprintf(where, WHERE_SIZE, "which runs %" PRIu64 " byte%s past the end of", distance, plural);
    else if (distance == 0)
        length = snprintf(where, WHERE_SIZE, "the %u byte%s past the end of", size, size == 1 ? "" : "s");
    else
        length = snprintf(where, WHERE_SIZE, "%" PRIu64 " byte%s past the end of", distance, plural);
    snprintf(where + length, WHERE_SIZE - (size_t)length, " %s (%" PRIu64 " bytes)%s", near->name, near->region.size,
             near->is_freed ? ", which was freed" : "");
    return near->is_freed ? UINT64_MAX : distance;
}

typedef struct Attempt {
    const Insn *insn;
    unsigned lane;
    Space space;
    uint64_t address;
    uint32_t size;
    Access access;
    Region window; /* where the space is not global or local */
} Attempt;

#define ATTEMPT_FORMAT "%u-byte %s %s %#" PRIx64
#define ATTEMPT_ARGS(attempt) \
    (attempt)->size, space_name((attempt)->space), VERBS[(attempt)->access], (attempt)->address

static const char VERBS[][12] = {"load from", "store to", "atomic on", "copy from"};

static Target refuse(Exec *exec, const Attempt *attempt, FaultKind kind, const char *why, const char *advice) {
    exec_fault(exec, attempt->insn, attempt->lane, kind, ATTEMPT_FORMAT ", %s%s", ATTEMPT_ARGS(attempt), why, advice);
    exec->fault->space = space_name(attempt->space);
    exec->fault->address = attempt->address;
    return (Target){.faulted = true};
}

/* For bytes that exist, but that this device may not use so. */
static Target forbidden(Exec *exec, const Attempt *attempt) {
    Memory *memory = &exec->grid->machine->memory;
    Allocation holder = {0};
    memory_nearest(memory, attempt->address, &holder);
    char title[ALLOCATION_TITLE_SIZE], why[2 * WHERE_SIZE];
    allocation_title(&holder, title);
    Region region;
    if (memory_reach(memory, attempt->address, attempt->size, &region) == PERMIT_READ)
        snprintf(why, sizeof why, "inside %s, which is read-only", title);
    else if (holder.device == memory->device || memory_has_peer(memory, holder.device))
        snprintf(why, sizeof why, "inside %s, to which device %u has not been given access", title, memory->device);
    else
        snprintf(
            why, sizeof why,
            "inside %s, which belongs to device %u\nthis kernel runs on device %u, which has no peer access to that",
            title, holder.device, memory->device);
    return refuse(exec, attempt, FAULT_OUT_OF_BOUNDS, why, "");
}

static __attribute__((cold)) Target out_of_bounds(Exec *exec, const Attempt *attempt) {
    char where[WHERE_SIZE];
    if (attempt->space == SPACE_GLOBAL &&
        memory_span(&exec->grid->machine->memory, attempt->address, attempt->size, false).size)
        return forbidden(exec, attempt);
    if (attempt->space == SPACE_SHARED && exec->grid->kernel->has_ranked_addresses &&
        attempt->address - RANK_STRIDE <= INT32_MAX - RANK_STRIDE) {
        uint32_t rank = (uint32_t)attempt->address >> RANK_SHIFT, count = cluster_block_count(exec->block);
        snprintf(where, sizeof where, "which belongs to the block of rank %u, in a cluster of %u", rank, count);
        return refuse(exec, attempt, FAULT_OUT_OF_BOUNDS, where,
                      rank < count ? "\nanother block's shared memory needs .shared::cluster, or a generic address"
                                   : "");
    }
    Neighbour near = find_neighbour(exec, attempt->space, attempt->address);
    bool is_slight = describe(where, &near, attempt->space, attempt->address, attempt->size) <= LENIENT_REACH;
    if (!is_slight || attempt->access != ACCESS_LOAD) {
        bool looks_shared = attempt->space == SPACE_GLOBAL && attempt->address - SHARED_BASE < exec->grid->shared_size;
        bool has_tag = generic_space(attempt->address) != SPACE_GLOBAL;
        return refuse(exec, attempt, FAULT_OUT_OF_BOUNDS, where,
                      has_tag ? "\nthis is a generic address: convert it with cvta.to, or leave out the state space"
                      : looks_shared
                          ? "\nif this is a shared address, the instruction needs .shared, or cvta.shared first"
                          : "");
    }
    if (!exec->grid->machine->settings.is_lenient)
        return refuse(exec, attempt, FAULT_OUT_OF_BOUNDS, where,
                      "\na GPU may let this pass; with --lenient (PTXVM_LENIENT=1) such a read gives zeros");
    uint32_t earlier = atomic_load(&exec->grid->lenient_reads);
    if (earlier < LENIENT_WARNINGS && atomic_compare_exchange_strong(&exec->grid->lenient_reads, &earlier, earlier + 1))
        exec_warn(exec, attempt->insn, attempt->lane, ATTEMPT_FORMAT ", %s, gave zeros%s", ATTEMPT_ARGS(attempt), where,
                  earlier + 1 == LENIENT_WARNINGS ? "\nfurther such reads of this launch are not shown" : "");
    return (Target){.word_pitch = 4, .space = attempt->space};
}

/* Takes the rank out of a shared address, if it is that of a block which the space reaches. */
static void find_shared(const Exec *exec, Attempt *attempt, bool reaches_cluster) {
    const Block *owner = exec->block;
    uint64_t rank = attempt->address >> RANK_SHIFT;
    if (exec->grid->kernel->has_ranked_addresses &&
        (reaches_cluster ? rank < cluster_block_count(owner) : rank == owner->rank)) {
        owner = cluster_block(owner, rank);
        attempt->address %= RANK_STRIDE;
    }
    attempt->window = exec->grid->kernel->has_reserved_shared && attempt->address < RESERVED_SHARED_IN_USE
                          ? (Region){0, RESERVED_SHARED_IN_USE, owner->shared - SHARED_BASE}
                          : (Region){SHARED_BASE, exec->grid->shared_size, owner->shared};
}

void address_resolve(Space *space, uint64_t *address) {
    Space tagged = generic_space(*address);
    /* A kernel parameter's generic address counts as global too. */
    if (*space == SPACE_GENERIC || (*space == SPACE_GLOBAL && tagged == SPACE_PARAM)) {
        *space = tagged;
        *address -= space_tag(tagged);
    }
    if (*space == SPACE_SHARED_CLUSTER)
        *space = SPACE_SHARED;
    if (*space == SPACE_PARAM && *address < PARAM_BASE / 2)
        *space = SPACE_LOCAL;
}

/* Turns the attempt's space and address into those of the memory that it means, and finds its window. */
static void find_space(const Exec *exec, Attempt *attempt) {
    bool reaches_cluster = attempt->space != SPACE_SHARED;
    address_resolve(&attempt->space, &attempt->address);
    if (attempt->space == SPACE_SHARED)
        find_shared(exec, attempt, reaches_cluster);
    else
        attempt->window = exec->windows[attempt->space];
}

/* Loads and stores share the caches, so those hold only what may be written. */
static Region global_region(Exec *exec, const Attempt *attempt) {
    uint64_t address = attempt->address;
    Region *cached = cached_region(exec, attempt->insn);
    if (region_holds(cached, address, attempt->size))
        return *cached;
    Region *recent = &exec->recent_regions[(address >> 10) % RECENT_REGION_COUNT];
    if (!region_holds(recent, address, attempt->size)) {
        Region found;
        if (memory_reach(&exec->grid->machine->memory, address, attempt->size, &found) != PERMIT_WRITE)
            return attempt->access == ACCESS_LOAD || attempt->access == ACCESS_COPY ? found : (Region){0};
        *recent = found;
    }
    return *cached = *recent;
}

Region access_readable(Exec *exec, const Insn *insn, uint64_t address, uint32_t size) {
    Region region = global_region(exec, &(Attempt){insn, .address = address, .size = size, .access = ACCESS_LOAD});
    return region_holds(&region, address, size) ? region : (Region){0};
}

static unsigned effects_of(const Insn *insn, Access access) {
    if (access == ACCESS_LOAD || access == ACCESS_COPY)
        return EFFECT_LOAD;
    return insn->detail->meaning.mods.combine ? EFFECT_LOAD | EFFECT_STORE | EFFECT_ATOMIC : EFFECT_STORE;
}

Target access_resolve_run(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, uint32_t size,
                          uint32_t align, Access access) {
    Attempt attempt = {insn, lane, space, address, size, access};
    find_space(exec, &attempt);
    Region region = attempt.space == SPACE_GLOBAL  ? global_region(exec, &attempt)
                    : attempt.space == SPACE_LOCAL ? (Region){LOCAL_BASE, exec_frame(exec)->local_end}
                                                   : attempt.window;
    if (UNLIKELY(attempt.address & (align - 1)) &&
        (attempt.space != SPACE_GLOBAL || memory_find(&exec->grid->machine->memory, attempt.address).size)) {
        char why[WHERE_SIZE];
        snprintf(why, sizeof why, "which is not a multiple of %u", align);
        return refuse(exec, &attempt, FAULT_MISALIGNED, why, "");
    }
    if (UNLIKELY(!region_holds(&region, attempt.address, size)))
        return out_of_bounds(exec, &attempt);
    if (UNLIKELY(access != ACCESS_LOAD && (attempt.space == SPACE_CONST || attempt.space == SPACE_PARAM)))
        return refuse(exec, &attempt, FAULT_OUT_OF_BOUNDS, "which is read-only", "");
    if (UNLIKELY(exec->observer) && access != ACCESS_LOAD && attempt.space == SPACE_GLOBAL)
        exec->observer->before_write(exec->observer, attempt.address, size);
    if (UNLIKELY(exec->gathering))
        events_gather(exec, lane, space, address, size, effects_of(insn, access));
    uint64_t offset = attempt.address - region.base;
    if (attempt.space != SPACE_LOCAL)
        return (Target){region.host + offset, 4, attempt.space};
    if (UNLIKELY(offset + size > exec->group->local_filled))
        local_reserve(exec, exec_frame(exec)->local_end);
    return (Target){(char *)(local_words(exec->group, offset) + lane) + offset % 4, exec->group->local_pitch,
                    SPACE_LOCAL};
}

Target access_resolve(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, uint32_t size,
                      Access access) {
    return access_resolve_run(exec, insn, lane, space, address, size, size, access);
}

static void copy_words(char *to, size_t to_pitch, const char *from, size_t from_pitch, uint32_t size) {
    if (size <= 4 || to_pitch == from_pitch)
        copy_whole(to, from, size);
    else
        for (size_t word = 0; word < size / 4; word++)
            memcpy(to + word * to_pitch, from + word * from_pitch, 4);
}

/* Of a read that leniency lets pass, the bytes that are in bounds are still real. */
static void read_leniently(Exec *exec, Space space, uint64_t address, char *to, uint32_t size) {
    Attempt attempt = {.space = space, .address = address};
    find_space(exec, &attempt);
    Region region = attempt.window;
    if (attempt.space == SPACE_GLOBAL)
        memory_reach(&exec->grid->machine->memory, attempt.address, 1, &region);
    memset(to, 0, size);
    if (region_holds(&region, attempt.address, 1))
        memcpy(to, region.host + (attempt.address - region.base), region.base + region.size - attempt.address);
}

bool access_read_run(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, void *to,
                     uint32_t size, uint32_t align) {
    Target target = access_resolve_run(exec, insn, lane, space, address, size, align, ACCESS_LOAD);
    if (target.host)
        copy_words(to, 4, target.host, target.word_pitch, size);
    else if (!target.faulted)
        read_leniently(exec, space, address, to, size);
    return !target.faulted;
}

bool access_read(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, void *to, uint32_t size) {
    return access_read_run(exec, insn, lane, space, address, to, size, size);
}

bool access_write(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, const void *from,
                  uint32_t size) {
    Target target = access_resolve(exec, insn, lane, space, address, size, ACCESS_STORE);
    if (target.host)
        copy_words(target.host, target.word_pitch, from, 4, size);
    return !target.faulted;
}

bool load_lane(Exec *exec, const Insn *insn, unsigned lane) {
    const Detail *detail = insn->detail;
    Type type = detail->meaning.mods.types[0];
    size_t size = type_size(type);
    char bytes[MAX_ACCESS_BYTES + sizeof(uint64_t)] = {0};
    if (!access_read(exec, insn, lane, insn->space, access_address(exec, insn, lane), bytes,
                     (uint32_t)size * detail->dest_count))
        return false;
    for (uint32_t i = 0; i < detail->dest_count; i++) {
        uint64_t value = 0;
        memcpy(&value, bytes + i * size, sizeof value);
        register_set(exec->cursor.registers, detail->dests[i], lane, type_extend(type, value), exec->cursor.all_rows);
    }
    return true;
}

bool store_lane(Exec *exec, const Insn *insn, unsigned lane) {
    const Detail *detail = insn->detail;
    size_t size = type_size(detail->meaning.mods.types[0]);
    uint32_t count = detail->source_count - ACCESS_VALUES;
    char bytes[MAX_ACCESS_BYTES + sizeof(uint64_t)];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t value = register_get(exec->cursor.registers, detail->sources[ACCESS_VALUES + i], lane);
        memcpy(bytes + i * size, &value, sizeof value);
    }
    return access_write(exec, insn, lane, insn->space, access_address(exec, insn, lane), bytes, (uint32_t)size * count);
}

static const Insn *by_lane(Cursor *cursor, const Insn *insn, bool (*access)(Exec *, const Insn *, unsigned)) {
    EACH_WARP (warp, cursor->rows)
        EACH_BIT (lane, cursor->active[warp])
            if (!access(cursor_exec(cursor), insn, warp * WARP_SIZE + lane))
                return cursor->stop;
    return insn + 1;
}

const Insn *op_load_by_lane(Cursor *cursor, const Insn *insn) {
    return by_lane(cursor, insn, load_lane);
}

const Insn *op_store_by_lane(Cursor *cursor, const Insn *insn) {
    return by_lane(cursor, insn, store_lane);
}

void local_reserve(Exec *exec, uint32_t end) {
    Group *group = exec->group;
    end = (end + 3) / 4 * 4;
    if (end <= group->local_filled)
        return;
    size_t filled_bytes = (size_t)group->local_filled / 4 * group->local_pitch;
    if (end > group->local_capacity) {
        uint32_t capacity = end > 2 * group->local_capacity ? end : 2 * group->local_capacity;
        char *larger = store_alloc(exec->store, (size_t)capacity / 4 * group->local_pitch);
        if (filled_bytes)
            memcpy(larger, group->local, filled_bytes);
        group->local = larger;
        group->local_capacity = capacity;
    }
    memset(group->local + filled_bytes, UNWRITTEN_BYTE, (size_t)end / 4 * group->local_pitch - filled_bytes);
    group->local_filled = end;
}
