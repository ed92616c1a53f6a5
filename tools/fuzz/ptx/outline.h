/* outline.h: a generated program as lines of PTX that belong to nested pieces, which is what lets it shrink.
 * - Any piece may be dropped with those inside it, and one that is not sealed may lose its own lines and keep theirs.
 *   What is left has one right answer, provided that it renders and is valid PTX.
 * - A register belongs to the piece that first writes it. If that goes and a use stays, a free register is set to 1 at
 *   the function's start. Any other, such as an address or a member mask, makes the outline fail to render.
 * - Pieces are numbered in the order in which they open, and piece 0 holds what never goes. */
#pragma once

#include "tools/fuzz/kit/trial.h"

#define PTX_PREAMBLE ".version 8.3\n.target sm_90\n.address_size 64\n"
enum { PREAMBLE_VERSION = 83, PREAMBLE_TARGET = 90 };

typedef enum Class { CLASS_PRED, CLASS_16, CLASS_32, CLASS_64, CLASS_COUNT } Class;

typedef struct ClassInfo {
    const char *prefix, *type; /* of its registers: "rd" and "b64" */
    unsigned bits;
} ClassInfo;

extern const ClassInfo CLASSES[CLASS_COUNT];

/* The narrowest that holds so many bits. */
Class class_of_bits(unsigned bits);

typedef enum Presence { PIECE_WHOLE, PIECE_UNWRAPPED, PIECE_DROPPED } Presence;

typedef struct Piece {
    const char *trait; /* a word for what it does, or NULL */
    uint32_t parent;
    bool is_sealed;
    Presence presence;
} Piece;

typedef enum Place {
    PLACE_MODULE, /* a variable, before all functions */
    PLACE_HEAD,   /* starts a function, up to its brace; the registers are declared after it */
    PLACE_BODY
} Place;

typedef struct Line {
    const char *text;
    uint32_t piece;
    Place place;
} Line;

typedef struct Register {
    uint32_t piece;
    bool is_free; /* the program has one right answer whatever this holds */
} Register;

#define LIST(Item)              \
    struct {                    \
        Item *items;            \
        size_t count, capacity; \
    }
#define LIST_ADD(task, list, ...)                                                                          \
    ((list).items = list_grow((task), (list).items, (list).count, &(list).capacity, sizeof *(list).items), \
     (list).items[(list).count++] = (__VA_ARGS__))
void *list_grow(Task *task, void *items, size_t count, size_t *capacity, size_t size);

typedef struct Outline {
    LIST(Piece) pieces;
    LIST(Line) lines;
    LIST(Register) registers[CLASS_COUNT];
    Trial trial;
    const char *launch; /* the trial, as the words of a `// launch:` line */
} Outline;

/* The variables and functions, with no preamble. NULL if a register that is not free has lost its piece. */
const char *outline_render(Task *task, const Outline *outline);
/* As Generator.shrink, but the variant may not render, or may use a label or variable that has gone. */
const Outline *outline_shrink(Task *task, const Outline *outline, size_t index, bool *is_past_end);
/* The distinct traits of the whole pieces, with spaces between. */
const char *outline_traits(Task *task, const Outline *outline);
