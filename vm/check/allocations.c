/* Finds the shadow of an allocation, and lets those of freed ones go. */
#include "vm/check/state.h"

enum { LEAST_GROWTH_TO_SWEEP = 1024 };

static void shadow_destroy(Shadow *shadow) {
    if (!shadow)
        return;
    shadow_destroy(shadow->at_beginning);
    shadow_release(shadow);
    free(shadow);
}

static bool find_allocation(const Inspector *inspector, uint64_t address, Allocation *allocation) {
    return memory_next(&inspector->machine->memory, address, allocation) &&
           region_holds(&allocation->region, address, 1);
}

/* An address is given out again only after a free, and so in another generation. */
static bool is_shadow_of(const Shadow *shadow, const Allocation *allocation) {
    return shadow && shadow->region.base == allocation->region.base && shadow->born_at == allocation->born_at;
}

static Shadow *shadow_new(Inspector *inspector, const Allocation *allocation) {
    bool tracks_values = allocation->residence == RESIDENCE_DEVICE && !allocation->is_borrowed;
    Shadow *shadow = inspector_zeroed(inspector, 1, sizeof *shadow), *next = inspector->shadows;
    shadow_init(inspector, shadow, allocation->region,
                tracks_values && allocation->origin != ORIGIN_MODULE ? NEVER_WRITTEN : 0);
    shadow->tracks_values = tracks_values;
    shadow->is_borrowed = allocation->is_borrowed;
    shadow->born_at = allocation->born_at;
    shadow->next = next;
    inspector->shadow_growth++;
    return inspector->shadows = shadow;
}

Shadow *shadow_find(Inspector *inspector, uint64_t address) {
    Shadow **recent = &inspector->recent_shadows[(address >> 16) % RECENT_SHADOWS];
    if (*recent && region_holds(&(*recent)->region, address, 1))
        return *recent;
    Allocation allocation;
    if (!find_allocation(inspector, address, &allocation))
        return NULL;
    Shadow *shadow = table_get(&inspector->shadow_table, allocation.region.base);
    if (!is_shadow_of(shadow, &allocation)) {
        shadow = shadow_new(inspector, &allocation);
        table_put(inspector, &inspector->shadow_table, allocation.region.base, shadow);
    }
    shadow->region.host = allocation.region.host; /* a session that goes back moves the heap's bytes */
    return *recent = shadow;
}

static void sweep(Inspector *inspector) {
    wordmap_clear(&inspector->shadow_table);
    uint64_t count = 0;
    for (Shadow **link = &inspector->shadows, *shadow; (shadow = *link);) {
        Allocation allocation;
        if (find_allocation(inspector, shadow->region.base, &allocation) && is_shadow_of(shadow, &allocation)) {
            table_put(inspector, &inspector->shadow_table, shadow->region.base, shadow);
            count++;
            link = &shadow->next;
        } else {
            *link = shadow->next;
            shadow_destroy(shadow);
        }
    }
    inspector->growth_to_sweep = count + LEAST_GROWTH_TO_SWEEP;
    inspector->shadow_growth = 0;
}

static void forget_recent(Inspector *inspector) {
    inspector->epoch++;
    memset(inspector->recent_shadows, 0, sizeof inspector->recent_shadows);
}

/* A sweep costs as much as there are shadows, so it waits until as many pages or shadows have been added. */
void shadows_catch_up(Inspector *inspector) {
    uint64_t generation = atomic_load(inspector->machine->memory.generation);
    if (generation == inspector->generation)
        return;
    inspector->generation = generation;
    forget_recent(inspector);
    if (!inspector->session && inspector->shadow_growth >= inspector->growth_to_sweep)
        sweep(inspector);
}

void shadows_release(Inspector *inspector) {
    for (Shadow *shadow = inspector->shadows, *next; shadow; shadow = next) {
        next = shadow->next;
        shadow_destroy(shadow);
    }
    wordmap_clear(&inspector->shadow_table);
}

void shadows_keep(Inspector *inspector) {
    for (Shadow *shadow = inspector->shadows; shadow; shadow = shadow->next) {
        shadow->at_beginning = inspector_zeroed(inspector, 1, sizeof *shadow);
        shadow_init(inspector, shadow->at_beginning, shadow->region, shadow->first_state);
        shadow_copy_states(inspector, shadow->at_beginning, shadow);
    }
}

void shadows_restore(Inspector *inspector) {
    forget_recent(inspector);
    for (Shadow *shadow = inspector->shadows; shadow; shadow = shadow->next) {
        if (shadow->at_beginning)
            shadow_copy_states(inspector, shadow, shadow->at_beginning);
        else
            shadow_reset(shadow);
    }
}

void shadows_let_go(Inspector *inspector) {
    for (Shadow *shadow = inspector->shadows; shadow; shadow = shadow->next) {
        shadow_destroy(shadow->at_beginning);
        shadow->at_beginning = NULL;
    }
}
