/* Translates calls, returns and a function's entry. Each side lists the homes of its arguments and results. */
#include "vm/lower/translate.h"

typedef enum Use { USE_FORMAL, USE_ARGUMENT, USE_RESULT } Use;

static Home home_of(Translator *translator, const Operand *operand, Use use, Indices *values) {
    Draft *draft = translator->draft;
    Value value = variable_value(draft, operand);
    if (operand->kind == OPERAND_VARIABLE && !value &&
        draft->module->variables.items[operand->index].space == SPACE_PARAM) {
        uint64_t size = draft->module->variables.items[operand->index].size;
        if (!size)
            translator->lacking = "ptxvm does not support parameters of unknown size";
        return (Home){(uint32_t)variable_address(translator, operand->index).offset, size ? (uint32_t)size : 4,
                      CLASS_NONE};
    }
    if (!value)
        value = use == USE_FORMAL     ? operand->index + 1
                : use == USE_ARGUMENT ? read_operand(translator, operand)
                                      : destination(translator, operand, operand->type, false);
    VEC_PUSH(draft->scratch, *values, value);
    return (Home){0, value_class(draft, value) == CLASS_64 ? 8 : 4, value_class(draft, value)};
}

/* Returns the values among them, in order. Emission gives their homes offsets. */
static Indices list_homes(Translator *translator, Homes *homes, const Operand *operands, uint32_t count, Use use) {
    Draft *draft = translator->draft;
    VEC(Home) list = {0};
    Indices values = {0};
    for (uint32_t i = 0; i < count; i++) {
        Parts parts =
            parts_of(&operands[i], operands[i].type == TYPE_B128 && operands[i].kind != OPERAND_VARIABLE ? 2 : 1);
        for (uint32_t part = 0; part < parts.count; part++) {
            Home home = home_of(translator, parts.items[part], use, &values);
            homes->words += (home.size + 3) / 4;
            VEC_PUSH(draft->scratch, list, home);
        }
    }
    homes->items = arena_copy(draft->arena, list.items, list.count * sizeof(Home));
    homes->count = list.count;
    return values;
}

static Node node_over(Draft *draft, IrKind kind, Indices dests, Indices sources) {
    Node node = node_new(draft, kind, dests.count, sources.count);
    for (uint32_t i = 0; i < dests.count; i++)
        node.dests[i] = dests.items[i];
    for (uint32_t i = 0; i < sources.count; i++)
        node.sources[i] = sources.items[i];
    return node;
}

/* The sources are the arguments that are values, and then the callee's address if it is in a register. */
void translate_call(Translator *translator) {
    Draft *draft = translator->draft;
    const Operand *results = &translator->op->operands[0], *callee = results + 1, *arguments = results + 2;
    Call *call = ARENA_NEW(draft->arena, Call, 1);
    Indices sources = list_homes(translator, &call->arguments, arguments->items, arguments->count, USE_ARGUMENT);
    Indices dests = list_homes(translator, &call->results, results->items, results->count, USE_RESULT);
    call->function = callee->kind == OPERAND_FUNCTION ? callee->index : NO_INDEX;
    if (call->function == NO_INDEX) {
        Value pointer = read_as(translator, callee, TYPE_U64);
        VEC_PUSH(draft->scratch, sources, pointer);
    }
    Node node = node_over(draft, IR_CALL, dests, sources);
    node.meaning.call = call;
    add_node(translator, node);
}

/* The entry writes the parameters and the frame pointer. */
void translate_entry(Translator *translator) {
    Draft *draft = translator->draft;
    const Function *function = draft->function;
    Indices dests = {0};
    if (!function->is_kernel) {
        dests = list_homes(translator, &draft->code->parameters, function->parameters.items, function->parameters.count,
                           USE_FORMAL);

        VEC_PUSH(draft->scratch, dests, draft->frame_pointer);
    }
    add_node(translator, node_over(draft, IR_ENTRY, dests, (Indices){0}));
}

/* Each return has its own homes for the results, as the fast lowering may keep them in other slots at each. */
void translate_return(Translator *translator) {
    Draft *draft = translator->draft;
    const Parameters *results = &draft->function->results;
    Call *call = ARENA_NEW(draft->arena, Call, 1);
    Indices sources = list_homes(translator, &call->results, results->items, results->count, USE_FORMAL);
    Node node = node_over(draft, draft->function->is_kernel ? IR_EXIT : IR_RETURN, (Indices){0}, sources);
    node.meaning.call = call;
    draft->code->result_words = call->results.words;
    add_node(translator, node);
}
