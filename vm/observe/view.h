/* view.h: what is known to have happened before some point, as a map from actors to times.
 * - A fact says that all the actor did before that time is known. An actor with no fact has the time 0.
 * - Views are Patricia trees that never change and share their parts, so a copy is a reference, and a join costs only
 *   as much as its two sides differ. NULL is the empty view. Any thread may keep or drop one. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct View {
    uint64_t key; /* of a leaf; a branch has its keys' common prefix, then the bit that parts them */
    struct View *low, *high;
    uint32_t time;
    _Atomic uint32_t references;
} View;

typedef struct Forest {
    _Atomic bool has_failed; /* the host had no memory, and some view has lost facts */
} Forest;

uint32_t view_time(const View *view, uint64_t actor);
View *view_keep(View *view);
void view_drop(View *view);
/* These replace `*view`. */
void view_absorb(Forest *forest, View **view, View *other);
void view_add(Forest *forest, View **view, uint64_t actor, uint32_t time);
void view_clear(View **view);

/* A strand is a queue, whose time counts its launches, copies and fills. No other actor has this bit. */
static inline uint64_t strand_actor(uint32_t strand) {
    return UINT64_C(1) << 62 | strand;
}
