/* Expressions over the state of a warp: their values, the addresses that they name, and assignment. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/debug/engine/state.h"
#include "tools/support/text.h"

typedef struct Evaluation {
    Task *task;
    const Engine *engine;
    Scope scope;
    bool wants_parameter_address, is_lazy;
} Evaluation;

static bool evaluate(const Evaluation *evaluation, const Expression *expression, LaneValues *values);

static bool evaluate_integer(const Evaluation *evaluation, const Expression *expression, LaneValues *values) {
    return evaluate(evaluation, expression, values) &&
           (values->type->kind != VALUE_FLOAT ||
            task_fail(evaluation->task, STATUS_USAGE, "an address or an index must be an integer"));
}

/* Where `*a` or `a[b]` is. */
static bool evaluate_location(const Evaluation *evaluation, const Expression *expression, LaneValues *address) {
    if (!evaluate_integer(evaluation, expression->a, address))
        return false;
    if (expression->kind == EXPRESSION_LOAD)
        return true;
    LaneValues offset;
    LaneValues size =
        values_uniform(value_type_named("s64"), address->element ? address->element->size : sizeof(uint32_t));
    return evaluate_integer(evaluation, expression->b, &offset) &&
           values_apply_binary(evaluation->task, EXPRESSION_MULTIPLY, &offset, &size) &&
           values_apply_binary(evaluation->task, EXPRESSION_ADD, address, &offset);
}

static bool point_to(Task *task, const Expression *cast, LaneValues *address) {
    ptxvm_space space = PTXVM_GENERIC;
    if (cast->name && !space_parse(cast->name, &space))
        return task_fail(task, STATUS_USAGE, "'%s' is not global, shared, local, const, param or generic", cast->name);
    address->space = cast->name ? ptxvm_space_name(space) : address->space;
    address->element = cast->type;
    return true;
}

/* A lane needs no value on the side that it does not take. */
static bool evaluate_logic(const Evaluation *evaluation, const Expression *expression, LaneValues *values) {
    if (!evaluate(evaluation, expression->a, values))
        return false;
    bool is_or = expression->kind == EXPRESSION_OR_ELSE;
    LaneMask left = values_truth(values), decided = is_or ? left : ~left;
    LaneValues b;
    b.known = 0;
    if ((!evaluation->is_lazy || evaluation->scope.active & ~decided) && !evaluate(evaluation, expression->b, &b))
        return false;
    LaneMask right = b.known ? values_truth(&b) : 0;
    *values = values_of_mask(is_or ? left | right : left & right, values->known & (decided | b.known));
    return true;
}

static bool evaluate_operation(const Evaluation *evaluation, const Expression *expression, LaneValues *values) {
    LaneValues b, c;
    if (!evaluate(evaluation, expression->a, values) || (expression->b && !evaluate(evaluation, expression->b, &b)))
        return false;
    if (!expression->b)
        return values_apply_unary(evaluation->task, expression->kind, values);
    if (!expression->c)
        return values_apply_binary(evaluation->task, expression->kind, values, &b);
    if (!evaluate(evaluation, expression->c, &c))
        return false;
    LaneMask known = values->known;
    *values = values_choose(values_truth(values), &b, &c);
    values->known &= known;
    return true;
}

static bool evaluate(const Evaluation *evaluation, const Expression *expression, LaneValues *values) {
    switch (expression->kind) {
    case EXPRESSION_NUMBER: *values = values_uniform(expression->type, expression->bits); return true;
    case EXPRESSION_NAME:
        return name_evaluate(evaluation->task, evaluation->engine, evaluation->scope, expression->name,
                             evaluation->wants_parameter_address, values);
    case EXPRESSION_CAST:
        if (!evaluate(evaluation, expression->a, values))
            return false;
        *values = values_convert(values, expression->type);
        return true;
    case EXPRESSION_POINTER_CAST:
        return evaluate_integer(evaluation, expression->a, values) && point_to(evaluation->task, expression, values);
    case EXPRESSION_LOAD:
    case EXPRESSION_ELEMENT:
        if (!evaluate_location(evaluation, expression, values))
            return false;
        values_load(evaluation->engine, evaluation->scope.warp, values);
        return true;
    case EXPRESSION_OR_ELSE:
    case EXPRESSION_AND_THEN: return evaluate_logic(evaluation, expression, values);
    default: return evaluate_operation(evaluation, expression, values);
    }
}

bool expression_evaluate(Task *task, const Engine *engine, Scope scope, const Expression *expression,
                         LaneValues *values) {
    return evaluate(&(Evaluation){task, engine, scope}, expression, values);
}

bool condition_evaluate(Task *task, const Engine *engine, Scope scope, const Expression *expression,
                        LaneValues *values) {
    return evaluate(&(Evaluation){task, engine, scope, .is_lazy = true}, expression, values);
}

static bool refuse_unknown(Task *task, const Engine *engine, Scope scope, const char *text) {
    static const char *const reasons[] = {
        [PTXVM_BLOCK_UNSTARTED] = "this block has not started; 'step' starts it",
        [PTXVM_BLOCK_RESIDENT] = "it divides by zero, or reads outside memory",
        [PTXVM_BLOCK_DONE] = "this block has finished; 'back' returns to it",
    };
    return task_fail(task, STATUS_USAGE, "%s has no value: %s", text,
                     reasons[ptxvm_session_block_state(engine->session, scope.warp.block)]);
}

bool engine_evaluate(Task *task, const Engine *engine, Scope scope, const char *text, LaneValues *values) {
    const Expression *expression = expression_parse(task, text);
    if (!expression || !expression_evaluate(task, engine, scope, expression, values))
        return false;
    values->known &= engine_launched_lanes(engine, scope.warp);
    return values->known || refuse_unknown(task, engine, scope, text);
}

/* Takes the name of a state space off the front of the text, if there is one and an address follows. */
static bool space_take(Task *task, const char **text, ptxvm_space *space) {
    size_t length = strcspn(*text, " \t");
    if (!(*text)[length] || !space_parse(task_copy(task, *text, length), space))
        return false;
    *text += length + strspn(*text + length, " \t");
    return true;
}

bool engine_find_address(Task *task, const Engine *engine, Scope scope, const char *text, Extent *extent,
                         const ValueType **element) {
    *extent = (Extent){.owner = engine->focus};
    bool has_space = space_take(task, &text, &extent->space);
    const Expression *expression = expression_parse(task, text);
    if (!expression)
        return false;
    Evaluation evaluation = {task, engine, scope, extent->space == PTXVM_PARAM};
    bool is_location = expression->kind == EXPRESSION_LOAD || expression->kind == EXPRESSION_ELEMENT;
    LaneValues address;
    if (!(is_location ? evaluate_location : evaluate_integer)(&evaluation, expression, &address))
        return false;
    if (!(address.known & lane_bit(engine->focus.lane)))
        return refuse_unknown(task, engine, scope, text);
    if (!has_space && address.space)
        space_parse(address.space, &extent->space);
    *element = address.element ? address.element : value_type_named("u32");
    extent->address = address.bits[engine->focus.lane];
    extent->size = (*element)->size;
    ptxvm_address_resolve(&extent->space, &extent->address);
    return true;
}

bool engine_read_memory(Task *task, const Engine *engine, Extent extent, void *to) {
    return ptxvm_session_read_memory(engine->session, extent.owner.warp, extent.owner.lane, extent.space,
                                     extent.address, to, extent.size) ||
           task_fail(task, STATUS_USAGE, "cannot read %" PRIu64 " byte%s at %s 0x%" PRIx64 ": out of bounds",
                     extent.size, plural(extent.size), ptxvm_space_name(extent.space), extent.address);
}

static LaneValues values_for_register(const LaneValues *values, const ptxvm_register *reg, const LaneValues *old) {
    if (text_equals(reg->type, "pred"))
        return values_of_mask(values_truth(values), values->known);
    const ValueType *as_float = value_type_sized(VALUE_FLOAT, old->type->size);
    bool gives_float_bits = old->is_untyped && old->type->kind != VALUE_FLOAT && values->type->kind == VALUE_FLOAT;
    return values_convert(values, gives_float_bits && as_float ? as_float : old->type);
}

bool engine_set(Task *task, Engine *engine, Scope scope, const char *name, const char *text) {
    const ptxvm_register *reg = engine_find_register(task, scope, name);
    LaneValues values;
    if (!reg || !engine_evaluate(task, engine, scope, text, &values))
        return false;
    if (!ptxvm_session_next(engine->session) || !scope.active)
        return task_fail(task, STATUS_USAGE, "this warp can run no further; go 'back' first");
    LaneValues old = engine_read_register(engine, scope, reg);
    values = values_for_register(&values, reg, &old);
    if (scope.active & ~values.known)
        return task_fail(task, STATUS_USAGE, "%s has no value in lane %u", text,
                         lane_first(scope.active & ~values.known));
    if (!old.known)
        ptxvm_session_steer(engine->session, scope.warp); /* which starts its block */
    Assignment *assignment = malloc(sizeof *assignment);
    if (!assignment ||
        !ptxvm_session_write_register(engine->session, scope.warp, scope.depth, reg, scope.active, values.bits)) {
        free(assignment);
        return task_fail(task, STATUS_REJECTED, "cannot write %s now", name);
    }
    engine_note_input(engine);
    *assignment = (Assignment){engine->assignments, engine_position(engine), scope, reg};
    engine->assignments = assignment;
    return true;
}
