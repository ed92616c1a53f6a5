#include "vm/sched/spin.h"

#include "vm/exec/digest.h"
#include "vm/exec/rows.h"
#include "vm/sched/queue.h"

enum {
    FIRST_WAIT = 1 << 22,  /* PTX instructions with no block finished */
    WAIT_PER_COST = 128,   /* more, for each that the last proof cost */
    TURN_COST = 64,        /* the scheduler's, in instructions */
    BYTES_PER_COST = 8,    /* of state that is digested */
    FEWEST_COMPARISONS = 8 /* of a block's whole state, however large, before its allowance is spent */
};

/* ---- The workers' agreement ---- */

static void change_tally(Worker *worker, int workers, int suspects) {
    Launch *launch = worker->launch;
    pthread_mutex_lock(&launch->lock);
    launch->spins.workers += (uint32_t)workers;
    launch->spins.suspects += (uint32_t)suspects;
    launch->spins.confirmed = 0;
    launch->spins.epoch++;
    launch->spins.is_broken = true;
    pthread_mutex_unlock(&launch->lock);
}

void spin_enlist(Worker *worker) {
    SpinProof *proof = &worker->proof;
    proof->is_under_way = proof->is_suspect = false;
    proof->quiet = proof->extra_wait = proof->confirmed_epoch = 0;
    change_tally(worker, 1, 0);
}

void spin_retire(Worker *worker) {
    change_tally(worker, -1, -worker->proof.is_suspect);
}

bool spin_conclude(Worker *worker) {
    Launch *launch = worker->launch;
    SpinProof *proof = &worker->proof;
    SpinTally *tally = &launch->spins;
    pthread_mutex_lock(&launch->lock);
    tally->suspects += !proof->is_suspect;
    proof->is_suspect = true;
    if (proof->joint_epoch == tally->epoch && proof->confirmed_epoch != tally->epoch) {
        proof->confirmed_epoch = tally->epoch;
        tally->confirmed++;
    }
    /* A thread that has yet to join would start other blocks. */
    bool spins =
        !launch_has_failed(launch) && tally->confirmed == tally->workers &&
        (launch->next_block >= launch->grid.block_count || tally->workers == launch->grid.machine->settings.threads);
    bool is_hung = tally->is_hung, is_unbroken = !tally->is_broken;
    if (spins) {
        tally->epoch++;
        tally->confirmed = 0;
        tally->is_broken = false;
    }
    pthread_mutex_unlock(&launch->lock);
    if (is_hung || !spins || (launch->job && !stall_is_final(launch->job, is_unbroken)))
        return is_hung;
    pthread_mutex_lock(&launch->lock);
    tally->is_hung = true;
    pthread_mutex_unlock(&launch->lock);
    return true;
}

/* ---- One worker's proof ---- */

void spin_begin_round(Worker *worker) {
    SpinProof *proof = &worker->proof;
    Launch *launch = worker->launch;
    if (!proof->is_under_way)
        proof->random = worker->exec.random;
    worker->exec.random = 0;
    proof->is_under_way = true;
    proof->is_spoilt = false;
    proof->blocks_left = worker->resident_count;
    proof->search = (CycleSearch){0};
    proof->cost = proof->read_count = proof->proven_reads = 0;
    pthread_mutex_lock(&launch->lock);
    proof->joint_epoch = launch->spins.suspects == launch->spins.workers ? launch->spins.epoch : 0;
    pthread_mutex_unlock(&launch->lock);
}

void spin_count_turn(Worker *worker, uint64_t instructions) {
    SpinProof *proof = &worker->proof;
    proof->quiet += instructions + TURN_COST;
    if (proof->quiet >= FIRST_WAIT + proof->extra_wait && !worker->exec.favourite)
        spin_begin_round(worker);
}

void spin_abandon(Worker *worker) {
    SpinProof *proof = &worker->proof;
    proof->quiet = 0;
    if (!proof->is_under_way)
        return;
    if (proof->is_suspect)
        change_tally(worker, 0, -1);
    proof->is_under_way = proof->is_suspect = false;
    proof->extra_wait = WAIT_PER_COST * (proof->cost + proof->search.cost);
    worker->exec.random = proof->random;
}

static uint64_t digest_lanes(uint64_t digest, const Lanes *lanes, const Group *group) {
    return digest_bytes(digest, lanes, group->warp_count * sizeof(uint32_t));
}

/* Where every lane is. Lanes that wait at a join will go on alone in the end, and `waited` keeps that from repeating.
 */
static uint64_t digest_control(const Block *block, uint64_t *cost) {
    uint64_t digest = digest_word(block->current_group, block->busy_barriers);
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++) {
        for (const Path *path = group->paths; path; path = path->next) {
            digest = digest_word(digest_lanes(digest, &path->lanes, group), (uintptr_t)path->pc);
            digest = digest_word(digest, path->state > PATH_SPINNING ? path->state | (uint64_t)path->barrier << 32 : 0);
            for (const Join *join = path->join; join; join = join->parent, ++*cost) {
                digest = digest_lanes(digest_lanes(digest, &join->expected, group), &join->arrived, group);
                digest = digest_word(digest_word(digest, (uintptr_t)join->origin), join->waited);
            }
        }
    }
    EACH_BIT (number, block->busy_barriers)
        digest = digest_bytes(digest, &block->barriers[number], sizeof(Barrier));
    return digest;
}

static uint64_t digest_frame(uint64_t digest, const Frame *frame, uint64_t *bytes) {
    *bytes += frame->code->frame_bytes;
    return digest_bytes(digest_word(digest, frame->local_end), frame->registers, frame->code->frame_bytes);
}

/* Registers and local memory, as they are stored: equal bytes are equal values, and a loop soon settles the rest. */
static uint64_t digest_data(const Block *block, uint64_t *bytes) {
    uint64_t digest = 0;
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++) {
        size_t local_bytes = (size_t)group->local_filled / 4 * group->local_pitch;
        digest = digest_frame(digest_bytes(digest, group->local, local_bytes), group->root, bytes);
        *bytes += local_bytes;
        for (const Path *path = group->paths; path; path = path->next)
            for (const Frame *frame = path->join->frame; frame->depth; frame = frame->bottom->parent->frame)
                digest = digest_frame(digest, frame, bytes);
    }
    return digest;
}

static uint64_t take_data_digest(SpinProof *proof, const Block *block) {
    uint64_t bytes = 0, digest = digest_data(block, &bytes), cost = bytes / BYTES_PER_COST;
    uint64_t charged = cost < SPIN_ALLOWANCE / FEWEST_COMPARISONS ? cost : SPIN_ALLOWANCE / FEWEST_COMPARISONS;
    proof->search.cost += charged;
    proof->cost += cost - charged;
    return digest;
}

static bool holds_up_a_join(const Path *path) {
    for (const Join *join = path->join; join; join = join->parent)
        if (lanes_any(join->arrived))
            return true;
    return false;
}

/* Whether no lane was kept from running by the order alone. */
static bool was_fair(const Worker *worker, const Block *block) {
    bool may_leave_joins = !worker->exec.grid->machine->settings.is_lockstep;
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++) {
        for (const Path *path = group->paths; path; path = may_leave_joins ? path->next : NULL) {
            bool is_ready = path->state <= PATH_SPINNING;
            if (!is_ready && may_leave_joins && holds_up_a_join(path))
                return false;
            for (unsigned warp = 0; is_ready && warp < group->warp_count; warp++)
                if (path->lanes[warp] & ~worker->proof.search.ran[group->first_warp + warp])
                    return false;
        }
    }
    return true;
}

static bool has_repeated(Worker *worker, const Block *block) {
    SpinProof *proof = &worker->proof;
    CycleSearch *search = &proof->search;
    uint64_t control = digest_control(block, &search->cost);
    if (search->window && control == search->control && was_fair(worker, block) &&
        take_data_digest(proof, block) == search->data)
        return true;
    if (++search->since_anchor >= search->window) {
        uint64_t data = take_data_digest(proof, block);
        *search =
            (CycleSearch){control, data, .window = 4 * search->window + 2 * block->group_count, .cost = search->cost};
        proof->read_count = proof->proven_reads;
    }
    return false;
}

SpinVerdict spin_judge(Worker *worker) {
    SpinProof *proof = &worker->proof;
    if (proof->is_spoilt || proof->search.cost >= SPIN_ALLOWANCE) {
        spin_abandon(worker);
        return SPIN_REFUTED;
    }
    if (!has_repeated(worker, worker->resident))
        return SPIN_UNDECIDED;
    proof->cost += proof->search.cost;
    proof->search = (CycleSearch){0};
    proof->proven_reads = proof->read_count;
    return --proof->blocks_left ? SPIN_BLOCK_REPEATS : SPIN_ALL_REPEAT;
}
