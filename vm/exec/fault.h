/* fault.h: ends a launch with an explanation. The state stays as it was, with the path at the guilty instruction. */
#pragma once

#include "grammar/support/units.h"
#include "vm/exec/state.h"
#include "vm/exec/title.h"

#include <stdio.h>

/* A text that grows. */
typedef struct Text {
    FILE *stream;
    char *bytes;
    size_t length;
} Text;

/* False if the host has no memory. */
bool text_open(Text *text);
/* The text, from malloc, without the newline at its end. */
char *text_close(Text *text);

const char *fault_kind_name(FaultKind kind);

/* What no PTX instruction gave rise to is placed at the next that did, or else at the function's end, which is NULL. */
const Op *insn_op(const Code *code, const Insn *insn);
/* The file and place in the user's own source: the outermost, where code was inlined. NULL if there is none. */
const char *op_source(const Module *module, const Op *op, uint32_t *line, uint32_t *column);
/* The PTX line of an instruction in a function. */
uint32_t insn_line(const Module *module, const Code *code, const Insn *insn);
/* Messages give these two, which count within the file that the line came from if the module is linked. */
FileLine insn_file_line(const Module *module, const Code *code, const Insn *insn);
void write_line(FILE *out, const Module *module, const Code *code, const Insn *insn); /* "line 7 of b.ptx" */
/* Shows a PTX line, and the source line that it came from. */
void write_excerpt(FILE *out, const Module *module, const Code *code, const Insn *insn);

/* Fills in exec->fault but for its message, for a lane of a path of exec->group. */
void fault_locate(Exec *exec, FaultKind kind, const Path *path, unsigned lane);

/* Faults a lane, numbered through the group, of the running path. Returns what the handler is to return. */
__attribute__((cold, format(printf, 5, 6))) const Insn *exec_fault(Exec *exec, const Insn *insn, unsigned lane,
                                                                   FaultKind kind, const char *format, ...);
/* Says something about a lane on the notice channel, laid out as a fault is. */
__attribute__((cold, format(printf, 4, 5))) void exec_warn(Exec *exec, const Insn *insn, unsigned lane,
                                                           const char *format, ...);
