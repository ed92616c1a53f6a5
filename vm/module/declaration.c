#include "vm/module/declaration.h"

#include "grammar/support/suggest.h"

#include <string.h>

enum { LARGEST_ALIGNMENT = 1 << 23, MOST_DIMENSIONS = 32, LARGEST_VECTOR_BITS = 128 };

typedef enum QualifierKind { IS_LINKAGE, IS_SPACE, IS_VECTOR, IS_TYPE, IS_POINTER, IS_UNKNOWN } QualifierKind;

/* The commonest come first. */
static const struct Qualifier {
    char word[12];
    uint8_t kind, value;
} QUALIFIERS[] = {
    {".param", IS_SPACE, SPACE_PARAM},
    {".reg", IS_SPACE, SPACE_GENERIC},
    {".b32", IS_TYPE, TYPE_B32},
    {".b64", IS_TYPE, TYPE_B64},
    {".u32", IS_TYPE, TYPE_U32},
    {".u64", IS_TYPE, TYPE_U64},
    {".pred", IS_TYPE, TYPE_PRED},
    {".f32", IS_TYPE, TYPE_F32},
    {".f64", IS_TYPE, TYPE_F64},
    {".b8", IS_TYPE, TYPE_B8},
    {".b16", IS_TYPE, TYPE_B16},
    {".b128", IS_TYPE, TYPE_B128},
    {".u8", IS_TYPE, TYPE_U8},
    {".u16", IS_TYPE, TYPE_U16},
    {".s8", IS_TYPE, TYPE_S8},
    {".s16", IS_TYPE, TYPE_S16},
    {".s32", IS_TYPE, TYPE_S32},
    {".s64", IS_TYPE, TYPE_S64},
    {".f16", IS_TYPE, TYPE_F16},
    {".f16x2", IS_TYPE, TYPE_F16X2},
    {".texref", IS_TYPE, TYPE_TEXREF},
    {".samplerref", IS_TYPE, TYPE_SAMPLERREF},
    {".surfref", IS_TYPE, TYPE_SURFREF},
    {".global", IS_SPACE, SPACE_GLOBAL},
    {".shared", IS_SPACE, SPACE_SHARED},
    {".local", IS_SPACE, SPACE_LOCAL},
    {".const", IS_SPACE, SPACE_CONST},
    {".visible", IS_LINKAGE, LINKAGE_VISIBLE},
    {".extern", IS_LINKAGE, LINKAGE_EXTERN},
    {".weak", IS_LINKAGE, LINKAGE_WEAK},
    {".common", IS_LINKAGE, LINKAGE_COMMON},
    {".v2", IS_VECTOR, 2},
    {".v4", IS_VECTOR, 4},
    {".ptr", IS_POINTER, 0},
};

static const struct Qualifier *find_qualifier(const char *word) {
    static const struct Qualifier unknown = {"", IS_UNKNOWN, 0};
    for (size_t i = 0; i < COUNT_OF(QUALIFIERS); i++) {
        if (word[1] == QUALIFIERS[i].word[1] && strcmp(word, QUALIFIERS[i].word) == 0)
            return &QUALIFIERS[i];
    }
    return &unknown;
}

bool linkage_find(const char *word, Linkage *linkage) {
    const struct Qualifier *qualifier = find_qualifier(word);
    if (qualifier->kind == IS_LINKAGE)
        *linkage = (Linkage)qualifier->value;
    return qualifier->kind == IS_LINKAGE;
}

static void report_unknown(Checker *checker, const Node *node, bool has_space) {
    static const Synonym synonyms[] = {
        {".i8", ".s8"},        {".i16", ".s16"},       {".i32", ".s32"},        {".i64", ".s64"},    {".int", ".s32"},
        {".uint", ".u32"},     {".float", ".f32"},     {".double", ".f64"},     {".half", ".f16"},   {".bool", ".pred"},
        {".i1", ".pred"},      {".b1", ".pred"},       {".bf16", ".b16"},       {".bf16x2", ".b32"}, {".tf32", ".b32"},
        {".register", ".reg"}, {".device", ".global"}, {".constant", ".const"}, {".char", ".u8"},    {".byte", ".b8"},
    };
    Suggestion suggestion = suggestion_for(node->name->text);
    suggestion_translate(&suggestion, synonyms, COUNT_OF(synonyms));
    for (size_t i = 0; i < COUNT_OF(QUALIFIERS); i++)
        suggestion_offer(&suggestion, QUALIFIERS[i].word);
    ERROR(checker, node->span, has_space ? "%s is not a type that can be declared%s" : "unknown directive %s%s",
          node->name->text, suggestion_text(checker->scratch, &suggestion, ""));
}

static bool read_alignment(Checker *checker, const Node *node, uint32_t *align) {
    if (node->value == 0 || node->value & (node->value - 1) || node->value > LARGEST_ALIGNMENT) {
        ERROR(checker, node->span, "%.*s is not a power of two from 1 to %d", NODE_TEXT(checker, node),
              LARGEST_ALIGNMENT);
        return false;
    }
    *align = (uint32_t)node->value;
    return true;
}

static bool read_attribute(Checker *checker, const Node *node, Declared *declared) {
    bool is_managed = strcmp(node->name->text, ".managed") == 0;
    declared->is_managed |= is_managed;
    if (is_managed || strcmp(node->name->text, ".unified") == 0)
        return true;
    ERROR(checker, node->span, "unknown attribute %s; expected .managed or .unified", node->name->text);
    return false;
}

/* `next` is the earliest kind that may still come: they stand in the order of QualifierKind. */
static bool read_word(Checker *checker, const Node *node, Declared *declared, QualifierKind *next) {
    const struct Qualifier *qualifier = find_qualifier(node->name->text);
    if (qualifier->kind == IS_UNKNOWN) {
        report_unknown(checker, node, *next > IS_SPACE);
        return false;
    }
    if (*next > IS_POINTER && qualifier->kind == IS_SPACE) /* where a pointer points, which is only a hint */
        return true;
    if (qualifier->kind < *next) {
        ERROR(checker, node->span, "%s is out of place: the order is linkage, state space, .align, vector, type, name",
              node->name->text);
        return false;
    }
    if (qualifier->kind > IS_SPACE && *next <= IS_SPACE) {
        ERROR(checker, node->span, "expected a state space, such as .reg or .param, before %s", node->name->text);
        return false;
    }
    *next = (QualifierKind)(qualifier->kind + 1);
    switch (qualifier->kind) {
    case IS_LINKAGE: declared->linkage = (Linkage)qualifier->value; break;
    case IS_SPACE:
        declared->space = (Space)qualifier->value;
        declared->is_register = declared->space == SPACE_GENERIC;
        break;
    case IS_VECTOR: declared->vector = qualifier->value; break;
    case IS_TYPE: declared->type = (Type)qualifier->value; break;
    default: break;
    }
    return true;
}

static bool read_qualifier(Checker *checker, const Node *node, Declared *declared, QualifierKind *next) {
    uint32_t pointee_align = 0;
    if (node->kind == NODE_QUALIFIER)
        return read_word(checker, node, declared, next);
    if (node->kind == NODE_ATTRIBUTE)
        return read_attribute(checker, node, declared);
    if (*next == IS_POINTER) {
        ERROR(checker, node->span, ".align must come before the type .%s", type_name(declared->type));
        return false;
    }
    return read_alignment(checker, node, *next > IS_POINTER ? &pointee_align : &declared->align);
}

static bool check_type(Checker *checker, const Declared *declared, const Node *first_name) {
    Span span = first_name->span;
    bool is_opaque = type_kind(declared->type) == KIND_OPAQUE;
    if (declared->type == TYPE_NONE)
        ERROR(checker, span, "expected a type, such as .u32, before %.*s", NODE_TEXT(checker, first_name));
    else if (declared->type == TYPE_PRED && (!declared->is_register || declared->vector))
        ERROR(checker, span, "%.*s cannot be a .pred: only a scalar .reg can", NODE_TEXT(checker, first_name));
    else if (is_opaque && declared->space != SPACE_GLOBAL && declared->space != SPACE_PARAM)
        ERROR(checker, span, "a .%s must be in .global or .param", type_name(declared->type));
    else if (declared->vector * type_bits(declared->type) > LARGEST_VECTOR_BITS)
        ERROR(checker, span, ".v%u .%s is too large for %.*s: a vector has at most %d bits", declared->vector,
              type_name(declared->type), NODE_TEXT(checker, first_name), LARGEST_VECTOR_BITS);
    else if (declared->is_managed && declared->space != SPACE_GLOBAL)
        ERROR(checker, span, "%.*s cannot be .managed: only a .global variable can", NODE_TEXT(checker, first_name));
    else
        return true;
    return false;
}

Declared declaration_read_qualifiers(Checker *checker, const Node *declaration, const Node **declarators) {
    Declared declared = {0};
    QualifierKind next = IS_LINKAGE;
    const Node *node = declaration + 1;
    for (; node->kind != NODE_DECLARATOR; node++)
        declared.is_faulty = declared.is_faulty || !read_qualifier(checker, node, &declared, &next);
    declared.is_faulty = declared.is_faulty || !check_type(checker, &declared, node);
    if (declared.align == 0)
        declared.align = declared_element_size(&declared);
    *declarators = node;
    return declared;
}

static bool measure(Checker *checker, Declared *declared, const Node *declarator) {
    if (declared->dimension_count > MOST_DIMENSIONS) {
        ERROR(checker, declared->span, "%.*s has over %d dimensions", NODE_TEXT(checker, declarator), MOST_DIMENSIONS);
        return false;
    }
    declared->size = declared_element_size(declared);
    for (uint32_t i = declared->dimension_count; i-- > 0;) {
        const Node *dimension = &declared->dimensions[i];
        if (i > 0 && dimension->value == 0) {
            ERROR(checker, dimension->span, "only the first dimension of %.*s may be left open",
                  NODE_TEXT(checker, declarator));
            return false;
        }
        if (__builtin_mul_overflow(declared->size, dimension->value, &declared->size)) {
            ERROR(checker, declared->span, "%.*s is too large", NODE_TEXT(checker, declarator));
            return false;
        }
    }
    if (declared->is_register && declared->dimension_count > 0) {
        ERROR(checker, declared->span, "the register %.*s cannot be an array; write <N> for a numbered family",
              NODE_TEXT(checker, declarator));
        return false;
    }
    return true;
}

Declared declaration_read_declarator(Checker *checker, Declared qualifiers, const Node *declarator) {
    Declared declared = qualifiers;
    declared.name = declarator->name;
    declared.span = declarator->span;
    declared.dimensions = declarator + 1;
    EACH_CHILD (child, declarator) {
        if (child->kind == NODE_DIMENSION)
            declared.dimension_count++;
        else if (child->kind == NODE_COUNT)
            declared.count = child;
        else
            declared.initializer = child;
    }
    declared.is_faulty = declared.is_faulty || !measure(checker, &declared, declarator);
    return declared;
}

const char *declared_describe(Checker *checker, const Declared *declared) {
    const char *space = declared->is_register ? "reg" : space_name(declared->space), *type = type_name(declared->type);
    if (declared->dimension_count > 0)
        return arena_format(checker->scratch, ".%s .align %u .%s[%llu]", space, declared->align, type,
                            (unsigned long long)(declared->size / type_size(declared->type)));
    if (declared->vector)
        return arena_format(checker->scratch, ".%s .v%u .%s", space, declared->vector, type);
    return arena_format(checker->scratch, ".%s .%s", space, type);
}
