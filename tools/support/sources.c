#include "tools/support/sources.h"

#include <unistd.h>

#include "tools/support/text.h"

enum { LARGEST_SOURCE = 16 << 20, LONGEST_LINE = 240 };

SourceText source_text_split(Task *task, const File *file) {
    char *rest = task_format(task, "%s", file_text(file));
    SourceText text = {.path = file->path, .lines = task_alloc(task, text_count(rest, '\n') + 1, sizeof(char *))};
    while (rest && *rest) {
        char *line = strsep(&rest, "\n");
        line[strcspn(line, "\r")] = '\0';
        text.lines[text.line_count++] = line;
    }
    return text;
}

const char *source_text_line(const SourceText *text, uint32_t line) {
    return line >= 1 && line <= text->line_count ? text->lines[line - 1] : NULL;
}

Sources sources_create(Task *task, const char *ptx_path) {
    return (Sources){task, ptx_path};
}

static bool path_is_source(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           status.st_size <= LARGEST_SOURCE && !text_equals(path, "-");
}

static SourceText source_text_read(const Sources *sources, const char *name) {
    Task quiet = {sources->task->memory}; /* a missing source is no problem of the caller's */
    const char *paths[] = {name, path_beside(&quiet, sources->ptx_path, name),
                           path_beside(&quiet, sources->ptx_path, basename(name))};
    File file;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (path_is_source(paths[i]) && file_read(&quiet, paths[i], &file))
            return source_text_split(&quiet, &file);
    return (SourceText){0};
}

const SourceText *sources_find(Sources *sources, const char *file) {
    for (const SourceText *text = sources->texts; text; text = text->next)
        if (text_equals(text->name, file))
            return text;
    SourceText *text = task_alloc(sources->task, 1, sizeof *text);
    const char *name = task_format(sources->task, "%s", file);
    *text = source_text_read(sources, name);
    text->name = name;
    text->next = sources->texts;
    return sources->texts = text;
}

const char *sources_line(Sources *sources, const char *file, uint32_t line) {
    const char *whole = source_text_line(sources_find(sources, file), line);
    const char *start = whole ? whole + strspn(whole, " \t") : NULL;
    return start ? text_trim(task_copy(sources->task, start, strnlen(start, LONGEST_LINE))) : NULL;
}
