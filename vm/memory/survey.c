#include "vm/memory/survey.h"

#include "vm/memory/family.h"

#include <stdlib.h>
#include <string.h>

enum { NEAR = 32 << 10 };
#define STRAY (UINT64_C(1) << 36) /* how far outside the device's addresses a root may be and still mean them */

typedef struct Survey {
    const Entry **entries; /* by address */
    bool *is_reached;
    size_t *queue;
    size_t count, queued;
} Survey;

static void reach(Survey *survey, size_t index) {
    if (!survey->is_reached[index])
        survey->queue[survey->queued++] = index;
    survey->is_reached[index] = true;
}

/* False if the address is near nothing. */
static bool follow(Survey *survey, uint64_t address) {
    size_t above = 0;
    for (size_t high = survey->count; above < high;) {
        size_t middle = above + (high - above) / 2;
        if (entry_base(survey->entries[middle]) <= address)
            above = middle + 1;
        else
            high = middle;
    }
    uint64_t end = above ? entry_end(survey->entries[above - 1]) : 0;
    bool is_after = above && address < end + NEAR;
    bool is_before = above < survey->count && address >= end && entry_base(survey->entries[above]) - address <= NEAR;
    if (is_after)
        reach(survey, above - 1);
    if (is_before)
        reach(survey, above);
    return is_after || is_before;
}

/* A root that is a device address, but near nothing, may be the base of an array whose indices start far from 0. */
static void follow_roots(Survey *survey, Roots roots, const Family *family) {
    for (size_t at = 0; at + sizeof(uint64_t) <= roots.size; at++) {
        uint64_t address = 0;
        memcpy(&address, (const char *)roots.bytes + at, sizeof address);
        bool is_stray = !follow(survey, address) && at % sizeof address == 0 && address > GLOBAL_BASE - STRAY &&
                        address < family->next_address + STRAY;
        for (size_t i = 0; is_stray && i < survey->count; i++)
            if (!survey->entries[i]->allocation.freed_at && address_is_devices(entry_base(survey->entries[i])))
                reach(survey, i);
    }
}

static void follow_contents(Survey *survey, Region region) {
    uint64_t lowest = entry_base(survey->entries[0]) - NEAR;
    uint64_t range = entry_end(survey->entries[survey->count - 1]) + NEAR - lowest;
    for (uint64_t at = -region.base % sizeof at; at + sizeof at <= region.size; at += sizeof at) {
        uint64_t address = 0;
        memcpy(&address, region.host + at, sizeof address);
        if (address - lowest < range && !region_holds(&region, address, 1))
            follow(survey, address);
    }
}

/* An index runs from one piece of mapped memory into the next. */
static void reach_neighbours(Survey *survey, size_t index) {
    const Entry *const *entry = &survey->entries[index];
    if (index > 0 && entry_end(entry[-1]) == entry_base(*entry))
        reach(survey, index - 1);
    if (index + 1 < survey->count && entry_base(entry[1]) == entry_end(*entry))
        reach(survey, index + 1);
}

static void survey_run(Survey *survey, const Memory *memory, const Roots *roots, size_t root_count) {
    EACH_ENTRY_FROM (entry, memory->family, 0) {
        const Allocation *allocation = &entry->allocation;
        survey->entries[survey->count++] = entry;
        if (allocation->origin == ORIGIN_HEAP && allocation->device == memory->device && !allocation->freed_at)
            reach(survey, survey->count - 1);
    }
    for (size_t i = 0; i < root_count; i++)
        follow_roots(survey, roots[i], memory->family);
    for (size_t done = 0; done < survey->queued; done++) {
        const Allocation *allocation = &survey->entries[survey->queue[done]]->allocation;
        if (allocation->freed_at)
            continue;
        follow_contents(survey, allocation->region);
        reach_neighbours(survey, survey->queue[done]);
    }
}

bool memory_survey(Memory *memory, const Roots *roots, size_t root_count, SurveyVisit *visit, void *context) {
    pthread_rwlock_rdlock(&memory->family->lock);
    size_t room = 1;
    EACH_ENTRY_FROM (entry, memory->family, 0)
        room++;
    Survey survey = {calloc(room, sizeof(Entry *)), calloc(room, sizeof(bool)), calloc(room, sizeof(size_t))};
    bool has_room = survey.entries && survey.is_reached && survey.queue;
    if (has_room)
        survey_run(&survey, memory, roots, root_count);
    for (size_t i = 0; i < survey.count; i++)
        if (survey.is_reached[i])
            visit(context, &survey.entries[i]->allocation, entry_permit(survey.entries[i], memory));
    pthread_rwlock_unlock(&memory->family->lock);
    free(survey.entries);
    free(survey.is_reached);
    free(survey.queue);
    return has_room;
}

Cursors memory_cursors(Memory *memory) {
    Family *family = memory->family;
    pthread_rwlock_rdlock(&family->lock);
    Cursors cursors = {family->next_address, family->next_heap_address};
    pthread_rwlock_unlock(&family->lock);
    return cursors;
}

void memory_set_cursors(Memory *memory, Cursors cursors) {
    Family *family = memory->family;
    pthread_rwlock_wrlock(&family->lock);
    if (cursors.next >= GLOBAL_BASE && cursors.next <= HEAP_BASE)
        family->next_address = cursors.next;
    if (cursors.next_in_heap >= HEAP_BASE && cursors.next_in_heap <= GLOBAL_END)
        family->next_heap_address = cursors.next_in_heap;
    pthread_rwlock_unlock(&family->lock);
}
