/* Translates asynchronous copies, mbarriers and the instructions of clusters. */
#include "vm/async/cluster.h"
#include "vm/async/mbarrier.h"
#include "vm/async/tensor_map.h"
#include "vm/lower/translate.h"

static Value read_named(Translator *translator, const char *name, Space space) {
    const Operand *operand = operand_named(translator->op, name);
    if (!operand)
        return NO_VALUE;
    return operand->is_address ? read_whole_address(translator, operand, space) : read_operand(translator, operand);
}

static AsyncOp *describe(Translator *translator) {
    const Mnemonic *mnemonic = translator->op->mnemonic;
    AsyncOp *op = ARENA_NEW(translator->draft->arena, AsyncOp, 1);
    *op = (AsyncOp){.action = mnemonic->form->action,
                    .from = translator->mods.space != SPACE_GLOBAL && mnemonic_has(mnemonic, "global") ? SPACE_GLOBAL
                                                                                                       : SPACE_SHARED,
                    .is_im2col = mnemonic_has(mnemonic, "im2col") || mnemonic_has(mnemonic, "im2col_no_offs"),
                    .expects = mnemonic_has(mnemonic, "expect_tx"),
                    .drops = mnemonic_has(mnemonic, "arrive_drop"),
                    .must_not_complete = mnemonic_has(mnemonic, "noComplete"),
                    .takes_parity = mnemonic_has(mnemonic, "parity"),
                    .is_second_layout = mnemonic_has(mnemonic, "layout::v1")};
    static const Type FLOATS[] = {TYPE_F16, TYPE_BF16, TYPE_F32};
    Combine combine = translator->mods.combine;
    for (size_t i = 0; i < sizeof FLOATS / sizeof *FLOATS; i++)
        if (combine == COMBINE_ADD || combine == COMBINE_MIN || combine == COMBINE_MAX)
            op->float_lanes[FLOATS[i]] = float_combination(translator->draft, combine, FLOATS[i]).lane;
    return op;
}

/* Its sources come from the operands that the table calls `to`, `from`, `barrier` and `mask`, and from `amount`. */
static Node async_node(Translator *translator, Handler *handler, const AsyncOp *op, const char *amount,
                       uint32_t value_count) {
    const Operand *result = translator->op->operands;
    bool has_result = translator->op->operand_count && result->is_written && result->kind != OPERAND_SINK;
    Node node = node_new(translator->draft, IR_SPECIALISED, has_result, ASYNC_VALUES + value_count);
    node.meaning.mods = translator->mods;
    node.meaning.name = translator->op->mnemonic->text;
    node.meaning.specialised.handler = handler;
    node.meaning.specialised.data = op;
    node.sources[ASYNC_TO] = read_named(translator, "to", translator->mods.space);
    node.sources[ASYNC_FROM] = read_named(translator, "from", op->from);
    node.sources[ASYNC_AMOUNT] = read_named(translator, amount, SPACE_GENERIC);
    node.sources[ASYNC_BARRIER] = read_named(translator, "barrier", translator->mods.space);
    node.sources[ASYNC_MASK] = read_named(translator, "mask", SPACE_GENERIC);
    if (has_result)
        node.dests[0] = destination(translator, result, result->type, false);
    return node;
}

static void read_elements(Translator *translator, const Operand *vector, uint32_t count, Type type, Value *values) {
    Parts parts = parts_of(vector, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = read_as(translator, parts.items[i], type);
}

static Node store_node(Translator *translator, const AsyncOp *op) {
    uint32_t count = element_count(translator->mods);
    Node node = async_node(translator, op_store_async, op, "", count);
    node.meaning.mods.types[0] = element_type(translator->mods);
    read_elements(translator, operand_named(translator->op, "b"), count, element_type(translator->mods),
                  node.sources + ASYNC_VALUES);
    return node;
}

static Node bulk_node(Translator *translator, const AsyncOp *op) {
    bool is_trimmed = operand_named(translator->op, "left") != NULL;
    Node node = async_node(translator, op_bulk_copy, op, "size", is_trimmed ? 2 : 0);
    if (is_trimmed) {
        node.sources[ASYNC_VALUES] = read_named(translator, "left", SPACE_GENERIC);
        node.sources[ASYNC_VALUES + 1] = read_named(translator, "right", SPACE_GENERIC);
    }
    return node;
}

static Node tensor_node(Translator *translator, AsyncOp *op) {
    const Operand *map = operand_named(translator->op, "tensor")->items, *coordinates = map + 1;
    const Operand *offsets = operand_named(translator->op, "offsets");
    bool is_store = translator->mods.space == SPACE_GLOBAL;
    op->rank = (uint8_t)coordinates->count;
    Node node = async_node(translator, is_store ? op_tensor_store : op_tensor_load, op, "",
                           coordinates->count + (offsets ? offsets->count : 0));
    node.sources[is_store ? ASYNC_TO : ASYNC_FROM] = read_whole_address(translator, map, SPACE_GENERIC);
    read_elements(translator, coordinates, op->rank, TYPE_S32, node.sources + ASYNC_VALUES);
    if (offsets)
        read_elements(translator, offsets, offsets->count, TYPE_U16, node.sources + ASYNC_VALUES + op->rank);
    return node;
}

static Node replace_node(Translator *translator, AsyncOp *op) {
    static const struct {
        char word[24];
        MapField field;
    } FIELDS[] = {{"global_address", MAP_GLOBAL_ADDRESS},
                  {"rank", MAP_RANK},
                  {"box_dim", MAP_BOX_DIM},
                  {"global_dim", MAP_GLOBAL_DIM},
                  {"global_stride", MAP_GLOBAL_STRIDE},
                  {"element_stride", MAP_ELEMENT_STRIDE},
                  {"elemtype", MAP_ELEMTYPE},
                  {"interleave_layout", MAP_INTERLEAVE},
                  {"swizzle_mode", MAP_SWIZZLE},
                  {"fill_mode", MAP_FILLS_NAN}};
    for (size_t i = 0; i < sizeof FIELDS / sizeof *FIELDS; i++)
        if (mnemonic_has(translator->op->mnemonic, FIELDS[i].word))
            op->field = (uint8_t)FIELDS[i].field;
    const Operand *ordinal = operand_named(translator->op, "ordinal");
    uint64_t value = operand_named(translator->op, "value")->value;
    op->ordinal = ordinal ? (uint8_t)ordinal->value : 0;
    if ((op->field == MAP_ELEMTYPE && value >= ELEMENT_COUNT) || (op->field == MAP_SWIZZLE && value > 3))
        translator->lacking = "ptxvm does not support the element types and swizzles that an H100 lacks";
    return async_node(translator, op_map_replace, op, "value", 0);
}

/* `cp.async.mbarrier.arrive` without `.noinc` adds the arrival that it takes away. */
static Node arrival_node(Translator *translator, const AsyncOp *op) {
    const Mnemonic *mnemonic = translator->op->mnemonic;
    Node node = async_node(translator, op_mbarrier_update, op, op->expects ? "bytes" : "count", 0);
    if (!node.sources[ASYNC_AMOUNT])
        node.sources[ASYNC_AMOUNT] = draft_constant(
            translator->draft, CLASS_32, mnemonic->form->opcode == OPCODE_MBARRIER || mnemonic_has(mnemonic, "noinc"));
    return node;
}

static bool is_branch_if(const Function *function, uint32_t index, uint32_t guard, bool is_negated) {
    const Op *op = index < function->ops.count ? &function->ops.items[index] : NULL;
    return op && op->mnemonic->form->action == ACTION_BRANCH && op->guard == guard && op->guard_negated == is_negated;
}

/* Whether all that follows a failed test is a jump back to it: `@!p bra test`, or `@p bra done; bra test`. */
static bool is_retried_at_once(const Function *function, const Op *test) {
    uint32_t index = (uint32_t)(test - function->ops.items), result = test->operands[0].index;
    if (test->guard != NO_INDEX)
        return false;
    if (is_branch_if(function, index + 1, result, true))
        return test[1].operands[0].index == index;
    return is_branch_if(function, index + 1, result, false) && is_branch_if(function, index + 2, NO_INDEX, false) &&
           test[2].operands[0].index == index;
}

static Node node_for(Translator *translator, AsyncOp *op) {
    switch (op->action) {
    case ACTION_COPY:
        op->size = (uint8_t)operand_named(translator->op, "size")->value;
        return async_node(translator, op_copy, op, "source_size", 0);
    case ACTION_BULK_COPY: return bulk_node(translator, op);
    case ACTION_STORE_ASYNC: return store_node(translator, op);
    case ACTION_TENSOR_COPY: return tensor_node(translator, op);
    case ACTION_MAP_REPLACE: return replace_node(translator, op);
    case ACTION_MAP_COPY: return async_node(translator, op_map_copy, op, "", 0);
    case ACTION_MBARRIER_INIT: return async_node(translator, op_mbarrier_init, op, "count", 0);
    case ACTION_MBARRIER_ARRIVE: return arrival_node(translator, op);
    case ACTION_MBARRIER_EXPECT: return async_node(translator, op_mbarrier_update, op, "bytes", 0);
    case ACTION_MBARRIER_PENDING: return async_node(translator, op_mbarrier_pending, op, "state", 0);
    case ACTION_MBARRIER_LAYOUT: return async_node(translator, op_mbarrier_layout, op, "", 0);
    case ACTION_MBARRIER_TEST:
        op->sleeps = is_retried_at_once(translator->draft->function, translator->op);
        return async_node(translator, op_mbarrier_test, op, op->takes_parity ? "parity" : "state", 0);
    default:
        op->sleeps = translator->mods.mode == MODE_WAIT;
        return async_node(translator, op->sleeps ? op_cluster_wait : op_cluster_arrive, op, "", 0);
    }
}

/* Nothing that an H100 runs can leave a report on an mbarrier. */
static void clear_report(Translator *translator) {
    static const char NAMES[][2] = {"q", "d"};
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++) {
        const Operand *report = operand_named(translator->op, NAMES[i]);
        if (report)
            add_node(translator, node_move(translator->draft, destination(translator, report, report->type, false),
                                           draft_constant(translator->draft, type_class(report->type), 0)));
    }
}

void translate_async(Translator *translator) {
    AsyncOp *op = describe(translator);
    Node node = node_for(translator, op);
    node.meaning.kind = op->sleeps ? IR_SPECIALISED_WAIT : IR_SPECIALISED;
    add_node(translator, node);
    if (op->action == ACTION_MBARRIER_TEST)
        clear_report(translator);
}
