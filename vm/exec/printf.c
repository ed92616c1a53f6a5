#include "vm/exec/printf.h"

#include "vm/exec/access.h"
#include "vm/exec/fault.h"

#include <locale.h>
#include <stdlib.h>

enum { LONGEST_STRING = 1 << 20, WIDEST_FIELD = 1 << 16, MOST_FLAGS = 8 };

char *caller_read_string(const Caller *caller, uint64_t address) {
    Text text;
    if (!text_open(&text)) {
        exec_fault(caller->exec, caller->insn, caller->lane, FAULT_HOST_MEMORY, "the host has no memory for a string");
        return NULL;
    }
    char byte = 0;
    for (uint64_t i = 0;
         i < LONGEST_STRING &&
         access_read(caller->exec, caller->insn, caller->lane, SPACE_GENERIC, address + i, &byte, 1) && byte;
         i++)
        fputc(byte, text.stream);
    fclose(text.stream);
    if (!caller->exec->outcome && text.bytes)
        return text.bytes;
    free(text.bytes);
    return NULL;
}

typedef struct Formatter {
    const Caller *caller;
    FILE *out;
    const char *at;
    uint64_t next_argument;
    int argument_count;
} Formatter;

/* Each argument is aligned to its size. After a fault they are all 0. */
static uint64_t take_argument(Formatter *formatter, uint32_t size) {
    const Caller *caller = formatter->caller;
    uint64_t address = (formatter->next_argument + size - 1) / size * size, value = 0;
    formatter->next_argument = address + size;
    formatter->argument_count++;
    if (!caller->exec->outcome)
        access_read(caller->exec, caller->insn, caller->lane, SPACE_GENERIC, address, &value, size);
    return value;
}

/* A width or a precision. */
static int take_number(Formatter *formatter) {
    long number = 0;
    if (*formatter->at == '*') {
        formatter->at++;
        number = (int32_t)take_argument(formatter, sizeof(int32_t));
    } else if (*formatter->at >= '0' && *formatter->at <= '9') {
        char *end = NULL;
        number = strtol(formatter->at, &end, 10);
        formatter->at = end;
    }
    return number > WIDEST_FIELD ? WIDEST_FIELD : number < -WIDEST_FIELD ? -WIDEST_FIELD : (int)number;
}

typedef struct Conversion {
    const char *flags;
    int flag_count, width, precision;
    unsigned bits; /* of an integer */
    char letter;
} Conversion;

static Conversion take_conversion(Formatter *formatter) {
    Conversion conversion = {.flags = formatter->at, .precision = -1, .bits = 32};
    size_t flag_count = strspn(formatter->at, "-+ #0");
    conversion.flag_count = flag_count < MOST_FLAGS ? (int)flag_count : MOST_FLAGS;
    formatter->at += flag_count;
    conversion.width = take_number(formatter);
    if (*formatter->at == '.') {
        formatter->at++;
        conversion.precision = take_number(formatter);
    }
    for (; *formatter->at && strchr("hlzjt", *formatter->at); formatter->at++)
        conversion.bits = *formatter->at != 'h' ? 64 : conversion.bits == 16 ? 8 : 16;
    conversion.letter = *formatter->at;
    formatter->at += conversion.letter != '\0';
    return conversion;
}

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static void print_string(Formatter *formatter, const char *format, const Conversion *conversion) {
    uint64_t address = take_argument(formatter, sizeof address);
    char *string = address ? caller_read_string(formatter->caller, address) : NULL;
    fprintf(formatter->out, format, conversion->width, conversion->precision, string ? string : "(null)");
    free(string);
}

/* False if it is no conversion that a device knows. */
static bool print_conversion(Formatter *formatter, const Conversion *conversion) {
    char format[MOST_FLAGS + sizeof "%*.*lld"], letter = conversion->letter;
    bool is_integer = strchr("diouxX", letter), has_precision = letter != 'c' && letter != 'p';
    snprintf(format, sizeof format, "%%%.*s*%s%s%c", conversion->flag_count, conversion->flags,
             has_precision ? ".*" : "", is_integer ? "ll" : "", letter);
    if (is_integer) {
        unsigned unused = 64 - conversion->bits;
        uint64_t top = take_argument(formatter, conversion->bits == 64 ? 8 : 4) << unused;
        long long value = letter == 'd' || letter == 'i' ? (int64_t)top >> unused : (long long)(top >> unused);
        fprintf(formatter->out, format, conversion->width, conversion->precision, value);
    } else if (strchr("fFeEgGaA", letter)) {
        uint64_t bits = take_argument(formatter, sizeof bits);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        fprintf(formatter->out, format, conversion->width, conversion->precision, value);
    } else if (letter == 's') {
        print_string(formatter, format, conversion);
    } else if (letter == 'c') {
        fprintf(formatter->out, format, conversion->width, (int)take_argument(formatter, sizeof(int32_t)));
    } else if (letter == 'p') {
        fprintf(formatter->out, format, conversion->width, (void *)take_argument(formatter, sizeof(uint64_t)));
    } else {
        return letter == '%' && fputc('%', formatter->out);
    }
    return true;
}

int format_arguments(const Caller *caller, FILE *out, const char *format, uint64_t arguments) {
    Formatter formatter = {caller, out, format, arguments};
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL), previous = uselocale(plain);
    while (*formatter.at && !caller->exec->outcome) {
        const char *start = formatter.at++;
        if (*start == '%') {
            Conversion conversion = take_conversion(&formatter);
            if (conversion.letter && print_conversion(&formatter, &conversion))
                continue;
        }
        fwrite(start, 1, (size_t)(formatter.at - start), out);
    }
    uselocale(previous);
    if (plain)
        freelocale(plain);
    return caller->exec->outcome ? -1 : formatter.argument_count;
}
