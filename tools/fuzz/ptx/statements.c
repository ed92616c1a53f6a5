#include "tools/fuzz/ptx/statements.h"

enum { DEEPEST_NESTING = 3, ALWAYS = TOPIC_COUNT };

static const struct Choice {
    Statement *write;
    unsigned weight, topic;
    bool nests;
} CHOICES[] = {
    {statement_compute, 20, ALWAYS},
    {statement_linear, 20, ALWAYS},
    {statement_move, 8, ALWAYS},
    {statement_seed, 4, ALWAYS},
    {statement_load, 12, ALWAYS},
    {statement_store, 10, ALWAYS},
    {statement_jump, 8, ALWAYS},
    {statement_atomic, 8, TOPIC_ATOMICS},
    {statement_shuffle, 6, TOPIC_COLLECTIVES},
    {statement_vote, 6, TOPIC_COLLECTIVES},
    {statement_barrier, 2, TOPIC_COLLECTIVES},
    {statement_matrix_product, 2, TOPIC_MATRICES},
    {statement_matrix_move, 5, TOPIC_MATRICES},
    {statement_async_copy, 16, TOPIC_ASYNC},
    {statement_call, 8, TOPIC_CALLS},
    {statement_phase, 16, TOPIC_SHARED, true},
    {statement_branch, 12, TOPIC_BRANCHES, true},
    {statement_detour, 2, TOPIC_BRANCHES, true},
    {statement_loop, 10, TOPIC_LOOPS, true},
    {statement_switch, 3, TOPIC_SWITCHES, true},
    {statement_graph, 3, TOPIC_IRREDUCIBLE, true},
};

static const struct Choice *choice_pick(Builder *builder) {
    enum { GREATEST_WEIGHT = 20 };
    bool may_nest = builder->budget > 0 && builder->frame.depth < DEEPEST_NESTING;
    for (;;) {
        const struct Choice *choice = &RNG_PICK(builder->rng, CHOICES);
        if (below(builder, GREATEST_WEIGHT) < choice->weight && (may_nest || !choice->nests) &&
            (choice->topic == ALWAYS || builder_has(builder, choice->topic)))
            return choice;
    }
}

void statements_write(Builder *builder, unsigned count) {
    while (count > 0) {
        const struct Choice *choice = choice_pick(builder);
        builder->frame.depth += choice->nests;
        builder->budget -= choice->nests;
        bool is_written = choice->write(builder);
        builder->budget += choice->nests && !is_written;
        builder->frame.depth -= choice->nests;
        count -= is_written;
    }
}

void block_write(Builder *builder) {
    Scope scope = scope_open(builder);
    statements_write(builder, 1 + below(builder, 4));
    scope_close(builder, scope);
}

/* A piece that numbers a thread in its block, or a block in the grid, x first. */
static const char *number_write(Builder *builder, const char *place, const char *sizes, ptxvm_dim3 shape) {
    piece_open(builder, NULL);
    const char *number = NULL;
    for (int axis = shape.z > 1 ? 2 : shape.y > 1 ? 1 : 0; axis >= 0; axis--) {
        const char *part = derive(builder, CLASS_32, "mov.u32", "%%%s.%c", place, 'x' + axis);
        if (number)
            part = derive(builder, CLASS_32, "mad.lo.s32", "%s, %s, %s", number,
                          derive(builder, CLASS_32, "mov.u32", "%%%s.%c", sizes, 'x' + axis), part);
        number = part;
    }
    piece_close(builder);
    return number;
}

void frame_open(Builder *builder) {
    Frame *frame = &builder->frame;
    frame->thread = number_write(builder, "tid", "ntid", builder->outline->trial.block);
    frame->block = number_write(builder, "ctaid", "nctaid", builder->outline->trial.grid);
    piece_open(builder, NULL);
    frame->global =
        derive(builder, CLASS_32, "mad.lo.s32", "%s, %u, %s", frame->block, builder->block_threads, frame->thread);
    piece_close(builder);
    for (unsigned i = 0; i < COUNT_OF(frame->sums); i++) {
        piece_open(builder, NULL);
        frame->sums[i] = register_new_free(builder, CLASS_32 + i);
        emit(builder, "mov.%s %s, 0", CLASSES[CLASS_32 + i].type, frame->sums[i]);
        piece_close(builder);
    }
}
