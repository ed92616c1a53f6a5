/* draft.h: a function on its way to becoming Code: a list of nodes over numbered values, and the stages that work on
 * it.
 *
 *   translate -> contract -> [simplify -> hoist] -> joins -> allocate -> emit
 *
 * The stages in brackets make the fast lowering, and change no result. Everything lives in the scratch arena. */
#pragma once

#include "vm/exec/level.h"

/* A register, a temporary or a constant. Function.registers[i] is value i + 1. */
typedef uint32_t Value;
enum { NO_VALUE = 0 };

/* The immediate of an IR_LOGIC is a truth table: bit 2a + b is the result. */
enum { TRUTH_OF_FIRST = 0xc, TRUTH_ALWAYS = 0xf };

typedef struct ValueInfo {
    Class class;
    bool is_constant;
    bool is_temporary; /* no lane reads it but those that its one write ran for, so a guard on that write keeps nothing
                        */
    bool is_pinned;    /* it has a slot to itself */
    bool is_invariant; /* pinned, and set before the function's first instruction for good: a constant, or hoisted */
    uint64_t constant;
    /* From find_liveness. Node i reads at position 2i and writes at 2i + 1. */
    bool is_unwritten;    /* it may be read before any write */
    uint32_t first, last; /* `first` is NO_INDEX if no node names it */
    /* From allocate_slots. */
    uint32_t offset;
    uint64_t bit;
} ValueInfo;

typedef struct Node {
    Meaning meaning;
    const Op *op;
    Value *dests, *sources; /* either may hold NO_VALUE, for an operand that is left out */
    uint32_t dest_count, source_count;
    Value guard;
    bool guard_negated;
    IntegerOp integer; /* of an IR_COMPUTE that has no LaneCode */
    Opcode opcode;     /* of one that has */
    Handler *shortcut; /* of an IR_COMPUTE: it runs first, and may go on to the LaneCode's handler */
    Space space;
    bool is_constant_read; /* a load that cannot fault, of memory that does not change during a launch */
    bool has_signed_index;
    uint8_t bundle; /* how many loads this is the first of: see vm/exec/hot/bundle.c */
    bool joins_at_end, leaves_at_once;
    int32_t immediate, scale;
    uint32_t label, join; /* a label is the index of the Op that it stands before; a join is a node, or NO_INDEX */
    uint32_t outliving;   /* from find_liveness: a bit for each destination whose value is read in another block */
    uint64_t live;        /* from allocate_slots: see Detail.live */
} Node;

typedef VEC(Node) Nodes;
typedef VEC(uint32_t) Indices;

/* A run of nodes that is entered only at its first and left only after its last. */
typedef struct BasicBlock {
    uint32_t first, end;
    Indices successors, predecessors;
} BasicBlock;

/* Where a variable of the function's own frame is. */
typedef struct FrameVariable {
    uint32_t offset;
    Value value; /* a parameter that needs no address is kept as this value in the fast lowering */
} FrameVariable;

typedef struct Draft {
    Arena *scratch, *arena; /* the second is for what the Code keeps */
    const Kernel *kernel;
    const Module *module;
    const Function *function;
    const Settings *settings;
    Code *code;
    Nodes nodes;
    VEC(ValueInfo) values;
    Value *constant_table; /* open addressing, at most half full */
    uint32_t constant_count, constant_capacity;
    FrameVariable *variables;   /* from Function.first_variable on */
    uint32_t parameters_offset; /* where in the frame the `.local` variables end */
    Value frame_base;           /* the frame's address: the frame pointer, or a constant that stands for nothing else */
    Value frame_pointer;        /* NO_VALUE in a kernel, whose frame is at a known place */
    VEC(BasicBlock) blocks;     /* from find_blocks */
    uint32_t *label_blocks;     /* likewise: the block of each label */
} Draft;

/* draft.c */
Value draft_value(Draft *draft, Class class);
Value draft_temporary(Draft *draft, Class class);
Value draft_constant(Draft *draft, Class class, uint64_t constant);
/* A node whose operands are all NO_VALUE. */
Node node_new(Draft *draft, IrKind kind, uint32_t dest_count, uint32_t source_count);
Node node_move(Draft *draft, Value to, Value from);
Node node_integer(Draft *draft, IntegerOp op, Value d, Value a, Value b, Value c);
/* The computational instruction with that spelling, which must be one that exists. Its operands are NO_VALUE. */
Node node_spelled(Draft *draft, const char *mnemonic, uint32_t source_count);
Node node_binary(Draft *draft, const char *mnemonic, Value d, Value a, Value b);

static inline ValueInfo *value_info(const Draft *draft, Value value) {
    return &draft->values.items[value];
}

static inline Class value_class(const Draft *draft, Value value) {
    return value_info(draft, value)->class;
}

/* Whether a node's write leaves nothing of the value before, in any lane that will read it. */
static inline bool node_replaces(const Draft *draft, const Node *node, Value dest) {
    return !node->guard || value_info(draft, dest)->is_temporary;
}

static inline bool node_outlives(const Node *node, uint32_t dest) {
    return dest >= 32 || node->outliving >> dest & 1;
}

/* The stages. */
void lay_out_frame(Draft *draft);
void translate(Draft *draft);
void contract(Draft *draft);
void simplify(Draft *draft);
void find_joins(Draft *draft);
void allocate_slots(Draft *draft);
void emit(Draft *draft);

/* The analyses. Moving nodes outdates the first, and changing their operands the second, which runs the first. */
void find_blocks(Draft *draft);
void find_liveness(Draft *draft);
/* The `ret`, `exit` or `trap` that a block consists of, or NULL. */
const Node *block_only_leaves(const Draft *draft, const BasicBlock *block);
