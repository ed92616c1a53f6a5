#include "vm/observe/view.h"

#include <stdlib.h>

/* 0 for a leaf. */
static uint64_t parting_bit(const View *view) {
    return view->low ? view->key & -view->key : 0;
}

static bool lies_under(uint64_t key, const View *branch) {
    return (key ^ branch->key) < 2 * parting_bit(branch);
}

uint32_t view_time(const View *view, uint64_t actor) {
    while (view && view->low)
        view = actor & parting_bit(view) ? view->high : view->low;
    return view && view->key == actor ? view->time : 0;
}

View *view_keep(View *view) {
    if (view)
        atomic_fetch_add_explicit(&view->references, 1, memory_order_relaxed);
    return view;
}

void view_drop(View *view) {
    if (!view || atomic_fetch_sub_explicit(&view->references, 1, memory_order_acq_rel) > 1)
        return;
    view_drop(view->low);
    view_drop(view->high);
    free(view);
}

void view_clear(View **view) {
    view_drop(*view);
    *view = NULL;
}

/* It takes over the references to its halves. */
static View *node_new(Forest *forest, uint64_t key, View *low, View *high, uint32_t time) {
    View *node = malloc(sizeof *node);
    if (!node || !low != !high) {
        forest->has_failed = true;
        free(node);
        view_drop(low);
        view_drop(high);
        return NULL;
    }
    *node = (View){key, low, high, time, 1};
    return node;
}

/* A branch like `a`, with other halves; or `a` or `b` itself, if it has those. */
static View *rebuild(Forest *forest, View *a, View *b, View *low, View *high) {
    View *same = low == b->low && high == b->high ? b : low == a->low && high == a->high ? a : NULL;
    if (!same)
        return low || high ? node_new(forest, a->key, low, high, 0) : NULL;
    view_drop(low);
    view_drop(high);
    return view_keep(same);
}

static View *pair(Forest *forest, View *a, View *b) {
    uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(a->key ^ b->key));
    bool is_first = !(a->key & bit);
    return node_new(forest, (a->key | bit) & -bit, view_keep(is_first ? a : b), view_keep(is_first ? b : a), 0);
}

/* Where both say the same it takes the parts of `b`, so that views which meet often come to share them. */
static View *join(Forest *forest, View *a, View *b) {
    if (!a || !b || a == b)
        return view_keep(b ? b : a);
    if (parting_bit(a) < parting_bit(b))
        return join(forest, b, a);
    if (a->key == b->key && !a->low)
        return view_keep(a->time > b->time ? a : b);
    if (a->key == b->key && b->low) {
        View *low = join(forest, a->low, b->low);
        return rebuild(forest, a, b, low, join(forest, a->high, b->high));
    }
    if (parting_bit(a) == parting_bit(b) || !lies_under(b->key, a))
        return pair(forest, a, b);
    if (b->key & parting_bit(a))
        return rebuild(forest, a, a, view_keep(a->low), join(forest, a->high, b));
    return rebuild(forest, a, a, join(forest, a->low, b), view_keep(a->high));
}

void view_absorb(Forest *forest, View **view, View *other) {
    if (!other || other == *view)
        return;
    View *joined = join(forest, *view, other);
    view_drop(*view);
    *view = joined;
}

void view_add(Forest *forest, View **view, uint64_t actor, uint32_t time) {
    if (view_time(*view, actor) >= time)
        return;
    View *fact = node_new(forest, actor, NULL, NULL, time);
    view_absorb(forest, view, fact);
    view_drop(fact);
}
