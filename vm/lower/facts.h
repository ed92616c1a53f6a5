/* facts.h: what the fast lowering knows of values as it walks the nodes in order. */
#pragma once

#include "vm/lower/draft.h"

typedef struct Fact {
    uint32_t writes, reads;
    uint32_t writer;      /* the node of its only write, if it has one */
    uint32_t last_writer; /* the latest write so far, counting from 1 */
    /* One unguarded write, which comes before every read. What that read is then still there at every read too, if the
     * same is true of it. */
    bool is_single;
    bool is_invariant; /* it depends only on the launch and on the thread's place in its block */
    bool is_uniform;   /* it is likely to be the same in all lanes; a wrong guess costs only time */
} Fact;

typedef struct Facts {
    Draft *draft;
    Fact *of;
    uint32_t block_start; /* of the walk's present block */
} Facts;

/* The unguarded node that gave a value what it holds at this point of the walk, or NULL. */
static inline const Node *facts_writer(const Facts *facts, Value value) {
    const Fact *fact = &facts->of[value];
    if (fact->is_single)
        return fact->writes ? &facts->draft->nodes.items[fact->writer] : NULL;
    const Node *node =
        fact->last_writer > facts->block_start ? &facts->draft->nodes.items[fact->last_writer - 1] : NULL;
    return node && !node->guard ? node : NULL;
}

/* Whether a value still holds what an earlier node, one from facts_writer, read from it. */
static inline bool facts_unchanged(const Facts *facts, Value value, const Node *reader, const Node *now) {
    uint32_t index = (uint32_t)(reader - facts->draft->nodes.items);
    return facts->of[value].is_single ||
           (index >= facts->block_start && reader < now && facts->of[value].last_writer <= index);
}

/* Puts one node in the place of another, under its guard. */
static inline void node_replace(Node *node, Node with) {
    with.op = node->op;
    with.guard = node->guard;
    with.guard_negated = node->guard_negated;
    *node = with;
}

static inline bool node_is_pure(const Node *node) {
    return ir_is(node->meaning.kind, IR_PURE) || node->is_constant_read;
}

/* Turns accesses to local variables into moves. If it returns true, the facts are out of date. */
bool promote_locals(const Facts *facts);
/* Folds the arithmetic that gives a memory instruction its address into the instruction. */
void fold_address(const Facts *facts, Node *node);
/* Replaces a computation by a simpler one, where what gave its sources allows. */
void fold_computation(const Facts *facts, Node *node);
/* Gives computations the handlers that do less where their operands or their readers allow. */
void choose_shortcuts(Draft *draft);
/* Brings together loads that differ only in their offsets.  */
void bundle_loads(const Facts *facts);
/* Moves invariant nodes before the entry. */
void hoist_invariants(const Facts *facts);
