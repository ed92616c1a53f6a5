/* The profile, as JSON. docs/profile.md gives its fields. */
#include "runtime/api/json.h"
#include "runtime/api/observers.h"
#include "runtime/include/ptxvm_profile.h"
#include "vm/profile/profiler.h"

#include <stdlib.h>

static json_object *put_member(json_object *object, const char *key, json_object *member) {
    json_object_object_add(object, key, member);
    return member;
}

static json_object *append_object(json_object *array) {
    json_object *element = json_object_new_object();
    json_object_array_add(array, element);
    return element;
}

static void put_counts(json_object *object, const Counts *counts) {
#define X(name) json_put_count(object, #name, counts->name);
    COUNTERS(X)
    X(hottest_address)
#undef X
    Cost cost = cost_of(counts);
    json_object *estimate = put_member(object, "estimate", json_object_new_object());
    json_object_object_add(estimate, "cycles", json_object_new_double(cost.whole));
#define X(name) json_object_object_add(estimate, #name, json_object_new_double(cost.name));
    WASTES(X)
#undef X
}

static void add_to_count(json_object *object, const char *key, uint64_t count) {
    json_put_count(object, key, json_object_get_uint64(json_object_object_get(object, key)) + count);
}

static int compare_numbers(uint32_t a, uint32_t b) {
    return (a > b) - (a < b);
}

static int by_ptx_line(const void *a, const void *b) {
    const Site *first = &(*(Tally *const *)a)->site, *second = &(*(Tally *const *)b)->site;
    return compare_numbers(first->ptx_line, second->ptx_line);
}

/* Those with no source line come first. */
static int by_source_line(const void *a, const void *b) {
    const Site *first = &(*(Tally *const *)a)->site, *second = &(*(Tally *const *)b)->site;
    int files = strcmp(first->source_file ? first->source_file : "", second->source_file ? second->source_file : "");
    return files ? files : compare_numbers(first->source_line, second->source_line);
}

static void put_lines(json_object *kernel, Tally **tallies, size_t count) {
    json_object *total = put_member(kernel, "total", json_object_new_object());
    json_object *mix = put_member(kernel, "mix", json_object_new_object());
    json_object *opcodes = put_member(kernel, "opcodes", json_object_new_object());
    json_object *lines = put_member(kernel, "lines", json_object_new_array());
    Counts sum = {0};
    qsort(tallies, count, sizeof *tallies, by_ptx_line);
    for (size_t i = 0; i < count; i++) {
        const Tally *tally = tallies[i];
        json_object *line = append_object(lines);
        json_put_count(line, "line", tally->site.ptx_line);
        json_put_text(line, "function", tally->site.function);
        json_put_text(line, "text", tally->site.text);
        json_put_source(line, tally->site.source_file, tally->site.source_line);
        put_counts(line, &tally->counts);
        add_to_count(mix, tally->class, tally->counts.executions);
        add_to_count(opcodes, tally->opcode, tally->counts.executions);
        counts_add(&sum, &tally->counts);
    }
    put_counts(total, &sum);
}

static void put_source_lines(json_object *kernel, Tally **tallies, size_t count) {
    json_object *lines = put_member(kernel, "source_lines", json_object_new_array());
    qsort(tallies, count, sizeof *tallies, by_source_line);
    for (size_t first = 0, end = 0; first < count; first = end) {
        Counts sum = {0};
        for (end = first; end < count && by_source_line(&tallies[first], &tallies[end]) == 0; end++)
            counts_add(&sum, &tallies[end]->counts);
        if (!tallies[first]->site.source_file)
            continue;
        json_object *line = append_object(lines);
        json_put_source(line, tallies[first]->site.source_file, tallies[first]->site.source_line);
        put_counts(line, &sum);
    }
}

static void put_account(json_object *kernel, Account *account) {
    json_put_text(kernel, "name", account->title);
    json_put_text(kernel, "symbol", account->symbol);
    json_put_text(kernel, "file", account->ptx_file);
    json_put_count(kernel, "launches", account->launches);
    json_put_triple(kernel, "grid", account->size.x, account->size.y, account->size.z);
    json_put_triple(kernel, "block", account->block_size.x, account->block_size.y, account->block_size.z);
    json_put_count(kernel, "shared", account->shared_size);
    json_put_count(kernel, "estimated_ns", account->duration);
    json_object *occupancy = put_member(kernel, "occupancy", json_object_new_object());
    json_put_count(occupancy, "blocks", account->occupancy.blocks);
    json_put_count(occupancy, "warps", account->occupancy.warps);
    json_put_count(occupancy, "most_warps", MULTIPROCESSOR_WARPS);
    json_put_text(occupancy, "limited_by", account->occupancy.limit);
    Tally *none = NULL, **tallies = account->tallies.count ? account->tallies.items : &none;
    put_lines(kernel, tallies, account->tallies.count);
    put_source_lines(kernel, tallies, account->tallies.count);
}

static void put_spell(json_object *object, const Spell *spell) {
    static const char *const KINDS[] = {[SPELL_LAUNCH] = "launch",
                                        [SPELL_COPY] = "copy",
                                        [SPELL_FILL] = "fill",
                                        [SPELL_CALL] = "callback",
                                        [SPELL_WAIT] = "wait"};
    json_put_text(object, "kind", KINDS[spell->kind]);
    json_put_count(object, "stream", spell->strand);
    json_put_count(object, "device", spell->device);
    json_put_count(object, "start_ns", spell->start);
    json_put_count(object, "end_ns", spell->end);
    if (spell->kind == SPELL_LAUNCH && spell->subject)
        json_put_count(object, "kernel", spell->subject - 1);
    if (spell->kind == SPELL_COPY || spell->kind == SPELL_FILL)
        json_put_count(object, "bytes", spell->subject);
    if (spell->cause)
        json_put_count(object, "after", spell->cause - 1);
}

/* The critical path leads back from the work that ends last, through what each piece began after. */
static void put_timeline(json_object *profile, const Spell *spells, size_t count) {
    json_object *timeline = put_member(profile, "timeline", json_object_new_array());
    size_t last = 0;
    for (size_t i = 0; i < count; i++) {
        put_spell(append_object(timeline), &spells[i]);
        if (spells[i].kind != SPELL_WAIT && (!last || spells[i].end >= spells[last - 1].end))
            last = i + 1;
    }
    for (; last; last = spells[last - 1].cause)
        json_object_object_add(json_object_array_get_idx(timeline, last - 1), "critical",
                               json_object_new_boolean(true));
}

ptxvm_error *ptxvm_device_profile(ptxvm_device *device, char **json) {
    Profiler *profiler = device->observers ? device->observers->profiler : NULL;
    *json = NULL;
    if (!profiler)
        return error_new(PTXVM_INVALID_ARGUMENT, "the device was not made with the option \"profile\"");
    size_t spell_count = 0, count = 0;
    Spell *spells = chronicle_copy_spells(&device->observers->chronicle, &spell_count);
    if (!spells)
        return error_out_of_host_memory();
    json_object *profile = json_object_new_object();
    json_object *kernels = put_member(profile, "kernels", json_object_new_array());
    Account *const *accounts = profiler_lock(profiler, &count);
    for (size_t i = 0; i < count; i++)
        put_account(append_object(kernels), accounts[i]);
    profiler_unlock(profiler);
    put_timeline(profile, spells, spell_count);
    if (device->observers->chronicle.is_cut)
        put_member(profile, "timeline_is_cut", json_object_new_boolean(true));
    free(spells);
    *json = json_finish(profile);
    return *json ? NULL : error_out_of_host_memory();
}
