#include "vm/isa/match.h"

#include <string.h>

typedef const char *TextOf(unsigned number);

static const char *opcode_text(unsigned number) {
    return opcode_name((Opcode)number);
}

/* Among `count` texts in alphabetical order; `count` if it is not there. */
static unsigned find(TextOf *text_of, unsigned count, const char *text, size_t length) {
    unsigned low = 0, high = count;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        const char *candidate = text_of(middle);
        int order = strncmp(candidate, text, length);
        if (order == 0 && candidate[length] == '\0')
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return count;
}

Words words_split(const char *mnemonic) {
    uint32_t at = (uint32_t)strcspn(mnemonic, ".");
    Words words = {.opcode = (Opcode)find(opcode_text, OPCODE_COUNT, mnemonic, at), .opcode_length = at};
    while (mnemonic[at] && words.count < MAX_WORDS) {
        uint32_t start = at + 1, length = (uint32_t)strcspn(mnemonic + start, ".");
        uint16_t number = (uint16_t)find(word_text, FORM_WORD_COUNT, mnemonic + start, length);
        words.items[words.count++] = (struct Word){number, start, length};
        at = start + length;
    }
    words.is_too_long = mnemonic[at] != '\0';
    return words;
}

bool words_include(const Words *words, unsigned number) {
    for (uint32_t i = 0; i < words->count; i++) {
        if (words->items[i].number == number)
            return true;
    }
    return false;
}

static bool place_word(const Form *form, Match *match, unsigned word) {
    uint32_t waiting = 0; /* a bit for each sequence in which an earlier slot is still empty */
    for (unsigned i = 0; i < form->slot_count; i++) {
        const FormSlot *slot = &form_slots(form)[i];
        if (match->chosen[i] || waiting >> slot->sequence & 1)
            continue;
        for (unsigned j = 0; j < slot->choice_count; j++) {
            if (slot_choices(slot)[j].word == word) {
                match->chosen[i] = &slot_choices(slot)[j];
                return true;
            }
        }
        if (slot->sequence != FIELD_NONE && !slot->is_optional)
            waiting |= 1U << slot->sequence;
    }
    return form->is_open;
}

Match form_match(const Form *form, const Words *words) {
    Match match = {0};
    for (uint32_t i = 0; i < words->count; i++)
        match.unplaced |= (uint32_t)!place_word(form, &match, words->items[i].number) << i;
    const FormSlot *slots = form_slots(form);
    for (unsigned i = 0; i < form->slot_count; i++) {
        bool follows = i > 0 && slots[i].is_tied && match.chosen[i - 1];
        bool leads = i + 1 < form->slot_count && slots[i + 1].is_tied && match.chosen[i + 1];
        match.missing |= (uint32_t)(!match.chosen[i] && (follows || leads || !slots[i].is_optional)) << i;
    }
    return match;
}

Mods match_mods(const Match *match) {
    Mods mods = {0};
    /* Backwards, so that the first of two words for one field stays. */
    for (unsigned i = FORM_MAX_SLOTS; i-- > 0;) {
        const FormChoice *choice = match->chosen[i];
        switch (choice ? choice->field : FIELD_NONE) {
        case FIELD_NONE: break;
        case FIELD_TYPE:
            memmove(mods.types + 1, mods.types, sizeof mods.types - sizeof *mods.types);
            mods.types[0] = (Type)choice->value;
            break;
        case FIELD_FLAG: mods.flags |= 1U << choice->value; break;
        case FIELD_ROUND: mods.round = (Round)choice->value; break;
        case FIELD_COMPARE: mods.compare = (Compare)choice->value; break;
        case FIELD_COMBINE: mods.combine = (Combine)choice->value; break;
        case FIELD_MODE: mods.mode = (Mode)choice->value; break;
        case FIELD_SPACE: mods.space = (Space)choice->value; break;
        case FIELD_VECTOR: mods.vector = choice->value; break;
        case FIELD_ORDER: mods.order = (Order)choice->value; break;
        case FIELD_SCOPE: mods.scope = (Scope)choice->value; break;
        }
    }
    return mods;
}
