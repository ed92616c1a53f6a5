/* menu.h: the operations and types that a campaign may use, given its compiler's version and --without. */
#pragma once

#include "tools/fuzz/generator.h"
#include "tools/fuzz/llvm/op.h"

typedef struct Menu {
    const Bench *bench;
    unsigned version; /* of LLVM */
    Pick *sweep;      /* each operation and choice at each legal sort of type, shuffled by the seed */
    size_t sweep_count;
    Pick *choices; /* each operation and choice with no types; the common ones several times */
    size_t choice_count;
} Menu;

extern const Feature llvm_features[];

Menu menu_make(Task *task, const Bench *bench, unsigned version);
bool menu_allows_type(const Menu *menu, IrType type);
/* Whether it is legal, and uses nothing that is switched off. */
bool menu_allows(Task *task, const Menu *menu, const Pick *pick);
/* Some of the flags that the operation may have. */
unsigned menu_draw_flags(const Menu *menu, Rng *rng, const Op *op, unsigned percent);
/* Any scalar type, the usual ones most often. */
IrType ir_scalar_draw(Rng *rng);
/* 0 for a scalar, or a vector's length. */
unsigned count_draw(Rng *rng);
/* For a width that stands for a range, any width in it. */
IrType type_vary(Rng *rng, IrType type);
