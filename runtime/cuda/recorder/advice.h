/* advice.h: explains a fault or a finding on stderr, with the command that opens it in the debugger. */
#pragma once

#include "ptxvm_check.h"

/* `capture` is the path of the launch's, or NULL. */
void advise_of_fault(const ptxvm_error *error, const char *capture);
void advise_of_finding(const ptxvm_finding *finding);
