#include "grammar/constant.h"

#include "grammar/ptx.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double as_double(Token constant) {
    double number = 0;
    memcpy(&number, &constant.value, sizeof number);
    return number;
}

static Token from_double(double number) {
    Token constant = {.kind = NODE_DOUBLE};
    memcpy(&constant.value, &number, sizeof number);
    return constant;
}

static Token from_truth(bool truth) {
    return (Token){.kind = NODE_SIGNED, .value = truth};
}

static Token spanning(Token constant, Token first, Token last) {
    constant.span = span_join(first.span, last.span);
    return constant;
}

static bool is_integer(Token constant) {
    return constant.kind == NODE_SIGNED || constant.kind == NODE_UNSIGNED;
}

void constant_read_integer(Token *token, const char *digits, const char *end, unsigned base) {
    bool has_suffix = end[-1] == 'U';
    uint64_t value = 0;
    for (const char *at = digits; at < end - has_suffix; at++)
        value = value * base + (unsigned)(*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
    token->value = value;
    token->kind = has_suffix || value > INT64_MAX ? NODE_UNSIGNED : NODE_SIGNED;
}

bool constant_read_decimal(Token *token, const char *text) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    double number = strtod_l(text, NULL, plain);
    freelocale(plain);
    *token = from_double(number);
    return isfinite(number);
}

uint64_t constant_integer(Diags *diags, Token constant) {
    if (is_integer(constant))
        return constant.value;
    diags_add(diags, SEVERITY_ERROR, constant.span, "expected an integer, not a float");
    return 1;
}

static Token refuse_single(Diags *diags, Token constant) {
    diags_add(diags, SEVERITY_ERROR, constant.span, "a 0f literal stands for exact bits, and takes no operator");
    return constant;
}

Token constant_unary(Diags *diags, int symbol, Token first, Token operand) {
    Token result = operand;
    if (operand.kind == NODE_SINGLE)
        result = refuse_single(diags, operand);
    else if (symbol == '-')
        result.value = is_integer(operand) ? -operand.value : operand.value ^ (uint64_t)1 << 63;
    else if (symbol == '!')
        result = from_truth(!constant_integer(diags, operand));
    else if (symbol == '~')
        result = (Token){.kind = NODE_UNSIGNED, .value = ~constant_integer(diags, operand)};
    return spanning(result, first, operand);
}

Token constant_cast(Diags *diags, Token first, Token type, Token operand) {
    bool is_signed = strcmp(type.name->text, ".s64") == 0;
    if (!is_signed && strcmp(type.name->text, ".u64") != 0)
        diags_add(diags, SEVERITY_ERROR, type.span, "a cast is to .s64 or .u64, not %s", type.name->text);
    Token result = {.kind = is_signed ? NODE_SIGNED : NODE_UNSIGNED, .value = constant_integer(diags, operand)};
    return spanning(result, first, operand);
}

static Token refuse_zero_divisor(Diags *diags, Token divisor) {
    diags_add(diags, SEVERITY_ERROR, divisor.span, "division by zero in a constant expression");
    return divisor;
}

static Token fold_integers(Diags *diags, int symbol, Token left, Token right) {
    uint64_t a = constant_integer(diags, left), b = constant_integer(diags, right);
    bool is_signed = left.kind == NODE_SIGNED && right.kind == NODE_SIGNED;
    bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    if ((symbol == '/' || symbol == '%') && b == 0)
        return refuse_zero_divisor(diags, right);
    Token result = {.kind = is_signed ? NODE_SIGNED : NODE_UNSIGNED};
    switch (symbol) {
    case '+': result.value = a + b; return result;
    case '-': result.value = a - b; return result;
    case '*': result.value = a * b; return result;
    case '/':
        result.value = !is_signed ? a / b : (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
        return result;
    case '%': return (Token){.kind = NODE_UNSIGNED, .value = a % b};
    case '&': result.value = a & b; return result;
    case '|': result.value = a | b; return result;
    case '^': result.value = a ^ b; return result;
    case TOKEN_SHIFT_LEFT: left.value = a << b % 64; return left;
    case TOKEN_SHIFT_RIGHT:
        left.value = left.kind == NODE_SIGNED ? (uint64_t)((int64_t)a >> b % 64) : a >> b % 64;
        return left;
    case '<': return from_truth(less);
    case '>': return from_truth(!less && a != b);
    case TOKEN_LESS_EQUAL: return from_truth(less || a == b);
    case TOKEN_GREATER_EQUAL: return from_truth(!less);
    case TOKEN_EQUAL: return from_truth(a == b);
    case TOKEN_NOT_EQUAL: return from_truth(a != b);
    case TOKEN_AND: return from_truth(a && b);
    default: return from_truth(a || b);
    }
}

static Token fold_doubles(Diags *diags, int symbol, Token left, Token right) {
    double a = as_double(left), b = as_double(right);
    switch (symbol) {
    case '+': return from_double(a + b);
    case '-': return from_double(a - b);
    case '*': return from_double(a * b);
    case '/': return b == 0 ? refuse_zero_divisor(diags, right) : from_double(a / b);
    case '<': return from_truth(a < b);
    case '>': return from_truth(a > b);
    case TOKEN_LESS_EQUAL: return from_truth(a <= b);
    case TOKEN_GREATER_EQUAL: return from_truth(a >= b);
    case TOKEN_EQUAL: return from_truth(a == b);
    case TOKEN_NOT_EQUAL: return from_truth(a != b);
    default: return from_truth(constant_integer(diags, left));
    }
}

Token constant_binary(Diags *diags, int symbol, Token left, Token right) {
    Token result = is_integer(left) ? right : left;
    if (left.kind == NODE_SINGLE || right.kind == NODE_SINGLE)
        result = refuse_single(diags, left.kind == NODE_SINGLE ? left : right);
    else if (is_integer(left) != is_integer(right))
        diags_add(diags, SEVERITY_ERROR, span_join(left.span, right.span),
                  "a constant expression cannot mix an integer and a float");
    else
        result = (is_integer(left) ? fold_integers : fold_doubles)(diags, symbol, left, right);
    return spanning(result, left, right);
}

Token constant_choose(Diags *diags, Token condition, Token if_true, Token if_false) {
    uint64_t first = constant_integer(diags, if_true), second = constant_integer(diags, if_false);
    bool takes_first = constant_integer(diags, condition) != 0;
    bool is_unsigned = if_true.kind == NODE_UNSIGNED || if_false.kind == NODE_UNSIGNED;
    Token result = {.kind = is_unsigned ? NODE_UNSIGNED : NODE_SIGNED, .value = takes_first ? first : second};
    return spanning(result, condition, if_false);
}
