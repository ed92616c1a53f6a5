/* traffic.h: what one warp's access asks of the memory system. */
#pragma once

#include "vm/observe/events.h"
#include "vm/profile/counts.h"

/* Writes the different addresses of an access, and returns how many there are. */
unsigned traffic_addresses(const WarpAccess *access, uint64_t addresses[WARP_SIZE]);
/* Add sectors and wavefronts. The first is for an access whose lanes a GPU also serves as they stand; the second for
 * one that it lays out in its own way, as it does a bulk copy, and that is taken to waste nothing. */
void traffic_add_by_lane(Counts *counts, const WarpAccess *access);
void traffic_add_in_bulk(Counts *counts, const WarpAccess *access);
