/* plan.h: what the checkers work out once about each instruction.
 * Plans refer to their module, and are used only while it runs. Sites are copies, so that a finding can name code that
 * has been unloaded; site 0 is none. */
#pragma once

#include "vm/check/shadow.h"
#include "vm/exec/rows.h"
#include "vm/observe/site.h"

typedef enum __attribute__((packed)) Rule {
    RULE_UNPLANNED,
    RULE_COMPUTE,  /* the results depend on all of the sources */
    RULE_BITWISE,  /* on some bits of them, which the lane function shows */
    RULE_SUM,      /* on no higher bits */
    RULE_EQUALITY, /* on no unset bits, if others differ */
    RULE_MOVE,
    RULE_FIRST_SPECIAL,
    RULE_TRANSFER = RULE_FIRST_SPECIAL, /* `ld`, `st`, `atom` and `red`, which are dealt with at their accesses */
    RULE_USE,                           /* the sources matter, and the results are set */
    RULE_COLLECTIVE,
    RULE_MATRIX,
    RULE_CALL,
    RULE_RETURN,
    RULE_EXIT,
    RULE_COMMIT,
    RULE_WAIT,
    RULE_CLUSTER_ARRIVE,
} Rule;

/* How a result comes to point into what its sources do. */
typedef enum __attribute__((packed)) Derivation {
    DERIVE_NOTHING,
    DERIVE_NAMED, /* it is the address of Plan.anchor */
    DERIVE_COPY,
    DERIVE_NARROW,
    DERIVE_SUM,
    DERIVE_DIFFERENCE,
    DERIVE_PRODUCT_SUM,
    DERIVE_NEGATION,
    DERIVE_CHOICE,
} Derivation;

/* The groups in which a thread's copies complete. */
typedef enum __attribute__((packed)) CopyQueue {
    QUEUE_PLAIN,
    QUEUE_BULK_READS,
    QUEUE_BULK_WRITES,
    QUEUE_COUNT
} CopyQueue;

/* How far a strong access or a fence works. */
typedef enum __attribute__((packed)) Reach { REACH_BLOCK, REACH_CLUSTER, REACH_DEVICE, REACH_COUNT } Reach;

typedef struct Registers {
    const uint32_t *items;
    uint32_t count;
} Registers;

typedef struct Plan {
    Rule rule;
    Derivation derivation;
    Reach reach;
    bool is_strong, acquires, releases;
    bool is_blind;     /* a write that tells its thread nothing of those before */
    bool is_aggregate; /* a store that is one of several to a struct */
    bool anchor_is_local;
    uint8_t queues;                  /* a bit for each that it copies in, commits or waits for */
    uint32_t guard;                  /* as in Op */
    Registers sources, dests, bases; /* the last are in addresses, and are not among the first */
    const Op *op;
    bool names_mbarrier;
    uint64_t anchor; /* of a variable that it names, or 0: see values.h */
    AnyLaneFn *lane; /* for RULE_BITWISE */
    uint32_t site;
    Shadow *shadow; /* where it last went, while Inspector.epoch is `epoch` */
    uint64_t epoch;
    const uint8_t *reachable; /* once asked for: a bit for each instruction that can follow it */
} Plan;

/* The plans of a function's code, made as they are needed. */
typedef struct Planner {
    const Code *code;
    const Program *program;
    uint64_t program_id;
    const char *title, *ptx_file;
    bool *is_read; /* by register */
    Plan plans[];  /* by instruction, and one for the function's end */
} Planner;

Planner *planner_for(Inspector *inspector, const Grid *grid, const Code *code);
void plan_make(Inspector *inspector, const Grid *grid, Planner *planner, Plan *plan);

ALWAYS_INLINE Plan *plan_of(Inspector *inspector, const Grid *grid, Planner *planner, const Op *op) {
    const Function *function = planner->code->function;
    Plan *plan = &planner->plans[op ? op - function->ops.items : function->ops.count];
    if (UNLIKELY(!plan->rule))
        plan_make(inspector, grid, planner, plan);
    return plan;
}

/* patterns.c: what the neighbours of an instruction say about it. */

/* Whether a store has a neighbour that writes the next or the previous bytes, for the same expression. */
bool is_part_of_aggregate(const Function *function, const Module *module, const Op *store);
/* Whether a load only makes the first guess of a compare-and-swap. */
bool is_guess_for_swap(const Function *function, const Module *module, const Op *load);
/* Whether it takes the address of one of the variables that LLVM packs into a `__local_depot`, and which. */
bool find_depot_part(const Module *module, const Function *function, const Op *op, uint32_t *depot, Region *part);
/* Whether control can get from one instruction of a function to another. */
bool can_reach(Inspector *inspector, const Function *function, Plan *from, const Op *to);

/* sites.c */

/* Where a call's instruction is, for people: in code that is not the program's own, the call that led there. */
uint32_t site_of(Inspector *inspector, const Frame *frame, const Op *op);
