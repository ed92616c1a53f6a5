/* Picks cheaper ways to compute the same bits. */
#include "vm/lower/facts.h"

/* The node that shifted a value by a constant, if that value is still there. */
static const Node *shifted(const Facts *facts, const Node *reader, Value value, IntegerOp op) {
    const Node *node = facts_writer(facts, value);
    bool is_shift = node && node->meaning.kind == IR_COMPUTE && node->integer == op &&
                    value_info(facts->draft, node->sources[1])->is_constant;
    return is_shift && facts_unchanged(facts, node->sources[0], node, reader) ? node : NULL;
}

static void fold_rotation(const Facts *facts, Node *node) {
    bool joins_bits = node->integer == INTEGER_ADD_64 ||
                      (!node->integer && (node->opcode == OPCODE_OR || node->opcode == OPCODE_XOR));
    for (unsigned i = 0; joins_bits && i < 2; i++) {
        const Node *left = shifted(facts, node, node->sources[i], INTEGER_SHL_64),
                   *right = shifted(facts, node, node->sources[1 - i], INTEGER_SHR_U64);
        if (left && right && left->sources[0] == right->sources[0] &&
            value_info(facts->draft, left->sources[1])->constant +
                    value_info(facts->draft, right->sources[1])->constant ==
                64) {
            node_replace(node, node_integer(facts->draft, INTEGER_ROTATE_64, node->dests[0], left->sources[0],
                                            left->sources[1], NO_VALUE));
            return;
        }
    }
}

/* The bits that may be set in the whole of a value's 32-bit lanes. */
static uint32_t possible_bits(const Facts *facts, Value value) {
    const ValueInfo *info = value_info(facts->draft, value);
    const Node *load = facts_writer(facts, value);
    if (info->is_constant)
        return (uint32_t)info->constant;
    Type type = load && load->meaning.kind == IR_LOAD ? load->meaning.mods.types[0] : TYPE_U32;
    return type_is_signed(type) ? UINT32_MAX : (uint32_t)type_extend(type, UINT32_MAX);
}

/* A narrow load has cleared the high bits already, so the extensions and masks that compilers put after it are moves.
 */
static void fold_extension(const Facts *facts, Node *node) {
    Draft *draft = facts->draft;
    Mods mods = node->meaning.mods;
    if (node->integer || mods.flags || value_class(draft, node->dests[0]) != CLASS_32 ||
        value_class(draft, node->sources[0]) != CLASS_32)
        return;
    uint32_t bits = possible_bits(facts, node->sources[0]);
    bool is_same = false;
    if (node->opcode == OPCODE_CVT && !type_is_float(mods.types[0]) && !type_is_float(mods.types[1]))
        is_same = type_extend(mods.types[1], bits) == bits && type_extend(mods.types[0], bits) == bits &&
                  bits <= UINT16_MAX && !(bits & (bits + 1));
    else if (node->opcode == OPCODE_AND && value_info(draft, node->sources[1])->is_constant)
        is_same = !(bits & ~possible_bits(facts, node->sources[1]));
    if (is_same)
        node_replace(node, node_move(draft, node->dests[0], node->sources[0]));
    else if (node->opcode == OPCODE_MUL && mods.mode == MODE_WIDE && mods.types[0] == TYPE_U16 &&
             (bits | possible_bits(facts, node->sources[1])) <= UINT16_MAX)
        node_replace(node,
                     node_integer(draft, INTEGER_MUL_32, node->dests[0], node->sources[0], node->sources[1], NO_VALUE));
}

void fold_computation(const Facts *facts, Node *node) {
    fold_extension(facts, node);
    fold_rotation(facts, node);
}

static bool is_f32(const Node *node) {
    return node->meaning.kind == IR_COMPUTE && !node->integer && node->meaning.mods.types[0] == TYPE_F32;
}

/* Whether a node gives the same result whichever NaN it reads. */
static bool ignores_payloads(const Node *node) {
    switch (is_f32(node) ? node->opcode : OPCODE_COUNT) {
    case OPCODE_ADD:
    case OPCODE_SUB:
    case OPCODE_MUL:
    case OPCODE_FMA:
    case OPCODE_MAD:
    case OPCODE_DIV:
    case OPCODE_RCP:
    case OPCODE_SQRT:
    case OPCODE_RSQRT:
    case OPCODE_EX2:
    case OPCODE_LG2:
    case OPCODE_SETP: return true;
    default: return false;
    }
}

static Handler *loose_handler(const LevelCode *level, const Node *node) {
    if (!is_f32(node) || node->meaning.mods.flags || node->meaning.lane.host_rounding)
        return NULL;
    switch (node->opcode) {
    case OPCODE_ADD: return level->loose(LOOSE_ADD);
    case OPCODE_SUB: return level->loose(LOOSE_SUB);
    case OPCODE_MUL: return level->loose(LOOSE_MUL);
    case OPCODE_FMA: return level->loose(LOOSE_FMA);
    default: return NULL;
    }
}

/* The outcomes for which a `setp` of two 32-bit integers gives true, by asking its lane function. */
static int32_t outcomes_of(const Node *node) {
    int32_t outcomes = 0;
    for (uint64_t a = 0; a < 3; a++)
        outcomes |= (int32_t)(node->meaning.lane.lane(node->meaning.mods, (const uint64_t[INSN_SOURCES]){a, 1}) & 1)
                    << a;
    return outcomes;
}

void choose_shortcuts(Draft *draft) {
    const LevelCode *level = level_code(draft->settings->level);
    bool *shows_payload = ARENA_NEW(draft->scratch, bool, draft->values.count);
    VEC_EACH (node, draft->nodes)
        for (uint32_t i = 0; i < node->source_count && !ignores_payloads(node); i++)
            shows_payload[node->sources[i]] = true;
    VEC_EACH (node, draft->nodes) {
        Type type = node->meaning.mods.types[0];
        if (node->meaning.kind != IR_COMPUTE || node->integer)
            continue;
        if (node->opcode == OPCODE_SELP) {
            node->shortcut = level->select;
        } else if (node->opcode == OPCODE_SETP && node->source_count == 2 && type_bits(type) == 32 &&
                   !type_is_float(type)) {
            node->shortcut = level->compare(type);
            node->immediate = outcomes_of(node);
        } else if (node->opcode == OPCODE_PRMT) {
            const ValueInfo *selector = value_info(draft, node->sources[2]);
            bool is_plain = !node->meaning.mods.mode && selector->is_constant && !(selector->constant & 0x8888);
            node->shortcut = is_plain ? level->permute : NULL;
            node->immediate = (int32_t)selector->constant;
        } else if (!shows_payload[node->dests[0]]) {
            node->shortcut = loose_handler(level, node);
        }
    }
}
