#include "vm/module/mnemonic.h"

#include <string.h>

enum { LARGEST_VECTOR_BITS = 128 };

Span mnemonic_span(const Checker *checker, const Node *instruction, uint32_t start, uint32_t length) {
    uint32_t offset = (uint32_t)instruction->value;
    const char *written = checker->module->source.text + offset;
    if (strncmp(written, instruction->name->text, start + length) == 0)
        return (Span){offset + start, length};
    return (Span){offset, (uint32_t)strcspn(instruction->name->text, ".")}; /* its modifiers stand apart */
}

static Spelling apply_conditions(const Form *form, const Words *words) {
    Spelling spelling = {.least_operands = form->least_operands, .most_operands = form->most_operands};
    for (unsigned i = 0; i < form->operand_count; i++) {
        const FormOperand *operand = &form_operands(form)[i];
        if (!(operand->flags & TAKES_OPTIONAL)) {
            spelling.required |= 1U << i;
        } else if (operand->flags & TAKES_CONDITION && words_include(words, operand->condition)) {
            spelling.required |= 1U << i;
            spelling.least_operands++;
        } else if (operand->flags & TAKES_CONDITION) {
            spelling.excluded |= 1U << i;
            spelling.most_operands--;
        }
    }
    return spelling;
}

static bool takes_count(const Spelling *spelling, uint32_t count) {
    return count >= spelling->least_operands && count <= spelling->most_operands;
}

static Gate gate_of(const Form *form, const Match *match) {
    Gate least = form->least;
    for (unsigned i = 0; i < form->slot_count; i++) {
        Gate gate = match->chosen[i] ? match->chosen[i]->least : least;
        least.version = gate.version > least.version ? gate.version : least.version;
        least.target = gate.target > least.target ? gate.target : least.target;
    }
    return least;
}

static bool check_gates(Checker *checker, const Form *form, const Match *match, Span span, const char *text) {
    Gate level = checker->level, until = form->until;
    if (!header_allows(checker, gate_of(form, match), span, text))
        return false;
    if (level.target == UINT8_MAX)
        return true;
    if (until.target && level.target >= until.target && level.version >= until.version) {
        ERROR(checker, span, "%s was withdrawn for sm_%u and later in PTX %u.%u; use %s.sync, with a member mask", text,
              until.target, until.version / 10, until.version % 10, opcode_name(form->opcode));
        return false;
    }
    bool is_same_family = form->least.target > 90 || level.target == form->least.target;
    if (form->needs_exact_target && !(checker->target_suffix && is_same_family)) {
        ERROR(checker, span, "%s needs .target sm_%ua, but this module is for %s", text, form->least.target,
              checker->target_name);
        return false;
    }
    return true;
}

/* The limits on vectors and cache hints, which cut across forms. */
static bool check_access(Checker *checker, Spelling *spelling, const Mnemonic *mnemonic, Span span) {
    Mods mods = mnemonic->mods;
    Action action = mnemonic->form->action;
    const char *text = mnemonic->text;
    bool is_plain = action == ACTION_LOAD || action == ACTION_STORE;
    bool is_global = mods.space == SPACE_GLOBAL || mods.space == SPACE_GENERIC;
    if (!is_plain && action != ACTION_ATOM && action != ACTION_RED && action != ACTION_MOVE)
        return true;
    if (!is_global && (strstr(text, ".L1::") || strstr(text, ".L2::"))) {
        ERROR(checker, span, "%s has a cache hint, which is only for .global and not .%s", text,
              space_name(mods.space));
        return false;
    }
    unsigned bits = mods.vector * type_bits(mods.types[0]);
    if (is_plain && is_global && bits == 2 * LARGEST_VECTOR_BITS && mods.types[0] != TYPE_B128) {
        spelling->is_too_wide = true;
        return header_allows(checker, (Gate){88, 100}, span, text);
    }
    if (bits > LARGEST_VECTOR_BITS || (is_plain && mods.vector == 8)) {
        ERROR(checker, span, "%s is too long a vector: the most is 4 elements and %d bits", text, LARGEST_VECTOR_BITS);
        return false;
    }
    return true;
}

static const Spelling *remember(Checker *checker, const Node *instruction, const Form *form, const Match *match,
                                Spelling spelling) {
    Name *name = instruction->name;
    Span span = mnemonic_span(checker, instruction, 0, name->length);
    Mnemonic mnemonic = {name->text, form, match_mods(match)};
    if (!check_gates(checker, form, match, span, name->text) || !check_access(checker, &spelling, &mnemonic, span))
        return NULL;
    if (!form->is_implemented)
        WARNING(checker, span, "%s is not implemented; a launch that reaches it will fail", name->text);
    for (unsigned i = 0; i < form->operand_count; i++)
        spelling.types[i] = form_operand_type(&form_operands(form)[i], mnemonic.mods);
    mnemonic.text = arena_string(checker->arena, name->text, name->length);
    spelling.mnemonic = arena_copy(checker->arena, &mnemonic, sizeof mnemonic);
    spelling.next = name->binding->spellings;
    return name->binding->spellings = arena_copy(checker->scratch, &spelling, sizeof spelling);
}

static void report_count(Checker *checker, const Node *instruction, const Form *form, Spelling spelling,
                         uint32_t count) {
    const char *text = instruction->name->text;
    Span span = mnemonic_span(checker, instruction, 0, instruction->name->length);
    unsigned least = spelling.least_operands, most = spelling.most_operands;
    if (least == most)
        ERROR(checker, span, "%s takes %u operand%s, not %u", text, least, plural(least), count);
    else
        ERROR(checker, span, "%s takes %u to %u operands, not %u", text, least, most, count);
    const char *operands = strchr(form_syntax(form), ' ');
    if (operands)
        NOTE(checker, span, "its operands are%s", operands);
}

static const Spelling *match_anew(Checker *checker, const Node *instruction, uint32_t operand_count) {
    Words words = words_split(instruction->name->text);
    const Form *spelt_alike = NULL;
    if (words.opcode != OPCODE_COUNT && !words.is_too_long) {
        EACH_FORM (form, words.opcode) {
            Match match = form_match(form, &words);
            if (!match_is_whole(&match))
                continue;
            Spelling spelling = apply_conditions(form, &words);
            if (takes_count(&spelling, operand_count))
                return remember(checker, instruction, form, &match, spelling);
            spelt_alike = spelt_alike ? spelt_alike : form;
        }
    }
    if (spelt_alike)
        report_count(checker, instruction, spelt_alike, apply_conditions(spelt_alike, &words), operand_count);
    else
        mismatch_report(checker, instruction, &words);
    return NULL;
}

const Spelling *mnemonic_match(Checker *checker, const Node *instruction, uint32_t operand_count) {
    const Spelling *spelling = binding_of(checker, instruction->name)->spellings;
    while (spelling && !takes_count(spelling, operand_count))
        spelling = spelling->next;
    return spelling ? spelling : match_anew(checker, instruction, operand_count);
}

bool mnemonic_has(const Mnemonic *mnemonic, const char *word) {
    size_t length = strlen(word);
    for (const char *dot = strchr(mnemonic->text, '.'); dot; dot = strchr(dot + 1, '.'))
        if (strncmp(dot + 1, word, length) == 0 && (dot[length + 1] == '.' || dot[length + 1] == '\0'))
            return true;
    return false;
}
