#include "tools/fuzz/llvm/program.h"

#include <string.h>

#include "tools/support/draft.h"

enum { LANE_DRAWS = 12, UNIFORM_DRAWS = 6, SPLAT_PERCENT = 50, EQUAL_PERCENT = 10 };

bool type_suits_parameter(IrType type) {
    return type.count != 3;
}

Program *program_copy(Task *task, const Program *program) {
    Program *copy = memcpy(task_alloc(task, 1, sizeof *copy), program, sizeof *copy);
    for (Node *node = copy->nodes; node < copy->nodes + copy->count; node++)
        node->values = memcpy(task_alloc(task, LANES, sizeof(IrValue)), node->values, LANES * sizeof(IrValue));
    return copy;
}

static void lane_copy(Program *program, unsigned to, unsigned from) {
    for (Node *node = program->nodes; node < program->nodes + program->count; node++)
        if (node->values)
            node->values[to] = node->values[from];
}

void program_keep_lane(Program *program, unsigned lane) {
    for (unsigned to = 0; to < LANES; to++)
        lane_copy(program, to, lane);
    program->lanes = 1;
}

/* Draws the elements that `mask` has. */
static void value_draw(Rng *rng, IrType type, unsigned bound, unsigned mask, IrValue *value) {
    for (unsigned i = 0; i < ir_length(type); i++) {
        if (!(mask >> i & 1))
            continue;
        Wide bits = ir_draw(rng, type);
        value->elements[i] = !bound || bits < bound ? bits : rng_below(rng, bound);
    }
}

static void leaf_draw(Rng *rng, Node *leaf, unsigned bound) {
    for (unsigned lane = 0; lane < LANES; lane++) {
        if (lane == 0 || leaf->source == SOURCE_BUFFER)
            value_draw(rng, leaf->type, bound, ~0U, &leaf->values[lane]);
        else
            leaf->values[lane] = leaf->values[0];
        if (lane == 0 && leaf->source == SOURCE_CONSTANT && rng_chance(rng, SPLAT_PERCENT))
            for (unsigned i = 1; i < leaf->type.count; i++)
                leaf->values[0].elements[i] = leaf->values[0].elements[0];
    }
}

/* Draws the lane's fresh inputs again, where the operation is undefined, until it is not. */
static bool lane_settle(Rng *rng, Program *program, Node *node, unsigned fresh, unsigned lane) {
    const IrValue *operands[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < node_operand_count(node); i++)
        operands[i] = &program->nodes[node->operands[i]].values[lane];
    for (unsigned draw = 0;; draw++) {
        unsigned undefined = pick_evaluate(&node->pick, operands, &node->values[lane]);
        if (!undefined || !fresh || draw == LANE_DRAWS)
            return !undefined;
        for (unsigned i = 0; i < node_operand_count(node); i++) {
            Node *leaf = &program->nodes[node->operands[i]];
            if (fresh >> i & 1 && leaf->source == SOURCE_BUFFER)
                value_draw(rng, leaf->type, pick_operand_bound(&node->pick, i), leaf->type.count ? undefined : 1,
                           &leaf->values[lane]);
        }
    }
}

/* Equal operands are a boundary too, and one that two draws seldom meet. */
static void operands_draw(Rng *rng, Program *program, const Node *node, unsigned fresh) {
    for (unsigned i = 0; i < node_operand_count(node); i++)
        if (fresh >> i & 1)
            leaf_draw(rng, &program->nodes[node->operands[i]], pick_operand_bound(&node->pick, i));
    for (unsigned i = 0; i < 2 && node_operand_count(node) >= 2; i++) {
        const Node *leaf = &program->nodes[node->operands[i]], *partner = &program->nodes[node->operands[1 - i]];
        if (!(fresh >> i & 1) || leaf->source != SOURCE_BUFFER || !ir_equals(leaf->type, partner->type))
            continue;
        for (unsigned lane = 0; lane < LANES; lane++)
            if (rng_chance(rng, EQUAL_PERCENT))
                leaf->values[lane] = partner->values[lane];
    }
}

bool node_settle(Task *task, Rng *rng, Program *program, unsigned index, unsigned least) {
    Node *node = &program->nodes[index];
    unsigned fresh = 0, defined[LANES], count = 0;
    for (unsigned i = 0; i < node_operand_count(node); i++) {
        Node *operand = &program->nodes[node->operands[i]];
        fresh |= (unsigned)!operand->values << i;
        if (!operand->values)
            operand->values = task_alloc(task, LANES, sizeof(IrValue));
    }
    node->values = task_alloc(task, LANES, sizeof(IrValue));
    for (unsigned draw = 0; count < least && draw < (fresh ? UNIFORM_DRAWS : 1); draw++) {
        operands_draw(rng, program, node, fresh);
        count = 0;
        for (unsigned lane = 0; lane < LANES; lane++)
            if (lane_settle(rng, program, node, fresh, lane))
                defined[count++] = lane;
    }
    if (count == 0 || count < least)
        return false;
    for (unsigned lane = 0, next = 0; lane < LANES; lane++) {
        if (next < count && defined[next] == lane)
            next++;
        else
            lane_copy(program, lane, defined[lane % count]);
    }
    return true;
}

static void program_prune(Program *program) {
    bool is_live[MOST_NODES] = {0};
    for (unsigned i = program->count; i-- > 0;) {
        const Node *node = &program->nodes[i];
        is_live[i] |= node->is_output;
        for (unsigned j = 0; is_live[i] && j < node_operand_count(node); j++)
            is_live[node->operands[j]] = true;
    }
    unsigned places[MOST_NODES] = {0}, count = 0;
    for (unsigned i = 0; i < program->count; i++) {
        if (!is_live[i])
            continue;
        Node *node = &program->nodes[count];
        *node = program->nodes[i];
        places[i] = count++;
        for (unsigned j = 0; j < node_operand_count(node); j++)
            node->operands[j] = places[node->operands[j]];
    }
    program->count = count;
}

static bool node_is_legal(const Program *program, const Node *node) {
    if (node->source != SOURCE_OPERATION)
        return node->source != SOURCE_PARAMETER || type_suits_parameter(node->type);
    for (unsigned i = 0; i < node_operand_count(node); i++) {
        const Node *operand = &program->nodes[node->operands[i]];
        if (!ir_equals(operand->type, pick_operand_type(&node->pick, i)) ||
            (pick_needs_constant(&node->pick, i) && operand->source != SOURCE_CONSTANT))
            return false;
    }
    return pick_is_legal(&node->pick) && ir_equals(node->type, pick_result_type(&node->pick));
}

bool program_settle(Task *task, Rng *rng, Program *program) {
    program_prune(program);
    for (unsigned i = 0; i < program->count; i++) {
        Node *node = &program->nodes[i];
        if (!node_is_legal(program, node))
            return false;
        if (node->source == SOURCE_OPERATION && !node_settle(task, rng, program, i, 1))
            return false;
        if (node->is_output && !node->values) {
            node->values = task_alloc(task, LANES, sizeof(IrValue));
            leaf_draw(rng, node, 0);
        }
    }
    return program->count > 0;
}

/* Odd widths are named by the one that stands for their range. */
static const char *type_trait(Task *task, IrType type) {
    return ir_mangle(task, ir_shaped(ir_scalars[ir_rank(type)], type.count));
}

static void operation_print_traits(Task *task, FILE *out, const Program *program, const Node *node) {
    const Pick *pick = &node->pick;
    const char *word = pick_word(task, pick);
    const char *name = task_format(task, "%s%s%s", pick->op->name, *pick->op->name && *word ? "." : "", word);
    fprintf(out, " %s:%s", name, type_trait(task, pick->type));
    if (pick->op->other_domain)
        fprintf(out, ":%s", type_trait(task, pick->other));
    fputs(pick_flags(task, pick, task_format(task, " %s+", name)), out);
    for (unsigned i = 0; i < node_operand_count(node); i++) {
        if (program->nodes[node->operands[i]].source == SOURCE_CONSTANT && !pick_needs_constant(pick, i))
            fprintf(out, " %s+constant", name);
        if (i > 0 && node->operands[i] == node->operands[i - 1] && !pick->op->module)
            fprintf(out, " %s+same", name);
    }
}

const char *program_traits(Task *task, const Program *program) {
    static const char *const styles[] = {"global-pointers", "read-only", "unaligned", "sign-extends"};
    Draft draft;
    FILE *out = draft_open(&draft);
    for (const Node *node = program->nodes; node < program->nodes + program->count; node++) {
        if (node->source == SOURCE_OPERATION)
            operation_print_traits(task, out, program, node);
        else if (node->source == SOURCE_PARAMETER)
            fprintf(out, " parameter:%s", type_trait(task, node->type));
        else if (node->is_output && !ir_equals(node->type, ir_scalars[0]))
            fprintf(out, " copy:%s", type_trait(task, node->type));
    }
    for (size_t i = 0; i < COUNT_OF(styles); i++)
        if (program->style >> i & 1)
            fprintf(out, " with:%s", styles[i]);
    const char *traits = draft_close(task, &draft);
    return traits + (*traits == ' ');
}
