/* mismatch.c: says what is wrong with a mnemonic, by comparing it with the forms that come nearest. */
#include "grammar/support/suggest.h"
#include "vm/module/mnemonic.h"

#include <limits.h>
#include <string.h>

enum { MOST_LISTED = 20, LONGEST_HELPFUL_SYNTAX = 100 };

static void report_opcode(Checker *checker, const Node *instruction, const Words *words) {
    static const Synonym synonyms[] = {
        {"load", "ld"},    {"store", "st"},    {"jmp", "bra"},       {"jump", "bra"},     {"goto", "bra"},
        {"branch", "bra"}, {"return", "ret"},  {"cmp", "setp"},      {"mod", "rem"},      {"select", "selp"},
        {"sync", "bar"},   {"atomic", "atom"}, {"convert", "cvt"},   {"shuffle", "shfl"}, {"syncthreads", "bar.sync"},
        {"exp", "ex2"},    {"log", "lg2"},     {"popcount", "popc"}, {"lsl", "shl"},      {"lsr", "shr"},
    };
    const char *word = arena_string(checker->scratch, instruction->name->text, words->opcode_length);
    Span span = mnemonic_span(checker, instruction, 0, words->opcode_length);
    Suggestion suggestion = suggestion_for(word);
    suggestion_translate(&suggestion, synonyms, COUNT_OF(synonyms));
    for (unsigned opcode = 0; opcode < OPCODE_COUNT; opcode++)
        suggestion_offer(&suggestion, opcode_name((Opcode)opcode));
    static const char directives[][8] = {"reg", "param", "local", "shared", "global", "const", "pragma", "loc"};
    const char *hint = suggestion_text(checker->scratch, &suggestion, "");
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (strcmp(word, directives[i]) == 0)
            hint = arena_format(checker->scratch, "; did you mean .%s?", word);
    }
    if (!*hint && words->count == 0)
        hint = "; if it is a label, it needs a ':'";
    ERROR(checker, span, "unknown instruction %s%s", word, hint);
}

static bool is_type_word(const char *text, struct Word word) {
    for (unsigned type = TYPE_PRED; type < TYPE_COUNT; type++) {
        const char *name = type_name((Type)type);
        if (strncmp(name, text + word.start, word.length) == 0 && name[word.length] == '\0')
            return true;
    }
    return false;
}

/* People mean the types that they write, and forget a word sooner than they add one. */
static unsigned distance(const char *text, const Words *words, const Match *match) {
    unsigned total = 2 * (unsigned)__builtin_popcount(match->missing);
    for (uint32_t i = 0; i < words->count; i++) {
        if (match->unplaced >> i & 1)
            total += is_type_word(text, words->items[i]) ? 5 : 3;
    }
    return total;
}

/* The nearest form, and the words that would fill the first gap in it or in another that is as near. */
typedef struct Nearest {
    const Form *form;
    Match match;
    unsigned distance, wanted_count;
    uint16_t wanted[FORM_WORD_COUNT];
} Nearest;

static void add_wanted(Nearest *nearest, const FormSlot *slot) {
    for (unsigned i = 0; i < slot->choice_count; i++) {
        unsigned at = 0;
        while (at < nearest->wanted_count && nearest->wanted[at] != slot_choices(slot)[i].word)
            at++;
        nearest->wanted[at] = slot_choices(slot)[i].word;
        nearest->wanted_count += at == nearest->wanted_count;
    }
}

static Nearest find_nearest(const char *text, const Words *words) {
    Nearest nearest = {.distance = UINT_MAX};
    EACH_FORM (form, words->opcode) {
        Match match = form_match(form, words);
        unsigned total = distance(text, words, &match);
        if (total < nearest.distance)
            nearest = (Nearest){.form = form, .match = match, .distance = total};
        if (total == nearest.distance && match.missing && match.unplaced == nearest.match.unplaced)
            add_wanted(&nearest, &form_slots(form)[__builtin_ctz(match.missing)]);
    }
    return nearest;
}

static const char *list_wanted(Checker *checker, const Nearest *nearest) {
    const char *list = "";
    for (unsigned i = 0; i < nearest->wanted_count && i < MOST_LISTED; i++) {
        const char *separator = i == 0 ? "" : i + 1 < nearest->wanted_count ? ", " : " or ";
        list = arena_format(checker->scratch, "%s%s.%s", list, separator, word_text(nearest->wanted[i]));
    }
    return nearest->wanted_count > MOST_LISTED ? arena_format(checker->scratch, "%s...", list) : list;
}

/* Looks for one word to put in place of the one at `position`, such that some form matches. */
static Suggestion suggest_replacement(const char *wrong, Words words, unsigned position) {
    static const Synonym synonyms[] = {
        {"i16", "s16"}, {"i32", "s32"}, {"i64", "s64"},   {"int", "s32"},    {"gte", "ge"},
        {"lte", "le"},  {"neq", "ne"},  {"float", "f32"}, {"double", "f64"}, {"constant", "const"},
    };
    Suggestion suggestion = suggestion_for(wrong);
    suggestion_translate(&suggestion, synonyms, COUNT_OF(synonyms));
    for (unsigned word = 0; word < FORM_WORD_COUNT; word++) {
        Suggestion trial = suggestion;
        suggestion_offer(&trial, word_text(word));
        if (trial.best == suggestion.best)
            continue;
        words.items[position].number = (uint16_t)word;
        EACH_FORM (form, words.opcode) {
            Match match = form_match(form, &words);
            if (match_is_whole(&match))
                suggestion = trial;
        }
    }
    return suggestion;
}

static void report_unplaced(Checker *checker, const Node *instruction, const Words *words, const Nearest *nearest) {
    unsigned position = (unsigned)__builtin_ctz(nearest->match.unplaced);
    for (unsigned i = words->count; i-- > 0;) { /* a word that exists nowhere may have displaced others */
        if (nearest->match.unplaced >> i & 1 && words->items[i].number == UNKNOWN_WORD)
            position = i;
    }
    struct Word word = words->items[position];
    const char *text = instruction->name->text, *wrong = arena_string(checker->scratch, text + word.start, word.length);
    Suggestion suggestion = suggest_replacement(wrong, *words, position);
    const char *hint = suggestion_text(checker->scratch, &suggestion, ".");
    bool is_misspelt = word.number == UNKNOWN_WORD;
    if (nearest->wanted_count > 0 && !(is_misspelt && suggestion.best))
        hint = arena_format(checker->scratch, "; expected %s", list_wanted(checker, nearest));
    else if (!is_misspelt)
        hint = "";
    Span span = mnemonic_span(checker, instruction, word.start - 1, word.length + 1);
    if (is_misspelt)
        ERROR(checker, span, "unknown modifier .%s in %s%s", wrong, text, hint);
    else
        ERROR(checker, span, "%.*s%s does not take .%s%s", (int)word.start - 1, text, text + word.start + word.length,
              wrong, hint);
    if (!*hint && strlen(form_syntax(nearest->form)) <= LONGEST_HELPFUL_SYNTAX)
        NOTE(checker, span, "the nearest form is %s", form_syntax(nearest->form));
}

void mismatch_report(Checker *checker, const Node *instruction, const Words *words) {
    const char *text = instruction->name->text;
    Span span = mnemonic_span(checker, instruction, 0, instruction->name->length);
    if (words->opcode == OPCODE_COUNT) {
        report_opcode(checker, instruction, words);
        return;
    }
    Nearest nearest = find_nearest(text, words);
    if (words->is_too_long || !nearest.form)
        ERROR(checker, span, "%s has too many modifiers", opcode_name(words->opcode));
    else if (nearest.match.unplaced)
        report_unplaced(checker, instruction, words, &nearest);
    else
        ERROR(checker, span, "%s is incomplete: it needs %s", text, list_wanted(checker, &nearest));
}
