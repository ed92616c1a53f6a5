/* video.h: the video instructions, whose operands are selected bytes and halves of words.
 * - One function serves many opcodes, so each takes the opcode after the modifiers, and the selectors last.
 * - An H100 has no scalar video instructions, and the assembler's replacements depart from the manual at the edges.
 *   The results here are the GPU's; comments mark where that is surprising. */
#pragma once

#include "vm/isa/forms.h"
#include "vm/lanes/bits.h"
#include "vm/lanes/compare.h"

/* For a scalar instruction, each of d, a and b has a bit for each byte selected. For one on halves or bytes, `d` has a
 * bit for each element, and `a` and `b` have three, which number an element of b:a. */
typedef union Selectors {
    struct {
        uint32_t d : 4, a : 12, b : 12, negates_product : 1, negates_c : 1;
    };
    uint32_t word;
} Selectors;

enum { SELECTOR_BITS = 3, SELECT_WORD = 0xf, SELECT_HIGH_HALF = 0xc };

/* `vset` names no type for its destination, and uses that of a. */
ALWAYS_INLINE bool video_is_signed(Mods mods, unsigned operand) {
    return type_is_signed(mods.types[mods.compare && operand ? operand - 1 : operand]);
}

ALWAYS_INLINE Type video_type(unsigned bits, bool is_signed) {
    Type type = bits == 8 ? TYPE_U8 : bits == 16 ? TYPE_U16 : TYPE_U32;
    return is_signed ? (Type)(type - TYPE_U8 + TYPE_S8) : type;
}

ALWAYS_INLINE int64_t video_part(uint32_t word, unsigned bytes, bool is_signed) {
    return (int64_t)type_extend(video_type(8 * ones_in_word(bytes), is_signed), word >> 8 * __builtin_ctz(bytes | 8));
}

static inline int64_t video_operate(Mods mods, Opcode opcode, int64_t a, int64_t b) {
    switch (opcode) {
    case OPCODE_VADD:
    case OPCODE_VADD2:
    case OPCODE_VADD4: return a + b;
    case OPCODE_VSUB:
    case OPCODE_VSUB2:
    case OPCODE_VSUB4: return a - b;
    case OPCODE_VABSDIFF:
    case OPCODE_VABSDIFF2:
    case OPCODE_VABSDIFF4: return a < b ? b - a : a - b;
    case OPCODE_VMIN:
    case OPCODE_VMIN2:
    case OPCODE_VMIN4: return a < b ? a : b;
    case OPCODE_VMAX:
    case OPCODE_VMAX2:
    case OPCODE_VMAX4: return a > b ? a : b;
    case OPCODE_VAVRG2:
    case OPCODE_VAVRG4: return (a + b + (a + b >= 0)) >> 1;
    case OPCODE_VSHL: return (int64_t)((uint64_t)a << count_limit(mods, (uint32_t)b));
    case OPCODE_VSHR: return a >> count_limit(mods, (uint32_t)b);
    default: return int_relation(mods.compare, TYPE_S64, (uint64_t)a, (uint64_t)b);
    }
}

ALWAYS_INLINE bool video_is_shift(Opcode opcode) {
    return opcode == OPCODE_VSHL || opcode == OPCODE_VSHR;
}

/* A shift saturates its low 34 bits to a word, whatever is selected. For the others, a negative value saturates to
 * the top of a selected part, and an unsigned word has no upper limit. */
ALWAYS_INLINE int64_t video_saturate(Mods mods, Opcode opcode, int64_t value, unsigned bytes) {
    if (video_is_shift(opcode))
        return word_saturate(mods.types[0], (int64_t)field_extend(TYPE_S64, (uint64_t)value, 34));
    if (bytes != SELECT_WORD) {
        uint64_t highest = type_highest(video_type(8 * ones_in_word(bytes), video_is_signed(mods, 0)));
        return (uint64_t)value < highest ? value : (int64_t)highest;
    }
    return video_is_signed(mods, 0) ? word_saturate(TYPE_S32, value) : value < 0 ? 0 : value;
}

static inline int64_t video_scalar(Mods mods, Opcode opcode, uint32_t a, uint32_t b, Selectors selectors) {
    int64_t value = video_operate(mods, opcode, video_part(a, selectors.a, video_is_signed(mods, 1)),
                                  video_part(b, selectors.b, video_is_signed(mods, 2)));
    return has(mods, FLAG_SAT) ? video_saturate(mods, opcode, value, selectors.d) : value;
}

ALWAYS_INLINE uint64_t video_plain(Mods mods, Opcode opcode, uint64_t a, uint64_t b, uint64_t selectors) {
    return (uint64_t)video_scalar(mods, opcode, a, b, (Selectors){.word = selectors});
}

/* `.h1` takes the high half of the result, where the other selectors take its low bits. */
ALWAYS_INLINE uint64_t video_merged(Mods mods, Opcode opcode, uint64_t a, uint64_t b, uint64_t c, uint64_t selectors) {
    unsigned bytes = (Selectors){.word = selectors}.d, place = 8 * (unsigned)__builtin_ctz(bytes | 8);
    uint64_t value = video_plain(mods, opcode, a, b, selectors);
    return bits_mix(low_ones(TYPE_B32, 8 * ones_in_word(bytes)) << place,
                    bytes == SELECT_HIGH_HALF ? value : value << place, c);
}

/* A sum, a difference or a saturated shift is cut to a signed word before it is compared with c. */
ALWAYS_INLINE uint64_t video_combined(Mods mods, Opcode opcode, uint64_t a, uint64_t b, uint64_t c,
                                      uint64_t selectors) {
    uint64_t value = video_plain(mods, opcode, a, b, selectors);
    if (mods.combine == COMBINE_ADD)
        return value + c;
    if (opcode == OPCODE_VADD || opcode == OPCODE_VSUB || (video_is_shift(opcode) && has(mods, FLAG_SAT)))
        value = type_extend(TYPE_S32, value);
    bool is_less = word_less(video_is_signed(mods, 0) ? TYPE_S64 : TYPE_U64, value, c);
    return is_less == (mods.combine == COMBINE_MIN) ? value : c;
}

/* The factors and c count as signed words whatever their types, which decide only how the sum is scaled and limited. */
ALWAYS_INLINE uint64_t video_mad(Mods mods, MAYBE_UNUSED Opcode opcode, uint64_t a, uint64_t b, uint64_t c,
                                 uint64_t selector_word) {
    Selectors selectors = {.word = selector_word};
    bool a_is_signed = video_is_signed(mods, 1), b_is_signed = video_is_signed(mods, 2);
    int64_t product =
        (int64_t)(int32_t)video_part(a, selectors.a, a_is_signed) * (int32_t)video_part(b, selectors.b, b_is_signed);
    int64_t addend = (int32_t)c;
    int64_t sum = (selectors.negates_product ? -product : product) + (selectors.negates_c ? -addend : addend) +
                  has(mods, FLAG_PO);
    bool is_signed = a_is_signed || b_is_signed || selectors.negates_product || selectors.negates_c;
    unsigned scale = mods.mode == MODE_SHR7 ? 7 : mods.mode == MODE_SHR15 ? 15 : 0;
    uint64_t scaled = word_shift_right(is_signed ? TYPE_S64 : TYPE_U64, (uint64_t)sum, scale);
    return has(mods, FLAG_SAT) ? (uint64_t)word_saturate(video_type(32, is_signed), (int64_t)scaled) : scaled;
}

/* Element `index` of an operand, picked from `both`, which is b:a. */
ALWAYS_INLINE int64_t video_element(uint64_t both, unsigned bits, unsigned selector, unsigned index, bool is_signed) {
    unsigned number = selector >> SELECTOR_BITS * index & (64 / bits - 1);
    return word_element(both >> bits * number, bits, 0, is_signed);
}

static inline uint32_t video_packed(Mods mods, Opcode opcode, unsigned bits, uint64_t both, uint32_t c,
                                    Selectors selectors) {
    for (unsigned i = 0; i < 32 / bits; i++) {
        if (!(selectors.d >> i & 1))
            continue;
        int64_t value = video_operate(mods, opcode, video_element(both, bits, selectors.a, i, video_is_signed(mods, 1)),
                                      video_element(both, bits, selectors.b, i, video_is_signed(mods, 2)));
        if (has(mods, FLAG_SAT))
            value = word_saturate(video_type(bits, video_is_signed(mods, 0)), value);
        uint32_t mask = (uint32_t)low_ones(TYPE_B32, bits) << bits * i;
        c = mods.combine == COMBINE_ADD ? c + (uint32_t)value : bits_mix(mask, (uint32_t)value << bits * i, c);
    }
    return c;
}

ALWAYS_INLINE uint64_t video_halves(Mods mods, Opcode opcode, uint64_t a, uint64_t b, uint64_t c, uint64_t selectors) {
    return video_packed(mods, opcode, 16, b << 32 | (uint32_t)a, c, (Selectors){.word = selectors});
}

ALWAYS_INLINE uint64_t video_bytes(Mods mods, Opcode opcode, uint64_t a, uint64_t b, uint64_t c, uint64_t selectors) {
    return video_packed(mods, opcode, 8, b << 32 | (uint32_t)a, c, (Selectors){.word = selectors});
}
