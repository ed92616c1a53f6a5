#include "vm/observe/site.h"

#include "vm/exec/digest.h"

#include <ctype.h>
#include <string.h>

enum { TEXT_WIDTH = 120 };

static bool is_toolkit_header(const char *path) {
    static const char *const STARTS[] = {"/usr/include/", "/usr/lib/", "/opt/cuda", "/opt/nvidia/"};
    static const char *const PARTS[] = {
        "/bin/../include/",    "/bin/..//include/", "-linux/include/",     "/lib/clang/",   "/include/cub/",
        "/include/thrust/",    "/include/cuda/",    "/include/cccl/",      "/include/crt/", "/include/c++/",
        "/cooperative_groups", "/nvidia/cu",        "/local/cuda/include/"};
    for (size_t i = 0; i < sizeof STARTS / sizeof *STARTS; i++)
        if (strncmp(path, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    for (size_t i = 0; i < sizeof PARTS / sizeof *PARTS; i++)
        if (strstr(path, PARTS[i]))
            return true;
    return false;
}

/* The innermost line of the program's own; or else, in code that is all a toolkit's, the innermost. */
static void find_source(Arena *arena, const Module *module, const Op *op, Site *site) {
    const char *chosen = NULL;
    for (uint32_t index = op->loc; index != NO_INDEX; index = module->locs.items[index].inlined_at) {
        const SourceLoc *loc = &module->locs.items[index];
        const char *file = module_loc_file(module, loc);
        bool is_foreign = file && is_toolkit_header(file);
        if (!file || (chosen && is_foreign))
            continue;
        chosen = file;
        site->source_line = loc->line;
        site->source_column = loc->column;
        site->is_foreign = is_foreign;
        if (!is_foreign)
            break;
    }
    site->is_foreign |= !chosen && module->locs.count; /* such as a built-in function that `nvcc -G` leaves as a call */
    site->source_file = chosen ? arena_format(arena, "%s", chosen) : NULL;
}

/* With each run of white space as one space. */
static const char *copy_text(Arena *arena, const char *text, size_t length) {
    char *copy = arena_string(arena, text, length < TEXT_WIDTH ? length : TEXT_WIDTH), *out = copy;
    for (const char *at = copy; *at; at++)
        if (isgraph((unsigned char)*at) || isgraph((unsigned char)at[1]))
            *out++ = isgraph((unsigned char)*at) ? *at : ' ';
    *out = '\0';
    return copy;
}

static uint64_t digest_place(const char *file, uint32_t line) {
    uint64_t digest = line;
    while (*file)
        digest = digest_word(digest, (unsigned char)*file++);
    return digest;
}

Site site_describe(Arena *arena, const Module *module, const Op *op, const char *function, const char *ptx_file) {
    Site site = {function, ptx_file, copy_text(arena, module->source.text + op->span.offset, op->span.length),
                 .ptx_line = source_line_of(&module->source, op->span.offset)};
    Mods mods = op->mnemonic->mods;
    Action action = op->mnemonic->form->action;
    bool is_ordered_load = action == ACTION_LOAD && (mods.order == ORDER_RELAXED || mods.order == ORDER_ACQUIRE);
    site.access_size = action == ACTION_LOAD || action == ACTION_STORE ? mods_access_size(mods) : 0;
    site.may_swap = action == ACTION_CALL ||
                    ((mods.combine == COMBINE_CAS || is_ordered_load) && mods_access_size(mods) == sizeof(uint32_t));
    find_source(arena, module, op, &site);
    site.cause = site.source_file ? digest_place(site.source_file, site.source_line)
                                  : digest_place(site.function, site.ptx_line);
    return site;
}
