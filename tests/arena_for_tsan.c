/* Criterion maps an arena at an address that it draws with rand_r, in steps of 16 MB from 0x200000000000, and gives up
 * after a few tries. ThreadSanitizer has taken nearly all of those, but leaves the range from 0x550000000000 free. */
#include <stdlib.h>

__attribute__((visibility("default"))) int
rand_r(unsigned *seed) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
    enum { FIRST_FREE = 0x350000, CHOICES = 0x100 };
    return FIRST_FREE + (int)(++*seed % CHOICES);
}
