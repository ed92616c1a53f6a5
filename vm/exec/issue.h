/* issue.h: for the handlers that work one thread at a time. */
#pragma once

#include "vm/exec/access.h"

/* One thread's execution of an instruction. `lane` counts through the group. */
typedef struct Issue {
    Exec *exec;
    const Insn *insn;
    unsigned lane;
} Issue;

static inline bool insn_has_source(const Insn *insn, unsigned source) {
    return insn->detail->sources[source].class != CLASS_NONE;
}

static inline Mods issue_mods(Issue issue) {
    return issue.insn->detail->meaning.mods;
}

static inline uint64_t issue_read(Issue issue, unsigned source) {
    return register_get(issue.exec->cursor.registers, issue.insn->detail->sources[source], issue.lane);
}

static inline void issue_write(Issue issue, unsigned dest, uint64_t value) {
    Cursor *cursor = &issue.exec->cursor;
    register_set(cursor->registers, issue.insn->detail->dests[dest], issue.lane, value, cursor->all_rows);
}

/* Faults the thread, and is false. */
#define ISSUE_FAULT(issue, kind, ...) (exec_fault((issue).exec, (issue).insn, (issue).lane, kind, __VA_ARGS__), false)

/* Runs an instruction for each active lane in turn. */
const Insn *issue_each(Cursor *cursor, const Insn *insn, bool (*act)(Issue issue));
