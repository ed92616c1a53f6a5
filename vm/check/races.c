#include "vm/check/state.h"

#include "vm/exec/access.h"

#include <sys/param.h>

#define STAMP_WHO (UINT64_MAX << STAMP_STRIDE)

/* A sweep, and what the usual tests need at hand. */
typedef struct Visit {
    Inspector *inspector;
    const Sweep *sweep;
    Stamp first; /* lane 0's */
    uint32_t time, settled, block, synced_at;
} Visit;

Stamp races_stamp(Inspector *inspector, unsigned effects, unsigned lane) {
    Stamp stamp = effects & EFFECT_STORE ? STAMP_WRITES : 0;
    if (!inspector->exec)
        return stamp | (Stamp)running_task(inspector)->first_block << STAMP_BLOCK;
    Party party = running_party(inspector, lane);
    return stamp | (inspector->plan->is_strong ? 1 + inspector->plan->reach : 0) | (Stamp)party.site << STAMP_SITE |
           (Stamp)party.thread << STAMP_THREAD | (Stamp)party.block << STAMP_BLOCK;
}

/* What needs no look-up. It is true of an empty slot, and of a line's one cell for each of its threads. */
ALWAYS_INLINE bool plainly_follows(const Visit *visit, Stamp own, Stamp stamp, uint32_t time) {
    uint32_t block = stamp_block(stamp);
    return block < visit->settled ||
           (block == visit->block && (time < visit->synced_at || (!((stamp ^ own) & STAMP_WHO) && time < TIME_ASYNC)));
}

static unsigned lane_of(Stamp stamp) {
    return stamp_thread(stamp) % WARP_SIZE;
}

ALWAYS_INLINE bool follows(const Visit *visit, Stamp own, const Cell *cell, unsigned slot) {
    return plainly_follows(visit, own, cell->stamps[slot], cell->times[slot]) ||
           order_knows(visit->inspector, lane_of(own), cell->stamps[slot], cell->times[slot],
                       visit->sweep->shadow->owner);
}

static bool are_morally_strong(const Inspector *inspector, Stamp a, Stamp b) {
    unsigned reach = MIN(a & STAMP_REACH_MASK, b & STAMP_REACH_MASK);
    if (!reach || reach == 1 + REACH_DEVICE || stamp_block(a) == stamp_block(b))
        return reach != 0;
    return reach == 1 + REACH_CLUSTER && task_share_cluster(running_task(inspector), stamp_block(a), stamp_block(b));
}

/* Whether a lane of the running `st` writes, at some of its bytes, what the cell's last writer did. */
static bool writes_the_same(const Visit *visit, Stamp own, Stamp last, Region bytes) {
    const Inspector *inspector = visit->inspector;
    const WarpAccess *access = visit->sweep->access;
    if (!inspector->exec || inspector->plan->op->mnemonic->form->action != ACTION_STORE)
        return inspector->exec && stamp_site(last) == stamp_site(own) && !(access->effects & EFFECT_ATOMIC);
    char own_bytes[MAX_ACCESS_BYTES], other_bytes[MAX_ACCESS_BYTES];
    unsigned lane = lane_of(own), other = lane_of(last);
    uint64_t offset = bytes.base - access->addresses[lane];
    const Region *region = &visit->sweep->shadow->region;
    const char *present = region->host + (bytes.base - region->base);
    store_bytes(inspector, lane, access->size, own_bytes);
    if (last >> STAMP_WARP == own >> STAMP_WARP && stamp_site(last) == stamp_site(own) && other < lane &&
        visit->sweep->lanes >> other & 1 && access->addresses[other] == access->addresses[lane]) {
        store_bytes(inspector, other, access->size, other_bytes); /* which have not been written yet */
        present = other_bytes + offset;
    }
    return memcmp(present, own_bytes + offset, bytes.size) == 0;
}

/* 0 in the same warp, 1 in the same block, and else 2. */
static unsigned distance(Stamp a, Stamp b) {
    return (a >> STAMP_WARP != b >> STAMP_WARP) + (a >> STAMP_BLOCK != b >> STAMP_BLOCK);
}

/* A slot is about to be replaced by an access that may not come after it. The farther of two is kept. */
ALWAYS_INLINE void displace(const Visit *visit, Stamp own, Cell *cell, unsigned slot) {
    Stamp stamp = cell->stamps[slot], other = cell->stamps[OTHER_ACCESS];
    if (plainly_follows(visit, own, other, cell->times[OTHER_ACCESS]) || distance(stamp, own) > distance(other, own) ||
        cell->times[slot] == TIME_IN_FLIGHT) {
        cell->stamps[OTHER_ACCESS] = stamp;
        cell->times[OTHER_ACCESS] = cell->times[slot];
    }
}

/* Reports the slot's access if it races with this one. False if the two have no order, race or no race. */
static bool compare(const Visit *visit, Stamp own, Cell *cell, unsigned slot, Region bytes) {
    Stamp stamp = cell->stamps[slot];
    if (are_morally_strong(visit->inspector, stamp, own))
        return false;
    if (follows(visit, own, cell, slot) || (stamp & STAMP_OBSERVED && slot == LAST_WRITE))
        return true;
    bool agrees = own & STAMP_WRITES
                      ? (slot == LAST_WRITE || stamp & STAMP_WRITES || cell->agreeing >> lane_of(stamp) & 1) &&
                            writes_the_same(visit, own, cell->stamps[LAST_WRITE], bytes)
                      : cell->agreeing >> lane_of(own) & 1;
    if (agrees && own & stamp & STAMP_WRITES)
        cell->agreeing |= LANE_BIT[lane_of(own)] | LANE_BIT[lane_of(stamp)];
    if (!agrees)
        race_report(visit->inspector, (Race){visit->sweep->access->space, bytes.base, stamp, own, cell->times[slot]});
    return false;
}

static __attribute__((noinline)) void read_with_care(const Visit *visit, Stamp own, Cell *cell, Region bytes) {
    Stamp *last = &cell->stamps[LAST_WRITE];
    if (compare(visit, own, cell, LAST_WRITE, bytes) || !are_morally_strong(visit->inspector, *last, own))
        return;
    *last |= STAMP_OBSERVED; /* whatever follows this read follows that write, and this read stays in the cell */
}

static __attribute__((noinline)) void write_with_care(const Visit *visit, Stamp own, Cell *cell, Region bytes) {
    compare(visit, own, cell, LAST_READ, bytes);
    compare(visit, own, cell, OTHER_ACCESS, bytes);
    bool observes = own & STAMP_REACH_MASK && !visit->inspector->plan->is_blind;
    if (compare(visit, own, cell, LAST_WRITE, bytes))
        cell->agreeing = 0;
    else if (!observes)
        displace(visit, own, cell, LAST_WRITE);
}

ALWAYS_INLINE void remember_read(const Visit *visit, Stamp own, Cell *cell) {
    if (!plainly_follows(visit, own, cell->stamps[LAST_READ], cell->times[LAST_READ]))
        displace(visit, own, cell, LAST_READ);
    cell->stamps[LAST_READ] = own;
    cell->times[LAST_READ] = visit->time;
}

ALWAYS_INLINE void cell_read(const Visit *visit, Stamp own, Cell *cell, Region bytes) {
    if (UNLIKELY(!plainly_follows(visit, own, cell->stamps[LAST_WRITE], cell->times[LAST_WRITE])))
        read_with_care(visit, own, cell, bytes);
    if (UNLIKELY(cell->stamps[OTHER_ACCESS] & STAMP_WRITES))
        compare(visit, own, cell, OTHER_ACCESS, bytes);
    remember_read(visit, own, cell);
}

ALWAYS_INLINE bool plainly_follows_all(const Visit *visit, Stamp own, const Cell *cell) {
    return plainly_follows(visit, own, cell->stamps[LAST_WRITE], cell->times[LAST_WRITE]) &&
           plainly_follows(visit, own, cell->stamps[LAST_READ], cell->times[LAST_READ]) &&
           plainly_follows(visit, own, cell->stamps[OTHER_ACCESS], cell->times[OTHER_ACCESS]);
}

/* A strong write cannot stand for the weak accesses before it: other strong ones race with those, but not with it. */
ALWAYS_INLINE Cell cell_after(const Visit *visit, Stamp own, const Cell *cell) {
    static const unsigned BY_WEIGHT[] = {LAST_WRITE, OTHER_ACCESS, LAST_READ};
    for (unsigned i = 0; own & STAMP_REACH_MASK && i < CELL_SLOTS; i++) {
        Stamp stamp = cell->stamps[BY_WEIGHT[i]];
        if (!(stamp & STAMP_REACH_MASK) && stamp_block(stamp) >= visit->settled && stamp)
            return (Cell){{own, 0, stamp}, {visit->time, 0, cell->times[BY_WEIGHT[i]]}};
    }
    return (Cell){{own}, {visit->time}};
}

ALWAYS_INLINE void cell_write(const Visit *visit, Stamp own, Cell *cell, Region bytes) {
    if (plainly_follows_all(visit, own, cell)) {
        *cell = cell_after(visit, own, cell);
        return;
    }
    write_with_care(visit, own, cell, bytes);
    cell->stamps[LAST_WRITE] = own;
    cell->times[LAST_WRITE] = visit->time;
}

ALWAYS_INLINE void cell_access(const Visit *visit, Stamp own, Cell *cell, Region bytes, bool writes) {
    if (writes)
        cell_write(visit, own, cell, bytes);
    else
        cell_read(visit, own, cell, bytes);
}

/* An access to all of a line, by threads that each have 2^stride bytes. False if the line has to be split. */
static bool access_whole(const Visit *visit, Line *line, Stamp own, unsigned stride) {
    Cell *cell = &line->whole;
    own |= (Stamp)stride << STAMP_STRIDE;
    if (line->cells)
        return false;
    for (unsigned slot = 0; slot < CELL_SLOTS; slot++) {
        Stamp stamp = cell->stamps[slot];
        if ((own | stamp) & STAMP_WRITES && !plainly_follows(visit, own, stamp, cell->times[slot]) &&
            !task_follows(visit->inspector, task_of_block(visit->inspector, stamp_block(stamp))))
            return false;
    }
    if (own & STAMP_WRITES)
        *cell = cell_after(visit, own, cell);
    else
        remember_read(visit, own, cell);
    return true;
}

static __attribute__((noinline)) void access_bytes(const Visit *visit, Stamp own, uint64_t address, uint64_t size) {
    for (uint64_t end = address + size; address < end;) {
        Line *line = shadow_line(visit->inspector, visit->sweep->shadow, address);
        uint64_t stop = MIN(end, (address | (LINE_BYTES - 1)) + 1);
        unsigned grain = (unsigned)__builtin_ctzll(address | stop | LINE_BYTES);
        if (grain == LINE_SHIFT && access_whole(visit, line, own, LINE_SHIFT)) {
            address = stop;
            continue;
        }
        if (!line->cells || line->grain > grain)
            line_split(visit->inspector, line, grain);
        for (uint64_t step = UINT64_C(1) << line->grain; address < stop; address += step)
            cell_access(visit, own, &line->cells[address % LINE_BYTES >> line->grain], (Region){address, step},
                        own & STAMP_WRITES);
    }
}

ALWAYS_INLINE void access_lanes(Visit visit, uint32_t lanes, bool writes) {
    const WarpAccess *access = visit.sweep->access;
    uint32_t size = access->size;
    Line *line = NULL;
    uint64_t line_number = 0;
    EACH_BIT (lane, lanes) {
        uint64_t address = access->addresses[lane];
        Stamp own = visit.first + ((Stamp)lane << STAMP_THREAD);
        if (!line || address >> LINE_SHIFT != line_number) {
            line = shadow_line(visit.inspector, visit.sweep->shadow, address);
            line_number = address >> LINE_SHIFT;
        }
        if (line->cells && 1U << line->grain == size && !(address & (size - 1)))
            cell_access(&visit, own, &line->cells[address % LINE_BYTES >> line->grain], (Region){address, size},
                        writes);
        else
            access_bytes(&visit, own, address, size);
    }
}

/* Returns the lanes whose lines took them all at once. */
static uint32_t access_run(const Visit *visit) {
    const WarpAccess *access = visit->sweep->access;
    uint32_t size = access->size, done = 0;
    if (size < LINE_BYTES / WARP_SIZE || size > LINE_BYTES || size & (size - 1) || access->addresses[0] % size ||
        visit->time >= TIME_ASYNC)
        return 0;
    unsigned count = LINE_BYTES / size;
    for (unsigned lane = -access->addresses[0] % LINE_BYTES / size; lane + count <= WARP_SIZE; lane += count)
        if (access_whole(visit, shadow_line(visit->inspector, visit->sweep->shadow, access->addresses[lane]),
                         visit->first + ((Stamp)lane << STAMP_THREAD), (unsigned)__builtin_ctz(size)))
            done |= (uint32_t)low_bits(count) << lane;
    return done;
}

void races_check(const Sweep *sweep) {
    Inspector *inspector = sweep->inspector;
    Visit visit = {inspector, sweep, races_stamp(inspector, sweep->access->effects, 0), sweep->time,
                   running_task(inspector)->settled};
    visit.block = stamp_block(visit.first);
    visit.synced_at = inspector->exec ? inspector->block->order.lore.synced_at : 0;
    uint32_t lanes = sweep->lanes;
    bool writes = visit.first & STAMP_WRITES;
    if (sweep->is_run)
        lanes &= ~access_run(&visit);
    /* A cell would keep only two of them; and lanes that are in order among themselves stand or fall together. */
    if (sweep->is_uniform && (!writes || sweep->access->effects & EFFECT_ATOMIC))
        lanes = LANE_BIT[lowest_lane(lanes)] | LANE_BIT[WARP_SIZE - 1 - __builtin_clz(lanes)];
    if (writes)
        access_lanes(visit, lanes, true);
    else
        access_lanes(visit, lanes, false);
}

static void cell_land(Cell *cell, Stamp stamp, uint32_t now) {
    for (unsigned slot = 0; slot < CELL_SLOTS; slot++)
        if (cell->times[slot] == TIME_IN_FLIGHT && cell->stamps[slot] >> STAMP_THREAD == stamp >> STAMP_THREAD &&
            stamp_site(cell->stamps[slot]) == stamp_site(stamp))
            cell->times[slot] = now;
}

void races_land(Inspector *inspector, Shadow *shadow, Region bytes, Stamp stamp) {
    for (uint64_t address = bytes.base; address < bytes.base + bytes.size;) {
        Line *line = shadow_line(inspector, shadow, address);
        cell_land(line->cells ? &line->cells[address % LINE_BYTES >> line->grain] : &line->whole, stamp,
                  inspector->block->order.clock);
        address += line->cells ? UINT64_C(1) << line->grain : LINE_BYTES - address % LINE_BYTES;
    }
}
