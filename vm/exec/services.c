/* The functions that the device itself provides: vprintf, malloc, free, __assertfail, and the way to its runtime. */
#include "vm/exec/services.h"

#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/observe/events.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ARGUMENT_WORDS = 17 };

static uint64_t pointer_at(const uint32_t *words) {
    return words[0] | (uint64_t)words[1] << 32;
}

static uint64_t serve_vprintf(const Caller *caller, const uint32_t *arguments) {
    char *format = pointer_at(arguments) ? caller_read_string(caller, pointer_at(arguments)) : NULL;
    Text text;
    int count = -1;
    if (format && text_open(&text)) {
        count = format_arguments(caller, text.stream, format, pointer_at(arguments + 2));
        fclose(text.stream);
        if (count >= 0 && text.bytes)
            machine_output(caller->exec->grid->machine, CHANNEL_PRINTF, text.bytes, text.length);
        free(text.bytes);
    }
    free(format);
    return (uint64_t)count;
}

static uint64_t serve_malloc(const Caller *caller, const uint32_t *arguments) {
    uint64_t address =
        memory_alloc(&caller->exec->grid->machine->memory, pointer_at(arguments), ORIGIN_HEAP, NULL).base;
    EVENT_EMIT(caller->exec, EVENT_MALLOC, .lanes = LANE_BIT[caller->lane], .insn = caller->insn, .address = address);
    return address;
}

uint64_t serve_free(const Caller *caller, const uint32_t *arguments) {
    uint64_t address = pointer_at(arguments);
    if (!address || memory_free(&caller->exec->grid->machine->memory, address, ORIGIN_HEAP))
        return 0;
    exec_fault(caller->exec, caller->insn, caller->lane, FAULT_BAD_OPERAND,
               "free(%#" PRIx64 "): malloc() did not give that pointer, or it is free already", address);
    caller->exec->fault->space = space_name(SPACE_GLOBAL);
    caller->exec->fault->address = address;
    return 0;
}

static uint64_t serve_assertfail(const Caller *caller, const uint32_t *arguments) {
    char *claim = caller_read_string(caller, pointer_at(arguments));
    char *file = claim ? caller_read_string(caller, pointer_at(arguments + 2)) : NULL;
    char *function = file ? caller_read_string(caller, pointer_at(arguments + 5)) : NULL;
    if (function) {
        Dim3 block = caller->exec->block->id, thread = thread_id(caller->exec->grid, caller->exec->group, caller->lane);
        /* The second line is worded as a GPU words it, for programs that look for it. */
        exec_fault(caller->exec, caller->insn, caller->lane, FAULT_ASSERT,
                   "`%s` is false\n%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.", claim,
                   file, arguments[4], function, block.x, block.y, block.z, thread.x, thread.y, thread.z, claim);
    }
    free(claim);
    free(file);
    free(function);
    return 0;
}

static const ServiceInfo SERVICES[] = {
    [SERVICE_VPRINTF] = {"vprintf", 4, 1, serve_vprintf},
    [SERVICE_MALLOC] = {"malloc", 2, 2, serve_malloc},
    [SERVICE_FREE] = {"free", 2, 0, serve_free},
    [SERVICE_ASSERTFAIL] = {"__assertfail", 9, 0, serve_assertfail},
};

/* What follows the prefix, in the name of a function of CUDA's device runtime; or NULL. */
static const char *runtime_name(const char *name) {
    static const char *const PREFIXES[] = {"__cudaCDP2", "cuda"};
    for (size_t i = 0; i < sizeof PREFIXES / sizeof *PREFIXES; i++) {
        size_t length = strlen(PREFIXES[i]);
        if (strncmp(name, PREFIXES[i], length) == 0 && isupper((unsigned char)name[length]))
            return name + length;
    }
    return NULL;
}

Service service_named(const char *name) {
    for (size_t service = SERVICE_NONE + 1; service < sizeof SERVICES / sizeof *SERVICES; service++)
        if (strcmp(SERVICES[service].name, name) == 0)
            return (Service)service;
    return runtime_name(name) ? SERVICE_RUNTIME : SERVICE_NONE;
}

void service_run(Exec *exec, const Insn *insn, const Routine *routine, const Lanes *lanes) {
    const char *name = exec->grid->kernel->program->module->functions.items[routine->function].name;
    const ServiceInfo *info = routine->service == SERVICE_RUNTIME
                                  ? exec->grid->machine->runtime_service(runtime_name(name))
                                  : &SERVICES[routine->service];
    if (!info) {
        exec_fault(exec, insn, lanes_first(*lanes), FAULT_UNSUPPORTED, "ptxvm's device runtime has no `%s`", name);
        return;
    }
    const Call *call = insn->detail->meaning.call;
    if (call->arguments.words != info->argument_words || call->results.words > info->result_words) {
        exec_fault(exec, insn, lanes_first(*lanes), FAULT_BAD_TARGET,
                   "`%s` takes %u bytes and returns %u, but this call passes %u and expects %u", name,
                   4 * info->argument_words, 4 * info->result_words, 4 * call->arguments.words,
                   4 * call->results.words);
        return;
    }
    EACH_BIT (warp, lanes_warps(*lanes)) {
        EACH_BIT (bit, (*lanes)[warp]) {
            Caller caller = {exec, insn, warp * WARP_SIZE + bit, info};
            uint32_t arguments[MOST_ARGUMENT_WORDS];
            homes_read(exec, exec_frame(exec), call->arguments, caller.lane, arguments);
            uint64_t result = info->serve(&caller, arguments);
            if (exec->outcome)
                return;
            homes_write(exec, exec_frame(exec), call->results, caller.lane,
                        (const uint32_t[]){(uint32_t)result, (uint32_t)(result >> 32)});
        }
    }
    exec_catch_up(exec);
}
