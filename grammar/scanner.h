/* scanner.h: cuts a text into tokens. It reports nothing, so any stretch can be scanned again. */
#pragma once

#include "grammar/tree.h"

/* What a token or a phrase stands for. It is one word, as a wider one slows the parser by half. */
typedef union Meaning {
    Name *name;
    uint64_t bits;       /* of a literal */
    const char *problem; /* of an invalid token: how a message that starts with the token goes on */
    size_t node;         /* the first one made for a phrase */
} Meaning;

typedef struct Scanner {
    const Source *source;
    Names *names;
    size_t start, offset; /* where the last token starts and ends */
} Scanner;

/* Returns the parser's number for the next token. */
int scanner_next(Scanner *scanner, Meaning *meaning);

static inline Span scanner_last_span(const Scanner *scanner) {
    return (Span){(uint32_t)scanner->start, (uint32_t)(scanner->offset - scanner->start)};
}
