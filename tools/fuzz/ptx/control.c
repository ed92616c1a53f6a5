/* control.c: branches and loops. Every backward branch spends a counter that no other statement writes. */
#include "tools/fuzz/ptx/statements.h"

enum { MOST_TARGETS = 5 };

static const Company STRANGERS = {0};

static void block_write_among(Builder *builder, Company company) {
    Company outer = builder->frame.company;
    builder->frame.company = company;
    block_write(builder);
    builder->frame.company = outer;
}

static const char *uniform_condition(Builder *builder) {
    const char *word = uniform_pick(builder);
    return derive(builder, CLASS_PRED, "setp.eq.b32", "%s, 0",
                  derive(builder, CLASS_32, "and.b32", "%s, %u", word, 1U << below(builder, 2)));
}

/* Who takes each side: `sides[1]` is where the condition holds. A vote finds that out, for collectives to use. */
static const char *branch_split(Builder *builder, Company sides[2]) {
    Company company = builder->frame.company;
    if (chance(builder, 25)) {
        sides[0] = sides[1] = company;
        return uniform_condition(builder);
    }
    const char *condition = condition_pick(builder);
    if (company.members && builder_has(builder, TOPIC_COLLECTIVES) && chance(builder, 60)) {
        sides[1].members = derive(builder, CLASS_32, "vote.sync.ballot.b32", "%s, %s", condition, company.members);
        sides[0].members = derive(builder, CLASS_32, "xor.b32", "%s, %s", sides[1].members, company.members);
    }
    return condition;
}

bool statement_branch(Builder *builder) {
    const char *other = label_new(builder), *end = label_new(builder);
    Company sides[2] = {STRANGERS, STRANGERS};
    piece_open_wrapper(builder, "if");
    const char *condition = branch_split(builder, sides);
    bool first = chance(builder, 50);
    emit(builder, "@%s%s bra %s", first ? "!" : "", condition, other);
    block_write_among(builder, sides[first]);
    bool has_else = chance(builder, 50);
    if (has_else)
        emit(builder, "bra%s %s", chance(builder, 50) && sides[first].is_whole_block ? ".uni" : "", end);
    label_place(builder, other);
    if (has_else) {
        block_write_among(builder, sides[!first]);
        label_place(builder, end);
    }
    piece_close(builder);
    return true;
}

/* A divergent loop may be left from anywhere inside, so nothing is known there of who else is present. */
static void loop_body_write(Builder *builder, bool is_uniform, const char *next, const char *end) {
    Frame *frame = &builder->frame;
    if (is_uniform) {
        block_write(builder);
        return;
    }
    const char *outer_break = frame->break_label, *outer_continue = frame->continue_label;
    frame->break_label = end;
    frame->continue_label = next;
    block_write_among(builder, STRANGERS);
    frame->break_label = outer_break;
    frame->continue_label = outer_continue;
}

bool statement_loop(Builder *builder) {
    const char *top = label_new(builder), *next = label_new(builder), *end = label_new(builder);
    bool is_uniform = chance(builder, 40), tests_first = chance(builder, 40);
    piece_open_wrapper(builder, "loop");
    const char *word = is_uniform ? uniform_pick(builder) : value_pick(builder, CLASS_32, NULL);
    const char *trips = is_uniform && chance(builder, 50) ? "3" : derive(builder, CLASS_32, "and.b32", "%s, 3", word);
    Scope scope = scope_open(builder);
    const char *counter = value_new(builder, (Value){.class = CLASS_32, .is_uniform = is_uniform, .is_read = true});
    emit(builder, "mov.b32 %s, 0", counter);
    label_place(builder, top);
    if (tests_first)
        emit(builder, "@%s bra %s", derive(builder, CLASS_PRED, "setp.ge.u32", "%s, %s", counter, trips), end);
    loop_body_write(builder, is_uniform, next, end);
    label_place(builder, next);
    emit(builder, "add.s32 %s, %s, 1", counter, counter);
    if (tests_first)
        emit(builder, "bra %s", top);
    else
        emit(builder, "@%s bra %s", derive(builder, CLASS_PRED, "setp.lt.s32", "%s, %s", counter, trips), top);
    label_place(builder, end);
    scope_close(builder, scope);
    piece_close(builder);
    return true;
}

static unsigned labels_make(Builder *builder, const char *labels[MOST_TARGETS]) {
    unsigned count = 0, extra = below(builder, MOST_TARGETS - 1);
    do
        labels[count++] = label_new(builder);
    while (count < 2 || (count < MOST_TARGETS && count - 2 < extra));
    return count;
}

bool statement_switch(Builder *builder) {
    const char *labels[MOST_TARGETS], *table = label_new(builder), *end = label_new(builder);
    unsigned count = labels_make(builder, labels), entries = count + below(builder, 3);
    const char *list = labels[0];
    for (unsigned i = 1; i < entries; i++)
        list = task_join(builder->task, list, i < count ? labels[i] : chance(builder, 50) ? labels[0] : end);
    piece_open_wrapper(builder, "brx");
    const char *index = derive(builder, CLASS_32, "rem.u32", "%s, %u", value_pick(builder, CLASS_32, NULL), entries);
    emit(builder, "%s: .branchtargets %s", table, list);
    emit(builder, "brx.idx %s, %s", index, table);
    for (unsigned i = 0; i < count; i++) {
        label_place(builder, labels[i]);
        block_write_among(builder, STRANGERS);
        if (chance(builder, 75))
            emit(builder, "bra %s", end);
    }
    label_place(builder, end);
    piece_close(builder);
    return true;
}

/* Blocks that jump to each other at random, with two ways in, until the thread's fuel is spent. */
bool statement_graph(Builder *builder) {
    if (builder->recipe->is_portable && builder->frame.depth > 1)
        return false; /* inside a loop, ptxas takes the lanes to have joined after it when they have not */
    const char *labels[MOST_TARGETS], *end = label_new(builder);
    unsigned count = labels_make(builder, labels);
    piece_open_wrapper(builder, "irreducible");
    const char *fuel = derive(builder, CLASS_32, "mov.b32", "%u", 2 + below(builder, 5));
    const char *entry = labels[1 + below(builder, count - 1)];
    emit(builder, "@%s bra %s", condition_pick(builder), entry);
    for (unsigned i = 0; i < count; i++) {
        label_place(builder, labels[i]);
        block_write_among(builder, STRANGERS);
        emit(builder, "sub.s32 %s, %s, 1", fuel, fuel);
        emit(builder, "@%s bra %s", derive(builder, CLASS_PRED, "setp.le.s32", "%s, 0", fuel), end);
        const char *target = labels[below(builder, count)];
        emit(builder, "@%s bra %s", condition_pick(builder), target);
        if (chance(builder, 30))
            emit(builder, "bra %s", labels[below(builder, count)]);
    }
    label_place(builder, end);
    piece_close(builder);
    return true;
}

static void lines_reverse(Line *first, Line *end) {
    while (first < --end) {
        Line line = *first;
        *first++ = *end;
        *end = line;
    }
}

/* Two runs of statements, of which the second stands first in the text: so reads come before their writes there. */
bool statement_detour(Builder *builder) {
    const char *first = label_new(builder), *second = label_new(builder), *end = label_new(builder);
    size_t marks[3];
    piece_open(builder, "detour");
    emit(builder, "bra %s", first);
    for (unsigned i = 0; i < 2; i++) {
        marks[i] = builder->outline->lines.count;
        label_place(builder, i ? second : first);
        statements_write(builder, 1 + below(builder, 3));
        emit(builder, "bra %s", i ? end : second);
    }
    marks[2] = builder->outline->lines.count;
    Line *lines = builder->outline->lines.items;
    lines_reverse(lines + marks[0], lines + marks[1]);
    lines_reverse(lines + marks[1], lines + marks[2]);
    lines_reverse(lines + marks[0], lines + marks[2]);
    label_place(builder, end);
    piece_close(builder);
    return true;
}

static void leave_write(Builder *builder) {
    const char *stay = label_new(builder);
    emit(builder, "@%s bra %s", condition_pick(builder), stay);
    builder->frame.leave(builder);
    label_place(builder, stay);
}

bool statement_jump(Builder *builder) {
    const Frame *frame = &builder->frame;
    bool leaves = frame->leave && builder_has(builder, TOPIC_EXITS) && (!frame->break_label || chance(builder, 30));
    if (!leaves && !frame->break_label)
        return false;
    piece_open(builder, leaves ? "leave" : "break");
    if (leaves) {
        leave_write(builder);
    } else {
        const char *target = chance(builder, 60) ? frame->break_label : frame->continue_label;
        emit(builder, "@%s bra %s", condition_pick(builder), target);
    }
    piece_close(builder);
    return true;
}
