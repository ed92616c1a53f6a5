#include "vm/observe/journal.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 64 << 10, LINES_PER_WORD = 64 };

typedef struct Line {
    char *host;
    uint64_t number : 54, size : 9;
    uint64_t is_zeros : 1; /* as new buffers are, and then its bytes are left out */
    char bytes[];
} Line;

typedef struct JournalPage {
    struct JournalPage *next;
    size_t used;
    _Alignas(Line) char lines[PAGE_BYTES];
} JournalPage;

static size_t line_room(const Line *line) {
    return sizeof *line + (line->is_zeros ? 0 : JOURNAL_LINE);
}

static bool append(Journal *journal, const Line *line, const char *bytes) {
    JournalPage *page = journal->pages;
    if (!page || page->used + line_room(line) > PAGE_BYTES) {
        if (!(page = malloc(sizeof *page)))
            return false;
        page->next = journal->pages;
        page->used = 0;
        journal->pages = page;
        journal->page_count++;
    }
    Line *copy = memcpy(page->lines + page->used, line, sizeof *line);
    if (!line->is_zeros)
        memcpy(copy->bytes, bytes, line->size);
    page->used += line_room(line);
    return true;
}

typedef enum Claim { CLAIM_FAILED, CLAIM_OLD, CLAIM_NEW } Claim;

static Claim claim(Journal *journal, uint64_t number) {
    uint64_t *word = wordmap_at(&journal->saved, number / LINES_PER_WORD), bit = UINT64_C(1) << number % LINES_PER_WORD;
    if (!word || *word & bit)
        return word ? CLAIM_OLD : CLAIM_FAILED;
    *word |= bit;
    return CLAIM_NEW;
}

static bool save_line(Journal *journal, Memory *memory, uint64_t number, uint64_t address) {
    static const char ZEROS[JOURNAL_LINE];
    const Region *region = &journal->recent.region;
    if (!region_holds(region, address, 1))
        memory_nearest(memory, address, &journal->recent);
    if (!region_holds(region, address, 1) || journal->recent.freed_at || journal->recent.origin == ORIGIN_HEAP)
        return true;
    /* An allocation that starts within a line may share that with another, so its part has a number of its own. */
    uint64_t key = number * JOURNAL_LINE < region->base ? ADDRESS_END + region->base : number;
    Claim claimed = claim(journal, key);
    if (claimed != CLAIM_NEW)
        return claimed == CLAIM_OLD;
    uint64_t start = number * JOURNAL_LINE > region->base ? number * JOURNAL_LINE - region->base : 0;
    uint64_t end = (number + 1) * JOURNAL_LINE - region->base;
    Line line = {region->host + start, key, (end < region->size ? end : region->size) - start};
    line.is_zeros = memcmp(line.host, ZEROS, line.size) == 0;
    return append(journal, &line, line.host);
}

bool journal_save(Journal *journal, Memory *memory, uint64_t address, uint64_t size) {
    for (uint64_t at = address; at - address < size; at = (at / JOURNAL_LINE + 1) * JOURNAL_LINE)
        if (!save_line(journal, memory, at / JOURNAL_LINE, at))
            return false;
    return true;
}

/* The first for NULL, and NULL after the last. */
static const Line *next_line(const JournalPage *page, const Line *line) {
    const char *next = line ? (const char *)line + line_room(line) : page->lines;
    return next < page->lines + page->used ? (const Line *)next : NULL;
}

void journal_undo(Journal *journal) {
    for (const JournalPage *page = journal->pages; page; page = page->next) {
        for (const Line *line = NULL; (line = next_line(page, line));) {
            if (line->is_zeros)
                memset(line->host, 0, line->size);
            else
                memcpy(line->host, line->bytes, line->size);
        }
    }
    journal_clear(journal);
}

static void drop_page(Journal *journal) {
    JournalPage *page = journal->pages;
    journal->pages = page->next;
    free(page);
}

bool journal_absorb(Journal *journal, Journal *next) {
    for (; next->pages; drop_page(next)) {
        for (const Line *line = NULL; (line = next_line(next->pages, line));) {
            Claim claimed = claim(journal, line->number);
            if (claimed == CLAIM_FAILED || (claimed == CLAIM_NEW && !append(journal, line, line->bytes)))
                return false;
        }
    }
    journal_clear(next);
    return true;
}

void journal_clear(Journal *journal) {
    while (journal->pages)
        drop_page(journal);
    wordmap_clear(&journal->saved);
    *journal = (Journal){0};
}

size_t journal_size(const Journal *journal) {
    return journal->page_count * sizeof(JournalPage) + journal->saved.capacity * sizeof *journal->saved.entries;
}
