/* function.c: `.func`s and calls. All have one signature, so that any may be called through a register:
 * a 64-bit result from a word, the generic address of eight bytes that are the thread's own, and a depth.
 * A function calls only earlier ones, or itself while the depth lasts. */
#include "tools/fuzz/ptx/memory.h"
#include "tools/fuzz/ptx/statements.h"

enum { CELL_BYTES = 8, DEEPEST_RECURSION = 2 };

static const char *signature_text(Builder *builder, const char *name) {
    const char *space = builder->passes_in_registers ? ".reg" : ".param";
    return task_format(builder->task, "(%s .b64 result) %s(%s .b32 word, %s .b64 cell, %s .b32 depth, %s .b32 zero)",
                       space, name, space, space, space, space);
}

static void call_write(Builder *builder, const char *callee, const char *prototype, const Region *cell,
                       const char *depth) {
    const char *word = value_pick(builder, CLASS_32, NULL), *address = pointer_generic(builder, cell);
    const char *result = destination_pick(builder, CLASS_64, NULL, NULL), *zero = builder->frame.zero;
    if (builder->passes_in_registers) {
        emit(builder, "call (%s), %s, (%s, %s, %s, %s)%s", result, callee, word, address, depth, zero, prototype);
        return;
    }
    line_add(builder, PLACE_BODY, "    {");
    emit(builder, ".param .b32 a; .param .b64 b; .param .b32 c; .param .b32 d; .param .b64 r");
    emit(builder, "st.param.b32 [a], %s", word);
    emit(builder, "st.param.b64 [b], %s", address);
    emit(builder, "st.param.b32 [c], %s", depth);
    emit(builder, "st.param.b32 [d], %s", zero);
    emit(builder, "call (r), %s, (a, b, c, d)%s", callee, prototype);
    emit(builder, "ld.param.b64 %s, [r]", result);
    line_add(builder, PLACE_BODY, "    }");
}

static const char *function_pick(Builder *builder) {
    return builder->functions.items[below(builder, builder->functions.count)];
}

bool statement_call(Builder *builder) {
    const Region *cell = region_pick(builder, 1 << SHARING_OWNED | 1 << SHARING_PRIVATE, CELL_BYTES);
    if (builder->functions.count == 0 || !cell || builder->frame.depth > 2)
        return false;
    piece_open(builder, "call");
    const char *callee = function_pick(builder), *prototype = "";
    if (!builder->passes_in_registers && chance(builder, 30)) {
        const char *condition = condition_pick(builder), *label = label_new(builder);
        callee = derive(builder, CLASS_64, "mov.u64", "%s", callee);
        emit(builder, "@%s mov.u64 %s, %s", condition, callee, function_pick(builder));
        emit(builder, "%s: .callprototype %s", label, signature_text(builder, "_"));
        prototype = task_format(builder->task, ", %s", label);
    }
    /* After a recursion that diverges, ptxas may run a collective before the lanes have joined. */
    bool is_uniform = builder->recipe->is_portable && builder->frame.company.members;
    const char *word = is_uniform ? uniform_pick(builder) : value_pick(builder, CLASS_32, NULL);
    const char *depth = derive(builder, CLASS_32, "rem.u32", "%s, %d", word, DEEPEST_RECURSION + 1);
    call_write(builder, callee, prototype, cell, depth);
    piece_close(builder);
    return true;
}

static const char *parameter_read(Builder *builder, const char *name, Class class, const char *parameter) {
    emit(builder, builder->passes_in_registers ? "mov.%s %s, %s" : "ld.param.%s %s, [%s]", CLASSES[class].type, name,
         parameter);
    return name;
}

static void function_leave(Builder *builder) {
    const char *const *sums = builder->frame.sums;
    const char *sum = derive(builder, CLASS_64, "mad.wide.u32", "%s, 0x10001, %s", sums[0], sums[1]);
    emit(builder, builder->passes_in_registers ? "mov.b64 result, %s" : "st.param.b64 [result], %s", sum);
    emit(builder, "ret");
}

static void recursion_write(Builder *builder, const char *name, const Region *cell) {
    const char *end = label_new(builder);
    piece_open(builder, "recursion");
    const char *depth = parameter_read(builder, register_new(builder, CLASS_32), CLASS_32, "depth");
    emit(builder, "@%s bra %s", derive(builder, CLASS_PRED, "setp.eq.u32", "%s, 0", depth), end);
    Scope scope = scope_open(builder);
    call_write(builder, name, "", cell, derive(builder, CLASS_32, "sub.u32", "%s, 1", depth));
    scope_close(builder, scope);
    label_place(builder, end);
    piece_close(builder);
}

void function_write(Builder *builder) {
    const char *name = name_new(builder, "function");
    Frame *frame = &builder->frame;
    *frame = (Frame){.leave = function_leave, .depth = 2};
    piece_open(builder, NULL);
    line_add(builder, PLACE_HEAD, "\n.func %s {", signature_text(builder, name));
    frame_open(builder);
    Scope scope = scope_open(builder);
    frame->zero = parameter_read(builder, register_new(builder, CLASS_32), CLASS_32, "zero");
    parameter_read(builder, value_new(builder, (Value){.class = CLASS_32, .is_variable = true}), CLASS_32, "word");
    const char *address = parameter_read(builder, register_new(builder, CLASS_64), CLASS_64, "cell");
    const Region *cell = region_add(
        builder, (Region){SPACE_GENERIC, SHARING_PRIVATE, .generic = address, .count = 1, .size = CELL_BYTES});
    values_seed(builder, 3, 2);
    if (builder_has(builder, TOPIC_LOCAL) && chance(builder, 50))
        region_add_local(builder);
    statements_write(builder, 1 + below(builder, 4));
    if (!builder->passes_in_registers && chance(builder, 40))
        recursion_write(builder, name, cell);
    statements_write(builder, below(builder, 3));
    scope_close(builder, scope);
    function_leave(builder);
    line_add(builder, PLACE_BODY, "}");
    piece_close(builder);
    LIST_ADD(builder->task, builder->functions, name);
}
