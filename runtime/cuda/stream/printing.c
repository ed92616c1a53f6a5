#include "runtime/cuda/stream/printing.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "runtime/cuda/vector.h"

enum { HELD_LIMIT = 16 << 20 }; /* where a GPU would begin to lose text, ours is written early */

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(char) held;
static atomic_bool is_pending; /* text is held, or lies in stdout's buffer */
static atomic_uint waiter_count;

static void held_write(void) {
    if (held.count > 0)
        fwrite(held.items, 1, held.count, stdout);
    held.count = 0;
}

void printing_write(void *context, ptxvm_channel channel, const char *text, size_t length) {
    (void)context;
    if (channel != PTXVM_PRINTF || length == 0) {
        fwrite(text, 1, length, stderr);
        return;
    }
    pthread_mutex_lock(&mutex);
    is_pending = true; /* first, so that a wait that begins now either is seen here or sees this */
    if (waiter_count == 0 && held.count < HELD_LIMIT && VECTOR_RESERVE(held, length)) {
        memcpy(held.items + held.count, text, length);
        held.count += length;
    } else {
        held_write();
        fwrite(text, 1, length, stdout);
    }
    pthread_mutex_unlock(&mutex);
}

__attribute__((destructor)) void printing_flush(void) {
    if (!is_pending)
        return;
    pthread_mutex_lock(&mutex);
    held_write();
    fflush(stdout);
    is_pending = false;
    pthread_mutex_unlock(&mutex);
}

void printing_begin_wait(void) {
    waiter_count++;
    printing_flush();
}

void printing_end_wait(void) {
    waiter_count--;
    printing_flush();
}
