/* Reports what is still allocated. Blocks from one malloc() are one finding, and so are the host's of one size. */
#include "vm/check/finding.h"
#include "vm/exec/digest.h"

#include <inttypes.h>

typedef struct Leak {
    Allocation first;
    Party maker;
    uint64_t cause, count, bytes;
} Leak;

typedef struct Hunt {
    OwedFn *is_owed;
    void *context;
    VEC(Leak) leaks;
    WordMap places; /* by cause */
} Hunt;

static void add_leak(Inspector *inspector, Hunt *hunt, const Allocation *allocation) {
    const Shadow *shadow = allocation->origin == ORIGIN_HEAP ? shadow_find(inspector, allocation->region.base) : NULL;
    Party party = stamp_party(shadow ? shadow->maker : 0);
    uint64_t cause = allocation->origin == ORIGIN_HEAP ? cause_of(inspector, party.site, 0)
                                                       : digest_word(allocation->region.size, allocation->residence);
    uint64_t *place = table_at(inspector, &hunt->places, cause >> 1);
    if (!*place) {
        VEC_PUSH(&inspector->arena, hunt->leaks, (Leak){*allocation, party, cause});
        *place = hunt->leaks.count;
    }
    hunt->leaks.items[*place - 1].count++;
    hunt->leaks.items[*place - 1].bytes += allocation->region.size;
}

static void report(Inspector *inspector, const Leak *leak) {
    Notice notice;
    if (!finding_open_as(inspector, &notice, CHECK_LEAK, (Party){0}, leak->cause))
        return;
    char title[ALLOCATION_TITLE_SIZE];
    allocation_title(&leak->first, title);
    FILE *out = notice.text.stream;
    if (leak->count == 1)
        fprintf(out, "leak: %s, of %" PRIu64 " bytes, is never freed\n", title, leak->bytes);
    else
        fprintf(out, "leak: %s and %" PRIu64 " more like it, of %" PRIu64 " bytes in all, are never freed\n", title,
                leak->count - 1, leak->bytes);
    if (leak->maker.site)
        write_party(inspector, out, "allocated", leak->maker);
    notice.finding.space = space_name(SPACE_GLOBAL);
    notice.finding.address = leak->first.region.base;
    notice.finding.spans_tasks = true;
    finding_close(inspector, &notice);
}

static void hunt_leaks(Inspector *inspector, void *argument) {
    Hunt *hunt = argument;
    Memory *memory = &inspector->machine->memory;
    Allocation next;
    for (uint64_t at = 0; memory_next(memory, at, &next); at = next.region.base + next.region.size + !next.region.size)
        if (next.device == memory->device &&
            (next.origin == ORIGIN_HEAP ||
             (next.origin == ORIGIN_HOST && hunt->is_owed && hunt->is_owed(hunt->context, &next))))
            add_leak(inspector, hunt, &next);
    VEC_EACH (leak, hunt->leaks)
        report(inspector, leak);
}

void inspector_find_leaks(Machine *machine, OwedFn *is_owed, void *context) {
    Hunt hunt = {is_owed, context};
    inspector_serve(machine, hunt_leaks, &hunt);
    wordmap_clear(&hunt.places);
}
