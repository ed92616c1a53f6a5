/* wire.h: the Debug Adapter Protocol's messages, each a header and a JSON body, on stdin and stdout.
 * - A thread of its own reads, so that a request can interrupt a kernel that is running. It holds one at a time.
 * - The protocol gets stdout to itself: what is written there goes to a scratch file, for wire_take_printed. */
#pragma once

#include <json.h>
#include <pthread.h>
#include <stdio.h>

#include "tools/support/task.h"

/* Called on the reading thread, every few milliseconds while a message waits. It is NULL at the end of the input. */
typedef void WireNudge(void *context, json_object *message, unsigned waited_ms);

typedef struct Wire {
    FILE *out;
    int64_t sent;
    WireNudge *nudge;
    void *context;
    pthread_t reader;
    char *body;           /* the reader's, kept here as it may be cancelled */
    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    bool is_full, is_closing;
    json_object *message;
    const char *problem; /* why the input ended early */
} Wire;

bool wire_open(Task *task, Wire *wire, WireNudge *nudge, void *context);
/* False if the input was malformed. */
bool wire_close(Task *task, Wire *wire);

/* Waits for the next message, which the caller frees. NULL at the end of the input. */
json_object *wire_receive(Wire *wire);
/* Whether wire_receive would return at once. */
bool wire_has_message(Wire *wire);
/* Numbers a message, sends it and frees it. */
void wire_send(Wire *wire, json_object *message);
/* What has been written to stdout since the last call. */
char *wire_take_printed(Task *task);
