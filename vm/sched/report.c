#include "vm/sched/report.h"

#include "vm/exec/collective.h"
#include "vm/exec/fault.h"
#include "vm/exec/rows.h"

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
    } else {
        fputs(path->polls.repeats ? "spinning" : "running", view->out);
    }
    if (frame->depth)
        fprintf(view->out, ", in %s", frame->code->function->name);
    fputc('\n', view->out);
    write_excerpt(view->out, view->module, frame->code, path->pc);
}

static void write_join(const WarpView *view, const Join *join) {
    const Frame *frame = join->pc ? join->frame : join->parent->frame;
    uint32_t absent = join->expected[view->warp] & ~join->arrived[view->warp];
    fputs("    ", view->out);
    write_set(view->out, "lane", join->arrived[view->warp]);
    fprintf(view->out, ": past the %s at line %u", join->pc ? "branch" : "call",
            insn_line(view->module, frame->code, join->origin));
    if (absent) {
        fputs(", waiting to rejoin ", view->out);
        write_set(view->out, "lane", absent);
    }
    fputc('\n', view->out);
    write_excerpt(view->out, view->module, frame->code, join->pc ? join->pc : join->origin + 1);
}

static char *describe_warp(const Module *module, const Group *group, unsigned warp) {
    Text text;
    if (!text_open(&text))
        return NULL;
    WarpView view = {text.stream, module, group, warp};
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

void write_warps(FILE *out, const Grid *grid, const Block *block) {
    char *descriptions[MAX_BLOCK_THREADS / WARP_SIZE] = {0};
    unsigned count = 0;
    for (const Group *group = block->groups; group < block->groups + block->group_count; group++)
        for (unsigned warp = 0; warp < group->warp_count; warp++)
            descriptions[count++] = describe_warp(grid->kernel->program->module, group, warp);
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
