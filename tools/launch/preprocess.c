#include "tools/launch/preprocess.h"

#include <stdlib.h>

#include "tools/support/child.h"
#include "tools/support/draft.h"
#include "tools/support/folder.h"
#include "tools/support/process.h"
#include "tools/support/text.h"

enum { CPP_SECONDS = 20, CPP_KILOBYTES = 1 << 20 };

#define BLANKS " \t"

static bool has_directive(const char *text) {
    static const char *const names[] = {"include", "define", "if"};
    for (const char *mark = text; (mark = strchr(mark, '#')); mark++) {
        const char *start = mark;
        while (start > text && strchr(BLANKS, start[-1]))
            start--;
        for (size_t i = 0; (start == text || start[-1] == '\n') && i < COUNT_OF(names); i++)
            if (text_after(mark + 1 + strspn(mark + 1, BLANKS), names[i]))
                return true;
    }
    return false;
}

/* The preprocessor's output, on its way to having the lines of its input. */
typedef struct Folding {
    FILE *out;
    size_t written; /* the line that `out` is on */
    size_t next;    /* the line of the input that comes next */
    size_t depth;   /* of includes */
    size_t line_count;
} Folding;

/* A marker is `# LINE "FILE" FLAGS`, where the flag 1 enters a file and 2 leaves one. */
static void folding_mark(Folding *folding, const char *marker) {
    const char *flags = strrchr(marker, '"');
    folding->depth += flags && text_after(flags, "\" 1");
    folding->depth -= flags && text_after(flags, "\" 2") && folding->depth;
    if (!folding->depth)
        folding->next = strtoul(marker + 1, NULL, 10);
}

static void folding_add(Folding *folding, const char *line) {
    for (; *line && folding->written < folding->next && folding->written <= folding->line_count; folding->written++)
        fputc('\n', folding->out);
    fprintf(folding->out, *line && folding->depth ? " %s " : "%s", line);
    folding->next += !folding->depth;
}

static void lines_fold(Task *task, char *text, File *source) {
    Draft draft;
    Folding folding = {draft_open(&draft), 1, 1, .line_count = text_count(source->bytes, '\n')};
    while (text) {
        const char *line = strsep(&text, "\n");
        if (text_after(line, "# ") && strspn(line + 2, DIGITS))
            folding_mark(&folding, line);
        else
            folding_add(&folding, line);
    }
    fputc('\n', folding.out);
    source->bytes = draft_close(task, &draft);
    source->size = strlen(source->bytes);
}

/* The text goes in on stdin, since it may have come from there; `#line` gives messages the file's name. */
static bool preprocessor_run(Task *task, const char *folder, const File *source, File *output) {
    const char *in = path_join(task, folder, "in"), *out = path_join(task, folder, "out");
    char *name = task_format(task, "%s", source->path);
    for (char *odd = name; (odd = strpbrk(odd, "\"\\\n"));)
        *odd = '_';
    const char *command = task_format(task, "ulimit -v %d; cpp -undef -nostdinc -iquote %s - -o %s <%s", CPP_KILOBYTES,
                                      shell_quote(task, path_beside(task, source->path, ".")), shell_quote(task, out),
                                      shell_quote(task, in));
    Process process;
    if (!shell_finds(task, "cpp"))
        return task_fail(task, STATUS_REJECTED, "its # directives need the C preprocessor, cpp, on the PATH");
    if (!path_write(task, in, task_format(task, "#line 1 \"%s\"\n%s", name, file_text(source))) ||
        !process_run(task, command, CPP_SECONDS, &process))
        return false;
    fputs(process.output, stderr);
    return process_succeeded(&process) ? file_read(task, out, output)
                                       : task_fail(task, STATUS_REJECTED, "cpp %s", process_describe(task, &process));
}

bool source_preprocess(Task *task, File *source) {
    if (strlen(source->bytes) != source->size || !has_directive(file_text(source)))
        return true;
    const char *folder = scratch_create(task);
    if (!folder)
        return false;
    File output;
    bool has_run = preprocessor_run(task, folder, source, &output);
    folder_remove(folder);
    if (has_run)
        lines_fold(task, output.bytes, source);
    return has_run || task_blame(task, "%s", source->path);
}
