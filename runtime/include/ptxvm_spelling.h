/* ptxvm_spelling.h: spells out the computational instruction forms, for programs that write PTX.
 *
 * A computational form's results depend only on its operands and the carry flag. A spelling is one choice of its
 * modifiers. Forms are numbered as ptxvm_form_at numbers them. */
#ifndef PTXVM_SPELLING_H
#define PTXVM_SPELLING_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ptxvm_selector {
    PTXVM_SELECT_NOTHING,
    PTXVM_SELECT_PART,      /* .b0 to .b3, .h0 or .h1 */
    PTXVM_SELECT_HALVES,    /* .hXY, with digits up to 3 */
    PTXVM_SELECT_BYTES,     /* .bXYZW, with digits up to 7 */
    PTXVM_SELECT_HALF_MASK, /* .h0, .h1 or .h10 */
    PTXVM_SELECT_BYTE_MASK  /* .b0 to .b3210, with falling digits */
} ptxvm_selector;

typedef struct ptxvm_form_operand {
    const char *name, *type; /* "a"; "f16x2" */
    uint32_t bits, elements; /* 32 and 2 for f16x2; 1 and 1 for a predicate */
    ptxvm_selector selector; /* what may follow its register */
    bool is_float, is_written, is_optional;
    bool is_joined;  /* follows `|` in place of a comma */
    bool is_literal; /* cannot be a register */
    bool may_be_wider, may_be_inverted, may_be_negated;
} ptxvm_form_operand;

typedef struct ptxvm_spelling {
    size_t size; /* sizeof(ptxvm_spelling), which the caller sets */
    char mnemonic[128];
    bool reads_carry, writes_carry;
    uint32_t operand_count;
    ptxvm_form_operand operands[12];
} ptxvm_spelling;

/* 0 for a form that is not computational, is not implemented, or does not exist. */
PTXVM_API size_t ptxvm_form_spelling_count(size_t form);
/* False if the form has no spelling of that index. */
PTXVM_API bool ptxvm_form_spell(size_t form, size_t index, ptxvm_spelling *spelling);

#ifdef __cplusplus
}
#endif
#endif
