#include "vm/memory/table.h"

static uint64_t priority(const Entry *entry) {
    uint64_t bits = entry_base(entry) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

static Entry **link_towards(Entry *from, const Entry *entry) {
    return entry_base(entry) < entry_base(from) ? &from->lower : &from->higher;
}

void table_insert(Entry **root, Entry *entry) {
    uint64_t own = priority(entry);
    Entry **link = root;
    while (*link && priority(*link) > own)
        link = link_towards(*link, entry);
    Entry **lower = &entry->lower, **higher = &entry->higher;
    for (Entry *rest = *link; rest;) {
        Entry **onward = link_towards(rest, entry);
        Entry ***side = onward == &rest->higher ? &lower : &higher;
        **side = rest;
        *side = onward;
        rest = *onward;
    }
    *lower = *higher = NULL;
    *link = entry;
}

void table_remove(Entry **root, const Entry *entry) {
    Entry **link = root;
    while (*link != entry)
        link = link_towards(*link, entry);
    Entry *lower = entry->lower, *higher = entry->higher;
    while (lower && higher) {
        if (priority(lower) > priority(higher)) {
            *link = lower;
            link = &lower->higher;
            lower = *link;
        } else {
            *link = higher;
            link = &higher->lower;
            higher = *link;
        }
    }
    *link = lower ? lower : higher;
}

Entry *table_at_or_below(Entry *root, uint64_t address) {
    Entry *best = NULL;
    for (Entry *entry = root; entry; entry = entry_base(entry) <= address ? entry->higher : entry->lower)
        if (entry_base(entry) <= address)
            best = entry;
    return best;
}

Entry *table_from(Entry *root, uint64_t address) {
    Entry *best = NULL;
    for (Entry *entry = root; entry; entry = entry_end(entry) > address ? entry->lower : entry->higher)
        if (entry_end(entry) > address)
            best = entry;
    return best;
}
