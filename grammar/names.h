/* names.h: one record for each distinct word of a text, so that words compare and look up by pointer. */
#pragma once

#include "grammar/support/arena.h"

/* An identifier with any dotted suffixes (`%r1`, `%tid.x`, `ld.global.u32`), or a word that starts with a dot. */
typedef struct Name {
    struct Binding *binding; /* for the reader of the tree to define and use */
    uint32_t length;
    char text[];
} Name;

typedef struct NameSlot {
    Name *name;
    uint64_t hash;
} NameSlot;

typedef struct Names {
    Arena *arena;
    NameSlot *slots;
    uint32_t count, capacity, limit;
} Names;

Name *names_intern(Names *names, const char *text, size_t length);
