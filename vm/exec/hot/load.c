#include "vm/exec/hot/movers.h"

/* X(type, count). The rest are rare, and go lane by lane. */
/* clang-format off */
#define LOADS(X) \
    X(U8, 1) X(S8, 1) X(U16, 1) X(S16, 1) X(U32, 1) X(U64, 1) \
    X(U8, 2) X(U16, 2) X(U32, 2) X(U64, 2) X(U8, 4) X(U16, 4) X(U32, 4)
/* clang-format on */

#define X(type, count) MOVER(load_##type##_##count, TYPE_##type, count, false)
LOADS(X)
#undef X

const Mover *LEVELED(load_mover)(Type type, unsigned count) {
    bool extends_sign = type_is_signed(type) && type_size(type) < 4;
#define X(its_type, its_count)                                                                              \
    if (type_size(type) == type_size(TYPE_##its_type) && extends_sign == type_is_signed(TYPE_##its_type) && \
        count == (its_count))                                                                               \
        return &load_##its_type##_##its_count;
    LOADS(X)
#undef X
    return NULL;
}
