/* Finds where each value is live, by walking back from its reads until its writes. The work is the sum of the values'
 * live ranges in blocks, and nothing is kept for each pair of value and block. */
#include "vm/lower/draft.h"

/* A block that reads a value before it replaces it; or the last node of a block that replaces it. */
typedef struct Site {
    uint32_t block, node, dest, next; /* `next` counts from 1 */
} Site;

typedef struct Liveness {
    Draft *draft;
    VEC(Site) sites;
    uint32_t *reads, *writes; /* each value's lists of sites, the latest first */
    /* For each block, the last value found to be live on entry, or replaced there; and the site of the latter. */
    Value *entered, *replaced;
    uint32_t *replacing_site;
    Indices work;
} Liveness;

static void touch(ValueInfo *info, uint32_t position) {
    info->first = position < info->first ? position : info->first;
    info->last = position > info->last ? position : info->last;
}

static Site *site_in(const Liveness *liveness, uint32_t head, uint32_t block) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a head other than 0 counts into the sites
    return head && liveness->sites.items[head - 1].block == block ? &liveness->sites.items[head - 1] : NULL;
}

static Site *add_site(Liveness *liveness, uint32_t *head, uint32_t block) {
    VEC_PUSH(liveness->draft->scratch, liveness->sites, (Site){.block = block, .next = *head});
    *head = liveness->sites.count;
    return &liveness->sites.items[*head - 1];
}

static void note_read(Liveness *liveness, Value value, uint32_t block, uint32_t node) {
    ValueInfo *info = value_info(liveness->draft, value);
    touch(info, 2 * node);
    if (value && !info->is_invariant && !site_in(liveness, liveness->writes[value], block) &&
        !site_in(liveness, liveness->reads[value], block))
        add_site(liveness, &liveness->reads[value], block);
}

static void note_node(Liveness *liveness, uint32_t block, uint32_t index) {
    Draft *draft = liveness->draft;
    Node *node = &draft->nodes.items[index];
    node->outliving = 0;
    note_read(liveness, node->guard, block, index);
    for (uint32_t i = 0; i < node->source_count; i++)
        note_read(liveness, node->sources[i], block, index);
    /* Only the simplest handlers may write a slot that they read. */
    bool may_share =
        node->meaning.kind == IR_COMPUTE || node->meaning.kind == IR_MOVE || node->meaning.kind == IR_LOGIC;
    for (uint32_t i = 0; i < node->dest_count; i++) {
        Value value = node->dests[i];
        touch(value_info(draft, value), 2 * index + 1);
        touch(value_info(draft, value), 2 * index + (may_share && !node->guard));
        if (!node_replaces(draft, node, value)) {
            note_read(liveness, value, block, index);
        } else if (value) {
            Site *site = site_in(liveness, liveness->writes[value], block);
            site = site ? site : add_site(liveness, &liveness->writes[value], block);
            site->node = index;
            site->dest = i;
        }
    }
}

static void enter_block(Liveness *liveness, Value value, uint32_t block) {
    if (liveness->entered[block] != value) {
        liveness->entered[block] = value;
        VEC_PUSH(liveness->draft->scratch, liveness->work, block);
    }
}

static void walk_back(Liveness *liveness, Value value) {
    Draft *draft = liveness->draft;
    ValueInfo *info = value_info(draft, value);
    const Site *sites = liveness->sites.items;
    // NOLINTBEGIN(clang-analyzer-core.NullDereference): as in site_in
    for (uint32_t at = liveness->writes[value]; at; at = sites[at - 1].next) {
        liveness->replaced[sites[at - 1].block] = value;
        liveness->replacing_site[sites[at - 1].block] = at - 1;
    }
    for (uint32_t at = liveness->reads[value]; at; at = sites[at - 1].next)
        enter_block(liveness, value, sites[at - 1].block);
    // NOLINTEND(clang-analyzer-core.NullDereference)
    while (liveness->work.count) {
        uint32_t index = liveness->work.items[--liveness->work.count];
        const BasicBlock *block = &draft->blocks.items[index];
        touch(info, 2 * block->first);
        info->is_unwritten |= index == 0;
        VEC_EACH (from, block->predecessors) {
            touch(info, 2 * draft->blocks.items[*from].end - 1);
            const Site *write = &sites[liveness->replacing_site[*from]];
            if (liveness->replaced[*from] != value)
                enter_block(liveness, value, *from);
            else if (write->dest < 32)
                draft->nodes.items[write->node].outliving |= 1U << write->dest;
        }
    }
}

void find_liveness(Draft *draft) {
    find_blocks(draft);
    Arena *scratch = draft->scratch;
    uint32_t values = draft->values.count, blocks = draft->blocks.count;
    Liveness liveness = {draft,
                         .reads = ARENA_NEW(scratch, uint32_t, values),
                         .writes = ARENA_NEW(scratch, uint32_t, values),
                         .entered = ARENA_NEW(scratch, Value, blocks),
                         .replaced = ARENA_NEW(scratch, Value, blocks),
                         .replacing_site = ARENA_NEW(scratch, uint32_t, blocks)};
    VEC_EACH (info, draft->values) {
        info->first = NO_INDEX;
        info->last = 0;
        info->is_unwritten = false;
    }
    for (uint32_t block = 0; block < blocks; block++)
        for (uint32_t node = draft->blocks.items[block].first; node < draft->blocks.items[block].end; node++)
            note_node(&liveness, block, node);
    for (Value value = 1; value < values; value++)
        if (liveness.reads[value])
            walk_back(&liveness, value);
}
