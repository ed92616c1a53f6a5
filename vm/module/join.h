/* join.h: makes one module of the units of a linked text, each of which has been checked alone.
 * - Every use of a name is turned to the one definition that counts. The others stay in the lists, as `.extern`
 *   declarations that nothing uses, so no index changes. */
#pragma once

#include "vm/module/checker.h"

/* Where a unit's entries start in the module's lists. */
typedef struct UnitStart {
    uint32_t function, variable, loc, file;
} UnitStart;

static inline UnitStart unit_start_here(const Module *module) {
    return (UnitStart){module->functions.count, module->variables.count, module->locs.count, module->files.count};
}

/* lines.c: gives the unit that was just read file numbers of its own. One with no `.loc` becomes its own source. */
void lines_join(Module *module, const Unit *unit, UnitStart start);

/* `starts` has an entry for each unit, and one for the end. */
void units_join(Checker *checker, const UnitStart *starts);

typedef void UseVisitor(void *context, bool is_function, uint32_t *index, Span place);

/* uses.c: these visit each function and variable that is named in a body, or in an initialiser. */
void function_visit_uses(const Function *function, UseVisitor *visit, void *context);
void variable_visit_uses(const Variable *variable, UseVisitor *visit, void *context);
