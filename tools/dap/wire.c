#include "tools/dap/wire.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tools/support/text.h"

enum { LONGEST_HEADER = 256, LONGEST_BODY = 16 << 20, NUDGE_MS = 10, NS_PER_MS = 1000000, MS_PER_SECOND = 1000 };

#define LENGTH_HEADER "Content-Length:"

/* 0 at the end of the input, or after a problem. */
static size_t read_length(const char **problem) {
    char line[LONGEST_HEADER];
    unsigned long long length = 0;
    bool has_header = false;
    while (fgets(line, sizeof line, stdin)) {
        const char *header = text_trim(line);
        if (!*header && has_header)
            break;
        has_header |= *header != '\0';
        if (strncasecmp(header, LENGTH_HEADER, strlen(LENGTH_HEADER)) == 0)
            length = strtoull(header + strlen(LENGTH_HEADER), NULL, 10);
    }
    if (has_header && (!length || length > LONGEST_BODY))
        *problem = "a message needs a Content-Length header, of at most 16 MB";
    return *problem ? 0 : (size_t)length;
}

static json_object *read_message(Wire *wire, const char **problem) {
    size_t length = read_length(problem);
    free(wire->body);
    wire->body = calloc(length + 1, 1);
    if (!wire->body || fread(wire->body, 1, length, stdin) != length)
        *problem = "the input ends within a message";
    json_object *message = length && !*problem ? json_tokener_parse(wire->body) : NULL;
    if (!length || *problem || json_object_is_type(message, json_type_object))
        return message;
    json_object_put(message);
    *problem = "a message's body is not a JSON object";
    return NULL;
}

static struct timespec nudge_time(void) {
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    long nanoseconds = time.tv_nsec + NUDGE_MS * NS_PER_MS;
    return (struct timespec){time.tv_sec + nanoseconds / NS_PER_MS / MS_PER_SECOND,
                             nanoseconds % (NS_PER_MS * MS_PER_SECOND)};
}

/* Returns whether to read on. */
static bool hand_over(Wire *wire, json_object *message, const char *problem) {
    pthread_mutex_lock(&wire->lock);
    wire->message = message;
    wire->problem = problem;
    wire->is_full = true;
    pthread_cond_broadcast(&wire->changed);
    for (unsigned waited = 0; wire->is_full && !wire->is_closing; waited += NUDGE_MS) {
        wire->nudge(wire->context, message, waited);
        struct timespec due = nudge_time();
        pthread_cond_timedwait(&wire->changed, &wire->lock, &due);
    }
    bool reads_on = message && !wire->is_closing;
    pthread_mutex_unlock(&wire->lock);
    return reads_on;
}

/* It can be cancelled only while it reads. */
static void *read_all(void *context) {
    for (bool reads_on = true; reads_on;) {
        const char *problem = NULL;
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        json_object *message = read_message(context, &problem);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
        reads_on = hand_over(context, message, problem);
    }
    return NULL;
}

bool wire_open(Task *task, Wire *wire, WireNudge *nudge, void *context) {
    *wire = (Wire){.out = fdopen(dup(STDOUT_FILENO), "w"),
                   .nudge = nudge,
                   .context = context,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
    int scratch = memfd_create("stdout", MFD_CLOEXEC);
    if (!wire->out || scratch < 0 || dup2(scratch, STDOUT_FILENO) < 0 || close(scratch) != 0 ||
        (errno = pthread_create(&wire->reader, NULL, read_all, wire)))
        return task_fail(task, STATUS_REJECTED, "cannot take over stdin and stdout: %s", strerror(errno));
    signal(SIGPIPE, SIG_IGN);
    return true;
}

bool wire_close(Task *task, Wire *wire) {
    pthread_mutex_lock(&wire->lock);
    wire->is_closing = true;
    pthread_cond_broadcast(&wire->changed);
    pthread_mutex_unlock(&wire->lock);
    pthread_cancel(wire->reader);
    pthread_join(wire->reader, NULL);
    json_object_put(wire->message);
    free(wire->body);
    fclose(wire->out);
    return !wire->problem || task_fail(task, STATUS_REJECTED, "%s", wire->problem);
}

json_object *wire_receive(Wire *wire) {
    pthread_mutex_lock(&wire->lock);
    while (!wire->is_full)
        pthread_cond_wait(&wire->changed, &wire->lock);
    json_object *message = wire->message;
    wire->message = NULL;
    wire->is_full = false;
    pthread_cond_broadcast(&wire->changed);
    pthread_mutex_unlock(&wire->lock);
    return message;
}

bool wire_has_message(Wire *wire) {
    pthread_mutex_lock(&wire->lock);
    bool is_full = wire->is_full;
    pthread_mutex_unlock(&wire->lock);
    return is_full;
}

void wire_send(Wire *wire, json_object *message) {
    json_object_object_add(message, "seq", json_object_new_int64(++wire->sent));
    size_t length = 0;
    const char *text = json_object_to_json_string_length(message, JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    fprintf(wire->out, LENGTH_HEADER " %zu\r\n\r\n%s", length, text);
    fflush(wire->out);
    json_object_put(message);
}

char *wire_take_printed(Task *task) {
    fflush(stdout);
    off_t size = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    char *text = task_alloc(task, size > 0 ? (size_t)size + 1 : 1, 1);
    if (size > 0 && pread(STDOUT_FILENO, text, (size_t)size, 0) < 0)
        *text = '\0';
    rewind(stdout);
    return text;
}
