/* division.h: the multiplication inside `div.approx` and `div.full`, for contraction. */
#pragma once

#include "vm/lower/draft.h"

bool is_approximate_division(const Node *node);
/* Appends the nodes that compute two temporaries, whose product is the division's result. */
void add_division_factors(Draft *draft, Nodes *nodes, const Node *division, Value factors[2]);
/* Turns each such division by a constant into a `mul` with no rounding modifier. */
void multiply_by_constant_reciprocals(Draft *draft);
