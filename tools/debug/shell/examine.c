#include "tools/debug/shell/examine.h"

#include <stdlib.h>

#include "tools/support/text.h"

enum { MOST_ELEMENTS = 1 << 24 };

typedef struct Format {
    uint64_t count;
    char letter;   /* or 0 */
    unsigned size; /* or 0 */
} Format;

/* Takes "/FMT" off the front of the operands, if it is there. */
static bool format_take(Task *task, char **operands, Format *format) {
    static const char sizes[] = "bhwg";
    *format = (Format){1};
    if (**operands != '/')
        return true;
    char *at = *operands + 1;
    if (strspn(at, DIGITS))
        format->count = strtoull(at, &at, 10);
    for (; *at && *at != ' ' && *at != '\t'; at++) {
        if (strchr(sizes, *at))
            format->size = 1U << (strchr(sizes, *at) - sizes);
        else if (strchr("xduft", *at))
            format->letter = *at;
        else
            return task_fail(task, STATUS_USAGE,
                             "a format is a count, one of x d u f t, and one of b h w g, as in /8fw");
    }
    *operands = text_trim(at);
    return (format->count >= 1 && format->count <= MOST_ELEMENTS) ||
           task_fail(task, STATUS_USAGE, "a count must be from 1 to %d", MOST_ELEMENTS);
}

static Radix format_radix(Format format, Radix otherwise) {
    return !format.letter         ? otherwise
           : format.letter == 'x' ? RADIX_HEX
           : format.letter == 't' ? RADIX_BINARY
                                  : RADIX_DECIMAL;
}

/* How to read bits that would otherwise be of some type. */
static const ValueType *format_type(Task *task, Format format, const ValueType *type) {
    unsigned size = format.size ? format.size : type->size;
    ValueKind kind = format.letter == 'f' ? VALUE_FLOAT : format.letter == 'd' ? VALUE_SIGNED : VALUE_UNSIGNED;
    if (size == type->size && (kind == type->kind || (!format.letter && type->kind != VALUE_UNTYPED)))
        return type;
    if (kind == VALUE_FLOAT && size == 1 && !format.size)
        size = sizeof(float);
    const ValueType *chosen = value_type_sized(kind, size);
    if (!chosen)
        task_record(task, STATUS_USAGE, "there is no float of one byte");
    return chosen;
}

static Radix values_radix(const LaneValues *values) {
    EACH_LANE (lane, values->known)
        if (value_suits_hex(values, lane))
            return RADIX_HEX;
    return RADIX_DECIMAL;
}

bool examine_values(Shell *shell, char *operands) {
    Format format;
    if (!format_take(shell->task, &operands, &format))
        return false;
    Printed printed = {operands};
    if (!engine_evaluate(shell->task, shell->engine, shell_scope(shell), operands, &printed.values))
        return false;
    format.size = printed.values.type->size;
    printed.radix = format_radix(format, values_radix(&printed.values));
    printed.values.type = format_type(shell->task, format, printed.values.type);
    if (printed.values.type)
        shell->presenter->values(shell, &printed);
    return printed.values.type != NULL;
}

bool examine_memory(Shell *shell, char *operands) {
    Task *task = shell->task;
    Format format;
    Examined examined;
    const ValueType *type = NULL;
    if (!format_take(task, &operands, &format) ||
        !engine_find_address(task, shell->engine, shell_scope(shell), operands, &examined.extent, &type) ||
        !(type = format_type(task, format, type)) || !array_create(task, type, format.count, &examined.array))
        return false;
    examined.extent.size = array_size(&examined.array);
    examined.radix = format_radix(format, RADIX_DECIMAL);
    if (!engine_read_memory(task, shell->engine, examined.extent, examined.array.bytes))
        return false;
    shell->presenter->memory(shell, &examined);
    return true;
}

Printed printed_register(const Shell *shell, Scope scope, const ptxvm_register *reg) {
    Printed printed = {reg->name, engine_read_register(shell->engine, scope, reg)};
    printed.radix = values_radix(&printed.values);
    return printed;
}

bool examine_registers(Shell *shell) {
    Scope scope = shell_scope(shell);
    const ptxvm_listing *listing = scope.instruction->listing;
    Printed *registers = task_alloc(shell->task, listing->register_count + 1, sizeof *registers);
    size_t count = 0;
    for (const ptxvm_register *const *reg = listing->registers; *reg; reg++)
        if ((*reg)->first <= scope.instruction->index && scope.instruction->index < (*reg)->end)
            registers[count++] = printed_register(shell, scope, *reg);
    shell->presenter->registers(shell, registers, count);
    return true;
}
