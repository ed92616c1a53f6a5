#include "vm/async/tensor_map.h"

enum { STRIDE_HIGH_BITS = 4, STRIDE_HIGH_START = 7 * 32 };

/* A field lies within one word. `bias` is added to what is stored. */
typedef struct Place {
    unsigned bit, width, bias;
} Place;

static const Place PLACES[] = {
    [MAP_IS_IM2COL] = {2 * 32, 1},           [MAP_RANK] = {2 * 32 + 4, 3},
    [MAP_ELEMTYPE] = {2 * 32 + 7, 4},        [MAP_INTERLEAVE] = {2 * 32 + 11, 2},
    [MAP_SWIZZLE] = {2 * 32 + 13, 2},        [MAP_FILLS_NAN] = {2 * 32 + 15, 1},
    [MAP_ROUNDS_TO_TF32] = {2 * 32 + 16, 1}, [MAP_L2_PROMOTION] = {2 * 32 + 17, 2},
    [MAP_GLOBAL_STRIDE] = {3 * 32, 32},      [MAP_GLOBAL_DIM] = {8 * 32, 32, 1},
    [MAP_ELEMENT_STRIDE] = {13 * 32, 3, 1},  [MAP_BOX_DIM] = {13 * 32 + 24, 8, 1},
    [MAP_LOWER_CORNER] = {14 * 32},          [MAP_UPPER_CORNER] = {14 * 32 + 16},
    [MAP_PIXELS] = {15 * 32, 10, 1},
};

Type element_type_of(uint64_t element) {
    static const Type TYPES[ELEMENT_COUNT] = {TYPE_U8,  TYPE_U16, TYPE_U32, TYPE_S32,  TYPE_U64, TYPE_S64, TYPE_F16,
                                              TYPE_F32, TYPE_F32, TYPE_F64, TYPE_BF16, TYPE_F32, TYPE_F32};
    return element < ELEMENT_COUNT ? TYPES[element] : TYPE_NONE;
}

static uint64_t bits_get(const TensorMap *map, Place place) {
    return (map->words[place.bit / 32] >> place.bit % 32 & ((UINT64_C(1) << place.width) - 1)) + place.bias;
}

static void bits_set(TensorMap *map, Place place, uint64_t value) {
    uint32_t mask = (uint32_t)((UINT64_C(1) << place.width) - 1) << place.bit % 32, *word = &map->words[place.bit / 32];
    *word = (*word & ~mask) | ((uint32_t)(value - place.bias) << place.bit % 32 & mask);
}

static Place place_of(const TensorMap *map, MapField field, unsigned ordinal) {
    Place place = PLACES[field];
    if (field >= MAP_LOWER_CORNER)
        place.width = im2col_bits((unsigned)bits_get(map, PLACES[MAP_RANK]) + 1);
    place.bit += ordinal * place.width;
    return place;
}

static Place stride_high_place(unsigned ordinal) {
    return (Place){STRIDE_HIGH_START + ordinal * STRIDE_HIGH_BITS, STRIDE_HIGH_BITS};
}

uint64_t tensor_map_get(const TensorMap *map, MapField field, unsigned ordinal) {
    if (field == MAP_GLOBAL_ADDRESS)
        return (uint64_t)map->words[1] << 32 | map->words[0];
    Place place = place_of(map, field, ordinal);
    uint64_t value = bits_get(map, place), sign = UINT64_C(1) << place.width >> 1;
    if (field == MAP_GLOBAL_STRIDE)
        return (bits_get(map, stride_high_place(ordinal)) << 32 | value) * TENSOR_GRAIN;
    return field >= MAP_LOWER_CORNER ? (value ^ sign) - sign : value;
}

void tensor_map_set(TensorMap *map, MapField field, unsigned ordinal, uint64_t value) {
    if (field == MAP_GLOBAL_ADDRESS) {
        map->words[0] = (uint32_t)value;
        map->words[1] = (uint32_t)(value >> 32);
        return;
    }
    if (field == MAP_GLOBAL_STRIDE) {
        value /= TENSOR_GRAIN;
        bits_set(map, stride_high_place(ordinal), value >> 32);
    } else if (field == MAP_ELEMTYPE && (value == ELEMENT_TF32 || value == ELEMENT_TF32_FTZ)) {
        value = value == ELEMENT_TF32 ? ELEMENT_F32 : ELEMENT_F32_FTZ;
        bits_set(map, PLACES[MAP_ROUNDS_TO_TF32], true);
    }
    bits_set(map, place_of(map, field, ordinal), value);
}
