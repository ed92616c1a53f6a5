/* opinion.h: second opinions on a reduced test. */
#pragma once

#include "tools/fuzz/generator.h"

/* As Generator.confirm. `version` is the least LLVM that reads the test. */
const char *llvm_opinions(Task *task, const Bench *bench, unsigned version, const Batch *batch, const Verdict *verdict);
