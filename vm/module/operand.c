/* operand.c: operands that are one value. */
#include "vm/module/operand.h"

#include "vm/module/special.h"

#include <string.h>

enum { SELECTORS = TAKES_PART | TAKES_MERGE | TAKES_HALVES | TAKES_HALFMASK | TAKES_BYTES | TAKES_BYTEMASK };

Operand operand_reject(Checker *checker, const Node *node, const char *expected, const char *found) {
    const char *mnemonic = checker->op->mnemonic->text;
    if (found)
        ERROR(checker, node->span, "%s needs %s here, but %.*s is %s", mnemonic, expected, NODE_TEXT(checker, node),
              found);
    else
        ERROR(checker, node->span, "%s needs %s here, not %.*s", mnemonic, expected, NODE_TEXT(checker, node));
    return FAULTY;
}

static Operand reject_for_register(Checker *checker, const Node *node, Want want, const char *found) {
    if (want.flags & TAKES_IMM)
        return operand_reject(checker, node, "a constant", found);
    return operand_reject(checker, node, type_describe_registers(checker, want.type, want.flags & TAKES_WIDER), found);
}

static unsigned part_count(const Symbol *symbol) {
    return symbol->vector ? symbol->vector : symbol->type == TYPE_B128 ? 2 : 1;
}

static void list_register(Checker *checker, Symbol *symbol, Span use) {
    const NameScope *scope = &checker->scopes.items[symbol->depth];
    unsigned count = part_count(symbol);
    symbol->index = checker->registers.count;
    for (unsigned part = 0; part < count; part++) {
        VEC_PUSH(checker->scratch, checker->registers,
                 (Register){.name = use,
                            .first_op = scope->first_op,
                            .end_op = scope->end_op,
                            .type = symbol->type == TYPE_B128 ? TYPE_B64 : symbol->type,
                            .part = (uint8_t)part,
                            .part_count = (uint8_t)count});
    }
}

static Operand register_part(Checker *checker, Symbol *symbol, Span use, Type type, unsigned part) {
    if (symbol->index == NO_INDEX)
        list_register(checker, symbol, use);
    return (Operand){.kind = OPERAND_REGISTER, .type = type, .index = symbol->index + part};
}

Operand operand_of_register(Checker *checker, Symbol *symbol, Span use, Type type) {
    unsigned count = part_count(symbol);
    if (count == 1)
        return register_part(checker, symbol, use, type, 0);
    Operand *items = ARENA_NEW(checker->arena, Operand, count);
    for (unsigned i = 0; i < count; i++)
        items[i] = register_part(checker, symbol, use, symbol->vector ? type : TYPE_B64, i);
    return operand_vector(type, items, count);
}

bool operand_try_plain_register(Checker *checker, const Node *node, Want want, Operand *operand) {
    if (node->kind != NODE_NAME || node->sign || want.flags & (TAKES_IMM | TAKES_MERGE))
        return false;
    Symbol *symbol = scope_find(checker, binding_of(checker, node->name));
    if (!symbol || symbol->kind != SYMBOL_REGISTER || part_count(symbol) > 1 ||
        !register_suits(symbol->type, want.type, want.flags & TAKES_WIDER))
        return false;
    if (symbol->index == NO_INDEX)
        list_register(checker, symbol, node->span);
    operand->kind = OPERAND_REGISTER;
    operand->type = want.type;
    operand->is_written = want.flags & TAKES_WRITTEN;
    operand->index = symbol->index;
    return true;
}

/* 0 to 3 for `x` to `w` or `r` to `a`; otherwise 4. */
static unsigned component_number(const char *suffix) {
    static const char letters[] = "xyzwrgba";
    const char *letter = suffix[0] && !suffix[1] ? strchr(letters, suffix[0]) : NULL;
    return letter ? (unsigned)(letter - letters) % 4 : 4;
}

static bool digits_are(const char *digits, size_t count, char highest) {
    for (size_t i = 0; i < count; i++) {
        if (digits[i] < '0' || digits[i] > highest)
            return false;
    }
    return digits[count] == '\0';
}

static bool digits_fall(const char *digits, char highest) {
    for (const char *at = digits; *at; highest = (char)(*at++ - 1)) {
        if (*at < '0' || *at > highest)
            return false;
    }
    return digits[0] != '\0';
}

static bool selector_suits(const char *suffix, uint32_t flags) {
    bool is_byte = suffix[0] == 'b', is_half = suffix[0] == 'h';
    const char *digits = suffix + 1;
    return (flags & (TAKES_PART | TAKES_MERGE) && (is_byte || is_half) && digits_are(digits, 1, is_byte ? '3' : '1')) ||
           (flags & TAKES_HALVES && is_half && digits_are(digits, 2, '3')) ||
           (flags & TAKES_BYTES && is_byte && digits_are(digits, 4, '7')) ||
           (flags & TAKES_HALFMASK && is_half && digits_fall(digits, '1')) ||
           (flags & TAKES_BYTEMASK && is_byte && digits_fall(digits, '3'));
}

static const char *describe_selectors(uint32_t flags) {
    if (flags & (TAKES_PART | TAKES_MERGE))
        return "a selector from .b0 to .b3, .h0 or .h1";
    if (flags & (TAKES_HALVES | TAKES_BYTES))
        return flags & TAKES_HALVES ? "a selector such as .h10" : "a selector such as .b3210";
    return flags & TAKES_HALFMASK ? "a mask: .h0, .h1 or .h10" : "a mask with falling digits, such as .b310";
}

static Span span_of_name(const Node *node, const Binding *binding) {
    return (Span){span_end(node->span) - binding->name->length, binding->base->name->length};
}

static Operand read_suffixed(Checker *checker, const Node *node, Symbol *symbol, Want want) {
    const Binding *binding = node->name->binding;
    const char *suffix = binding_suffix(binding);
    Span use = span_of_name(node, binding);
    if (symbol->vector && component_number(suffix) < symbol->vector)
        return register_part(checker, symbol, use, want.type, component_number(suffix));
    if (symbol->vector || !(want.flags & SELECTORS)) {
        ERROR(checker, node->span, "%s is %s, and has no .%s", binding->base->name->text,
              symbol_describe(checker, symbol), suffix);
        return FAULTY;
    }
    if (!selector_suits(suffix, want.flags))
        return operand_reject(checker, node, describe_selectors(want.flags), NULL);
    Operand operand = register_part(checker, symbol, use, want.type, 0);
    operand.selector_kind = (uint8_t)suffix[0];
    memcpy(operand.selector, suffix + 1, strlen(suffix + 1));
    return operand;
}

static Operand read_register(Checker *checker, const Node *node, Symbol *symbol, Want want) {
    const Binding *binding = node->name->binding;
    bool is_suffixed = binding->base != binding;
    if (!register_suits(symbol->type, want.type, want.flags & TAKES_WIDER) || want.flags & TAKES_IMM ||
        (symbol->vector && !is_suffixed))
        return reject_for_register(checker, node, want, symbol_describe(checker, symbol));
    if (is_suffixed)
        return read_suffixed(checker, node, symbol, want);
    if (want.flags & TAKES_MERGE)
        return operand_reject(checker, node, describe_selectors(want.flags), NULL);
    if (symbol->type == TYPE_B128 && want.type != TYPE_B128)
        instruction_lacks_support(checker, node->span, "a narrower value in a .b128 register");
    return operand_of_register(checker, symbol, span_of_name(node, binding), want.type);
}

/* Old code reads the launch's shape and %gridid at the widths that they once had. */
static bool special_suits(SpecialName name, Want want) {
    bool was_narrower = name.special <= SPECIAL_NCTAID || name.special == SPECIAL_GRIDID;
    return register_suits(name.type, want.type, was_narrower || want.flags & TAKES_WIDER);
}

static Operand read_special(Checker *checker, const Node *node, SpecialName name, Want want) {
    const char *suffix = binding_suffix(node->name->binding), *text = node->name->text;
    if (want.flags & TAKES_WRITTEN) {
        ERROR(checker, node->span, "%s is a special register, which cannot be written", text);
    } else if (!(want.flags & TAKES_SPECIAL) || type_is_float(want.type)) {
        ERROR(checker, node->span, "%s cannot read the special register %s; mov it into an integer register first",
              checker->op->mnemonic->text, text);
    } else if (name.is_vector ? component_number(suffix) == 4 : suffix[0] != '\0') {
        ERROR(checker, node->span, "expected %s%s, found %s", node->name->binding->base->name->text,
              name.is_vector ? " with .x, .y or .z" : " alone", text);
    } else if (name.special >= SPECIAL_PERCTAMEMORYOFFSET && !checker->function->block_memory) {
        ERROR(checker, node->span, "%s is only for an .entry with .minperctamemory", text);
    } else if (!special_suits(name, want)) {
        reject_for_register(checker, node, want, arena_format(checker->scratch, "a .%s", type_name(name.type)));
    } else if (header_allows(checker, name.least, node->span, text)) {
        unsigned element = name.is_vector ? component_number(suffix) : name.number;
        return (Operand){.kind = OPERAND_SPECIAL, .type = want.type, .index = name.special, .value = element};
    }
    return FAULTY;
}

static Operand read_undeclared(Checker *checker, const Node *node, Want want) {
    SpecialName special = special_find(node->name->binding->base->name->text);
    if (special.special == SPECIAL_COUNT) {
        scope_report_unknown(checker, node,
                             want.flags & TAKES_SYMBOL && node->name->text[0] != '%' ? "name" : "register");
        return FAULTY;
    }
    if (node->kind != NODE_NAME)
        return reject_for_register(checker, node, want, NULL);
    return read_special(checker, node, special, want);
}

static Operand read_named(Checker *checker, const Node *node, Want want) {
    const Binding *binding = binding_of(checker, node->name);
    Symbol *symbol = scope_find(checker, binding->base);
    if (!symbol)
        return read_undeclared(checker, node, want);
    if (symbol->kind == SYMBOL_REGISTER && node->kind == NODE_NAME)
        return read_register(checker, node, symbol, want);
    if (symbol->kind == SYMBOL_REGISTER) {
        if (node->kind == NODE_ELEMENT || want.flags & (TAKES_WRITTEN | TAKES_IMM) || binding->base != binding ||
            symbol->vector || !register_suits(symbol->type, want.type, want.flags & TAKES_WIDER))
            return reject_for_register(checker, node, want, NULL);
        Operand sum = operand_of_register(checker, symbol, (Span){node->span.offset, node->name->length}, want.type);
        if (sum.kind == OPERAND_REGISTER && !type_is_float(want.type) && want.type != TYPE_PRED)
            sum.value = node->value;
        else
            instruction_lacks_support(checker, node->span, "a constant added to a register of this type");
        return sum;
    }
    bool has_address = symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_FUNCTION;
    if (has_address && want.flags & TAKES_SYMBOL && binding->base == binding)
        return address_take(checker, node, symbol, want.type);
    reject_for_register(checker, node, want, symbol_describe(checker, symbol));
    if (symbol->kind == SYMBOL_VARIABLE)
        NOTE(checker, node->span, "a variable is reached with ld and st, and mov takes its address");
    return FAULTY;
}

static Operand read_signed(Checker *checker, const Node *node, Want want) {
    bool is_allowed = node->sign == '-' ? want.flags & TAKES_MINUS : want.type == TYPE_PRED;
    if (!is_allowed || want.flags & TAKES_WRITTEN) {
        ERROR(checker, node->span, "%s cannot negate %s with '%c' here", checker->op->mnemonic->text, node->name->text,
              node->sign);
        return FAULTY;
    }
    Operand operand = read_named(checker, node, want);
    operand.negated = true;
    return operand;
}

static Operand read_literal(Checker *checker, const Node *node, Want want) {
    Operand operand = {.kind = OPERAND_IMMEDIATE, .type = want.type};
    if (want.flags & (TAKES_WRITTEN | TAKES_REG))
        return reject_for_register(checker, node, want, NULL);
    if (!literal_convert(node, want.type, &operand.value)) {
        ERROR(checker, node->span, "%s takes a .%s here, not the %s %.*s%s", checker->op->mnemonic->text,
              type_name(want.type), node_is_integer(node) ? "integer" : "float", NODE_TEXT(checker, node),
              literal_hint(checker, node, want.type));
        return FAULTY;
    }
    if (want.type != TYPE_B128)
        return operand;
    Operand halves[] = {{.kind = OPERAND_IMMEDIATE, .type = TYPE_B64, .value = operand.value},
                        {.kind = OPERAND_IMMEDIATE, .type = TYPE_B64}};
    return operand_vector(TYPE_B128, arena_copy(checker->arena, halves, sizeof halves), 2);
}

Operand operand_read_scalar(Checker *checker, const Node *node, Want want) {
    switch (node->kind) {
    case NODE_NAME:
    case NODE_OFFSET:
    case NODE_ELEMENT: return node->sign ? read_signed(checker, node, want) : read_named(checker, node, want);
    case NODE_SINK:
        if (want.flags & TAKES_WRITTEN && want.flags & TAKES_SINK)
            return (Operand){.kind = OPERAND_SINK, .type = want.type};
        return reject_for_register(checker, node, want, NULL);
    case NODE_ADDRESS: return reject_for_register(checker, node, want, "an address");
    default:
        return node_is_constant(node) ? read_literal(checker, node, want)
                                      : reject_for_register(checker, node, want, NULL);
    }
}
