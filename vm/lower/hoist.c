/* Moves what is the same in every block, such as parameters and arithmetic on %tid, before the kernel's entry. There it
 * runs once for each group that a worker makes, and the results get the best shape that is true of them. */
#include "vm/lower/facts.h"

/* Each hoisted result keeps a slot for the whole kernel. */
enum { MOST_HOISTED = 512 };

static bool can_hoist(const Facts *facts, const Node *node, const bool *is_hoisted) {
    if (!node->dest_count || !facts->of[node->dests[0]].is_invariant || !node_is_pure(node))
        return false;
    for (uint32_t i = 0; i < node->source_count; i++)
        if (node->sources[i] && !is_hoisted[node->sources[i]] &&
            !value_info(facts->draft, node->sources[i])->is_constant)
            return false;
    return true;
}

static void pin_if_hoisted(Draft *draft, Nodes *setup, const bool *is_hoisted, Value value) {
    ValueInfo *info = value_info(draft, value);
    if (!is_hoisted[value] || info->is_pinned)
        return;
    info->is_pinned = info->is_invariant = true;
    if (info->class != CLASS_PRED) {
        Node compact = node_new(draft, IR_COMPACT, 0, 1);
        compact.sources[0] = value;
        VEC_PUSH(draft->scratch, *setup, compact);
    }
}

void hoist_invariants(const Facts *facts) {
    Draft *draft = facts->draft;
    bool *is_hoisted = ARENA_NEW(draft->scratch, bool, draft->values.count);
    Nodes setup = {0};
    uint32_t kept = 0;
    VEC_EACH (node, draft->nodes) {
        if (setup.count < MOST_HOISTED && can_hoist(facts, node, is_hoisted)) {
            for (uint32_t i = 0; i < node->dest_count; i++)
                is_hoisted[node->dests[i]] = true;
            VEC_PUSH(draft->scratch, setup, *node);
        } else if (node->meaning.kind != IR_DELETED) {
            draft->nodes.items[kept++] = *node;
        }
    }
    draft->nodes.count = kept;
    VEC_EACH (node, draft->nodes) {
        pin_if_hoisted(draft, &setup, is_hoisted, node->guard);
        for (uint32_t i = 0; i < node->source_count; i++)
            pin_if_hoisted(draft, &setup, is_hoisted, node->sources[i]);
    }
    if (!setup.count)
        return;
    while (draft->nodes.count < kept + setup.count)
        VEC_PUSH(draft->scratch, draft->nodes, (Node){0});
    memmove(draft->nodes.items + setup.count, draft->nodes.items, kept * sizeof(Node));
    memcpy(draft->nodes.items, setup.items, setup.count * sizeof(Node));
}
