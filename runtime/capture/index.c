/* Checks a capture's sections, and indexes them. */
#include "runtime/capture/capture.h"

#include <ctype.h>
#include <stdlib.h>

static void read_module(Index *index, Reader *fields) {
    index->info.name = read_text(fields);
    Bytes text = read_bytes(fields);
    index->info.text = text.start;
    index->info.text_size = text.size;
    index->serial = read_number(fields, UINT32_MAX);
    for (uint64_t count = read_number(fields, UINT32_MAX); count && !fields->has_failed; count--)
        VEC_PUSH(&index->arena, index->variables, read_number(fields, ADDRESS_END));
}

static ptxvm_dim3 read_dimensions(Reader *fields) {
    uint32_t x = read_number(fields, UINT32_MAX), y = read_number(fields, UINT32_MAX);
    return (ptxvm_dim3){x, y, read_number(fields, UINT32_MAX)};
}

static void read_launch(Index *index, Reader *fields) {
    ptxvm_launch *launch = &index->launch;
    index->info.kernel = read_text(fields);
    launch->grid = read_dimensions(fields);
    launch->block = read_dimensions(fields);
    launch->cluster = read_dimensions(fields);
    launch->shared_size = read_number(fields, UINT32_MAX);
    uint64_t flags = read_number(fields, UINT64_MAX);
    launch->cooperative = flags & LAUNCH_IS_COOPERATIVE;
    launch->allows_large_cluster = flags & LAUNCH_ALLOWS_LARGE_CLUSTER;
    Bytes arguments = read_bytes(fields);
    launch->packed_arguments = arguments.start;
    index->argument_size = arguments.size;
}

static void read_device(Index *index, Reader *fields) {
    index->cursors.next = read_number(fields, ADDRESS_END);
    index->cursors.next_in_heap = read_number(fields, ADDRESS_END);
    index->stack_limit = read_number(fields, UINT64_MAX);
    index->heap_limit = read_number(fields, UINT64_MAX);
}

/* A stranger's capture must not choose such options as the file that a report is written to. */
static void read_setting(Index *index, Reader *fields) {
    static const char *const NAMES[] = {"multiprocessors", "memory", "seed", "max-steps", "model", "lenient"};
    ptxvm_setting *setting = ARENA_NEW(&index->arena, ptxvm_setting, 1);
    setting->name = read_text(fields);
    setting->value = read_text(fields);
    bool is_known = false;
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        is_known |= strcmp(NAMES[i], setting->name) == 0;
    fields->has_failed |= !is_known;
    VEC_PUSH(&index->arena, index->settings, setting);
}

static Stored *last_region(const Index *index) {
    return index->regions.count ? &index->regions.items[index->regions.count - 1] : NULL;
}

static void read_region(Index *index, Reader *fields) {
    Stored stored = {.digest = NO_DIGEST};
    ptxvm_region *region = &stored.shown;
    region->address = read_number(fields, ADDRESS_END);
    region->size = read_number(fields, ADDRESS_END - region->address);
    region->kind = (ptxvm_memory_kind)read_number(fields, PTXVM_MEMORY_MANAGED);
    region->origin = (ptxvm_memory_origin)read_number(fields, PTXVM_ORIGIN_HEAP);
    stored.permit = (Permit)read_number(fields, PERMIT_WRITE);
    stored.is_freed = read_number(fields, 1);
    region->name = read_text(fields);
    fields->has_failed |= !region->address || region->address < index->regions_end;
    index->regions_end = region->address + (region->size ? region->size : 1);
    VEC_PUSH(&index->arena, index->regions, stored);
}

/* It belongs to the allocation before it. Each of its bytes stands for `scale` of that one's. */
static Run read_run(const Index *index, Reader *fields, uint64_t scale) {
    const Stored *last = last_region(index);
    if (!last || last->is_freed) {
        fields->has_failed = true;
        return (Run){0};
    }
    uint64_t offset = read_number(fields, last->shown.size);
    Run run = {last->shown.address + offset, read_bytes(fields)};
    fields->has_failed |= run.bytes.size > (last->shown.size - offset + scale - 1) / scale;
    return run;
}

static void read_contents(Index *index, Reader *fields) {
    VEC_PUSH(&index->arena, index->contents, read_run(index, fields, 1));
}

static void read_written(Index *index, Reader *fields) {
    VEC_PUSH(&index->arena, index->written, read_run(index, fields, 8));
}

/* What is meant for a terminal holds no control character but the newline. */
static const char *read_prose(Index *index, Reader *fields) {
    const char *text = read_text(fields);
    char *prose = arena_string(&index->arena, text, strlen(text));
    for (char *at = prose; *at; at++)
        *at = *at != '\n' && iscntrl((unsigned char)*at) ? ' ' : *at;
    return prose;
}

static void read_origin(Index *index, Reader *fields) {
    index->info.origin = read_prose(index, fields);
}

static void read_caveat(Index *index, Reader *fields) {
    const char *reason = read_prose(index, fields);
    index->info.caveat = index->info.caveat ? index->info.caveat : reason;
}

static void read_fault(Index *index, Reader *fields) {
    index->info.has_ended = true;
    index->info.fault_kind = read_prose(index, fields);
    index->info.fault = read_prose(index, fields);
}

static void read_digests(Index *index, Reader *fields) {
    index->info.has_ended = true;
    for (uint32_t i = 0; i < index->regions.count && !fields->has_failed; i++)
        index->regions.items[i].digest = read_number(fields, DIGEST_OF_FREED);
}

static const struct SectionKind {
    char tag[TAG_SIZE + 1];
    void (*read)(Index *index, Reader *fields);
} KINDS[] = {
    {"MODL", read_module}, {"LNCH", read_launch},   {"DEVC", read_device},  {"OPTN", read_setting},
    {"ALOC", read_region}, {"DATA", read_contents}, {"init", read_written}, {"orig", read_origin},
    {"warn", read_caveat}, {"fail", read_fault},    {"done", read_digests},
};

static ptxvm_error *read_section(Index *index, const char *tag, Reader *fields) {
    for (const struct SectionKind *kind = KINDS; kind < KINDS + sizeof KINDS / sizeof *KINDS; kind++) {
        if (memcmp(kind->tag, tag, TAG_SIZE) != 0)
            continue;
        kind->read(index, fields);
        return fields->has_failed
                   ? error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged: a %s section is malformed", kind->tag)
                   : NULL;
    }
    for (size_t i = 0; i < TAG_SIZE; i++)
        if (!isalnum((unsigned char)tag[i]))
            return error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged: a section has no name");
    return islower((unsigned char)*tag)
               ? NULL
               : error_new(PTXVM_UNSUPPORTED, "the capture has a %.4s section, which needs a later ptxvm", tag);
}

static void list_for_caller(Index *index) {
    VEC_PUSH(&index->arena, index->settings, NULL);
    index->info.settings = index->settings.items;
    const ptxvm_region **next = ARENA_NEW(&index->arena, const ptxvm_region *, index->regions.count + 1);
    index->info.regions = next;
    VEC_EACH (stored, index->regions)
        if (!stored->is_freed)
            *next++ = &stored->shown;
}

static ptxvm_error *read_sections(Index *index, const Writer *sections) {
    Reader reader = {sections->bytes, sections->bytes + sections->size}, fields;
    for (const char *tag = NULL; section_next(&reader, &tag, &fields);) {
        ptxvm_error *error = read_section(index, tag, &fields);
        if (error)
            return error;
    }
    if (reader.has_failed || !index->info.text || !index->info.kernel)
        return error_new(PTXVM_INVALID_ARGUMENT, "the capture is damaged: %s",
                         reader.has_failed ? "a section runs past its end" : "it has no module or no launch");
    list_for_caller(index);
    return NULL;
}

static ptxvm_error *try_to_read(Index *index, const Writer *sections) {
    if (setjmp(*index->arena.exhausted))
        return error_out_of_host_memory();
    return read_sections(index, sections);
}

ptxvm_error *capture_index(ptxvm_capture *capture) {
    Index *index = &capture->index;
    jmp_buf exhausted;
    arena_release(&index->arena);
    *index = (Index){.arena.exhausted = &exhausted, .info.origin = ""};
    ptxvm_error *error = try_to_read(index, &capture->sections);
    index->arena.exhausted = NULL;
    return error;
}

ptxvm_error *capture_commit(ptxvm_capture *capture, size_t size) {
    if (!capture->sections.has_failed)
        return capture_index(capture);
    capture->sections.has_failed = false;
    capture->sections.size = size;
    ptxvm_error_free(size ? capture_index(capture) : NULL); /* the bytes may have moved */
    return error_out_of_host_memory();
}

const ptxvm_capture_info *ptxvm_capture_describe(const ptxvm_capture *capture) {
    return &capture->index.info;
}

void ptxvm_capture_destroy(ptxvm_capture *capture) {
    if (!capture)
        return;
    arena_release(&capture->index.arena);
    free(capture->sections.bytes);
    free(capture);
}
