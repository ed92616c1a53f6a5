/* Calls and returns. Each activation has a frame of its own, which lives as long as the join at its bottom. */
#include "vm/exec/access.h"
#include "vm/exec/fault.h"
#include "vm/exec/handlers.h"
#include "vm/exec/level.h"
#include "vm/exec/paths.h"
#include "vm/host/binding.h"
#include "vm/observe/events.h"

#include <inttypes.h>

enum { USUAL_CALL_DEPTH = 4096, SMALLEST_FRAME = 8, CALL_COST = 16 };

Frame *frame_new(Exec *exec, const Code *code) {
    Frame *frame = store_alloc(exec->store, sizeof *frame);
    *frame = (Frame){.registers = store_alloc(exec->store, code->frame_bytes), .code = code};
    memset(frame->registers, 0, code->frame_bytes); /* or idle lanes may compute slowly on subnormals */
    for (const Constant *constant = code->constants; constant < code->constants + code->constant_count; constant++) {
        char *place = frame->registers + constant->slot.offset;
        if (constant->slot.class == CLASS_PRED)
            *(Lanes *)place = (Lanes){0} - (uint32_t)constant->value;
        else
            slot_set_uniform((Slot *)place, constant->slot.class, constant->value);
    }
    return frame;
}

void frame_start(Frame *frame, uint32_t local_base) {
    const Code *code = frame->code;
    frame->local_base = local_base;
    frame->local_end = local_base + code->local_size;
    for (const SlotRef *slot = code->unwritten; slot < code->unwritten + code->unwritten_count; slot++) {
        if (slot->class == CLASS_PRED)
            *(Lanes *)(frame->registers + slot->offset) = (Lanes){0};
        else
            slot_set_uniform((Slot *)(frame->registers + slot->offset), slot->class, UNWRITTEN_BITS);
    }
    if (code->frame_pointer.class)
        slot_set_uniform((Slot *)(frame->registers + code->frame_pointer.offset), CLASS_64, LOCAL_BASE + local_base);
}

static uint32_t home_words(const Home *home) {
    return (home->size + 3) / 4;
}

/* A place in the words of some homes. */
typedef struct WordCursor {
    const Frame *frame;
    const Home *home;
    uint32_t word;
} WordCursor;

static void next_word(WordCursor *at) {
    if (++at->word >= home_words(at->home)) {
        at->home++;
        at->word = 0;
    }
}

/* The word for all the group's lanes, if it is in local memory. */
static uint32_t *local_word(Exec *exec, const WordCursor *at) {
    if (at->home->class != CLASS_NONE)
        return NULL;
    local_reserve(exec, at->frame->local_end);
    return local_words(exec->group, at->frame->local_base + at->home->offset + 4 * at->word);
}

static void read_word(Exec *exec, const WordCursor *at, unsigned warp, uint32_t mask, uint32_t words[WARP_SIZE]) {
    const uint32_t *local = local_word(exec, at);
    if (local)
        row_copy(words, local + (size_t)warp * WARP_SIZE, CLASS_32);
    else
        EACH_BIT (lane, mask)
            words[lane] = (uint32_t)(register_get(at->frame->registers, (SlotRef){at->home->offset, at->home->class},
                                                  warp * WARP_SIZE + lane) >>
                                     32 * at->word);
}

static void write_word(Exec *exec, const WordCursor *at, unsigned warp, uint32_t mask,
                       const uint32_t words[WARP_SIZE]) {
    uint32_t *local = local_word(exec, at);
    if (local) {
        row_blend(local + (size_t)warp * WARP_SIZE, words, CLASS_32, mask);
        return;
    }
    SlotRef slot = {at->home->offset, at->home->class};
    EACH_BIT (bit, mask) {
        unsigned lane = warp * WARP_SIZE + bit;
        uint64_t value = at->word
                             ? (uint32_t)register_get(at->frame->registers, slot, lane) | (uint64_t)words[bit] << 32
                             : words[bit];
        register_set(at->frame->registers, slot, lane, value, exec->cursor.all_rows);
    }
}

void homes_read(Exec *exec, const Frame *frame, Homes homes, unsigned lane, uint32_t *words) {
    _Alignas(64) uint32_t row[WARP_SIZE] = {0};
    WordCursor at = {frame, homes.items};
    for (uint32_t i = 0; i < homes.words; i++, next_word(&at)) {
        read_word(exec, &at, lane / WARP_SIZE, LANE_BIT[lane % WARP_SIZE], row);
        words[i] = row[lane % WARP_SIZE];
    }
}

void homes_write(Exec *exec, const Frame *frame, Homes homes, unsigned lane, const uint32_t *words) {
    _Alignas(64) uint32_t row[WARP_SIZE] = {0};
    WordCursor at = {frame, homes.items};
    for (uint32_t i = 0; i < homes.words; i++, next_word(&at)) {
        row[lane % WARP_SIZE] = words[i];
        write_word(exec, &at, lane / WARP_SIZE, LANE_BIT[lane % WARP_SIZE], row);
    }
}

/* Copies arguments or results between frames. With `is_whole`, no other lane wants what the slots hold now. */
static void pass(Exec *exec, WordCursor to, WordCursor from, uint32_t word_count, const Lanes *lanes, bool is_whole) {
    for (uint32_t done = 0; done < word_count;) {
        Class class = to.home->class;
        if (class >= CLASS_32 && class == from.home->class && !to.word && !from.word) {
            exec->level->copy_lanes((Slot *)(to.frame->registers + to.home->offset),
                                    (Slot *)(from.frame->registers + from.home->offset), class, lanes,
                                    is_whole ? 0 : exec->cursor.all_rows);
            done += home_words(to.home++);
            from.home++;
            continue;
        }
        _Alignas(64) uint32_t row[WARP_SIZE] = {0};
        EACH_BIT (warp, lanes_warps(*lanes)) {
            read_word(exec, &from, warp, (*lanes)[warp], row);
            write_word(exec, &to, warp, (*lanes)[warp], row);
        }
        next_word(&to);
        next_word(&from);
        done++;
    }
}

static Frame *frame_take(Exec *exec, const Code *code, uint32_t routine) {
    Frame *frame = exec->free_frames[routine];
    if (frame)
        exec->free_frames[routine] = frame->next_free;
    else
        frame = frame_new(exec, code);
    frame->routine = routine;
    return frame;
}

static uint32_t callee_local_base(const Frame *caller, const Code *code) {
    return (LOCAL_BASE + caller->local_end + code->local_align - 1) / code->local_align * code->local_align -
           LOCAL_BASE;
}

/* The routine at a function's address, or NULL. */
static Routine *routine_at(const Kernel *kernel, uint64_t address) {
    uint64_t offset = address - function_address(kernel->program, 0);
    Routine *routine =
        offset % (1 << FUNCTION_ADDRESS_SHIFT) ? NULL : kernel_routine(kernel, offset >> FUNCTION_ADDRESS_SHIFT);
    return routine && !kernel->program->module->functions.items[routine->function].is_kernel ? routine : NULL;
}

/* Whether a lane may make this call. If not, it has faulted. */
static bool may_call(Exec *exec, const Insn *insn, unsigned lane, Routine *routine) {
    Kernel *kernel = exec->grid->kernel;
    const Function *function = &kernel->program->module->functions.items[routine->function];
    const Call *call = insn->detail->meaning.call;
    const Frame *caller = exec_frame(exec);
    if (routine->service || program_binding(kernel->program, routine->function))
        return true;
    const Code *code = function->has_body ? routine_code(kernel, routine) : NULL;
    if (!function->has_body)
        exec_fault(exec, insn, lane, FAULT_UNSUPPORTED, "`%s` is declared, but nothing defines it",
                   symbol_title(function->name).text);
    else if (!code)
        exec_fault(exec, insn, lane, FAULT_HOST_MEMORY, "the host has no memory to lower `%s`",
                   symbol_title(function->name).text);
    else if (code->parameters.words != call->arguments.words ||
             (call->results.words && code->result_words != call->results.words))
        exec_fault(exec, insn, lane, FAULT_BAD_TARGET,
                   "`%s` takes %u bytes and returns %u, but this call passes %u and expects %u",
                   symbol_title(function->name).text, 4 * code->parameters.words, 4 * code->result_words,
                   4 * call->arguments.words, 4 * call->results.words);
    else if (caller->depth >= USUAL_CALL_DEPTH &&
             caller->depth >= exec->grid->machine->limits[LIMIT_STACK] / SMALLEST_FRAME)
        exec_fault(exec, insn, lane, FAULT_STACK_OVERFLOW, "calls are nested more than %u deep", caller->depth);
    else if ((uint64_t)callee_local_base(caller, code) + code->local_size > LOCAL_LIMIT)
        exec_fault(exec, insn, lane, FAULT_STACK_OVERFLOW,
                   "no room for the variables of `%s`: a thread has %d KB of local memory",
                   symbol_title(function->name).text, LOCAL_LIMIT >> 10);
    return !exec->outcome;
}

/* Moves a path, which is at the call, into the callee; or past the call, if the device or the host provides it. */
static void enter(Exec *exec, const Insn *insn, Path *path, Routine *routine) {
    const HostBinding *binding = program_binding(exec->grid->kernel->program, routine->function);
    if (binding)
        binding_run(exec, insn, binding, &path->lanes);
    else if (routine->service)
        service_run(exec, insn, routine, &path->lanes);
    if (binding || routine->service) {
        path->pc = exec->outcome ? insn : insn + 1;
        return;
    }
    const Code *code = routine_code(exec->grid->kernel, routine);
    Frame *caller = path->join->frame,
          *frame = frame_take(exec, code, (uint32_t)(routine - exec->grid->kernel->routines));
    frame->depth = caller->depth + 1;
    frame_start(frame, callee_local_base(caller, code));
    pass(exec, (WordCursor){frame, code->parameters.items},
         (WordCursor){caller, insn->detail->meaning.call->arguments.items}, code->parameters.words, &path->lanes, true);
    EVENT_EMIT(exec, EVENT_CALL, .lanes = path->lanes[0], .insn = insn, .callee = frame);
    path->join = frame->bottom = join_new(exec, path->lanes, insn, path->join, frame);
    path->pc = code->entry;
}

static void call_indirect(Exec *exec, const Insn *insn) {
    const Cursor *cursor = &exec->cursor;
    const Kernel *kernel = exec->grid->kernel;
    SlotRef pointer = insn->detail->sources[insn->detail->source_count - 1];
    uint64_t address = 0;
    for (Lanes rest = cursor->active; lanes_any(rest);) {
        unsigned lane = lanes_first(rest);
        rest &= ~register_alike(cursor->registers, pointer, rest, &address);
        if (!routine_at(kernel, address))
            exec_fault(exec, insn, lane, FAULT_BAD_TARGET,
                       "a call to %#" PRIx64 ", which is not the address of a function of this module", address);
        if (exec->outcome || !may_call(exec, insn, lane, routine_at(kernel, address)))
            return;
        if (lanes_any(rest))
            exec_push_join(exec, insn, insn + 1);
    }
    for (Path *part = NULL; part != exec->path && !exec->outcome;) {
        part = path_split(exec, exec->path, register_alike(cursor->registers, pointer, exec->path->lanes, &address));
        enter(exec, insn, part, routine_at(kernel, address));
    }
}

const Insn *op_call(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    uint32_t function = insn->detail->meaning.call->function;
    Routine *routine = function == NO_INDEX ? NULL : kernel_routine(exec->grid->kernel, function);
    exec->path->pc = insn;
    if (!routine)
        call_indirect(exec, insn);
    else if (may_call(exec, insn, lanes_first(cursor->active), routine))
        enter(exec, insn, exec->path, routine);
    if (exec->outcome)
        return cursor->stop;
    exec->budget -= CALL_COST;
    return exec_switch(exec);
}

/* It tests its own guard. Lanes leave the joins of their frame, and wait for the others at its bottom. */
const Insn *op_return(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Lanes leaving = insn->detail->guard.class ? guard_passes(cursor, insn->detail) : cursor->active;
    if (!lanes_any(leaving))
        return insn + 1;
    Path *path = exec->path;
    Join *join = path->join, *bottom = join->frame->bottom;
    Homes results = bottom->origin->detail->meaning.call->results;
    pass(exec, (WordCursor){bottom->parent->frame, results.items},
         (WordCursor){join->frame, insn->detail->meaning.call->results.items}, results.words, &leaving,
         lanes_equal(leaving, exec->group->live) && !exec->grid->machine->settings.is_plain);
    path->lanes &= ~leaving;
    path->pc = insn + 1;
    if (!lanes_any(path->lanes))
        path_remove(exec, exec->group, path);
    joins_forget(exec, exec->group, join, bottom, &leaving);
    join_arrive(exec, exec->group, bottom, &leaving);
    return exec_switch(exec);
}
