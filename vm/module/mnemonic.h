/* mnemonic.h: finds the form of an instruction. Each spelling is matched once, and remembered with its name. */
#pragma once

#include "vm/isa/match.h"
#include "vm/module/scope.h"

/* A form as one spelling uses it, with what its modifiers settle about its operands. */
typedef struct Spelling {
    struct Spelling *next; /* the same text with another number of operands */
    const Mnemonic *mnemonic;
    uint8_t least_operands, most_operands;
    uint16_t required, excluded; /* a bit for each operand */
    bool is_too_wide;            /* moves a vector that only newer GPUs have */
    Type types[FORM_MAX_OPERANDS];
} Spelling;

/* Reports and returns NULL if no form that the module may use has this spelling and number of operands. */
const Spelling *mnemonic_match(Checker *checker, const Node *instruction, uint32_t operand_count);

/* Explains why no form has this spelling. */
void mismatch_report(Checker *checker, const Node *instruction, const Words *words);
/* Where a stretch of the mnemonic's text stands. */
Span mnemonic_span(const Checker *checker, const Node *instruction, uint32_t start, uint32_t length);
