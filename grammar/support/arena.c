#include "grammar/support/arena.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
static const bool SHARE_CHUNKS = false;
#else
static const bool SHARE_CHUNKS = true;
#endif

enum { ALIGNMENT = 8, FIRST_CHUNK = 8 << 10, LARGEST_CHUNK = 8 << 20, OWN_CHUNK = 64 << 10, HUGE_PAGE = 2 << 20 };

/* Chunks are linked both ways so that a large array, which has a chunk to itself, can be resized in place. */
struct ArenaChunk {
    ArenaChunk *next, **link;
    char bytes[];
};

static _Noreturn void give_up(const Arena *arena) {
    longjmp(*arena->exhausted, 1);
}

static void link_chunk(ArenaChunk *chunk) {
    *chunk->link = chunk;
    if (chunk->next)
        chunk->next->link = &chunk->next;
}

/* Faulting in small pages would take a third of the time that a large module needs. This is only a hint. */
static void prefer_huge_pages(ArenaChunk *chunk, size_t size) {
    if (size < HUGE_PAGE)
        return;
    size_t into_page = (uintptr_t)chunk % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)chunk - into_page, into_page + sizeof *chunk + size, MADV_HUGEPAGE);
}

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
    if (!chunk)
        give_up(arena);
    prefer_huge_pages(chunk, size);
    chunk->next = arena->chunks;
    chunk->link = NULL; /* the head has no link, so an Arena may be moved */
    if (chunk->next)
        chunk->next->link = &chunk->next;
    arena->chunks = chunk;
    arena->reserved += size;
    return chunk->bytes;
}

static size_t byte_count(const Arena *arena, size_t count, size_t item_size) {
    size_t size = 0;
    if (__builtin_mul_overflow(count, item_size, &size) || size > PTRDIFF_MAX / 2)
        give_up(arena);
    return size;
}

static bool has_own_chunk(size_t size) {
    return !SHARE_CHUNKS || size >= OWN_CHUNK;
}

void *arena_alloc(Arena *arena, size_t count, size_t item_size) {
    size_t size = byte_count(arena, count, item_size);
    if (has_own_chunk(size))
        return add_chunk(arena, size);
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        size_t room = size + FIRST_CHUNK + (arena->reserved < LARGEST_CHUNK ? arena->reserved : LARGEST_CHUNK);
        arena->next = add_chunk(arena, room);
        arena->end = arena->next + room;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_grow(Arena *arena, void *items, uint32_t *capacity, size_t item_size) {
    if (*capacity > UINT32_MAX / 2)
        give_up(arena);
    uint32_t larger = *capacity ? *capacity * 2 : 4;
    size_t old_size = *capacity * item_size, new_size = byte_count(arena, larger, item_size);
    if (items && has_own_chunk(old_size)) {
        ArenaChunk *chunk = realloc((ArenaChunk *)items - 1, sizeof *chunk + new_size);
        if (!chunk)
            give_up(arena);
        prefer_huge_pages(chunk, new_size);
        bool is_head = !chunk->link;
        if (is_head)
            chunk->link = &arena->chunks;
        link_chunk(chunk);
        if (is_head)
            chunk->link = NULL;
        arena->reserved += new_size - old_size;
        *capacity = larger;
        return chunk->bytes;
    }
    void *moved = arena_alloc(arena, larger, item_size);
    if (items)
        memcpy(moved, items, old_size);
    *capacity = larger;
    return moved;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_alloc(arena, size, 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list args) {
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        give_up(arena);
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, args);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = arena_vformat(arena, format, args);
    va_end(args);
    return text;
}

void arena_release(Arena *arena) {
    for (ArenaChunk *chunk = arena->chunks, *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (Arena){.exhausted = arena->exhausted};
}
