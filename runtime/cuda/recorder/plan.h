/* plan.h: which launches are to be captured, and where they go, by the PTXVM_CAPTURE variables.
 * Under `ptxvm exec` a program's processes number their launches together, through a file that they share. */
#pragma once

#include "ptxvm_capture.h"

typedef struct Plan {
    const char *folder; /* NULL if nothing is captured */
    const char *kernel; /* NULL for all */
    uint64_t first, last;
    bool has_range, wants_failing;
    bool is_for_tool; /* which will replay a launch, and explain a fault itself */
} Plan;

typedef enum Fate { FATE_DONE, FATE_FAILED, FATE_UNFINISHED } Fate;

const Plan *plan_get(void);
/* Counts a launch of that kernel, if the plan counts those. True if it is to be watched. */
bool plan_number(const ptxvm_function *kernel, uint64_t *number);
bool plan_keeps(uint64_t number, Fate fate);
/* Never replaces a file. Returns the path, from malloc; or NULL, having said why. */
char *plan_save(const ptxvm_capture *capture, uint64_t number, Fate fate);
