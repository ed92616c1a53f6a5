/* user_object.c: the program's own objects, which graphs, their copies and their launches keep alive. */
#include <limits.h>
#include <pthread.h>
#include <time.h>

#include "runtime/cuda/graph/graph.h"
#include "runtime/cuda/handle.h"

enum { DESTRUCTOR_WAIT_NS = 100 * 1000 * 1000, SECOND_NS = 1000 * 1000 * 1000 };

typedef struct UserObject {
    CUuserObject handle;
    CUhostFn destroy;
    void *argument;
    _Atomic uint64_t references;
    uint64_t program_references; /* those that no graph holds; under the stream lock */
} UserObject;

static void *object_destroy(void *dead) {
    UserObject *object = dead;
    object->destroy(object->argument);
    free(object);
    return NULL;
}

/* The destructor gets a thread of its own, as it may take a lock that our caller holds. The short wait for it means
 * that an ordinary one has run by the time that the call returns. */
static void object_release(UserObject *object, uint64_t count) {
    pthread_t thread;
    struct timespec deadline;
    if (count == 0 || atomic_fetch_sub(&object->references, count) > count)
        return;
    handle_close(object->handle);
    if (pthread_create(&thread, NULL, object_destroy, object) != 0) {
        object_destroy(object);
        return;
    }
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + DESTRUCTOR_WAIT_NS) / SECOND_NS;
    deadline.tv_nsec = (deadline.tv_nsec + DESTRUCTOR_WAIT_NS) % SECOND_NS;
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0)
        pthread_detach(thread);
}

bool graph_copy_holds(Graph *copy, const Graph *graph) {
    for (size_t i = 0; i < graph->holds.count; i++) {
        if (!VECTOR_PUSH(copy->holds, graph->holds.items[i]))
            return false;
        graph->holds.items[i].object->references += graph->holds.items[i].count;
    }
    return true;
}

void graph_drop_holds(Graph *graph) {
    for (size_t i = 0; i < graph->holds.count; i++)
        object_release(graph->holds.items[i].object, graph->holds.items[i].count);
    free(graph->holds.items);
}

static CUresult object_find(CUuserObject handle, unsigned count, UserObject **object) {
    *object = handle_find(HANDLE_USER_OBJECT, handle);
    return *object && count > 0 && count <= INT_MAX ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuUserObjectCreate(CUuserObject *handle, void *argument, CUhostFn destroy, unsigned count, unsigned flags) {
    LOCK_STREAMS();
    if (!handle || !destroy || count == 0 || count > INT_MAX || flags != CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)
        return CUDA_ERROR_INVALID_VALUE;
    UserObject *object = malloc(sizeof *object);
    *handle = object ? handle_open(HANDLE_USER_OBJECT, object) : NULL;
    if (!*handle) {
        free(object);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *object = (UserObject){*handle, destroy, argument, count, count};
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRetain(CUuserObject handle, unsigned count) {
    LOCK_STREAMS();
    UserObject *object = NULL;
    CUDA_TRY(object_find(handle, count, &object));
    object->references += count;
    object->program_references += count;
    return CUDA_SUCCESS;
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
    LOCK_STREAMS();
    UserObject *object = NULL;
    CUDA_TRY(object_find(handle, count, &object));
    if (count > object->program_references)
        return CUDA_ERROR_INVALID_VALUE;
    object->program_references -= count;
    object_release(object, count);
    return CUDA_SUCCESS;
}

/* The count of holds if it has none on the object. */
static size_t hold_find(const Graph *graph, const UserObject *object) {
    size_t index = 0;
    while (index < graph->holds.count && graph->holds.items[index].object != object)
        index++;
    return index;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject handle, unsigned count, unsigned flags) {
    LOCK_STREAMS();
    Graph *holder = NULL;
    UserObject *object = NULL;
    CUDA_TRY(graph_find(graph, &holder));
    CUDA_TRY(object_find(handle, count, &object));
    if (flags > CU_GRAPH_USER_OBJECT_MOVE || (flags && count > object->program_references))
        return CUDA_ERROR_INVALID_VALUE;
    size_t index = hold_find(holder, object);
    if (index == holder->holds.count && !VECTOR_PUSH(holder->holds, (Hold){object}))
        return CUDA_ERROR_OUT_OF_MEMORY;
    holder->holds.items[index].count += count;
    if (flags)
        object->program_references -= count;
    else
        object->references += count;
    return CUDA_SUCCESS;
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject handle, unsigned count) {
    LOCK_STREAMS();
    Graph *holder = NULL;
    UserObject *object = NULL;
    CUDA_TRY(graph_find(graph, &holder));
    CUDA_TRY(object_find(handle, count, &object));
    size_t index = hold_find(holder, object);
    if (index == holder->holds.count || count > holder->holds.items[index].count)
        return CUDA_ERROR_INVALID_VALUE;
    if ((holder->holds.items[index].count -= count) == 0)
        VECTOR_REMOVE(holder->holds, index);
    object_release(object, count);
    return CUDA_SUCCESS;
}
