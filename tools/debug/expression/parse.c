#include "tools/debug/expression/parse.h"

#include <ctype.h>

#include "tools/support/text.h"

enum { MOST_TERMS = 200 };

typedef struct Reader {
    Task *task;
    const char *at;
    unsigned term_count;
} Reader;

static const struct {
    const char *spelling;
    unsigned precedence;
} operators[] = {
#define X(constant, spelling, precedence) {spelling, precedence},
    BINARY_OPERATORS(X)
#undef X
};

static const Expression *read_choice(Reader *reader);
static const Expression *read_term(Reader *reader);

static char peek(Reader *reader) {
    while (isspace((unsigned char)*reader->at))
        reader->at++;
    return *reader->at;
}

static bool accept(Reader *reader, char wanted) {
    bool is_next = peek(reader) == wanted;
    reader->at += is_next;
    return is_next;
}

static const Expression *refuse(Reader *reader, const char *wanted) {
    if (peek(reader))
        task_record(reader->task, STATUS_USAGE, "expected %s at '%.40s'", wanted, reader->at);
    else
        task_record(reader->task, STATUS_USAGE, "expected %s at the end of the expression", wanted);
    return NULL;
}

static const Expression *node_new(Reader *reader, Expression model) {
    return memcpy(task_alloc(reader->task, 1, sizeof model), &model, sizeof model);
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' || character == '.';
}

/* "" if no name starts here. */
static const char *read_name(Reader *reader) {
    const char *start = (peek(reader), reader->at);
    reader->at += *start == '%';
    while (is_name_character(*reader->at))
        reader->at++;
    return task_copy(reader->task, start, (size_t)(reader->at - start));
}

/* As in C: the first type that holds the number, where only a decimal one skips u32. */
static const char *integer_type(uint64_t number, bool is_decimal, bool is_unsigned) {
    if (number <= INT32_MAX && !is_unsigned)
        return "s32";
    if (number <= UINT32_MAX && (is_unsigned || !is_decimal))
        return "u32";
    return number <= INT64_MAX && !is_unsigned ? "s64" : "u64";
}

static char *read_number_text(Reader *reader) {
    const char *start = reader->at;
    bool has_base = start[0] == '0' && start[1] && strchr("xXbBfFdD", start[1]);
    while (is_name_character(*reader->at) ||
           (!has_base && (*reader->at == '-' || *reader->at == '+') && tolower((unsigned char)reader->at[-1]) == 'e'))
        reader->at++;
    return task_copy(reader->task, start, (size_t)(reader->at - start));
}

static const Expression *read_number(Reader *reader) {
    char *text = read_number_text(reader), *last = text + strlen(text) - 1;
    int base = text[0] == '0' && text[1] && strchr("xXbBfFdD", text[1]) ? tolower((unsigned char)text[1]) : 0;
    bool is_float = base ? base == 'f' || base == 'd' : strpbrk(text, ".eE") != NULL;
    int suffix = tolower((unsigned char)*last);
    bool has_suffix = is_float ? !base && suffix == 'f' : suffix == 'u';
    if (has_suffix)
        *last = '\0';
    Expression number = {EXPRESSION_NUMBER};
    number.type = value_type_named(!is_float ? "u64" : base == 'f' || has_suffix ? "f32" : "f64");
    if (!value_parse(reader->task, number.type, text, &number.bits))
        return NULL;
    if (!is_float)
        number.type = value_type_named(integer_type(number.bits, !base, has_suffix));
    return node_new(reader, number);
}

/* After a '(', reads `type)`, `type *)` or `space type *)`. If something else follows, reads nothing. */
static bool read_cast(Reader *reader, Expression *cast) {
    Reader ahead = *reader;
    const char *first = read_name(&ahead), *second = read_name(&ahead);
    bool is_pointer = accept(&ahead, '*');
    const ValueType *type = value_type_named(*second ? second : first);
    if (!type || (*second && !is_pointer) || !accept(&ahead, ')'))
        return false;
    *cast = (Expression){is_pointer ? EXPRESSION_POINTER_CAST : EXPRESSION_CAST, .name = *second ? first : NULL,
                         .type = type};
    *reader = ahead;
    return true;
}

static const Expression *read_until(Reader *reader, char closer) {
    const Expression *inner = read_choice(reader);
    return !inner || accept(reader, closer) ? inner : refuse(reader, task_format(reader->task, "'%c'", closer));
}

static const Expression *apply(Reader *reader, Expression unary, const Expression *operand) {
    unary.a = operand;
    return operand ? node_new(reader, unary) : NULL;
}

static const Expression *read_primary(Reader *reader) {
    if (accept(reader, '('))
        return read_until(reader, ')');
    if (accept(reader, '['))
        return apply(reader, (Expression){EXPRESSION_LOAD}, read_until(reader, ']'));
    if (isdigit((unsigned char)reader->at[*reader->at == '.']))
        return read_number(reader);
    const char *name = read_name(reader);
    return *name ? node_new(reader, (Expression){EXPRESSION_NAME, .name = name}) : refuse(reader, "a name or a number");
}

static const Expression *read_elements(Reader *reader) {
    const Expression *array = read_primary(reader);
    while (array && accept(reader, '[')) {
        const Expression *index = read_until(reader, ']');
        array = index ? node_new(reader, (Expression){EXPRESSION_ELEMENT, array, index}) : NULL;
    }
    return array;
}

static const Expression *read_term(Reader *reader) {
    static const struct {
        char sign;
        ExpressionKind kind;
    } prefixes[] = {
        {'-', EXPRESSION_NEGATE}, {'!', EXPRESSION_NOT}, {'~', EXPRESSION_COMPLEMENT}, {'*', EXPRESSION_LOAD}};
    if (++reader->term_count > MOST_TERMS) {
        task_record(reader->task, STATUS_USAGE, "an expression may have at most %d terms", MOST_TERMS);
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (accept(reader, prefixes[i].sign))
            return apply(reader, (Expression){prefixes[i].kind}, read_term(reader));
    if (accept(reader, '+') || accept(reader, '&')) /* a variable's name is its address already */
        return read_term(reader);
    Reader ahead = *reader;
    Expression cast;
    if (!accept(&ahead, '(') || !read_cast(&ahead, &cast))
        return read_elements(reader);
    *reader = ahead;
    return apply(reader, cast, read_term(reader));
}

/* The count of operators if none is next. */
static size_t peek_operator(Reader *reader) {
    size_t kind = 0;
    peek(reader);
    while (kind < COUNT_OF(operators) && !text_after(reader->at, operators[kind].spelling))
        kind++;
    return kind;
}

static const Expression *read_binary(Reader *reader, unsigned least_precedence) {
    const Expression *left = read_term(reader);
    while (left) {
        size_t kind = peek_operator(reader);
        if (kind == COUNT_OF(operators) || operators[kind].precedence < least_precedence)
            break;
        reader->at += strlen(operators[kind].spelling);
        const Expression *right = read_binary(reader, operators[kind].precedence + 1);
        left = right ? node_new(reader, (Expression){(ExpressionKind)kind, left, right}) : NULL;
    }
    return left;
}

static const Expression *read_choice(Reader *reader) {
    const Expression *condition = read_binary(reader, 0);
    if (!condition || !accept(reader, '?'))
        return condition;
    const Expression *chosen = read_until(reader, ':'), *other = chosen ? read_choice(reader) : NULL;
    return other ? node_new(reader, (Expression){EXPRESSION_CHOICE, condition, chosen, other}) : NULL;
}

const Expression *expression_parse(Task *task, const char *text) {
    Reader reader = {task, text};
    const Expression *expression = read_choice(&reader);
    if (!expression || !peek(&reader))
        return expression;
    return refuse(&reader, *reader.at == '=' ? "'==' or another operator" : "an operator");
}
