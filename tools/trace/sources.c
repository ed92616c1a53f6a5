#include "tools/trace/sources.h"

#include <sys/stat.h>
#include <unistd.h>

#include "tools/support/file.h"
#include "tools/support/text.h"

enum { LARGEST_SOURCE = 16 << 20, LONGEST_LINE = 240 };

typedef struct SourceText {
    const char *name;
    char **lines;
    size_t line_count;
    struct SourceText *next;
} SourceText;

Sources sources_create(Task *task, const char *ptx_path) {
    return (Sources){task, ptx_path};
}

static bool path_is_source(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           status.st_size <= LARGEST_SOURCE && access(path, R_OK) == 0 && !text_equals(path, "-");
}

static const char *source_locate(const Sources *sources, const char *name) {
    const char *candidates[] = {name, path_beside(sources->task, sources->ptx_path, name),
                                path_beside(sources->task, sources->ptx_path, basename(name))};
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (path_is_source(candidates[i]))
            return candidates[i];
    return NULL;
}

static void source_text_read(const Sources *sources, SourceText *text) {
    const char *path = source_locate(sources, text->name);
    Task quiet = {sources->task->memory}; /* a missing source is no problem of the caller's */
    File file;
    if (!path || !file_read(&quiet, path, &file))
        return;
    char *rest = file_text(&file);
    text->lines = task_alloc(sources->task, text_count(rest, '\n') + 1, sizeof *text->lines);
    while (rest) {
        char *line = text_trim(strsep(&rest, "\n"));
        line[strnlen(line, LONGEST_LINE)] = '\0';
        text->lines[text->line_count++] = line;
    }
}

const char *sources_line(Sources *sources, const char *file, uint32_t line) {
    SourceText *text = sources->texts;
    while (text && !text_equals(text->name, file))
        text = text->next;
    if (!text) {
        text = task_alloc(sources->task, 1, sizeof *text);
        *text = (SourceText){file, .next = sources->texts};
        sources->texts = text;
        source_text_read(sources, text);
    }
    return line >= 1 && line <= text->line_count ? text->lines[line - 1] : NULL;
}
