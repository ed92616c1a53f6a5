#include "tools/launch/forms.h"

#include "tools/launch/program.h"
#include "tools/launch/replay.h"
#include "tools/launch/source.h"
#include "tools/support/child.h"
#include "tools/support/folder.h"

static bool program_find(Task *task, LaunchUse use, const char *name, char **words, Launch *launch) {
    File capture;
    launch->is_from_program = true;
    return program_capture(task, &launch->line, use, name, words, &capture) &&
           capture_open(task, &capture, &launch->capture);
}

/* The program takes the ARGs, and then any words after `--`. */
static char **program_words(Task *task, const char *path, const CommandLine *line) {
    size_t more = 0;
    while (line->program && line->program[more])
        more++;
    char **words = task_alloc(task, line->operand_count + more + 2, sizeof *words), **next = words;
    *next++ = (char *)path;
    for (size_t i = 0; i < line->operand_count; i++)
        *next++ = (char *)line->operands[i].text;
    for (size_t i = 0; i < more; i++)
        *next++ = line->program[i];
    return words;
}

static bool cuda_program_find(Task *task, Compilation compilation, Launch *launch) {
    const char *folder = scratch_create(task);
    if (!folder)
        return false;
    const char *path = compile_program(task, compilation, folder);
    bool is_found = path && program_find(task, compilation.use, compilation.source->path,
                                         program_words(task, path, &launch->line), launch);
    folder_remove(folder);
    launch->line.operand_count = 0;
    return is_found;
}

static bool file_find(Task *task, LaunchUse use, const File *file, Launch *launch) {
    CommandLine *line = &launch->line;
    Compilation compilation = {file, command_line_get(line, "compiler"), use};
    if (!file_is_capture(file) && !launch_apply_defaults(task, file, line))
        return false;
    if (file_is_cuda(file) && cuda_has_main(task, file))
        return cuda_program_find(task, compilation, launch);
    if (line->program)
        return task_fail(task, STATUS_USAGE, "give either %s or a program after --, not both", file->path);
    if (command_line_get(line, "launch"))
        return task_fail(task, STATUS_USAGE, "--launch chooses among a program's launches, and %s is no program%s",
                         file->path, file_is_executable(file) ? " unless -- stands before it" : "");
    if (file_is_capture(file))
        return capture_open(task, file, &launch->capture);
    Texts texts;
    if (!source_unpack(task, compilation, &texts) ||
        !source_choose(task, file->path, texts, command_line_get(line, "kernel"), &launch->source))
        return false;
    launch->is_on_disk = launch->source.path == file->path;
    return true;
}

bool launch_find(Task *task, LaunchUse use, Launch *launch, File *file) {
    CommandLine *line = &launch->line;
    if (line->operand_count == 0 && line->program)
        return program_find(task, use, line->program[0], line->program, launch);
    if (line->operand_count == 0)
        return task_fail(task, STATUS_USAGE, "no PTX file or program was given; --help shows examples");
    line->operand_count--;
    return file_read(task, line->operands++->text, file) && file_find(task, use, file, launch);
}
