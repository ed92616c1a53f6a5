/* header.c: `.version`, `.target` and `.address_size`, which open a module in that order. */
#include "grammar/support/suggest.h"
#include "vm/module/checker.h"

#include <string.h>

/* The last minor number of each major version. */
static const uint8_t LAST_MINOR[] = {[1] = 5, [2] = 3, [3] = 2, [4] = 3, [5] = 1, [6] = 5, [7] = 8, [8] = 8, [9] = 5};
enum { LAST_MAJOR = COUNT_OF(LAST_MINOR) - 1 };

static const struct Target {
    char name[8];
    Gate gate; /* the first version that has it, and its number */
} TARGETS[] = {
    {"sm_90", {78, 90}},    {"sm_90a", {80, 90}},   {"sm_80", {70, 80}},    {"sm_86", {71, 86}},
    {"sm_87", {74, 87}},    {"sm_88", {73, 88}},    {"sm_89", {78, 89}},    {"sm_70", {51, 70}},
    {"sm_72", {61, 72}},    {"sm_75", {63, 75}},    {"sm_60", {50, 60}},    {"sm_61", {50, 61}},
    {"sm_62", {50, 62}},    {"sm_50", {40, 50}},    {"sm_52", {41, 52}},    {"sm_53", {42, 53}},
    {"sm_30", {30, 30}},    {"sm_32", {40, 32}},    {"sm_35", {31, 35}},    {"sm_37", {41, 37}},
    {"sm_20", {20, 20}},    {"sm_21", {20, 21}},    {"sm_10", {10, 10}},    {"sm_11", {10, 11}},
    {"sm_12", {12, 12}},    {"sm_13", {12, 13}},    {"sm_100", {86, 100}},  {"sm_100a", {86, 100}},
    {"sm_100f", {88, 100}}, {"sm_101", {86, 101}},  {"sm_101a", {86, 101}}, {"sm_101f", {88, 101}},
    {"sm_103", {88, 103}},  {"sm_103a", {88, 103}}, {"sm_103f", {88, 103}}, {"sm_107", {94, 107}},
    {"sm_107a", {94, 107}}, {"sm_107f", {94, 107}}, {"sm_110", {90, 110}},  {"sm_110a", {90, 110}},
    {"sm_110f", {90, 110}}, {"sm_120", {87, 120}},  {"sm_120a", {87, 120}}, {"sm_120f", {88, 120}},
    {"sm_121", {88, 121}},  {"sm_121a", {88, 121}}, {"sm_121f", {88, 121}},
};

static const char TARGET_OPTIONS[][20] = {"debug", "texmode_unified", "texmode_independent", "map_f64_to_f32"};

bool header_allows(Checker *checker, Gate least, Span span, const char *feature) {
    Gate level = checker->level;
    if (level.target < least.target)
        ERROR(checker, span, "%s needs .target sm_%u or later, but this module is for %s", feature, least.target,
              checker->target_name);
    else if (level.version < least.version)
        ERROR(checker, span, "%s needs .version %u.%u or later, but this module is %u.%u", feature, least.version / 10,
              least.version % 10, level.version / 10, level.version % 10);
    return level.target >= least.target && level.version >= least.version;
}

static void read_version(Checker *checker, const Node *node) {
    const char *text = checker->module->source.text + node->span.offset;
    unsigned major = (unsigned)(text[0] - '0'), minor = node->span.length == 3 ? (unsigned)(text[2] - '0') : 10;
    if (text[1] != '.' || major < 1 || major > LAST_MAJOR || minor > LAST_MINOR[major]) {
        ERROR(checker, node->span, "unknown .version %.*s; the newest is %u.%u", NODE_TEXT(checker, node), LAST_MAJOR,
              LAST_MINOR[LAST_MAJOR]);
        return;
    }
    checker->module->version = checker->level.version = (uint8_t)(major * 10 + minor);
}

static const struct Target *find_target(const char *name) {
    bool is_virtual = strncmp(name, "compute_", strlen("compute_")) == 0;
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++) {
        if (is_virtual ? strcmp(name + strlen("compute"), TARGETS[i].name + strlen("sm")) == 0
                       : strcmp(name, TARGETS[i].name) == 0)
            return &TARGETS[i];
    }
    return NULL;
}

static void read_target_word(Checker *checker, const Node *word, bool is_first) {
    const char *name = word->name->text;
    const struct Target *target = find_target(name);
    if (target) {
        if (!header_allows(checker, (Gate){target->gate.version, 0}, word->span, name))
            checker->level.version = UINT8_MAX;
        checker->module->target = checker->level.target = target->gate.target;
        checker->target_name = name;
        checker->is_debug = false;
        checker->target_suffix = name[strlen(name) - 1] > '9' ? name[strlen(name) - 1] : '\0';
        return;
    }
    checker->is_debug |= strcmp(name, "debug") == 0;
    Suggestion suggestion = suggestion_for(name);
    for (size_t i = 0; i < COUNT_OF(TARGET_OPTIONS); i++) {
        if (strcmp(name, TARGET_OPTIONS[i]) != 0)
            suggestion_offer(&suggestion, TARGET_OPTIONS[i]);
        else if (!is_first || checker->target_name)
            return;
    }
    for (size_t i = 0; i < COUNT_OF(TARGETS); i++)
        suggestion_offer(&suggestion, TARGETS[i].name);
    ERROR(checker, word->span, "unknown target %s%s", name,
          suggestion.best ? suggestion_text(checker->scratch, &suggestion, "") : "; expected one such as sm_90");
}

static void read_address_size(Checker *checker, const Node *node) {
    if (checker->stage != EXPECT_ADDRESS_SIZE)
        ERROR(checker, node->span, ".address_size must come once, straight after .target");
    else if (node->value == 32)
        ERROR(checker, node->span, "32-bit modules are not supported: use .address_size 64 in place of 32");
    else if (node->value != 64)
        ERROR(checker, node->span, ".address_size must be 64, not %llu", (unsigned long long)node->value);
    else
        header_allows(checker, (Gate){23, 0}, node->span, ".address_size");
}

/* Moves on to `stage`, and reports the first directive that this passes over. */
static void skip_to(Checker *checker, unsigned stage, Span span) {
    bool is_explained = checker->module->diags.error_count > 0;
    if (checker->stage >= stage)
        return;
    if (checker->stage == EXPECT_VERSION && !is_explained)
        ERROR(checker, span, "a module must start with .version, such as .version 8.0");
    else if (checker->stage == EXPECT_TARGET && !is_explained)
        ERROR(checker, span, "expected .target after .version, such as .target sm_90");
    checker->stage = stage;
}

bool header_read(Checker *checker, const Node *item) {
    switch (item->kind) {
    case NODE_VERSION:
        if (checker->stage != EXPECT_VERSION)
            ERROR(checker, item->span, ".version must come once, at the start of the module");
        read_version(checker, item);
        if (checker->stage == EXPECT_VERSION)
            checker->stage = EXPECT_TARGET;
        return true;
    case NODE_TARGET:
        skip_to(checker, EXPECT_TARGET, item->span);
        if (checker->stage == PAST_HEADER)
            ERROR(checker, item->span, ".target must come straight after .version");
        else
            checker->stage = EXPECT_ADDRESS_SIZE;
        EACH_CHILD (word, item)
            read_target_word(checker, word, word == item + 1);
        return true;
    case NODE_ADDRESS_SIZE:
        skip_to(checker, EXPECT_ADDRESS_SIZE, item->span);
        read_address_size(checker, item);
        checker->stage = PAST_HEADER;
        return true;
    case NODE_BROKEN: return false;
    default: skip_to(checker, PAST_HEADER, item->span); return false;
    }
}

void header_finish(Checker *checker, const Unit *unit) {
    skip_to(checker, PAST_HEADER, (Span){unit->span.offset, 0});
}
