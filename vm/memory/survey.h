/* survey.h: finds the allocations that some bytes lead to, by following whatever looks like a pointer.
 * - A pointer counts for the allocation that it is in or near, since code keeps ends and biased bases. It counts for a
 *   freed one too, so that a replay can name that.
 * - In memory a pointer is aligned to 8 bytes. Among the roots it may stand anywhere. */
#pragma once

#include "vm/memory/memory.h"

typedef struct Roots {
    const void *bytes;
    size_t size;
} Roots;

/* Nothing is allocated or freed during the visits, which may look allocations up but not change them. */
typedef void SurveyVisit(void *context, const Allocation *allocation, Permit permit);

/* Visits by address what the roots and the device's heap lead to. False if the host has no memory. */
bool memory_survey(Memory *memory, const Roots *roots, size_t root_count, SurveyVisit *visit, void *context);

/* Where the search for the next new address starts: of an allocation, and of a block of the heap. */
typedef struct Cursors {
    uint64_t next, next_in_heap;
} Cursors;

Cursors memory_cursors(Memory *memory);
/* Ignores one that is outside its zone. */
void memory_set_cursors(Memory *memory, Cursors cursors);
