/* catalog.h: every spelling of every computational form, numbered from 0, as the VM's table of forms gives them. */
#pragma once

#include "ptxvm_spelling.h"
#include "tools/fuzz/kit/rng.h"
#include "tools/support/task.h"

typedef struct Catalog {
    struct Entry {
        size_t form, first, count;
    } * entries;
    size_t entry_count, spelling_count;
} Catalog;

Catalog catalog_open(Task *task);
ptxvm_spelling catalog_at(const Catalog *catalog, size_t number);
/* The number of a random spelling, with each form as likely as any other. */
size_t catalog_pick(const Catalog *catalog, Rng *rng);
