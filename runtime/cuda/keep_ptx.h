/* keep_ptx.h: the part of libredirect.so that has NVRTC and nvJitLink keep the PTX in the machine code that they make,
 * by adding -lineinfo to their options. Clients find them with dlsym, so nothing but the loader can step in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool library_is_compiler(const char *path);
/* What a symbol of such a library is to be bound to. */
uintptr_t compiler_bind(const char *symbol, uintptr_t address);
