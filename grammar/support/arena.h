/* arena.h: memory with one owner, released all at once, and arrays that grow inside it.
 * - Allocation never returns NULL. When the host has no memory it jumps to `exhausted`, which the owner sets before
 *   the first allocation, so code that holds only arena memory needs no error path for it.
 * - Under AddressSanitizer every allocation is its own heap block, so overruns are caught. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *next, *end;
    ArenaChunk *chunks;
    size_t reserved; /* bytes taken from the host so far */
    jmp_buf *exhausted;
} Arena;

/* Zeroed room for `count` items, aligned to 8 bytes. */
void *arena_alloc(Arena *arena, size_t count, size_t item_size);
void *arena_copy(Arena *arena, const void *bytes, size_t size);
/* A copy of `length` characters with a NUL after them. */
char *arena_string(Arena *arena, const char *text, size_t length);
__attribute__((format(printf, 2, 3))) char *arena_format(Arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_vformat(Arena *arena, const char *format, va_list args);
void arena_release(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc((arena), (count), sizeof(Type)))

/* A growing array. Pushing may move the items, and `value` must not itself push to the same array. */
#define VEC(Type)                 \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }
#define VEC_PUSH(arena, vec, ...)                                                                              \
    do {                                                                                                       \
        if ((vec).count == (vec).capacity)                                                                     \
            (vec).items = arena_grow((arena), (vec).items, &(vec).capacity, sizeof(__typeof__(*(vec).items))); \
        (vec).items[(vec).count] = (__VA_ARGS__);                                                              \
        (vec).count++;                                                                                         \
    } while (0)
#define VEC_EACH(item, vec) \
    for (__typeof__(&*(vec).items) item = (vec).items; item && item < (vec).items + (vec).count; item++)

void *arena_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_size);
