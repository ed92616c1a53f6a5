#include "vm/module/join.h"

#include <stdlib.h>
#include <string.h>

/* How well an entry holds its name against another's, weakest first. */
typedef enum Claim { CLAIM_NONE, CLAIM_PRIVATE, CLAIM_WEAK, CLAIM_COMMON, CLAIM_FIRM } Claim;

/* A function, or a variable of module scope. */
typedef struct Entry {
    const char *name;
    Span span;
    Claim claim;
    uint32_t layer, order;
    uint32_t index;
    Function *function;
    Variable *variable;
} Entry;

typedef struct Joiner {
    Checker *checker;
    VEC(Entry) entries;
    uint32_t *meaning[2]; /* for each variable, and each function: one that it stands for, or itself */
} Joiner;

static Claim claim_of(Linkage linkage) {
    static const Claim CLAIMS[] = {[LINKAGE_INTERNAL] = CLAIM_PRIVATE,
                                   [LINKAGE_VISIBLE] = CLAIM_FIRM,
                                   [LINKAGE_WEAK] = CLAIM_WEAK,
                                   [LINKAGE_COMMON] = CLAIM_COMMON,
                                   [LINKAGE_EXTERN] = CLAIM_NONE};
    return CLAIMS[linkage];
}

static void list_unit(Joiner *joiner, const UnitStart *start, uint32_t layer) {
    const Module *module = joiner->checker->module;
    Arena *scratch = joiner->checker->scratch;
    for (uint32_t i = start[0].function; i < start[1].function; i++) {
        Function *function = &module->functions.items[i];
        uint32_t alias_of = joiner->checker->function_info.items[i].alias_of;
        joiner->meaning[true][i] = alias_of == NO_INDEX ? i : alias_of;
        Claim claim = alias_of == NO_INDEX ? claim_of(function->linkage) : CLAIM_WEAK;
        VEC_PUSH(scratch, joiner->entries,
                 (Entry){function->name, function->span, claim, layer, joiner->entries.count, i, .function = function});
    }
    for (uint32_t i = start[0].variable; i < start[1].variable; i++) {
        Variable *variable = &module->variables.items[i];
        joiner->meaning[false][i] = i;
        if (variable->function == NO_INDEX)
            VEC_PUSH(scratch, joiner->entries,
                     (Entry){variable->name, variable->span, claim_of(variable->linkage), layer, joiner->entries.count,
                             i, .variable = variable});
    }
}

static int compare_entries(const void *left, const void *right) {
    const Entry *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static uint64_t parameter_size(const Module *module, const Function *function, const Operand *parameter) {
    if (parameter->kind == OPERAND_VARIABLE)
        return module->variables.items[parameter->index].size;
    const Register *reg =
        &function->registers.items[parameter->kind == OPERAND_VECTOR ? parameter->items[0].index : parameter->index];
    return (uint64_t)type_size(reg->type) * reg->part_count;
}

static bool lists_match(const Module *module, const Function *a, Parameters x, const Function *b, Parameters y) {
    for (uint32_t i = 0; i < x.count && i < y.count; i++) {
        if (x.items[i].kind != y.items[i].kind ||
            parameter_size(module, a, &x.items[i]) != parameter_size(module, b, &y.items[i]))
            return false;
        if (a->is_kernel &&
            module->variables.items[x.items[i].index].align != module->variables.items[y.items[i].index].align)
            return false;
    }
    return x.count == y.count;
}

/* Why `entry` cannot stand for `winner`, as the middle of a sentence; or NULL. */
static const char *objection_to(const Module *module, const Entry *entry, const Entry *winner) {
    const Function *a = entry->function, *b = winner->function;
    if (!a != !b || (a && a->is_kernel != b->is_kernel))
        return "is another kind of thing";
    if (a)
        return lists_match(module, a, a->parameters, b, b->parameters) &&
                       lists_match(module, a, a->results, b, b->results)
                   ? NULL
                   : "has other parameters";
    if (entry->variable->space != winner->variable->space)
        return "is in another state space";
    bool may_be_smaller = entry->claim == CLAIM_COMMON || entry->claim == CLAIM_NONE;
    uint64_t size = entry->variable->size, room = winner->variable->size;
    return size == room || (may_be_smaller && size < room) ? NULL : "has another size";
}

/* The later of the two gets the blame. */
static void report(Joiner *joiner, const Entry *a, const Entry *b, const char *objection) {
    const Entry *first = a->order < b->order ? a : b, *second = first == a ? b : a;
    if (objection)
        ERROR(joiner->checker, second->span, "%s %s than %s", a->name, objection,
              first->layer < second->layer ? "the program's own" : "in an earlier file");
    else
        ERROR(joiner->checker, second->span, "multiple definition of %s", a->name);
    NOTE(joiner->checker, first->span, "the first %s is here", a->name);
}

static void give_way(Joiner *joiner, Entry *entry, const Entry *winner) {
    const char *objection = objection_to(joiner->checker->module, entry, winner);
    if (objection) {
        report(joiner, entry, winner, objection);
        return;
    }
    joiner->meaning[entry->function != NULL][entry->index] = winner->index;
    if (entry->function) {
        entry->function->linkage = LINKAGE_EXTERN;
        entry->function->has_body = false;
        entry->function->ops.count = 0;
    } else {
        if (winner->variable->align < entry->variable->align)
            winner->variable->align = entry->variable->align;
        entry->variable->linkage = LINKAGE_EXTERN;
        entry->variable->relocations.count = 0;
    }
    entry->name = NULL;
}

static bool beats(const Entry *entry, const Entry *best) {
    if (entry->claim == CLAIM_COMMON && best->claim == CLAIM_COMMON)
        return entry->variable->size > best->variable->size;
    return entry->claim > best->claim;
}

/* Settles one name among the units of one layer. Those that give way lose their `name`. */
static void settle_layer(Joiner *joiner, Entry *first, Entry *end) {
    const Entry *best = NULL;
    for (const Entry *entry = first; entry < end; entry++)
        if (entry->claim != CLAIM_PRIVATE && (!best || beats(entry, best)))
            best = entry;
    if (!best || best->claim == CLAIM_NONE)
        return;
    for (Entry *entry = first; entry < end; entry++) {
        if (entry != best && entry->claim == CLAIM_FIRM)
            report(joiner, entry, best, NULL);
        else if (entry != best && entry->claim != CLAIM_PRIVATE)
            give_way(joiner, entry, best);
    }
}

static bool is_kernel(const Entry *entry) {
    return entry->function && entry->function->is_kernel;
}

/* The definition of the same kind that is left among those before `end`; a public one, if there is one. */
static Entry *find_earlier(Entry *first, const Entry *end, const Entry *like) {
    Entry *best = NULL;
    for (Entry *entry = first; entry < end; entry++)
        if (entry->name && entry->claim != CLAIM_NONE && !entry->function == !like->function &&
            is_kernel(entry) == is_kernel(like) && (!best || entry->claim > best->claim))
            best = entry;
    return best;
}

/* A later layer's kernels win, its variables are the program's, and its functions are its own if it defines them. */
static void settle_stand_ins(Joiner *joiner, Entry *first, Entry *layer, const Entry *end) {
    for (Entry *entry = layer; entry < end; entry++) {
        Entry *earlier = entry->name ? find_earlier(first, layer, entry) : NULL;
        if (earlier && (entry->variable || entry->claim == CLAIM_NONE))
            give_way(joiner, entry, earlier);
        else if (earlier && is_kernel(entry))
            give_way(joiner, earlier, entry);
    }
}

static void settle_name(Joiner *joiner, Entry *first, const Entry *end) {
    for (Entry *layer = first, *next = first; layer < end; layer = next) {
        while (next < end && next->layer == layer->layer)
            next++;
        settle_layer(joiner, layer, next);
        settle_stand_ins(joiner, first, layer, next);
    }
}

static void redirect(void *context, bool is_function, uint32_t *index, Span place) {
    (void)place;
    const Joiner *joiner = context;
    const uint32_t *meaning = joiner->meaning[is_function];
    /* Aliases of weak functions can form a ring, in which none has a body. */
    for (uint32_t steps = 2 * joiner->checker->module->source.units.count; steps && meaning[*index] != *index; steps--)
        *index = meaning[*index];
}

void units_join(Checker *checker, const UnitStart *starts) {
    Module *module = checker->module;
    Joiner joiner = {checker, .meaning = {ARENA_NEW(checker->scratch, uint32_t, module->variables.count),
                                          ARENA_NEW(checker->scratch, uint32_t, module->functions.count)}};
    for (uint32_t i = 0; i < module->source.units.count; i++)
        list_unit(&joiner, &starts[i], module->source.units.items[i].layer);
    if (!joiner.entries.count)
        return;
    Entry *entries = joiner.entries.items, *end = entries + joiner.entries.count;
    qsort(entries, joiner.entries.count, sizeof *entries, compare_entries);
    for (Entry *first = entries, *next = first; first < end; first = next) {
        while (next < end && strcmp(next->name, first->name) == 0)
            next++;
        settle_name(&joiner, first, next);
    }
    VEC_EACH (function, module->functions)
        function_visit_uses(function, redirect, &joiner);
    VEC_EACH (variable, module->variables)
        variable_visit_uses(variable, redirect, &joiner);
}
