/* Reads a signature's text. */
#include "vm/host/signature.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_NESTING = 16 };

typedef struct Reader {
    Arena *arena;
    const char *text, *at;
    const char *problem;
} Reader;

static bool take(Reader *reader, const char *word) {
    reader->at += strspn(reader->at, " \t");
    bool is_next = strncmp(reader->at, word, strlen(word)) == 0;
    reader->at += is_next ? strlen(word) : 0;
    return is_next;
}

static bool refuse(Reader *reader, const char *expected) {
    reader->problem = arena_format(reader->arena, "expected %s at column %d of '%s'", expected,
                                   (int)(reader->at - reader->text) + 1, reader->text);
    return false;
}

static bool read_scalar(Reader *reader, Passed *passed) {
    static const Type TYPES[] = {TYPE_U8,  TYPE_S8,  TYPE_U16, TYPE_S16, TYPE_U32,
                                 TYPE_S32, TYPE_U64, TYPE_S64, TYPE_F32, TYPE_F64};
    Member field = take(reader, "ptr") ? (Member){0, TYPE_U64, POINTS_ALWAYS} : (Member){0};
    for (size_t i = 0; !field.type && i < sizeof TYPES / sizeof *TYPES; i++)
        field.type = take(reader, type_name(TYPES[i])) ? TYPES[i] : TYPE_NONE;
    if (!field.type)
        return refuse(reader, "u8 to u64, s8 to s64, f32, f64, ptr or {");
    passed->size = passed->align = type_size(field.type);
    VEC_PUSH(reader->arena, passed->fields, field);
    return true;
}

static bool read_type(Reader *reader, Passed *passed, unsigned depth) {
    *passed = (Passed){.align = 1, .is_struct = depth < MOST_NESTING && take(reader, "{")};
    if (!passed->is_struct)
        return read_scalar(reader, passed);
    do {
        Passed member;
        if (!read_type(reader, &member, depth + 1))
            return false;
        uint32_t start = roundup(passed->size, member.align);
        VEC_EACH (field, member.fields)
            VEC_PUSH(reader->arena, passed->fields, (Member){start + field->offset, field->type, field->pointing});
        passed->size = start + member.size;
        passed->align = member.align > passed->align ? member.align : passed->align;
    } while (passed->size <= MOST_PASSED_BYTES && take(reader, ","));
    passed->size = roundup(passed->size, passed->align);
    return take(reader, "}") || refuse(reader, "',' or '}'");
}

static bool read_parameters(Reader *reader, HostSignature *signature) {
    if (take(reader, ")"))
        return true;
    do {
        Passed parameter;
        if (!read_type(reader, &parameter, 0))
            return false;
        VEC_PUSH(reader->arena, signature->parameters, parameter);
    } while (take(reader, ","));
    return take(reader, ")") || refuse(reader, "',' or ')'");
}

static bool read_signature(Reader *reader, HostSignature *signature) {
    return (take(reader, "void") || read_type(reader, &signature->result, 0)) &&
           (take(reader, "(") || refuse(reader, "'('")) && read_parameters(reader, signature) &&
           ((take(reader, "") && !*reader->at) || refuse(reader, "the end"));
}

/* A .func widens narrow integers to 32 bits. */
static bool fits(const Function *function, const Passed *passed, uint32_t size) {
    return passed->size == size || (!function->is_kernel && !passed->is_struct && passed->size < size && size == 4);
}

const char *signature_parse(Arena *arena, const Module *module, const Function *function, const char *text,
                            HostSignature *signature) {
    Reader reader = {arena, text, text};
    if (!read_signature(&reader, signature))
        return reader.problem;
    if (signature->parameters.count != function->parameters.count)
        return arena_format(arena, "'%s' has %u parameters, but the PTX declares %u", text, signature->parameters.count,
                            function->parameters.count);
    for (uint32_t i = 0; i < function->parameters.count; i++) {
        uint32_t size = formal_size(module, &function->parameters.items[i]);
        if (!fits(function, &signature->parameters.items[i], size))
            return arena_format(arena, "parameter %u of '%s' has %u bytes, but the PTX declares %u", i, text,
                                signature->parameters.items[i].size, size);
    }
    uint32_t size = function->results.count ? formal_size(module, function->results.items) : 0;
    if (!signature->result.size != !size || !fits(function, &signature->result, size))
        return arena_format(arena, "the result of '%s' has %u bytes, but the PTX declares %u", text,
                            signature->result.size, size);
    return NULL;
}
