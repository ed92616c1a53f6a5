#include "vm/host/signature.h"

static uint64_t whole_size(const Module *module, const Operand *formal) {
    if (formal->kind == OPERAND_VARIABLE)
        return module->variables.items[formal->index].size;
    return formal->kind == OPERAND_VECTOR ? formal->count * type_size(formal->items[0].type) : type_size(formal->type);
}

uint32_t formal_size(const Module *module, const Operand *formal) {
    uint64_t size = whole_size(module, formal);
    return size > MOST_PASSED_BYTES ? MOST_PASSED_BYTES + 1 : (uint32_t)size;
}

static bool is_passable(const Module *module, const Parameters *formals) {
    uint64_t total = 0;
    VEC_EACH (formal, *formals) {
        if (!formal_size(module, formal))
            return false;
        total += (formal_size(module, formal) + 3) / 4 * 4;
    }
    return total <= MOST_PASSED_BYTES;
}

static ffi_type *scalar_type(const Member *field) {
    bool is_signed = type_is_signed(field->type);
    if (field->pointing == POINTS_ALWAYS)
        return &ffi_type_pointer;
    if (type_is_float(field->type))
        return field->type == TYPE_F32 ? &ffi_type_float : &ffi_type_double;
    switch (type_size(field->type)) {
    case 1: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4: return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    default: return &ffi_type_uint64;
    }
}

/* A struct's size and alignment are given, as they may be more than its flattened fields need. */
static ffi_type *passed_type(Arena *arena, const Passed *passed) {
    if (!passed->size)
        return &ffi_type_void;
    if (!passed->is_struct)
        return scalar_type(passed->fields.items);
    ffi_type **elements = ARENA_NEW(arena, ffi_type *, passed->size + 1), **next = elements;
    uint32_t end = 0;
    VEC_EACH (field, passed->fields) {
        for (; field->offset - end >= type_size(field->type); end++)
            *next++ = &ffi_type_uint8;
        *next++ = scalar_type(field);
        end = field->offset + type_size(field->type);
    }
    ffi_type type = {passed->size, (unsigned short)passed->align, FFI_TYPE_STRUCT, elements};
    return arena_copy(arena, &type, sizeof type);
}

const char *signature_make(Arena *arena, const Module *module, const Function *function, const char *text,
                           ffi_type *result, HostSignature *signature) {
    *signature = (HostSignature){0};
    if (function->results.count > 1)
        return "it has several results, and a C function has one";
    if (!is_passable(module, &function->parameters) || !is_passable(module, &function->results))
        return arena_format(arena, "its parameters, and its result, must have a known size of at most %d bytes",
                            MOST_PASSED_BYTES);
    const char *problem = text ? signature_parse(arena, module, function, text, signature)
                               : signature_infer(arena, module, function, signature);
    if (problem)
        return problem;
    ffi_type **types = ARENA_NEW(arena, ffi_type *, signature->parameters.count + 1);
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        types[i] = passed_type(arena, &signature->parameters.items[i]);
    return ffi_prep_cif(&signature->cif, FFI_DEFAULT_ABI, signature->parameters.count,
                        result ? result : passed_type(arena, &signature->result), types) == FFI_OK
               ? NULL
               : "libffi cannot make such a call";
}
