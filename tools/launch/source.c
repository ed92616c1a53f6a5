#include "tools/launch/source.h"

#include <ar.h>
#include <elf.h>
#include <unistd.h>

#include "ptxvm_image.h"
#include "tools/launch/names.h"
#include "tools/launch/preprocess.h"
#include "tools/launch/replay.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

#define FAT_BINARY_MAGIC "\x50\xed\x55\xba"

bool file_is_cuda(const File *file) {
    return path_has_extension(file->path, ".cu");
}

bool file_is_executable(const File *file) {
    return text_after(file->bytes, ELFMAG) && access(file->path, X_OK) == 0;
}

static File text_copy(Task *task, const char *name, const char *text, size_t size) {
    return (File){task_format(task, "%s", name), memcpy(task_alloc(task, size + 1, 1), text, size), size};
}

static bool image_unpack(Task *task, const File *file, Texts *texts) {
    ptxvm_image *image = ptxvm_image_create();
    if (!image)
        return task_fail(task, STATUS_REJECTED, "out of memory");
    bool is_added = task_check(task, ptxvm_image_add(image, file->path, file->bytes, file->size));
    for (texts->count = 0; ptxvm_image_text(image, texts->count);)
        texts->count++;
    texts->items = task_alloc(task, texts->count + 1, sizeof *texts->items);
    for (size_t i = 0; i < texts->count; i++) {
        const ptxvm_text *text = ptxvm_image_text(image, i);
        texts->items[i] = text_copy(task, text->name, text->text, text->size);
    }
    ptxvm_image_destroy(image);
    if (!is_added)
        return task_fail(task, STATUS_REJECTED, "%s", task->problem);
    return texts->count > 0 || task_fail(task, STATUS_REJECTED, "%s holds no PTX", file->path);
}

static bool capture_unpack(Task *task, const File *file, File *source) {
    ptxvm_capture *capture = NULL;
    if (!capture_open(task, file, &capture))
        return false;
    File inside = capture_source(capture);
    *source = text_copy(task, inside.path, inside.bytes, inside.size);
    ptxvm_capture_destroy(capture);
    return true;
}

bool source_unpack(Task *task, Compilation compilation, Texts *texts) {
    const File *file = compilation.source;
    if (text_after(file->bytes, ELFMAG) || text_after(file->bytes, ARMAG) || text_after(file->bytes, FAT_BINARY_MAGIC))
        return image_unpack(task, file, texts);
    *texts = (Texts){task_alloc(task, 1, sizeof *texts->items), 1};
    *texts->items = *file;
    if (file_is_capture(file))
        return capture_unpack(task, file, texts->items);
    const char *end = file->bytes + strlen(file->bytes);
    if (end + 1 < file->bytes + file->size && (end[1] || end == file->bytes))
        return task_fail(task, STATUS_REJECTED,
                         "%s:%zu: a NUL byte: this is not text in UTF-8; save it as that, and not as UTF-16",
                         file->path, text_count(file->bytes, '\n') + 1);
    return file_is_cuda(file) ? compile_ptx(task, compilation, texts->items) : source_preprocess(task, texts->items);
}

typedef struct Search {
    const char *wanted;
    const File *found;
    const char *symbol, *names; /* the first that matched; all the kernels */
    bool is_ambiguous;
} Search;

/* A template's kernel may be in several modules, and then any will do. */
static void search_module(Task *task, Search *search, const File *text, const ptxvm_module *module) {
    for (const ptxvm_function *const *each = ptxvm_module_functions(module); *each; each++) {
        const char *symbol = (*each)->name;
        if ((*each)->is_kernel)
            search->names = task_join(task, search->names, name_spell(task, symbol, PTXVM_NAME_FULL));
        if (search->wanted ? !ptxvm_name_matches(symbol, search->wanted) : !(*each)->is_kernel)
            continue;
        search->is_ambiguous |= search->found && search->found != text && !text_equals(search->symbol, symbol);
        if (!search->found)
            *search = (Search){search->wanted, text, task_format(task, "%s", symbol), search->names};
    }
}

bool source_choose(Task *task, const char *path, Texts texts, const char *kernel, File *source) {
    Search search = {kernel, texts.count == 1 ? texts.items : NULL};
    ptxvm_device *device = NULL;
    bool is_loaded = search.found || task_check(task, ptxvm_device_create(NULL, &device));
    for (const File *text = texts.items; device && is_loaded && text < texts.items + texts.count; text++) {
        ptxvm_module *module = NULL;
        if ((is_loaded = source_load(task, device, text, &module)))
            search_module(task, &search, text, module);
        ptxvm_module_unload(module);
    }
    ptxvm_device_destroy(device);
    if (!is_loaded)
        return false;
    if (!search.found && !search.names)
        return task_fail(task, STATUS_REJECTED, "%s has no kernel", path);
    if (!search.found || search.is_ambiguous)
        return task_fail(task, STATUS_USAGE, "%s: choose with -k between %s", path, search.names);
    *source = *search.found;
    return true;
}

bool source_read(Task *task, const char *path, const CommandLine *line, File *source) {
    File file;
    Texts texts;
    return file_read(task, path, &file) &&
           source_unpack(task, (Compilation){&file, command_line_get(line, "compiler")}, &texts) &&
           source_choose(task, path, texts, command_line_get(line, "kernel"), source);
}

static void diagnostic_print(const ptxvm_diagnostic *diagnostic) {
    static const struct {
        const char *label;
        Style style;
    } severities[] = {[PTXVM_SEVERITY_ERROR] = {"error", STYLE_ERROR},
                      [PTXVM_SEVERITY_WARNING] = {"warning", STYLE_WARNING},
                      [PTXVM_SEVERITY_NOTE] = {"note", STYLE_NOTE}};
    terminal_print(stderr, STYLE_BOLD, "%s:%u:%u: ", diagnostic->file, diagnostic->line, diagnostic->column);
    terminal_print(stderr, severities[diagnostic->severity].style, "%s: ", severities[diagnostic->severity].label);
    fprintf(stderr, "%s\n", diagnostic->message);
    const char *caret = diagnostic->excerpt ? strchr(diagnostic->excerpt, '\n') : NULL;
    if (caret) {
        fwrite(diagnostic->excerpt, 1, (size_t)(caret - diagnostic->excerpt), stderr);
        terminal_print(stderr, STYLE_GOOD, "%s", caret);
    }
}

/* Returns the number of errors. */
static size_t diagnostics_print(const ptxvm_diagnostic *const *diagnostics) {
    size_t errors = 0;
    for (; *diagnostics; diagnostics++) {
        diagnostic_print(*diagnostics);
        errors += (*diagnostics)->severity == PTXVM_SEVERITY_ERROR;
    }
    return errors;
}

bool source_check_error(Task *task, const char *path, ptxvm_error *error) {
    if (!error || error->status != PTXVM_INVALID_PTX)
        return task_check(task, error);
    size_t errors = diagnostics_print(error->diagnostics);
    ptxvm_error_free(error);
    return task_fail(task, STATUS_REJECTED, "%s has %zu error%s", path, errors, plural(errors));
}

bool source_load(Task *task, ptxvm_device *device, const File *source, ptxvm_module **module) {
    return source_check_error(task, source->path,
                              ptxvm_module_load(device, source->path, source->bytes, source->size, module));
}

void source_print_warnings(const ptxvm_module *module) {
    diagnostics_print(ptxvm_module_warnings(module));
}
