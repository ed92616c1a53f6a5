/* loans.h: the device memory that one host call is given pointers into.
 * - Global and shared memory are lent in place. The other spaces, and all of them while the launch is observed, are
 *   lent as a copy, whose changes are then stored as the lane's own.
 * - Pointers into one allocation share a loan, so they keep their distance. */
#pragma once

#include "vm/exec/printf.h"

enum { MOST_LOANS = 32 };

typedef struct Loan {
    Region region;  /* in generic addresses */
    char *original; /* what a copy first held; NULL for a loan in place */
} Loan;

typedef struct Loans {
    const Caller *caller;
    Loan items[MOST_LOANS];
    uint32_t count;
} Loans;

/* The host's pointer for a generic address. NULL if that is in no memory, or after a fault. */
char *loans_lend(Loans *loans, uint64_t address);
/* The generic address for a host's pointer into what was lent, or 0. */
uint64_t loans_address(const Loans *loans, uint64_t pointer);

/* Told each byte that the host changed in a copy. */
typedef void ChangeFn(void *context, uint64_t address, char value);
void loans_each_change(const Loans *loans, ChangeFn *change, void *context);
void loans_release(Loans *loans);
