#include "vm/sched/report.h"

#include "vm/async/cluster.h"
#include "vm/async/mbarrier.h"
#include "vm/exec/collective.h"
#include "vm/exec/fault.h"
#include "vm/exec/paths.h"

#include <inttypes.h>
#include <stdlib.h>

void write_bit_ranges(FILE *out, uint32_t mask) {
    for (uint64_t rest = mask; rest;) {
        int first = __builtin_ctzll(rest), end = first + __builtin_ctzll(~(rest >> first));
        fprintf(out, end == first + 1 ? "%s%d" : "%s%d-%d", rest == mask ? "" : ", ", first, end - 1);
        rest &= UINT64_MAX << end;
    }
}

static void write_set(FILE *out, const char *noun, uint32_t mask) {
    fprintf(out, "%s%s ", noun, mask & (mask - 1) ? "s" : "");
    write_bit_ranges(out, mask);
}

typedef struct WarpView {
    FILE *out;
    const Module *module;
    const Group *group;
    unsigned warp;
    bool is_hung, is_lockstep;
} WarpView;

static void write_barrier_wait(const WarpView *view, const Path *path) {
    const Block *block = view->group->block;
    const Barrier *barrier = &block->barriers[path->barrier];
    if (path->barrier < BARRIER_COUNT)
        fprintf(view->out, "at barrier %u, waiting for ", path->barrier);
    else
        fputs("where its warpgroup must meet, waiting for ", view->out);
    if (!(barrier->waiting_warps >> (view->group->first_warp + view->warp) & 1)) {
        uint32_t absent = view->group->live[view->warp];
        for (const Path *other = view->group->paths; other; other = other->next)
            absent &= other->state == PATH_AT_BARRIER && other->barrier == path->barrier ? ~other->lanes[view->warp]
                                                                                         : ALL_LANES;
        write_set(view->out, "lane", absent);
        fputs(" of the same warp", view->out);
    } else if (barrier->expected) {
        fprintf(view->out, "%u more of its %u threads", barrier->expected - barrier->arrivals * WARP_SIZE,
                barrier->expected);
    } else {
        write_set(view->out, "warp", block->live_warps & ~barrier->arrived_warps);
    }
}

static void write_path(const WarpView *view, const Path *path) {
    uint32_t lanes = path->lanes[view->warp];
    const Frame *frame = path->join->frame;
    fputs("    ", view->out);
    write_set(view->out, "lane", lanes);
    fputs(": ", view->out);
    if (path->state == PATH_AT_BARRIER) {
        write_barrier_wait(view, path);
    } else if (path->state == PATH_AT_COLLECTIVE) {
        unsigned lane = view->warp * WARP_SIZE + (unsigned)__builtin_ctz(lanes);
        uint32_t mask = (uint32_t)register_get(frame->registers, path->pc->detail->sources[COLLECTIVE_MASK], lane);
        uint32_t absent = mask & view->group->live[view->warp] & ~lanes;
        fprintf(view->out, "at a collective with mask 0x%08x, waiting for ", mask);
        write_set(view->out, "lane", absent ? absent : mask & ~LANE_BIT[lane % WARP_SIZE]);
        fputs(" to come with the same mask", view->out);
    } else if (path->state == PATH_AT_MBARRIER) {
        mbarrier_write_wait(view->out, view->group->block, path,
                            view->warp * WARP_SIZE + (unsigned)__builtin_ctz(lanes));
    } else if (path->state == PATH_AT_CLUSTER) {
        cluster_write_wait(view->out, view->group->block);
    } else if (view->is_lockstep && path != view->group->paths) {
        fputs("waiting for their side of a branch to run", view->out);
    } else {
        fputs(view->is_hung || path->polls.repeats ? "spinning" : "running", view->out);
    }
    if (frame->depth)
        fprintf(view->out, ", in %s", symbol_title(frame->code->function->name).text);
    fputc('\n', view->out);
    write_excerpt(view->out, view->module, frame->code, path->pc);
}

static void write_join(const WarpView *view, const Join *join) {
    const Frame *frame = join->pc ? join->frame : join->parent->frame;
    uint32_t absent = join->expected[view->warp] & ~join->arrived[view->warp];
    fputs("    ", view->out);
    write_set(view->out, "lane", join->arrived[view->warp]);
    fprintf(view->out, ": past the %s at ", join->pc ? "branch" : "call");
    write_line(view->out, view->module, frame->code, join->origin);
    if (absent) {
        fputs(", waiting to rejoin ", view->out);
        write_set(view->out, "lane", absent);
    }
    fputc('\n', view->out);
    write_excerpt(view->out, view->module, frame->code, join->pc ? join->pc : join->origin + 1);
}

static char *describe_warp(const Grid *grid, const Group *group, unsigned warp, bool is_hung) {
    Text text;
    if (!text_open(&text))
        return NULL;
    WarpView view = {text.stream, grid->kernel->program->module,      group, warp,
                     is_hung,     grid->machine->settings.is_lockstep};
    for (const Path *path = group->paths; path; path = path->next)
        if (path->lanes[warp])
            write_path(&view, path);
    uint32_t shown = 0;
    for (const Path *path = group->paths; path; path = path->next) {
        for (const Join *join = path->join; join; join = join->parent) {
            if (join->arrived[warp] & ~shown)
                write_join(&view, join);
            shown |= join->arrived[warp];
        }
    }
    if (!group->live[warp])
        fputs("    exited\n", text.stream);
    return text_close(&text);
}

void write_warps(FILE *out, const Grid *grid, const Block *block, bool is_hung) {
    char *descriptions[MAX_BLOCK_THREADS / WARP_SIZE] = {0};
    unsigned count = 0;
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++)
        for (unsigned warp = 0; warp < group->warp_count; warp++)
            descriptions[count++] = describe_warp(grid, group, warp, is_hung);
    uint32_t shown = 0;
    for (unsigned warp = 0; warp < count; warp++) {
        uint32_t alike = 0;
        for (unsigned other = warp; descriptions[warp] && other < count; other++)
            alike |= descriptions[other] && strcmp(descriptions[warp], descriptions[other]) == 0 ? LANE_BIT[other] : 0;
        if (alike & ~shown) {
            fprintf(out, "  block (%u,%u,%u), ", block->id.x, block->id.y, block->id.z);
            write_set(out, "warp", alike);
            fprintf(out, ":\n%s\n", descriptions[warp]);
        }
        shown |= alike;
        free(descriptions[warp]);
    }
}

/* The first group whose running path is not all that is left of it, or NULL. */
static const Group *find_split_group(const Block *block) {
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++)
        if (group->paths && !lanes_equal(group->paths->lanes, group->live))
            return group;
    return NULL;
}

const Block *most_telling_block(const Block *blocks) {
    const Block *best = blocks;
    for (const Block *block = blocks->next; block; block = block->next) {
        bool is_split = find_split_group(block), best_is_split = find_split_group(best);
        if (is_split != best_is_split ? is_split : block->index < best->index)
            best = block;
    }
    return best;
}

void write_lockstep_reason(FILE *out, const Grid *grid, const Block *block) {
    const Group *group = find_split_group(block);
    if (!group)
        return;
    const Path *top = group->paths;
    const Join *join = top->join;
    while (join && !join->arrived[0])
        join = join->parent;
    fprintf(out, "  in lockstep a warp runs one side of a branch to its end: in block (%u,%u,%u), warp %u, ",
            block->id.x, block->id.y, block->id.z, group->first_warp);
    uint32_t held = join ? join->arrived[0] : group->live[0] & ~top->lanes[0];
    write_set(out, "lane", held);
    fputs(held & (held - 1) ? " wait" : " waits", out);
    if (join) {
        const Frame *frame = join->pc ? join->frame : join->parent->frame;
        fputs(" at the join at ", out);
        write_line(out, grid->kernel->program->module, frame->code, join_resume(join));
    }
    fputs(" for ", out);
    write_set(out, top->state <= PATH_SPINNING ? "the spinning lane" : "the blocked lane", top->lanes[0]);
    fputs(
        ",\n  and so can never release a lock or set a flag for them; --model its lets both sides go on, as GPUs have "
        "since Volta\n",
        out);
}

static void write_place(FILE *out, const Grid *grid, Space space, uint64_t address) {
    const Kernel *kernel = grid->kernel;
    Allocation near = {0};
    const char *name = NULL;
    if (space == SPACE_GLOBAL && memory_nearest(&grid->machine->memory, address, &near) && near.name[0])
        name = near.name;
    VEC_EACH (shared, kernel->shared) {
        const Variable *variable = &kernel->program->module->variables.items[shared->variable];
        if (space == SPACE_SHARED && address - shared->address < variable->size) {
            name = variable->name;
            near.region.base = shared->address;
        }
    }
    if (!name)
        fprintf(out, "%s address %#" PRIx64, space_name(space), address);
    else if (address == near.region.base)
        fprintf(out, "`%s`", name);
    else
        fprintf(out, "byte %" PRIu64 " of `%s`", address - near.region.base, name);
}

void write_spin_reads(FILE *out, const Grid *grid, const SpinRead *reads, uint32_t count) {
    for (const SpinRead *read = reads; read < reads + count; read++) {
        fputs("  a loop reads ", out);
        write_place(out, grid, read->space, read->address);
        fprintf(out, read->value > UINT16_MAX ? ", which stays %#" PRIx64 "\n" : ", which stays %" PRIu64 "\n",
                read->value);
        write_excerpt(out, grid->kernel->program->module, read->code, read->insn);
    }
}
