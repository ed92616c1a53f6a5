#include "grammar/names.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, LARGE_CAPACITY = 1 << 14 };

static uint64_t mix(uint64_t hash, uint64_t word) {
    return (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15;
}

static uint64_t load(const char *text, size_t size) {
    uint64_t word = 0;
    memcpy(&word, text, size);
    return word;
}

static uint64_t hash_text(const char *text, size_t length) {
    uint64_t hash = length << 56;
    if (length < 4)
        return length ? mix(hash, load(text, 1) | load(text + length / 2, 1) << 8 | load(text + length - 1, 1) << 16)
                      : 0;
    if (length <= 8)
        return mix(hash, load(text, 4) | load(text + length - 4, 4) << 32);
    for (size_t at = 0; at + 8 < length; at += 8)
        hash = mix(hash, load(text + at, 8));
    return mix(hash, load(text + length - 8, 8));
}

/* Compilers number their registers in order, so the last character stays out of the mixing: names that differ only
 * there get neighbouring slots, and a large table costs one cache miss for ten of them. */
static uint64_t hash_name(const char *text, size_t length) {
    return length ? hash_text(text, length - 1) >> 8 << 8 | (uint8_t)text[length - 1] : 0;
}

/* The high bits of a product are the well mixed ones. */
static uint32_t first_slot(const Names *names, uint64_t hash) {
    return (uint32_t)(((hash >> 32) * names->capacity >> 32) + (uint8_t)hash) & (names->capacity - 1);
}

/* The step is odd, so every slot is reached, and long enough to clear another run of neighbours. */
static uint32_t next_slot(const Names *names, uint32_t at) {
    return (at + 11) & (names->capacity - 1);
}

__attribute__((noinline)) static void grow(Names *names) {
    Names old = *names;
    names->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    /* A small table is kept sparse, for fewer probes; a large one dense, for less memory to touch. */
    names->limit = names->capacity / (names->capacity < LARGE_CAPACITY ? 4 : 2);
    names->slots = ARENA_NEW(names->arena, NameSlot, names->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (!old.slots[i].name)
            continue;
        uint32_t at = first_slot(names, old.slots[i].hash);
        while (names->slots[at].name)
            at = next_slot(names, at);
        names->slots[at] = old.slots[i];
    }
}

static bool holds(const NameSlot *slot, uint64_t hash, const char *text, size_t length) {
    return slot->hash == hash && slot->name->length == length && memcmp(slot->name->text, text, length) == 0;
}

Name *names_intern(Names *names, const char *text, size_t length) {
    if (names->count >= names->limit)
        grow(names);
    uint64_t hash = hash_name(text, length);
    uint32_t at = first_slot(names, hash);
    for (; names->slots[at].name; at = next_slot(names, at)) {
        if (holds(&names->slots[at], hash, text, length))
            return names->slots[at].name;
    }
    Name *name = arena_alloc(names->arena, 1, offsetof(Name, text) + length + 1);
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    names->slots[at] = (NameSlot){name, hash};
    names->count++;
    return name;
}
