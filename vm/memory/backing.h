/* backing.h: the host's memory behind an allocation. It starts as zeros, and a large one is mapped as it is touched. */
#pragma once

#include <stdint.h>

enum { HOST_ALIGNMENT = 64, HOST_PAGE = 4096 };

typedef struct Backing {
    char *bytes;
    uint64_t size;
} Backing;

static inline uint64_t round_up(uint64_t size, uint64_t grain) {
    return (size + grain - 1) / grain * grain;
}

/* `bytes` is NULL if the host has no room. `align` is a power of two. */
Backing backing_create(uint64_t size, uint32_t align);
void backing_destroy(Backing backing);
