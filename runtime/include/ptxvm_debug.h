/* ptxvm_debug.h: runs one launch under observation, forwards and backwards.
 *
 * A session is a launch that can be paused before any PTX instruction. One step is one instruction of one warp, and the
 * session's position is the number of steps taken. Between calls it stands just before an instruction, or has ended.
 * - The device must have a "seed" (0 is the natural order). Left alone, a session takes the course of ptxvm_run.
 * - Going back is a checkpoint and a replay. Register writes and steering are recorded at their position, and happen
 *   again whenever the session comes to it. A new one discards those recorded at later positions.
 * - Text that has reached the device's output does not reach it again when the same steps are repeated.
 * - A session is for one thread at a time. While it exists the device runs no other launch, and the host may read the
 *   device's memory but not write, allocate or free it.
 * - Listings live as long as the session. Their lists end with NULL, and their structs may gain fields at the end.
 * - In a mask, bit n stands for lane n.
 */
#ifndef PTXVM_DEBUG_H
#define PTXVM_DEBUG_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ptxvm_session ptxvm_session;
typedef struct ptxvm_listing ptxvm_listing;

enum { PTXVM_WARP_SIZE = 32, PTXVM_BARRIER_COUNT = 16 };

typedef struct ptxvm_warp {
    uint64_t block; /* its index in the grid: x + width * (y + height * z) */
    uint32_t index; /* in the block; lane n of warp w is the thread with index 32 * w + n, counted likewise */
} ptxvm_warp;

typedef enum ptxvm_space {
    PTXVM_GENERIC,
    PTXVM_GLOBAL,
    PTXVM_SHARED,
    PTXVM_LOCAL,
    PTXVM_CONST,
    PTXVM_PARAM
} ptxvm_space;

/* "generic", "global" and so on. */
PTXVM_API const char *ptxvm_space_name(ptxvm_space space);

/* ---- The code ---- */

/* A scalar. The parts of a vector register are named "%v.x" and so on, as are the low and high halves of a .b128. */
typedef struct ptxvm_register {
    const char *name, *type; /* the type has no dot: "pred", "b32", "f64" */
    uint32_t bits;
    uint32_t index;      /* in its listing */
    uint32_t first, end; /* it is in scope for the instructions from `first` up to, but not including, `end` */
    const ptxvm_listing *listing;
} ptxvm_register;

/* A variable or a `.param` parameter. */
typedef struct ptxvm_symbol {
    const char *name, *type;
    ptxvm_space space;
    uint64_t size;                /* of dynamic shared memory, what the launch gives */
    const ptxvm_listing *listing; /* the function that declares it, or NULL at module scope */
    uint32_t first, end;          /* its scope within that function */
} ptxvm_symbol;

typedef enum ptxvm_operand_kind {
    PTXVM_OPERAND_REGISTER,
    PTXVM_OPERAND_IMMEDIATE,
    PTXVM_OPERAND_SPECIAL,
    PTXVM_OPERAND_NAME /* of a variable or a function */
} ptxvm_operand_kind;

typedef struct ptxvm_operand {
    ptxvm_operand_kind kind;
    const char *name; /* NULL for an immediate */
    const char *type; /* what the instruction reads or writes here; may be empty */
    const ptxvm_register *reg;
    uint64_t value; /* an immediate's bits, or an address's offset */
    bool is_written, is_address, is_negated;
} ptxvm_operand;

typedef enum ptxvm_flow {
    PTXVM_FLOW_ON, /* to the next instruction */
    PTXVM_FLOW_BRANCH,
    PTXVM_FLOW_CALL,
    PTXVM_FLOW_RETURN, /* from a .func */
    PTXVM_FLOW_EXIT,   /* also a kernel's `ret` */
    PTXVM_FLOW_TRAP
} ptxvm_flow;

typedef enum ptxvm_effect { PTXVM_LOADS = 1 << 0, PTXVM_STORES = 1 << 1, PTXVM_ATOMIC = 1 << 2 } ptxvm_effect;

typedef struct ptxvm_instruction {
    const ptxvm_listing *listing;
    uint32_t index, line;
    const char *text;              /* from the guard to the semicolon, with each run of white space as one space */
    const char *opcode, *mnemonic; /* "ld" and "ld.global.f32" */
    const ptxvm_register *guard;   /* or NULL */
    bool guard_negated;
    const ptxvm_operand *const *operands; /* in order, with vectors spelt out, and without labels and sinks */
    const ptxvm_register *const *reads;   /* without the guard */
    const ptxvm_register *const *writes;
    unsigned effects; /* on memory, as ptxvm_effect bits; an atomic that reads and writes has all three */
    ptxvm_flow flow;
    const struct ptxvm_instruction *const *targets; /* of a branch */
    const struct ptxvm_instruction *join;           /* where lanes that part here meet; NULL if they never do */
    const char *source_file;                        /* from `.loc`, or NULL */
    uint32_t source_line, source_column;
} ptxvm_instruction;

typedef struct ptxvm_label {
    const char *name;
    uint32_t line;
    const ptxvm_instruction *instruction;
} ptxvm_label;

/* A function's code. Its last instruction is always the `ret` that its closing brace stands for. */
struct ptxvm_listing {
    const ptxvm_function *function;
    uint32_t index; /* in ptxvm_session_listings */
    uint32_t instruction_count, register_count;
    const ptxvm_instruction *const *instructions;
    const ptxvm_register *const *registers; /* those that are used */
    const ptxvm_label *const *labels;
};

/* The kernel first, then each function that it can reach. */
PTXVM_API const ptxvm_listing *const *ptxvm_session_listings(const ptxvm_session *session);
/* Those of module scope that have an address in this launch, and those of the listings. */
PTXVM_API const ptxvm_symbol *const *ptxvm_session_symbols(const ptxvm_session *session);

/* ---- Running ---- */

/* The instruction that is about to execute. */
typedef struct ptxvm_step {
    uint64_t position;
    ptxvm_warp warp;
    const ptxvm_instruction *instruction;
    uint32_t active;  /* the lanes that are at it */
    uint32_t passing; /* those of them that its guard lets through */
    uint32_t depth;   /* of calls; 0 in the kernel */
} ptxvm_step;

/* Called as the session comes to each instruction. It may call whatever takes a const session. True pauses. */
typedef bool ptxvm_observer_fn(void *context, const ptxvm_step *step);

#define PTXVM_END UINT64_MAX /* a position that no launch reaches */

/* Starts a launch, and pauses at position 0. The arguments are copied, and `progress` is not used. */
PTXVM_API ptxvm_error *ptxvm_session_create(const ptxvm_launch *launch, ptxvm_session **session);
/* The device's memory stays as it is at the session's position. */
PTXVM_API void ptxvm_session_destroy(ptxvm_session *session);
/* For a caller that will never go back: saves the time and memory of checkpoints. */
PTXVM_API void ptxvm_session_forget_history(ptxvm_session *session);

PTXVM_API uint64_t ptxvm_session_position(const ptxvm_session *session);
/* NULL once the launch has ended. Valid until the session moves. */
PTXVM_API const ptxvm_step *ptxvm_session_next(const ptxvm_session *session);
/* What the launch ended with, or NULL. The session owns it, until it moves. The state is intact: an instruction that
 * faults counts as a step, but its lanes are still at it. */
PTXVM_API const ptxvm_error *ptxvm_session_fault(const ptxvm_session *session);

/* Executes the next instruction, which the observer is not shown, and goes on until the observer pauses, the position
 * is `until` or the launch ends. `observer` may be NULL. */
PTXVM_API void ptxvm_session_run(ptxvm_session *session, uint64_t until, ptxvm_observer_fn *observer, void *context);
/* Goes to any position, or to the end if that comes first. False, with no move, if the history is forgotten or the
 * host had no memory for it. */
PTXVM_API bool ptxvm_session_seek(ptxvm_session *session, uint64_t position);
/* Goes back to the last earlier step for which `test` is true. False, with no move, if there is none. The past is
 * replayed in stretches, the latest first, so `test` must not count on the order of its calls. */
PTXVM_API bool ptxvm_session_find_last(ptxvm_session *session, ptxvm_observer_fn *test, void *context);

/* Lets running and searching go faster, by showing observers few steps but those at some instructions. One step in
 * every few thousand is still shown. The list ends with NULL; no list shows every step again. An observer may call it.
 */
PTXVM_API void ptxvm_session_narrow(ptxvm_session *session, const ptxvm_instruction *const *instructions);

/* From now on the warp runs whenever it can, so the others move only while it waits or spins. Its block is started if
 * need be. The position stays, but the next step may be another. Steering lapses after about a million steps. False if
 * the launch has ended, the warp does not exist or has exited, or no more blocks can be resident. */
PTXVM_API bool ptxvm_session_steer(ptxvm_session *session, ptxvm_warp warp);
/* Gives the choice back to the scheduler. It records nothing if no warp is being steered. */
PTXVM_API void ptxvm_session_stop_steering(ptxvm_session *session);

/* ---- Who is where ---- */

typedef enum ptxvm_block_state { PTXVM_BLOCK_UNSTARTED, PTXVM_BLOCK_RESIDENT, PTXVM_BLOCK_DONE } ptxvm_block_state;

PTXVM_API ptxvm_block_state ptxvm_session_block_state(const ptxvm_session *session, uint64_t block);
/* Fills in up to `capacity` indices, in rising order, and returns how many blocks are resident. */
PTXVM_API size_t ptxvm_session_blocks(const ptxvm_session *session, uint64_t *blocks, size_t capacity);

typedef enum ptxvm_path_state {
    PTXVM_PATH_READY,
    PTXVM_PATH_SPINNING, /* ready, but its polls keep seeing the same */
    PTXVM_PATH_AT_BARRIER,
    PTXVM_PATH_AT_COLLECTIVE,
    PTXVM_PATH_AT_JOIN /* also lanes that have returned, and wait for the rest of their call */
} ptxvm_path_state;

/* Lanes that are at one place. */
typedef struct ptxvm_path {
    uint32_t lanes;
    ptxvm_path_state state;
    const ptxvm_instruction *instruction; /* where they resume; or the barrier or collective that holds them */
    uint32_t depth;
    uint32_t barrier; /* for PTXVM_PATH_AT_BARRIER */
} ptxvm_path;

/* Each lane that has not exited is in one path; the first is the one likely to run next. Returns how many there are.
 * A warp of an unstarted block has one, at the kernel's first instruction. */
PTXVM_API size_t ptxvm_session_paths(const ptxvm_session *session, ptxvm_warp warp, ptxvm_path paths[PTXVM_WARP_SIZE]);

/* An entry of a reconvergence stack. A branch whose join is that of the entry beneath adds none. */
typedef struct ptxvm_join {
    bool is_call;
    uint32_t expected, arrived;
    const ptxvm_instruction *origin;      /* the branch or call that made it, or a guarded instruction that waits */
    const ptxvm_instruction *instruction; /* where the lanes go on together */
    uint32_t depth;                       /* of both */
} ptxvm_join;

/* Fills in up to `capacity` entries of a lane's stack, innermost first, and returns how many it has. Those with
 * `is_call` are its backtrace. */
PTXVM_API size_t ptxvm_session_stack(const ptxvm_session *session, ptxvm_warp warp, uint32_t lane, ptxvm_join *joins,
                                     size_t capacity);

typedef struct ptxvm_barrier {
    uint32_t number;
    uint32_t expected_threads;                           /* 0 for all that have not exited */
    uint32_t arrived_warps, waiting_warps, absent_warps; /* a bit for each of the block's warps */
} ptxvm_barrier;

/* The barriers of a block that some lane has reached. Returns how many there are. */
PTXVM_API size_t ptxvm_session_barriers(const ptxvm_session *session, uint64_t block,
                                        ptxvm_barrier barriers[PTXVM_BARRIER_COUNT]);
/* Who is where in a block and waits for whom, as a deadlock's message has it. The caller frees the text with free().
 * NULL unless the block is resident. */
PTXVM_API char *ptxvm_session_describe_block(const ptxvm_session *session, uint64_t block);

/* ---- Values ---- */

#define PTXVM_INNERMOST UINT32_MAX /* as a depth: each lane's latest call of the function in question */

/* Reads a register's bits, extended with zeros, in the call at `depth`. Returns the lanes that have such a call; the
 * others read 0. A lane that has exited keeps the kernel's registers until another block takes its block's place. */
PTXVM_API uint32_t ptxvm_session_read_register(const ptxvm_session *session, ptxvm_warp warp, uint32_t depth,
                                               const ptxvm_register *reg, uint64_t values[PTXVM_WARP_SIZE]);
/* Returns those of `lanes` that it wrote: none once the launch has ended. */
PTXVM_API uint32_t ptxvm_session_write_register(ptxvm_session *session, ptxvm_warp warp, uint32_t depth,
                                                const ptxvm_register *reg, uint32_t lanes,
                                                const uint64_t values[PTXVM_WARP_SIZE]);
/* Reads "%tid.x", "%laneid" and so on, for any warp of the grid. Returns the type, or NULL if there is no such name. */
PTXVM_API const char *ptxvm_session_read_special(const ptxvm_session *session, ptxvm_warp warp, const char *name,
                                                 uint64_t values[PTXVM_WARP_SIZE]);

/* A symbol's address in its own space. False if it belongs to a call that the lane is not in. */
PTXVM_API bool ptxvm_session_symbol_address(const ptxvm_session *session, ptxvm_warp warp, uint32_t lane,
                                            const ptxvm_symbol *symbol, uint64_t *address);
/* Gives an address the one spelling that accesses have: generic ones get their own space, and a function's `.param`
 * variables are in PTXVM_LOCAL. */
PTXVM_API void ptxvm_address_resolve(ptxvm_space *space, uint64_t *address);
/* Reads memory as a thread sees it. False if any of it is out of bounds. */
PTXVM_API bool ptxvm_session_read_memory(const ptxvm_session *session, ptxvm_warp warp, uint32_t lane,
                                         ptxvm_space space, uint64_t address, void *to, size_t size);

typedef struct ptxvm_access {
    uint32_t lane;
    unsigned effects; /* ptxvm_effect bits */
    ptxvm_space space;
    uint32_t size;
    uint64_t address;
} ptxvm_access;

enum { PTXVM_MOST_ACCESSES = 2 * PTXVM_WARP_SIZE }; /* a copy has two for each lane */

/* What the next instruction will touch, for the lanes that pass its guard. Returns how many accesses that is. */
PTXVM_API size_t ptxvm_session_accesses(const ptxvm_session *session, ptxvm_access accesses[PTXVM_MOST_ACCESSES]);

#ifdef __cplusplus
}
#endif
#endif
