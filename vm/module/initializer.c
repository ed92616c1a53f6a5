/* initializer.c: turns an initial value into bytes and relocations. As in ptxas, and against the manual, the values
 * follow one another with no padding after a short row. */
#include "vm/module/declaration.h"
#include "vm/module/typing.h"

#include <string.h>

typedef struct Filling {
    Checker *checker;
    const Declared *declared;
    Variable *variable;
} Filling;

static void append(const Filling *filling, uint64_t bits) {
    for (unsigned i = 0; i < type_size(filling->declared->type); i++, bits >>= 8)
        VEC_PUSH(filling->checker->scratch, filling->checker->initial_bytes, (uint8_t)bits);
}

static bool append_constant(const Filling *filling, const Node *node) {
    Type type = filling->declared->type;
    /* Unlike in an instruction, any float may stand in a bit-size type. */
    if (!node_is_integer(node) && (type == TYPE_B32 || type == TYPE_B64))
        type = type == TYPE_B32 ? TYPE_F32 : TYPE_F64;
    uint64_t bits = 0;
    if (!literal_convert(node, type, &bits)) {
        ERROR(filling->checker, node->span, "%s is .%s, so it cannot start as %.*s%s", filling->variable->name,
              type_name(type), NODE_TEXT(filling->checker, node), literal_hint(filling->checker, node, type));
        return false;
    }
    append(filling, bits);
    return true;
}

static bool aim(Checker *checker, const Node *node, Relocation *relocation) {
    const Symbol *symbol = scope_resolve(checker, node, "variable or function");
    if (!symbol)
        return false;
    relocation->is_function = symbol->kind == SYMBOL_FUNCTION;
    if (relocation->is_function && !relocation->is_generic) {
        relocation->target = function_use(checker, symbol, node->span);
        return true;
    }
    Space space = symbol->kind == SYMBOL_VARIABLE ? checker->module->variables.items[symbol->index].space : SPACE_COUNT;
    if (space != SPACE_GLOBAL && space != SPACE_CONST) {
        ERROR(checker, node->span, "%s is %s, and this needs the address of a .global or .const variable",
              node->name->text, symbol_describe(checker, symbol));
        return false;
    }
    relocation->target = symbol->index;
    return true;
}

static bool append_address(const Filling *filling, const Node *node, Relocation relocation) {
    Checker *checker = filling->checker;
    if (node->kind == NODE_APPLY) {
        if (strcmp(node->name->text, "generic") != 0) {
            ERROR(checker, node->span, "expected generic(...), found %s", node->name->text);
            return false;
        }
        relocation.is_generic = true;
        relocation.addend = node->value;
        node++;
    }
    relocation.addend += node->value;
    relocation.offset = checker->initial_bytes.count;
    if (!aim(checker, node, &relocation))
        return false;
    VEC_PUSH(checker->arena, filling->variable->relocations, relocation);
    append(filling, 0);
    return true;
}

static bool append_masked(const Filling *filling, const Node *mask) {
    const Node *masked = mask + 1;
    uint8_t shift = 0;
    while (shift < 64 && mask->value != (uint64_t)0xff << shift)
        shift += 8;
    if (shift == 64 || (node_is_constant(masked) && !node_is_integer(masked))) {
        ERROR(filling->checker, mask->span, "%.*s must pick one whole byte of an integer or address, as 0xff00 does",
              NODE_TEXT(filling->checker, mask));
        return false;
    }
    if (!node_is_integer(masked))
        return append_address(filling, masked, (Relocation){.size = 1, .shift = shift});
    append(filling, masked->value >> shift & 0xff);
    return true;
}

static bool append_scalar(const Filling *filling, const Node *node) {
    Type type = filling->declared->type;
    if (node_is_constant(node))
        return append_constant(filling, node);
    if (node->kind == NODE_MASK && !type_is_float(type))
        return append_masked(filling, node);
    bool is_address = node->kind == NODE_NAME || node->kind == NODE_OFFSET || node->kind == NODE_APPLY;
    if (is_address && !type_is_float(type) && (type_size(type) == 4 || type_size(type) == 8))
        return append_address(filling, node, (Relocation){.size = (uint8_t)type_size(type)});
    ERROR(filling->checker, node->span, "expected one .%s value for %s, found %s", type_name(type),
          filling->variable->name,
          node->kind == NODE_BRACES ? "a list"
          : node->name              ? node->name->text
                                    : "a mask");
    return false;
}

/* `level` counts the dimensions, and after them the vector. */
static bool append_level(const Filling *filling, const Node *node, uint32_t level) {
    const Declared *declared = filling->declared;
    const char *name = filling->variable->name;
    if (level == declared->dimension_count + (declared->vector != 0))
        return append_scalar(filling, node);
    if (node->kind != NODE_BRACES) {
        ERROR(filling->checker, node->span, "expected a list in braces for %s, found %.*s", name,
              NODE_TEXT(filling->checker, node));
        return false;
    }
    bool is_vector = level == declared->dimension_count;
    uint64_t room = is_vector ? declared->vector : declared->dimensions[level].value, count = 0;
    EACH_CHILD (child, node) {
        if (count++ == room && room > 0) {
            ERROR(filling->checker, child->span, "too many initial values for %s: there is room for %llu here", name,
                  (unsigned long long)room);
            return false;
        }
        if (!append_level(filling, child, level + 1))
            return false;
    }
    if (is_vector ? count < room : count + room == 0) {
        ERROR(filling->checker, node->span, "too few initial values for %s", name);
        return false;
    }
    return true;
}

static uint64_t size_from_rows(const Declared *declared) {
    uint64_t size = (uint64_t)declared_element_size(declared) * node_child_count(declared->initializer);
    for (uint32_t i = 1; i < declared->dimension_count; i++) {
        if (__builtin_mul_overflow(size, declared->dimensions[i].value, &size))
            return UINT64_MAX;
    }
    return size;
}

void initializer_read(Checker *checker, const Declared *declared, Variable *variable) {
    checker->initial_bytes.count = 0;
    if (!append_level(&(Filling){checker, declared, variable}, declared->initializer, 0))
        return;
    variable->byte_count = checker->initial_bytes.count;
    variable->bytes = arena_copy(checker->arena, checker->initial_bytes.items, variable->byte_count);
    if (variable->size == 0)
        variable->size = size_from_rows(declared);
}
