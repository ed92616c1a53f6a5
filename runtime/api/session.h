/* session.h: what stands behind the handles of ptxvm_debug.h. In a session each group is one warp. */
#pragma once

#include "runtime/api/api.h"
#include "runtime/include/ptxvm_debug.h"
#include "vm/observe/timeline.h"

/* A ptxvm_listing is always the first member of one of these. */
typedef struct Listing {
    ptxvm_listing shown;
    const Code *code;
    ptxvm_instruction *instructions;
    ptxvm_register *registers;
} Listing;

/* Likewise for a ptxvm_symbol. */
typedef struct SymbolHandle {
    ptxvm_symbol shown;
    uint32_t variable;
} SymbolHandle;

struct ptxvm_session {
    Timeline timeline;
    ptxvm_module *module;
    Arena arena;       /* owns the arguments and the listings */
    Listing *routines; /* one for each of the kernel's, empty where it has no body */
    const Listing *root;
    const ptxvm_listing **listings;
    const ptxvm_symbol **symbols;
    ptxvm_step next;
    bool is_at_step; /* `next` is valid */
    ptxvm_error *fault;
    ptxvm_observer_fn *observer;
    void *observer_context;
};

static inline const Grid *session_grid(const ptxvm_session *session) {
    return &session->timeline.launch.grid;
}

static inline const Listing *frame_listing(const ptxvm_session *session, const Frame *frame) {
    return frame->depth ? &session->routines[frame->routine] : session->root;
}

/* `op` is NULL for the function's end. */
static inline const ptxvm_instruction *listing_instruction(const Listing *listing, const Op *op) {
    const Function *function = listing->code->function;
    return &listing->instructions[op ? op - function->ops.items : function->ops.count];
}

/* session_listing.c: fills in the listings and the symbols, or jumps to the arena's `exhausted`. */
void session_list(ptxvm_session *session);

/* session_state.c: NULL unless the warp exists, and its block is resident. */
const Group *session_group(const ptxvm_session *session, ptxvm_warp warp);

/* session.c: as timeline_give. */
bool session_give(ptxvm_session *session, const Input *input);
