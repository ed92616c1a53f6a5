/* body.c: walks the statements of a function. Blocks nest on the stack of scopes, not on the host's. */
#include "vm/isa/match.h"
#include "vm/module/declaration.h"

/* A lone word that is no opcode is likely a label that lost its colon. */
static void excuse_if_no_opcode(Checker *checker, const Node *instruction) {
    const Binding *binding = binding_of(checker, instruction->name);
    if (binding->base == binding && !binding->spellings && words_split(binding->name->text).opcode == OPCODE_COUNT)
        scope_excuse(checker, instruction->name);
}

/* A label can be used anywhere in its block, so all are declared on entry. */
static void enter_block(Checker *checker, const Node *block) {
    scope_innermost(checker)->end = node_after(block);
    EACH_CHILD (node, block) {
        if (node->kind == NODE_INSTRUCTION) {
            excuse_if_no_opcode(checker, node);
        } else if (node->kind == NODE_LABEL) {
            Symbol label = {.kind = SYMBOL_LABEL, .span = node->span, .index = (uint32_t)node->value};
            scope_declare(checker, node->name, label);
        } else if (node->kind == NODE_BROKEN) {
            EACH_CHILD (name, node)
                scope_excuse(checker, name->name);
        }
    }
}

typedef VEC(Operand) Targets;

static bool add_branch_target(Checker *checker, Targets *targets, const Node *use) {
    const Symbol *symbol = use->name ? scope_resolve(checker, use, "label") : NULL;
    if (symbol && symbol->kind != SYMBOL_LABEL)
        ERROR(checker, use->span, "expected a label, but %s is %s", use->name->text, symbol_describe(checker, symbol));
    if (!symbol || symbol->kind != SYMBOL_LABEL)
        return false;
    VEC_PUSH(checker->arena, *targets, (Operand){.kind = OPERAND_LABEL, .index = symbol->index});
    return true;
}

static void read_branch_targets(Checker *checker, const Node *list) {
    Targets targets = {0};
    EACH_CHILD (label, list) {
        if (!label->name || (label->descendants > 0 && label[1].kind != NODE_COUNT)) {
            ERROR(checker, label->span, "expected a label, or a numbered family such as L<4>");
        } else if (label->descendants == 0) {
            add_branch_target(checker, &targets, label);
        } else {
            Node member = *label;
            for (uint32_t number = 0; number < label[1].value; number++) {
                member.name = scope_member_name(checker, label->name, number, label->span);
                if (!add_branch_target(checker, &targets, &member))
                    break;
            }
        }
    }
    Symbol symbol = {
        .kind = SYMBOL_BRANCH_TARGETS, .span = list->span, .targets = targets.items, .index = targets.count};
    scope_declare(checker, list->name, symbol);
}

/* The list stands for the prototype of its first function. */
static const Prototype *read_call_targets(Checker *checker, const Node *list) {
    const Prototype *first = NULL;
    EACH_CHILD (name, list) {
        const Symbol *symbol = scope_resolve(checker, name, "function");
        if (!symbol)
            continue;
        if (symbol->kind != SYMBOL_FUNCTION) {
            ERROR(checker, name->span, "expected a function, but %s is %s", name->name->text,
                  symbol_describe(checker, symbol));
            continue;
        }
        const Prototype *prototype = checker->function_info.items[symbol->index].prototype;
        function_use(checker, symbol, name->span);
        first = first ? first : prototype;
    }
    return first;
}

static void declare_prototype(Checker *checker, const Node *node, const Prototype *prototype) {
    scope_declare(checker, node->name, (Symbol){.kind = SYMBOL_PROTOTYPE, .span = node->span, .prototype = prototype});
}

static void read_statement(Checker *checker, const Node *node) {
    Function *function = checker->function;
    switch (node->kind) {
    case NODE_INSTRUCTION: instruction_read(checker, node, &function->ops.items[function->ops.count++]); break;
    case NODE_LABEL:
        VEC_PUSH(checker->scratch, checker->labels, (struct Label){node->span, function->ops.count});
        break;
    case NODE_DECLARATION: variables_read(checker, node); break;
    case NODE_LOC: lines_read_loc(checker, node); break;
    case NODE_BRANCH_TARGETS: read_branch_targets(checker, node); break;
    case NODE_CALL_TARGETS: declare_prototype(checker, node, read_call_targets(checker, node)); break;
    case NODE_PROTOTYPE: declare_prototype(checker, node, prototype_read(checker, node + 1)); break;
    default: break;
    }
}

void body_read(Checker *checker, const Node *block) {
    Function *function = checker->function;
    function->ops.capacity = (uint32_t)block->value;
    function->ops.items = ARENA_NEW(checker->arena, Op, function->ops.capacity);
    checker->loc = NO_INDEX;
    uint32_t outermost = checker->scopes.count;
    enter_block(checker, block);
    for (const Node *node = block + 1; node < node_after(block) && !diags_are_full(&checker->module->diags);) {
        if (node == scope_innermost(checker)->end) {
            scope_close(checker);
        } else if (node->kind == NODE_BLOCK) {
            scope_open(checker, function->ops.count, (uint32_t)node->value);
            enter_block(checker, node++);
        } else {
            read_statement(checker, node);
            node = node_after(node);
        }
    }
    while (checker->scopes.count > outermost)
        scope_close(checker);
}
