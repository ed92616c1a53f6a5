#include "tools/fuzz/llvm/op.h"

#include <math.h>

#include "tools/support/text.h"

enum { FLOAT_CLASS_MASKS = 1024 };

static const char *const flag_words[] = {"nuw", "nsw", "exact", "disjoint", "nneg", "samesign", "nnan", "ninf"};

const Op *op_at(size_t index) {
    static const Op *const tables[] = {integer_ops, cast_ops, float_ops, vector_ops, memory_ops, flow_ops};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Op *op = tables[i]; op->name; op++)
            if (index-- == 0)
                return op;
    return NULL;
}

unsigned op_choice_count(const Op *op) {
    return op->choices ? text_count(op->choices, ' ') + 1 : 1;
}

static const char *op_operands(const Op *op) {
    return op->signature + strlen("T:");
}

unsigned op_operand_count(const Op *op) {
    return strlen(op_operands(op));
}

static const char *choice_at(const Op *op, unsigned choice) {
    const char *word = op->choices;
    if (!word)
        return "";
    while (choice-- > 0)
        word += strcspn(word, " ") + 1;
    return word;
}

bool op_find(const char *name, Pick *pick) {
    for (size_t i = 0; (pick->op = op_at(i)); i++) {
        const Op *op = pick->op;
        const char *rest = text_after(name, op->name);
        pick->choice = 0;
        if (!rest || (*op->name && *rest && *rest++ != '.'))
            continue;
        if (*op->name && !*rest)
            return true;
        for (; pick->choice < op_choice_count(op); pick->choice++) {
            const char *end = text_after(choice_at(op, pick->choice), rest);
            if (end && (*end == ' ' || !*end))
                return true;
        }
    }
    return false;
}

static bool domain_has(unsigned domain, IrType type) {
    return domain & (ir_is_float(type) ? FLOATS : INTEGERS) && !(domain & (type.count ? SCALAR : VECTOR)) &&
           (!(domain & WHOLE_BYTES) || ir_is_container(type));
}

bool pick_is_legal(const Pick *pick) {
    const Op *op = pick->op;
    return domain_has(op->domain, pick->type) && (!op->other_domain || domain_has(op->other_domain, pick->other)) &&
           (!op->accepts || op->accepts(pick->type, pick->other));
}

static IrType letter_type(const Pick *pick, char letter) {
    switch (letter) {
    case 'U': return pick->other;
    case 'E': return ir_shaped(pick->type, 0);
    case 'B': return ir_shaped(ir_integer(1), pick->type.count);
    case 'M': return ir_shaped(ir_integer(32), pick->other.count);
    case 'b':
    case 'z': return ir_integer(1);
    case 'y': return ir_integer(8);
    case 'c':
    case 'k':
    case 'w':
    case 'x': return ir_integer(32);
    case 'q': return ir_integer(64);
    default: return pick->type;
    }
}

IrType pick_result_type(const Pick *pick) {
    return letter_type(pick, pick->op->signature[0]);
}

IrType pick_operand_type(const Pick *pick, unsigned index) {
    return letter_type(pick, op_operands(pick->op)[index]);
}

bool pick_needs_constant(const Pick *pick, unsigned index) {
    return strchr("KzkcM", op_operands(pick->op)[index]);
}

bool pick_operand_is_generic(const Pick *pick, unsigned index) {
    return strchr("TUESK", op_operands(pick->op)[index]);
}

unsigned pick_operand_bound(const Pick *pick, unsigned index) {
    switch (op_operands(pick->op)[index]) {
    case 'S':
    case 'k': return pick->type.bits;
    case 'x': return pick->type.count;
    case 'M': return 2 * pick->type.count;
    case 'c': return FLOAT_CLASS_MASKS;
    default: return 0;
    }
}

const char *pick_word(Task *task, const Pick *pick) {
    const char *word = choice_at(pick->op, pick->choice);
    return task_copy(task, word, strcspn(word, " "));
}

const char *pick_flags(Task *task, const Pick *pick, const char *prefix) {
    const char *words = "";
    for (size_t i = 0; i < COUNT_OF(flag_words); i++)
        if (pick->flags >> i & 1)
            words = task_format(task, "%s%s%s", words, prefix, flag_words[i]);
    return words;
}

static bool element_keeps_flags(const Pick *pick, IrType type, Wide bits) {
    if (!(pick->flags & FLAG_FINITE) || !ir_is_float(type))
        return true;
    double number = ir_to_number(type, bits);
    return !(pick->flags & FLAG_NNAN && isnan(number)) && !(pick->flags & FLAG_NINF && isinf(number));
}

static bool element_evaluate(const Pick *pick, const IrValue *const *operands, unsigned index, Wide *result) {
    Wide elements[MOST_OPERANDS] = {0};
    for (unsigned i = 0; i < op_operand_count(pick->op); i++) {
        IrType type = pick_operand_type(pick, i);
        unsigned bound = pick_operand_bound(pick, i);
        elements[i] = operands[i]->elements[type.count ? index : 0];
        if ((bound && elements[i] >= bound) || !element_keeps_flags(pick, type, elements[i]))
            return false;
    }
    return pick->op->element(pick, elements, result) && element_keeps_flags(pick, pick_result_type(pick), *result);
}

unsigned pick_evaluate(const Pick *pick, const IrValue *const *operands, IrValue *result) {
    IrType type = pick_result_type(pick);
    *result = (IrValue){0};
    if (pick->op->value && !pick->op->value(pick, operands, result))
        return ~0U;
    unsigned undefined = 0;
    for (unsigned i = 0; i < ir_length(type); i++) {
        if (pick->op->element && !element_evaluate(pick, operands, i, &result->elements[i]))
            undefined |= type.count ? 1U << i : ~0U;
        result->elements[i] &= ir_mask(type);
    }
    return undefined;
}

bool element_first(const Pick *pick, const Wide *operands, Wide *result) {
    (void)pick;
    *result = operands[0];
    return true;
}

bool element_second(const Pick *pick, const Wide *operands, Wide *result) {
    return element_first(pick, operands + 1, result);
}

bool element_select(const Pick *pick, const Wide *operands, Wide *result) {
    return element_first(pick, operands + (operands[0] ? 1 : 2), result);
}

bool shapes_match(IrType type, IrType other) {
    return type.count == other.count;
}

bool elements_match(IrType type, IrType other) {
    return ir_equals(ir_shaped(type, 0), ir_shaped(other, 0));
}
