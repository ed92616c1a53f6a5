/* signature.h: the C type of a function that PTX knows only by its parameters' sizes.
 * - A host passes floats and integers in different registers, so a type that is in doubt is an error, never a guess.
 * - Everything lives in the arena that is passed in. A function that gives a string gives NULL on success, or else
 *   what is wrong. */
#pragma once

#include "vm/module/module.h"

#include <ffi.h>

typedef enum Pointing {
    POINTS_NEVER,
    POINTS_MAYBE, /* an inferred 64-bit integer, which is a pointer when it holds a device address */
    POINTS_ALWAYS
} Pointing;

typedef struct Member {
    uint32_t offset;
    Type type;
    Pointing pointing;
} Member;

/* A parameter or a result. Nested structs are flattened. */
typedef struct Passed {
    uint32_t size, align; /* 0 for no result */
    bool is_struct;
    VEC(Member) fields;
} Passed;

typedef struct HostSignature {
    Passed result;
    VEC(Passed) parameters;
    ffi_cif cif;
} HostSignature;

enum { MOST_PASSED_BYTES = 4096 }; /* in all of a function's parameters, and in its result */

/* The bytes that one of a function's parameters or results has in PTX. */
uint32_t formal_size(const Module *module, const Operand *formal);

/* From text such as "f64(f64, ptr, {f32, f32})", which must agree with the function's declaration. */
const char *signature_parse(Arena *arena, const Module *module, const Function *function, const char *text,
                            HostSignature *signature);
/* From the declared types, and from how the module's instructions use the values. */
const char *signature_infer(Arena *arena, const Module *module, const Function *function, HostSignature *signature);
/* One or the other, by whether there is a text; and then the call interface. `result` replaces the function's own. */
const char *signature_make(Arena *arena, const Module *module, const Function *function, const char *text,
                           ffi_type *result, HostSignature *signature);
