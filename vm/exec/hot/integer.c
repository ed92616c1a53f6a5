/* The handlers of INTEGER_OPS. Most address arithmetic is linear in the thread's number, so its result is a common row
 * and a step, which costs one warp's work for the whole group. */
#include "vm/lanes/integer.h"
#include "vm/exec/hot/hot.h"
#include "vm/lanes/bits.h"

/* Which sources may be stepped if the result is to be. */
typedef enum Rule {
    RULE_NONE,
    RULE_SUM,     /* any */
    RULE_PRODUCT, /* the first or the second, if the other is uniform; and the third */
    RULE_SHIFT,   /* the first, if the second is uniform */
    RULE_SCALAR,  /* none; but it is quicker with a uniform second source, as the two above are */
} Rule;

ALWAYS_INLINE uint64_t lane_add(Mods mods, uint64_t a, uint64_t b, MAYBE_UNUSED uint64_t c) {
    return add_int(mods, a, b);
}
ALWAYS_INLINE uint64_t lane_sub(Mods mods, uint64_t a, uint64_t b, MAYBE_UNUSED uint64_t c) {
    return sub_int(mods, a, b);
}
ALWAYS_INLINE uint64_t lane_mul(Mods mods, uint64_t a, uint64_t b, MAYBE_UNUSED uint64_t c) {
    return mul_int(mods, a, b);
}
ALWAYS_INLINE uint64_t lane_mad(Mods mods, uint64_t a, uint64_t b, uint64_t c) {
    return mad_int(mods, a, b, c);
}
ALWAYS_INLINE uint64_t lane_shl(Mods mods, uint64_t a, uint64_t b, MAYBE_UNUSED uint64_t c) {
    return shift_left(mods, a, b);
}
ALWAYS_INLINE uint64_t lane_shr(Mods mods, uint64_t a, uint64_t b, MAYBE_UNUSED uint64_t c) {
    return shift_right(mods, a, b);
}
ALWAYS_INLINE uint64_t lane_rotate(MAYBE_UNUSED Mods mods, uint64_t a, uint64_t left, MAYBE_UNUSED uint64_t c) {
    return a << left % 64 | a >> -left % 64;
}
ALWAYS_INLINE uint64_t lane_same(MAYBE_UNUSED Mods mods, uint64_t a, MAYBE_UNUSED uint64_t b, MAYBE_UNUSED uint64_t c) {
    return a;
}
ALWAYS_INLINE uint64_t lane_pack(Mods mods, uint64_t low, uint64_t high, MAYBE_UNUSED uint64_t c) {
    return low | high << type_bits(mods.types[0]);
}
ALWAYS_INLINE uint64_t lane_part(Mods mods, uint64_t a, uint64_t first_bit, MAYBE_UNUSED uint64_t c) {
    return type_bits(mods.types[0]) == 64 ? a >> first_bit % 64 : (uint32_t)a >> (uint32_t)first_bit % 32;
}
/* `spaces` has a bit for each space that counts. */
ALWAYS_INLINE uint64_t lane_is_in_space(MAYBE_UNUSED Mods mods, uint64_t address, uint64_t spaces,
                                        MAYBE_UNUSED uint64_t c) {
    return spaces >> generic_space(address) & 1;
}

/* Whether a 32-bit source's steps pass no end of its type, so that they hold in 64 bits too. */
ALWAYS_INLINE bool widens_evenly(const Slot *slot, Type type, uint32_t all_rows) {
    if (!(slot->shape & SHAPE_STEPPED))
        return true;
    int64_t travel = (int64_t)(int32_t)slot->step * (30 - __builtin_clz(all_rows));
    uint32_t bias = type_is_signed(type) ? 1U << 31 : 0, lowest = UINT32_MAX, highest = 0;
    const uint32_t *row = slot_row(slot, CLASS_32, 0);
    if (travel >= 0) {
        for (unsigned i = 0; i < WARP_SIZE; i++)
            highest = (row[i] ^ bias) > highest ? row[i] ^ bias : highest;
        return highest + travel <= UINT32_MAX;
    }
    for (unsigned i = 0; i < WARP_SIZE; i++)
        lowest = (row[i] ^ bias) < lowest ? row[i] ^ bias : lowest;
    return lowest + travel >= 0;
}

ALWAYS_INLINE bool stays_stepped(const Cursor *cursor, const MapSource sources[3], Signature types, Rule rule) {
    uint32_t a = sources[0].shape, b = sources[1].shape, c = sources[2].shape;
    if (!shape_is_regular(a) || !shape_is_regular(b) || !shape_is_regular(c))
        return false;
    if (rule == RULE_SHIFT && (b & SHAPE_ANY))
        return false;
    if (rule == RULE_PRODUCT && ((a | b) & SHAPE_STEPPED) && (a & SHAPE_ANY) && (b & SHAPE_ANY))
        return false;
    if (type_class(types.d) != CLASS_64 || type_class(types.sources[0]) == CLASS_64)
        return true;
    return widens_evenly(sources[0].place, types.sources[0], cursor->all_rows) &&
           (types.sources[1] == TYPE_NONE || widens_evenly(sources[1].place, types.sources[1], cursor->all_rows));
}

/* The first lane of a warp, from the common row. */
ALWAYS_INLINE uint64_t first_lane(MapSource source, Type type, unsigned warp) {
    if (type == TYPE_NONE)
        return 0;
    return type_extend(type, map_lane(map_row(source, type, 0), type, 0) + warp * slot_step(source.place));
}

/* Adds a number to a slot that has its pattern, which holds of the sum too. That is how a loop moves a pointer on. */
ALWAYS_INLINE const Insn *move_along(Cursor *cursor, const Insn *insn, const Slot *from, Class class, uint64_t addend) {
    Slot *result = cursor_slot(cursor, insn->d);
    *result = *from;
    result->shape |= from->shape & SHAPE_STEPPED ? SHAPE_PENDING : 0;
    row_add(result->rows, from->rows, class, addend);
    return insn + 1;
}

ALWAYS_INLINE const Insn *map_linear(Cursor *cursor, const Insn *insn, Handler *self, Signature types, Rule rule,
                                     LaneFn *lane) {
    Type ta = types.sources[0], tb = types.sources[1], tc = types.sources[2];
    MapSource in[3] = {map_source(cursor, insn->sources[0], ta), map_source(cursor, insn->sources[1], tb),
                       map_source(cursor, insn->sources[2], tc)};
    uint32_t shape = in[0].shape | in[1].shape | in[2].shape;
    if (rule == RULE_SUM && tb != TYPE_NONE && (in[0].shape & SHAPE_PATTERNED) && !(in[1].shape & SHAPE_ANY) &&
        !(cursor->keep & insn->writes))
        return move_along(cursor, insn, in[0].place, type_class(ta), lane(0, first_lane(in[1], tb, 0), 0, 0));
    if (rule == RULE_NONE || rule == RULE_SCALAR || !(shape & SHAPE_STEPPED) ||
        !stays_stepped(cursor, in, types, rule)) {
        uint64_t scalar = first_lane(in[1], tb, 0);
        if (rule == RULE_PRODUCT && ta == TYPE_U64 && !(in[1].shape & SHAPE_ANY))
            return map_rows(cursor, insn, self, (Signature){types.d, {ta, TYPE_NONE, tc}}, lane, NULL, scalar);
        if (rule >= RULE_SHIFT && !(in[1].shape & SHAPE_ANY) && scalar < type_bits(ta))
            return map_rows(cursor, insn, self, (Signature){types.d, {ta}}, lane, NULL, scalar % type_bits(ta));
        return map(cursor, insn, self, types, lane);
    }
    if (UNLIKELY(cursor->keep & insn->writes))
        return map_with_care(cursor, insn, self);

    uint64_t step = lane(first_lane(in[0], ta, 1), first_lane(in[1], tb, 1), first_lane(in[2], tc, 1), 0) -
                    lane(first_lane(in[0], ta, 0), first_lane(in[1], tb, 0), first_lane(in[2], tc, 0), 0);
    MapRow a = map_row(in[0], ta, 0), b = map_row(in[1], tb, 0), c = map_row(in[2], tc, 0);
    Slot *result = cursor_slot(cursor, insn->d);
    void *out = slot_row(result, type_class(types.d), 0);
    VECTORISE
    for (unsigned i = 0; i < WARP_SIZE; i++)
        row_set(out, type_class(types.d), i, lane(map_lane(a, ta, i), map_lane(b, tb, i), map_lane(c, tc, i), 0));
    result->step = step;
    result->shape =
        (shape & SHAPE_MIXED) | (type_extend(types.d, step) ? SHAPE_SPREAD | SHAPE_STEPPED | SHAPE_PENDING : 0);
    return insn + 1;
}

#define X(constant, name, function, its_mode, rule, d, a, b, c)                                           \
    ALWAYS_INLINE uint64_t lane_##constant(uint64_t x, uint64_t y, uint64_t z, MAYBE_UNUSED uint64_t w) { \
        return lane_##function((Mods){.types = {TYPE_##a}, .mode = MODE_##its_mode}, x, y, z);            \
    }                                                                                                     \
    static const Insn *op_##constant(Cursor *cursor, const Insn *insn) {                                  \
        Signature types = {TYPE_##d, {TYPE_##a, TYPE_##b, TYPE_##c}};                                     \
        return map_linear(cursor, insn, op_##constant, types, RULE_##rule, lane_##constant);              \
    }
INTEGER_OPS(X)
#undef X

Handler *LEVELED(integer_handler)(IntegerOp op) {
    switch (op) {
#define X(constant, ...) \
    case INTEGER_##constant: return op_##constant;
        INTEGER_OPS(X)
#undef X
    default: return NULL;
    }
}
