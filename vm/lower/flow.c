/* The control-flow graph, and where the paths of each branch meet again.
 *
 * That is the immediate post-dominator, with one refinement that a GPU makes too: lanes that branch straight to `ret`,
 * `exit` or `trap` do not hold the others apart. Such an edge is left out when other branches' joins are found. */
#include "vm/lower/draft.h"

static Node *last_node(const Draft *draft, const BasicBlock *block) {
    return &draft->nodes.items[block->end - 1];
}

static void add_edge(Draft *draft, uint32_t from, uint32_t to) {
    Indices *predecessors = &draft->blocks.items[to].predecessors;
    if (predecessors->count && predecessors->items[predecessors->count - 1] == from)
        return;
    VEC_PUSH(draft->scratch, draft->blocks.items[from].successors, to);
    VEC_PUSH(draft->scratch, *predecessors, from);
}

void find_blocks(Draft *draft) {
    uint32_t *label_blocks = ARENA_NEW(draft->scratch, uint32_t, draft->function->ops.count + 1);
    draft->label_blocks = label_blocks;
    draft->blocks.count = 0;
    for (uint32_t i = 0; i < draft->nodes.count; i++) {
        const Node *node = &draft->nodes.items[i];
        if (i == 0 || node->meaning.kind == IR_LABEL || ir_is(node[-1].meaning.kind, IR_ENDS_BLOCK))
            VEC_PUSH(draft->scratch, draft->blocks, (BasicBlock){.first = i});
        draft->blocks.items[draft->blocks.count - 1].end = i + 1;
        if (node->meaning.kind == IR_LABEL)
            label_blocks[node->label] = draft->blocks.count - 1;
    }
    for (uint32_t block = 0; block < draft->blocks.count; block++) {
        const Node *last = last_node(draft, &draft->blocks.items[block]);
        if (last->guard || !ir_is(last->meaning.kind, IR_ENDS_BLOCK))
            add_edge(draft, block, block + 1);
        if (last->meaning.kind == IR_BRANCH)
            add_edge(draft, block, label_blocks[last->label]);
        for (uint32_t i = 0; last->meaning.kind == IR_SWITCH && i < last->meaning.targets.count; i++)
            add_edge(draft, block, label_blocks[last->meaning.targets.distances[i]]);
    }
}

const Node *block_only_leaves(const Draft *draft, const BasicBlock *block) {
    const Node *last = last_node(draft, block);
    if (!ir_is(last->meaning.kind, IR_LEAVES) || last->guard)
        return NULL;
    /* This looks at the instructions, not the nodes, so that both lowerings find the same joins. */
    const Node *first = &draft->nodes.items[block->first];
    uint32_t op = last->op ? (uint32_t)(last->op - draft->function->ops.items) : draft->function->ops.count;
    const Op *branch = block->first ? first[-1].op : NULL;
    return (first->meaning.kind == IR_LABEL ? first->label == op
                                            : branch && branch + 1 == draft->function->ops.items + op)
               ? last
               : NULL;
}

/* The search runs backwards from one more block, which stands for the end. */
typedef struct Search {
    Draft *draft;
    uint32_t end;
    uint32_t *ignored; /* for each block, the successor that is left out, or NO_INDEX */
    bool *reaches_end; /* directly */
    uint32_t *order;   /* each block's number in the postorder, from 1 */
    Indices postorder;
    uint32_t *dominator;
} Search;

static void ignore_leaving_edges(Search *search) {
    Draft *draft = search->draft;
    for (uint32_t block = 0; block < search->end; block++) {
        const Indices *successors = &draft->blocks.items[block].successors;
        search->ignored[block] = NO_INDEX;
        if (last_node(draft, &draft->blocks.items[block])->meaning.kind != IR_BRANCH || successors->count != 2)
            continue;
        bool falls_out = block_only_leaves(draft, &draft->blocks.items[successors->items[0]]);
        bool jumps_out = block_only_leaves(draft, &draft->blocks.items[successors->items[1]]);
        if (falls_out != jumps_out)
            search->ignored[block] = successors->items[jumps_out];
    }
}

static void visit_from(Search *search, uint32_t root) {
    typedef struct Visit {
        uint32_t block, next;
    } Visit;
    Arena *scratch = search->draft->scratch;
    VEC(Visit) stack = {0};
    search->reaches_end[root] = true;
    search->order[root] = NO_INDEX;
    VEC_PUSH(scratch, stack, (Visit){root});
    while (stack.count) {
        Visit *top = &stack.items[stack.count - 1];
        const Indices *predecessors = &search->draft->blocks.items[top->block].predecessors;
        if (top->next == predecessors->count) {
            VEC_PUSH(scratch, search->postorder, top->block);
            search->order[top->block] = search->postorder.count;
            stack.count--;
            continue;
        }
        uint32_t from = predecessors->items[top->next++];
        if (!search->order[from] && search->ignored[from] != top->block) {
            search->order[from] = NO_INDEX;
            VEC_PUSH(scratch, stack, (Visit){from});
        }
    }
}

/* A loop with no way out is given one at its last block, so that branches inside it have joins too. */
static void number_blocks(Search *search) {
    for (uint32_t block = 0; block < search->end; block++)
        if (!search->draft->blocks.items[block].successors.count)
            visit_from(search, block);
    for (uint32_t block = search->end; block--;)
        if (!search->order[block])
            visit_from(search, block);
    search->order[search->end] = search->end + 1;
}

static uint32_t common_dominator(const Search *search, uint32_t a, uint32_t b) {
    while (a != b) {
        if (search->order[a] < search->order[b])
            a = search->dominator[a];
        else
            b = search->dominator[b];
    }
    return a;
}

/* The iteration of Cooper, Harvey and Kennedy, which takes irreducible loops as they come. */
static void find_post_dominators(Search *search) {
    memset(search->dominator, 0xff, search->end * sizeof *search->dominator);
    search->dominator[search->end] = search->end;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = search->postorder.count; i--;) {
            uint32_t block = search->postorder.items[i], found = search->reaches_end[block] ? search->end : NO_INDEX;
            VEC_EACH (successor, search->draft->blocks.items[block].successors)
                if (*successor != search->ignored[block] && search->dominator[*successor] != NO_INDEX &&
                    found != search->end)
                    found = found == NO_INDEX ? *successor : common_dominator(search, found, *successor);
            changed |= found != search->dominator[block];
            search->dominator[block] = found;
        }
    }
}

void find_joins(Draft *draft) {
    uint32_t count = draft->blocks.count;
    Search search = {draft,
                     count,
                     ARENA_NEW(draft->scratch, uint32_t, count),
                     ARENA_NEW(draft->scratch, bool, count),
                     ARENA_NEW(draft->scratch, uint32_t, count + 1),
                     .dominator = ARENA_NEW(draft->scratch, uint32_t, count + 1)};
    ignore_leaving_edges(&search);
    number_blocks(&search);
    find_post_dominators(&search);
    for (uint32_t block = 0; block < count; block++) {
        Node *last = last_node(draft, &draft->blocks.items[block]);
        last->joins_at_end = search.ignored[block] != NO_INDEX;
        uint32_t join = last->joins_at_end ? search.ignored[block] : search.dominator[block];
        last->join = join == count ? NO_INDEX : draft->blocks.items[join].first;
        last->leaves_at_once =
            last->joins_at_end && last_node(draft, &draft->blocks.items[join])->meaning.kind == IR_TRAP;
    }
}
