#include "runtime/api/api.h"
#include "vm/exec/fault.h"

#include <stdlib.h>

_Static_assert((int)PTXVM_FAULT_HOST_MEMORY == (int)FAULT_HOST_MEMORY, "the two lists of faults are in one order");

typedef struct OwnedError {
    ptxvm_error shown;
    ptxvm_fault fault;
    Arena arena;
} OwnedError;

static const ptxvm_error OUT_OF_HOST_MEMORY = {PTXVM_OUT_OF_MEMORY, "the host is out of memory"};

ptxvm_error *error_out_of_host_memory(void) {
    return (ptxvm_error *)&OUT_OF_HOST_MEMORY;
}

void ptxvm_error_free(ptxvm_error *error) {
    if (error && error != &OUT_OF_HOST_MEMORY) {
        arena_release(&((OwnedError *)error)->arena);
        free(error);
    }
}

typedef void Filler(OwnedError *error, const void *cause);

static bool try_to_fill(OwnedError *error, Filler *fill, const void *cause) {
    jmp_buf exhausted;
    if (setjmp(exhausted))
        return false;
    error->arena.exhausted = &exhausted;
    fill(error, cause);
    error->arena.exhausted = NULL;
    return true;
}

static ptxvm_error *make_error(ptxvm_status status, Filler *fill, const void *cause) {
    OwnedError *error = calloc(1, sizeof *error);
    if (error && try_to_fill(error, fill, cause)) {
        error->shown.status = status;
        return &error->shown;
    }
    ptxvm_error_free((ptxvm_error *)error);
    return error_out_of_host_memory();
}

static void fill_message(OwnedError *error, const void *message) {
    error->shown.message = arena_string(&error->arena, message, strlen(message));
}

ptxvm_error *error_new(ptxvm_status status, const char *format, ...) {
    char *message = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&message, format, args);
    va_end(args);
    if (length < 0)
        return error_out_of_host_memory();
    ptxvm_error *error = make_error(status, fill_message, message);
    free(message);
    return error;
}

static void fill_diagnostics(OwnedError *error, const void *cause) {
    static const char SEVERITIES[][8] = {"error", "warning", "note"};
    const Module *module = cause;
    error->shown.diagnostics = diagnostics_of(&error->arena, module);
    VEC(char) message = {0};
    for (const ptxvm_diagnostic *const *each = error->shown.diagnostics; *each; each++) {
        const char *text =
            arena_format(&error->arena, "%s:%u:%u: %s: %s\n%s", (*each)->file, (*each)->line, (*each)->column,
                         SEVERITIES[(*each)->severity], (*each)->message, (*each)->excerpt);
        for (; *text; text++)
            VEC_PUSH(&error->arena, message, *text);
    }
    error->shown.message = arena_string(&error->arena, message.items, message.count ? message.count - 1 : 0);
}

ptxvm_error *error_of_module(const Module *module) {
    return make_error(PTXVM_INVALID_PTX, fill_diagnostics, module);
}

static void fill_fault(OwnedError *error, const void *cause) {
    const Fault *fault = cause;
    fill_message(error, fault->message ? fault->message : fault_kind_name(fault->kind));
    error->fault = (ptxvm_fault){
        .kind = (ptxvm_fault_kind)fault->kind,
        .line = fault->line,
        .block = {fault->block.x, fault->block.y, fault->block.z},
        .thread = {fault->thread.x, fault->thread.y, fault->thread.z},
        .space = fault->space,
        .address = fault->address,
        .source_file =
            fault->source_file ? arena_string(&error->arena, fault->source_file, strlen(fault->source_file)) : NULL,
        .source_line = fault->source_line,
    };
    error->shown.fault = &error->fault;
}

ptxvm_error *error_of_fault(const Fault *fault) {
    return make_error(PTXVM_FAULT, fill_fault, fault);
}

static void fill_copy(OwnedError *error, const void *cause) {
    const ptxvm_error *original = cause;
    const char *file = original->fault->source_file;
    fill_message(error, original->message);
    error->fault = *original->fault;
    error->fault.source_file = file ? arena_string(&error->arena, file, strlen(file)) : NULL;
    error->shown.fault = &error->fault;
}

ptxvm_error *error_copy(const ptxvm_error *error) {
    return error->fault ? make_error(error->status, fill_copy, error) : error_out_of_host_memory();
}

const char *ptxvm_fault_kind_name(ptxvm_fault_kind kind) {
    return fault_kind_name((FaultKind)kind);
}
