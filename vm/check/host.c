/* The host's copies and fills, and what it leaves allocated. */
#include "vm/check/finding.h"

#include <inttypes.h>
#include <sys/param.h>

typedef struct Transfer {
    const Moment *moment;
    HostRows rows;
} Transfer;

/* The shadow that holds all of a run, or NULL. */
static Shadow *shadow_holding(Inspector *inspector, uint64_t address, uint64_t size) {
    Shadow *shadow = address ? shadow_find(inspector, address) : NULL;
    return shadow && region_holds(&shadow->region, address, size) ? shadow : NULL;
}

static void check_races(Inspector *inspector, Shadow *shadow, uint64_t address, uint32_t size, unsigned effects) {
    WarpAccess access = {{address}, 1, size, SPACE_GLOBAL, effects};
    if (shadow)
        races_check(&(Sweep){inspector, shadow, &access, 1});
}

/* A copy within the device carries unset bytes along. One that leaves it shows what kernels left unset. */
static void copy_states(Inspector *inspector, Shadow *to, uint64_t to_address, Shadow *from, uint64_t address,
                        uint32_t size) {
    bool has_gaps = from && contents_may_be_unset(inspector, from, address, size);
    Unset states[LINE_BYTES];
    for (uint32_t i = 0; has_gaps && i < size; i++)
        states[i] = contents_state(inspector, from, address + i);
    if (to)
        contents_set(inspector, to, to_address, size, 0);
    for (uint32_t i = 0, end = 0; has_gaps && i < size; i = end) {
        for (end = i + 1; end < size && states[end] == states[i];)
            end++;
        if (to && to->tracks_values)
            contents_set(inspector, to, to_address + i, end - i, states[i]);
        else if (states[i] > NEVER_WRITTEN && !(states[i] & UNSET_PADDING))
            blank_report_result(inspector, states[i]);
    }
}

static void transfer_row(Inspector *inspector, bool may_race, uint64_t to_address, uint64_t from_address,
                         uint64_t size) {
    Shadow *to = shadow_holding(inspector, to_address, size), *from = shadow_holding(inspector, from_address, size);
    for (uint64_t done = 0, count = 0; (to || from) && done < size; done += count) {
        count = MIN(size - done, LINE_BYTES - ((to ? to_address : from_address) + done) % LINE_BYTES);
        if (may_race) {
            check_races(inspector, from, from_address + done, (uint32_t)count, EFFECT_LOAD);
            check_races(inspector, to, to_address + done, (uint32_t)count, EFFECT_STORE);
        }
        if (inspector->checks_values)
            copy_states(inspector, to, to_address + done, from, from_address + done, (uint32_t)count);
    }
}

static uint64_t row_address(uint64_t first, const uint64_t pitches[2], uint64_t y, uint64_t z) {
    return first ? first + y * pitches[0] + z * pitches[1] : 0;
}

static void transfer_rows(Inspector *inspector, void *argument) {
    const Transfer *transfer = argument;
    const HostRows *rows = &transfer->rows;
    bool may_race = transfer->moment && inspector->checks_races;
    if (may_race && !task_begin(inspector, transfer->moment, NULL))
        return;
    for (uint64_t z = 0; z < rows->depth; z++)
        for (uint64_t y = 0; y < rows->height; y++)
            transfer_row(inspector, may_race, row_address(rows->to, rows->to_pitches, y, z),
                         row_address(rows->from, rows->from_pitches, y, z), rows->width);
    if (may_race)
        view_clear(&running_task(inspector)->view);
}

void inspector_transfer(Machine *machine, const Moment *moment, HostRows rows) {
    inspector_serve(machine, transfer_rows, &(Transfer){moment, rows});
}

typedef struct Claim {
    const Moment *moment;
    uint64_t address;
} Claim;

/* The pages that are made later start with this write. */
static void claim(Inspector *inspector, void *argument) {
    const Claim *given = argument;
    Shadow *shadow = inspector->checks_races ? shadow_find(inspector, given->address) : NULL;
    if (!shadow || !task_begin(inspector, given->moment, NULL))
        return;
    running_task(inspector)->is_claim = true;
    Region whole = shadow->region;
    for (uint64_t page = 0, at = whole.base, end = 0; at < whole.base + whole.size; page++, at = end) {
        end = MIN(whole.base + whole.size, ((whole.base >> LINE_SHIFT) + (page + 1) * PAGE_LINES) << LINE_SHIFT);
        if (shadow->pages[page])
            check_races(inspector, shadow, at, (uint32_t)(end - at), EFFECT_STORE);
    }
    shadow->claimer = races_stamp(inspector, EFFECT_STORE, 0) | (Stamp)LINE_SHIFT << STAMP_STRIDE;
    view_clear(&running_task(inspector)->view);
}

void inspector_claim(Machine *machine, const Moment *moment, uint64_t address) {
    inspector_serve(machine, claim, &(Claim){moment, address});
}

typedef struct Written {
    Region run;
    uint8_t *bits;
    bool has_gaps;
} Written;

static void get_written(Inspector *inspector, void *argument) {
    Written *written = argument;
    Region run = written->run;
    Shadow *shadow = inspector->checks_values ? shadow_holding(inspector, run.base, run.size) : NULL;
    written->has_gaps = shadow && contents_may_be_unset(inspector, shadow, run.base, run.size);
    for (uint64_t i = 0; written->has_gaps && i < run.size; i++)
        written->bits[i / 8] |= (uint8_t)(!contents_state(inspector, shadow, run.base + i) << i % 8);
}

bool inspector_get_written(Machine *machine, Region run, uint8_t *bits) {
    Written written = {run, bits};
    inspector_serve(machine, get_written, &written);
    return written.has_gaps;
}

static void set_written(Inspector *inspector, void *argument) {
    const Written *written = argument;
    Region run = written->run;
    Shadow *shadow = shadow_holding(inspector, run.base, run.size);
    for (uint64_t i = 0, end = 0; shadow && i < run.size; i = end) {
        bool is_set = written->bits[i / 8] >> i % 8 & 1;
        for (end = i + 1; end < run.size && (written->bits[end / 8] >> end % 8 & 1) == is_set;)
            end++;
        contents_set(inspector, shadow, run.base + i, end - i, is_set ? 0 : NEVER_WRITTEN);
    }
}

void inspector_set_written(Machine *machine, Region run, const uint8_t *bits) {
    inspector_serve(machine, set_written, &(Written){run, (uint8_t *)bits});
}
