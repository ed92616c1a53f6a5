#include "tools/fuzz/cuda/print.h"

#include <string.h>

#include "tools/fuzz/cuda/signature.h"
#include "tools/support/draft.h"

typedef struct Printer {
    Task *task;
    const Kernel *kernel;
    const char *name;
    VariableSet named;
    FILE *module; /* gets each function once it is whole, so callees come first */
    FILE *out;    /* the function in hand */
    unsigned depth, callee_count;
} Printer;

static const char *expression_spell(Printer *printer, const Node *node);
static void statement_print(Printer *printer, const Node *node);

PRINTF_LIKE(2) static void line(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = task_format_list(printer->task, format, arguments);
    va_end(arguments);
    printer->depth -= text[0] == '}';
    fprintf(printer->out, "%*s%s\n", (int)printer->depth * 2, "", text);
    printer->depth += text[strlen(text) - 1] == '{';
}

static const char *converted(Printer *printer, const char *text, Scalar from, Scalar to) {
    Scalar between = scalar_between(from, to);
    if (between)
        text = converted(printer, text, from, between);
    return from == to ? text : task_format(printer->task, "(%s)%s", scalars[to].spelling, text);
}

static const char *child_spell(Printer *printer, const Node *node, unsigned index) {
    const Node *child = node->children[index];
    return converted(printer, expression_spell(printer, child), kernel_gives(printer->kernel, child),
                     kernel_wants(printer->kernel, node, index));
}

/* As declared. */
static const char *name_spell(Printer *printer, unsigned variable) {
    const char *name = variable_name(printer->task, printer->kernel, printer->named, variable);
    bool is_global = printer->kernel->variables[variable].storage == STORAGE_TABLE;
    return is_global ? task_format(printer->task, "%s_%s", printer->name, name) : name;
}

/* The element that a read or an assignment names; `child` is where its index would be. */
static const char *place_spell(Printer *printer, const Node *node, unsigned child) {
    const Variable *variable = &printer->kernel->variables[node->variable];
    bool is_packed = variable->storage == STORAGE_PARAMETER && printer->kernel->packs_parameters;
    const char *owner = variable->storage == STORAGE_FIELD ? "s." : is_packed ? "pack." : "";
    const char *name = task_format(printer->task, "%s%s", owner, name_spell(printer, node->variable));
    if (child < node->child_count)
        return task_format(printer->task, "%s[%s]", name, child_spell(printer, node, child));
    return task_format(printer->task, "%s%s", name,
                       variable_is_buffer(variable) ? "[id]"
                       : variable->length           ? "[0]"
                                                    : "");
}

static const char *initializer_spell(Printer *printer, const Variable *variable) {
    const char *list = datum_literal(printer->task, variable->initial[0]);
    for (unsigned i = 1; i < variable->length; i++)
        list = task_join(printer->task, list, datum_literal(printer->task, variable->initial[i]));
    return variable->length ? task_format(printer->task, "{%s}", list) : list;
}

static const char *declarator_spell(Printer *printer, unsigned number) {
    const Variable *variable = &printer->kernel->variables[number];
    const char *type = scalars[variable->type].spelling, *name = name_spell(printer, number);
    if (variable->storage == STORAGE_INPUT)
        return task_format(printer->task, "const %s *%s%s", type, variable->is_qualified ? "__restrict__ " : "", name);
    const char *qualifier = variable->is_qualified ? "volatile " : "";
    if (variable->storage == STORAGE_TABLE)
        qualifier = variable->is_qualified ? "__constant__ " : "__device__ ";
    const char *text =
        task_format(printer->task, "%s%s %s%s", qualifier, type, variable_is_buffer(variable) ? "*" : "", name);
    if (variable->width)
        return task_format(printer->task, "%s : %u", text, variable->width);
    return variable->length ? task_format(printer->task, "%s[%u]", text, variable->length) : text;
}

static void definitions_print(Printer *printer, VariableSet set) {
    EACH_MEMBER (variable, set)
        line(printer, "%s = %s;", declarator_spell(printer, variable),
             initializer_spell(printer, &printer->kernel->variables[variable]));
}

static void locals_print(Printer *printer, VariableSet named) {
    definitions_print(printer, kernel_select(printer->kernel, named, STORAGE_LOCAL) |
                                   kernel_select(printer->kernel, named, STORAGE_COUNTER));
}

/* Prints the callee, and spells its call. */
static const char *call_spell(Printer *caller, const Node *node) {
    Task *task = caller->task;
    const char *first = child_spell(caller, node, 0), *second = child_spell(caller, node, 1);
    const char *name = task_format(task, "%s_f%u", caller->name, caller->callee_count++);
    const char *record = task_format(task, "%s_S", caller->name);
    bool has_record = kernel_select(caller->kernel, node_variables(node), STORAGE_FIELD);
    bool is_function = node->shape == NODE_CALL, is_lent = !is_function && node->detail & CALL_BY_REFERENCE;
    bool returns_record = has_record && !is_function && !is_lent;
    const char *result = returns_record ? record : "void";
    Draft draft;
    Printer callee = *caller;
    callee.out = draft_open(&draft);
    callee.depth = 0;
    line(&callee, "static __device__ %s%s %s(%s, %s%s) {",
         node->detail & CALL_NOINLINE ? "__attribute__((noinline)) " : "",
         is_function ? scalars[node->type].spelling : result, name, declarator_spell(caller, 0),
         declarator_spell(caller, 1), has_record ? task_format(task, ", %s %ss", record, is_lent ? "&" : "") : "");
    VariableSet inner =
        node_variables(node->children[CALL_PARAMETERS]) | node_variables(node->children[node->child_count - 1]);
    locals_print(&callee, inner >> CALL_PARAMETERS << CALL_PARAMETERS);
    statement_print(&callee, node->children[CALL_PARAMETERS]);
    if (is_function || returns_record)
        line(&callee, "return %s;", is_function ? child_spell(&callee, node, CALL_PARAMETERS + 1) : "s");
    line(&callee, "}");
    fputs(draft_close(task, &draft), caller->module);
    caller->callee_count = callee.callee_count;
    return task_format(task, "%s%s(%s, %s%s)", returns_record ? "s = " : "", name, first, second,
                       has_record ? ", s" : "");
}

static const char *operation_spell(Printer *printer, const Node *node) {
    const char *text = "", *at = node->op->text;
    for (const char *mark; (mark = strchr(at, '$')); at = mark + 2) {
        const char *part = mark[1] == 'f' ? scalars[node->type].suffix : child_spell(printer, node, mark[1] - '0');
        text = task_format(printer->task, "%s%.*s%s", text, (int)(mark - at), at, part);
    }
    text = task_format(printer->task, "%s%s", text, at);
    bool is_promoted = !node->op->result && node->op->operation > DO_SELECT;
    return is_promoted ? converted(printer, text, scalar_promote(node->type), node->type) : text;
}

static const char *expression_spell(Printer *printer, const Node *node) {
    switch (node->shape) {
    case NODE_INDEX: return thread_indices[node->detail];
    case NODE_OPERATE: return operation_spell(printer, node);
    case NODE_CALL: return call_spell(printer, node);
    case NODE_READ: {
        const Variable *variable = &printer->kernel->variables[node->variable];
        const char *place = place_spell(printer, node, 0); /* a bit-field would be promoted by its width */
        return variable->width ? converted(printer, place, SCALAR_NONE, variable->type) : place;
    }
    default: return datum_literal(printer->task, node->constant);
    }
}

static void if_print(Printer *printer, const Node *node) {
    line(printer, "if (%s) {", child_spell(printer, node, 0));
    statement_print(printer, node->children[1]);
    const Node *otherwise = node->children[2];
    if (otherwise->shape != NODE_BLOCK || otherwise->child_count) {
        line(printer, "} else {");
        statement_print(printer, otherwise);
    }
    line(printer, "}");
}

static void loop_print(Printer *printer, const Node *node) {
    const char *counter = name_spell(printer, node->variable), *bound = child_spell(printer, node, 0);
    if (node->detail) {
        line(printer, "%s = 0;", counter);
        line(printer, "do {");
        statement_print(printer, node->children[1]);
        line(printer, "} while (%s++, %s < %s);", counter, counter, bound);
    } else {
        line(printer, "for (%s = 0; %s < %s; %s++) {", counter, counter, bound, counter);
        statement_print(printer, node->children[1]);
        line(printer, "}");
    }
}

static void switch_print(Printer *printer, const Node *node) {
    line(printer, "switch (%s) {", child_spell(printer, node, 0));
    for (unsigned i = 1; i < node->child_count; i++) {
        line(printer, "%s: {", i + 1 < node->child_count ? task_format(printer->task, "case %u", i - 1) : "default");
        statement_print(printer, node->children[i]);
        line(printer, "}%s", node->detail >> i & 1 ? "" : " break;");
    }
    line(printer, "}");
}

static void result_print(Printer *printer, const Node *node, const char *value) {
    Scalar to = printer->kernel->variables[node->variable].type;
    line(printer, "%s = %s;", name_spell(printer, node->variable), converted(printer, value, node->type, to));
}

static void shared_print(Printer *printer, const Node *node) {
    unsigned size = kernel_block_size(printer->kernel);
    const char *value = child_spell(printer, node, 0), *index = child_spell(printer, node, 1);
    line(printer, "{");
    line(printer, "static __shared__ %s tile[%u];", scalars[node->type].spelling, size);
    if (node->shape == NODE_EXCHANGE) {
        line(printer, "tile[id %% %u] = %s;", size, value);
    } else {
        line(printer, "tile[id %% %u] = id %% %u;", size, size);
        line(printer, "__syncthreads();");
        line(printer, "%s(&tile[%s], %s);", node->primitive->name, index, value);
        index = task_format(printer->task, "id %% %d", TALLY_CELLS);
    }
    line(printer, "__syncthreads();");
    result_print(printer, node, task_format(printer->task, "tile[%s]", index));
    line(printer, "__syncthreads();");
    line(printer, "}");
}

static void gather_print(Printer *printer, const Node *node) {
    const Primitive *primitive = node->primitive;
    bool is_partial = node->child_count > 1;
    if (is_partial) {
        line(printer, "{");
        line(printer, "bool joins = %s;", child_spell(printer, node, 1));
        line(printer, "unsigned lanes = __ballot_sync(~0u, joins);");
        line(printer, "if (joins) {");
    }
    const char *lanes = primitive->pattern == PATTERN_BLOCK_FOLD ? "" : is_partial ? "lanes, " : "~0u, ";
    bool is_vote = node->type == SCALAR_BOOL && primitive->combination != COMBINE_ADD; /* gives any non-zero value */
    const char *call = task_format(printer->task, "%s%s(%s%s)", is_vote ? "!!" : "", primitive->name, lanes,
                                   child_spell(printer, node, 0));
    line(printer, "%s = %s;", name_spell(printer, node->variable), call);
    if (is_partial) {
        line(printer, "}");
        line(printer, "}");
    }
}

static const char *atomic_spell(Printer *printer, const Node *node) {
    const char *operands = child_spell(printer, node, 0);
    if (node->primitive->combination == COMBINE_COMPARE_AND_SWAP)
        operands = task_join(printer->task, child_spell(printer, node, 1), operands);
    return task_format(printer->task, "%s(&%s[id], %s)", node->primitive->name, name_spell(printer, node->detail),
                       operands);
}

static void statement_print(Printer *printer, const Node *node) {
    switch (node->shape) {
    case NODE_ASSIGN: {
        const char *value = child_spell(printer, node, 0);
        line(printer, "%s = %s;", place_spell(printer, node, 1), value);
        break;
    }
    case NODE_IF: if_print(printer, node); break;
    case NODE_LOOP: loop_print(printer, node); break;
    case NODE_SWITCH: switch_print(printer, node); break;
    case NODE_BREAK: line(printer, "break;"); break;
    case NODE_CONTINUE: line(printer, "continue;"); break;
    case NODE_RETURN: line(printer, "return;"); break;
    case NODE_PROCEDURE: line(printer, "%s;", call_spell(printer, node)); break;
    case NODE_EXCHANGE:
    case NODE_TALLY: shared_print(printer, node); break;
    case NODE_GATHER: gather_print(printer, node); break;
    case NODE_ATOMIC: result_print(printer, node, atomic_spell(printer, node)); break;
    case NODE_SHUFFLE: {
        const char *value = child_spell(printer, node, 0);
        result_print(printer, node,
                     task_format(printer->task, "%s(~0u, %s, %s, %u)", node->primitive->name, value,
                                 child_spell(printer, node, 1), node->detail));
        break;
    }
    case NODE_SCATTER: {
        const char *value = child_spell(printer, node, 0);
        line(printer, "%s(&%s, %s);", node->primitive->name, place_spell(printer, node, 1), value);
        break;
    }
    default:
        for (unsigned i = 0; i < node->child_count; i++)
            statement_print(printer, node->children[i]);
    }
}

static void struct_print(Printer *printer, const char *suffix, VariableSet members) {
    if (!members)
        return;
    line(printer, "struct %s_%s {", printer->name, suffix);
    EACH_MEMBER (member, members)
        line(printer, "%s;", declarator_spell(printer, member));
    line(printer, "};");
}

static void entry_print(Printer *printer, VariableSet fields, VariableSet packed) {
    const Kernel *kernel = printer->kernel;
    const char *parameters = NULL, *initializers = NULL;
    EACH_MEMBER (buffer, signature_buffers(kernel))
        parameters = task_join(printer->task, parameters, declarator_spell(printer, buffer));
    EACH_MEMBER (value, signature_scalars(kernel) & ~packed)
        parameters = task_join(printer->task, parameters, declarator_spell(printer, value));
    if (packed)
        parameters = task_join(printer->task, parameters, task_format(printer->task, "%s_P pack", printer->name));
    line(printer, "extern \"C\" __global__ void %s(%s) {", printer->name, parameters ? parameters : "");
    const char *row = kernel->blocks > 1 ? "blockIdx.x" : kernel->rows > 1 ? "threadIdx.y" : NULL;
    line(printer, "unsigned id = %sthreadIdx.x;", row ? task_format(printer->task, "%s * blockDim.x + ", row) : "");
    EACH_MEMBER (field, fields)
        initializers = task_join(printer->task, initializers, initializer_spell(printer, &kernel->variables[field]));
    if (fields)
        line(printer, "%s_S s = {%s};", printer->name, initializers);
    locals_print(printer, printer->named);
    statement_print(printer, kernel->body);
    line(printer, "}");
}

void kernel_print(Task *task, FILE *out, const Kernel *kernel, const char *name) {
    Printer printer = {task, kernel, name, node_variables(kernel->body), out, out};
    VariableSet fields = kernel_select(kernel, printer.named, STORAGE_FIELD);
    VariableSet packed = kernel->packs_parameters ? signature_scalars(kernel) : 0;
    struct_print(&printer, "S", fields);
    struct_print(&printer, "P", packed);
    definitions_print(&printer, kernel_select(kernel, printer.named, STORAGE_TABLE));
    Draft draft;
    printer.out = draft_open(&draft);
    entry_print(&printer, fields, packed);
    fputs(draft_close(task, &draft), out);
}
