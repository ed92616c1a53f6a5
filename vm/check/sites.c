/* Numbers the places that findings may name. */
#include "vm/check/state.h"

static uint32_t site_new(Inspector *inspector, const Planner *planner, const Op *op) {
    Arena *arena = &inspector->arena;
    VEC_PUSH(arena, inspector->sites,
             site_describe(arena, planner->program->module, op, planner->title, planner->ptx_file));
    return inspector->sites.count - 1;
}

static uint32_t own_site(Inspector *inspector, const Frame *frame, const Op *op) {
    const Grid *grid = inspector->exec->grid;
    Planner *planner = planner_for(inspector, grid, frame->code);
    Plan *plan = plan_of(inspector, grid, planner, op);
    if (!plan->site && op && inspector->sites.count < MOST_SITES)
        plan->site = site_new(inspector, planner, op);
    return plan->site;
}

uint32_t site_of(Inspector *inspector, const Frame *frame, const Op *op) {
    uint32_t innermost = own_site(inspector, frame, op), site = innermost;
    while (inspector->sites.items[site].is_foreign) {
        if (!frame->depth)
            return innermost;
        op = frame->bottom->origin->detail->op;
        frame = frame->bottom->parent->frame;
        site = own_site(inspector, frame, op);
    }
    return site;
}
