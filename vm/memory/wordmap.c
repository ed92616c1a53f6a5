#include "vm/memory/wordmap.h"

#include <stdbool.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static struct WordEntry *place_of(const WordMap *map, uint64_t key) {
    size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - __builtin_ctzll(map->capacity));
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static bool grow(WordMap *map) {
    WordMap larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY};
    larger.entries = calloc(larger.capacity, sizeof *larger.entries);
    if (!larger.entries)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].key)
            *place_of(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
    return true;
}

uint64_t *wordmap_at(WordMap *map, uint64_t key) {
    if (2 * map->count >= map->capacity && !grow(map))
        return NULL;
    struct WordEntry *entry = place_of(map, key + 1);
    map->count += !entry->key;
    entry->key = key + 1;
    return &entry->value;
}

uint64_t wordmap_get(const WordMap *map, uint64_t key) {
    return map->count ? place_of(map, key + 1)->value : 0;
}

void wordmap_clear(WordMap *map) {
    free(map->entries);
    *map = (WordMap){0};
}
