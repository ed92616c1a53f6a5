#include "vm/lower/draft.h"

#include "vm/isa/match.h"

#include <assert.h>

Value draft_value(Draft *draft, Class class) {
    VEC_PUSH(draft->scratch, draft->values, (ValueInfo){.class = class});
    return draft->values.count - 1;
}

Value draft_temporary(Draft *draft, Class class) {
    Value value = draft_value(draft, class);
    value_info(draft, value)->is_temporary = true;
    return value;
}

static Value *constant_entry(const Draft *draft, Class class, uint64_t constant) {
    uint32_t at = (uint32_t)((constant + class) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    for (;; at++) {
        Value *entry = &draft->constant_table[at & (draft->constant_capacity - 1)];
        if (!*entry || (value_class(draft, *entry) == class && value_info(draft, *entry)->constant == constant))
            return entry;
    }
}

static void grow_constant_table(Draft *draft) {
    const Value *old = draft->constant_table;
    uint32_t old_capacity = draft->constant_capacity;
    draft->constant_capacity = old_capacity ? 4 * old_capacity : 64;
    draft->constant_table = ARENA_NEW(draft->scratch, Value, draft->constant_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i])
            *constant_entry(draft, value_class(draft, old[i]), value_info(draft, old[i])->constant) = old[i];
}

Value draft_constant(Draft *draft, Class class, uint64_t constant) {
    constant = class == CLASS_64 ? constant : class == CLASS_32 ? (uint32_t)constant : constant != 0;
    if (2 * draft->constant_count >= draft->constant_capacity)
        grow_constant_table(draft);
    Value *entry = constant_entry(draft, class, constant);
    if (!*entry) {
        *entry = draft_value(draft, class);
        *value_info(draft, *entry) =
            (ValueInfo){class, .is_constant = true, .is_pinned = true, .is_invariant = true, .constant = constant};
        draft->constant_count++;
    }
    return *entry;
}

Node node_new(Draft *draft, IrKind kind, uint32_t dest_count, uint32_t source_count) {
    Value *operands = ARENA_NEW(draft->scratch, Value, dest_count + source_count);
    return (Node){.meaning.kind = kind,
                  .dests = operands,
                  .sources = operands + dest_count,
                  .dest_count = dest_count,
                  .source_count = source_count,
                  .opcode = OPCODE_COUNT,
                  .join = NO_INDEX};
}

Node node_move(Draft *draft, Value to, Value from) {
    bool is_predicate = value_class(draft, to) == CLASS_PRED;
    Node node = node_new(draft, is_predicate ? IR_LOGIC : IR_MOVE, 1, is_predicate ? 2 : 1);
    node.dests[0] = to;
    node.sources[0] = node.sources[node.source_count - 1] = from;
    node.immediate = is_predicate ? TRUTH_OF_FIRST : 0;
    return node;
}

Node node_integer(Draft *draft, IntegerOp op, Value d, Value a, Value b, Value c) {
    static const char NAMES[INTEGER_OP_COUNT][16] = {
#define X(constant, name, ...) [INTEGER_##constant] = {name},
        INTEGER_OPS(X)
#undef X
    };
    const Value sources[] = {a, b, c};
    Node node = node_new(draft, IR_COMPUTE, 1, c ? 3 : b ? 2 : 1);
    node.integer = op;
    node.meaning.name = NAMES[op];
    node.dests[0] = d;
    memcpy(node.sources, sources, node.source_count * sizeof *sources);
    return node;
}

Node node_spelled(Draft *draft, const char *mnemonic, uint32_t source_count) {
    Words words = words_split(mnemonic);
    Node node = node_new(draft, IR_COMPUTE, 1, source_count);
    EACH_FORM (form, words.opcode) {
        Match match = form_match(form, &words);
        if (match_is_whole(&match) && form->most_operands == source_count + 1) {
            node.meaning.mods = match_mods(&match);
            node.meaning.lane = lane_plan(form, node.meaning.mods, draft->settings->level).first;
            break;
        }
    }
    assert(node.meaning.lane.lane);
    node.opcode = words.opcode;
    node.meaning.name = arena_string(draft->arena, mnemonic, strlen(mnemonic));
    return node;
}

Node node_binary(Draft *draft, const char *mnemonic, Value d, Value a, Value b) {
    Node node = node_spelled(draft, mnemonic, 2);
    node.dests[0] = d;
    node.sources[0] = a;
    node.sources[1] = b;
    return node;
}
