/* constant.h: folds constant expressions by PTX's rules.
 * - An integer has 64 bits and is signed or unsigned; a float is a double. The two never mix, and a `0f` literal takes
 *   part in no expression.
 * - Operators are the parser's token numbers. A mistake is reported, and gives a result to go on with.
 * - A result's span is left to the caller, who also sees to it that the host rounds to nearest. */
#pragma once

#include "grammar/tree.h"

Node constant_unary(Diags *diags, int symbol, Node operand);
Node constant_binary(Diags *diags, int symbol, Node left, Node right);
Node constant_cast(Diags *diags, const Name *type, Span type_span, Node operand);
Node constant_choose(Diags *diags, Node condition, Node if_true, Node if_false);
/* The value of a constant that must be an integer. */
uint64_t constant_integer(Diags *diags, Node constant);
