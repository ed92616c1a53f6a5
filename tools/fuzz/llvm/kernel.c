#include "tools/fuzz/llvm/kernel.h"

#include <sys/param.h>

#include "tools/fuzz/kit/words.h"
#include "tools/support/draft.h"
#include "tools/support/text.h"

enum { WIDEST_ACCESS = 16, UNWRITTEN_BYTE = 0xa5 };

typedef struct Printer {
    Task *task;
    Draft module; /* declarations, globals and helpers */
    FILE *out;
    const Program *program;
    size_t index;
    bool is_for_host;
} Printer;

static const char *node_name(const Printer *printer, const Node *node) {
    return task_format(printer->task, "%%v%td", node - printer->program->nodes);
}

static const char *node_spell(const Printer *printer, const Node *node) {
    return node->source == SOURCE_CONSTANT ? ir_constant(printer->task, node->type, node->values)
                                           : node_name(printer, node);
}

static const char *placeholder_expand(const Printer *printer, const Node *node, char letter) {
    Task *task = printer->task;
    const Node *nodes = printer->program->nodes;
    const Pick *pick = &node->pick;
    switch (letter) {
    case 'r': return node_name(printer, node);
    case 'n': return node_name(printer, node) + 1;
    case 'R': return ir_name(task, node->type);
    case 'T': return ir_name(task, pick->type);
    case 'U': return ir_name(task, pick->other);
    case 'F': return ir_name(task, ir_shaped(ir_integer(1), pick->type.count));
    case 't': return ir_mangle(task, pick->type);
    case 'u': return ir_mangle(task, pick->other);
    case 'z': return task_format(task, "%u", (pick->type.bits * ir_length(pick->type) + 7) / 8);
    case 'w': return pick_word(task, pick);
    case 'f': return pick_flags(task, pick, " ");
    case 'g': return task_format(task, "@t%zu_v%td", printer->index, node - nodes);
    case 'l': return printer->program->lanes > 1 ? "%lane" : "0";
    default:
        return letter >= 'a' ? node_spell(printer, &nodes[node->operands[letter - 'a']])
                             : ir_name(task, nodes[node->operands[letter - 'A']].type);
    }
}

static const char *template_expand(const Printer *printer, const Node *node, const char *text) {
    Draft draft;
    FILE *out = draft_open(&draft);
    for (; *text; text++) {
        if (*text == '$')
            fputs(placeholder_expand(printer, node, *++text), out);
        else
            fputc(*text, out);
    }
    return draft_close(printer->task, &draft);
}

/* Indents all but labels and what stands outside a function's body. */
static void lines_print(Task *task, FILE *out, const char *text) {
    for (char **line = words_list(task, text, "\n"); *line; line++) {
        bool is_outdented =
            strchr(":{", (*line)[strlen(*line) - 1]) || strchr("@}", **line) || text_after(*line, "declare");
        fprintf(out, "%s%s\n", is_outdented ? "" : "  ", *line);
    }
}

static void module_add(Printer *printer, const char *text) {
    fflush(printer->module.stream);
    if (!text_after(text, "declare") || !printer->module.text || !strstr(printer->module.text, text))
        lines_print(printer->task, printer->module.stream, text);
}

static void operation_print(Printer *printer, const Node *node) {
    static const char *const parameters[] = {"", "$A", "$A, $B", "$A, $B, $C"};
    static const char *const arguments[] = {"", "$A $a", "$A $a, $B $b", "$A $a, $B $b, $C $c"};
    Task *task = printer->task;
    const char *text = node->pick.op->text, *module = node->pick.op->module;
    if (text_after(text, "llvm.")) {
        module = task_format(task, "declare $R @%s(%s)", text, parameters[node_operand_count(node)]);
        text = task_format(task, "$r = call$f $R @%s(%s)", text, arguments[node_operand_count(node)]);
    }
    if (module)
        module_add(printer, template_expand(printer, node, module));
    lines_print(task, printer->out, template_expand(printer, node, text));
}

static const char *pointer_type(const Printer *printer, IrType type) {
    bool is_global = printer->program->style & STYLE_GLOBAL_POINTERS;
    return task_format(printer->task, "%s%s*", ir_name(printer->task, ir_container(type)),
                       is_global ? " addrspace(1)" : "");
}

/* Prints what finds the thread's element of a buffer, and returns the end of a load or a store of it. */
static const char *access_prepare(const Printer *printer, const Node *node, const char *role) {
    Task *task = printer->task;
    const char *pointer = pointer_type(printer, node->type);
    const char *name = task_format(task, "%s.%s", node_name(printer, node), role);
    if (printer->program->lanes > 1) {
        fprintf(printer->out, "  %s.at = getelementptr %s, %s %s, i32 %%lane\n", name,
                ir_name(task, ir_container(node->type)), pointer, name);
        name = task_format(task, "%s.at", name);
    }
    size_t align = printer->program->style & STYLE_UNALIGNED ? 1 : MIN(ir_stride(node->type), WIDEST_ACCESS);
    return task_format(task, "%s %s, align %zu", pointer, name, align);
}

static const char *input_name(const Printer *printer, const Node *node) {
    return task_format(printer->task, "%s%s", node_name(printer, node), ir_is_container(node->type) ? "" : ".wide");
}

static void input_print(const Printer *printer, const Node *node) {
    const char *container = ir_name(printer->task, ir_container(node->type)), *name = input_name(printer, node);
    if (node->source == SOURCE_BUFFER) {
        const char *access = access_prepare(printer, node, "in");
        fprintf(printer->out, "  %s = load %s, %s\n", name, container, access);
    }
    if (!ir_is_container(node->type))
        fprintf(printer->out, "  %s = trunc %s %s to %s\n", node_name(printer, node), container, name,
                ir_name(printer->task, node->type));
}

static void output_print(const Printer *printer, const Node *node) {
    const char *container = ir_name(printer->task, ir_container(node->type)), *value = node_spell(printer, node);
    if (!ir_is_container(node->type)) {
        const char *extended = task_format(printer->task, "%s.extended", node_name(printer, node));
        fprintf(printer->out, "  %s = %s %s %s to %s\n", extended,
                printer->program->style & STYLE_SIGN_EXTENDS ? "sext" : "zext", ir_name(printer->task, node->type),
                value, container);
        value = extended;
    }
    const char *access = access_prepare(printer, node, "out");
    fprintf(printer->out, "  store %s %s, %s\n", container, value, access);
}

static void signature_print(const Printer *printer) {
    const Program *program = printer->program;
    const Node *end = program->nodes + program->count;
    const char *separator = "", *attributes = program->style & STYLE_READ_ONLY ? " noalias readonly" : "";
    fprintf(printer->out, "\ndefine %svoid @t%zu(", printer->is_for_host ? "" : "ptx_kernel ", printer->index);
    for (const Node *node = program->nodes; node < end; node++) {
        if (node->source == SOURCE_BUFFER)
            fprintf(printer->out, "%s%s%s %s.in", separator, pointer_type(printer, node->type), attributes,
                    node_name(printer, node));
        else if (node->source == SOURCE_PARAMETER)
            fprintf(printer->out, "%s%s %s", separator, ir_name(printer->task, ir_container(node->type)),
                    input_name(printer, node));
        if (node->source <= SOURCE_PARAMETER)
            separator = ", ";
    }
    for (const Node *node = program->nodes; node < end; node++) {
        if (node->is_output) {
            fprintf(printer->out, "%s%s %s.out", separator, pointer_type(printer, node->type),
                    node_name(printer, node));
            separator = ", ";
        }
    }
    fputs(") {\n", printer->out);
}

static void kernel_print(Printer *printer) {
    const Program *program = printer->program;
    const Node *end = program->nodes + program->count;
    signature_print(printer);
    for (const Node *node = program->nodes; node < end; node++)
        if (node->source == SOURCE_OPERATION && node->pick.op->entry)
            lines_print(printer->task, printer->out, template_expand(printer, node, node->pick.op->entry));
    if (program->lanes > 1) {
        module_add(printer, "declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()");
        fputs("  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()\n", printer->out);
    }
    for (const Node *node = program->nodes; node < end; node++) {
        if (node->source == SOURCE_OPERATION)
            operation_print(printer, node);
        else if (node->source != SOURCE_CONSTANT)
            input_print(printer, node);
        if (node->is_output)
            output_print(printer, node);
    }
    fputs("  ret void\n}\n", printer->out);
}

const char *kernels_print(Task *task, const Program *const *programs, size_t count, bool is_for_host) {
    Draft kernels;
    Printer printer = {task, .out = draft_open(&kernels), .is_for_host = is_for_host};
    draft_open(&printer.module);
    for (; printer.index < count; printer.index++) {
        printer.program = programs[printer.index];
        kernel_print(&printer);
    }
    const char *module = draft_close(task, &printer.module);
    return task_format(task, "%s%s%s%s", is_for_host ? "" : "target triple = \"nvptx64-nvidia-cuda\"\n",
                       *module ? "\n" : "", module, draft_close(task, &kernels));
}

/* The noise depends only on the value, so that it stays the same while a test shrinks. */
static Wide element_widen(const Program *program, IrType type, Wide bits, bool is_output) {
    if (ir_is_container(type))
        return bits;
    if (is_output)
        return program->style & STYLE_SIGN_EXTENDS ? (Wide)ir_signed(type, bits) : bits;
    Rng rng = {(uint64_t)bits};
    return (Wide)rng_next(&rng) << type.bits | bits;
}

static TrialArgument argument_make(Task *task, const Program *program, const Node *node, bool is_output) {
    bool is_buffer = is_output || node->source == SOURCE_BUFFER;
    size_t lanes = is_buffer ? program->lanes : 1, stride = ir_stride(node->type), size = lanes * stride;
    size_t element_size = ir_container(node->type).bits / 8;
    unsigned char *blank = memset(task_alloc(task, size, 1), UNWRITTEN_BYTE, size);
    unsigned char *bytes = memcpy(task_alloc(task, size, 1), blank, size);
    for (size_t lane = 0; lane < lanes; lane++) {
        for (unsigned i = 0; i < ir_length(node->type); i++) {
            Wide bits = element_widen(program, node->type, node->values[lane].elements[i], is_output);
            memcpy(bytes + lane * stride + i * element_size, &bits, element_size);
        }
    }
    const char *name = task_format(task, "v%td%s", node - program->nodes, is_output ? ".out" : is_buffer ? ".in" : "");
    return (TrialArgument){name,      ir_value_type(node->type)->name, size,
                           is_buffer, is_output ? blank : bytes,       is_output ? bytes : NULL};
}

Trial kernel_make_trial(Task *task, const Program *program, size_t index) {
    const Node *end = program->nodes + program->count;
    Trial trial = {task_format(task, "t%zu", index), {1, 1, 1}, {program->lanes, 1, 1}};
    trial.arguments = task_alloc(task, 2 * program->count, sizeof *trial.arguments);
    for (const Node *node = program->nodes; node < end; node++)
        if (node->source <= SOURCE_PARAMETER)
            trial.arguments[trial.argument_count++] = argument_make(task, program, node, false);
    for (const Node *node = program->nodes; node < end; node++)
        if (node->is_output)
            trial.arguments[trial.argument_count++] = argument_make(task, program, node, true);
    return trial;
}
