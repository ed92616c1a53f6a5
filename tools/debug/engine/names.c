/* What a name in an expression stands for: a register, a parameter, a variable or a special register. */
#include "tools/launch/names.h"
#include <ctype.h>

#include "tools/debug/engine/state.h"
#include "tools/support/near_miss.h"
#include "tools/support/text.h"

/* Predicates and packed types are shown as unsigned numbers. */
static const ValueType *type_or_unsigned(const char *name, unsigned size) {
    const ValueType *type = value_type_named(name);
    return type && type->kind != VALUE_UNTYPED ? type : value_type_sized(VALUE_UNSIGNED, type ? type->size : size);
}

static bool is_untyped(const char *name) {
    return name[0] == 'b' && isdigit((unsigned char)name[1]);
}

/* Bits are a float if no instruction takes them as an integer, and else signed if any takes them so. */
static const ValueType *type_merge(const ValueType *known, const ValueType *used, unsigned size) {
    if (!used || used->kind == VALUE_UNTYPED || (used->kind == VALUE_FLOAT && (known || used->size != size)))
        return known;
    if (used->kind == VALUE_FLOAT)
        return used;
    return known && known->kind == VALUE_SIGNED ? known : value_type_sized(used->kind, size);
}

const ValueType **registers_infer_types(Task *task, const ptxvm_listing *listing) {
    const ValueType **types = task_alloc(task, listing->register_count + 1, sizeof *types);
    for (const ptxvm_instruction *const *at = listing->instructions; *at; at++) {
        for (const ptxvm_operand *const *operand = (*at)->operands; *operand; operand++) {
            const ptxvm_register *reg = (*operand)->reg;
            if (reg && !(*operand)->is_address && is_untyped(reg->type))
                types[reg->index] = type_merge(types[reg->index], value_type_named((*operand)->type), reg->bits / 8);
        }
    }
    for (const ptxvm_register *const *reg = listing->registers; *reg; reg++)
        if (!is_untyped((*reg)->type))
            types[(*reg)->index] = type_or_unsigned((*reg)->type, ((*reg)->bits + 7) / 8);
    return types;
}

LaneValues engine_read_register(const Engine *engine, Scope scope, const ptxvm_register *reg) {
    const ValueType *type = engine->annotations[reg->listing->index].types[reg->index];
    LaneValues values = {type ? type : value_type_sized(VALUE_UNSIGNED, reg->bits / 8), is_untyped(reg->type), !type};
    values.known = ptxvm_session_read_register(engine->session, scope.warp, scope.depth, reg, values.bits) &
                   engine_launched_lanes(engine, scope.warp);
    return values;
}

/* Of two declarations, the innermost that is in force wins; then the last that has been. */
static uint64_t scope_rank(Scope scope, uint32_t first, uint32_t end) {
    uint32_t here = scope.instruction->index;
    return first > here ? 1 : (uint64_t)(1 + (here < end)) << 32 | first;
}

const ptxvm_register *register_lookup(Scope scope, const char *name) {
    const ptxvm_register *best = NULL;
    for (const ptxvm_register *const *reg = scope.instruction->listing->registers; *reg; reg++)
        if (text_equals((*reg)->name, name) &&
            (!best || scope_rank(scope, (*reg)->first, (*reg)->end) > scope_rank(scope, best->first, best->end)))
            best = *reg;
    return best;
}

static bool refuse_name(Task *task, Scope scope, const char *noun, NearMiss near_miss) {
    const ptxvm_listing *listing = scope.instruction->listing;
    for (const ptxvm_register *const *reg = listing->registers; *reg; reg++)
        near_miss_offer(&near_miss, (*reg)->name);
    bool is_numbered = strpbrk(near_miss.typed, DIGITS) != NULL && near_miss.typed[0] == '%'; /* all are near */
    return task_fail(task, STATUS_USAGE, "no %s %s in %s%s", noun, near_miss.typed,
                     name_plain(task, listing->function->name),
                     is_numbered ? "" : near_miss_text(task, &near_miss, ""));
}

const ptxvm_register *engine_find_register(Task *task, Scope scope, const char *name) {
    const ptxvm_register *reg = register_lookup(scope, name);
    if (!reg)
        refuse_name(task, scope, "register", (NearMiss){name});
    return reg;
}

static uint64_t symbol_rank(Scope scope, const ptxvm_symbol *symbol) {
    return symbol->listing == scope.instruction->listing ? 1 + scope_rank(scope, symbol->first, symbol->end)
                                                         : !symbol->listing;
}

static const ptxvm_symbol *symbol_lookup(const Engine *engine, Scope scope, const char *name) {
    const ptxvm_symbol *best = NULL;
    for (const ptxvm_symbol *const *symbol = ptxvm_session_symbols(engine->session); *symbol; symbol++)
        if (text_equals((*symbol)->name, name) && (!best || symbol_rank(scope, *symbol) > symbol_rank(scope, best)))
            best = *symbol;
    return best;
}

/* `tile` finds `_ZZ6kernelPfE4tile`. */
static const ptxvm_symbol *symbol_lookup_plain(Task *task, const Engine *engine, const char *name) {
    for (const ptxvm_symbol *const *symbol = ptxvm_session_symbols(engine->session); *symbol; symbol++) {
        if (!text_after((*symbol)->name, "_Z"))
            continue;
        const char *plain = name_plain(task, (*symbol)->name), *colon = strrchr(plain, ':');
        if (text_equals(colon ? colon + 1 : plain, name))
            return *symbol;
    }
    return NULL;
}

bool space_parse(const char *name, ptxvm_space *space) {
    for (ptxvm_space each = PTXVM_GENERIC; each <= PTXVM_PARAM; each++) {
        if (text_equals(ptxvm_space_name(each), name + (*name == '.'))) {
            *space = each;
            return true;
        }
    }
    return false;
}

void values_load(const Engine *engine, ptxvm_warp warp, LaneValues *values) {
    ptxvm_space space = PTXVM_GENERIC;
    if (values->space)
        space_parse(values->space, &space);
    const ValueType *element = values->element ? values->element : value_type_named("b32");
    LaneValues loaded = {type_or_unsigned(element->name, element->size), element->kind == VALUE_UNTYPED};
    EACH_LANE (lane, values->known & engine_launched_lanes(engine, warp))
        if (ptxvm_session_read_memory(engine->session, warp, lane, space, values->bits[lane], &loaded.bits[lane],
                                      element->size))
            loaded.known |= lane_bit(lane);
    *values = loaded;
}

/* The address of one of the launch's buffers points to its type. */
static void address_describe(const Engine *engine, LaneValues *values) {
    for (const Buffer *buffer = engine->launch.buffers.first; buffer && values->known; buffer = buffer->next) {
        if (buffer->address == values->bits[lane_first(values->known)]) {
            values->space = ptxvm_space_name(PTXVM_GLOBAL);
            values->element = buffer->array.type;
        }
    }
}

static LaneValues symbol_evaluate(const Engine *engine, Scope scope, const ptxvm_symbol *symbol, bool wants_address) {
    LaneValues values = {value_type_named("u64"), .space = ptxvm_space_name(symbol->space),
                         .element = value_type_named(symbol->type)};
    EACH_LANE (lane, engine_launched_lanes(engine, scope.warp))
        if (ptxvm_session_symbol_address(engine->session, scope.warp, lane, symbol, &values.bits[lane]))
            values.known |= lane_bit(lane);
    if (symbol->space != PTXVM_PARAM || wants_address || !values.element || values.element->size != symbol->size) {
        bool is_bytes = values.element == value_type_named("b8"); /* as compilers declare any array */
        values.element = is_bytes && symbol->size >= sizeof(uint32_t) ? value_type_named("b32") : values.element;
        return values;
    }
    values_load(engine, scope.warp, &values);
    address_describe(engine, &values);
    return values;
}

static bool special_evaluate(const Engine *engine, Scope scope, const char *name, LaneValues *values) {
    static const char *const aliases[][2] = {{"threadIdx.", "%tid."},
                                             {"blockIdx.", "%ctaid."},
                                             {"blockDim.", "%ntid."},
                                             {"gridDim.", "%nctaid."},
                                             {"lane", "%laneid"}};
    char spelling[64];
    for (size_t i = 0; i < COUNT_OF(aliases) && *name != '%'; i++) {
        const char *rest = text_after(name, aliases[i][0]);
        if (rest && snprintf(spelling, sizeof spelling, "%s%s", aliases[i][1], rest) < (int)sizeof spelling)
            name = spelling;
    }
    *values = values_uniform(value_type_named("s32"), LANE_COUNT);
    values->known = engine_launched_lanes(engine, scope.warp);
    if (text_equals(name, "warpSize") || text_equals(name, "WARP_SZ"))
        return true;
    const char *type = ptxvm_session_read_special(engine->session, scope.warp, name, values->bits);
    if (type)
        values->type = type_or_unsigned(type, 1);
    return type != NULL;
}

bool name_evaluate(Task *task, const Engine *engine, Scope scope, const char *name, bool wants_address,
                   LaneValues *values) {
    const ptxvm_register *reg = register_lookup(scope, name);
    if (reg) {
        *values = engine_read_register(engine, scope, reg);
        return true;
    }
    const ptxvm_symbol *symbol = symbol_lookup(engine, scope, name);
    if (!symbol && special_evaluate(engine, scope, name, values))
        return true;
    symbol = symbol ? symbol : symbol_lookup_plain(task, engine, name);
    if (symbol) {
        *values = symbol_evaluate(engine, scope, symbol, wants_address);
        return true;
    }
    for (const Buffer *buffer = engine->launch.buffers.first; buffer; buffer = buffer->next) {
        if (text_equals(buffer->name, name)) { /* one that a struct points to, or a .func's result */
            *values = values_uniform(value_type_named("u64"), buffer->address);
            address_describe(engine, values);
            return true;
        }
    }
    NearMiss near_miss = {name};
    for (const ptxvm_symbol *const *each = ptxvm_session_symbols(engine->session); *each; each++)
        near_miss_offer(&near_miss, (*each)->name);
    return refuse_name(task, scope, *name == '%' ? "register" : "register or variable", near_miss);
}
