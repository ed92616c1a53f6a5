/* services.h: a function that the device itself provides, and that each calling lane runs in turn. */
#pragma once

#include "vm/exec/printf.h"

typedef uint64_t ServiceFn(const Caller *caller, const uint32_t *arguments);

typedef struct ServiceInfo {
    const char *name;
    uint32_t argument_words, result_words;
    ServiceFn *serve;
} ServiceInfo;

ServiceFn serve_free;
