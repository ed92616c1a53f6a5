/* defaults.h: the `// launch:` line of a PTX file, which lets it run by its name alone. */
#pragma once

#include "tools/support/file.h"
#include "tools/support/options.h"

/* Puts the options of the file's first such line before those of `line`, so that typed ones win, and gives `line` its
 * operands if it has none. The file may use only the options of `groups`. */
bool defaults_apply(Task *task, const File *source, const OptionGroup *const *groups, CommandLine *line);
