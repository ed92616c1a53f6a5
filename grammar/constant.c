#include "grammar/constant.h"

#include "grammar/ptx.h"

#include <string.h>

static double as_double(Node constant) {
    double number = 0;
    memcpy(&number, &constant.value, sizeof number);
    return number;
}

static Node from_double(double number) {
    Node constant = {.kind = NODE_DOUBLE};
    memcpy(&constant.value, &number, sizeof number);
    return constant;
}

static Node from_truth(bool truth) {
    return (Node){.kind = NODE_SIGNED, .value = truth};
}

static bool is_integer(Node constant) {
    return node_is_integer(&constant);
}

uint64_t constant_integer(Diags *diags, Node constant) {
    if (is_integer(constant))
        return constant.value;
    diags_add(diags, SEVERITY_ERROR, constant.span, "expected an integer, not a float");
    return 1;
}

static Node refuse_single(Diags *diags, Node constant) {
    diags_add(diags, SEVERITY_ERROR, constant.span, "a 0f literal stands for exact bits, and takes no operator");
    return constant;
}

Node constant_unary(Diags *diags, int symbol, Node operand) {
    Node result = operand;
    if (operand.kind == NODE_SINGLE)
        result = refuse_single(diags, operand);
    else if (symbol == '-')
        result.value = is_integer(operand) ? -operand.value : operand.value ^ (uint64_t)1 << 63;
    else if (symbol == '!')
        result = from_truth(!constant_integer(diags, operand));
    else if (symbol == '~')
        result = (Node){.kind = NODE_UNSIGNED, .value = ~constant_integer(diags, operand)};
    return result;
}

Node constant_cast(Diags *diags, const Name *type, Span type_span, Node operand) {
    bool is_signed = strcmp(type->text, ".s64") == 0;
    if (!is_signed && strcmp(type->text, ".u64") != 0)
        diags_add(diags, SEVERITY_ERROR, type_span, "a cast is to .s64 or .u64, not %s", type->text);
    return (Node){.kind = is_signed ? NODE_SIGNED : NODE_UNSIGNED, .value = constant_integer(diags, operand)};
}

static Node refuse_zero_divisor(Diags *diags, Node divisor) {
    diags_add(diags, SEVERITY_ERROR, divisor.span, "division by zero in a constant expression");
    return divisor;
}

static Node fold_integers(Diags *diags, int symbol, Node left, Node right) {
    uint64_t a = constant_integer(diags, left), b = constant_integer(diags, right);
    bool is_signed = left.kind == NODE_SIGNED && right.kind == NODE_SIGNED;
    bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    if ((symbol == '/' || symbol == '%') && b == 0)
        return refuse_zero_divisor(diags, right);
    Node result = {.kind = is_signed ? NODE_SIGNED : NODE_UNSIGNED};
    switch (symbol) {
    case '+': result.value = a + b; return result;
    case '-': result.value = a - b; return result;
    case '*': result.value = a * b; return result;
    case '/':
        result.value = !is_signed ? a / b : (int64_t)b == -1 ? -a : (uint64_t)((int64_t)a / (int64_t)b);
        return result;
    case '%': return (Node){.kind = NODE_UNSIGNED, .value = a % b};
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

static Node fold_doubles(Diags *diags, int symbol, Node left, Node right) {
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

Node constant_binary(Diags *diags, int symbol, Node left, Node right) {
    Node result = is_integer(left) ? right : left;
    if (left.kind == NODE_SINGLE || right.kind == NODE_SINGLE)
        result = refuse_single(diags, left.kind == NODE_SINGLE ? left : right);
    else if (is_integer(left) != is_integer(right))
        diags_add(diags, SEVERITY_ERROR, span_join(left.span, right.span),
                  "a constant expression cannot mix an integer and a float");
    else
        result = (is_integer(left) ? fold_integers : fold_doubles)(diags, symbol, left, right);
    return result;
}

Node constant_choose(Diags *diags, Node condition, Node if_true, Node if_false) {
    constant_integer(diags, if_true);
    constant_integer(diags, if_false);
    return constant_integer(diags, condition) ? if_true : if_false; /* ptxas does not convert them to one type */
}
