/* access.h: memory accesses, one lane at a time. This is the definition; the handlers in hot/ take a shorter way when
 * they can prove that it gives the same, and come here when they cannot.
 * - A memory instruction's sources are its base, its index, and then any values. Its destinations are what it loads.
 * - No destination shares a slot with a source. */
#pragma once

#include "vm/exec/rows.h"
#include "vm/exec/state.h"

enum { ACCESS_BASE, ACCESS_INDEX, ACCESS_VALUES };
enum { MAX_ACCESS_BYTES = 64 };

typedef enum Access { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_COPY /* a load that is never lenient */ } Access;

/* Where an access lies in the host's memory. */
typedef struct Target {
    char *host;          /* NULL after a fault, or for a read that leniency turns into zeros */
    uint32_t word_pitch; /* 4, but for local memory */
    Space space;         /* never generic */
    bool faulted;
} Target;

/* The address in the instruction's own space. */
uint64_t access_address(const Exec *exec, const Insn *insn, unsigned lane);
/* Turns a space and an address into those of the memory that they mean. */
void address_resolve(Space *space, uint64_t *address);
/* The allocation that holds some global bytes, if the kernel may read it; else an empty region, and no fault. */
Region access_readable(Exec *exec, const Insn *insn, uint64_t address, uint32_t size);
/* Checks an access of a power-of-two size, and faults the lane if it is wrong. */
Target access_resolve(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, uint32_t size,
                      Access access);
/* Read or write what access_resolve allows. False after a fault. */
bool access_read(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, void *to, uint32_t size);
bool access_write(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, const void *from,
                  uint32_t size);
/* access_resolve and access_read for any size but 0, at a multiple of a power of two. */
Target access_resolve_run(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, uint32_t size,
                          uint32_t align, Access access);
bool access_read_run(Exec *exec, const Insn *insn, unsigned lane, Space space, uint64_t address, void *to,
                     uint32_t size, uint32_t align);

/* The whole of `ld` or `st` for one lane. False after a fault. */
bool load_lane(Exec *exec, const Insn *insn, unsigned lane);
bool store_lane(Exec *exec, const Insn *insn, unsigned lane);
Handler op_load_by_lane, op_store_by_lane;

/* Makes sure that each thread of exec->group has `end` bytes of local memory, with the pattern in what is new. */
void local_reserve(Exec *exec, uint32_t end);

/* A word of local memory, for all the group's lanes. `offset` counts from LOCAL_BASE. */
ALWAYS_INLINE uint32_t *local_words(const Group *group, uint64_t offset) {
    return (uint32_t *)(group->local + offset / 4 * group->local_pitch);
}

ALWAYS_INLINE Region *cached_region(Exec *exec, const Insn *insn) {
    return &exec->regions[(uintptr_t)insn / sizeof *insn % REGION_CACHE_SIZE];
}

/* The region that an address is likely to be in, found with no look-up, and in the instruction's own terms. It is
 * empty for local memory, and where the instruction may not write. */
ALWAYS_INLINE Region likely_region(Exec *exec, const Insn *insn, uint64_t address, bool writes) {
    if (insn->space > SPACE_GLOBAL)
        return writes && insn->space == SPACE_PARAM ? (Region){0} : exec->windows[insn->space];
    Space space = generic_space(address);
    if (space == SPACE_GLOBAL || insn->space == SPACE_GLOBAL)
        return *cached_region(exec, insn);
    Region window = exec->windows[space];
    return (Region){window.base + space_tag(space), writes && space != SPACE_SHARED ? 0 : window.size, window.host};
}

/* Moves up to 16 aligned bytes in one piece, as a GPU does: code relies on a flag and its value arriving together. */
ALWAYS_INLINE void copy_whole(void *to, const void *from, size_t size) {
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(1)));
    typedef uint64_t Single __attribute__((aligned(1)));
    if (size == sizeof(Pair))
        *(volatile Pair *)to = *(const volatile Pair *)from;
    else if (size == sizeof(Single))
        *(volatile Single *)to = *(const volatile Single *)from;
    else
        memcpy(to, from, size);
}
