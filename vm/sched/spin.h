/* spin.h: proves that a launch will spin for ever.
 *
 * A worker that has long finished no block tries a proof. It runs each of its blocks alone, in the natural order and
 * with every instruction watched, until the block's whole state repeats with all its ready lanes having run. The proof
 * fails at any change to shared or global memory, and at anything that it cannot see through: a clock, a service,
 * memory that the host may write. A worker whose blocks all repeat is a suspect, and stays watched. The launch spins
 * once each worker has made a whole proof while all were suspects, and is hung if nothing else can release it
 * (stall.c).
 * - A proof is real execution, in one more legal order, so a failed one wastes only its watching.
 * - Proofs start by counts, never by a clock, and take a small share of the time. */
#pragma once

#include "vm/exec/state.h"

enum {
    SPIN_TURN = 1 << 10,
    SPIN_ALLOWANCE = 1 << 16, /* what the proof for one block may cost, in PTX instructions */
    MOST_SPIN_READS = 4,
};

/* Something that a spinning loop reads. */
typedef struct SpinRead {
    const Code *code;
    const Insn *insn;
    Space space;
    uint64_t address, value;
} SpinRead;

/* Brent's search for a cycle in one block's states. */
typedef struct CycleSearch {
    uint64_t control, data; /* digests of the anchor */
    uint64_t since_anchor, window, cost;
    uint32_t ran[MAX_BLOCK_THREADS / WARP_SIZE]; /* the lanes of each warp that have run since */
} CycleSearch;

typedef struct SpinProof {
    bool is_under_way, is_spoilt, is_suspect;
    uint64_t quiet, extra_wait, cost; /* in PTX instructions, roughly */
    uint64_t random;                  /* the exec's, while that is 0 */
    uint64_t blocks_left;
    uint64_t joint_epoch, confirmed_epoch; /* in which all were suspects as this round began; and as one ended */
    CycleSearch search;
    SpinRead reads[MOST_SPIN_READS];
    uint32_t read_count, proven_reads;
} SpinProof;

/* What a launch's workers have proved, under its lock. The epoch rises when one comes, goes or is cleared. */
typedef struct SpinTally {
    uint32_t workers, suspects, confirmed;
    uint64_t epoch;
    bool is_broken; /* it has risen for that reason since the launch was last found to spin */
    bool is_hung;
} SpinTally;

typedef enum SpinVerdict {
    SPIN_UNDECIDED, /* the same block is to run again */
    SPIN_REFUTED,
    SPIN_BLOCK_REPEATS,
    SPIN_ALL_REPEAT, /* all of this worker's */
} SpinVerdict;

struct Worker;

void spin_enlist(struct Worker *worker);
void spin_retire(struct Worker *worker);

/* Counts an ordinary turn that finished no block, and starts a proof if one is due. */
void spin_count_turn(struct Worker *worker, uint64_t instructions);
/* Starts a round over the resident blocks. */
void spin_begin_round(struct Worker *worker);
/* Ends any proof, as something has happened that a hang would rule out. */
void spin_abandon(struct Worker *worker);
/* Runs exec->path during a proof, as LevelCode.run does. */
void spin_run(Exec *exec);
/* Judges the first resident block after its turn. */
SpinVerdict spin_judge(struct Worker *worker);
/* After SPIN_ALL_REPEAT, when the worker can admit no block: whether the whole launch is hung. */
bool spin_conclude(struct Worker *worker);
