#include "grammar/support/suggest.h"

#include <string.h>

enum { LONGEST_WORD = 128, EDIT_COST = 4, CASE_COST = 1 };

static unsigned smaller(unsigned a, unsigned b) {
    return a < b ? a : b;
}

static char lower_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

static unsigned replacement_cost(char a, char b) {
    if (a == b)
        return 0;
    return lower_case(a) == lower_case(b) ? CASE_COST : EDIT_COST;
}

/* Edits are insertions, deletions, replacements and swaps of neighbours. */
static unsigned edit_cost(const char *a, unsigned a_length, const char *b, unsigned b_length) {
    unsigned rows[3][LONGEST_WORD + 1];
    for (unsigned j = 0; j <= b_length; j++)
        rows[0][j] = j * EDIT_COST;
    for (unsigned i = 1; i <= a_length; i++) {
        unsigned *row = rows[i % 3];
        const unsigned *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i * EDIT_COST;
        for (unsigned j = 1; j <= b_length; j++) {
            unsigned replaced = above[j - 1] + replacement_cost(a[i - 1], b[j - 1]);
            row[j] = smaller(replaced, smaller(above[j], row[j - 1]) + EDIT_COST);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + EDIT_COST);
        }
    }
    return rows[a_length % 3][b_length];
}

Suggestion suggestion_for(const char *wrong) {
    size_t length = strlen(wrong);
    unsigned edits = length < 6 ? 1 : length < 12 ? 2 : 3;
    return (Suggestion){.wrong = wrong, .cost = edits * EDIT_COST + 1};
}

Suggestion suggestion_for_slip(const char *wrong) {
    return (Suggestion){.wrong = wrong, .cost = EDIT_COST + 1};
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    unsigned wrong_length = (unsigned)strnlen(suggestion->wrong, LONGEST_WORD + 1);
    unsigned length = (unsigned)strnlen(candidate, LONGEST_WORD + 1);
    unsigned difference = length > wrong_length ? length - wrong_length : wrong_length - length;
    if (wrong_length > LONGEST_WORD || length > LONGEST_WORD || difference * EDIT_COST >= suggestion->cost)
        return;
    unsigned cost = edit_cost(suggestion->wrong, wrong_length, candidate, length);
    if (cost > 0 && cost < suggestion->cost && cost < wrong_length * EDIT_COST + (length > wrong_length)) {
        suggestion->best = candidate;
        suggestion->cost = cost;
    }
}

void suggestion_translate(Suggestion *suggestion, const Synonym *synonyms, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(suggestion->wrong, synonyms[i].foreign) == 0) {
            suggestion->best = synonyms[i].ours;
            suggestion->cost = 0;
        }
    }
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion, const char *prefix) {
    return suggestion->best ? arena_format(arena, "; did you mean %s%s?", prefix, suggestion->best) : "";
}
