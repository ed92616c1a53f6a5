/* signature.h: a kernel's parameters, and how it is launched. They are the buffers that it names, in order, and then
 * its scalar parameters, alone or in one struct. */
#pragma once

#include "tools/fuzz/cuda/kernel.h"
#include "tools/fuzz/kit/trial.h"

VariableSet signature_buffers(const Kernel *kernel);
VariableSet signature_scalars(const Kernel *kernel);
/* Such as "in2". Those of one storage are numbered from 0; except for locals, only those in `named` count. */
const char *variable_name(Task *task, const Kernel *kernel, VariableSet named, unsigned variable);
/* Its arguments and their right final values. The trial names no kernel if there is no right answer. */
Trial kernel_trial(Task *task, const Kernel *kernel, const char *name);
