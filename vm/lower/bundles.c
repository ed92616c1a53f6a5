/* Moves a global load up to an earlier one with the same base and index, past nothing but computations and loads. */
#include "vm/exec/access.h"
#include "vm/lower/facts.h"

enum { FARTHEST_NODE = 32, FARTHEST_BYTE = 256 };

static bool is_plain_load(const Node *node) {
    return node->meaning.kind == IR_LOAD && node->meaning.mods.order <= ORDER_WEAK;
}

static bool may_be_bundled(const Facts *facts, const Node *node) {
    return is_plain_load(node) && node->space == SPACE_GLOBAL && !node->guard && node->dest_count == 1 &&
           type_size(node->meaning.mods.types[0]) == sizeof(uint32_t) && facts->of[node->dests[0]].is_single;
}

static bool goes_with(const Node *node, const Node *first) {
    int64_t apart = (int64_t)node->immediate - first->immediate;
    return node->sources[ACCESS_BASE] == first->sources[ACCESS_BASE] &&
           node->sources[ACCESS_INDEX] == first->sources[ACCESS_INDEX] && node->scale == first->scale &&
           node->has_signed_index == first->has_signed_index && apart % (int64_t)sizeof(uint32_t) == 0 &&
           apart >= -FARTHEST_BYTE && apart <= FARTHEST_BYTE;
}

static bool may_be_passed(const Node *node, const Node *first) {
    for (uint32_t i = 0; i < node->dest_count; i++)
        if (node->dests[i] == first->sources[ACCESS_BASE] || node->dests[i] == first->sources[ACCESS_INDEX])
            return false;
    return is_plain_load(node) || node_is_pure(node);
}

/* Returns how many loads the bundle has. */
static uint8_t gather_bundle(const Facts *facts, Node *first, const Node *end) {
    uint8_t count = 1;
    for (Node *node = first + 1;
         node < end && node < first + FARTHEST_NODE && count < MAX_BUNDLE && may_be_passed(node, first); node++) {
        if (may_be_bundled(facts, node) && goes_with(node, first)) {
            Node moved = *node;
            memmove(first + count + 1, first + count, (size_t)(node - first - count) * sizeof *node);
            first[count++] = moved;
        }
    }
    return count;
}

void bundle_loads(const Facts *facts) {
    const Nodes *nodes = &facts->draft->nodes;
    for (uint32_t i = 0, count = 0; i < nodes->count; i += count) {
        Node *node = &nodes->items[i];
        count = may_be_bundled(facts, node) ? gather_bundle(facts, node, nodes->items + nodes->count) : 1;
        node->bundle = count > 1 ? (uint8_t)count : 0;
    }
}
