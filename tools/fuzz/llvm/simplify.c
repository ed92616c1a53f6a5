#include "tools/fuzz/llvm/simplify.h"

#include "tools/fuzz/kit/words.h"
#include "tools/support/text.h"

enum { MOST_CHOICES = 16, FLAG_COUNT = 8, STYLE_COUNT = 4 };

/* `applies` is cheap, and says whether `apply` is worth a copy of the program. `node` is the first node for a step that
 * concerns the whole program. */
typedef struct Step {
    bool is_for_each_node;
    unsigned options;
    bool (*applies)(const Program *program, const Node *node, unsigned option);
    void (*apply)(Program *program, Node *node, unsigned option);
} Step;

static unsigned outputs_count(const Program *program) {
    unsigned count = 0;
    for (unsigned i = 0; i < program->count; i++)
        count += program->nodes[i].is_output;
    return count;
}

static bool can_isolate(const Program *program, const Node *node, unsigned option) {
    (void)option;
    return !node->is_output || outputs_count(program) > 1;
}

static void isolate(Program *program, Node *node, unsigned option) {
    (void)option;
    for (Node *other = program->nodes; other < program->nodes + program->count; other++)
        other->is_output = other == node;
}

static bool can_hide(const Program *program, const Node *node, unsigned option) {
    (void)option;
    return node->is_output && outputs_count(program) > 1;
}

static void hide(Program *program, Node *node, unsigned option) {
    (void)program, (void)option;
    node->is_output = false;
}

static bool can_load(const Program *program, const Node *node, unsigned option) {
    (void)program, (void)option;
    return node->source != SOURCE_BUFFER;
}

/* The node keeps its values, so what follows it sees no change. */
static void load(Program *program, Node *node, unsigned option) {
    (void)program, (void)option;
    node->source = SOURCE_BUFFER;
}

static bool can_bypass(const Program *program, const Node *node, unsigned operand) {
    return operand < node_operand_count(node) && ir_equals(program->nodes[node->operands[operand]].type, node->type);
}

static void bypass(Program *program, Node *node, unsigned operand) {
    unsigned from = node - program->nodes, to = node->operands[operand];
    program->nodes[to].is_output |= node->is_output;
    node->is_output = false;
    for (Node *user = node + 1; user < program->nodes + program->count; user++)
        for (unsigned i = 0; i < node_operand_count(user); i++)
            if (user->operands[i] == from)
                user->operands[i] = to;
}

/* The plainest operations that only carry a value: through memory, from an initialiser, and through a call. */
static const char *const carriers[] = {"addrspace", "initializer.struct", "call"};

static bool can_recarry(const Program *program, const Node *node, unsigned option) {
    (void)program;
    if (node->source != SOURCE_OPERATION ||
        !words_have("memory address-spaces calls aggregates", node->pick.op->feature))
        return false;
    for (unsigned i = 0; i <= option && i < COUNT_OF(carriers); i++)
        if (text_equals(node->pick.op->name, carriers[i]))
            return false;
    return true;
}

static void recarry(Program *program, Node *node, unsigned option) {
    unsigned carried = node->operands[0];
    for (unsigned i = 0; i < node_operand_count(node); i++)
        if (can_bypass(program, node, i))
            carried = node->operands[i];
    node->pick = (Pick){.type = node->type};
    op_find(carriers[option], &node->pick);
    for (unsigned i = 0; i < MOST_OPERANDS; i++)
        node->operands[i] = carried;
}

static bool can_unflag(const Program *program, const Node *node, unsigned flag) {
    (void)program;
    return node->source == SOURCE_OPERATION && node->pick.flags >> flag & 1;
}

static void unflag(Program *program, Node *node, unsigned flag) {
    (void)program;
    node->pick.flags &= ~(1U << flag);
}

static bool can_unstyle(const Program *program, const Node *node, unsigned style) {
    (void)node;
    return program->style >> style & 1;
}

static void unstyle(Program *program, Node *node, unsigned style) {
    (void)node;
    program->style &= ~(1U << style);
}

/* The failing inputs of one type or choice say little of another's, so all lanes are drawn anew. */
static void inputs_forget(Program *program) {
    program->lanes = LANES;
    for (Node *node = program->nodes; node < program->nodes + program->count; node++)
        if (node->source == SOURCE_BUFFER)
            node->values = NULL;
}

static bool can_rechoose(const Program *program, const Node *node, unsigned choice) {
    (void)program;
    return node->source == SOURCE_OPERATION && choice < node->pick.choice;
}

static void rechoose(Program *program, Node *node, unsigned choice) {
    node->pick.choice = choice;
    inputs_forget(program);
}

/* An option is a new length, and the first of the old elements that it keeps. */
static unsigned option_count(unsigned option) {
    static const unsigned counts[] = {0, 2, 4};
    return counts[option / MOST_ELEMENTS];
}

static bool is_first_with(const Program *program, const Node *node, bool (*agree)(IrType, IrType)) {
    const Node *first = program->nodes;
    while (!agree(first->type, node->type))
        first++;
    return first == node;
}

static bool can_shorten(const Program *program, const Node *node, unsigned option) {
    unsigned count = option_count(option), first = option % MOST_ELEMENTS, length = count ? count : 1;
    return count < node->type.count && first % length == 0 && first + length <= node->type.count &&
           is_first_with(program, node, shapes_match);
}

static void shorten(Program *program, Node *model, unsigned option) {
    unsigned from = model->type.count, to = option_count(option), first = option % MOST_ELEMENTS;
    for (Node *node = program->nodes; node < program->nodes + program->count; node++) {
        for (unsigned lane = 0; node->type.count == from && lane < LANES; lane++)
            for (unsigned i = 0; i < MOST_ELEMENTS; i++)
                node->values[lane].elements[i] = i < (to ? to : 1) ? node->values[lane].elements[first + i] : 0;
        IrType *types[] = {&node->type, &node->pick.type, &node->pick.other};
        for (size_t i = 0; i < COUNT_OF(types); i++)
            if (types[i]->count == from)
                types[i]->count = to;
    }
}

static bool can_retype(const Program *program, const Node *node, unsigned rank) {
    size_t own = ir_rank(node->type);
    return rank < ir_scalar_count && (rank < own || (rank == own && ir_scalars[rank].bits != node->type.bits)) &&
           ir_is_float(ir_scalars[rank]) == ir_is_float(node->type) && is_first_with(program, node, elements_match);
}

/* Keeps a constant's place in its type where it has one: the sign's position, the least and the greatest value. */
static Wide element_convert(IrType from, IrType to, Wide bits) {
    if (ir_is_float(from))
        return ir_from_number(to, ir_to_number(from, bits));
    if (from.bits < 8)
        return bits & ir_mask(to);
    if (bits == from.bits - 1)
        return to.bits - 1;
    if (bits == ir_sign_bit(from) || bits == ir_sign_bit(from) - 1)
        return ir_sign_bit(to) - (bits & 1);
    return (Wide)ir_signed(from, bits) & ir_mask(to);
}

static bool node_is_fixed_operand(const Program *program, const Node *node) {
    for (const Node *user = node + 1; user < program->nodes + program->count; user++)
        for (unsigned i = 0; i < node_operand_count(user); i++)
            if (&program->nodes[user->operands[i]] == node && !pick_operand_is_generic(&user->pick, i))
                return true;
    return false;
}

static void retype(Program *program, Node *model, unsigned rank) {
    IrType from = model->type, to = ir_scalars[rank];
    for (Node *node = program->nodes; node < program->nodes + program->count; node++) {
        if (node->source == SOURCE_OPERATION) {
            if (elements_match(node->pick.type, from))
                node->pick.type = ir_shaped(to, node->pick.type.count);
            if (elements_match(node->pick.other, from))
                node->pick.other = ir_shaped(to, node->pick.other.count);
            node->type = pick_result_type(&node->pick);
        } else if (elements_match(node->type, from) && !node_is_fixed_operand(program, node)) {
            node->type = ir_shaped(to, node->type.count);
            for (unsigned lane = 0; lane < LANES; lane++)
                for (Wide *bits = node->values[lane].elements, *end = bits + ir_length(node->type); bits < end; bits++)
                    *bits = element_convert(from, to, *bits);
        }
    }
    inputs_forget(program);
}

static bool can_keep_lane(const Program *program, const Node *node, unsigned lane) {
    (void)node, (void)lane;
    return program->lanes > 1;
}

static void keep_lane(Program *program, Node *node, unsigned lane) {
    (void)node;
    program_keep_lane(program, lane);
}

static const Step steps[] = {
    {true, 1, can_isolate, isolate},
    {true, 1, can_hide, hide},
    {true, 1, can_load, load},
    {true, MOST_OPERANDS, can_bypass, bypass},
    {true, COUNT_OF(carriers), can_recarry, recarry},
    {true, FLAG_COUNT, can_unflag, unflag},
    {false, STYLE_COUNT, can_unstyle, unstyle},
    {true, 3 * MOST_ELEMENTS, can_shorten, shorten},
    {true, MOST_CHOICES, can_retype, retype},
    {true, MOST_CHOICES, can_rechoose, rechoose},
    {false, LANES, can_keep_lane, keep_lane},
};

/* Smaller is simpler. A step can leave it unchanged when it finds nothing to change. */
static size_t program_weigh(const Program *program) {
    size_t weight = 0;
    for (const Node *node = program->nodes; node < program->nodes + program->count; node++)
        weight += 2 * ir_rank(node->type) + (ir_scalars[ir_rank(node->type)].bits != node->type.bits);
    return weight;
}

static const Program *step_take(Task *task, const Program *program, const Step *step, size_t place, unsigned option) {
    if (place >= program->count || !step->applies(program, &program->nodes[place], option))
        return NULL;
    Program *copy = program_copy(task, program);
    step->apply(copy, &copy->nodes[place], option);
    Rng rng = {option};
    if (!program_settle(task, &rng, copy) || (step->apply == retype && program_weigh(copy) >= program_weigh(program)))
        return NULL;
    return copy;
}

/* Every step has room for the most nodes, so that an index keeps its meaning as the program shrinks. */
const Program *program_simplify(Task *task, const Program *program, size_t index, bool *is_past_end) {
    for (const Step *step = steps; step < steps + COUNT_OF(steps); step++) {
        size_t count = step->options * (step->is_for_each_node ? MOST_NODES : 1);
        if (index < count)
            return step_take(task, program, step, index / step->options, index % step->options);
        index -= count;
    }
    *is_past_end = true;
    return NULL;
}
