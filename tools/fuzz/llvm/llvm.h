/* llvm.h: the generator of LLVM IR. It knows each test's right answer by evaluating it, and asks the host's back end
 * and other optimisation levels before it blames the compiler. */
#pragma once

#include "tools/fuzz/generator.h"

extern const Generator llvm_generator;
