/* handlers.h: the handlers that are compiled only once, as their time goes elsewhere than into vector work. */
#pragma once

#include "vm/exec/state.h"

/* compute.c */
Handler op_compute_by_lane;
Handler op_rounded;                  /* runs Detail.inner with the host in the instruction's rounding mode */
void host_set_rounding(Round round); /* which must be ROUND_RN again before the handler returns */

/* special.c */
Handler op_special, op_activemask;
/* Whether a special register has one value for all the time that a group serves a launch. */
bool special_is_invariant(Special special);
/* What a lane, numbered through exec->group, would read. */
uint64_t special_value(const Exec *exec, Special special, unsigned element, unsigned lane);

/* atomic.c */
Handler *atomic_handler(Mods mods);
/* Combines each element of a run with its counterpart, as one step each. */
void atomic_reduce(Mods mods, AnyLaneFn *float_lane, char *to, const char *from, size_t size);
/* Notes what the first active lane has just read from an address, and ends the turn if the path is spinning. */
void watch_poll(Exec *exec, const Insn *insn, uint64_t address);
Handler op_fence, op_sleep;
Handler op_ordered; /* runs Detail.inner, a load or a store, with its fences, and watches a load for spinning */

/* control.c */
Handler op_nothing, op_count, op_switch, op_trap, op_unsupported, op_alloca;

/* call.c */
Handler op_call, op_return;
/* Makes a frame, with its constants. */
Frame *frame_new(Exec *exec, const Code *code);
/* Readies a frame for an activation. */
void frame_start(Frame *frame, uint32_t local_base);
/* The words of some arguments or results, for one lane. */
void homes_read(Exec *exec, const Frame *frame, Homes homes, unsigned lane, uint32_t *words);
void homes_write(Exec *exec, const Frame *frame, Homes homes, unsigned lane, const uint32_t *words);

/* services.c */
Service service_named(const char *name);
/* Makes the call for some lanes of the running path. It may fault. */
void service_run(Exec *exec, const Insn *insn, const struct Routine *routine, const Lanes *lanes);
