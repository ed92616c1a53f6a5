/* scanner.h: cuts a text into tokens. It reports nothing, so any stretch can be scanned again. */
#pragma once

#include "grammar/tree.h"

/* A token, or what the parser has made of several. */
typedef struct Token {
    Span span;
    union {
        Name *name;
        uint64_t value;      /* of a constant */
        const char *problem; /* of an invalid token: how a message that starts with the token goes on */
        uint32_t node;       /* the first one made for a phrase */
    };
    NodeKind kind; /* of a constant */
} Token;

typedef struct Scanner {
    const Source *source;
    Names *names;
    uint32_t offset;
} Scanner;

/* Returns the parser's number for the next token. */
int scanner_next(Scanner *scanner, Token *token);
