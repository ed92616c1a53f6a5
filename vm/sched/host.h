/* host.h: the host's floating-point state and its clock, for whoever runs a worker. */
#pragma once

#include "vm/exec/state.h"

#include <fenv.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

/* Round to nearest, with subnormals and no traps, whatever the host program chose. */
#ifdef __x86_64__
typedef unsigned FloatState;
static inline FloatState float_state_enter(void) {
    FloatState saved = _mm_getcsr();
    if ((saved | _MM_EXCEPT_MASK) != (_MM_MASK_MASK | _MM_EXCEPT_MASK))
        _mm_setcsr(_MM_MASK_MASK);
    return saved;
}
static inline void float_state_restore(const FloatState *saved) {
    if (_mm_getcsr() != *saved)
        _mm_setcsr(*saved);
}
#else
typedef fenv_t FloatState;
static inline FloatState float_state_enter(void) {
    FloatState saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}
static inline void float_state_restore(const FloatState *saved) {
    fesetenv(saved);
}
#endif

static inline uint64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}
