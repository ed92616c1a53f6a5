/* constant.h: literals, and constant expressions by PTX's rules.
 * - An integer has 64 bits and is signed or unsigned; a float is a double. The two never mix, and a `0f` literal takes
 *   part in no expression.
 * - Nothing depends on the locale. The caller sees to it that the host rounds to nearest. */
#pragma once

#include "grammar/scanner.h"

/* The digits may end in `U`. A value of over 64 bits wraps, as in ptxas. */
void constant_read_integer(Token *token, const char *digits, const char *end, unsigned base);
/* False if it overflows. */
bool constant_read_decimal(Token *token, const char *text);

/* Operators are the parser's token numbers. A mistake is reported, and gives a result to go on with. */
Token constant_unary(Diags *diags, int symbol, Token first, Token operand);
Token constant_binary(Diags *diags, int symbol, Token left, Token right);
Token constant_cast(Diags *diags, Token first, Token type, Token operand);
Token constant_choose(Diags *diags, Token condition, Token if_true, Token if_false);
/* The value of a constant that must be an integer. */
uint64_t constant_integer(Diags *diags, Token constant);
