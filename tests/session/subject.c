#include "tests/session/subject.h"

#include <stdlib.h>
#include <string.h>

#include "tools/launch/device.h"
#include "vm/exec/digest.h"

enum { MOST_WORDS = 32, MOST_BLOCKS = 64, MOST_JOINS = 64, MOST_SYMBOL_BYTES = 4096 };

static void collect(void *context, ptxvm_channel channel, const char *text, size_t length) {
    Subject *subject = context;
    if (channel == PTXVM_PRINTF)
        subject->printed = task_format(&subject->task, "%s%.*s", subject->printed, (int)length, text);
}

Subject *subject_prepare(const char *path, const char *format, ...) {
    static const OptionGroup *const groups[] = {&launch_options, &device_options, NULL};
    Subject *subject = calloc(1, sizeof *subject);
    *subject = (Subject){task_open(), .printed = ""};
    Task *task = &subject->task;
    va_list arguments;
    va_start(arguments, format);
    char *rest = task_format_list(task, format, arguments), **words = task_alloc(task, MOST_WORDS, sizeof *words);
    va_end(arguments);
    words[0] = task_format(task, "%s", path);
    for (size_t count = 1; rest; count++)
        words[count] = strsep(&rest, " ");
    CommandLine line;
    bool is_ready = command_line_parse(task, groups, OPERANDS_ONLY, words, &line) &&
                    launch_prepare(task, &line, collect, subject, &subject->launch);
    cr_assert(is_ready, "%s", task->problem);
    return subject;
}

Subject *subject_start(Subject *subject) {
    bool has_started = task_check(&subject->task, ptxvm_session_create(&subject->launch.request, &subject->session));
    cr_assert(has_started, "%s", subject->task.problem);
    return subject;
}

void subject_close(Subject *subject) {
    ptxvm_session_destroy(subject->session);
    launch_close(&subject->launch);
    task_close(&subject->task);
    free(subject);
}

uint64_t subject_memory(Subject *subject) {
    uint64_t digest = 0;
    if (!buffers_fetch(&subject->task, &subject->launch.buffers))
        cr_assert_fail("%s", subject->task.problem);
    for (const Buffer *buffer = subject->launch.buffers.first; buffer; buffer = buffer->next)
        digest = digest_bytes(digest, buffer->array.bytes, array_size(&buffer->array));
    return digest_word(digest, ptxvm_device_describe(subject->launch.device)->memory_used);
}

static uint64_t digest_registers(uint64_t digest, const ptxvm_session *session, ptxvm_warp warp, uint32_t depth) {
    uint64_t values[PTXVM_WARP_SIZE];
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(session); *listing; listing++) {
        for (const ptxvm_register *const *reg = (*listing)->registers; *reg; reg++) {
            digest = digest_word(digest, ptxvm_session_read_register(session, warp, depth, *reg, values));
            digest = digest_bytes(digest, values, sizeof values);
        }
    }
    return digest;
}

static uint64_t digest_lane(uint64_t digest, const ptxvm_session *session, ptxvm_warp warp, uint32_t lane) {
    ptxvm_join joins[MOST_JOINS];
    size_t count = ptxvm_session_stack(session, warp, lane, joins, MOST_JOINS);
    for (const ptxvm_join *join = joins; join < joins + count && join < joins + MOST_JOINS; join++) {
        uint32_t fields[] = {join->is_call,      join->expected,          join->arrived,
                             join->origin->line, join->instruction->line, join->depth};
        digest = digest_bytes(digest, fields, sizeof fields);
    }
    for (const ptxvm_symbol *const *each = ptxvm_session_symbols(session); *each; each++) {
        char bytes[MOST_SYMBOL_BYTES];
        uint64_t address = 0, size = (*each)->size < sizeof bytes ? (*each)->size : sizeof bytes;
        bool is_own = (*each)->space == PTXVM_LOCAL || (*each)->space == PTXVM_PARAM;
        if ((is_own || !lane) && ptxvm_session_symbol_address(session, warp, lane, *each, &address) &&
            ptxvm_session_read_memory(session, warp, lane, (*each)->space, address, bytes, size))
            digest = digest_bytes(digest, bytes, size);
    }
    return digest;
}

static uint64_t digest_warp(uint64_t digest, const ptxvm_session *session, ptxvm_warp warp) {
    ptxvm_path paths[PTXVM_WARP_SIZE];
    size_t count = ptxvm_session_paths(session, warp, paths);
    uint32_t deepest = 0;
    for (const ptxvm_path *path = paths; path < paths + count; path++) {
        uint32_t fields[] = {path->lanes, path->state, path->instruction->line, path->depth, path->barrier};
        digest = digest_bytes(digest, fields, sizeof fields);
        deepest = path->depth > deepest ? path->depth : deepest;
    }
    for (uint32_t depth = 0; depth <= deepest; depth++)
        digest = digest_registers(digest, session, warp, depth);
    for (uint32_t lane = 0; lane < PTXVM_WARP_SIZE; lane++)
        digest = digest_lane(digest, session, warp, lane);
    return digest;
}

uint64_t subject_state(Subject *subject) {
    const ptxvm_session *session = subject->session;
    const ptxvm_step *next = ptxvm_session_next(session);
    ptxvm_dim3 size = subject->launch.request.block;
    uint64_t digest = digest_word(subject_memory(subject), ptxvm_session_position(session)), blocks[MOST_BLOCKS];
    if (next) {
        uint64_t fields[] = {next->warp.block, next->warp.index, next->instruction->line, next->active, next->passing};
        digest = digest_bytes(digest, fields, sizeof fields);
    }
    size_t count = ptxvm_session_blocks(session, blocks, MOST_BLOCKS);
    for (size_t i = 0; i < count && i < MOST_BLOCKS; i++) {
        ptxvm_barrier barriers[PTXVM_BARRIER_COUNT];
        digest =
            digest_bytes(digest, barriers, ptxvm_session_barriers(session, blocks[i], barriers) * sizeof *barriers);
        for (uint32_t warp = 0; warp * PTXVM_WARP_SIZE < size.x * size.y * size.z; warp++)
            digest = digest_warp(digest_word(digest, blocks[i]), session, (ptxvm_warp){blocks[i], warp});
    }
    return digest;
}

const ptxvm_register *subject_register(const Subject *subject, const char *name) {
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(subject->session); *listing; listing++)
        for (const ptxvm_register *const *reg = (*listing)->registers; *reg; reg++)
            if (strcmp((*reg)->name, name) == 0)
                return *reg;
    cr_assert_fail("no register %s", name);
    abort();
}

const ptxvm_instruction *subject_label(const Subject *subject, const char *name) {
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(subject->session); *listing; listing++)
        for (const ptxvm_label *const *label = (*listing)->labels; *label; label++)
            if (strcmp((*label)->name, name) == 0)
                return (*label)->instruction;
    cr_assert_fail("no label %s", name);
    abort();
}

bool is_at_instruction(void *context, const ptxvm_step *step) {
    return step->instruction == context;
}

const ptxvm_step *subject_run_to(Subject *subject, const char *label) {
    ptxvm_session_run(subject->session, PTXVM_END, is_at_instruction, (void *)subject_label(subject, label));
    cr_assert_not_null(ptxvm_session_next(subject->session), "the launch ended before %s", label);
    return ptxvm_session_next(subject->session);
}

uint32_t subject_word(Subject *subject, const char *buffer, size_t index) {
    const Buffer *found = buffers_find(&subject->task, &subject->launch.buffers, buffer);
    uint32_t word = 0;
    cr_assert_not_null(found, "%s", subject->task.problem);
    cr_assert_null(ptxvm_memory_read(subject->launch.device, &word, found->address + index * sizeof word, sizeof word));
    return word;
}
