/* `div.approx` and `div.full` as the GPU's assembler expands them: the dividend times the divisor's reciprocal, each
 * scaled as in vm/lanes/approximate.h. That product may be contracted, and a constant's reciprocal is correctly
 * rounded. */
#include "vm/lower/division.h"

enum {
    ONE = 0x3f800000,
    QUARTER = 0x3e800000,
    TWO_TO_24 = 0x4b800000,
    TWO_TO_126 = 0x7e800000,
    LEAST_NORMAL = 0x00800000
};

typedef struct Expansion {
    Draft *draft;
    Nodes *nodes;
    const Node *division;
} Expansion;

bool is_approximate_division(const Node *node) {
    return node->meaning.kind == IR_COMPUTE && node->opcode == OPCODE_DIV && node->meaning.mods.types[0] == TYPE_F32 &&
           (mnemonic_has(node->op->mnemonic, "approx") || mnemonic_has(node->op->mnemonic, "full"));
}

static Value add(const Expansion *expansion, const char *mnemonic, Value a, Value b, Value c) {
    const Value sources[] = {a, b, c};
    Node node = node_spelled(expansion->draft, mnemonic, c ? 3 : b ? 2 : 1);
    memcpy(node.sources, sources, node.source_count * sizeof *sources);
    node.dests[0] = draft_temporary(expansion->draft, CLASS_32);
    node.op = expansion->division->op;
    VEC_PUSH(expansion->draft->scratch, *expansion->nodes, node);
    return node.dests[0];
}

static Value constant(const Expansion *expansion, uint32_t bits) {
    return draft_constant(expansion->draft, CLASS_32, bits);
}

/* `within` if low <= high, and otherwise the constant `beyond`. */
static Value choose(const Expansion *expansion, Value low, Value high, Value within, uint32_t beyond) {
    Value margin = add(expansion, "sub.rn.f32", high, low, NO_VALUE);
    return add(expansion, "slct.f32.f32", within, constant(expansion, beyond), margin);
}

static Value divisor_scale(const Expansion *expansion) {
    const Node *division = expansion->division;
    Value size = add(expansion, "abs.f32", division->sources[1], NO_VALUE, NO_VALUE), scale = constant(expansion, ONE);
    if (mnemonic_has(division->op->mnemonic, "full"))
        scale = choose(expansion, size, constant(expansion, TWO_TO_126), scale, QUARTER);
    if (!has(division->meaning.mods, FLAG_FTZ))
        scale = choose(expansion, constant(expansion, LEAST_NORMAL), size, scale, TWO_TO_24);
    return scale;
}

static void add_factors(const Expansion *expansion, const char *reciprocal, Value factors[2]) {
    const Node *division = expansion->division;
    const char *multiply = has(division->meaning.mods, FLAG_FTZ) ? "mul.rn.ftz.f32" : "mul.rn.f32";
    Value scale = divisor_scale(expansion), divisor = add(expansion, multiply, division->sources[1], scale, NO_VALUE);
    factors[0] = add(expansion, multiply, division->sources[0], scale, NO_VALUE);
    factors[1] = add(expansion, reciprocal, divisor, NO_VALUE, NO_VALUE);
}

void add_division_factors(Draft *draft, Nodes *nodes, const Node *division, Value factors[2]) {
    add_factors(&(Expansion){draft, nodes, division}, "rcp.approx.ftz.f32", factors);
}

/* For each value, whether it is a constant or has one write, which copies such a value. */
static bool *find_constants(Draft *draft) {
    find_liveness(draft);
    uint32_t *writes = ARENA_NEW(draft->scratch, uint32_t, draft->values.count);
    bool *is_known = ARENA_NEW(draft->scratch, bool, draft->values.count);
    for (Value value = 0; value < draft->values.count; value++)
        is_known[value] = value_info(draft, value)->is_constant;
    VEC_EACH (node, draft->nodes)
        for (uint32_t i = 0; i < node->dest_count; i++)
            writes[node->dests[i]]++;
    VEC_EACH (node, draft->nodes)
        if (node->meaning.kind == IR_MOVE && !node->guard && writes[node->dests[0]] == 1 &&
            !value_info(draft, node->dests[0])->is_unwritten)
            is_known[node->dests[0]] = is_known[node->sources[0]];
    return is_known;
}

void multiply_by_constant_reciprocals(Draft *draft) {
    bool has_division = false;
    VEC_EACH (node, draft->nodes)
        has_division |= is_approximate_division(node);
    if (!has_division)
        return;
    const bool *is_known = find_constants(draft);
    Nodes nodes = {0};
    VEC_EACH (node, draft->nodes) {
        Node last = *node;
        if (is_approximate_division(node) && is_known[node->sources[1]]) {
            last = node_binary(draft, has(node->meaning.mods, FLAG_FTZ) ? "mul.ftz.f32" : "mul.f32", node->dests[0],
                               NO_VALUE, NO_VALUE);
            add_factors(&(Expansion){draft, &nodes, node}, "rcp.rn.ftz.f32", last.sources);
            last.op = node->op;
            last.guard = node->guard;
            last.guard_negated = node->guard_negated;
        }
        VEC_PUSH(draft->scratch, nodes, last);
    }
    draft->nodes = nodes;
}
