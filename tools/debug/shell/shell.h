/* shell.h: the debugger's command language, over an engine.
 * A command parses its words, calls the engine, and gives one result to the presenter; or it fails, and the shell gives
 * the presenter the problem. So every command has exactly one answer. */
#pragma once

#include "tools/debug/engine/engine.h"
#include "tools/debug/expression/fold.h"

typedef struct Shell Shell;

typedef struct Printed {
    const char *expression;
    LaneValues values;
    Radix radix;
} Printed;

typedef struct Examined {
    Extent extent;
    Array array;
    Radix radix;
} Examined;

/* Lines of the PTX, if `file` is NULL, or of a source file. */
typedef struct Excerpt {
    const char *file;
    uint32_t first, last;
} Excerpt;

/* Those that take only the shell are about the focus. */
typedef struct Presenter {
    void (*stop)(Shell *shell, const Stop *stop);
    void (*place)(Shell *shell);
    void (*lane)(Shell *shell); /* the place, when only the lane is new */
    void (*values)(Shell *shell, const Printed *printed);
    void (*registers)(Shell *shell, const Printed *registers, size_t count);
    void (*memory)(Shell *shell, const Examined *examined);
    void (*point)(Shell *shell, const Point *point);
    void (*points)(Shell *shell);
    void (*stack)(Shell *shell);
    void (*backtrace)(Shell *shell);
    void (*warps)(Shell *shell);
    void (*barriers)(Shell *shell);
    void (*code)(Shell *shell, Excerpt excerpt);
    void (*causes)(Shell *shell, const Cause *causes);
    void (*message)(Shell *shell, const char *text); /* which may be empty */
    void (*error)(Shell *shell, const char *text);
} Presenter;

extern const Presenter text_presenter, json_presenter;

struct Shell {
    Engine *engine;
    const Presenter *presenter;
    const struct Verb *verb; /* the command that is being obeyed */
    Task *task;              /* and its memory */
    struct Screen *screen;   /* NULL unless the full-screen view is on */
    size_t frame;            /* the call that expressions are evaluated in, from the innermost */
    Excerpt listed;          /* what `list` showed last; `last` is 0 once the focus has moved */
    FILE *output;            /* collects what the kernel prints, to be shown with the answer */
    char *output_text;
    size_t output_size;
    bool has_quit;
};

typedef struct Verb {
    const char *name, *aliases; /* the second is a list, with a space after each */
    const char *operands, *summary;
    bool (*obey)(Shell *shell, char *operands);
    bool (*obey_alone)(Shell *shell); /* in place of that, for one that has no use for operands */
    bool repeats;                     /* when Enter follows it */
    Motion motion;
} Verb;

/* Ends with a null name. */
extern const Verb verbs[];

/* By name, alias or a prefix that only one has. */
const Verb *verb_find(Task *task, const char *name);

bool shell_open(Task *task, Shell *shell, const CommandLine *line, const Presenter *presenter);
void shell_close(Shell *shell);
/* Blank lines and comments get no answer. Returns the command, if it was one and succeeded. */
const Verb *shell_obey(Shell *shell, const char *line);
/* What the kernel has printed since the last call. */
const char *shell_take_output(Shell *shell, size_t *size);
/* The selected call of the focused warp. */
Scope shell_scope(const Shell *shell);
