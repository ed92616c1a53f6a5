#include "vm/exec/fault.h"

#include "vm/exec/quotation.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { EXCERPT_WIDTH = 160, CALLERS_SHOWN = 8 };

bool text_open(Text *text) {
    *text = (Text){0};
    text->stream = open_memstream(&text->bytes, &text->length);
    return text->stream != NULL;
}

char *text_close(Text *text) {
    fclose(text->stream);
    if (text->bytes && text->length && text->bytes[text->length - 1] == '\n')
        text->bytes[text->length - 1] = '\0';
    return text->bytes;
}

const char *fault_kind_name(FaultKind kind) {
    static const char NAMES[][16] = {"out-of-bounds", "misaligned",     "trap",        "assert",
                                     "deadlock",      "step-limit",     "interrupted", "bad-target",
                                     "bad-operand",   "stack-overflow", "unsupported", "host-memory"};
    return (size_t)kind < sizeof NAMES / sizeof *NAMES ? NAMES[kind] : "unknown";
}

const Op *insn_op(const Code *code, const Insn *insn) {
    while (insn < code->insns + code->insn_count && !insn->detail->op)
        insn++;
    return insn < code->insns + code->insn_count ? insn->detail->op : NULL;
}

static Span insn_span(const Code *code, const Insn *insn) {
    const Op *op = insn_op(code, insn);
    return op ? op->span : code->function->closing_brace;
}

uint32_t insn_line(const Module *module, const Code *code, const Insn *insn) {
    return source_line_of(&module->source, insn_span(code, insn).offset);
}

FileLine insn_file_line(const Module *module, const Code *code, const Insn *insn) {
    return source_file_line(&module->source, insn_line(module, code, insn));
}

void write_line(FILE *out, const Module *module, const Code *code, const Insn *insn) {
    FileLine place = insn_file_line(module, code, insn);
    fprintf(out, "line %u", place.line);
    if (module->source.units.count > 1)
        fprintf(out, " of %s", place.file);
}

const char *op_source(const Module *module, const Op *op, uint32_t *line, uint32_t *column) {
    if (!op || op->loc == NO_INDEX)
        return NULL;
    const SourceLoc *loc = &module->locs.items[op->loc];
    while (loc->inlined_at != NO_INDEX)
        loc = &module->locs.items[loc->inlined_at];
    *line = loc->line;
    *column = loc->column;
    return module_loc_file(module, loc);
}

static const char *insn_source(const Module *module, const Code *code, const Insn *insn, uint32_t *line) {
    return op_source(module, insn_op(code, insn), line, &(uint32_t){0});
}

void write_excerpt(FILE *out, const Module *module, const Code *code, const Insn *insn) {
    Span span = insn_span(code, insn);
    FileLine place = insn_file_line(module, code, insn);
    fprintf(out, "%6u | ", place.line);
    const char *text = module->source.text + span.offset;
    for (uint32_t i = 0; i < span.length && i < EXCERPT_WIDTH; i++)
        if (!isspace((unsigned char)text[i]))
            fputc(text[i], out);
        else if (!isspace((unsigned char)text[i + 1]))
            fputc(' ', out);
    fputs(span.length > EXCERPT_WIDTH ? "...\n" : "\n", out);
    uint32_t line = 0;
    const char *file = insn_source(module, code, insn, &line);
    if (!file || file == place.file)
        return;
    fprintf(out, "  from %s:%u", file, line);
    write_quotation(out, file, line);
    fputc('\n', out);
}

void fault_locate(Exec *exec, FaultKind kind, const Path *path, unsigned lane) {
    const Module *module = exec->grid->kernel->program->module;
    const Code *code = path->join->frame->code;
    Fault *fault = exec->fault;
    free(fault->message);
    *fault = (Fault){.kind = kind,
                     .line = insn_line(module, code, path->pc),
                     .block_index = exec->block->index,
                     .block = exec->block->id,
                     .thread = thread_id(exec->grid, exec->group, lane)};
    fault->source_file = insn_source(module, code, path->pc, &fault->source_line);
}

static void write_callers(FILE *out, const Module *module, const Frame *frame) {
    for (unsigned shown = 0; frame->bottom->parent; shown++) {
        if (shown == CALLERS_SHOWN) {
            fprintf(out, "  and %u more calls\n", frame->depth);
            return;
        }
        const Insn *call = frame->bottom->origin;
        frame = frame->bottom->parent->frame;
        fprintf(out, "  called from %s, ", symbol_title(frame->code->function->name).text);
        write_line(out, module, frame->code, call);
        fputc('\n', out);
    }
}

/* The first line of what is said is the headline. Any others are advice, and go last. */
__attribute__((format(printf, 5, 0))) static char *explain(const Exec *exec, const Insn *insn, unsigned lane,
                                                           const char *label, const char *format, va_list args) {
    char *said = NULL;
    Text text;
    if (vasprintf(&said, format, args) < 0)
        return NULL;
    if (!text_open(&text))
        return said;
    const Module *module = exec->grid->kernel->program->module;
    const Frame *frame = exec_frame(exec);
    const char *advice = strchrnul(said, '\n');
    Dim3 block = exec->block->id, thread = thread_id(exec->grid, exec->group, lane);
    FileLine place = insn_file_line(module, frame->code, insn);
    fprintf(text.stream, "%s:%u: %s: %.*s\n", place.file, place.line, label, (int)(advice - said), said);
    write_excerpt(text.stream, module, frame->code, insn);
    fprintf(text.stream, "  in %s, block (%u,%u,%u), thread (%u,%u,%u): warp %u, lane %u\n",
            symbol_title(frame->code->function->name).text, block.x, block.y, block.z, thread.x, thread.y, thread.z,
            exec->group->first_warp + lane / WARP_SIZE, lane % WARP_SIZE);
    write_callers(text.stream, module, frame);
    if (*advice)
        fprintf(text.stream, "  %s\n", advice + 1);
    free(said);
    return text_close(&text);
}

const Insn *exec_fault(Exec *exec, const Insn *insn, unsigned lane, FaultKind kind, const char *format, ...) {
    const Insn *stop = exec_leave(exec, insn, OUTCOME_FAULT);
    fault_locate(exec, kind, exec->path, lane);
    va_list args;
    va_start(args, format);
    exec->fault->message = explain(exec, insn, lane, fault_kind_name(kind), format, args);
    va_end(args);
    return stop;
}

void exec_warn(Exec *exec, const Insn *insn, unsigned lane, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *message = explain(exec, insn, lane, "warning", format, args);
    va_end(args);
    if (message) {
        size_t length = strlen(message);
        message[length] = '\n';
        machine_output(exec->grid->machine, CHANNEL_NOTICE, message, length + 1);
    }
    free(message);
}
