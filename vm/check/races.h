/* races.h: compares each access with those before it, and then remembers it.
 * - A cell keeps the last write, the last read, and one more access that neither of those comes after.
 * - Strong accesses whose scopes hold each other's threads do not race. Nor do writes of the same value. */
#pragma once

#include "vm/check/order.h"

/* Some lanes' accesses, all in one shadow. */
typedef struct Sweep {
    Inspector *inspector;
    Shadow *shadow;
    const WarpAccess *access;
    uint32_t lanes;
    bool is_run;     /* all 32 lanes, each just after the one before */
    bool is_uniform; /* they all have one address */
    uint32_t time;
} Sweep;

/* That of a lane of the running instruction, or of the running copy or fill. */
Stamp races_stamp(Inspector *inspector, unsigned effects, unsigned lane);
void races_check(const Sweep *sweep);
/* A copy with that stamp is no longer in flight. */
void races_land(Inspector *inspector, Shadow *shadow, Region bytes, Stamp stamp);

/* race_report.c */
typedef struct Race {
    Space space;
    uint64_t address;
    Stamp earlier, later;
    uint32_t earlier_time;
} Race;

void race_report(Inspector *inspector, Race race);
