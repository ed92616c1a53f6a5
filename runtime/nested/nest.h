/* nest.h: what the device runtime keeps for one launch: its streams, events, parameter buffers and last errors.
 * - It is made at the launch's first need, and lasts until the launch and all its children have ended. So a handle
 *   means nothing in another grid.
 * - One thread of the launch at a time is in the device runtime. */
#pragma once

#include "runtime/api/api.h"

typedef enum ItemKind {
    ITEM_STREAM,       /* by handle */
    ITEM_BLOCK_STREAM, /* a block's null stream, by its index */
    ITEM_EVENT,        /* by handle */
    ITEM_BUFFER,       /* by address */
    ITEM_ERROR,        /* by the thread's number in the grid */
} ItemKind;

/* What a launch is to be, but for its arguments. It is laid out as a call passes it. */
typedef struct __attribute__((packed)) LaunchShape {
    ptxvm_dim3 grid, block;
    uint32_t shared_size;
} LaunchShape;

typedef struct Item {
    ItemKind kind;
    uint64_t key;
    union {
        Queue *queue;
        Mark *mark; /* the event's last record, or NULL */
        struct {
            Memory *memory;
            uint64_t function; /* 0 unless it was given with the shape */
            LaunchShape shape;
        } buffer;
        uint32_t error;
    };
} Item;

typedef struct Nest {
    pthread_mutex_t lock;
    void *items;
    uint32_t handle_count;
} Nest;

/* NULL if the host has no memory. */
Nest *nest_new(void);
/* The launch's end has released its queues. */
void nest_free(Nest *nest);

Item *nest_find(Nest *nest, ItemKind kind, uint64_t key);
/* Finds an item, or adds one that is zeros. NULL if the host has no memory. */
Item *nest_get(Nest *nest, ItemKind kind, uint64_t key);
void nest_remove(Nest *nest, Item *item);
