/* Keeps local variables in registers where nothing but plain loads and stores at fixed places can reach them, as in
 * code that was compiled without optimisation. One address that goes anywhere else leaves them all in memory. */
#include "vm/exec/access.h"
#include "vm/lower/facts.h"

/* A value that is the frame's address plus a constant. */
typedef struct Derived {
    bool is_derived;
    uint64_t offset;
} Derived;

/* How the accesses use one word of the frame. */
typedef struct Word {
    uint8_t size;    /* of those that start here */
    bool is_covered; /* by an access that starts before it */
    bool is_mixed;
    Value value;
} Word;

typedef struct Promoter {
    const Facts *facts;
    Derived *derived; /* by value */
    Word *words;
} Promoter;

static bool is_access(const Node *node) {
    return node->meaning.kind == IR_LOAD || node->meaning.kind == IR_STORE;
}

/* Whether a node only derives one address from another, which it then notes. */
static bool derives(const Promoter *promoter, const Node *node) {
    const Draft *draft = promoter->facts->draft;
    bool adds = node->meaning.kind == IR_COMPUTE && node->integer == INTEGER_ADD_64 &&
                value_info(draft, node->sources[1])->is_constant && node->sources[1] != draft->frame_base;
    if ((!adds && node->meaning.kind != IR_MOVE) || !promoter->derived[node->sources[0]].is_derived ||
        !promoter->facts->of[node->dests[0]].is_single)
        return false;
    promoter->derived[node->dests[0]] = (Derived){true, promoter->derived[node->sources[0]].offset +
                                                            (adds ? value_info(draft, node->sources[1])->constant : 0)};
    return true;
}

static uint64_t access_offset(const Promoter *promoter, const Node *node) {
    uint64_t tag = node->space == SPACE_GENERIC ? space_tag(SPACE_LOCAL) : 0;
    return promoter->derived[node->sources[ACCESS_BASE]].offset + (uint64_t)(int64_t)node->immediate - tag;
}

/* False if the access is one that might fault or go elsewhere. */
static bool note_access(const Promoter *promoter, const Node *node) {
    uint32_t count = node->meaning.kind == IR_LOAD ? node->dest_count : node->source_count - ACCESS_VALUES;
    uint64_t size = (uint64_t)type_size(node->meaning.mods.types[0]) * count, offset = access_offset(promoter, node);
    if ((node->space != SPACE_GENERIC && node->space != SPACE_LOCAL) || offset % size ||
        !region_holds(&(Region){0, promoter->facts->draft->code->local_size}, offset, size))
        return false;
    Word *first = &promoter->words[offset / 4];
    first->is_mixed |= count > 1 || size < 4 || (first->size && first->size != size);
    first->size = (uint8_t)size;
    for (size_t word = 1; word < size / 4; word++)
        first[word].is_covered = true;
    return true;
}

static bool find_uses(const Promoter *promoter) {
    const Nodes *nodes = &promoter->facts->draft->nodes;
    bool *only_derives = ARENA_NEW(promoter->facts->draft->scratch, bool, nodes->count);
    VEC_EACH (node, *nodes)
        only_derives[node - nodes->items] = derives(promoter, node);
    VEC_EACH (node, *nodes)
        for (uint32_t i = 0; i < node->source_count && !only_derives[node - nodes->items]; i++)
            if (promoter->derived[node->sources[i]].is_derived &&
                !(is_access(node) && i == ACCESS_BASE && note_access(promoter, node)))
                return false;
    return true;
}

static Word *promotable_word(const Promoter *promoter, const Node *node) {
    if (!is_access(node) || !promoter->derived[node->sources[ACCESS_BASE]].is_derived)
        return NULL;
    uint64_t offset = access_offset(promoter, node);
    Word *word = &promoter->words[offset / 4];
    bool overlaps = word->is_covered || (word->size == 8 && word[1].size);
    return word->is_mixed || overlaps || offset >= promoter->facts->draft->parameters_offset ? NULL : word;
}

bool promote_locals(const Facts *facts) {
    Draft *draft = facts->draft;
    if (!draft->parameters_offset || draft->code->local_size > LOCAL_LIMIT)
        return false;
    Promoter promoter = {facts, ARENA_NEW(draft->scratch, Derived, draft->values.count),
                         ARENA_NEW(draft->scratch, Word, draft->code->local_size / 4)};
    promoter.derived[draft->frame_base].is_derived = true;
    if (!find_uses(&promoter))
        return false;
    VEC_EACH (node, draft->nodes) {
        Word *word = promotable_word(&promoter, node);
        if (!word)
            continue;
        word->value = word->value ? word->value : draft_value(draft, word->size == 8 ? CLASS_64 : CLASS_32);
        node_replace(node, node->meaning.kind == IR_LOAD ? node_move(draft, node->dests[0], word->value)
                                                         : node_move(draft, word->value, node->sources[ACCESS_VALUES]));
    }
    return true;
}
