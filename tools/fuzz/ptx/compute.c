#include "tools/fuzz/ptx/compute.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/fuzz/ptx/portable.h"
#include "tools/fuzz/ptx/statements.h"
#include "tools/support/text.h"

enum { TABLE_LENGTH = 16 };

bool spelling_is_allowed(const Builder *builder, const ptxvm_spelling *spelling) {
    for (const ptxvm_form_operand *each = spelling->operands; each < spelling->operands + spelling->operand_count;
         each++)
        if ((each->is_float && !(builder->recipe->topics >> TOPIC_FLOATS & 1)) ||
            (each->selector && !(builder->recipe->topics >> TOPIC_VIDEO & 1)))
            return false;
    return true;
}

static uint64_t boundary_bits(Builder *builder, const ptxvm_form_operand *operand) {
    unsigned width = operand->bits / operand->elements;
    uint64_t bits = 0;
    for (unsigned i = 0; i < operand->elements; i++) {
        unsigned exponent = operand->is_float ? float_exponent_bits(operand) : 0;
        uint64_t element = exponent ? rng_boundary_float(builder->rng, exponent, width - 1 - exponent)
                                    : (uint64_t)rng_boundary_integer(builder->rng, width);
        bits |= element << i * width;
    }
    return bits;
}

static const char *float_type(const ptxvm_form_operand *operand) {
    return operand->is_float ? operand->type : NULL;
}

const char *boundary_load(Builder *builder, const ptxvm_form_operand *operand, unsigned rank) {
    Class class = class_of_bits(operand->bits < 16 ? 16 : operand->bits);
    char list[TABLE_LENGTH * sizeof ", 0x1234567812345678"], *end = list;
    for (unsigned i = 0; i < TABLE_LENGTH; i++)
        end += sprintf(end, "%s%#" PRIx64, i ? ", " : "", boundary_bits(builder, operand));
    const char *table = name_new(builder, "table"), *space = PICK(builder, "global", "const");
    const char *type = CLASSES[class].type, *index = builder->frame.global;
    piece_open(builder, NULL);
    line_add(builder, PLACE_MODULE, ".%s .%s %s[%d] = {%s};", space, type, table, TABLE_LENGTH, list);
    if (rank > 1)
        index = derive(builder, CLASS_32, "mul.lo.u32", "%s, %u", index, 46 * rank - 9);
    index = derive(builder, CLASS_32, "bfe.u32", "%s, %d, 4", index, rank ? 4 : 0);
    const char *address = derive(builder, CLASS_64, "mov.u64", "%s", table);
    emit(builder, "mad.wide.u32 %s, %s, %u, %s", address, index, CLASSES[class].bits / 8, address);
    const char *loaded = operand->bits == 1 ? register_new(builder, class)
                                            : value_new(builder, (Value){.class = class, .type = float_type(operand)});
    emit(builder, "ld.%s.%s %s, [%s]", space, type, loaded, address);
    const char *name = operand->bits == 1 ? value_new(builder, (Value){.class = CLASS_PRED}) : loaded;
    if (operand->bits == 1)
        emit(builder, "setp.ne.b16 %s, %s, 0", name, loaded);
    piece_close(builder);
    return name;
}

static Class operand_class(Builder *builder, const ptxvm_form_operand *operand) {
    Class class = class_of_bits(operand->bits);
    bool is_widened = operand->may_be_wider && !operand->is_float && chance(builder, 30);
    return is_widened ? class + below(builder, CLASS_COUNT - class) : class;
}

/* A literal, or a register that holds one where the operand takes none, as in a video instruction. */
static const char *constant_write(Builder *builder, const ptxvm_spelling *spelling, const ptxvm_form_operand *operand) {
    Class class = class_of_bits(operand->bits);
    uint64_t bits = boundary_bits(builder, operand);
    bool is_single = text_equals(operand->type, "f32"), is_double = text_equals(operand->type, "f64");
    bool is_integer = !operand->is_float && operand->elements == 1 && operand->bits > 1;
    if (spelling->operands[1].selector || !(is_single || is_double || is_integer) || chance(builder, 15))
        return derive(builder, class, task_format(builder->task, "mov.%s", CLASSES[class].type), "%#" PRIx64, bits);
    return task_format(builder->task, is_single ? "0f%08" PRIX64 : is_double ? "0d%016" PRIX64 : "%#" PRIx64, bits);
}

static const char *digits_pick(Builder *builder, char letter, unsigned count, unsigned bound) {
    char text[8] = {'.', letter};
    for (unsigned i = 0; i < count; i++)
        text[2 + i] = (char)('0' + below(builder, bound));
    bool is_type = text_equals(text, ".b1024"); /* to ptxas */
    return is_type ? "" : task_copy(builder->task, text, 2 + count);
}

static const char *selector_pick(Builder *builder, ptxvm_selector selector) {
    switch (selector && chance(builder, 70) ? selector : PTXVM_SELECT_NOTHING) {
    case PTXVM_SELECT_PART: return PICK(builder, ".b0", ".b1", ".b2", ".b3", ".h0", ".h1");
    case PTXVM_SELECT_HALVES: return digits_pick(builder, 'h', 2, 4);
    case PTXVM_SELECT_BYTES: return digits_pick(builder, 'b', 4, 8);
    case PTXVM_SELECT_HALF_MASK: return PICK(builder, ".h0", ".h1", ".h10");
    case PTXVM_SELECT_BYTE_MASK:
        return PICK(builder, ".b0", ".b1", ".b10", ".b2", ".b20", ".b21", ".b210", ".b3", ".b30", ".b31", ".b310",
                    ".b32", ".b320", ".b321", ".b3210");
    default: return "";
    }
}

/* Values have at least 16 bits, so an operand that must have exactly 8 goes through a register of its own. */
static const char *byte_declare(Builder *builder, const ptxvm_form_operand *operand) {
    if (operand->bits != 8 || operand->may_be_wider)
        return NULL;
    const char *name = name_new(builder, "byte");
    emit(builder, ".reg .b8 %s", name);
    return name;
}

static const char *source_pick(Builder *builder, const ptxvm_spelling *spelling, const ptxvm_form_operand *operand,
                               const char *given, unsigned constant_percent) {
    if (operand->is_literal)
        return task_format(builder->task, "%#x", below(builder, 256));
    Class class = class_of_bits(operand->bits);
    const char *source = given;
    if (!source && chance(builder, constant_percent)) {
        source = constant_write(builder, spelling, operand);
    } else if (!source) {
        class = operand_class(builder, operand);
        source = value_pick(builder, class, float_type(operand));
    }
    const char *byte = byte_declare(builder, operand);
    if (byte) {
        emit(builder, "cvt.u8.u16 %s, %s", byte, source);
        return byte;
    }
    return builder->recipe->is_portable ? portable_source(builder, spelling, operand, source, class) : source;
}

static void instruction_write(Builder *builder, const char *guard, const ptxvm_spelling *spelling,
                              const char *const *names) {
    char text[MOST_OPERANDS * 32], *end = text;
    bool has_minus = false; /* not every mix of negations is legal, but any one is */
    for (uint32_t i = 0; i < spelling->operand_count; i++) {
        const ptxvm_form_operand *operand = &spelling->operands[i];
        if (!names[i])
            continue;
        bool is_register = names[i][0] == '%';
        bool is_negated = operand->may_be_negated && is_register && !has_minus && chance(builder, 25);
        bool is_inverted = operand->may_be_inverted && chance(builder, 30);
        has_minus |= is_negated;
        end = stpcpy(end, i == 0 ? "" : operand->is_joined ? "|" : ", ");
        end = stpcpy(stpcpy(end, is_negated ? "-" : is_inverted ? "!" : ""), names[i]);
        end = stpcpy(end, selector_pick(builder, operand->selector));
    }
    emit(builder, "%s%s %s", guard,
         builder->recipe->is_portable ? portable_mnemonic(builder, spelling) : spelling->mnemonic, text);
}

/* The flag is a borrow in a chain of subtractions, and the ISA does not say how the two kinds mix. */
static const char *carry_family(Builder *builder, const ptxvm_spelling *spelling) {
    bool subtracts = builder->recipe->is_portable ? text_after(spelling->mnemonic, "sub") != NULL : chance(builder, 50);
    return subtracts ? "sub" : "add";
}

static void carry_set(Builder *builder, const ptxvm_spelling *spelling) {
    const char *a = value_pick(builder, CLASS_32, NULL), *b = value_pick(builder, CLASS_32, NULL);
    const char *family = carry_family(builder, spelling);
    emit(builder, "%s.cc.u32 %s, %s, %s", family, register_new(builder, CLASS_32), a, b);
}

static Value carry_get(Builder *builder, const ptxvm_spelling *spelling) {
    const char *name = value_new(builder, (Value){.class = CLASS_32});
    emit(builder, "%sc.u32 %s, 0, 0", carry_family(builder, spelling), name);
    return (Value){name, .class = CLASS_32};
}

/* Only an instruction with one result may write a variable, and so have a guard. */
static Results destinations_pick(Builder *builder, const ptxvm_spelling *spelling, const char **names,
                                 const char **guard) {
    const ptxvm_form_operand *second = &spelling->operands[1];
    bool has_second = second->is_written && (!second->is_optional || chance(builder, 30));
    bool is_portable = builder->recipe->is_portable, may_widen = !is_portable || portable_may_widen(spelling);
    bool may_guard = !spelling->writes_carry && (!is_portable || portable_may_guard(spelling));
    Results results = {.count = 1 + has_second};
    for (size_t i = 0; i < results.count; i++) {
        const ptxvm_form_operand *operand = &spelling->operands[i];
        Value *result = &results.items[i];
        *result = (Value){.class = may_widen ? operand_class(builder, operand) : class_of_bits(operand->bits),
                          .type = float_type(operand)};
        result->name = names[i] =
            has_second ? value_new(builder, *result)
                       : destination_pick(builder, result->class, result->type, may_guard ? guard : NULL);
    }
    return results;
}

Results compute_write(Builder *builder, const ptxvm_spelling *spelling, const char *const *given,
                      unsigned constant_percent) {
    const char *names[MOST_OPERANDS] = {0}, *guard = "";
    piece_open(builder, task_copy(builder->task, spelling->mnemonic, strlen(spelling->mnemonic)));
    for (uint32_t i = 0; i < spelling->operand_count; i++)
        if (!spelling->operands[i].is_written)
            names[i] = source_pick(builder, spelling, &spelling->operands[i], given[i], constant_percent);
    if (spelling->reads_carry)
        carry_set(builder, spelling);
    Results results = destinations_pick(builder, spelling, names, &guard);
    const char *byte = byte_declare(builder, &spelling->operands[0]);
    names[0] = byte ? byte : names[0];
    instruction_write(builder, guard, spelling, names);
    if (byte)
        emit(builder, "%scvt.u16.u8 %s, %s", guard, results.items[0].name, byte);
    if (spelling->writes_carry)
        results.items[results.count++] = carry_get(builder, spelling);
    if (builder->recipe->is_portable)
        portable_result(builder, spelling, names[0]);
    piece_close(builder);
    return results;
}

bool statement_compute(Builder *builder) {
    if (builder->palette.count == 0)
        return false;
    size_t number = builder->palette.items[below(builder, builder->palette.count)];
    ptxvm_spelling spelling = catalog_at(&builder->recipe->catalog, number);
    const char *given[MOST_OPERANDS] = {0};
    uint32_t loaded = below(builder, spelling.operand_count);
    const ptxvm_form_operand *operand = &spelling.operands[loaded];
    if (!operand->is_written && !operand->is_literal && chance(builder, operand->is_float ? 40 : 10))
        given[loaded] = boundary_load(builder, operand, below(builder, 4));
    compute_write(builder, &spelling, given, 20);
    return true;
}
