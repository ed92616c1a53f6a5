/* compose.h: makes random kernels. Each that is returned is well defined on its inputs. */
#pragma once

#include "tools/fuzz/cuda/kernel.h"

typedef enum Ingredient {
    WITH_FLOAT,
    WITH_NARROW,
    WITH_INT128,
    WITH_DIVISION,
    WITH_INTRINSICS,
    WITH_BRANCHES,
    WITH_LOOPS,
    WITH_ARRAYS,
    WITH_STRUCTS,
    WITH_CALLS,
    /* Cooperation, from here on. */
    WITH_SHARED,
    WITH_WARP,
    WITH_ATOMICS,
    INGREDIENT_COUNT
} Ingredient;

/* What kernels may be made of. */
typedef struct Recipe {
    bool has[INGREDIENT_COUNT];
    unsigned architecture;
} Recipe;

/* These give NULL if they hit on nothing that the recipe allows and that is well defined. */

/* One operator at one type, or one conversion. Consecutive steps go through them all, in a scattered order. */
const Kernel *compose_single(Task *task, Rng *rng, const Recipe *recipe, uint64_t step);
/* One operator feeding another, or a shape that peephole optimisers look for. */
const Kernel *compose_pair(Task *task, Rng *rng, const Recipe *recipe);
/* One collective or atomic. Consecutive steps go through them all. */
const Kernel *compose_primitive(Task *task, Rng *rng, const Recipe *recipe, uint64_t step);
/* About that many statements, from a random part of the recipe. */
const Kernel *compose_program(Task *task, Rng *rng, const Recipe *recipe, unsigned statements);
