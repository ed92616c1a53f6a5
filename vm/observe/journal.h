/* journal.h: what global memory held at some moment, for the lines that have been written since.
 * - A journal starts zeroed, and holds each line at most once.
 * - It leaves out the device heap, whose blocks come and go. Other allocations stay in place while it is kept. */
#pragma once

#include "vm/memory/memory.h"
#include "vm/memory/wordmap.h"

/* Small, since a scattered store costs a line for each lane. No line is part of two allocations. */
enum { JOURNAL_LINE = 256 };

typedef struct Journal {
    struct JournalPage *pages;
    size_t page_count;
    WordMap saved;     /* a bit for each line */
    Allocation recent; /* the one last written */
} Journal;

/* Call it before some bytes are written. False if the host has no memory. */
bool journal_save(Journal *journal, Memory *memory, uint64_t address, uint64_t size);
/* Puts the lines back, and empties the journal. */
void journal_undo(Journal *journal);
/* Makes a journal cover the time of the next one too, and empties that. False if the host has no memory. */
bool journal_absorb(Journal *journal, Journal *next);
void journal_clear(Journal *journal);
size_t journal_size(const Journal *journal);
