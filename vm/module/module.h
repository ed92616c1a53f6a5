/* module.h: a PTX module after checking, with every name resolved and every instruction matched to its form.
 * - A module with no error is well formed throughout: lowering trusts it and reports nothing.
 * - It does not change once checked, holds no address, and belongs to no device.
 * - Registers are scalars of at most 64 bits. A `.v2` or `.v4` register is that many registers, and a `.b128` one is
 *   two `.b64`, low half first; naming the whole gives an OPERAND_VECTOR. */
#pragma once

#include "grammar/support/diag.h"
#include "vm/isa/forms.h"
#include "vm/isa/mods.h"
#include "vm/isa/specials.h"

#define NO_INDEX UINT32_MAX

/* One spelling of an instruction, such as `ld.global.nc.f32`, shared by all its uses that matched the same form. */
typedef struct Mnemonic {
    const char *text;
    const Form *form;
    Mods mods;
} Mnemonic;

/* Whether a modifier, given without its dot, was written. */
bool mnemonic_has(const Mnemonic *mnemonic, const char *word);

typedef enum __attribute__((packed)) OperandKind {
    OPERAND_ABSENT,    /* an optional operand that was left out */
    OPERAND_SINK,      /* `_` */
    OPERAND_REGISTER,  /* Function.registers[index], plus `value` */
    OPERAND_IMMEDIATE, /* `value`, already converted to `type`; for a predicate, 0 or 1 */
    OPERAND_SPECIAL,   /* the Special in `index`; `value` is which element of it */
    OPERAND_VARIABLE,  /* the address of Module.variables[index] in its own state space, plus `value` */
    OPERAND_FUNCTION,  /* Module.functions[index] */
    OPERAND_LABEL,     /* Function.ops[index]; a label at the very end has the index ops.count */
    OPERAND_VECTOR,    /* `count` items: a vector, a call's list, `[texture, coordinates]` or `.branchtargets` labels */
} OperandKind;

/* An address, `[base+offset]`, is its base (register, variable or immediate) with `is_address` and the offset added
 * into `value`. A constant element of an array, `a[3]`, is turned into that form. */
typedef struct Operand {
    OperandKind kind;
    Type type; /* what the instruction reads or writes here, which may be narrower than a register */
    bool is_written : 1, is_address : 1;
    bool is_indexed : 1;   /* a variable's `a[%r+1]`: `element` stands in place of `value` */
    bool negated : 1;      /* `!p`, or `-a` in a video instruction */
    uint8_t selector_kind; /* a video selector: 0, or 'b' or 'h' with its digits as a decimal string in `selector` */
    union {
        uint32_t index, count;
    };
    union {
        uint64_t value;
        struct {
            uint32_t reg;
            int32_t offset;
        } element;
        char selector[8];
        const struct Operand *items;
    };
} Operand;

/* Operands stand where their form lists them, so one that was left out is there as OPERAND_ABSENT. `p|q` is two.
 * A call has three: the vector of results, the callee (a function or a register), the vector of arguments. A `.param`
 * variable in those lists is an OPERAND_VARIABLE. The prototype or target list of an indirect call is checked against
 * the lists and dropped. */
typedef struct Op {
    const Mnemonic *mnemonic;
    const Operand *operands;
    Span span;      /* from the guard to the semicolon */
    uint32_t guard; /* a register, or NO_INDEX */
    uint32_t loc;   /* the `.loc` in force, in Module.locs, or NO_INDEX */
    uint8_t operand_count;
    bool guard_negated;
} Op;

/* Only registers that are used, or are parameters, are listed. */
typedef struct Register {
    Span name;                 /* where the text spells it in full */
    uint32_t first_op, end_op; /* the scope that declares it */
    Type type;
    uint8_t part, part_count; /* its place in a vector or `.b128` register, whose parts are adjacent; else 0 of 1 */
} Register;

typedef enum __attribute__((packed)) Linkage {
    LINKAGE_INTERNAL,
    LINKAGE_VISIBLE,
    LINKAGE_WEAK,
    LINKAGE_COMMON,
    LINKAGE_EXTERN /* declared here, and defined nowhere in this module */
} Linkage;

/* An address in an initialiser: `size` bytes at `offset` get (address + addend) >> shift. */
typedef struct Relocation {
    uint64_t offset, addend;
    uint32_t target; /* a variable, or a function */
    bool is_function, is_generic;
    uint8_t size, shift;
} Relocation;

typedef struct Variable {
    const char *name;
    Span span;
    Space space;
    Type type;
    Linkage linkage;
    bool is_array, is_managed;
    uint8_t vector;            /* the 4 of `.v4`, or 0 */
    uint32_t function;         /* the one that declares it, or NO_INDEX at module scope */
    uint32_t first_op, end_op; /* the scope that declares it, within that function */
    uint32_t align;
    uint64_t size;        /* 0 for an array of unknown size */
    const uint8_t *bytes; /* the first `byte_count` bytes of its initial value; the rest are zeros */
    uint64_t byte_count;
    VEC(Relocation) relocations;
} Variable;

static inline uint64_t variable_element_size(const Variable *variable) {
    return (uint64_t)type_size(variable->type) * (variable->vector ? variable->vector : 1);
}

typedef VEC(Operand) Parameters;

/* A function that is declared and then defined is one Function. */
typedef struct Function {
    const char *name;
    Span span, closing_brace;
    Linkage linkage;
    bool is_kernel, has_body;
    bool is_debug;                  /* its `.target` says `debug`, so the GPU's assembler would not optimise it */
    Parameters results, parameters; /* OPERAND_VARIABLE for `.param`; a register or a vector of them for `.reg` */
    VEC(Register) registers;
    VEC(Op) ops;
    VEC(struct Label {
        Span name;
        uint32_t op;
    })
    labels;
    uint32_t first_variable, end_variable;                 /* its own variables, parameters included */
    uint32_t reqntid[3], maxntid[3], reqnctapercluster[3]; /* zeros where the directive is absent */
    uint32_t maxnreg, maxclusterrank;
    uint32_t block_memory; /* bytes of global memory for each block, from `.minperctamemory` */
    bool explicit_cluster, blocks_are_clusters;
} Function;

typedef struct SourceLoc {
    uint32_t file, line, column; /* `file` is the number in `.file` */
    uint32_t inlined_at;         /* another entry of Module.locs, always an earlier one, or NO_INDEX */
} SourceLoc;

typedef struct Module {
    Arena arena; /* owns all of the module, the diagnostics too */
    Source source;
    Diags diags;              /* in the order of the text */
    unsigned version, target; /* of its last unit: 87 for PTX 8.7; 90 for sm_90 and sm_90a */
    VEC(Variable) variables;
    VEC(Function) functions;
    VEC(SourceLoc) locs;
    VEC(struct SourceFile {
        uint32_t number;
        const char *path;
    })
    files;
} Module;

/* Parses and checks a text. NULL means that the host ran out of memory; otherwise see diags.error_count. */
Module *module_read(const char *name, const char *text, size_t size);
void module_free(Module *module);

typedef bool NameTest(const char *name);

/* Reports each name that a kernel can reach and that nothing defines, but for the functions that are provided. */
void module_find_undefined(const Module *module, NameTest *is_provided, Diags *diags);

/* NULL if the `.loc` names no line, or a file that was not declared. */
static inline const char *module_loc_file(const Module *module, const SourceLoc *loc) {
    VEC_EACH (file, module->files)
        if (file->number == loc->file && loc->line)
            return file->path;
    return NULL;
}
