/* Lays out a function's own variables in local memory: its `.local` ones, its parameters, and those of its calls.
 * The layout is the same in both lowerings, so that addresses are too. */
#include "vm/lower/draft.h"

static FrameVariable *frame_variable(const Draft *draft, uint32_t index) {
    return &draft->variables[index - draft->function->first_variable];
}

static bool is_own(const Draft *draft, uint32_t index) {
    return index >= draft->function->first_variable && index < draft->function->end_variable;
}

/* A scope's variables give their room back when it ends. */
typedef struct OpenScope {
    uint32_t end_op;
    uint64_t top_before;
} OpenScope;

static uint64_t place_variables(Draft *draft, Space space, uint64_t top, const bool *is_elsewhere) {
    VEC(OpenScope) scopes = {0};
    uint64_t highest = top;
    for (uint32_t i = draft->function->first_variable; i < draft->function->end_variable; i++) {
        const Variable *variable = &draft->module->variables.items[i];
        if (variable->space != space || is_elsewhere[i - draft->function->first_variable])
            continue;
        for (; space == SPACE_PARAM && scopes.count && scopes.items[scopes.count - 1].end_op <= variable->first_op &&
               variable->first_op;
             scopes.count--)
            top = scopes.items[scopes.count - 1].top_before;
        VEC_PUSH(draft->scratch, scopes, (OpenScope){variable->end_op, top});
        uint32_t align = variable->align > 4 ? variable->align : 4;
        top = (LOCAL_BASE + top + align - 1) / align * align - LOCAL_BASE;
        frame_variable(draft, i)->offset = (uint32_t)top;
        top += variable->size <= LOCAL_LIMIT ? variable->size : LOCAL_LIMIT + 1;
        highest = top > highest ? top : highest;
        draft->code->local_align = align > draft->code->local_align ? align : draft->code->local_align;
    }
    return highest;
}

static bool is_whole_access(const Op *op, const Operand *operand, const Variable *variable) {
    Action action = op->mnemonic->form->action;
    return (action == ACTION_LOAD || action == ACTION_STORE) && operand->is_address && !operand->value &&
           !operand->is_indexed && !op->mnemonic->mods.vector &&
           type_size(op->mnemonic->mods.types[0]) == variable->size;
}

/* A parameter of one or two words that is only ever loaded, stored and passed whole needs no memory. */
static void promote_parameters(Draft *draft, bool *stays) {
    const Function *function = draft->function;
    VEC_EACH (op, function->ops)
        for (const Operand *operand = op->operands; operand < op->operands + op->operand_count; operand++)
            if (operand->kind == OPERAND_VARIABLE && is_own(draft, operand->index) &&
                !is_whole_access(op, operand, &draft->module->variables.items[operand->index]))
                stays[operand->index - function->first_variable] = true;
    for (uint32_t i = function->first_variable; i < function->end_variable; i++) {
        const Variable *variable = &draft->module->variables.items[i];
        if (variable->space == SPACE_PARAM && !stays[i - function->first_variable] &&
            (variable->size == 4 || variable->size == 8))
            frame_variable(draft, i)->value = draft_value(draft, variable->size == 8 ? CLASS_64 : CLASS_32);
    }
}

static void record_offsets(const Draft *draft, uint32_t count) {
    uint32_t *offsets = ARENA_NEW(draft->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        offsets[i] = draft->variables[i].offset;
    draft->code->variable_offsets = offsets;
}

void lay_out_frame(Draft *draft) {
    const Function *function = draft->function;
    uint32_t count = function->end_variable - function->first_variable;
    bool *is_kernel_parameter = ARENA_NEW(draft->scratch, bool, count);
    draft->variables = ARENA_NEW(draft->scratch, FrameVariable, count);
    for (uint32_t i = 0; function->is_kernel && i < function->parameters.count; i++) {
        uint32_t index = function->parameters.items[i].index;
        is_kernel_parameter[index - function->first_variable] = true;
        frame_variable(draft, index)->offset = PARAM_BASE - LOCAL_BASE + draft->kernel->parameter_offsets[i];
    }
    draft->code->local_align = 16;
    uint64_t size = place_variables(draft, SPACE_LOCAL, 0, is_kernel_parameter);
    draft->parameters_offset = (uint32_t)size;
    size = place_variables(draft, SPACE_PARAM, size, is_kernel_parameter);
    draft->code->local_size = size <= LOCAL_LIMIT ? (uint32_t)(size + 3) / 4 * 4 : LOCAL_LIMIT + 1;
    draft->frame_base = draft_value(draft, CLASS_64);
    *value_info(draft, draft->frame_base) = (ValueInfo){CLASS_64, .is_constant = function->is_kernel, .is_pinned = true,
                                                        .is_invariant = true, .constant = LOCAL_BASE};
    draft->frame_pointer = function->is_kernel ? NO_VALUE : draft->frame_base;
    if (draft->settings->is_plain)
        record_offsets(draft, count);
    else
        promote_parameters(draft, is_kernel_parameter);
}
