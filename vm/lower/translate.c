/* Translates a function's instructions in order, and itself those that steer or synchronise. */
#include "vm/lower/translate.h"

#include "vm/exec/barrier.h"
#include "vm/exec/collective.h"

static Node named_node(Translator *translator, IrKind kind, uint32_t dest_count, uint32_t source_count) {
    Node node = node_new(translator->draft, kind, dest_count, source_count);
    node.meaning.mods = translator->mods;
    node.meaning.name = translator->op->mnemonic->text;
    return node;
}

static void translate_barrier(Translator *translator, bool reduces) {
    const Operand *d = translator->op->operands, *sources = d + reduces;
    Node node = named_node(translator, IR_BARRIER, reduces, reduces ? 3 : 2);
    for (uint32_t i = 0; i < node.source_count; i++)
        node.sources[i] = read_operand(translator, &sources[i]);
    if (reduces)
        node.dests[0] = destination(translator, d, d->type, false);
    add_node(translator, node);
}

/* The operands are the results, then the sources in the order of COLLECTIVE_VALUE and on, then any mask. */
static void translate_collective(Translator *translator) {
    const Op *op = translator->op;
    const Form *form = op->mnemonic->form;
    Node node = named_node(translator, IR_COLLECTIVE, COLLECTIVE_DESTS, COLLECTIVE_SOURCES);
    node.meaning.collective = form->action;
    uint32_t dests = 0, sources = COLLECTIVE_VALUE;
    for (unsigned i = 0; i < op->operand_count; i++) {
        const Operand *operand = &op->operands[i];
        if (form_operands(form)[i].flags & TAKES_WRITTEN)
            node.dests[dests++] =
                operand->kind == OPERAND_ABSENT
                    ? NO_VALUE
                    : destination(translator, operand, form_operand_type(&form_operands(form)[i], translator->mods),
                                  false);
        else if (i + 1 == op->operand_count && has(translator->mods, FLAG_SYNC))
            node.sources[COLLECTIVE_MASK] = read_operand(translator, operand);
        else
            node.sources[sources++] = read_operand(translator, operand);
    }
    add_node(translator, node);
}

static void translate_switch(Translator *translator) {
    const Operand *targets = &translator->op->operands[1];
    Node node = named_node(translator, IR_SWITCH, 0, 1);
    node.sources[0] = read_operand(translator, &translator->op->operands[0]);
    /* They are labels until emission. */
    node.meaning.targets.distances = ARENA_NEW(translator->draft->arena, int32_t, targets->count);
    node.meaning.targets.count = targets->count;
    for (uint32_t i = 0; i < targets->count; i++)
        node.meaning.targets.distances[i] = (int32_t)targets->items[i].index;
    add_node(translator, node);
}

static void translate_simple(Translator *translator, IrKind kind) {
    const Operand *operands = translator->op->operands;
    Node node = named_node(translator, kind, kind == IR_ACTIVEMASK, 0);
    if (kind == IR_ACTIVEMASK)
        node.dests[0] = destination(translator, &operands[0], TYPE_B32, true);
    if (kind == IR_BRANCH)
        node.label = operands[0].index;
    add_node(translator, node);
}

static void translate_action(Translator *translator, Action action) {
    Draft *draft = translator->draft;
    switch (action) {
    case ACTION_LANE: translate_computation(translator); break;
    case ACTION_MOVE: translate_move(translator); break;
    case ACTION_LOAD: translate_load(translator); break;
    case ACTION_STORE: translate_store(translator); break;
    case ACTION_ATOM:
    case ACTION_RED: translate_atomic(translator); break;
    case ACTION_CVTA: translate_cvta(translator); break;
    case ACTION_ISSPACEP: translate_isspacep(translator); break;
    case ACTION_ALLOCA:
    case ACTION_STACKSAVE:
    case ACTION_STACKRESTORE: translate_stack(translator); break;
    case ACTION_SHUFFLE:
    case ACTION_VOTE:
    case ACTION_MATCH:
    case ACTION_REDUX:
    case ACTION_ELECT:
    case ACTION_WARP_BARRIER: translate_collective(translator); break;
    case ACTION_BARRIER:
    case ACTION_BARRIER_REDUCE: translate_barrier(translator, action == ACTION_BARRIER_REDUCE); break;
    case ACTION_MMA:
    case ACTION_WMMA: translate_mma(translator); break;
    case ACTION_WGMMA: translate_wgmma(translator); break;
    case ACTION_WGMMA_COMMIT: translate_wgmma_commit(translator); break;
    case ACTION_WMMA_LOAD:
    case ACTION_WMMA_STORE: translate_wmma_transfer(translator); break;
    case ACTION_LDMATRIX:
    case ACTION_STMATRIX: translate_matrix_transfer(translator); break;
    case ACTION_MOVMATRIX: translate_movmatrix(translator); break;
    case ACTION_COPY:
    case ACTION_BULK_COPY:
    case ACTION_TENSOR_COPY:
    case ACTION_STORE_ASYNC:
    case ACTION_MAP_REPLACE:
    case ACTION_MAP_COPY:
    case ACTION_MBARRIER_INIT:
    case ACTION_MBARRIER_ARRIVE:
    case ACTION_MBARRIER_EXPECT:
    case ACTION_MBARRIER_TEST:
    case ACTION_MBARRIER_LAYOUT:
    case ACTION_MBARRIER_PENDING:
    case ACTION_CLUSTER_BARRIER: translate_async(translator); break;
    case ACTION_TEXTURE_FETCH:
    case ACTION_TEXTURE_QUERY:
    case ACTION_SURFACE_ACCESS: translate_texture(translator); break;
    case ACTION_MAPA: translate_mapa(translator); break;
    case ACTION_GETCTARANK: translate_getctarank(translator); break;
    case ACTION_CALL: translate_call(translator); break;
    case ACTION_RETURN: translate_return(translator); break;
    case ACTION_BRANCH_INDEXED: translate_switch(translator); break;
    case ACTION_BRANCH: translate_simple(translator, IR_BRANCH); break;
    case ACTION_EXIT: translate_simple(translator, IR_EXIT); break;
    case ACTION_TRAP: translate_simple(translator, IR_TRAP); break;
    case ACTION_FENCE: translate_simple(translator, IR_FENCE); break;
    case ACTION_SLEEP: translate_simple(translator, IR_SLEEP); break;
    case ACTION_ACTIVEMASK: translate_simple(translator, IR_ACTIVEMASK); break;
    case ACTION_NOTHING: translate_simple(translator, IR_NOTHING); break;
    case ACTION_CREATEPOLICY: /* there is no cache, so every policy is the same */
        add_node(translator, node_move(draft, destination(translator, translator->op->operands, TYPE_B64, true),
                                       draft_constant(draft, CLASS_64, 0)));
        break;
    default:
        translator->lacking =
            arena_format(draft->arena, "ptxvm does not support `%s` yet", translator->op->mnemonic->text);
    }
}

/* Replaces the nodes from `first` on, if what they stand for turned out to lack something. */
static void refuse_if_lacking(Translator *translator, uint32_t first) {
    if (!translator->lacking)
        return;
    translator->draft->nodes.count = first;
    translator->commits.count = 0;
    Node node = node_new(translator->draft, IR_UNSUPPORTED, 0, 0);
    node.meaning.lacking = translator->lacking;
    translator->lacking = NULL;
    add_node(translator, node);
}

static void translate_op(Translator *translator, const Op *op) {
    Draft *draft = translator->draft;
    const Form *form = op->mnemonic->form;
    translator->op = op;
    translator->mods = op->mnemonic->mods;
    translator->guard = op->guard == NO_INDEX ? NO_VALUE : op->guard + 1;
    if (translator->guard && form->is_implemented && op_names_register(op, op->guard, true))
        translator->guard =
            add_helper(translator, node_move(draft, draft_temporary(draft, CLASS_PRED), translator->guard));
    uint32_t first = draft->nodes.count;
    translate_action(translator, form->is_implemented ? form->action : ACTION_NONE);
    refuse_if_lacking(translator, first);
    commit_destinations(translator);
}

static bool *find_targets(const Draft *draft, bool *uses_stack) {
    bool *is_target = ARENA_NEW(draft->scratch, bool, draft->function->ops.count + 1);
    VEC_EACH (op, draft->function->ops) {
        Action action = op->mnemonic->form->action;
        if (action == ACTION_BRANCH)
            is_target[op->operands[0].index] = true;
        for (uint32_t i = 0; action == ACTION_BRANCH_INDEXED && i < op->operands[1].count; i++)
            is_target[op->operands[1].items[i].index] = true;
        *uses_stack |= action == ACTION_ALLOCA || action == ACTION_STACKSAVE || action == ACTION_STACKRESTORE;
    }
    return is_target;
}

static void start_stack(Translator *translator) {
    Draft *draft = translator->draft;

    translator->stack = draft_value(draft, CLASS_64);
    add_node(translator, node_integer(draft, INTEGER_ADD_64, translator->stack, draft->frame_base,
                                      draft_constant(draft, CLASS_64, draft->code->local_size), NO_VALUE));
}

static void add_marker(Draft *draft, IrKind kind, uint32_t label) {
    Node node = node_new(draft, kind, 0, 0);
    node.label = label;
    VEC_PUSH(draft->scratch, draft->nodes, node);
}

void translate(Draft *draft) {
    const Function *function = draft->function;
    Translator translator = {draft};
    bool uses_stack = false, counts = draft->settings->max_steps && !draft->settings->is_plain;
    const bool *is_target = find_targets(draft, &uses_stack);
    translate_entry(&translator);
    refuse_if_lacking(&translator, draft->nodes.count);
    if (uses_stack)
        start_stack(&translator);
    uint32_t counter = NO_INDEX;
    for (uint32_t i = 0; i <= function->ops.count; i++) {
        if (is_target[i])
            add_marker(draft, IR_LABEL, i);
        if (counts && (counter == NO_INDEX || is_target[i] ||
                       ir_is(draft->nodes.items[draft->nodes.count - 1].meaning.kind, IR_ENDS_BLOCK))) {
            counter = draft->nodes.count;
            add_marker(draft, IR_COUNT, i);
        }
        if (counts)
            draft->nodes.items[counter].immediate++;
        if (i < function->ops.count)
            translate_op(&translator, &function->ops.items[i]);
    }
    /* Control may run off the end. */
    translator.op = NULL;
    translator.guard = NO_VALUE;
    translate_return(&translator);
}
