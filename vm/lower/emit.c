/* Writes the nodes out as instructions, and chooses each one's handler. */
#include "vm/exec/access.h"
#include "vm/exec/barrier.h"
#include "vm/exec/handlers.h"
#include "vm/lower/draft.h"

typedef struct Emitter {
    Draft *draft;
    const LevelCode *level;
    uint32_t *positions; /* of each node's instruction, or of the next if it has none */
} Emitter;

static bool has_insn(const Node *node) {
    return node->meaning.kind != IR_DELETED && node->meaning.kind != IR_LABEL && node->meaning.kind != IR_ENTRY;
}

static SlotRef slot_of(const Draft *draft, Value value) {
    return (SlotRef){value_info(draft, value)->offset, value_class(draft, value)};
}

static const SlotRef *slots_of(const Draft *draft, const Value *values, uint32_t count) {
    SlotRef *slots = ARENA_NEW(draft->arena, SlotRef, count);
    for (uint32_t i = 0; i < count; i++)
        slots[i] = slot_of(draft, values[i]);
    return slots;
}

static void place_homes(const Draft *draft, Homes homes, const Value *values) {
    VEC_EACH (home, homes)
        if (home->class != CLASS_NONE)
            home->offset = value_info(draft, *values++)->offset;
}

static int32_t distance_to_node(const Emitter *emitter, const Node *from, uint32_t to) {
    return (int32_t)(emitter->positions[to] - emitter->positions[from - emitter->draft->nodes.items]);
}

static int32_t distance_to_label(const Emitter *emitter, const Node *from, uint32_t label) {
    return distance_to_node(emitter, from, emitter->draft->blocks.items[emitter->draft->label_blocks[label]].first);
}

static Handler *emit_computation(const Emitter *emitter, const Node *node, Detail *detail) {
    if (node->integer)
        return emitter->level->integer(node->integer);
    detail->inner = node->meaning.lane.handler ? node->meaning.lane.handler : op_compute_by_lane;
    if (node->meaning.lane.host_rounding)
        return op_rounded;
    return node->shortcut ? node->shortcut : detail->inner;
}

static Handler *emit_access(const Emitter *emitter, const Node *node, Insn *insn, Detail *detail) {
    bool is_wide = detail->sources[ACCESS_BASE].class == CLASS_64, is_load = node->meaning.kind == IR_LOAD;
    Mods mods = node->meaning.mods;
    insn->scale = node->sources[ACCESS_INDEX] ? node->scale : 1;
    if (!node->sources[ACCESS_INDEX])
        insn->addressing = is_wide ? ADDRESS_64 : ADDRESS_32;
    else
        insn->addressing = !is_wide                 ? ADDRESS_INDEX_WRAPPED
                           : node->has_signed_index ? ADDRESS_INDEX_S32
                                                    : ADDRESS_INDEX_U32;
    if (node->meaning.kind == IR_ATOMIC) {
        bool counts = node->space == SPACE_SHARED && mods.combine == COMBINE_ADD && !node->dest_count &&
                      (mods.types[0] == TYPE_U32 || mods.types[0] == TYPE_S32);
        insn->size = (uint8_t)type_size(mods.types[0]);
        detail->inner = atomic_handler(mods);
        return counts ? emitter->level->count_in_shared : detail->inner;
    }
    if (node->space == SPACE_LOCAL)
        return is_load ? emitter->level->load_local : emitter->level->store_local;
    uint32_t count = is_load ? node->dest_count : node->source_count - ACCESS_VALUES;
    insn->size = (uint8_t)(count * type_size(mods.types[0]));
    insn->mover = (is_load ? emitter->level->load_mover : emitter->level->store_mover)(mods.types[0], count);
    detail->inner = insn->mover ? emitter->level->transfer(insn->addressing, node->space, !is_load)
                    : is_load   ? op_load_by_lane
                                : op_store_by_lane;
    if (node->bundle)
        insn->sources[ACCESS_VALUES] = node->bundle;
    return mods.order > ORDER_WEAK ? op_ordered : node->bundle ? emitter->level->load_bundle : detail->inner;
}

static Handler *emit_barrier(const Emitter *emitter, const Node *node, Insn *insn) {
    const ValueInfo *number = value_info(emitter->draft, node->sources[BARRIER_NUMBER]);
    if (node->dest_count || node->sources[BARRIER_THREADS] || !number->is_constant || number->constant >= BARRIER_COUNT)
        return op_barrier;
    insn->immediate = (int32_t)number->constant;
    return emitter->level->block_barrier;
}

static Handler *emit_branch(const Emitter *emitter, const Node *node, Insn *insn) {
    insn->join = node->join == NO_INDEX ? 0 : distance_to_node(emitter, node, node->join);
    if (node->meaning.kind == IR_SWITCH) {
        for (int32_t *target = node->meaning.targets.distances;
             target < node->meaning.targets.distances + node->meaning.targets.count; target++)
            *target = distance_to_label(emitter, node, (uint32_t)*target);
        return op_switch;
    }
    insn->immediate = distance_to_label(emitter, node, node->label);
    insn->sources[0] = slot_of(emitter->draft, node->guard).offset;
    insn->is_inverted = node->guard_negated;
    insn->joins_at_end = node->joins_at_end;
    insn->leaves_at_once = node->leaves_at_once;
    if (!node->guard || insn->immediate == 1)
        return emitter->level->jump;
    return emitter->level->branch;
}

static Handler *emit_action(const Emitter *emitter, const Node *node, Insn *insn, Detail *detail) {
    const LevelCode *level = emitter->level;
    const Draft *draft = emitter->draft;
    switch (node->meaning.kind) {
    case IR_COMPUTE: return emit_computation(emitter, node, detail);
    case IR_MOVE: return detail->dests[0].class == CLASS_32 ? level->move_32 : level->move_64;
    case IR_LOGIC: return level->logic;
    case IR_SPECIAL: return op_special;
    case IR_COMPACT: return level->compact;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: return emit_access(emitter, node, insn, detail);
    case IR_FENCE: return op_fence;
    case IR_ALLOCA: return op_alloca;
    case IR_SLEEP: return op_sleep;
    case IR_ACTIVEMASK: return op_activemask;
    case IR_COLLECTIVE: return level->collective(node->meaning.collective, node->meaning.mods);
    case IR_BARRIER: return emit_barrier(emitter, node, insn);
    case IR_CALL:
        place_homes(draft, node->meaning.call->arguments, node->sources);
        place_homes(draft, node->meaning.call->results, node->dests);
        return op_call;
    case IR_SPECIALISED:
    case IR_SPECIALISED_WAIT: return node->meaning.specialised.handler;
    case IR_COUNT: return op_count;
    case IR_BRANCH:
    case IR_SWITCH: return emit_branch(emitter, node, insn);
    case IR_RETURN: place_homes(draft, node->meaning.call->results, node->sources); return op_return;
    case IR_EXIT: return level->exit;
    case IR_TRAP: return op_trap;
    case IR_UNSUPPORTED: return op_unsupported;
    default: return op_nothing;
    }
}

static void emit_node(const Emitter *emitter, const Node *node, Insn *insn, Detail *detail) {
    const Draft *draft = emitter->draft;
    IrKind kind = node->meaning.kind;
    *detail = (Detail){.dests = slots_of(draft, node->dests, node->dest_count),
                       .sources = slots_of(draft, node->sources, node->source_count),
                       .dest_count = node->dest_count,
                       .source_count = node->source_count,
                       .live = node->live,
                       .guard = slot_of(draft, node->guard),
                       .guard_negated = node->guard_negated,
                       .op = node->op,
                       .meaning = node->meaning};
    *insn = (Insn){.d = node->dest_count ? detail->dests[0].offset : 0, .immediate = node->immediate, .detail = detail};
    insn->space = node->space;
    for (uint32_t i = 0; i < node->source_count && i < INSN_SOURCES; i++)
        insn->sources[i] = detail->sources[i].offset;
    for (uint32_t i = 0; i < node->dest_count; i++) {
        insn->writes |= value_info(draft, node->dests[i])->bit;
        detail->guard_keeps |= node_replaces(draft, node, node->dests[i]) ? 0 : value_info(draft, node->dests[i])->bit;
    }
    insn->run = detail->unguarded = emit_action(emitter, node, insn, detail);
    if (node->guard && (kind == IR_TRAP || !ir_is(kind, IR_ENDS_BLOCK)))
        insn->run = ir_is(kind, IR_MAY_WAIT) ? emitter->level->guarded_waiting : emitter->level->guarded;
}

void emit(Draft *draft) {
    Code *code = draft->code;
    Emitter emitter = {draft, level_code(draft->settings->level),
                       ARENA_NEW(draft->scratch, uint32_t, draft->nodes.count)};
    for (uint32_t i = 0; i < draft->nodes.count; i++) {
        emitter.positions[i] = code->insn_count;
        code->insn_count += has_insn(&draft->nodes.items[i]);
    }
    Insn *insns = ARENA_NEW(draft->arena, Insn, code->insn_count);
    Detail *details = ARENA_NEW(draft->arena, Detail, code->insn_count);
    code->insns = insns;
    code->frame_pointer = slot_of(draft, draft->frame_pointer);
    for (uint32_t i = 0; i < draft->nodes.count; i++) {
        const Node *node = &draft->nodes.items[i];
        uint32_t at = emitter.positions[i];
        if (node->meaning.kind == IR_ENTRY) {
            code->entry = &insns[at];
            place_homes(draft, code->parameters, node->dests);
        } else if (has_insn(node)) {
            emit_node(&emitter, node, &insns[at], &details[at]);
            details[at].starts_op = node->op ? !at || node->op != details[at - 1].op : at + 1 == code->insn_count;
        }
    }
}
