/* names.h: finds a module's functions and variables by the names that people know them by.
 * `_ZN2nn5scaleIfEEvPT_` answers to that, `nn::scale<float>(float*)`, `nn::scale<float>`, `nn::scale` and `scale`. */
#pragma once

#include "ptxvm_names.h"
#include "tools/support/task.h"

/* Without parameters; the symbol itself if it is not a C++ one. */
const char *name_plain(Task *task, const char *symbol);
const char *name_spell(Task *task, const char *symbol, ptxvm_name_style style);

/* With no name, the module's only kernel or, if it has none, its only function. */
const ptxvm_function *function_choose(Task *task, const ptxvm_module *module, const char *name);
