/* instruction.c: lines up an instruction's operands with those of its form. */
#include "vm/module/mnemonic.h"
#include "vm/module/operand.h"

enum { CALL_OPERANDS = 3, WARP_THREADS = 32 };

void instruction_lacks_support(Checker *checker, Span span, const char *what) {
    const Mnemonic *original = checker->op->mnemonic;
    if (!original->form->is_implemented)
        return;
    WARNING(checker, span, "%s is not implemented; a launch that reaches this %s will fail", what, original->text);
    Form *form = arena_copy(checker->arena, original->form, sizeof *form);
    form->is_implemented = false;
    form->action = ACTION_NONE;
    Mnemonic mnemonic = {arena_format(checker->arena, "%s with %s", original->text, what), form, original->mods};
    checker->op->mnemonic = arena_copy(checker->arena, &mnemonic, sizeof mnemonic);
}

static void read_guard(Checker *checker, const Node *guard, Op *op) {
    Symbol *symbol = scope_resolve(checker, guard, "register");
    if (!symbol)
        return;
    if (symbol->kind != SYMBOL_REGISTER || symbol->type != TYPE_PRED) {
        ERROR(checker, guard->span, "a guard must be a .pred register, but %s is %s", guard->name->text,
              symbol_describe(checker, symbol));
        return;
    }
    op->guard = operand_of_register(checker, symbol, guard->span, TYPE_PRED).index;
    op->guard_negated = guard->sign != 0;
}

static Operand read_label(Checker *checker, const Node *node, SymbolKind kind) {
    const char *expected = kind == SYMBOL_LABEL ? "a label" : "a .branchtargets list declared above";
    if (node->kind != NODE_NAME || node->sign)
        return operand_reject(checker, node, expected, NULL);
    const Symbol *symbol = scope_resolve(checker, node, kind == SYMBOL_LABEL ? "label" : ".branchtargets list");
    if (!symbol)
        return FAULTY;
    if (symbol->kind != kind)
        return operand_reject(checker, node, expected, symbol_describe(checker, symbol));
    if (kind == SYMBOL_LABEL)
        return (Operand){.kind = OPERAND_LABEL, .index = symbol->index};
    return operand_vector(TYPE_NONE, symbol->targets, symbol->index);
}

static Operand read_value(Checker *checker, const Node *node, const FormOperand *wanted, Type type) {
    Want want = {type, wanted->flags};
    if (want.flags & TAKES_PACK)
        return vector_read_packed(checker, node, want);
    if (want.flags & TAKES_VECTOR) {
        unsigned count = checker->op->mnemonic->mods.vector;
        if (count > 0)
            return vector_read(checker, node, want, count);
        if (node->kind == NODE_BRACES && node->descendants == 1)
            node++;
    }
    if (want.flags & TAKES_LIMITS && node_is_integer(node) &&
        (node->value < wanted->low || node->value > wanted->high)) {
        const char *format = wanted->low == wanted->high ? "%u" : "a value from %u to %u";
        return operand_reject(checker, node, arena_format(checker->scratch, format, wanted->low, wanted->high), NULL);
    }
    return operand_read_scalar(checker, node, want);
}

static Space space_of(const Checker *checker, const FormOperand *address) {
    if (address->flags & (TAKES_GLOBAL | TAKES_SHARED))
        return address->flags & TAKES_GLOBAL ? SPACE_GLOBAL : SPACE_SHARED;
    return checker->op->mnemonic->mods.space;
}

static Operand read_operand(Checker *checker, const Node *node, const FormOperand *wanted, Type type) {
    switch (wanted->role) {
    case ROLE_ADDRESS: return address_read(checker, node, space_of(checker, wanted));
    case ROLE_TENSOR: return async_read_tensor(checker, node);
    case ROLE_OFFSETS: return async_read_offsets(checker, node);
    case ROLE_EXTENT: return async_read_extent(checker, node);
    case ROLE_TEXTURE: return texture_read(checker, node, wanted);
    case ROLE_LABEL: return read_label(checker, node, SYMBOL_LABEL);
    case ROLE_TARGETS: return read_label(checker, node, SYMBOL_BRANCH_TARGETS);
    case ROLE_ANY:
        return wanted->flags & TAKES_FRAGMENT ? fragment_read(checker, node, wanted)
                                              : vector_read_any(checker, node, wanted->flags);
    default: return read_value(checker, node, wanted, type);
    }
}

static void mark_written(Operand *operand) {
    operand->is_written = true;
    for (uint32_t i = 0; operand->kind == OPERAND_VECTOR && i < operand->count; i++)
        mark_written((Operand *)&operand->items[i]); /* made for this operand alone */
}

static bool fill_operand(Checker *checker, const Node *node, const FormOperand *wanted, Type type, Operand *operand) {
    bool is_scalar = type != TYPE_NONE && !checker->op->mnemonic->mods.vector;
    if (is_scalar && operand_try_plain_register(checker, node, (Want){type, wanted->flags}, operand))
        return true;
    *operand = read_operand(checker, node, wanted, type);
    if (wanted->flags & TAKES_WRITTEN)
        mark_written(operand);
    return operand->kind != OPERAND_ABSENT;
}

/* The node that an operand was read from. */
static const Node *node_of(const Node *first, const Operand *operands, unsigned index) {
    for (unsigned i = 0; i < index; i++)
        first = operands[i].kind == OPERAND_ABSENT ? first : node_after(first);
    return first;
}

/* A `.b128` value is a vector too, but is not written as one. */
static bool is_pack(const Operand *operand, const Node *node) {
    return operand->kind == OPERAND_VECTOR && (operand->type != TYPE_B128 || node->descendants > 1);
}

static void check_wgmma(Checker *checker, const Operand *operands, const Node *first) {
    const Form *form = checker->op->mnemonic->form;
    bool has_descriptor = operands[1].kind != OPERAND_VECTOR;
    for (unsigned i = 0; i < form->operand_count; i++) {
        const FormOperand *wanted = &form_operands(form)[i];
        bool is_given = operands[i].kind != OPERAND_ABSENT;
        if (wanted->type == TYPE_S32 && operands[i].value != 1 && operands[i].value != UINT32_MAX)
            operand_reject(checker, node_of(first, operands, i), "1 or -1", NULL);
        else if (wanted->flags & TAKES_OPTIONAL && is_given != has_descriptor)
            ERROR(checker, node_of(first, operands, i)->span, "%s takes %s exactly when A is a descriptor",
                  checker->op->mnemonic->text, form_operand_name(wanted));
    }
}

/* The rules that tie an operand to more than its own place in the form. */
static void check_combination(Checker *checker, const Operand *operands, const Node *first) {
    const Mnemonic *mnemonic = checker->op->mnemonic;
    Action action = mnemonic->form->action;
    unsigned faulty = 0;
    const char *expected = async_find_fault(mnemonic, operands, &faulty);
    expected = expected ? expected : texture_find_fault(mnemonic, operands, &faulty);
    if (expected) {
        operand_reject(checker, node_of(first, operands, faulty), expected, NULL);
    } else if (action == ACTION_MOVE && !mnemonic->mods.vector && is_pack(&operands[0], first) &&
               is_pack(&operands[1], node_of(first, operands, 1))) {
        operand_reject(checker, node_of(first, operands, 1), "one value to unpack", NULL);
    } else if (action == ACTION_BARRIER || action == ACTION_BARRIER_REDUCE) {
        unsigned count = action == ACTION_BARRIER ? 1 : 2;
        uint64_t threads = operands[count].value;
        if (operands[count].kind == OPERAND_IMMEDIATE &&
            (threads % WARP_THREADS != 0 || (threads == 0 && mnemonic->mods.mode == MODE_ARRIVE)))
            operand_reject(checker, node_of(first, operands, count),
                           "a count of threads that is a positive multiple of 32", NULL);
    } else if (action == ACTION_ALLOCA && operands[2].value & (operands[2].value - 1)) {
        operand_reject(checker, node_of(first, operands, 2), "an alignment that is a power of two", NULL);
    } else if (action == ACTION_WGMMA) {
        check_wgmma(checker, operands, first);
    }
}

/* `spare` is how many optional operands were written. */
static void read_operands(Checker *checker, const Spelling *spelling, const Node *node, const Node *end, unsigned spare,
                          Operand *operands) {
    const Form *form = spelling->mnemonic->form;
    const Node *first = node;
    for (unsigned i = 0; i < form->operand_count; i++) {
        const FormOperand *wanted = &form_operands(form)[i];
        bool is_required = spelling->required >> i & 1, has_bar = node < end && node->is_joined;
        if (wanted->flags & TAKES_JOINED) {
            if (is_required && !has_bar) {
                operand_reject(checker, node_of(first, operands, i - 1), "two destinations joined by '|'", NULL);
                return;
            }
            if (!has_bar)
                continue;
        } else if (has_bar) {
            break;
        } else if (!is_required) {
            bool stands_aside = wanted->flags & TAKES_WRITTEN && node < end && node->kind == NODE_ADDRESS;
            if (spare == 0 || spelling->excluded >> i & 1 || stands_aside)
                continue;
            spare--;
        }
        if (!fill_operand(checker, node, wanted, spelling->types[i], &operands[i]))
            return;
        node = node_after(node);
    }
    if (node < end && !node->is_joined)
        ERROR(checker, node->span, "%s takes no further operand, such as %.*s", spelling->mnemonic->text,
              NODE_TEXT(checker, node));
    else if (node < end)
        ERROR(checker, node->span, "%s takes no second destination, as in |%.*s", spelling->mnemonic->text,
              NODE_TEXT(checker, node));
    else if (form->operand_count > 1 && operands[0].kind == OPERAND_SINK && operands[1].kind == OPERAND_SINK)
        operand_reject(checker, node_of(first, operands, 1), "a register on one side of '|'", NULL);
    else
        check_combination(checker, operands, first);
}

void instruction_read(Checker *checker, const Node *node, Op *op) {
    const Node *first = node + 1, *end = node_after(node);
    *op = (Op){.span = node->span, .guard = NO_INDEX, .loc = checker->loc};
    checker->op = op;
    if (first < end && first->kind == NODE_GUARD)
        read_guard(checker, first++, op);
    uint32_t count = 0;
    for (const Node *operand = first; operand < end; operand = node_after(operand))
        count += !operand->is_joined;
    const Spelling *spelling = mnemonic_match(checker, node, count);
    if (!spelling)
        return;
    op->mnemonic = spelling->mnemonic;
    bool is_call = op->mnemonic->form->action == ACTION_CALL;
    op->operand_count = is_call ? CALL_OPERANDS : op->mnemonic->form->operand_count;
    Operand *operands = ARENA_NEW(checker->arena, Operand, op->operand_count);
    op->operands = operands;
    if (is_call) {
        call_read(checker, first, end, operands);
        mark_written(&operands[0]);
    } else {
        read_operands(checker, spelling, first, end, count - spelling->least_operands, operands);
    }
    if (spelling->is_too_wide)
        instruction_lacks_support(checker, node->span, "a 256-bit vector");
}
