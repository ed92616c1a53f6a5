/* shadow.h: what the checkers remember of global and shared memory: who last used it, and what has no value.
 * - It is kept by lines of 128 bytes, in pages that are made when first touched.
 * - A line has one cell while warps use all of it in order, and one state while its bytes agree. It is split, down to
 *   the narrowest access, only when something else happens. */
#pragma once

#include "vm/check/inspector.h"

/* 0 for a value that was set. Else NEVER_WRITTEN or an index of Inspector.blanks, and some flags. */
typedef uint16_t Unset;
enum {
    NEVER_WRITTEN = 1,
    UNSET_PADDING = 1 << 14,  /* a byte that lay among set ones */
    UNSET_COMPUTED = 1 << 15, /* it was worked out from the blank, and is no mere copy */
    UNSET_BLANK_MASK = UNSET_PADDING - 1,
};

/* Who made an access, where, and of what kind; 0 for none. From the top: the block's serial number; the thread; in a
 * line's one cell, the logarithm of the bytes after which the next thread's begin; the site; and the flags. */
typedef uint64_t Stamp;
enum {
    STAMP_REACH_MASK = 3, /* 0 for a weak access, or else 1 + its Reach */
    STAMP_WRITES = 1 << 2,
    STAMP_OBSERVED = 1 << 3, /* a strong write that a strong read has seen */
    STAMP_SITE = 4,
    STAMP_STRIDE = 22,
    STAMP_THREAD = 25,
    STAMP_WARP = 30,
    STAMP_BLOCK = 35,
    MOST_SITES = 1 << (STAMP_STRIDE - STAMP_SITE),
    MOST_BLOCKS = 1 << (64 - STAMP_BLOCK),
};

static inline uint32_t stamp_block(Stamp stamp) {
    return (uint32_t)(stamp >> STAMP_BLOCK);
}

static inline uint32_t stamp_thread(Stamp stamp) {
    return stamp >> STAMP_THREAD & (MAX_BLOCK_THREADS - 1);
}

static inline uint32_t stamp_site(Stamp stamp) {
    return stamp >> STAMP_SITE & (MOST_SITES - 1);
}

/* A thread at a place. */
typedef struct Party {
    uint32_t site, block, thread;
} Party;

static inline Party stamp_party(Stamp stamp) {
    return (Party){stamp_site(stamp), stamp_block(stamp), stamp_thread(stamp)};
}

/* A time is that of the block's clock. An asynchronous copy's has TIME_ASYNC, and the channel that will tell of it. */
#define TIME_ASYNC (UINT32_C(1) << 31)
#define TIME_IN_FLIGHT UINT32_MAX /* until its thread waits for its group */
enum { TIME_CHANNEL = 22, LATEST_TICKET = (1 << TIME_CHANNEL) - 1, CHANNEL_COUNT = 511 };

enum { LAST_WRITE, LAST_READ, OTHER_ACCESS, CELL_SLOTS };

typedef struct Cell {
    Stamp stamps[CELL_SLOTS];
    uint32_t times[CELL_SLOTS];
    uint32_t agreeing; /* the lanes, of any warps, that wrote the present value with no order among them */
} Cell;

enum { LINE_SHIFT = 7, LINE_BYTES = 1 << LINE_SHIFT, PAGE_LINES = 32 };

typedef struct Line {
    Cell whole;
    Cell *cells;   /* or NULL: one for each 2^grain bytes */
    Unset *states; /* or NULL: one for each byte */
    Unset state;   /* of all, or with `states` not 0 */
    uint8_t grain, unset_count;
} Line;

/* Of an allocation, or of a block's shared memory. */
typedef struct Shadow {
    Region region;
    Line **pages;
    uint64_t born_at;
    bool tracks_values; /* else the host may write it unseen */
    bool is_borrowed;
    bool has_ended; /* its block has */
    uint32_t owner; /* that block's serial number, or 0 for an allocation */
    Unset first_state;
    uint64_t pages_made;
    Stamp claimer; /* see inspector_claim; or 0 */
    Stamp maker;   /* of a block of the heap: the thread and the site of its malloc(), if that was seen */
    struct Shadow *next, *at_beginning; /* the second is a copy of its states as a session began */
} Shadow;

void shadow_init(Inspector *inspector, Shadow *shadow, Region region, Unset first_state);
/* Forgets everything. */
void shadow_reset(Shadow *shadow);
void shadow_release(Shadow *shadow);
/* Makes the states of one those of another of the same region, with no accesses. */
void shadow_copy_states(Inspector *inspector, Shadow *to, const Shadow *from);
Line *shadow_add_page(Inspector *inspector, Shadow *shadow, uint64_t page);

ALWAYS_INLINE Line *shadow_line(Inspector *inspector, Shadow *shadow, uint64_t address) {
    uint64_t line = (address >> LINE_SHIFT) - (shadow->region.base >> LINE_SHIFT);
    Line *page = shadow->pages[line / PAGE_LINES];
    return (page ? page : shadow_add_page(inspector, shadow, line / PAGE_LINES)) + line % PAGE_LINES;
}

static inline Unset line_state(const Line *line, unsigned offset) {
    return line->states ? line->states[offset] : line->state;
}

void line_set_states(Inspector *inspector, Line *line, unsigned offset, unsigned size, Unset state);
/* Gives it cells of 2^grain bytes or fewer. */
void line_split(Inspector *inspector, Line *line, unsigned grain);

/* allocations.c: the shadow of the live allocation that holds an address, or NULL. It lasts while Inspector.epoch does.
 */
Shadow *shadow_find(Inspector *inspector, uint64_t address);
/* Heeds any frees since the last call. */
void shadows_catch_up(Inspector *inspector);
void shadows_release(Inspector *inspector);
/* For a session: keeps the present states; goes back to them; lets them go. */
void shadows_keep(Inspector *inspector);
void shadows_restore(Inspector *inspector);
void shadows_let_go(Inspector *inspector);
