/* known.h: the live arrays and objects, by the numbers that the program holds, so that a stale handle is an error. */
#pragma once

#include "runtime/cuda/context/context.h"

typedef enum KnownKind {
    KNOWN_ARRAY,
    KNOWN_MIPMAP,
    KNOWN_TEXTURE,
    KNOWN_SURFACE,
    KNOWN_TEXREF,
    KNOWN_SURFREF
} KnownKind;

/* The first member of each of them. */
typedef struct Known {
    Resource resource;
    KnownKind kind;
    uint64_t number;
} Known;

/* Both need the resource lock. False if the host has no memory. */
bool known_add(Known *known);
void known_remove(Known *known);
/* Adds it, and gives it to a context; after an error, it has been destroyed. */
CUresult known_adopt(Context *context, Known *known);
/* NULL if there is none. */
void *known_find(KnownKind kind, uint64_t number);
/* Waits for the work of its context, which may use it, and then destroys it. */
CUresult known_destroy(Known *known);
