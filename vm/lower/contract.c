/* Contracts a `mul` and an `add` or `sub` into an `fma`, where the GPU's assembler does. Both lowerings run this first.
 * An approximate division counts as the `mul` that it ends with.
 *
 * A product is contracted when:
 * - its `mul` has no guard, rounding modifier or `.sat`;
 * - every use of it, directly or through `mov` and `neg`, is in the same basic block, and is one operand of an `add` or
 *   `sub` with no rounding modifier and the same `.ftz`;
 * - none of those takes another product instead. A sum prefers a product that has no other use, and then its first. */
#include "vm/lower/division.h"

typedef struct Product {
    uint32_t node;
    Indices sums;
    bool is_spoilt, is_fused, needs_copies;
    Value factors[2];
} Product;

/* A value that holds a product, or its negation. */
typedef struct Holder {
    uint32_t product; /* counts from 1 */
    bool is_negated;
} Holder;

typedef struct Sum {
    Holder operands[2];
    uint8_t chosen; /* the operand that is fused, counting from 1 */
} Sum;

typedef struct Contraction {
    Draft *draft;
    VEC(Product) products;
    Holder *holders;       /* by value */
    uint32_t *last_writes; /* by value: the node, counting from 1 */
    Sum *sums;             /* by node */
} Contraction;

static bool is_unrounded(const Node *node, Opcode opcode) {
    return node->meaning.kind == IR_COMPUTE && node->opcode == opcode && type_is_float(node->meaning.mods.types[0]) &&
           !node->meaning.mods.round;
}

static bool is_candidate(const Node *node) {
    return (is_unrounded(node, OPCODE_MUL) || is_approximate_division(node)) && !node->guard &&
           !has(node->meaning.mods, FLAG_SAT);
}

static Product *product_of(const Contraction *contraction, Holder holder) {
    return holder.product ? &contraction->products.items[holder.product - 1] : NULL;
}

static void spoil(Contraction *contraction, Value value) {
    if (contraction->holders[value].product)
        product_of(contraction, contraction->holders[value])->is_spoilt = true;
}

static void note_sum(Contraction *contraction, uint32_t index) {
    const Node *nodes = contraction->draft->nodes.items, *sum = &nodes[index];
    for (unsigned i = 0; i < 2; i++) {
        Holder holder = contraction->sums[index].operands[i] = contraction->holders[sum->sources[i]];
        Product *product = product_of(contraction, holder);
        if (!product)
            continue;
        const Node *mul = &nodes[product->node];
        product->is_spoilt |= mul->meaning.mods.types[0] != sum->meaning.mods.types[0] ||
                              has(mul->meaning.mods, FLAG_FTZ) != has(sum->meaning.mods, FLAG_FTZ) ||
                              holder.product == contraction->holders[sum->sources[1 - i]].product;
        product->needs_copies |= contraction->last_writes[mul->sources[0]] > product->node ||
                                 contraction->last_writes[mul->sources[1]] > product->node;
        VEC_PUSH(contraction->draft->scratch, product->sums, index);
    }
}

static bool passes_on(const Contraction *contraction, const Node *node) {
    const Product *product = node->source_count == 1 && !node->guard
                                 ? product_of(contraction, contraction->holders[node->sources[0]])
                                 : NULL;
    if (!product || node->meaning.kind == IR_MOVE)
        return product && (!node->op || node->op->mnemonic->form->action == ACTION_MOVE);
    return node->meaning.kind == IR_COMPUTE && node->opcode == OPCODE_NEG &&
           node->meaning.mods.types[0] == contraction->draft->nodes.items[product->node].meaning.mods.types[0];
}

static void note_node(Contraction *contraction, uint32_t index) {
    const Node *node = &contraction->draft->nodes.items[index];
    Holder result = {0};
    if (is_unrounded(node, OPCODE_ADD) || is_unrounded(node, OPCODE_SUB)) {
        note_sum(contraction, index);
    } else if (passes_on(contraction, node)) {
        result = contraction->holders[node->sources[0]];
        result.is_negated ^= node->meaning.kind == IR_COMPUTE;
    } else {
        for (uint32_t i = 0; i < node->source_count; i++)
            spoil(contraction, node->sources[i]);
    }
    if (is_candidate(node)) {
        VEC_PUSH(contraction->draft->scratch, contraction->products, (Product){index});
        result = (Holder){contraction->products.count};
    }
    for (uint32_t i = 0; i < node->dest_count; i++) {
        if (node->guard)
            spoil(contraction, node->dests[i]);
        contraction->holders[node->dests[i]] = result;
        contraction->last_writes[node->dests[i]] = index + 1;
        if (node_outlives(node, i))
            spoil(contraction, node->dests[i]);
    }
}

static uint8_t operand_holding(const Contraction *contraction, const Sum *sum, const Product *product) {
    return product_of(contraction, sum->operands[0]) == product ? 1 : 2;
}

static void try_to_fuse(Contraction *contraction, Product *product) {
    VEC_EACH (index, product->sums)
        product->is_spoilt |= contraction->sums[*index].chosen != 0;
    if (product->is_spoilt)
        return;
    product->is_fused = true;
    VEC_EACH (index, product->sums)
        contraction->sums[*index].chosen = operand_holding(contraction, &contraction->sums[*index], product);
}

static void choose(Contraction *contraction) {
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t index = 0; index < contraction->draft->nodes.count; index++) {
            for (unsigned i = 0; i < 2 && !contraction->sums[index].chosen; i++) {
                Product *product = product_of(contraction, contraction->sums[index].operands[i]);
                if (product && !product->is_spoilt && (pass || product->sums.count == 1))
                    try_to_fuse(contraction, product);
            }
        }
    }
}

static Value add_temporary(Draft *draft, Nodes *nodes, Node node, const Op *op) {
    node.op = op;
    VEC_PUSH(draft->scratch, *nodes, node);
    return node.dests[0];
}

static Value add_negation(Draft *draft, Nodes *nodes, const Node *sum, Value value) {
    Node node = node_spelled(draft, arena_format(draft->scratch, "neg.%s", type_name(sum->meaning.mods.types[0])), 1);
    node.sources[0] = value;
    node.dests[0] = draft_temporary(draft, value_class(draft, value));
    return add_temporary(draft, nodes, node, sum->op);
}

static Node fused_node(Contraction *contraction, Nodes *nodes, const Node *node, const Sum *sum) {
    Draft *draft = contraction->draft;
    Mods mods = node->meaning.mods;
    Holder holder = sum->operands[sum->chosen - 1];
    const Product *product = product_of(contraction, holder);
    bool subtracts = node->opcode == OPCODE_SUB;
    Node fma = node_spelled(draft,
                            arena_format(draft->scratch, "fma.rn%s%s.%s", has(mods, FLAG_FTZ) ? ".ftz" : "",
                                         has(mods, FLAG_SAT) ? ".sat" : "", type_name(mods.types[0])),
                            3);
    Value addend = node->sources[2 - sum->chosen];
    fma.sources[0] = holder.is_negated != (subtracts && sum->chosen == 2)
                         ? add_negation(draft, nodes, node, product->factors[0])
                         : product->factors[0];
    fma.sources[1] = product->factors[1];
    fma.sources[2] = subtracts && sum->chosen == 1 ? add_negation(draft, nodes, node, addend) : addend;
    fma.dests[0] = node->dests[0];
    fma.op = node->op;
    fma.guard = node->guard;
    fma.guard_negated = node->guard_negated;
    return fma;
}

static void keep_factors(Draft *draft, Nodes *nodes, const Node *node, Product *product) {
    if (is_approximate_division(node)) {
        add_division_factors(draft, nodes, node, product->factors);
        return;
    }
    for (unsigned i = 0; i < 2; i++) {
        Value factor = node->sources[i];
        if (product->needs_copies)
            factor = add_temporary(
                draft, nodes, node_move(draft, draft_temporary(draft, value_class(draft, factor)), factor), node->op);
        product->factors[i] = factor;
    }
}

/* The `mul` stays, for whoever looks at its register. */
static void rewrite(Contraction *contraction) {
    Draft *draft = contraction->draft;
    Nodes nodes = {0};
    uint32_t next_product = 0;
    for (uint32_t index = 0; index < draft->nodes.count; index++) {
        Node node = draft->nodes.items[index];
        Product *product = is_candidate(&node) ? &contraction->products.items[next_product++] : NULL;
        if (product && product->is_fused)
            keep_factors(draft, &nodes, &node, product);
        if (contraction->sums[index].chosen)
            node = fused_node(contraction, &nodes, &node, &contraction->sums[index]);
        VEC_PUSH(draft->scratch, nodes, node);
    }
    draft->nodes = nodes;
}

void contract(Draft *draft) {
    if (draft->function->is_debug)
        return;
    multiply_by_constant_reciprocals(draft);
    bool has_candidate = false;
    VEC_EACH (node, draft->nodes)
        has_candidate |= is_candidate(node);
    if (!has_candidate)
        return;
    find_liveness(draft);
    Contraction contraction = {draft, .holders = ARENA_NEW(draft->scratch, Holder, draft->values.count),
                               .last_writes = ARENA_NEW(draft->scratch, uint32_t, draft->values.count),
                               .sums = ARENA_NEW(draft->scratch, Sum, draft->nodes.count)};
    VEC_EACH (block, draft->blocks) {
        for (uint32_t index = block->first; index < block->end; index++)
            note_node(&contraction, index);
        for (const Node *node = &draft->nodes.items[block->first]; node < &draft->nodes.items[block->end]; node++)
            for (uint32_t i = 0; i < node->dest_count; i++)
                contraction.holders[node->dests[i]] = (Holder){0};
    }
    choose(&contraction);
    rewrite(&contraction);
}
