#include "runtime/cuda/call/call.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/output.h"

enum { TEXT_SHOWN = 200, WORDS_SHOWN = 8 };

static bool is_logging;

static _Thread_local struct {
    unsigned depth;
    bool is_per_thread;
} call;

__attribute__((constructor)) static void logging_read(void) {
    const char *setting = getenv("PTXVM_LOG_API");
    is_logging = setting && *setting && strcmp(setting, "0") != 0;
}

bool ptxvm_call_begin(bool is_per_thread) {
    if (call.depth++ > 0)
        return false;
    call.is_per_thread = is_per_thread;
    return is_logging;
}

void ptxvm_call_end(void) {
    call.depth--;
}

bool ptxvm_call_is_per_thread(void) {
    return call.is_per_thread;
}

void ptxvm_call_refuse(const char *name, atomic_flag *has_said) {
    if (!atomic_flag_test_and_set(has_said))
        output_explain("%s is not supported", name);
}

static void text_print(FILE *line, const char *text) {
    size_t length = strnlen(text, TEXT_SHOWN);
    fputc('"', line);
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)text[i];
        fprintf(line, isprint(byte) && byte != '"' && byte != '\\' ? "%c" : "\\x%02x", byte);
    }
    fputs(text[length] ? "\"..." : "\"", line);
}

static void words_print(FILE *line, const Argument *argument) {
    size_t count = argument->size / sizeof(uint32_t);
    fputc('{', line);
    for (size_t i = 0; i < count && i < WORDS_SHOWN; i++)
        fprintf(line, "%s%" PRIu32, i ? "," : "", ((const uint32_t *)argument->value)[i]);
    fputs(count > WORDS_SHOWN ? ",...}" : "}", line);
}

static void value_print(FILE *line, const Argument *argument) {
    uint64_t bits = 0;
    memcpy(&bits, argument->value, argument->size < sizeof bits ? argument->size : sizeof bits);
    if (argument->kind == ARGUMENT_WORDS)
        words_print(line, argument);
    else if (argument->kind == ARGUMENT_TEXT && bits)
        text_print(line, (const char *)bits);
    else if (argument->kind == ARGUMENT_FLOAT)
        fprintf(line, "%g", *(const float *)argument->value);
    else if (argument->kind == ARGUMENT_SIGNED)
        fprintf(line, "%d", (int)bits);
    else
        fprintf(line, argument->kind == ARGUMENT_UNSIGNED ? "%" PRIu64 : "%#" PRIx64, bits);
}

void ptxvm_call_log(const char *name, const Argument *arguments, const char *result, const Argument *output) {
    char *text = NULL;
    size_t length = 0;
    FILE *line = open_memstream(&text, &length);
    if (!line)
        return;
    fprintf(line, "%s(", name);
    for (const Argument *argument = arguments; argument->name; argument++) {
        fprintf(line, "%s%s=", argument == arguments ? "" : ", ", argument->name);
        value_print(line, argument);
    }
    fprintf(line, ")%s%s", result ? " = " : "", result ? result : "");
    if (output) {
        fprintf(line, ", %s=", output->name);
        value_print(line, output);
    }
    if (fclose(line) == 0)
        output_explain("%s", text);
    free(text);
}
