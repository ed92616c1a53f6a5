/* examine.h: the commands that show values, and gdb's /FMT that they share. */
#pragma once

#include "tools/debug/shell/shell.h"

bool examine_values(Shell *shell, char *operands);
bool examine_memory(Shell *shell, char *operands);
bool examine_registers(Shell *shell);
/* A register in the radix that suits it. */
Printed printed_register(const Shell *shell, Scope scope, const ptxvm_register *reg);
