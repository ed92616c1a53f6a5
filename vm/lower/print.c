/* Lists IR. A slot is named by its class and its number: r3 holds 32 bits, d4 holds 64, and p5 is a predicate. */
#include "vm/exec/access.h"
#include "vm/exec/fault.h"
#include "vm/lower/lower.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct Printer {
    FILE *out;
    const Module *module;
    const Code *code;
} Printer;

/* Both lists are in the order of their offsets. */
static const void *find_slot(const void *items, size_t count, size_t item_size, SlotRef slot) {
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const SlotRef *at = (const SlotRef *)((const char *)items + middle * item_size);
        if (at->offset == slot.offset)
            return at;
        if (at->offset < slot.offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

static const Constant *find_constant(const Code *code, SlotRef slot) {
    return find_slot(code->constants, code->constant_count, sizeof(Constant), slot);
}

static void print_slot(const Printer *printer, SlotRef slot) {
    const Code *code = printer->code;
    const Constant *constant = find_constant(code, slot);
    const SlotRef *found = find_slot(code->slots, code->slot_count, sizeof *found, slot);
    if (slot.class == CLASS_NONE)
        fputc('_', printer->out);
    else if (constant)
        fprintf(printer->out, constant->value < 1 << 16 ? "%" PRIu64 : "%#" PRIx64, constant->value);
    else
        fprintf(printer->out, "%c%td", " prd"[slot.class], found - code->slots);
}

static void print_slots(const Printer *printer, const SlotRef *slots, uint32_t count, bool *is_first) {
    for (uint32_t i = 0; i < count; i++) {
        if (slots[i].class == CLASS_NONE)
            continue;
        fputs(*is_first ? " " : ", ", printer->out);
        print_slot(printer, slots[i]);
        *is_first = false;
    }
}

static void print_access(const Printer *printer, const Insn *insn) {
    const Detail *detail = insn->detail;
    bool is_first = false;
    fputs(" [", printer->out);
    const Constant *base = find_constant(printer->code, detail->sources[ACCESS_BASE]);
    int64_t offset = insn->immediate;
    if (base && detail->sources[ACCESS_INDEX].class == CLASS_NONE) {
        fprintf(printer->out, "%#" PRIx64, base->value + (uint64_t)offset);
        offset = 0;
    } else {
        print_slot(printer, detail->sources[ACCESS_BASE]);
    }
    if (detail->sources[ACCESS_INDEX].class != CLASS_NONE) {
        fputs(" + ", printer->out);
        print_slot(printer, detail->sources[ACCESS_INDEX]);
        fprintf(printer->out, " * %d", insn->scale);
    }
    if (offset)
        fprintf(printer->out, " %c %lld", offset < 0 ? '-' : '+', llabs(offset));
    fputc(']', printer->out);
    print_slots(printer, detail->sources + ACCESS_VALUES, detail->source_count - ACCESS_VALUES, &is_first);
}

static void print_operands(const Printer *printer, const Insn *insn) {
    const Meaning *meaning = &insn->detail->meaning;
    ptrdiff_t at = insn - printer->code->insns;
    bool is_first = true;
    if (meaning->kind == IR_LOAD || meaning->kind == IR_STORE || meaning->kind == IR_ATOMIC) {
        print_access(printer, insn);
        return;
    }
    if (meaning->kind == IR_CALL && meaning->call->function != NO_INDEX)
        fprintf(printer->out, " %s", printer->module->functions.items[meaning->call->function].name);
    print_slots(printer, insn->detail->sources, insn->detail->source_count, &is_first);
    if (meaning->kind == IR_BRANCH)
        fprintf(printer->out, " %td", at + insn->immediate);
    for (uint32_t i = 0; meaning->kind == IR_SWITCH && i < meaning->targets.count; i++)
        fprintf(printer->out, "%s%td", i ? " | " : " -> ", at + meaning->targets.distances[i]);
    if ((meaning->kind == IR_SWITCH || (meaning->kind == IR_BRANCH && insn->detail->guard.class)) && insn->join)
        fprintf(printer->out, ", joins at %td", at + insn->join);
    if (meaning->kind == IR_COUNT || (meaning->kind == IR_LOGIC && !meaning->name))
        fprintf(printer->out, meaning->kind == IR_COUNT ? " %d" : ", table %#x", insn->immediate);
    if (meaning->kind == IR_UNSUPPORTED)
        fprintf(printer->out, ": %s", meaning->lacking);
}

static void print_insn(const Printer *printer, const Insn *insn) {
    static const char NAMES[][12] = {
#define X(constant, name, traits) name,
        IR_KINDS(X)
#undef X
    };
    const Detail *detail = insn->detail;
    bool is_first = true;
    fprintf(printer->out, "%6td  line %-5u", insn - printer->code->insns,
            insn_line(printer->module, printer->code, insn));
    if (detail->guard.class) {
        fputs(detail->guard_negated ? " @!" : " @", printer->out);
        print_slot(printer, detail->guard);
    }
    print_slots(printer, detail->dests, detail->dest_count, &is_first);
    fprintf(printer->out, "%s %s", is_first ? "" : " =",
            detail->meaning.name ? detail->meaning.name : NAMES[detail->meaning.kind]);
    print_operands(printer, insn);
    fputc('\n', printer->out);
}

void code_print(FILE *out, const Module *module, const Code *code) {
    Printer printer = {out, module, code};
    fprintf(out, "%s %s: %u instructions, %u slots, %u constants, %u bytes of local memory\n",
            code->function->is_kernel ? "kernel" : "function", code->function->name, code->insn_count, code->slot_count,
            code->constant_count, code->local_size);
    for (const Insn *insn = code->insns; insn < code->insns + code->insn_count; insn++) {
        if (code->entry != code->insns && (insn == code->insns || insn == code->entry))
            fputs(insn == code->entry ? "  in each block:\n" : "  once for a launch:\n", out);
        print_insn(&printer, insn);
    }
}
