/* From a breakpoint's location to instructions. */
#include "tools/debug/engine/state.h"
#include "tools/launch/names.h"
#include "tools/support/near_miss.h"
#include "tools/support/text.h"

typedef struct Found {
    const ptxvm_instruction **instructions; /* with room for all, and a NULL */
    size_t count;
} Found;

static void found_add(Found *found, const ptxvm_instruction *instruction) {
    found->instructions[found->count++] = instruction;
}

static const char *kernel_name(Task *task, const ptxvm_listing *const *listings) {
    return listings[0] ? name_plain(task, listings[0]->function->name) : "the kernel";
}

static bool find_ptx_line(Task *task, const ptxvm_listing *const *listings, uint32_t line, Found *found) {
    const ptxvm_instruction *best = NULL;
    for (const ptxvm_listing *const *listing = listings; *listing; listing++)
        for (const ptxvm_instruction *const *at = (*listing)->instructions; *at; at++)
            if ((*at)->line >= line && (!best || (*at)->line < best->line))
                best = *at;
    if (!best || line < best->listing->function->line)
        return task_fail(task, STATUS_USAGE, "line %u is not in %s, or in a function that it calls", line,
                         kernel_name(task, listings));
    found_add(found, best);
    return true;
}

/* Whether one path is the other, or its last few parts. */
static bool paths_match(const char *a, const char *b) {
    if (strlen(a) < strlen(b))
        return paths_match(b, a);
    const char *tail = a + strlen(a) - strlen(b);
    return text_equals(tail, b) && (tail == a || tail[-1] == '/');
}

static bool is_from(const ptxvm_instruction *instruction, const char *file) {
    return instruction->source_file && paths_match(instruction->source_file, file);
}

/* A compiler scatters and copies a line's code, so this takes the way in to it from each basic block. */
static void find_line_entries(const ptxvm_listing *listing, const char *file, uint32_t line, Found *found) {
    bool is_in_line = false, was_in_block = false;
    const ptxvm_label *const *label = listing->labels;
    for (const ptxvm_instruction *const *at = listing->instructions; *at; at++) {
        for (; *label && (*label)->instruction->index <= (*at)->index; label++)
            was_in_block = false;
        bool was_in_line = is_in_line;
        is_in_line = (*at)->source_line == line && is_from(*at, file);
        if (is_in_line && !was_in_line && !was_in_block)
            found_add(found, *at);
        was_in_block = (was_in_block || is_in_line) && (*at)->flow != PTXVM_FLOW_BRANCH;
    }
}

static bool find_source_line(Task *task, const Engine *engine, const char *file, uint32_t line, Found *found) {
    const ptxvm_listing *const *listings = ptxvm_session_listings(engine->session);
    if (!engine_has_line_information(engine))
        return task_fail(task, STATUS_USAGE, "%s", engine_line_advice(engine));
    uint32_t best = UINT32_MAX;
    bool knows_file = false;
    for (const ptxvm_listing *const *listing = listings; *listing; listing++) {
        for (const ptxvm_instruction *const *at = (*listing)->instructions; *at; at++) {
            knows_file |= is_from(*at, file);
            if (is_from(*at, file) && (*at)->source_line >= line && (*at)->source_line < best)
                best = (*at)->source_line;
        }
    }
    if (!knows_file)
        return task_fail(task, STATUS_USAGE, "no code of this kernel comes from a file named %s", file);
    for (const ptxvm_listing *const *listing = listings; *listing; listing++)
        find_line_entries(*listing, file, best, found);
    return found->count > 0 || task_fail(task, STATUS_USAGE, "%s has no code at or after line %u", file, line);
}

static bool find_name(Task *task, const ptxvm_listing *const *listings, const char *name, Found *found) {
    NearMiss near_miss = {.typed = name};
    for (const ptxvm_listing *const *listing = listings; *listing; listing++) {
        const ptxvm_instruction *named = NULL;
        if (ptxvm_name_matches((*listing)->function->name, name))
            found_add(found, named = (*listing)->instructions[0]);
        near_miss_offer(&near_miss, (*listing)->function->name);
        for (const ptxvm_label *const *label = (*listing)->labels; *label; label++) {
            if (text_equals((*label)->name, name) && (*label)->instruction != named)
                found_add(found, named = (*label)->instruction);
            near_miss_offer(&near_miss, (*label)->name);
        }
    }
    return found->count > 0 || task_fail(task, STATUS_USAGE, "no label or function %s in %s%s", name,
                                         kernel_name(task, listings), near_miss_text(task, &near_miss, ""));
}

static bool location_read(Task *task, const Engine *engine, const char *location, Found *found) {
    const ptxvm_listing *const *listings = ptxvm_session_listings(engine->session);
    const char *colon = strrchr(location, ':'), *digits = colon ? colon + 1 : location;
    if (!*digits || digits[strspn(digits, DIGITS)])
        return find_name(task, listings, location, found);
    uint64_t line = 0;
    if (!count_parse(task, digits, UINT32_MAX - 1, &line))
        return false;
    const char *file = colon ? task_copy(task, location, (size_t)(colon - location)) : NULL;
    if (!file || paths_match(engine->launch.source.path, file))
        return find_ptx_line(task, listings, (uint32_t)line, found);
    return find_source_line(task, engine, file, (uint32_t)line, found);
}

const ptxvm_instruction *const *engine_locate(Task *task, const Engine *engine, const char *location) {
    size_t most = 1;
    for (const ptxvm_listing *const *listing = ptxvm_session_listings(engine->session); *listing; listing++)
        most += (*listing)->instruction_count;
    Found found = {task_alloc(task, most, sizeof *found.instructions)};
    return location_read(task, engine, location, &found) ? found.instructions : NULL;
}
