#include "vm/host/loans.h"

#include "vm/exec/fault.h"
#include "vm/exec/peek.h"

#include <stdlib.h>

/* All of the memory that a generic address is in. Local memory has no host bytes, as lanes interleave theirs. */
static Region region_around(const Exec *exec, uint64_t address) {
    Space space = generic_space(address);
    if (space == SPACE_GLOBAL)
        return memory_find(&exec->grid->machine->memory, address);
    Region region = space == SPACE_LOCAL ? (Region){LOCAL_BASE, exec_frame(exec)->local_end} : exec->windows[space];
    region.base += space_tag(space);
    return region;
}

static bool copy_in(const Caller *caller, Loan *loan) {
    Region *region = &loan->region;
    const char *home = region->host;
    region->host = aligned_alloc(64, (2 * region->size + 63) / 64 * 64);
    if (!region->host)
        return false;
    loan->original = region->host + region->size;
    if (home)
        memcpy(loan->original, home, region->size);
    else
        peek_memory(caller->exec, caller->exec->group, caller->lane, SPACE_GENERIC, region->base, loan->original,
                    region->size);
    memcpy(region->host, loan->original, region->size);
    return true;
}

char *loans_lend(Loans *loans, uint64_t address) {
    const Caller *caller = loans->caller;
    Loan *loan = loans->items;
    while (loan < loans->items + loans->count && !region_holds(&loan->region, address, 1))
        loan++;
    if (loan == loans->items + loans->count) {
        Region region = region_around(caller->exec, address);
        if (!region_holds(&region, address, 1))
            return NULL;
        bool is_in_place = generic_space(address) <= SPACE_SHARED && !caller->exec->observer && !caller->exec->events;
        if (loans->count == MOST_LOANS || (*loan = (Loan){region}, !is_in_place && !copy_in(caller, loan))) {
            exec_fault(caller->exec, caller->insn, caller->lane, FAULT_HOST_MEMORY,
                       "no room to lend a host function the memory that its pointers reach");
            return NULL;
        }
        loans->count++;
    }
    return loan->region.host + (address - loan->region.base);
}

uint64_t loans_address(const Loans *loans, uint64_t pointer) {
    for (const Loan *loan = loans->items; loan < loans->items + loans->count; loan++)
        if (pointer - (uintptr_t)loan->region.host <= loan->region.size)
            return loan->region.base + (pointer - (uintptr_t)loan->region.host);
    return 0;
}

void loans_each_change(const Loans *loans, ChangeFn *change, void *context) {
    for (const Loan *loan = loans->items; loan < loans->items + loans->count; loan++)
        for (uint64_t i = 0; loan->original && i < loan->region.size; i++)
            if (loan->region.host[i] != loan->original[i])
                change(context, loan->region.base + i, loan->region.host[i]);
}

void loans_release(Loans *loans) {
    for (const Loan *loan = loans->items; loan < loans->items + loans->count; loan++)
        if (loan->original)
            free(loan->region.host);
}
