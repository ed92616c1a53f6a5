#include "tools/fuzz/ptx/catalog.h"

#include "tools/fuzz/ptx/outline.h"

Catalog catalog_open(Task *task) {
    size_t form_count = 0;
    while (ptxvm_form_at(form_count))
        form_count++;
    Catalog catalog = {task_alloc(task, form_count, sizeof *catalog.entries)};
    for (size_t form = 0; form < form_count; form++) {
        size_t count = ptxvm_form_spelling_count(form);
        const ptxvm_form *facts = ptxvm_form_at(form);
        if (count == 0 || facts->least_version > PREAMBLE_VERSION || facts->least_target > PREAMBLE_TARGET)
            continue;
        catalog.entries[catalog.entry_count++] = (struct Entry){form, catalog.spelling_count, count};
        catalog.spelling_count += count;
    }
    return catalog;
}

ptxvm_spelling catalog_at(const Catalog *catalog, size_t number) {
    const struct Entry *entry = catalog->entries;
    while (number >= entry->first + entry->count)
        entry++;
    ptxvm_spelling spelling = {.size = sizeof spelling};
    ptxvm_form_spell(entry->form, number - entry->first, &spelling);
    return spelling;
}

size_t catalog_pick(const Catalog *catalog, Rng *rng) {
    const struct Entry *entry = &catalog->entries[rng_below(rng, catalog->entry_count)];
    return entry->first + rng_below(rng, entry->count);
}
