/* Folds `base + index * scale + offset` into a memory instruction, which then works on a 32-bit index and saves the
 * arithmetic. */
#include "vm/exec/access.h"
#include "vm/lower/facts.h"

enum { LARGEST_SCALE = 1 << 20 };

typedef struct Folder {
    const Facts *facts;
    const Node *access;
} Folder;

/* The node that computed a value by an operation, if its sources still hold the same and the access writes none. */
static const Node *computed_by(const Folder *folder, Value value, IntegerOp op) {
    const Node *node = facts_writer(folder->facts, value);
    if (!node || node->meaning.kind != IR_COMPUTE || node->integer != op)
        return NULL;
    for (uint32_t i = 0; i < node->source_count; i++) {
        if (!facts_unchanged(folder->facts, node->sources[i], node, folder->access))
            return NULL;
        for (uint32_t dest = 0; dest < folder->access->dest_count; dest++)
            if (folder->access->dests[dest] == node->sources[i])
                return NULL;
    }
    return node;
}

static bool is_constant(const Folder *folder, Value value, int64_t *constant) {
    const ValueInfo *info = value_info(folder->facts->draft, value);
    *constant = (int64_t)type_extend(info->class == CLASS_32 ? TYPE_S32 : TYPE_S64, info->constant);
    return info->is_constant;
}

typedef struct Index {
    Value value;
    int64_t scale;
    bool is_signed;
} Index;

/* Sees a product or a shift as a value times a small constant. */
static bool scale_of(const Folder *folder, const Node *node, Index *index) {
    bool is_shift = node && (node->integer == INTEGER_SHL_32 || node->integer == INTEGER_SHL_64);
    int64_t constant = 0;
    if (!node || !is_constant(folder, node->sources[1], &constant) || constant < 0 ||
        constant > (is_shift ? 20 : LARGEST_SCALE) || (!constant && !is_shift))
        return false;
    *index = (Index){node->sources[0], is_shift ? 1 << constant : constant, node->integer == INTEGER_MUL_WIDE_S32};
    return true;
}

static Index narrow_index(const Folder *folder, Value value) {
    Index index = {value, 1};
    if (!scale_of(folder, computed_by(folder, value, INTEGER_SHL_32), &index))
        scale_of(folder, computed_by(folder, value, INTEGER_MUL_32), &index);
    return index;
}

/* NO_VALUE if the 64-bit value does not come from one of 32 bits. */
static Index wide_index(const Folder *folder, Value value) {
    Index index = {value, 1};
    if (scale_of(folder, computed_by(folder, value, INTEGER_MUL_WIDE_S32), &index) ||
        scale_of(folder, computed_by(folder, value, INTEGER_MUL_WIDE_U32), &index))
        return index;
    if (!scale_of(folder, computed_by(folder, value, INTEGER_SHL_64), &index))
        scale_of(folder, computed_by(folder, value, INTEGER_MUL_64), &index);
    const Node *as_signed = computed_by(folder, index.value, INTEGER_WIDEN_S32),
               *as_unsigned = computed_by(folder, index.value, INTEGER_WIDEN_U32);
    return (Index){as_signed     ? as_signed->sources[0]
                   : as_unsigned ? as_unsigned->sources[0]
                                 : NO_VALUE,
                   index.scale, as_signed != NULL};
}

static bool fold_offset(const Folder *folder, Node *node, const Node *sum) {
    int64_t constant = 0;
    if (!is_constant(folder, sum->sources[1], &constant) || constant < INT32_MIN || constant > INT32_MAX)
        return false;
    int64_t offset = constant + node->immediate;
    if (offset < INT32_MIN || offset > INT32_MAX)
        return false;
    node->immediate = (int32_t)offset;
    node->sources[ACCESS_BASE] = sum->sources[0];
    return true;
}

static bool fold_index(const Folder *folder, Node *node, Value base, Index index) {
    if (!index.value || !folder->facts->of[base].is_uniform)
        return false;
    node->sources[ACCESS_BASE] = base;
    node->sources[ACCESS_INDEX] = index.value;
    node->scale = (int32_t)index.scale;
    node->has_signed_index = index.is_signed;
    return true;
}

void fold_address(const Facts *facts, Node *node) {
    Folder folder = {facts, node};
    bool is_wide = value_class(facts->draft, node->sources[ACCESS_BASE]) == CLASS_64;
    const Node *sum = NULL;
    /* An invariant address costs nothing as it is. A bound on the chain keeps lowering linear. */
    for (unsigned depth = 0; depth < 8 && !facts->of[node->sources[ACCESS_BASE]].is_invariant; depth++) {
        sum = computed_by(&folder, node->sources[ACCESS_BASE], is_wide ? INTEGER_ADD_64 : INTEGER_ADD_32);
        if (!sum || !fold_offset(&folder, node, sum))
            break;
        sum = NULL;
    }
    for (unsigned i = 0; sum && i < 2; i++)
        if (fold_index(&folder, node, sum->sources[i],
                       is_wide ? wide_index(&folder, sum->sources[1 - i]) : narrow_index(&folder, sum->sources[1 - i])))
            return;
    const Node *mad = is_wide || facts->of[node->sources[ACCESS_BASE]].is_invariant
                          ? NULL
                          : computed_by(&folder, node->sources[ACCESS_BASE], INTEGER_MAD_32);
    Index index = {0};
    if (mad && scale_of(&folder, mad, &index))
        fold_index(&folder, node, mad->sources[2], index);
}
