/* types.h: PTX's types and state spaces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* With a sanitizer's checks in each inlined copy, the handlers take several minutes to compile. */
#ifdef PTXVM_SANITIZED
#define ALWAYS_INLINE static inline
#else
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif

typedef enum TypeKind { KIND_NONE, KIND_PRED, KIND_BITS, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT, KIND_OPAQUE } TypeKind;

/* X(constant, spelling, kind, bits in all, packed elements) */
#define TYPES(X)                               \
    X(NONE, "", NONE, 0, 1)                    \
    X(PRED, "pred", PRED, 1, 1)                \
    X(B8, "b8", BITS, 8, 1)                    \
    X(B16, "b16", BITS, 16, 1)                 \
    X(B32, "b32", BITS, 32, 1)                 \
    X(B64, "b64", BITS, 64, 1)                 \
    X(B128, "b128", BITS, 128, 1)              \
    X(U8, "u8", UNSIGNED, 8, 1)                \
    X(U16, "u16", UNSIGNED, 16, 1)             \
    X(U32, "u32", UNSIGNED, 32, 1)             \
    X(U64, "u64", UNSIGNED, 64, 1)             \
    X(S8, "s8", SIGNED, 8, 1)                  \
    X(S16, "s16", SIGNED, 16, 1)               \
    X(S32, "s32", SIGNED, 32, 1)               \
    X(S64, "s64", SIGNED, 64, 1)               \
    X(F16, "f16", FLOAT, 16, 1)                \
    X(BF16, "bf16", FLOAT, 16, 1)              \
    X(TF32, "tf32", FLOAT, 32, 1)              \
    X(F32, "f32", FLOAT, 32, 1)                \
    X(F64, "f64", FLOAT, 64, 1)                \
    X(U16X2, "u16x2", UNSIGNED, 32, 2)         \
    X(S16X2, "s16x2", SIGNED, 32, 2)           \
    X(F16X2, "f16x2", FLOAT, 32, 2)            \
    X(BF16X2, "bf16x2", FLOAT, 32, 2)          \
    X(E4M3, "e4m3", FLOAT, 8, 1)               \
    X(E5M2, "e5m2", FLOAT, 8, 1)               \
    X(E4M3X2, "e4m3x2", FLOAT, 16, 2)          \
    X(E5M2X2, "e5m2x2", FLOAT, 16, 2)          \
    X(B1, "b1", BITS, 1, 1)                    \
    X(U2, "u2", UNSIGNED, 2, 1)                \
    X(S2, "s2", SIGNED, 2, 1)                  \
    X(U4, "u4", UNSIGNED, 4, 1)                \
    X(S4, "s4", SIGNED, 4, 1)                  \
    X(TEXREF, "texref", OPAQUE, 64, 1)         \
    X(SAMPLERREF, "samplerref", OPAQUE, 64, 1) \
    X(SURFREF, "surfref", OPAQUE, 64, 1)

typedef enum __attribute__((packed)) Type {
#define X(constant, spelling, kind, bits, elements) TYPE_##constant,
    TYPES(X)
#undef X
        TYPE_COUNT
} Type;

typedef struct TypeInfo {
    char name[12];
    uint8_t kind, bits, elements;
} TypeInfo;

/* In the header, so that questions about a constant type fold away. */
static const TypeInfo TYPE_INFO[TYPE_COUNT] = {
#define X(constant, spelling, kind, bits, elements) {spelling, KIND_##kind, bits, elements},
    TYPES(X)
#undef X
};

ALWAYS_INLINE const char *type_name(Type type) {
    return TYPE_INFO[type].name;
}
ALWAYS_INLINE TypeKind type_kind(Type type) {
    return (TypeKind)TYPE_INFO[type].kind;
}
ALWAYS_INLINE unsigned type_bits(Type type) {
    return TYPE_INFO[type].bits;
}
ALWAYS_INLINE unsigned type_size(Type type) {
    return (type_bits(type) + 7) / 8;
}
ALWAYS_INLINE bool type_is_packed(Type type) {
    return TYPE_INFO[type].elements > 1;
}
ALWAYS_INLINE bool type_is_signed(Type type) {
    return type_kind(type) == KIND_SIGNED;
}
ALWAYS_INLINE bool type_is_float(Type type) {
    return type_kind(type) == KIND_FLOAT;
}

/* The low bits of `value` that the type has, extended to 64: with their sign for a signed scalar, else with zeros. */
ALWAYS_INLINE uint64_t type_extend(Type type, uint64_t value) {
    bool sign = type_is_signed(type) && !type_is_packed(type);
    switch (type_bits(type)) {
    case 8: return sign ? (uint64_t)(int8_t)value : (uint8_t)value;
    case 16: return sign ? (uint64_t)(int16_t)value : (uint16_t)value;
    case 32: return sign ? (uint64_t)(int32_t)value : (uint32_t)value;
    default: return value;
    }
}

/* `.shared::cta` is SPACE_SHARED; `.param::entry` and `.param::func` are SPACE_PARAM. */
typedef enum __attribute__((packed)) Space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_CONST,
    SPACE_PARAM,
    SPACE_SHARED_CLUSTER,
    SPACE_COUNT
} Space;

static inline const char *space_name(Space space) {
    static const char names[SPACE_COUNT][16] = {"generic", "global", "shared",         "local",
                                                "const",   "param",  "shared::cluster"};
    return names[space];
}
