/* Follows values through local memory, and through the parameters and results of calls, which lie there. */
#include "vm/check/state.h"

enum { WORD = 4, PADDING_REACH = 8 };

static void word_reset(LocalWord *word, uint32_t lanes, bool is_set) {
    for (unsigned byte = 0; byte < WORD; byte++)
        word->unset[byte] = is_set ? word->unset[byte] & ~lanes : word->unset[byte] | lanes;
    word->anchors.lanes &= ~lanes;
    word->blank = is_set ? word->blank : NEVER_WRITTEN;
}

/* The running warp's words, of which those up to the byte `end` exist. */
static LocalWord *local_words_to(Inspector *inspector, uint64_t end) {
    WarpState *warp = inspector->warp;
    uint32_t count = (uint32_t)(end + PADDING_REACH - 1) / PADDING_REACH * (PADDING_REACH / WORD);
    if (count > warp->local_capacity) {
        LocalWord *larger = ARENA_NEW(&inspector->flight->arena, LocalWord, 2 * (size_t)count);
        if (warp->local)
            memcpy(larger, warp->local, warp->local_capacity * sizeof *larger);
        warp->local = larger;
        warp->local_capacity = 2 * count;
    }
    for (; warp->local_count < count; warp->local_count++)
        word_reset(&warp->local[warp->local_count], ALL_LANES, false);
    return warp->local;
}

static uint32_t *byte_unset(LocalWord *words, uint64_t offset) {
    return &words[offset / WORD].unset[offset % WORD];
}

/* A loop that copies a struct byte by byte reads its padding so. */
static bool lies_among_set(LocalWord *words, uint64_t offset, unsigned lane) {
    uint32_t unset = ALL_LANES;
    for (unsigned i = 0; i < PADDING_REACH; i++)
        unset &= *byte_unset(words, offset - offset % PADDING_REACH + i);
    return !(unset >> lane & 1);
}

static void load_lane_unset(Inspector *inspector, LocalWord *words, uint64_t offset, uint32_t size, unsigned lane) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < size; i++)
        bytes |= (*byte_unset(words, offset + i) >> lane & 1) << i;
    Unset blank = words[(offset + lowest_lane(bytes)) / WORD].blank;
    if (blank == NEVER_WRITTEN)
        blank = blank_here(inspector, BLANK_LOCAL, lane, LOCAL_BASE + offset);
    if (inspector->plan->rule == RULE_CALL)
        blank_report(inspector, blank, lane, "is printed");
    else if (inspector->plan->rule == RULE_TRANSFER)
        load_unset(inspector, lane, size, bytes,
                   blank | (size == 1 && lies_among_set(words, offset, lane) ? UNSET_PADDING : 0));
}

/* The anchors of each element that could be a pointer go between its register and its first word. */
static void move_anchors(Inspector *inspector, const Operand *value, LocalWord *word, uint32_t size, uint32_t lanes) {
    uint32_t count = element_count(value);
    for (uint32_t i = 0; size / count >= WORD && i < count; i++, word += size / count / WORD) {
        const Operand *element = element_at(value, i);
        Anchors *own = element->kind == OPERAND_REGISTER ? &inspector->taints[element->index].anchors : NULL;
        if (own && value == inspector->plan->op->operands)
            anchors_copy(inspector, own, &word->anchors, lanes & word->anchors.lanes);
        else if (own && own->lanes & lanes && (own->vary || own->one != ANCHOR_ITSELF))
            anchors_copy(inspector, &word->anchors, (Anchors[]){operand_anchors(inspector, element)}, lanes);
    }
}

static void load(Inspector *inspector, LocalWord *words, uint64_t offset, uint32_t size, uint32_t lanes) {
    uint32_t unset = 0;
    for (uint32_t i = 0; inspector->checks_values && i < size; i++)
        unset |= *byte_unset(words, offset + i);
    EACH_BIT (lane, unset & lanes)
        load_lane_unset(inspector, words, offset, size, lane);
    if (inspector->plan->rule == RULE_TRANSFER)
        move_anchors(inspector, inspector->plan->op->operands, &words[offset / WORD], size, lanes);
}

static void store(Inspector *inspector, LocalWord *words, uint64_t offset, uint32_t size, uint32_t lanes) {
    const Plan *plan = inspector->plan;
    for (uint32_t i = 0; i < size; i++) {
        *byte_unset(words, offset + i) &= ~lanes;
        words[(offset + i) / WORD].anchors.lanes &= ~lanes;
    }
    if (plan->op->mnemonic->form->action != ACTION_STORE)
        return;
    uint32_t unset = taints_unset(inspector->taints, plan->sources) & lanes;
    Unset blank = unset ? registers_blank(inspector, plan->sources, unset) : 0;
    EACH_BIT (lane, unset) {
        EACH_BIT (byte, store_unset(inspector, lane, size)) {
            *byte_unset(words, offset + byte) |= LANE_BIT[lane];
            words[(offset + byte) / WORD].blank = blank;
        }
    }
    move_anchors(inspector, &plan->op->operands[1], &words[offset / WORD], size, lanes);
}

void local_access(Inspector *inspector, const WarpAccess *access, uint32_t lanes) {
    Region room = {LOCAL_BASE, inspector->frame->local_end};
    uint32_t alike =
        lanes ? lanes & row_lanes_equal(access->addresses, CLASS_64, access->addresses[lowest_lane(lanes)]) : 0;
    for (; lanes; lanes &= ~alike, alike = lanes & -lanes) {
        uint64_t address = access->addresses[lowest_lane(alike)], offset = address - LOCAL_BASE;
        if (!region_holds(&room, address, access->size) || address % access->size || access->size > WARP_SIZE)
            continue;
        LocalWord *words = local_words_to(inspector, offset + access->size);
        (access->effects & EFFECT_STORE ? store : load)(inspector, words, offset, access->size, alike);
    }
}

/* An argument, a parameter or a result: in a register, or in some words. */
typedef struct Berth {
    Taint *taint;
    uint32_t first_word, word_count;
} Berth;

static Berth berth_of(Inspector *inspector, const Frame *frame, const Operand *operand) {
    if (operand->kind == OPERAND_REGISTER)
        return (Berth){&frame_state(inspector, frame)->taints[operand->index]};
    const Function *function = frame->code->function;
    if (operand->kind != OPERAND_VARIABLE || operand->index < function->first_variable ||
        operand->index >= function->end_variable)
        return (Berth){0};
    const Variable *variable = &inspector->planner->program->module->variables.items[operand->index];
    uint64_t offset =
        (uint64_t)frame->local_base + frame->code->variable_offsets[operand->index - function->first_variable];
    if (variable->space != SPACE_PARAM || offset + variable->size > frame->local_end)
        return (Berth){0};
    local_words_to(inspector, offset + variable->size);
    return (Berth){NULL, (uint32_t)offset / WORD, (uint32_t)(variable->size + WORD - 1) / WORD};
}

static void berth_set(Inspector *inspector, const Frame *frame, const Operand *operand, uint32_t lanes) {
    for (uint32_t part = 0; part < element_count(operand); part++) {
        Berth berth = berth_of(inspector, frame, element_at(operand, part));
        if (berth.taint)
            taint_clear(berth.taint, lanes);
        for (uint32_t i = 0; i < berth.word_count; i++)
            word_reset(&inspector->warp->local[berth.first_word + i], lanes, true);
    }
}

static void berth_copy(Inspector *inspector, Berth to, Berth from, uint32_t lanes) {
    if (to.taint && from.taint) {
        taint_spoil(to.taint, from.taint->unset & ~from.taint->partial & lanes, from.taint->blank);
        anchors_copy(inspector, &to.taint->anchors, &from.taint->anchors, lanes);
    }
    for (uint32_t i = 0; i < to.word_count && i < from.word_count; i++) {
        LocalWord *word = &inspector->warp->local[to.first_word + i];
        const LocalWord *source = &inspector->warp->local[from.first_word + i];
        for (unsigned byte = 0; byte < WORD; byte++) {
            word->unset[byte] |= source->unset[byte] & lanes;
            word->blank = source->unset[byte] & lanes ? source->blank : word->blank;
        }
        anchors_copy(inspector, &word->anchors, &source->anchors, lanes);
    }
}

typedef struct Berths {
    const Frame *frame;
    const Operand *operands;
    uint32_t count;
} Berths;

static void pass(Inspector *inspector, Berths to, Berths from, uint32_t lanes) {
    for (uint32_t i = 0; i < to.count; i++) {
        berth_set(inspector, to.frame, &to.operands[i], lanes);
        if (to.count == from.count)
            berth_copy(inspector, berth_of(inspector, to.frame, &to.operands[i]),
                       berth_of(inspector, from.frame, &from.operands[i]), lanes);
    }
}

void call_begin(Inspector *inspector) {
    const Operand *results = inspector->plan->op->operands, *callee = results + 1;
    if (callee->kind == OPERAND_REGISTER)
        registers_use(inspector, (Registers){&callee->index, 1}, inspector->lanes, "is called");
    for (uint32_t i = 0; i < results->count; i++)
        berth_set(inspector, inspector->frame, &results->items[i], inspector->lanes);
}

void call_enter(Inspector *inspector, const Frame *callee, uint32_t lanes) {
    const Function *function = callee->code->function;
    const Operand *arguments = &inspector->plan->op->operands[2];
    WarpState *warp = inspector->warp;
    Taint *taints = frame_state(inspector, callee)->taints;
    for (uint32_t i = 0; i < function->registers.count; i++)
        taint_reset(&taints[i], inspector->checks_values);
    for (uint32_t i = callee->local_base / WORD; i < callee->local_end / WORD && i < warp->local_count; i++)
        word_reset(&warp->local[i], lanes, false);
    pass(inspector, (Berths){callee, function->parameters.items, function->parameters.count},
         (Berths){inspector->frame, arguments->items, arguments->count}, lanes);
}

void call_return(Inspector *inspector) {
    const Frame *frame = inspector->frame;
    const Operand *results = frame->bottom->origin->detail->op->operands;
    const Parameters *own = &frame->code->function->results;
    pass(inspector, (Berths){frame->bottom->parent->frame, results->items, results->count},
         (Berths){frame, own->items, own->count}, inspector->lanes);
}
