/* inspector.h: the checkers, as the rest of the library sees them. One inspector serves a family of devices.
 * - It follows kernels through vm/observe/events.h, and is told of the host's doings by the calls below.
 * - Any thread may call anything.
 * - It reports each cause once. If the host runs out of memory it says so, and checks no more. */
#pragma once

#include "vm/exec/state.h"
#include "vm/observe/view.h"

typedef struct Inspector Inspector;

typedef enum CheckKind {
    CHECK_BOUNDS,
    CHECK_ALIGNMENT,
    CHECK_FREED,
    CHECK_UNSET,
    CHECK_RACE,
    CHECK_BARRIER,
    CHECK_LEAK,
    CHECK_KIND_COUNT
} CheckKind;

enum { ALL_CHECKS = (1 << CHECK_KIND_COUNT) - 1 };

const char *check_kind_name(CheckKind kind);

/* Where something happened. Any string may be NULL, and all are for a copy or a fill. */
typedef struct Scene {
    const char *kernel, *function, *ptx_file, *source_file;
    uint32_t ptx_line, source_line, source_column;
    Dim3 block, thread;
    uint64_t launch; /* how many the host had queued before */
} Scene;

#define NO_POSITION UINT64_MAX

typedef struct Finding {
    CheckKind kind;
    bool has_other;
    bool is_fault;    /* the launch has ended with it, and that fault has the same message */
    bool spans_tasks; /* no one launch shows it */
    Scene scene, other;
    const char *space, *variable; /* or NULL */
    uint64_t address;
    const char *message;
    uint64_t position; /* the step of the latest session that raised it, or NO_POSITION */
} Finding;

/* Called once for each finding, and never by two threads at once. */
typedef void FindingFn(void *context, const Finding *finding);

/* `kinds` has a bit for each CheckKind. NULL if the host has no memory. */
Inspector *inspector_create(uint32_t kinds, Forest *forest, FindingFn *report, void *context);
void inspector_destroy(Inspector *inspector);
/* A seeded machine, with no launch under way. False if the host has no memory. */
bool inspector_attach(Inspector *inspector, Machine *machine);
/* Calls `take` with a finding, under the lock. False past the last. */
bool inspector_show(Inspector *inspector, size_t index, FindingFn *take, void *context);

/* Reports the live blocks of the heap, and the host's allocations that `is_owed`, which may be NULL, picks. */
typedef bool OwedFn(void *context, const Allocation *allocation);
void inspector_find_leaks(Machine *machine, OwedFn *is_owed, void *context);

/* ---- The host's accesses. These do nothing for a machine with no inspector. ---- */

/* Rows of a copy or a fill. An address of 0 stands for the host's own memory, or for a fill's value. */
typedef struct HostRows {
    uint64_t to, from;
    uint64_t width, height, depth;
    uint64_t to_pitches[2], from_pitches[2];
} HostRows;

/* `moment` is NULL for one that the host makes at once, which takes part in no race. */
void inspector_transfer(Machine *machine, const Moment *moment, HostRows rows);

/* An allocation begins or ends its life in a stream's order, which races as a write to all of it would. */
void inspector_claim(Machine *machine, const Moment *moment, uint64_t address);

static inline void inspector_copy(Machine *machine, uint64_t to, uint64_t from, uint64_t size) {
    inspector_transfer(machine, NULL, (HostRows){to, from, size, 1, 1});
}

/* Between these, the caller may take the memory's lock for reading and still call the inspector. */
void inspector_hold(Machine *machine);
void inspector_let_go(Machine *machine);

/* Gets or sets a bit for each byte of a run in one allocation, lowest first: whether it has a value. Getting needs
 * zeroed bits, and is false if all would be ones. */
bool inspector_get_written(Machine *machine, Region run, uint8_t *bits);
void inspector_set_written(Machine *machine, Region run, const uint8_t *bits);
