/* tables.h: what tools/gen/lanes.py makes from the table of forms, for lanes.c to read.
 * - Functions and handlers are known by numbers, where 0 is none, and found by a `switch`: tables of pointers would
 *   have to be relocated at every start. */
#pragma once

#include "vm/lanes/lanes.h"

typedef struct LaneForm {
    uint16_t first, second; /* lane functions */
    uint16_t first_hot, hot_count;
    bool reads_carry, writes_carry, takes_selectors, second_reads_result, is_host_rounded;
} LaneForm;

typedef struct HotChoice {
    Mods mods;
    uint16_t first, second; /* handlers */
} HotChoice;

extern const LaneForm LANE_FORMS[FORM_COUNT];
extern const HotChoice HOT_CHOICES[];

AnyLaneFn *lane_function(unsigned number);

/* A level that this host's architecture lacks stands for the baseline. */
Handler *lane_handler(CpuLevel level, unsigned number);

/* The name of a function in the copy of a file that is compiled for CPU_LEVEL. */
#define AT_CPU_LEVEL(name) NAME_AT_LEVEL(name, CPU_LEVEL)
#define NAME_AT_LEVEL(name, level) PASTE_LEVEL(name, level)
#define PASTE_LEVEL(name, level) name##_##level
