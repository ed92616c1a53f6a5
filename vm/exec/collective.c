#include "vm/exec/collective.h"

#include "vm/exec/paths.h"
#include "vm/observe/events.h"

/* Lanes of one warp that execute a collective together, each at its own path's instruction. */
typedef struct Meeting {
    unsigned warp;
    uint32_t lanes;
    Path *paths[WARP_SIZE];
    uint32_t masks[WARP_SIZE]; /* the lanes that each names, among those present */
    uint32_t values[WARP_SIZE], high_values[WARP_SIZE];
    uint32_t results[WARP_SIZE], truths;
} Meeting;

static uint64_t operand(const Path *path, unsigned source, unsigned warp, unsigned lane, uint64_t if_absent) {
    SlotRef ref = path->pc->detail->sources[source];
    return ref.class == CLASS_NONE ? if_absent
                                   : register_get(path->join->frame->registers, ref, warp * WARP_SIZE + lane);
}

static uint32_t member_mask(const Path *path, unsigned warp, unsigned lane) {
    return (uint32_t)operand(path, COLLECTIVE_MASK, warp, lane, path->lanes[warp]);
}

/* A lane that reads from one that is not taking part gets zero. */
static bool shuffle(Meeting *meeting, unsigned lane, Mode mode) {
    const Path *path = meeting->paths[lane];
    int32_t source =
        shuffle_source(mode, (int32_t)lane, (uint32_t)operand(path, COLLECTIVE_LANE, meeting->warp, lane, 0),
                       (uint32_t)operand(path, COLLECTIVE_CLAMP, meeting->warp, lane, 0));
    unsigned from = source < 0 ? lane : (unsigned)source;
    meeting->results[lane] = meeting->lanes & LANE_BIT[from] ? meeting->values[from] : 0;
    return source >= 0;
}

/* Sets a lane's result, and returns its predicate. */
static bool compute(Meeting *meeting, unsigned lane) {
    const Meaning *meaning = &meeting->paths[lane]->pc->detail->meaning;
    uint32_t members = meeting->masks[lane], *result = &meeting->results[lane];
    unsigned leader = (unsigned)__builtin_ctz(members);
    switch (meaning->collective) {
    case ACTION_SHUFFLE: return shuffle(meeting, lane, meaning->mods.mode);
    case ACTION_VOTE:
        *result = vote_result(meaning->mods, members, members & row_lanes_equal(meeting->values, CLASS_32, 1));
        return false;
    case ACTION_MATCH:
        *result = members & row_lanes_equal(meeting->values, CLASS_32, meeting->values[lane]) &
                  row_lanes_equal(meeting->high_values, CLASS_32, meeting->high_values[lane]);
        if (meaning->mods.mode == MODE_ALL && *result != members)
            *result = 0;
        return *result != 0;
    case ACTION_REDUX: *result = reduce_result(meaning->mods, meeting->values, members); return false;
    default: *result = leader; return lane == leader;
    }
}

static void hold(Meeting *meeting, uint32_t all_rows) {
    EACH_BIT (lane, meeting->lanes) {
        const Path *path = meeting->paths[lane];
        meeting->masks[lane] = (member_mask(path, meeting->warp, lane) & meeting->lanes) | LANE_BIT[lane];
        uint64_t value = operand(path, COLLECTIVE_VALUE, meeting->warp, lane, 0);
        meeting->values[lane] = (uint32_t)value;
        meeting->high_values[lane] = (uint32_t)(value >> 32);
    }
    meeting->truths = 0;
    EACH_BIT (lane, meeting->lanes)
        meeting->truths |= compute(meeting, lane) ? LANE_BIT[lane] : 0;
    EACH_BIT (lane, meeting->lanes) {
        const Path *path = meeting->paths[lane];
        const SlotRef *dests = path->pc->detail->dests;
        char *registers = path->join->frame->registers;
        unsigned place = meeting->warp * WARP_SIZE + lane;
        register_set(registers, dests[COLLECTIVE_RESULT], place, meeting->results[lane], all_rows);
        register_set(registers, dests[COLLECTIVE_TRUTH], place, meeting->truths >> lane & 1, all_rows);
    }
}

static bool are_same_kind(const Path *a, const Path *b) {
    const Meaning *first = &a->pc->detail->meaning, *second = &b->pc->detail->meaning;
    return first->collective == second->collective && first->mods.mode == second->mods.mode &&
           first->mods.combine == second->mods.combine;
}

uint32_t collective_waiters(const Group *group, unsigned warp, const Insn *at, Path *paths[WARP_SIZE]) {
    uint32_t waiting = 0;
    for (Path *path = group->paths; path; path = path->next) {
        if (path->state != PATH_AT_COLLECTIVE ||
            (at ? path->pc != at : path->pc->detail->meaning.kind != IR_COLLECTIVE))
            continue;
        waiting |= path->lanes[warp];
        EACH_BIT (lane, path->lanes[warp])
            paths[lane] = path;
    }
    return waiting;
}

/* Holds each of a warp's meetings that has all its members, and returns the lanes that took part. */
static uint32_t resolve_warp(const Exec *exec, unsigned warp) {
    const Group *group = exec->group;
    Meeting meeting = {.warp = warp};
    uint32_t done = 0;
    for (uint32_t rest = collective_waiters(group, warp, NULL, meeting.paths); rest; rest &= ~meeting.lanes) {
        unsigned first = (unsigned)__builtin_ctz(rest);
        uint32_t mask = member_mask(meeting.paths[first], warp, first);
        meeting.lanes = 0;
        EACH_BIT (lane, rest)
            if (member_mask(meeting.paths[lane], warp, lane) == mask &&
                are_same_kind(meeting.paths[lane], meeting.paths[first]))
                meeting.lanes |= LANE_BIT[lane];
        if (!(mask & group->live[warp] & ~meeting.lanes)) {
            EVENT_EMIT(exec, EVENT_COLLECTIVE, .lanes = meeting.lanes, .insn = meeting.paths[first]->pc,
                       .paths = meeting.paths);
            hold(&meeting, group_rows(group));
            done |= meeting.lanes;
        }
    }
    return done;
}

void collective_release(Exec *exec, const Lanes *done) {
    for (Path *path = exec->group->paths; path; path = path->next) {
        if (path->state == PATH_AT_COLLECTIVE && lanes_any(path->lanes & *done)) {
            Path *part = path_split(exec, path, path->lanes & *done);
            part->state = PATH_READY;
            part->pc++;
        }
    }
}

void collectives_resolve(Exec *exec) {
    Group *group = exec->group;
    Lanes waiting = {0}, done = {0};
    for (const Path *path = group->paths; path; path = path->next)
        if (path->state == PATH_AT_COLLECTIVE)
            waiting |= path->lanes;
    EACH_BIT (warp, lanes_warps(waiting))
        done[warp] = resolve_warp(exec, warp);
    if (lanes_any(done))
        collective_release(exec, &done);
}

static bool members_are_active(const Exec *exec) {
    const Path *path = exec->path;
    EACH_WARP (warp, exec->cursor.rows) {
        uint32_t absent = exec->group->live[warp] & ~path->lanes[warp];
        EACH_BIT (lane, absent ? path->lanes[warp] : 0)
            if (member_mask(path, warp, lane) & absent)
                return false;
    }
    return true;
}

const Insn *op_collective(Cursor *cursor, const Insn *insn) {
    Exec *exec = cursor_exec(cursor);
    Path *path = exec->path;
    path->pc = insn;
    if (!members_are_active(exec)) {
        path->state = PATH_AT_COLLECTIVE;
        collectives_resolve(exec);
        return exec_switch(exec);
    }
    Meeting meeting = {0};
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        meeting.paths[lane] = path;
    EACH_WARP (warp, cursor->rows) {
        meeting.warp = warp;
        meeting.lanes = cursor->active[warp];
        hold(&meeting, cursor->all_rows);
    }
    return insn + 1;
}
