/* What a session shows of the code: functions, their instructions, registers and labels, and variables. */
#include "runtime/api/session.h"
#include "vm/exec/fault.h"
#include "vm/observe/footprint.h"

#include <ctype.h>

_Static_assert((int)PTXVM_PARAM == (int)SPACE_PARAM && (int)PTXVM_ATOMIC == (int)EFFECT_ATOMIC,
               "spaces and effects have the VM's numbers");

typedef struct Lister {
    Arena *arena;
    const Module *module;
    const Function *function;
    Listing *listing;
    /* For one instruction at a time. */
    VEC(const ptxvm_operand *) operands;
    VEC(const ptxvm_register *) reads, writes;
    VEC(const ptxvm_instruction *) targets;
} Lister;

/* Empties a vector of pointers into a list that ends with NULL. */
#define TAKE_LIST(arena, vec) take_list((arena), (const void *)(vec).items, &(vec).count)

static void *take_list(Arena *arena, const void *items, uint32_t *count) {
    void *list = arena_alloc(arena, *count + 1, sizeof(void *));
    if (*count)
        memcpy(list, items, *count * sizeof(void *));
    *count = 0;
    return list;
}

static const char *span_text(const Lister *lister, Span span) {
    const char *from = lister->module->source.text + span.offset;
    char *text = ARENA_NEW(lister->arena, char, span.length + 1), *to = text;
    for (uint32_t i = 0; i < span.length; i++)
        if (!isspace((unsigned char)from[i]))
            *to++ = from[i];
        else if (i && !isspace((unsigned char)from[i - 1]))
            *to++ = ' ';
    return text;
}

static const char *register_name(const Lister *lister, const Register *reg) {
    const char *name = span_text(lister, reg->name);
    int length = (int)strcspn(name, ".");
    if (reg->part_count == 1)
        return arena_string(lister->arena, name, (size_t)length);
    if (reg->part_count <= 4)
        return arena_format(lister->arena, "%.*s.%c", length, name, "xyzw"[reg->part]);
    return arena_format(lister->arena, "%.*s.%u", length, name, reg->part);
}

/* A scope that reaches the function's end takes in the `ret` there. */
static uint32_t scope_end(const Function *function, uint32_t first_op, uint32_t end_op) {
    return end_op > function->ops.count || (end_op == function->ops.count && !first_op) ? function->ops.count + 1
                                                                                        : end_op;
}

static void list_registers(const Lister *lister) {
    Listing *listing = lister->listing;
    uint32_t count = listing->shown.register_count = lister->function->registers.count;
    const ptxvm_register **list = ARENA_NEW(lister->arena, const ptxvm_register *, count + 1);
    listing->registers = ARENA_NEW(lister->arena, ptxvm_register, count);
    listing->shown.registers = list;
    for (uint32_t i = 0; i < count; i++) {
        const Register *reg = &lister->function->registers.items[i];
        listing->registers[i] = (ptxvm_register){.name = register_name(lister, reg),
                                                 .type = type_name(reg->type),
                                                 .bits = type_bits(reg->type),
                                                 .index = i,
                                                 .first = reg->first_op,
                                                 .end = scope_end(lister->function, reg->first_op, reg->end_op),
                                                 .listing = &listing->shown};
        list[i] = &listing->registers[i];
    }
}

static const char *special_name(Arena *arena, Special special, unsigned element) {
    static const struct {
        char name[32];
        uint8_t elements;
    } INFO[SPECIAL_COUNT] = {
#define X(constant, spelling, type, elements, ...) {spelling, elements},
        SPECIALS(X)
#undef X
    };
    const char *name = INFO[special].name;
    int stem = (int)strcspn(name, "_");
    if (INFO[special].elements > 4)
        return arena_format(arena, "%.*s%u%s", stem, name, element, name + stem);
    return INFO[special].elements == 4 ? arena_format(arena, "%s.%c", name, "xyzw"[element]) : name;
}

static void list_scalar(Lister *lister, const Operand *operand, bool is_written) {
    ptxvm_operand shown = {.kind = PTXVM_OPERAND_NAME,
                           .type = operand->type ? type_name(operand->type) : "",
                           .value = operand->is_address ? operand->value : 0,
                           .is_written = is_written && !operand->is_address,
                           .is_address = operand->is_address,
                           .is_negated = operand->negated};
    switch (operand->kind) {
    case OPERAND_REGISTER:
        shown.kind = PTXVM_OPERAND_REGISTER;
        shown.reg = &lister->listing->registers[operand->index];
        shown.name = shown.reg->name;
        if (shown.is_written)
            VEC_PUSH(lister->arena, lister->writes, shown.reg);
        else
            VEC_PUSH(lister->arena, lister->reads, shown.reg);
        break;
    case OPERAND_IMMEDIATE:
        shown.kind = PTXVM_OPERAND_IMMEDIATE;
        shown.value = operand->value;
        break;
    case OPERAND_SPECIAL:
        shown.kind = PTXVM_OPERAND_SPECIAL;
        shown.name = special_name(lister->arena, (Special)operand->index, (unsigned)operand->value);
        break;
    case OPERAND_VARIABLE:
        shown.name = lister->module->variables.items[operand->index].name;
        shown.value = operand->is_indexed ? 0 : operand->value;
        if (operand->is_indexed)
            VEC_PUSH(lister->arena, lister->reads, &lister->listing->registers[operand->element.reg]);
        break;
    case OPERAND_FUNCTION: shown.name = lister->module->functions.items[operand->index].name; break;
    default: return;
    }
    VEC_PUSH(lister->arena, lister->operands, arena_copy(lister->arena, &shown, sizeof shown));
}

static void list_operand(Lister *lister, const Operand *operand, bool is_written) {
    if (operand->kind == OPERAND_LABEL)
        VEC_PUSH(lister->arena, lister->targets, &lister->listing->instructions[operand->index]);
    else if (operand->kind != OPERAND_VECTOR)
        list_scalar(lister, operand, is_written || operand->is_written);
    else
        for (uint32_t i = 0; i < operand->count; i++)
            list_operand(lister, &operand->items[i], is_written || operand->is_written);
}

static ptxvm_flow flow_of(const Lister *lister, Action action) {
    switch (action) {
    case ACTION_BRANCH:
    case ACTION_BRANCH_INDEXED: return PTXVM_FLOW_BRANCH;
    case ACTION_CALL: return PTXVM_FLOW_CALL;
    case ACTION_RETURN: return lister->function->is_kernel ? PTXVM_FLOW_EXIT : PTXVM_FLOW_RETURN;
    case ACTION_EXIT: return PTXVM_FLOW_EXIT;
    case ACTION_TRAP: return PTXVM_FLOW_TRAP;
    default: return PTXVM_FLOW_ON;
    }
}

static void describe_op(Lister *lister, const Op *op, ptxvm_instruction *shown) {
    const Form *form = op->mnemonic->form;
    *shown = (ptxvm_instruction){.line = source_line_of(&lister->module->source, op->span.offset),
                                 .text = span_text(lister, op->span),
                                 .opcode = opcode_name(form->opcode),
                                 .mnemonic = op->mnemonic->text,
                                 .guard = op->guard == NO_INDEX ? NULL : &lister->listing->registers[op->guard],
                                 .guard_negated = op->guard_negated,
                                 .flow = flow_of(lister, form->action)};
    shown->source_file = op_source(lister->module, op, &shown->source_line, &shown->source_column);
    for (unsigned i = 0; i < op->operand_count; i++)
        list_operand(lister, &op->operands[i], form->action == ACTION_CALL && i == 0);
    Touch touches[MOST_TOUCHES];
    for (unsigned count = op_touches(op, touches); count--;)
        shown->effects |= touches[count].effects;
}

static void list_instructions(Lister *lister) {
    const Function *function = lister->function;
    Listing *listing = lister->listing;
    uint32_t count = listing->shown.instruction_count = function->ops.count + 1;
    const ptxvm_instruction **list = ARENA_NEW(lister->arena, const ptxvm_instruction *, count + 1);
    listing->instructions = ARENA_NEW(lister->arena, ptxvm_instruction, count);
    listing->shown.instructions = list;
    for (uint32_t i = 0; i < count; i++) {
        ptxvm_instruction *shown = &listing->instructions[i];
        if (i < function->ops.count)
            describe_op(lister, &function->ops.items[i], shown);
        else
            *shown =
                (ptxvm_instruction){.line = source_line_of(&lister->module->source, function->closing_brace.offset),
                                    .text = "}",
                                    .opcode = "ret",
                                    .mnemonic = "ret",
                                    .flow = flow_of(lister, ACTION_RETURN)};
        shown->listing = &listing->shown;
        shown->index = i;
        shown->operands = TAKE_LIST(lister->arena, lister->operands);
        shown->reads = TAKE_LIST(lister->arena, lister->reads);
        shown->writes = TAKE_LIST(lister->arena, lister->writes);
        shown->targets = TAKE_LIST(lister->arena, lister->targets);
        list[i] = shown;
    }
}

static void list_joins(Listing *listing) {
    const Code *code = listing->code;
    for (const Insn *insn = code->entry; insn < code->insns + code->insn_count; insn++) {
        const Detail *detail = insn->detail;
        bool may_split =
            detail->meaning.kind == IR_SWITCH || (detail->meaning.kind == IR_BRANCH && detail->guard.class);
        if (may_split && insn->join)
            listing->instructions[detail->op - code->function->ops.items].join =
                listing_instruction(listing, insn_op(code, insn + insn->join));
    }
}

static void list_labels(const Lister *lister) {
    const ptxvm_label **list = ARENA_NEW(lister->arena, const ptxvm_label *, lister->function->labels.count + 1);
    lister->listing->shown.labels = list;
    VEC_EACH (label, lister->function->labels) {
        ptxvm_label shown = {span_text(lister, label->name),
                             source_line_of(&lister->module->source, label->name.offset),
                             &lister->listing->instructions[label->op]};
        *list++ = arena_copy(lister->arena, &shown, sizeof shown);
    }
}

static void list_routine(ptxvm_session *session, Lister *lister, Routine *routine, uint32_t index) {
    Kernel *kernel = session_grid(session)->kernel;
    Listing *listing = lister->listing = &session->routines[routine - kernel->routines];
    if (!(listing->code = routine_code(kernel, routine)))
        longjmp(*session->arena.exhausted, 1);
    lister->function = listing->code->function;
    listing->shown.index = index;
    session->listings[index] = &listing->shown;
    list_registers(lister);
    list_instructions(lister);
    list_joins(listing);
    list_labels(lister);
}

static void list_symbols(ptxvm_session *session) {
    const Module *module = session->module->checked;
    const Grid *grid = session_grid(session);
    const ptxvm_symbol **list = session->symbols =
        ARENA_NEW(&session->arena, const ptxvm_symbol *, module->variables.count + 1);
    for (uint32_t i = 0; i < module->variables.count; i++) {
        const Variable *variable = &module->variables.items[i];
        const Routine *routine =
            variable->function == NO_INDEX ? NULL : kernel_routine(grid->kernel, variable->function);
        const Listing *listing = routine ? &session->routines[routine - grid->kernel->routines] : NULL;
        if (variable->function == NO_INDEX ? !variable_place(grid, NULL, i) : !listing || !listing->code)
            continue;
        bool is_dynamic = variable->space == SPACE_SHARED && !variable->size;
        SymbolHandle handle = {{variable->name, type_name(variable->type), (ptxvm_space)variable->space,
                                is_dynamic ? grid->dynamic_shared_size : variable->size},
                               i};
        if (listing) {
            handle.shown.listing = &listing->shown;
            handle.shown.first = variable->first_op;
            handle.shown.end = scope_end(listing->code->function, variable->first_op, variable->end_op);
        }
        *list++ = arena_copy(&session->arena, &handle, sizeof handle);
    }
}

void session_list(ptxvm_session *session) {
    Kernel *kernel = session_grid(session)->kernel;
    Lister lister = {&session->arena, session->module->checked};
    session->routines = ARENA_NEW(&session->arena, Listing, kernel->routine_count);
    session->listings = ARENA_NEW(&session->arena, const ptxvm_listing *, kernel->routine_count + 1);
    session->root = &session->routines[kernel->root - kernel->routines];
    uint32_t count = 1;
    for (const ptxvm_function *const *function = session->module->functions; *function; function++) {
        Routine *routine = kernel_routine(kernel, ((const FunctionHandle *)*function)->index);
        if (routine && (routine == kernel->root || !(*function)->is_kernel)) {
            list_routine(session, &lister, routine, routine == kernel->root ? 0 : count++);
            lister.listing->shown.function = *function;
        }
    }
    list_symbols(session);
}

const ptxvm_listing *const *ptxvm_session_listings(const ptxvm_session *session) {
    return session->listings;
}

const ptxvm_symbol *const *ptxvm_session_symbols(const ptxvm_session *session) {
    return session->symbols;
}
