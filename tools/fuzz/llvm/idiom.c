/* idiom.c: the shapes that peephole optimisers look for, at any type and with any constants. */
#include <stdlib.h>

#include "tools/fuzz/kit/words.h"
#include "tools/fuzz/llvm/build.h"
#include "tools/support/text.h"

enum { STACK_SIZE = 8, NEAR_MISS_PERCENT = 8, TYPE_DRAWS = 50 };

/* In postfix. a, b and c are inputs of an integer type, x, y and z of a float type, w of a wider integer type, and p is
 * a boolean; "lshr|ashr" is either. A cast goes to whichever of those types it can. A constant has the type of the
 * value before it, or of `a` after a comparison: a number, any (K), a shift amount (S), a low mask (M), a power of two
 * (P), a run of ones (R), the sign's position (H), the width of `a` (N), or an end of the range of `a` (L, G). */
static const char *const idioms[] = {
    /* Fields of bits. */
    "a S lshr|ashr M and",
    "a R and S lshr|ashr",
    "a S shl S lshr|ashr",
    "a S lshr|ashr S shl",
    "a M and S shl",
    "a b lshr|ashr M and",
    "a R and b S shl or",
    "a R and b R and or",
    "a S shl b S lshr or",
    "a S shl a S lshr or",
    "a b shl a N b sub lshr or",
    "a b M and shl|lshr|ashr",
    "a a b fshl|fshr",
    "a a S fshl|fshr",
    "a b S fshl|fshr",
    "w S lshr|ashr trunc",
    "w S lshr|ashr trunc sext|zext",
    "w trunc sext|zext",
    "w R and|or trunc",
    "a zext|sext S shl|lshr|ashr",
    "a zext|sext M and",
    "a zext N shl b zext or",
    "w N lshr|ashr trunc w trunc add|xor",
    "a bswap S lshr|ashr",
    "a bitreverse S lshr|ashr",
    "a b and a -1 xor c and or",
    "a -1 xor b and|or",
    /* Products and quotients. */
    "a b mul c add|sub",
    "a K mul c add|sub",
    "a S shl b add|sub",
    "a b 1 add mul",
    "a sext|zext b sext|zext mul",
    "a sext|zext K mul",
    "a sext|zext P mul",
    "a sext|zext b sext|zext mul w add",
    "a b mul sext|zext",
    "a S shl sext|zext",
    "a sext|zext b sext|zext mul N lshr|ashr trunc",
    "a K udiv|sdiv|urem|srem",
    "a P udiv|sdiv|urem|srem",
    "a b udiv|sdiv a b urem|srem add",
    "a a b udiv|sdiv b mul sub",
    "a sext|zext b sext|zext udiv|sdiv|urem|srem",
    "a p 1 K select mul",
    "a b mul p 0 K select add",
    /* Comparisons and what they choose. */
    "a b icmp a b select",
    "a K icmp a K select",
    "a b icmp sext|zext",
    "a 0 icmp 0 a sub a select",
    "a H ashr a xor a H ashr sub",
    "a b icmp a b sub b a sub select",
    "a b icmp a c icmp and|or|xor",
    "a K icmp a K icmp and|or",
    "a P and 0 icmp",
    "a b add|sub a icmp",
    "a sext|zext b sext|zext icmp",
    "a sext|zext K icmp",
    "w trunc K icmp",
    "a b icmp 0 -1 select",
    "a b icmp 1 0 select",
    "a b icmp -1 xor",
    "a K smin|umin K smax|umax",
    "a 0 smax b smin|umin",
    "a b smin|smax|umin|umax c smin|smax|umin|umax",
    "w L smax G smin trunc",
    "w 0 smax M smin|umin trunc",
    "a b add 0 smax",
    "a sext|zext b sext|zext add|sub 1 lshr|ashr trunc",
    "a sext|zext b sext|zext sub abs trunc",
    "a 0 icmp N a ctlz|cttz select",
    "a ctlz|cttz|ctpop zext",
    "w ctlz|cttz|ctpop trunc",
    "a ctpop 1 icmp",
    "b N icmp a b shl|lshr 0 select",
    "a b N umin shl|lshr|ashr",
    /* Floats. */
    "x y fmul z fadd|fsub",
    "z x y fmul fsub",
    "x fneg y fadd|fsub|fmul",
    "x y fadd|fsub|fmul fneg",
    "x K fadd|fsub|fmul|fdiv",
    "x 0 fadd|fsub|fmul",
    "x P fmul|fdiv",
    "x y K fma",
    "x K y fma",
    "x fneg y z fneg fma",
    "x y z fma 0 maxnum|maximum",
    "x y fcmp x y select",
    "x K fcmp x K select",
    "x 0 fcmp x fneg x select",
    "x 0 maxnum|maximum 1 minnum|minimum",
    "x y minnum|maxnum|minimum|maximum z minnum|maxnum|minimum|maximum",
    "x fabs K fcmp",
    "x fabs fneg",
    "x K copysign",
    "x y fcmp uitofp|sitofp",
    "x y fcmp sext|zext",
    "x 1 x sqrt fdiv fmul",
    "x floor|ceil|rint|round fptosi|fptoui",
    "x fptosi|fptoui sitofp|uitofp",
    "a sitofp|uitofp fptosi|fptoui",
    "a sext|zext sitofp|uitofp",
    "a M and sitofp|uitofp",
    "a sitofp|uitofp fptrunc|fpext",
    "x fpext y fpext fadd|fmul|fdiv fptrunc",
    "x fptrunc fpext",
    "x fpext K fcmp",
    "x fptrunc fptrunc",
    "x fptosi|fptoui K smin|umin",
    /* Vectors. */
    "a extractelement sext|zext",
    "a extractelement K icmp",
    "a b shufflevector extractelement",
    "a a extractelement insertelement",
    "a b shufflevector c shufflevector",
    "a bitcast S lshr|ashr",
    "a sext|zext b sext|zext mul reduce.add",
    "a b icmp bitcast",
    "x extractelement fpext",
};

typedef struct Machine {
    Builder *builder;
    IrType narrow, wide, real;
    unsigned inputs[sizeof "abcwpxyz"];
    unsigned stack[STACK_SIZE], depth;
} Machine;

static unsigned input_get(Machine *machine, char name) {
    static const char names[] = "abcwpxyz";
    size_t index = strchr(names, name) - names;
    IrType type = name == 'w' ? machine->wide : name >= 'x' ? machine->real : machine->narrow;
    if (name == 'p')
        type.bits = 1;
    if (machine->inputs[index] == NO_NODE)
        machine->inputs[index] = builder_add_leaf(machine->builder, type, SOURCE_BUFFER);
    return machine->inputs[index];
}

static Wide constant_draw(const Machine *machine, IrType type, const char *word) {
    Rng *rng = machine->builder->rng;
    unsigned bits = type.bits, amount = rng_chance(rng, 30) ? rng_below(rng, bits) / 8 * 8 : rng_below(rng, bits);
    if (*word == 'K')
        return ir_draw(rng, type);
    if (ir_is_float(type))
        return ir_from_number(type, *word == 'P' ? (long double)(1ULL << amount) / 16 : strtol(word, NULL, 10));
    switch (*word) {
    case 'S': return amount;
    case 'M': return ir_mask(type) >> amount;
    case 'P': return (Wide)1 << amount;
    case 'R': return ir_mask(type) >> rng_below(rng, bits) << amount;
    case 'H': return bits - 1;
    case 'N': return machine->narrow.bits;
    case 'L': return -ir_sign_bit(machine->narrow);
    case 'G': return ir_sign_bit(machine->narrow) - 1;
    default: return (Wide)strtol(word, NULL, 10);
    }
}

static unsigned constant_add(Machine *machine, const char *word) {
    Builder *builder = machine->builder;
    IrType type = builder->program->nodes[machine->stack[machine->depth - 1]].type;
    if (type.bits == 1 && !text_equals(word, "-1"))
        type = machine->narrow;
    unsigned index = builder_add_leaf(builder, type, SOURCE_CONSTANT);
    IrValue *values = builder->program->nodes[index].values = task_alloc(builder->task, LANES, sizeof *values);
    Wide bits = constant_draw(machine, type, word) & ir_mask(type);
    for (unsigned lane = 0; lane < LANES; lane++)
        for (unsigned i = 0; i < ir_length(type); i++)
            values[lane].elements[i] = bits;
    return index;
}

/* A name with no choice in it, such as "icmp", gets any of them. So, now and then, does every other. */
static bool operation_choose(Machine *machine, const char *word, Pick *pick) {
    Builder *builder = machine->builder;
    char **names = words_list(builder->task, word, "|");
    const char *name = names[rng_below(builder->rng, text_count(word, '|') + 1)];
    if (!op_find(name, pick))
        return false;
    if (text_equals(name, pick->op->name) || rng_chance(builder->rng, NEAR_MISS_PERCENT))
        pick->choice = rng_below(builder->rng, op_choice_count(pick->op));
    pick->flags = menu_draw_flags(builder->menu, builder->rng, pick->op, 25);
    return true;
}

/* The operands that the stack gives are the leading ones; indices, masks and the like are drawn. */
static unsigned operands_stacked(const Op *op) {
    return strspn(strchr(op->signature, ':') + 1, "TSBE");
}

static bool operation_fit(Machine *machine, Pick *pick, const unsigned *operands, unsigned count) {
    Builder *builder = machine->builder;
    const Node *nodes = builder->program->nodes;
    pick->type = nodes[operands[pick->op->signature[2] == 'B']].type;
    const IrType usual[] = {machine->narrow, machine->wide, machine->real};
    for (unsigned draw = 0; draw < TYPE_DRAWS; draw++) {
        pick->other = draw < COUNT_OF(usual) ? ir_shaped(usual[draw], pick->type.count)
                                             : ir_shaped(ir_scalar_draw(builder->rng),
                                                         draw % 2 ? pick->type.count : count_draw(builder->rng));
        bool fits = menu_allows(builder->task, builder->menu, pick);
        for (unsigned i = 0; fits && i < count; i++)
            fits = ir_equals(nodes[operands[i]].type, pick_operand_type(pick, i));
        if (fits)
            return true;
    }
    return false;
}

static unsigned operation_add(Machine *machine, const char *word) {
    Pick pick = {0};
    if (!operation_choose(machine, word, &pick))
        return NO_NODE;
    unsigned operands[MOST_OPERANDS] = {NO_NODE, NO_NODE, NO_NODE}, count = operands_stacked(pick.op);
    machine->depth -= count;
    for (unsigned i = 0; i < count; i++)
        operands[i] = machine->stack[machine->depth + i];
    return operation_fit(machine, &pick, operands, count) ? builder_add_operation(machine->builder, pick, operands, 70)
                                                          : NO_NODE;
}

static IrType scalar_draw_of(Rng *rng, bool is_float) {
    for (;;) {
        IrType type = ir_scalar_draw(rng);
        if (ir_is_float(type) == is_float && type.bits > 1 && type.bits <= 64)
            return type;
    }
}

const Program *build_idiom(Builder *builder) {
    Rng *rng = builder->rng;
    const char *idiom = RNG_PICK(rng, idioms);
    unsigned count = count_draw(rng);
    while (!count && (strstr(idiom, "element") || strstr(idiom, "vector") || strstr(idiom, "reduce")))
        count = count_draw(rng);
    Machine machine = {builder, ir_shaped(scalar_draw_of(rng, false), count)};
    machine.wide = ir_container(machine.narrow);
    machine.wide.bits *= machine.wide.bits <= 16 && rng_chance(rng, 30) ? 4 : 2;
    machine.real = ir_shaped(scalar_draw_of(rng, true), count);
    memset(machine.inputs, UINT8_MAX, sizeof machine.inputs);
    builder_start(builder);
    for (char **word = words_list(builder->task, idiom, " "); *word; word++) {
        bool is_constant = **word < 'a';
        unsigned node = is_constant  ? constant_add(&machine, *word)
                        : (*word)[1] ? operation_add(&machine, *word)
                                     : input_get(&machine, **word);
        if (node == NO_NODE)
            return NULL;
        machine.stack[machine.depth++] = node;
    }
    return builder_finish(builder);
}
