/* evaluate.h: runs lane functions and their handlers on given values, with no VM around them. */
#pragma once

#include "vm/lanes/lanes.h"

/* The values of each source, for all the lanes of a group. */
typedef uint64_t Batch[INSN_SOURCES][GROUP_LANES];

/* What a GPU gave. `second` is the carry flag or second predicate, for a form that has one. */
typedef struct Row {
    char spelling[40];
    uint64_t sources[INSN_SOURCES], want, second;
} Row;

CpuLevel host_best_level(void);

/* Fails the test unless the spelling has a computational form. */
LanePlan plan_spelling(const char *spelling, CpuLevel level, Mods *mods);

/* Both cut their results to the destination's type. */
uint64_t run_function(LaneCode code, Mods mods, const uint64_t sources[INSN_SOURCES]);
void run_handler(LaneCode code, Batch sources, uint64_t results[GROUP_LANES]);

void expect_rows(const Row *rows, size_t count);
#define EXPECT_ROWS(...)                     \
    static const Row rows[] = {__VA_ARGS__}; \
    expect_rows(rows, sizeof rows / sizeof *rows)
