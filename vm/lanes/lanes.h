/* lanes.h: finds the code for a computational instruction, one whose form names a lane function.
 * - Common choices of modifiers have a vectorised handler at each CPU level. Every legal choice has the lane function
 *   with its modifiers as an argument. Both are made from the same source, and give the same bits.
 * - A lane function's sources are the operands that the form reads, in order; then the carry flag, if it reads that;
 *   then, for a video instruction, the constant from lane_selectors. The carry flag is a predicate.
 * - The result of `cvt` is extended by its type to the whole lane. Other results hold anything above their type. */
#pragma once

#include "vm/exec/map.h"
#include "vm/module/module.h"

typedef enum CpuLevel { CPU_BASELINE, CPU_AVX2, CPU_AVX512, CPU_LEVEL_COUNT } CpuLevel;

typedef uint64_t AnyLaneFn(Mods mods, const uint64_t sources[INSN_SOURCES]);

typedef struct LaneCode {
    Signature types;
    Handler *handler; /* NULL if these modifiers have no vectorised handler */
    AnyLaneFn *lane;
    /* ROUND_NONE; or ROUND_RZ, ROUND_RM or ROUND_RP, the mode that the host must be in while either runs. */
    Round host_rounding;
} LaneCode;

typedef struct LanePlan {
    LaneCode first; /* gives the destination; `lane` is NULL if the form is not computational or not implemented */
    /* From the same sources, gives the carry flag or else the `q` of `p|q`; `lane` is NULL if there is neither. */
    LaneCode second;
    bool reads_carry, writes_carry, takes_selectors;
    /* For `lop3` with `d|p`, which reads five operands: `first` takes four, and `second` its result and the fifth. */
    bool second_reads_result;
} LanePlan;

LanePlan lane_plan(const Form *form, Mods mods, CpuLevel level);

/* A video instruction's selectors and negations, as the constant that its lane function takes last. */
uint64_t lane_selectors(const Op *op);
