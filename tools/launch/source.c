#include "tools/launch/source.h"

#include <elf.h>

#include "tools/support/terminal.h"
#include "tools/support/text.h"

#define FAT_BINARY_MAGIC "\x50\xed\x55\xba"

bool source_read(Task *task, const char *path, File *source) {
    if (!file_read(task, path, source))
        return false;
    if (path_has_extension(path, ".cu"))
        return task_fail(task, STATUS_REJECTED,
                         "CUDA C++ files are not supported yet; make PTX with: nvcc -ptx -lineinfo -arch=sm_90 %s",
                         path);
    if (path_has_extension(path, ".ptxcap"))
        return task_fail(task, STATUS_REJECTED, "%s: captures are not supported yet", path);
    if (text_after(source->bytes, ELFMAG) || text_after(source->bytes, FAT_BINARY_MAGIC))
        return task_fail(task, STATUS_REJECTED,
                         "executables and fat binaries are not supported yet; get the PTX with: cuobjdump -ptx %s",
                         path);
    return true;
}

static void diagnostic_print(const char *path, const ptxvm_diagnostic *diagnostic) {
    static const struct {
        const char *label;
        Style style;
    } severities[] = {[PTXVM_SEVERITY_ERROR] = {"error", STYLE_ERROR},
                      [PTXVM_SEVERITY_WARNING] = {"warning", STYLE_WARNING},
                      [PTXVM_SEVERITY_NOTE] = {"note", STYLE_NOTE}};
    terminal_print(stderr, STYLE_BOLD, "%s:%u:%u: ", path, diagnostic->line, diagnostic->column);
    terminal_print(stderr, severities[diagnostic->severity].style, "%s: ", severities[diagnostic->severity].label);
    fprintf(stderr, "%s\n", diagnostic->message);
    const char *caret = diagnostic->excerpt ? strchr(diagnostic->excerpt, '\n') : NULL;
    if (caret) {
        fwrite(diagnostic->excerpt, 1, (size_t)(caret - diagnostic->excerpt), stderr);
        terminal_print(stderr, STYLE_GOOD, "%s", caret);
    }
}

/* Returns the number of errors. */
static size_t diagnostics_print(const char *path, const ptxvm_diagnostic *const *diagnostics) {
    size_t errors = 0;
    for (; *diagnostics; diagnostics++) {
        diagnostic_print(path, *diagnostics);
        errors += (*diagnostics)->severity == PTXVM_SEVERITY_ERROR;
    }
    return errors;
}

bool source_load(Task *task, ptxvm_device *device, const File *source, ptxvm_module **module) {
    ptxvm_error *error = ptxvm_module_load(device, source->path, source->bytes, source->size, module);
    if (!error || error->status != PTXVM_INVALID_PTX)
        return task_check(task, error);
    size_t errors = diagnostics_print(source->path, error->diagnostics);
    ptxvm_error_free(error);
    return task_fail(task, STATUS_REJECTED, "%s has %zu error%s", source->path, errors, plural(errors));
}

void source_print_warnings(const File *source, const ptxvm_module *module) {
    diagnostics_print(source->path, ptxvm_module_warnings(module));
}
