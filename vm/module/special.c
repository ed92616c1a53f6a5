#include "vm/module/special.h"

#include <string.h>

enum { VECTOR_ELEMENTS = 4 };

static const struct {
    char name[28];
    Type type;
    uint8_t elements;
    Gate least;
} SPECIAL_INFO[SPECIAL_COUNT] = {
#define X(constant, spelling, type, elements, version, target) {spelling, TYPE_##type, elements, {version, target}},
    SPECIALS(X)
#undef X
};

/* A family's number goes before any underscore: `%envreg12`, `%pm3_64`. Returns -1 for a name outside the family. */
static int member_number(const char *name, const char *family) {
    size_t stem = strcspn(family, "_");
    if (strncmp(name, family, stem) != 0)
        return -1;
    size_t digits = strspn(name + stem, "0123456789");
    if (digits < 1 || digits > 2 || strcmp(name + stem + digits, family + stem) != 0)
        return -1;
    return digits == 1 ? name[stem] - '0' : (name[stem] - '0') * 10 + name[stem + 1] - '0';
}

SpecialName special_find(const char *name) {
    for (unsigned i = 0; i < SPECIAL_COUNT && name[0] == '%'; i++) {
        int elements = SPECIAL_INFO[i].elements, number = 0;
        if (elements > VECTOR_ELEMENTS)
            number = member_number(name, SPECIAL_INFO[i].name);
        else if (strcmp(name, SPECIAL_INFO[i].name) != 0)
            continue;
        if (number >= 0 && number < elements)
            return (SpecialName){(Special)i, SPECIAL_INFO[i].type, elements == VECTOR_ELEMENTS, (uint8_t)number,
                                 SPECIAL_INFO[i].least};
    }
    return (SpecialName){.special = SPECIAL_COUNT};
}

void special_offer(Suggestion *suggestion) {
    static const Synonym cuda_names[] = {
        {"threadIdx", "%tid"},   {"%threadIdx", "%tid"},   {"blockIdx", "%ctaid"}, {"%blockIdx", "%ctaid"},
        {"blockDim", "%ntid"},   {"%blockDim", "%ntid"},   {"gridDim", "%nctaid"}, {"%gridDim", "%nctaid"},
        {"warpSize", "WARP_SZ"}, {"%warpsize", "WARP_SZ"}, {"%bid", "%ctaid"},     {"%blockid", "%ctaid"},
    };
    suggestion_translate(suggestion, cuda_names, sizeof cuda_names / sizeof *cuda_names);
    for (unsigned i = 0; i < SPECIAL_COUNT; i++) {
        if (SPECIAL_INFO[i].elements <= VECTOR_ELEMENTS)
            suggestion_offer(suggestion, SPECIAL_INFO[i].name);
    }
}
