/* typing.h: which registers and literals suit an operand's type, as ptxas decides it. */
#pragma once

#include "vm/module/checker.h"

static inline bool type_is_plain_integer(Type type) {
    return (type_kind(type) == KIND_UNSIGNED || type_kind(type) == KIND_SIGNED) && !type_is_packed(type);
}

/* A `.b` type goes with any other of its size, and integers with each other. Any other type goes only with itself. */
static inline bool register_suits(Type have, Type want, bool may_be_wider) {
    if (have == want)
        return true;
    if (have == TYPE_PRED || want == TYPE_PRED)
        return false;
    if (may_be_wider ? type_bits(have) < type_bits(want) : type_bits(have) != type_bits(want))
        return false;
    return type_kind(have) == KIND_BITS || type_kind(want) == KIND_BITS ||
           (type_is_plain_integer(have) && type_is_plain_integer(want));
}

/* The `.b` type of that size, or TYPE_NONE. */
Type type_of_bits(unsigned bits);
/* The registers that suit a type: "a 64-bit integer register". */
const char *type_describe_registers(Checker *checker, Type want, bool may_be_wider);

/* Gives the literal's bits in that type, with zeros above them; false if it does not suit. */
bool literal_convert(const Node *literal, Type type, uint64_t *bits);
/* What to do about a literal that does not suit, as the end of a message. */
const char *literal_hint(Checker *checker, const Node *literal, Type type);
