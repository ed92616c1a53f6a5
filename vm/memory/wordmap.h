/* wordmap.h: a hash table from 64-bit keys to 64-bit values. It starts zeroed, and every value starts as 0. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct WordMap {
    struct WordEntry {
        uint64_t key, value; /* the key is one more than the caller's, so that 0 is an empty place */
    } * entries;
    size_t count, capacity;
} WordMap;

/* Where a key's value is, until the next call. NULL if the host has no memory. The key is not UINT64_MAX. */
uint64_t *wordmap_at(WordMap *map, uint64_t key);
uint64_t wordmap_get(const WordMap *map, uint64_t key);
void wordmap_clear(WordMap *map);
