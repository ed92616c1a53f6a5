/* match.h: fits the words of a mnemonic to a form, by the rule of tools/gen/pattern.py: each word goes to the first
 * free slot that takes it, and types and state spaces keep their order. */
#pragma once

#include "vm/isa/forms.h"

#include <stddef.h>

enum { MAX_WORDS = 24, UNKNOWN_WORD = FORM_WORD_COUNT };

/* A mnemonic cut at its dots. */
typedef struct Words {
    Opcode opcode; /* OPCODE_COUNT if there is no such opcode */
    uint32_t opcode_length, count;
    bool is_too_long;
    struct Word {
        uint16_t number;
        uint32_t start, length; /* in the text, after the dot */
    } items[MAX_WORDS];
} Words;

typedef struct Match {
    const FormChoice *chosen[FORM_MAX_SLOTS];
    uint32_t unplaced; /* a bit for each word that has no slot */
    uint32_t missing;  /* a bit for each slot that still needs a word */
} Match;

Words words_split(const char *mnemonic);
bool words_include(const Words *words, unsigned number);

Match form_match(const Form *form, const Words *words);
Mods match_mods(const Match *match);

static inline bool match_is_whole(const Match *match) {
    return !match->unplaced && !match->missing;
}

#define EACH_FORM(form, opcode)                                                                            \
    for (const Form *form = FORMS + OPCODES[opcode].first_form, *end_ = form + OPCODES[opcode].form_count; \
         form < end_; form++)
