/* capture.h: a capture is its sections, as a file holds them once decompressed, and an index into them.
 * - A capture that was just taken is indexed by the code that checks one from a file, so the two cannot differ.
 * - The index guarantees order and bounds: allocations rise and never overlap, and each run lies in a live one. */
#pragma once

#include "runtime/api/api.h"
#include "runtime/capture/sections.h"
#include "runtime/include/ptxvm_capture.h"
#include "vm/memory/survey.h"

enum { LAUNCH_IS_COOPERATIVE = 1, LAUNCH_ALLOWS_LARGE_CLUSTER = 2 };

#define DIGEST_OF_FREED (UINT64_C(1) << 32) /* no CRC-32 */
#define NO_DIGEST UINT64_MAX

/* A ptxvm_region is always the first member of one of these. */
typedef struct Stored {
    ptxvm_region shown;
    Permit permit;
    bool is_freed;
    uint64_t digest; /* of what the launch left */
} Stored;

/* Bytes at an address; or, for which were ever written, a bit for each. */
typedef struct Run {
    uint64_t address;
    Bytes bytes;
} Run;

typedef struct Index {
    Arena arena;
    ptxvm_capture_info info;
    ptxvm_launch launch; /* with no kernel */
    size_t argument_size;
    uint32_t serial;
    Cursors cursors;
    uint64_t stack_limit, heap_limit;
    VEC(uint64_t) variables; /* the allocations of the module's, in the order in which loading makes them */
    VEC(Stored) regions;
    uint64_t regions_end;
    VEC(Run) contents, written;
    VEC(const ptxvm_setting *) settings;
} Index;

struct ptxvm_capture {
    Writer sections;
    Index index;
};

/* index.c: makes the index anew. */
ptxvm_error *capture_index(ptxvm_capture *capture);
/* Indexes what has been written since the sections had `size` bytes, or else takes that back. */
ptxvm_error *capture_commit(ptxvm_capture *capture, size_t size);

/* ending.c */
void write_caveat(Writer *writer, const char *reason);
