/* The fast lowering's rewrites: fewer instructions, with the same results and the same faults. */
#include "vm/exec/handlers.h"
#include "vm/lower/facts.h"

/* Gives each write that stays within its block a value of its own, so that code which reuses its registers is as open
 * to the other rewrites as a compiler's is. */
static void rename_local_writes(Draft *draft) {
    uint32_t original_count = draft->values.count;
    Value *names = ARENA_NEW(draft->scratch, Value, original_count);
    Indices renamed = {0};
    VEC_EACH (block, draft->blocks) {
        for (Node *node = &draft->nodes.items[block->first]; node < &draft->nodes.items[block->end]; node++) {
            node->guard = names[node->guard] ? names[node->guard] : node->guard;
            for (Value *source = node->sources; source < node->sources + node->source_count; source++)
                *source = names[*source] ? names[*source] : *source;
            for (uint32_t i = 0; i < node->dest_count; i++) {
                Value dest = node->dests[i];
                if (dest && !node->guard && !value_info(draft, dest)->is_temporary &&
                    !value_info(draft, dest)->is_pinned) {
                    names[dest] = node_outlives(node, i) ? NO_VALUE : draft_value(draft, value_class(draft, dest));
                    VEC_PUSH(draft->scratch, renamed, dest);
                }
                node->dests[i] = names[dest] ? names[dest] : dest;
            }
        }
        VEC_EACH (value, renamed)
            names[*value] = NO_VALUE;
        renamed.count = 0;
    }
}

static Facts find_facts(Draft *draft) {
    Facts facts = {draft, ARENA_NEW(draft->scratch, Fact, draft->values.count)};
    VEC_EACH (node, draft->nodes) {
        for (uint32_t i = 0; i < node->dest_count; i++) {
            Fact *fact = &facts.of[node->dests[i]];
            fact->is_single = ++fact->writes == 1 && !node->guard && !value_info(draft, node->dests[i])->is_unwritten;
            fact->writer = (uint32_t)(node - draft->nodes.items);
        }
    }
    for (Value value = 0; value < draft->values.count; value++)
        if (value == NO_VALUE || value_info(draft, value)->is_invariant)
            facts.of[value] =
                (Fact){.is_single = true, .is_invariant = value != draft->frame_pointer || !value, .is_uniform = true};
    return facts;
}

static bool writes(const Node *node, Value value) {
    for (uint32_t i = 0; i < node->dest_count; i++)
        if (node->dests[i] == value)
            return true;
    return false;
}

/* Reads what a value is a copy of. The walk only goes back, since in unreachable code the copies may form a ring. */
static void propagate_copy(const Facts *facts, const Node *node, Value *source) {
    for (const Node *move = NULL, *reader = node;
         (move = facts_writer(facts, *source)) && move->meaning.kind == IR_MOVE && move < reader; reader = move) {
        Value original = move->sources[0];
        if (original == *source || !facts_unchanged(facts, original, move, node) ||
            (node->meaning.kind != IR_COMPUTE && writes(node, original)))
            return;
        *source = original;
    }
}

static bool differs_by_lane(const Node *node) {
    Special special = node->meaning.special.which;
    return node->meaning.kind == IR_SPECIAL &&
           (special == SPECIAL_TID || special == SPECIAL_LANEID || special == SPECIAL_WARPID ||
            (special >= SPECIAL_LANEMASK_EQ && special <= SPECIAL_LANEMASK_GT));
}

static void learn_from(Facts *facts, const Node *node) {
    bool is_invariant = facts->draft->function->is_kernel && node_is_pure(node) &&
                        (node->meaning.kind != IR_SPECIAL || special_is_invariant(node->meaning.special.which));
    bool is_uniform = (node_is_pure(node) ||
                       (node->meaning.kind == IR_LOAD && node->space != SPACE_LOCAL && node->space != SPACE_GENERIC)) &&
                      !differs_by_lane(node);
    for (uint32_t i = 0; i < node->source_count; i++) {
        is_invariant &= facts->of[node->sources[i]].is_invariant;
        is_uniform &= facts->of[node->sources[i]].is_uniform;
    }
    for (uint32_t i = 0; i < node->dest_count; i++)
        is_invariant &= facts->of[node->dests[i]].is_single;
    for (uint32_t i = 0; i < node->dest_count; i++) {
        Fact *fact = &facts->of[node->dests[i]];
        if (node->dests[i] && !value_info(facts->draft, node->dests[i])->is_invariant) {
            fact->last_writer = (uint32_t)(node - facts->draft->nodes.items) + 1;
            fact->is_invariant = is_invariant;
            fact->is_uniform = is_uniform && fact->is_single;
        }
    }
}

static void rewrite_operands(Facts *facts) {
    Draft *draft = facts->draft;
    VEC_EACH (block, draft->blocks) {
        facts->block_start = block->first;
        for (Node *node = &draft->nodes.items[block->first]; node < &draft->nodes.items[block->end]; node++) {
            IrKind kind = node->meaning.kind;
            for (uint32_t i = 0; i < node->source_count; i++)
                propagate_copy(facts, node, &node->sources[i]);
            if (kind == IR_LOAD || kind == IR_STORE || kind == IR_ATOMIC)
                fold_address(facts, node);
            else if (kind == IR_COMPUTE)
                fold_computation(facts, node);
            learn_from(facts, node);
        }
    }
}

static void count_reads(Facts *facts, const Node *node, int change) {
    facts->of[node->guard].reads += (uint32_t)change;
    for (uint32_t i = 0; i < node->source_count; i++)
        facts->of[node->sources[i]].reads += (uint32_t)change;
}

static void delete_unread(Facts *facts) {
    Draft *draft = facts->draft;
    VEC_EACH (node, draft->nodes)
        count_reads(facts, node, 1);
    for (Node *node = draft->nodes.items + draft->nodes.count; node-- != draft->nodes.items;) {
        bool is_read = false;
        for (uint32_t i = 0; i < node->dest_count; i++)
            is_read |= facts->of[node->dests[i]].reads != 0;
        if (!is_read && node->meaning.kind == IR_ATOMIC)
            node->dest_count = 0;
        if (!is_read && node_is_pure(node)) {
            count_reads(facts, node, -1);
            *node = node_new(draft, IR_DELETED, 0, 0);
        }
    }
}

/* `t = f(...); mov r, t` becomes `r = f(...)` if nothing else reads t, and nothing between them touches r. */
static void write_through_moves(const Facts *facts) {
    Draft *draft = facts->draft;
    uint32_t *touched = ARENA_NEW(draft->scratch, uint32_t, draft->values.count);
    VEC_EACH (block, draft->blocks) {
        for (uint32_t index = block->first; index < block->end; index++) {
            Node *node = &draft->nodes.items[index];
            const Fact *from = node->meaning.kind == IR_MOVE && !node->guard ? &facts->of[node->sources[0]] : NULL;
            Node *writer = from && from->is_single && from->writes && from->reads == 1 && !from->is_invariant
                               ? &draft->nodes.items[from->writer]
                               : NULL;
            bool merges = writer && writer->meaning.kind == IR_COMPUTE && from->writer >= block->first &&
                          from->writer < index && touched[node->dests[0]] <= from->writer;
            for (uint32_t i = 0; i < node->source_count; i++)
                touched[node->sources[i]] = index;
            for (uint32_t i = 0; i < node->dest_count; i++)
                touched[node->dests[i]] = index;
            if (merges) {
                writer->dests[0] = node->dests[0];
                facts->of[node->dests[0]].writer = from->writer;
                *node = node_new(draft, IR_DELETED, 0, 0);
            }
        }
    }
}

/* A branch to the kernel's end is an exit. Under a step limit the `ret` must stay, to be counted. */
static void exit_directly(Draft *draft) {
    VEC_EACH (node, draft->nodes) {
        const Node *target = node->meaning.kind == IR_BRANCH && node->guard && !draft->settings->max_steps
                                 ? block_only_leaves(draft, &draft->blocks.items[draft->label_blocks[node->label]])
                                 : NULL;
        if (target && target->meaning.kind == IR_EXIT)
            node->meaning = target->meaning;
    }
}

static Facts rename_and_find_facts(Draft *draft) {
    find_liveness(draft);
    rename_local_writes(draft);
    return find_facts(draft);
}

void simplify(Draft *draft) {
    Facts facts = rename_and_find_facts(draft);
    if (promote_locals(&facts))
        facts = rename_and_find_facts(draft);
    exit_directly(draft);
    rewrite_operands(&facts);
    delete_unread(&facts);
    write_through_moves(&facts);
    hoist_invariants(&facts);
    bundle_loads(&facts);
    choose_shortcuts(draft);
}
