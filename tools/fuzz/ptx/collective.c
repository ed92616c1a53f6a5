/* collective.c: what the lanes of a warp, or the threads of a block, do together. */
#include "tools/fuzz/ptx/statements.h"

static void shuffle_any(Builder *builder, const char *value) {
    const char *mode = PICK(builder, "up", "down", "bfly", "idx");
    const char *lane = chance(builder, 70)
                           ? task_format(builder->task, "%u", below(builder, WARP_SIZE))
                           : derive(builder, CLASS_32, "and.b32", "%s, 31", value_pick(builder, CLASS_32, NULL));
    uint32_t width = chance(builder, 60) ? WARP_SIZE : 2U << below(builder, 4);
    uint32_t limits = (WARP_SIZE - width) << 8 | (mode[0] == 'u' ? 0 : WARP_SIZE - 1);
    const char *results = destination_pick(builder, CLASS_32, NULL, NULL);
    if (chance(builder, 30))
        results = task_format(builder->task, "%s|%s", results, value_new(builder, (Value){.class = CLASS_PRED}));
    emit(builder, "shfl.sync.%s.b32 %s, %s, %s, %#x, 0xffffffff", mode, results, value, lane, limits);
}

/* A lane whose choice is no member reads itself. */
static void shuffle_among_members(Builder *builder, const char *value) {
    const char *members = builder->frame.company.members;
    const char *lane = derive(builder, CLASS_32, "and.b32", "%s, 31", value_pick(builder, CLASS_32, NULL));
    const char *bit = derive(builder, CLASS_32, "bfe.u32", "%s, %s, 1", members, lane);
    emit(builder, "@%s mov.u32 %s, %%laneid", derive(builder, CLASS_PRED, "setp.eq.u32", "%s, 0", bit), lane);
    emit(builder, "shfl.sync.idx.b32 %s, %s, %s, 31, %s", destination_pick(builder, CLASS_32, NULL, NULL), value, lane,
         members);
}

bool statement_shuffle(Builder *builder) {
    if (!builder->frame.company.members)
        return false;
    piece_open(builder, "shfl");
    (warp_is_full(builder) ? shuffle_any : shuffle_among_members)(builder, value_pick(builder, CLASS_32, NULL));
    piece_close(builder);
    return true;
}

bool statement_vote(Builder *builder) {
    static const struct Vote {
        const char *mnemonic;
        Class result, source;
    } votes[] = {
        {"vote.sync.all.pred", CLASS_PRED, CLASS_PRED}, {"vote.sync.any.pred", CLASS_PRED, CLASS_PRED},
        {"vote.sync.uni.pred", CLASS_PRED, CLASS_PRED}, {"vote.sync.ballot.b32", CLASS_32, CLASS_PRED},
        {"match.any.sync.b32", CLASS_32, CLASS_32},     {"match.any.sync.b64", CLASS_32, CLASS_64},
        {"match.all.sync.b32", CLASS_32, CLASS_32},     {"match.all.sync.b64", CLASS_32, CLASS_64},
        {"redux.sync.add.s32", CLASS_32, CLASS_32},     {"redux.sync.min.s32", CLASS_32, CLASS_32},
        {"redux.sync.max.u32", CLASS_32, CLASS_32},     {"redux.sync.min.u32", CLASS_32, CLASS_32},
        {"redux.sync.and.b32", CLASS_32, CLASS_32},     {"redux.sync.or.b32", CLASS_32, CLASS_32},
        {"redux.sync.xor.b32", CLASS_32, CLASS_32},
    };
    const char *members = builder->frame.company.members;
    if (!members)
        return false;
    const struct Vote *vote = &RNG_PICK(builder->rng, votes);
    piece_open(builder, vote->mnemonic);
    const char *source = vote->source == CLASS_PRED ? condition_pick(builder) : value_pick(builder, vote->source, NULL);
    const char *sign = vote->source == CLASS_PRED && chance(builder, 30) ? "!" : "";
    emit(builder, "%s %s, %s%s, %s", vote->mnemonic, destination_pick(builder, vote->result, NULL, NULL), sign, source,
         warp_is_full(builder) ? "0xffffffff" : members);
    piece_close(builder);
    return true;
}

static void barrier_reduce(Builder *builder) {
    const char *condition = condition_pick(builder);
    const char *mnemonic = PICK(builder, "bar.red.popc.u32", "bar.red.and.pred", "barrier.red.or.pred");
    Class class = mnemonic[sizeof "bar.red"] == 'p' ? CLASS_32 : CLASS_PRED;
    emit(builder, "%s %s, 1, %s", mnemonic, destination_pick(builder, class, NULL, NULL), condition);
}

bool statement_barrier(Builder *builder) {
    Company company = builder->frame.company;
    if (!company.members)
        return false;
    piece_open(builder, "bar");
    if (company.is_whole_block && chance(builder, 70))
        barrier_reduce(builder);
    else
        emit(builder, "bar.warp.sync %s", company.members);
    piece_close(builder);
    return true;
}
