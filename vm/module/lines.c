/* lines.c: `.file` and `.loc`, which tie instructions to the source that they were compiled from. */
#include "vm/module/join.h"
#include "vm/module/scope.h"

/* A cell, zero at first, for each distinct list of numbers. */
static uint32_t *cell_for(Checker *checker, const uint32_t *numbers, size_t count) {
    Name *key = names_intern(&checker->numbers, (const char *)numbers, count * sizeof *numbers);
    if (!key->binding)
        key->binding = ARENA_NEW(checker->scratch, Binding, 1);
    return &key->binding->number;
}

/* Compilers write a backslash twice, and a byte outside ASCII in octal. */
static const char *unquote(Checker *checker, Span string) {
    const char *at = checker->module->source.text + string.offset + 1, *end = at + string.length - 2;
    char *path = arena_alloc(checker->arena, string.length, 1), *out = path;
    while (at < end) {
        if (at[0] == '\\' && end - at > 3 && (at[1] & ~3) == '0' && (at[2] & ~7) == '0' && (at[3] & ~7) == '0') {
            *out++ = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 4;
        } else {
            at += at[0] == '\\' && (at[1] == '\\' || at[1] == '"');
            *out++ = *at++;
        }
    }
    return path;
}

void lines_read_file(Checker *checker, const Node *file) {
    uint32_t number = (uint32_t)file->value;
    if ((*cell_for(checker, &number, 1))++)
        ERROR(checker, file->span, "there is already a .file %u", number);
    struct SourceFile entry = {number, unquote(checker, file[1].span)};
    VEC_PUSH(checker->arena, checker->module->files, entry);
}

/* The cell has the number, from 1, of the latest entry for the position. */
static uint32_t *cell_for_position(Checker *checker, const Node *position) {
    uint32_t numbers[] = {(uint32_t)position[0].value, (uint32_t)position[1].value, (uint32_t)position[2].value};
    return cell_for(checker, numbers, COUNT_OF(numbers));
}

static uint32_t add_loc(Checker *checker, const Node *position, uint32_t inlined_at) {
    Module *module = checker->module;
    uint32_t *latest = cell_for_position(checker, position);
    if (!*latest || module->locs.items[*latest - 1].inlined_at != inlined_at) {
        SourceLoc loc = {(uint32_t)position[0].value, (uint32_t)position[1].value, (uint32_t)position[2].value,
                         inlined_at};
        VEC_PUSH(checker->arena, module->locs, loc);
        *latest = module->locs.count;
    }
    return *latest - 1;
}

void lines_read_loc(Checker *checker, const Node *loc) {
    const Node *position = loc + 1, *caller = position + 3;
    uint32_t inlined_at = NO_INDEX;
    if (caller < node_after(loc)) {
        uint32_t latest = *cell_for_position(checker, caller);
        inlined_at = latest ? latest - 1 : add_loc(checker, caller, NO_INDEX);
    }
    checker->loc = add_loc(checker, position, inlined_at);
}

static void make_own_source(Module *module, const Unit *unit, uint32_t first_function) {
    uint32_t file = module->files.count + 1;
    VEC_PUSH(&module->arena, module->files, (struct SourceFile){file, unit->name});
    for (uint32_t i = first_function; i < module->functions.count; i++) {
        VEC_EACH (op, module->functions.items[i].ops) {
            uint32_t line = source_line_of(&module->source, op->span.offset) - unit->lines_before;
            op->loc = module->locs.count;
            VEC_PUSH(&module->arena, module->locs, (SourceLoc){file, line, 0, NO_INDEX});
        }
    }
}

/* A file's new number is its place in the list, from 1. */
void lines_join(Module *module, const Unit *unit, UnitStart start) {
    for (uint32_t i = start.loc; i < module->locs.count; i++) {
        uint32_t file = start.file;
        while (file < module->files.count && module->files.items[file].number != module->locs.items[i].file)
            file++;
        module->locs.items[i].file = file < module->files.count ? file + 1 : 0;
    }
    for (uint32_t i = start.file; i < module->files.count; i++)
        module->files.items[i].number = i + 1;
    if (module->locs.count == start.loc)
        make_own_source(module, unit, start.function);
}
