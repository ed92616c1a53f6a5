/* program.h: whole programs, each with exactly one right answer, which always end.
 * Until every spelling has had its turn, every other program tries a few of them alone and feeding another. The rest
 * are larger, each with its own mix of topics, its own palette of spellings and its own shape of launch. */
#pragma once

#include "tools/fuzz/ptx/builder.h"

/* With every topic allowed. */
bool recipe_open(Task *task, bool is_portable, Recipe *recipe);
/* Programs of different numbers share no name, so they can stand in one module. */
const Outline *program_generate(Task *task, const Recipe *recipe, uint64_t number, Rng *rng);
