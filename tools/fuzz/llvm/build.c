#include "tools/fuzz/llvm/build.h"

enum { PICK_DRAWS = 400, LEAST_LANES = LANES / 4, PARAMETER_PERCENT = 8, STYLE_PERCENT = 25, RECENT_NODES = 5 };

static const unsigned NO_OPERANDS[MOST_OPERANDS] = {NO_NODE, NO_NODE, NO_NODE};

Builder builder_open(Task *task, Rng *rng, const Menu *menu) {
    Builder builder = {task, rng, menu, .mix = rng_next(rng)};
    for (size_t i = 0; i < PALETTE_SIZE; i++)
        builder.palette[i] = ir_scalar_draw(rng);
    return builder;
}

void builder_start(Builder *builder) {
    Program *program = builder->program = task_alloc(builder->task, 1, sizeof *program);
    program->lanes = LANES;
    for (unsigned style = 1; style & STYLE_ALL; style *= 2)
        if (rng_chance(builder->rng, style == STYLE_UNALIGNED ? STYLE_PERCENT / 5 : STYLE_PERCENT))
            program->style |= style;
    if (!bench_allows(builder->menu->bench, "address-spaces"))
        program->style &= ~STYLE_GLOBAL_POINTERS;
}

unsigned builder_add_leaf(Builder *builder, IrType type, Source source) {
    Program *program = builder->program;
    if (program->count == MOST_NODES)
        return NO_NODE;
    program->nodes[program->count] = (Node){source, type};
    return program->count++;
}

static Source source_draw(Builder *builder, const Pick *pick, unsigned index, unsigned constant_percent) {
    if (pick_needs_constant(pick, index) || rng_chance(builder->rng, constant_percent))
        return SOURCE_CONSTANT;
    bool is_parameter =
        rng_chance(builder->rng, PARAMETER_PERCENT) && type_suits_parameter(pick_operand_type(pick, index));
    return is_parameter ? SOURCE_PARAMETER : SOURCE_BUFFER;
}

unsigned builder_add_operation(Builder *builder, Pick pick, const unsigned *operands, unsigned constant_percent) {
    Program *program = builder->program;
    unsigned start = program->count;
    if (start + MOST_OPERANDS >= MOST_NODES)
        return NO_NODE;
    Node node = {SOURCE_OPERATION, pick_result_type(&pick), pick};
    for (unsigned i = 0; i < MOST_OPERANDS && i < op_operand_count(pick.op); i++)
        node.operands[i] = operands[i] != NO_NODE ? operands[i]
                                                  : builder_add_leaf(builder, pick_operand_type(&pick, i),
                                                                     source_draw(builder, &pick, i, constant_percent));
    unsigned index = program->count++;
    program->nodes[index] = node;
    if (node_settle(builder->task, builder->rng, program, index, LEAST_LANES))
        return index;
    program->count = start;
    return NO_NODE;
}

const Program *builder_finish(Builder *builder) {
    Program *program = builder->program;
    for (Node *node = program->nodes; node < program->nodes + program->count; node++) {
        node->is_output = node->source == SOURCE_OPERATION;
        for (unsigned i = 0; i < node_operand_count(node); i++)
            program->nodes[node->operands[i]].is_output = false;
    }
    return program_settle(builder->task, builder->rng, program) ? program : NULL;
}

/* The first pass of the sweep has run-time operands and no flags; the later ones mix in constants and flags. */
const Program *build_single(Builder *builder, uint64_t number) {
    const Menu *menu = builder->menu;
    if (menu->sweep_count == 0)
        return NULL;
    Pick pick = menu->sweep[number % menu->sweep_count], varied = pick;
    varied.type = type_vary(builder->rng, pick.type);
    varied.other = type_vary(builder->rng, pick.other);
    if (menu_allows(builder->task, menu, &varied))
        pick = varied;
    bool is_first_pass = number < menu->sweep_count;
    pick.flags = menu_draw_flags(menu, builder->rng, pick.op, is_first_pass ? 0 : 50);
    builder_start(builder);
    builder_add_operation(builder, pick, NO_OPERANDS, is_first_pass ? 0 : 35);
    return builder_finish(builder);
}

static IrType type_draw(Builder *builder, bool is_mixed, unsigned count) {
    IrType scalar = is_mixed ? RNG_PICK(builder->rng, builder->palette) : ir_scalar_draw(builder->rng);
    return ir_shaped(scalar, count);
}

static bool mix_has(const Builder *builder, const Op *op) {
    Rng rng = {builder->mix};
    for (const char *letter = op->text; *letter; letter++)
        rng.state = rng.state * 31 + (unsigned char)*letter;
    return rng_chance(&rng, 50);
}

/* Finds an operation with an operand of that node's type, and connects the two. */
static bool pick_draw(Builder *builder, bool is_mixed, unsigned feed, Pick *pick, unsigned *operands) {
    const Menu *menu = builder->menu;
    Rng *rng = builder->rng;
    for (unsigned draw = 0; draw < PICK_DRAWS && menu->choice_count > 0; draw++) {
        *pick = menu->choices[rng_below(rng, menu->choice_count)];
        IrType fed =
            feed == NO_NODE ? type_draw(builder, is_mixed, count_draw(rng)) : builder->program->nodes[feed].type;
        IrType partner = type_draw(builder, is_mixed, rng_chance(rng, 75) ? fed.count : count_draw(rng));
        if (rng_chance(rng, 15))
            partner = ir_shaped(fed, count_draw(rng));
        bool is_main = rng_chance(rng, 70);
        pick->type = is_main ? fed : partner;
        pick->other = is_main ? partner : fed;
        unsigned slot = rng_below(rng, op_operand_count(pick->op));
        if ((is_mixed && !mix_has(builder, pick->op)) || !menu_allows(builder->task, menu, pick) ||
            pick_needs_constant(pick, slot) || !ir_equals(pick_operand_type(pick, slot), fed))
            continue;
        for (unsigned i = 0; i < MOST_OPERANDS; i++)
            operands[i] = i == slot ? feed : NO_NODE;
        pick->flags = menu_draw_flags(menu, rng, pick->op, 15);
        return true;
    }
    return false;
}

/* Gives each open operand, with that chance, an earlier node of its type. */
static void operands_share(Builder *builder, const Pick *pick, unsigned *operands, unsigned percent) {
    const Program *program = builder->program;
    for (unsigned i = 0; i < MOST_OPERANDS && i < op_operand_count(pick->op) && program->count > 0; i++) {
        if (operands[i] != NO_NODE || pick_needs_constant(pick, i) || !rng_chance(builder->rng, percent))
            continue;
        unsigned start = rng_below(builder->rng, program->count);
        for (unsigned step = 0; step < program->count && operands[i] == NO_NODE; step++)
            if (ir_equals(program->nodes[(start + step) % program->count].type, pick_operand_type(pick, i)))
                operands[i] = (start + step) % program->count;
    }
}

static unsigned builder_grow(Builder *builder, bool is_mixed, unsigned feed, unsigned share_percent) {
    Pick pick;
    unsigned operands[MOST_OPERANDS];
    if (!pick_draw(builder, is_mixed, feed, &pick, operands))
        return NO_NODE;
    operands_share(builder, &pick, operands, share_percent);
    return builder_add_operation(builder, pick, operands, feed == NO_NODE ? 25 : 50);
}

const Program *build_chain(Builder *builder, unsigned length) {
    builder_start(builder);
    unsigned last = NO_NODE;
    for (unsigned added = 0, draw = 0; added < length && draw < 3 * length; draw++) {
        unsigned node = builder_grow(builder, false, last, 20);
        added += node != NO_NODE;
        last = node != NO_NODE ? node : last;
    }
    return builder_finish(builder);
}

const Program *build_graph(Builder *builder, unsigned length) {
    builder_start(builder);
    unsigned results[MOST_NODES], count = 0;
    for (unsigned draw = 0; count < length && draw < 2 * length; draw++) {
        unsigned recent = count < RECENT_NODES ? count : RECENT_NODES;
        unsigned feed = count ? results[count - 1 - rng_below(builder->rng, recent)] : NO_NODE;
        results[count] = builder_grow(builder, true, feed, 60);
        count += results[count] != NO_NODE;
    }
    return builder_finish(builder);
}
