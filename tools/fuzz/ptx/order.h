/* order.h: the work that a child process does on the CUDA driver, in memory that it shares with its parent. */
#pragma once

#include "tools/fuzz/generator.h"

enum { ORDER_LAUNCHES = 64, ORDER_PARAMETERS = 32, ORDER_PTX_BYTES = 16 << 20, ORDER_DATA_BYTES = 64 << 20 };

typedef struct Errand {
    char kernel[1024];
    ptxvm_dim3 grid, block;
    uint32_t shared_size;
    size_t parameter_count;
    struct {
        size_t offset; /* in the order's data */
        bool is_buffer;
    } parameters[ORDER_PARAMETERS];
} Errand;

typedef struct Order {
    /* The child keeps these up to date, so that they say what it was doing if it dies. */
    const char *stage; /* a literal, which has one address in both processes */
    Kind kind;
    char message[4096];

    bool is_unoptimised;
    size_t errand_count, data_size;
    Errand errands[ORDER_LAUNCHES];
    char ptx[ORDER_PTX_BYTES];
    char data[ORDER_DATA_BYTES]; /* copied to the device before the launches, and back after them */
} Order;

/* Starts the driver, leaving its version in the message, and sends a byte. Then carries out the order at each byte that
 * comes, and answers with another. Returns after a failure, or when the socket closes. */
void order_serve(Order *order, int socket);
