/* special.h: the names of the special registers. */
#pragma once

#include "grammar/support/suggest.h"
#include "vm/isa/forms.h"
#include "vm/isa/specials.h"

typedef struct SpecialName {
    Special special; /* SPECIAL_COUNT if there is no such register */
    Type type;
    bool is_vector;
    uint8_t number; /* within a numbered family */
    Gate least;
} SpecialName;

/* `name` has no `.x`. */
SpecialName special_find(const char *name);
void special_offer(Suggestion *suggestion);
