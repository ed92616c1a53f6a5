#include "runtime/cuda/handle.h"

#include <pthread.h>
#include <stdint.h>

#include "runtime/cuda/vector.h"

/* From the low bits up: the kind, the slot, and how often the slot has been used. It all fits an address's 47 bits. */
enum { SLOT_SHIFT = 4, USE_SHIFT = 30, SLOT_LIMIT = 1 << (USE_SHIFT - SLOT_SHIFT), USE_LIMIT = 1 << 16 };

typedef struct Slot {
    void *object; /* NULL while it is free */
    uintptr_t handle;
    size_t next_free;
} Slot;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Slot) slots;
static size_t first_free = SIZE_MAX;

static size_t slot_of(const void *handle) {
    return ((uintptr_t)handle >> SLOT_SHIFT) % SLOT_LIMIT;
}

void *handle_open(HandleKind kind, void *object) {
    uintptr_t handle = 0;
    pthread_mutex_lock(&mutex);
    if (first_free == SIZE_MAX && slots.count < SLOT_LIMIT && VECTOR_PUSH(slots, (Slot){.next_free = SIZE_MAX}))
        first_free = slots.count - 1;
    if (first_free != SIZE_MAX) {
        Slot *slot = &slots.items[first_free];
        handle = ((slot->handle >> USE_SHIFT) + 1) << USE_SHIFT | first_free << SLOT_SHIFT | kind;
        first_free = slot->next_free;
        *slot = (Slot){object, handle};
    }
    pthread_mutex_unlock(&mutex);
    return (void *)handle;
}

void *handle_find(HandleKind kind, const void *handle) {
    size_t index = slot_of(handle);
    if ((uintptr_t)handle % (1 << SLOT_SHIFT) != kind)
        return NULL;
    pthread_mutex_lock(&mutex);
    bool is_current = index < slots.count && slots.items[index].handle == (uintptr_t)handle;
    void *object = is_current ? slots.items[index].object : NULL;
    pthread_mutex_unlock(&mutex);
    return object;
}

void handle_close(const void *handle) {
    if (!handle)
        return;
    pthread_mutex_lock(&mutex);
    Slot *slot = &slots.items[slot_of(handle)];
    slot->object = NULL;
    if (slot->handle >> USE_SHIFT < USE_LIMIT) { /* else it is worn out */
        slot->next_free = first_free;
        first_free = slot_of(handle);
    }
    pthread_mutex_unlock(&mutex);
}
