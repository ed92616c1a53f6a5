/* supply.h: cases that the user brings, from --generator or --corpus. Each file is one case.
 * - The reference is --against; failing that, a compiler known by name with its optimiser off. With no reference, only
 *   crashes, hangs and invalid PTX are found. For self and driver, the reference is the VM.
 * - The user answers for a case being well defined. Reduction deletes lines, and to stay clear of undefined behaviour
 *   keeps a variant only if the reference runs clean and the very same element has the very same wrong value. */
#pragma once

#include "tools/fuzz/campaign/plan.h"

/* Puts the user's cases in place of those of the plan's generator. `command` or `corpus` is NULL. */
bool supply_install(Task *task, const char *command, const char *corpus, Plan *plan);
