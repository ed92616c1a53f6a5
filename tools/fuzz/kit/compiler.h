/* compiler.h: a command that turns a source file into PTX.
 * - A compiler known by name gets the flags that make it emit PTX, then the case's variant, then the user's own flags.
 *   A flag of the variant that the user also gave (-O, -mcpu=, -arch= and the like) is left out.
 * - A command with {in} and {out} runs as it is, and variants do not reach it. */
#pragma once

#include "tools/support/process.h"

typedef enum Family { FAMILY_LLC, FAMILY_CLANG, FAMILY_NVCC, FAMILY_TEMPLATE } Family;

typedef struct Compiler {
    Family family;
    const char *command;         /* as typed */
    const char *program, *flags; /* its first word and the rest */
    const char *language;        /* "ll" or "cu" */
    const char *version;         /* what --version prints; "unknown" for a template */
    double time_limit;           /* seconds after which a call counts as hung */
} Compiler;

typedef struct Build {
    Process process;
    const char *command; /* for a report: with case.EXT and case.ptx as its files */
    const char *ptx;     /* NULL if the compiler failed, or wrote nothing */
} Build;

/* `language` is --lang, or NULL. Fails if the command is no compiler that can be found. */
bool compiler_open(Task *task, const char *command, const char *language, Compiler *compiler);
/* Compiles `source` through files in `folder`. False only if they cannot be written or no process can be started. */
bool compiler_build(Task *task, const Compiler *compiler, const char *folder, const char *source, const char *variant,
                    Build *build);
