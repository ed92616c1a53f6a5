/* vector.h: arrays that grow. A zeroed one is empty, and free(vector.items) ends it. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define VECTOR(Item)            \
    struct {                    \
        Item *items;            \
        size_t count, capacity; \
    }

/* Makes room for that many more items; false if the host has no memory. */
#define VECTOR_RESERVE(vector, more) \
    vector_grow((void **)&(vector).items, &(vector).capacity, (vector).count + (more), sizeof *(vector).items)
#define VECTOR_PUSH(vector, ...) (VECTOR_RESERVE(vector, 1) && ((vector).items[(vector).count++] = (__VA_ARGS__), true))
/* Keeps the order of the others. */
#define VECTOR_REMOVE(vector, index) \
    memmove(&(vector).items[index], &(vector).items[(index) + 1], (--(vector).count - (index)) * sizeof *(vector).items)

static inline bool vector_grow(void **items, size_t *capacity, size_t wanted, size_t item_size) {
    if (wanted <= *capacity)
        return true;
    void *grown = reallocarray(*items, wanted, 2 * item_size);
    if (!grown)
        return false;
    *items = grown;
    *capacity = 2 * wanted;
    return true;
}
