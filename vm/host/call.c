/* Calls a bound host function, lane by lane. */
#include "vm/exec/access.h"
#include "vm/exec/digest.h"
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/exec/rows.h"
#include "vm/host/binding.h"
#include "vm/host/loans.h"

#include <fenv.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_WORDS = MOST_PASSED_BYTES / 4 };

typedef struct HostCall {
    Caller caller;
    const HostBinding *binding;
    Loans loans;
    uint32_t arguments[MOST_WORDS];
    _Alignas(64) uint32_t result[MOST_WORDS];
} HostCall;

/* What a call did: its changes to memory, and after them its result. */
typedef struct Record {
    size_t count;
    struct Change {
        uint64_t address;
        char value;
    } changes[];
} Record;

#define CALL_FAULT(call, kind, ...) \
    exec_fault((call)->caller.exec, (call)->caller.insn, (call)->caller.lane, kind, __VA_ARGS__)

static uint32_t words_of(const Passed *passed) {
    return (passed->size + 3) / 4;
}

static void lend_pointers(HostCall *call, const Passed *parameter, char *bytes) {
    VEC_EACH (field, parameter->fields) {
        uint64_t address = 0;
        if (field->pointing != POINTS_NEVER && !call->caller.exec->outcome)
            memcpy(&address, bytes + field->offset, sizeof address);
        char *pointer = address ? loans_lend(&call->loans, address) : NULL;
        if (pointer)
            memcpy(bytes + field->offset, &pointer, sizeof pointer);
        else if (address && field->pointing == POINTS_ALWAYS && !call->caller.exec->outcome)
            CALL_FAULT(call, FAULT_OUT_OF_BOUNDS, "the host's `%s` is given %#" PRIx64 ", which points into no memory",
                       call->binding->name, address);
    }
}

static void reclaim_pointers(HostCall *call) {
    VEC_EACH (field, call->binding->signature.result.fields) {
        char *bytes = (char *)call->result + field->offset;
        uint64_t pointer = 0;
        if (field->pointing != POINTS_NEVER)
            memcpy(&pointer, bytes, sizeof pointer);
        uint64_t address = pointer ? loans_address(&call->loans, pointer) : 0;
        if (address)
            memcpy(bytes, &address, sizeof address);
        else if (pointer && field->pointing == POINTS_ALWAYS && !call->caller.exec->outcome)
            CALL_FAULT(call, FAULT_BAD_OPERAND, "the host's `%s` returns a pointer into memory that it was not given",
                       call->binding->name);
    }
}

static void store_change(void *context, uint64_t address, char value) {
    const Caller *caller = context;
    if (!caller->exec->outcome)
        access_write(caller->exec, caller->insn, caller->lane, SPACE_GENERIC, address, &value, 1);
}

static void note_change(void *context, uint64_t address, char value) {
    Record *record = context;
    record->changes[record->count++] = (struct Change){address, value};
}

static void count_change(void *context, __attribute__((unused)) uint64_t address, __attribute__((unused)) char value) {
    ++*(size_t *)context;
}

static Record *record_of(const HostCall *call) {
    size_t count = 0, size = 4 * (size_t)words_of(&call->binding->signature.result);
    loans_each_change(&call->loans, count_change, &count);
    Record *record = malloc(sizeof *record + count * sizeof *record->changes + size);
    if (record) {
        record->count = 0;
        loans_each_change(&call->loans, note_change, record);
        memcpy(record->changes + count, call->result, size);
    }
    return record;
}

static void replay(HostCall *call, const Record *record) {
    for (size_t i = 0; i < record->count; i++)
        store_change(&call->caller, record->changes[i].address, record->changes[i].value);
    memcpy(call->result, record->changes + record->count, 4 * (size_t)words_of(&call->binding->signature.result));
}

/* Where the call's record is, or belongs; NULL if none is kept. `digest` is that of its arguments. */
static uint64_t *find_record(const HostCall *call, uint64_t digest) {
    const Exec *exec = call->caller.exec;
    HostBindings *bindings = exec->grid->kernel->program->bindings;
    if (!exec->observer)
        return NULL;
    if (bindings->recorded_launch != exec->grid->id)
        bindings_forget_calls(bindings);
    bindings->recorded_launch = exec->grid->id;
    digest = digest_word(digest_word(digest_word(digest, exec->steps), call->caller.lane), (uintptr_t)call->binding);
    for (const Loan *loan = call->loans.items; loan < call->loans.items + call->loans.count; loan++)
        digest = digest_bytes(digest, loan->original, loan->region.size);
    return wordmap_at(&bindings->records, digest >> 1);
}

static void call_host(HostCall *call, void **values, uint64_t digest) {
    uint64_t *record = find_record(call, digest);
    if (record && *record) {
        replay(call, (const Record *)(uintptr_t)*record);
        return;
    }
    memset(call->result, 0, 4 * (size_t)words_of(&call->binding->signature.result));
    ffi_call((ffi_cif *)&call->binding->signature.cif, call->binding->function, call->result, values);
    reclaim_pointers(call);
    if (record && !call->caller.exec->outcome)
        *record = (uintptr_t)record_of(call);
    loans_each_change(&call->loans, store_change, &call->caller);
}

static void call_for_lane(HostCall *call) {
    Exec *exec = call->caller.exec;
    const Call *site = call->caller.insn->detail->meaning.call;
    homes_read(exec, exec_frame(exec), site->arguments, call->caller.lane, call->arguments);
    uint64_t digest = digest_bytes(0, call->arguments, 4 * (size_t)site->arguments.words);
    /* Each argument gets a place that is aligned for any field. */
    uint64_t places[MOST_WORDS], *place = places;
    void *values[MOST_WORDS], **value = values;
    const uint32_t *words = call->arguments;
    call->loans.count = 0;
    VEC_EACH (parameter, call->binding->signature.parameters) {
        *value++ = memcpy(place, words, parameter->size);
        lend_pointers(call, parameter, (char *)place);
        place += (parameter->size + 7) / 8;
        words += words_of(parameter);
    }
    if (!exec->outcome)
        call_host(call, values, digest);
    if (!exec->outcome)
        homes_write(exec, exec_frame(exec), site->results, call->caller.lane, call->result);
    loans_release(&call->loans);
}

static bool check_site(Exec *exec, const Insn *insn, const HostBinding *binding, unsigned lane) {
    const Call *site = insn->detail->meaning.call;
    uint32_t taken = 0, returned = words_of(&binding->signature.result);
    VEC_EACH (parameter, binding->signature.parameters)
        taken += words_of(parameter);
    if (site->arguments.words != taken || site->results.words > returned)
        exec_fault(exec, insn, lane, FAULT_BAD_TARGET,
                   "the host's `%s` takes %u bytes and returns %u, but this call passes %u and expects %u",
                   binding->name, 4 * taken, 4 * returned, 4 * site->arguments.words, 4 * site->results.words);
    return !exec->outcome;
}

void binding_run(Exec *exec, const Insn *insn, const HostBinding *binding, const Lanes *lanes) {
    if (!check_site(exec, insn, binding, lanes_first(*lanes)))
        return;
    HostBindings *bindings = exec->grid->kernel->program->bindings;
    HostCall call;
    call.binding = binding;
    call.loans.caller = &call.caller;
    fenv_t ours;
    fegetenv(&ours);
    local_reserve(exec, exec_frame(exec)->local_end); /* now, as running out of memory would jump past the unlock */
    pthread_mutex_lock(&bindings->calling);
    EACH_BIT (warp, lanes_warps(*lanes)) {
        EACH_BIT (bit, (*lanes)[warp]) {
            call.caller = (Caller){exec, insn, warp * WARP_SIZE + bit};
            if (!exec->outcome)
                call_for_lane(&call);
        }
    }
    pthread_mutex_unlock(&bindings->calling);
    fesetenv(&ours);
}
