/* forms.h: every instruction form, as generated from the table in vm/isa/forms/ (tools/gen/table.py has its syntax).
 * - Opcodes and words are numbered in alphabetical order, and an opcode's forms are adjacent.
 * - A spelling and a number of operands match at most one form.
 * - The tables hold numbers in place of pointers, so loading them costs nothing; use the functions below. */
#pragma once

#include "vm/isa/form_names.h"
#include "vm/isa/mods.h"

enum { FORM_MAX_OPERANDS = 12 };

/* A PTX version times ten, and a target: {78, 90}. */
typedef struct Gate {
    uint8_t version, target;
} Gate;

/* The field of Mods that a word sets. */
typedef enum __attribute__((packed)) Field {
    FIELD_NONE,
    FIELD_TYPE,
    FIELD_FLAG,
    FIELD_ROUND,
    FIELD_COMPARE,
    FIELD_COMBINE,
    FIELD_MODE,
    FIELD_SPACE,
    FIELD_VECTOR,
    FIELD_ORDER,
    FIELD_SCOPE,
} Field;

typedef struct FormChoice {
    uint16_t word;
    Field field;
    uint8_t value; /* for a flag, the number of its bit */
    Gate least;
} FormChoice;

/* A place for one modifier. */
typedef struct FormSlot {
    uint16_t first_choice;
    uint8_t choice_count;
    Field sequence; /* FIELD_TYPE or FIELD_SPACE if it keeps its order among others of that kind */
    bool is_optional;
    bool is_tied; /* filled exactly when the slot before it is */
} FormSlot;

typedef enum __attribute__((packed)) Role {
    ROLE_FIXED, /* a value of `type` */
    ROLE_TYPED, /* a value of Mods.types[type_index] */
    ROLE_WIDE,  /* a value twice as wide as Mods.types[0] */
    ROLE_ADDRESS,
    ROLE_LABEL,
    ROLE_TARGETS,
    ROLE_ANY,
    ROLE_TENSOR,
    ROLE_OFFSETS,
    ROLE_EXTENT,
    ROLE_TEXTURE,
} Role;

/* The marks and flags of an operand in the table. */
typedef enum Takes {
    TAKES_WRITTEN = 1 << 0,
    TAKES_OPTIONAL = 1 << 1,
    TAKES_JOINED = 1 << 2,
    TAKES_NOT = 1 << 3,
    TAKES_MINUS = 1 << 4,
    TAKES_WIDER = 1 << 5,
    TAKES_SPECIAL = 1 << 6,
    TAKES_SYMBOL = 1 << 7,
    TAKES_IMM = 1 << 8,
    TAKES_REG = 1 << 9,
    TAKES_SINK = 1 << 10,
    TAKES_VECTOR = 1 << 11,
    TAKES_PACK = 1 << 12,
    TAKES_PART = 1 << 13,
    TAKES_MERGE = 1 << 14,
    TAKES_HALVES = 1 << 15,
    TAKES_HALFMASK = 1 << 16,
    TAKES_BYTES = 1 << 17,
    TAKES_BYTEMASK = 1 << 18,
    TAKES_CONDITION = 1 << 19,
    TAKES_LIMITS = 1 << 20,
    TAKES_FRAGMENT = 1 << 21,
    TAKES_GLOBAL = 1 << 22,
    TAKES_SHARED = 1 << 23,
} Takes;

typedef struct FormOperand {
    uint32_t name, flags;
    Role role;
    Type type;
    uint8_t type_index;
    uint16_t condition; /* a word */
    uint32_t low, high;
} FormOperand;

typedef struct Form {
    uint16_t index;
    Opcode opcode;
    Action action;
    bool is_implemented;
    bool is_open;            /* takes any further modifiers */
    bool needs_exact_target; /* `sm_90a` and its kin */
    Gate least, until;       /* `until` is zeros for a form that was never withdrawn */
    uint8_t slot_count, operand_count;
    uint8_t least_operands, most_operands; /* as written, where `p|q` is one */
    uint16_t first_slot, first_operand;
    uint32_t syntax;
} Form;

typedef struct OpcodeInfo {
    uint32_t name, summary;
    uint16_t first_form, form_count;
} OpcodeInfo;

extern const Form FORMS[FORM_COUNT];
extern const OpcodeInfo OPCODES[OPCODE_COUNT];
extern const uint32_t FORM_WORDS[FORM_WORD_COUNT];
extern const FormSlot FORM_SLOTS[];
extern const FormChoice FORM_CHOICES[];
extern const FormOperand FORM_OPERANDS[];
extern const char FORM_TEXT[];

static inline const char *opcode_name(Opcode opcode) {
    return FORM_TEXT + OPCODES[opcode].name;
}
static inline const char *opcode_summary(Opcode opcode) {
    return FORM_TEXT + OPCODES[opcode].summary;
}
/* Without its dot. */
static inline const char *word_text(unsigned word) {
    return FORM_TEXT + FORM_WORDS[word];
}
/* For people: `min{.ftz}.f32 d, a, b`. */
static inline const char *form_syntax(const Form *form) {
    return FORM_TEXT + form->syntax;
}
static inline const FormSlot *form_slots(const Form *form) {
    return FORM_SLOTS + form->first_slot;
}
static inline const FormChoice *slot_choices(const FormSlot *slot) {
    return FORM_CHOICES + slot->first_choice;
}
static inline const FormOperand *form_operands(const Form *form) {
    return FORM_OPERANDS + form->first_operand;
}
static inline const char *form_operand_name(const FormOperand *operand) {
    return FORM_TEXT + operand->name;
}

/* TYPE_NONE for an operand that is no plain value. */
static inline Type form_operand_type(const FormOperand *operand, Mods mods) {
    _Static_assert(TYPE_U32 == TYPE_U16 + 1 && TYPE_S64 == TYPE_S32 + 1, "each integer type is followed by its double");
    switch (operand->role) {
    case ROLE_TYPED: return mods.types[operand->type_index];
    case ROLE_WIDE: return (Type)(mods.types[0] + 1);
    default: return operand->type;
    }
}
