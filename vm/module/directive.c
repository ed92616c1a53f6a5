/* directive.c: the directives between a function's parameters and its body. */
#include "grammar/support/suggest.h"
#include "vm/module/declaration.h"

#include <string.h>

typedef enum DirectiveUse { FOR_KERNELS = 1, FOR_FUNCTIONS = 2 } DirectiveUse;

#define IGNORED SIZE_MAX

static const struct Directive {
    char word[24];
    uint8_t use, most_numbers;
    Gate least;
    size_t field; /* in Function */
} DIRECTIVES[] = {
    {".maxntid", FOR_KERNELS, 3, {13, 10}, offsetof(Function, maxntid)},
    {".reqntid", FOR_KERNELS, 3, {21, 10}, offsetof(Function, reqntid)},
    {".maxnreg", FOR_KERNELS, 1, {13, 10}, offsetof(Function, maxnreg)},
    {".minnctapersm", FOR_KERNELS, 1, {20, 10}, IGNORED},
    {".maxnctapersm", FOR_KERNELS, 1, {13, 10}, IGNORED},
    {".reqnctapercluster", FOR_KERNELS, 3, {78, 90}, offsetof(Function, reqnctapercluster)},
    {".maxclusterrank", FOR_KERNELS, 1, {78, 90}, offsetof(Function, maxclusterrank)},
    {".explicitcluster", FOR_KERNELS, 0, {78, 90}, offsetof(Function, explicit_cluster)},
    {".blocksareclusters", FOR_KERNELS, 0, {90, 90}, offsetof(Function, blocks_are_clusters)},
    {".minperctamemory", FOR_KERNELS, 1, {94, 80}, offsetof(Function, block_memory)},
    {".noreturn", FOR_FUNCTIONS, 0, {64, 30}, IGNORED},
    {".abi_preserve", FOR_FUNCTIONS, 1, {90, 80}, IGNORED},
    {".abi_preserve_control", FOR_FUNCTIONS, 1, {90, 80}, IGNORED},
};

static const struct Directive *find_directive(Checker *checker, const Node *node) {
    Suggestion suggestion = suggestion_for(node->name->text);
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++) {
        if (strcmp(node->name->text, DIRECTIVES[i].word) == 0)
            return &DIRECTIVES[i];
    }
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
        suggestion_offer(&suggestion, DIRECTIVES[i].word);
    ERROR(checker, node->span, "unknown directive %s after a function's parameters%s", node->name->text,
          suggestion_text(checker->scratch, &suggestion, ""));
    return NULL;
}

static void store_directive(Function *function, const struct Directive *directive, const Node *node) {
    if (directive->field == IGNORED)
        return;
    char *field = (char *)function + directive->field;
    if (directive->most_numbers == 0)
        *(bool *)field = true;
    for (uint32_t i = 0; i < directive->most_numbers; i++)
        ((uint32_t *)field)[i] = i < node->descendants ? (uint32_t)node[i + 1].value : 1;
}

static void read_directive(Checker *checker, Function *function, const Node *node) {
    const struct Directive *directive = find_directive(checker, node);
    if (!directive || !header_allows(checker, directive->least, node->span, directive->word))
        return;
    if (directive->use != (function->is_kernel ? FOR_KERNELS : FOR_FUNCTIONS)) {
        ERROR(checker, node->span, "%s is only for %s", directive->word, function->is_kernel ? "a .func" : "an .entry");
        return;
    }
    if (node->descendants > directive->most_numbers || (node->descendants == 0 && directive->most_numbers > 0)) {
        static const char counts[][24] = {"no number", "one number", "", "one to three numbers"};
        ERROR(checker, node->span, "%s takes %s", directive->word, counts[directive->most_numbers]);
        return;
    }
    EACH_CHILD (number, node) {
        if (function->is_kernel && (number->value == 0 || number->value > INT32_MAX))
            ERROR(checker, number->span, "%s cannot be %.*s", directive->word, NODE_TEXT(checker, number));
    }
    store_directive(function, directive, node);
}

const Node *directives_read(Checker *checker, Function *function, const Prototype *prototype, const Node *node,
                            const Node *end) {
    Span last = function->span;
    for (; node < end && node->kind == NODE_QUALIFIER; node = node_after(node)) {
        read_directive(checker, function, node);
        last = node->span;
        if (prototype->results.count > 0 && strcmp(node->name->text, ".noreturn") == 0)
            ERROR(checker, last, "%s has a result, so it cannot be .noreturn", function->name);
    }
    if (function->maxntid[0] && function->reqntid[0])
        ERROR(checker, last, "%s cannot have both .maxntid and .reqntid", function->name);
    if (function->maxclusterrank && function->reqnctapercluster[0])
        ERROR(checker, last, "%s cannot have both .maxclusterrank and .reqnctapercluster", function->name);
    if (function->blocks_are_clusters && (!function->reqntid[0] || !function->reqnctapercluster[0]))
        ERROR(checker, last, "%s has .blocksareclusters, so it needs .reqntid and .reqnctapercluster", function->name);
    return node;
}
