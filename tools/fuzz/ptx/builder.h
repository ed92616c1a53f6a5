/* builder.h: the state of a program that is being written, and the values that its next statement may use.
 * - Every value in scope has been written on all paths that lead here, and holds the same in every legal schedule.
 * - A value that nothing has read when its scope ends goes into the thread's checksums, which are stored at its end.
 * - C leaves the order of a call's arguments open, so no call has two that draw random numbers or write lines. */
#pragma once

#include "tools/fuzz/ptx/catalog.h"
#include "tools/fuzz/ptx/outline.h"

enum { WARP_SIZE = 32, INPUT_BYTES = 8192 };

/* What --without can switch off. */
typedef enum Topic {
    TOPIC_FLOATS,
    TOPIC_VIDEO,
    TOPIC_GUARDS,
    TOPIC_BRANCHES,
    TOPIC_LOOPS,
    TOPIC_SWITCHES,
    TOPIC_IRREDUCIBLE,
    TOPIC_EXITS,
    TOPIC_CALLS,
    TOPIC_LOCAL,
    TOPIC_SHARED,
    TOPIC_COLLECTIVES,
    TOPIC_ATOMICS,
    TOPIC_MATRICES,
    TOPIC_ASYNC,
    TOPIC_COUNT
} Topic;

/* What all programs of a campaign have in common. */
typedef struct Recipe {
    Catalog catalog;
    const void *input; /* the INPUT_BYTES of the kernel's first argument */
    uint32_t topics;   /* a bit for each that is allowed */
    bool is_portable;  /* keeps out what the ISA leaves open, and what an assembler may do in more than one way */
} Recipe;

typedef struct Value {
    const char *name;
    const char *type; /* of the instruction that wrote it, if that is a float's; else NULL */
    Class class;
    bool is_variable; /* may be written again */
    bool is_uniform;  /* the same in all threads of the block that are here together */
    bool is_read;
} Value;

typedef enum Space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONST } Space;

/* The rule that keeps a region free of races. */
typedef enum Sharing {
    SHARING_READ,    /* all threads read any element */
    SHARING_OWNED,   /* each thread reads and writes an element of its own */
    SHARING_PRIVATE, /* no other thread sees it */
    SHARING_TALLY    /* all threads update any element, by one commutative operation whose result they ignore */
} Sharing;

typedef struct Region {
    Space space;
    Sharing sharing;
    const char *variable;          /* or NULL, if it is reached through the next two */
    const char *pointer, *generic; /* registers: its address in its space, and as a generic one */
    uint32_t offset, count, size;  /* `count` elements of `size` bytes */
    bool is_reversed;              /* the first thread owns the last element */
    const struct Tally *tally;
} Region;

/* The address of an element, which is `offset` bytes from what the register holds. */
typedef struct Pointer {
    const Region *region;
    const char *name;
    int32_t offset;
    Space space;
} Pointer;

/* Which threads are sure to be here. */
typedef struct Company {
    const char *members; /* a mask of the warp's lanes that all come here, or NULL if that is not known */
    bool is_whole_block;
} Company;

typedef struct Builder Builder;

/* What differs between the functions of a program. */
typedef struct Frame {
    LIST(Value) values;
    LIST(Region *) regions;
    LIST(Pointer) pointers;
    const char *thread, *block, *global; /* numbers: in the block, of the block, and in the grid */
    const char *sums[2];                 /* of 32 and 64 bits */
    const char *zero;                    /* which no compiler knows to be zero */
    const char *out, *out_generic;
    Company company;
    const char *break_label, *continue_label; /* of the innermost divergent loop */
    void (*leave)(Builder *builder);          /* writes what ends the thread or returns; NULL where it may not */
    unsigned depth;
} Frame;

struct Builder {
    Task *task;
    Rng *rng;
    const Recipe *recipe;
    Outline *outline;
    const char *name; /* of the kernel; the module's other names start with it */
    uint32_t piece, topics;
    uint32_t block_threads, grid_threads, out_size;
    unsigned name_count;
    int budget;             /* of statements that may still hold others */
    unsigned reuse_percent; /* of results that go to a variable */
    LIST(size_t) palette;   /* the spellings that this program computes with */
    LIST(const char *) functions;
    bool passes_in_registers;
    Region sums[2]; /* where the checksums go */
    Frame frame;
};

static inline bool builder_has(const Builder *builder, Topic topic) {
    return builder->topics >> topic & 1;
}
/* Whether all 32 lanes of every warp are here. */
static inline bool warp_is_full(const Builder *builder) {
    return builder->frame.company.is_whole_block && builder->block_threads % WARP_SIZE == 0;
}
static inline bool chance(Builder *builder, unsigned percent) {
    return rng_chance(builder->rng, percent);
}
static inline uint32_t below(Builder *builder, uint64_t bound) {
    return (uint32_t)rng_below(builder->rng, bound);
}
#define PICK(builder, ...) RNG_PICK((builder)->rng, ((const char *const[]){__VA_ARGS__}))

/* Opens a piece inside the present one. It is sealed, unless it only steers the pieces inside it. */
void piece_open(Builder *builder, const char *trait);
void piece_open_wrapper(Builder *builder, const char *trait);
void piece_close(Builder *builder);

PRINTF_LIKE(3) void line_add(Builder *builder, Place place, const char *format, ...);
/* An instruction or a declaration in a function, given without its semicolon. */
PRINTF_LIKE(2) void emit(Builder *builder, const char *format, ...);
void label_place(Builder *builder, const char *label);
/* A name that nothing else in the module has, such as "k7_table3". */
const char *name_new(Builder *builder, const char *stem);
const char *label_new(Builder *builder);

/* A register that no other statement will pick, and whose value matters to the program's meaning. */
const char *register_new(Builder *builder, Class class);
/* Writes `MNEMONIC NEW, OPERANDS`, and returns the new register, which is as above. */
PRINTF_LIKE(4) const char *derive(Builder *builder, Class class, const char *mnemonic, const char *format, ...);
/* A register that may hold anything. The caller writes it before it picks another value. */
const char *register_new_free(Builder *builder, Class class);
/* The same, and puts it in scope as `model` describes. */
const char *value_new(Builder *builder, Value model);

/* A value in scope, often a recent one or one of `type`, which may be NULL. Makes one if there is none. */
const char *value_pick(Builder *builder, Class class, const char *type);
/* A variable to overwrite, or NULL if there is none. */
const char *variable_pick(Builder *builder, Class class);
/* A variable or a new value. Where `guard` is not NULL, sets it to "" or to a guard and a space. */
const char *destination_pick(Builder *builder, Class class, const char *type, const char **guard);
/* A 32-bit register that is the same in the whole block. */
const char *uniform_pick(Builder *builder);
/* A predicate that tends to split the threads in the ways that real ones do. */
const char *condition_pick(Builder *builder);
const char *integer_literal(Builder *builder, unsigned bits);

typedef struct Scope {
    size_t value_count, region_count, pointer_count;
} Scope;

Scope scope_open(const Builder *builder);
void scope_close(Builder *builder, Scope scope);
