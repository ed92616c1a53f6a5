/* suggest.h: picks the word that a misspelt one was meant to be.
 * - A candidate must be close for its length. A change of case costs less than any other edit.
 * - Of equally close candidates the first wins. */
#pragma once

#include "grammar/support/arena.h"

typedef struct Suggestion {
    const char *wrong, *best; /* `best` is NULL until a candidate is close enough */
    unsigned cost;            /* what the next candidate must beat */
} Suggestion;

Suggestion suggestion_for(const char *wrong);
/* Takes only candidates that are one slip of the hand away. */
Suggestion suggestion_for_slip(const char *wrong);
/* `candidate` must outlive the suggestion. */
void suggestion_offer(Suggestion *suggestion, const char *candidate);

/* A word from another language, and ours for it. */
typedef struct Synonym {
    char foreign[16], ours[16];
} Synonym;

/* Settles the suggestion if the wrong word is among the foreign ones. */
void suggestion_translate(Suggestion *suggestion, const Synonym *synonyms, size_t count);

/* "; did you mean PREFIXbest?", or "" if there is no suggestion. */
const char *suggestion_text(Arena *arena, const Suggestion *suggestion, const char *prefix);
