/* units.h: cuts valid PTX into the stretches that a reducer may remove. It knows where statements end, and no more:
 * whether what is left is valid is the checker's to say. */
#pragma once

#include "tools/support/task.h"

typedef enum UnitKind {
    UNIT_COMMENT,
    UNIT_INSTRUCTION,
    UNIT_LABEL,
    UNIT_NOTE,        /* `.loc` or `.pragma`, on which nothing depends */
    UNIT_DECLARATION, /* any other directive */
    UNIT_HEAD,        /* of a function or a section, up to its brace */
    UNIT_OPEN,
    UNIT_CLOSE
} UnitKind;

typedef struct Unit {
    UnitKind kind;
    const char *start, *end;
} Unit;

typedef struct Units {
    Unit *items; /* in order, with only white space between them */
    size_t count;
} Units;

Units units_split(Task *task, const char *text);
/* The length of the name, register or number at the start of the text. */
size_t name_length(const char *text);
