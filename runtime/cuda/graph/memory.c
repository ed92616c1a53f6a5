#include "runtime/cuda/graph/memory.h"

#include <pthread.h>
#include <search.h>

#include "runtime/cuda/memory/location.h"
#include "runtime/cuda/stream/capture.h"

/* `references` and `is_counted` are under this file's mutex, and the rest under the stream lock. */
struct GraphAllocation {
    CUdeviceptr address;
    size_t size;
    Device *device;
    size_t references;
    bool is_live, will_be_live;
    bool is_counted;      /* towards the device's figures: from a launch, until it is trimmed */
    CUgraph maker, freer; /* the graphs of its latest nodes */
    CUgraphNode free_node;
};

typedef struct Usage {
    uint64_t current, used_high, reserved_high;
} Usage;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void *allocations; /* a tsearch tree */
static Usage usages[DEVICE_LIMIT];

static int allocation_compare(const void *a, const void *b) {
    CUdeviceptr left = ((const GraphAllocation *)a)->address, right = ((const GraphAllocation *)b)->address;
    return (left > right) - (left < right);
}

/* Needs the mutex. */
static void allocation_count(GraphAllocation *allocation, bool is_counted) {
    Usage *usage = &usages[allocation->device->ordinal];
    if (is_counted != allocation->is_counted)
        usage->current += is_counted ? allocation->size : -allocation->size;
    allocation->is_counted = is_counted;
    usage->used_high = usage->current > usage->used_high ? usage->current : usage->used_high;
    usage->reserved_high = usage->current > usage->reserved_high ? usage->current : usage->reserved_high;
}

/* A new reference, or NULL. */
static GraphAllocation *allocation_take(CUdeviceptr address) {
    pthread_mutex_lock(&mutex);
    GraphAllocation **entry = tfind(&(GraphAllocation){address}, &allocations, allocation_compare);
    GraphAllocation *allocation = entry ? *entry : NULL;
    if (allocation)
        allocation->references++;
    pthread_mutex_unlock(&mutex);
    return allocation;
}

void graph_allocation_release(GraphAllocation *allocation) {
    pthread_mutex_lock(&mutex);
    bool is_last = --allocation->references == 0;
    if (is_last) {
        allocation_count(allocation, false);
        tdelete(allocation, &allocations, allocation_compare);
    }
    pthread_mutex_unlock(&mutex);
    if (!is_last)
        return;
    ptxvm_error_free(ptxvm_memory_free(allocation->device->vm, allocation->address));
    free(allocation);
}

static CUresult allocation_create(Device *device, size_t size, GraphAllocation **created) {
    ptxvm_address address = 0;
    CUDA_TRY(result_take(ptxvm_memory_alloc(device->vm, size, NULL, &address)));
    GraphAllocation *allocation = malloc(sizeof *allocation);
    if (allocation)
        *allocation = (GraphAllocation){address, size, device, 1};
    pthread_mutex_lock(&mutex);
    bool is_listed = allocation && tsearch(allocation, &allocations, allocation_compare);
    pthread_mutex_unlock(&mutex);
    if (!is_listed) {
        ptxvm_error_free(ptxvm_memory_free(device->vm, address));
        free(allocation);
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *created = allocation;
    return CUDA_SUCCESS;
}

/* Memory that the graph has made and freed serves again, so a captured loop takes no more than one round does. */
static bool frees_reusable_memory(const Node *ancestor, const Action *action) {
    const GraphAllocation *allocation = ancestor->action->allocation;
    const CUDA_MEM_ALLOC_NODE_PARAMS *wanted = &action->parameters.alloc;
    return allocation && allocation->free_node == ancestor->handle && allocation->maker == allocation->freer &&
           allocation->size == wanted->bytesize && allocation->device->ordinal == wanted->poolProps.location.id;
}

/* The nearest that does, of the nodes that this one follows; NULL too if the host has no memory to look. */
static const Node *reusable_find(const Node *node) {
    size_t count = node->graph->nodes.count, listed = 1;
    const Node **list = calloc(count, sizeof *list + sizeof(bool)), *found = NULL;
    if (!list)
        return NULL;
    bool *is_listed = (bool *)(list + count);
    list[0] = node;
    for (size_t done = 0; done < listed && !found; done++)
        for (size_t i = 0; i < list[done]->before.count && !found; i++) {
            const Node *ancestor = list[done]->before.items[i].node;
            if (!is_listed[ancestor->index])
                list[listed++] = ancestor;
            is_listed[ancestor->index] = true;
            found = frees_reusable_memory(ancestor, node->action) ? ancestor : NULL;
        }
    free(list);
    return found;
}

static CUresult action_grant_access(Action *action) {
    CUDA_MEM_ALLOC_NODE_PARAMS *wanted = &action->parameters.alloc;
    CUmemAccessDesc *grants = action->storage = calloc(wanted->accessDescCount + 1, sizeof *grants);
    if (!grants)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < wanted->accessDescCount; i++) {
        grants[i] = wanted->accessDescs[i];
        if (grants[i].location.type == CU_MEM_LOCATION_TYPE_DEVICE)
            access_give(wanted->dptr, location_device(grants[i].location), grants[i].flags);
    }
    wanted->accessDescs = grants;
    return CUDA_SUCCESS;
}

CUresult node_complete_allocation(Node *node, const CUgraphNodeParams *parameters) {
    const CUDA_MEM_ALLOC_NODE_PARAMS *wanted = &parameters->alloc;
    Action *action = node->action;
    CUDA_TRY(wanted->accessDescCount ? accesses_check(wanted->accessDescs, wanted->accessDescCount) : CUDA_SUCCESS);
    if (wanted->poolProps.location.type != CU_MEM_LOCATION_TYPE_DEVICE || location_check(wanted->poolProps.location) ||
        wanted->bytesize == 0 || wanted->poolProps.allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
        wanted->poolProps.handleTypes != 0)
        return CUDA_ERROR_INVALID_VALUE;
    const Node *freeing = reusable_find(node);
    if (freeing)
        action->allocation = allocation_take(freeing->action->allocation->address);
    else
        CUDA_TRY(allocation_create(device_at(wanted->poolProps.location.id), wanted->bytesize, &action->allocation));
    action->parameters.alloc.dptr = action->allocation->address;
    CUDA_TRY(action_grant_access(action));
    action->allocation->maker = node->graph->handle;
    action->allocation->freer = NULL;
    action->allocation->free_node = NULL;
    node->graph->has_memory_nodes = true;
    return CUDA_SUCCESS;
}

CUresult node_complete_free(Node *node, const CUgraphNodeParams *parameters) {
    GraphAllocation *allocation = node->action->allocation = allocation_take(parameters->freed);
    CUgraph graph = node->graph->handle;
    if (!allocation || allocation->freer == graph || allocation->freer == allocation->maker ||
        (allocation->maker == graph && allocation->freer))
        return CUDA_ERROR_INVALID_VALUE;
    allocation->freer = graph;
    allocation->free_node = node->handle;
    node->graph->has_memory_nodes = true;
    return CUDA_SUCCESS;
}

typedef VECTOR(const Node *) Nodes;

static CUresult memory_nodes_list(const Graph *graph, Nodes *list) {
    Node **order = NULL;
    CUDA_TRY(graph_sort(graph, &order, NULL));
    CUresult result = CUDA_SUCCESS;
    for (size_t i = 0; i < graph->nodes.count && result == CUDA_SUCCESS; i++)
        if (node_type(order[i]) == CU_GRAPH_NODE_TYPE_GRAPH)
            result = memory_nodes_list(order[i]->bodies.items[0], list);
        else if (order[i]->action->allocation && !VECTOR_PUSH(*list, order[i]))
            result = CUDA_ERROR_OUT_OF_MEMORY;
    free(order);
    return result;
}

/* Sets `will_be_live`. */
static CUresult memory_nodes_rehearse(const Nodes *list, bool frees_first) {
    for (size_t i = list->count; i-- > 0;) {
        GraphAllocation *allocation = list->items[i]->action->allocation;
        allocation->will_be_live =
            allocation->is_live && !(frees_first && node_type(list->items[i]) == CU_GRAPH_NODE_TYPE_MEM_ALLOC);
    }
    for (size_t i = 0; i < list->count; i++) {
        GraphAllocation *allocation = list->items[i]->action->allocation;
        if (allocation->will_be_live == (node_type(list->items[i]) == CU_GRAPH_NODE_TYPE_MEM_ALLOC))
            return CUDA_ERROR_INVALID_VALUE;
        allocation->will_be_live = !allocation->will_be_live;
    }
    return CUDA_SUCCESS;
}

CUresult graph_memory_book(const Graph *graph, bool frees_first) {
    Nodes list = {0};
    CUresult result = memory_nodes_list(graph, &list);
    if (result == CUDA_SUCCESS)
        result = memory_nodes_rehearse(&list, frees_first);
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < list.count && result == CUDA_SUCCESS; i++) {
        GraphAllocation *allocation = list.items[i]->action->allocation;
        allocation->references += (size_t)allocation->will_be_live - allocation->is_live; /* the node has one too */
        allocation->is_live = allocation->will_be_live;
        allocation_count(allocation, true);
    }
    pthread_mutex_unlock(&mutex);
    free(list.items);
    return result;
}

CUresult graph_memory_capture(CUstream handle, size_t size, CUdeviceptr *address) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    CUDA_TRY(stream_find(handle, &stream));
    CUgraphNodeParams parameters = {CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc.bytesize = size};
    parameters.alloc.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
    parameters.alloc.poolProps.location =
        (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, stream->context->device->ordinal};
    CUDA_TRY(stream->capturing ? capture_add_node(stream, &parameters) : CUDA_ERROR_ILLEGAL_STATE);
    *address = parameters.alloc.dptr;
    return CUDA_SUCCESS;
}

bool graph_memory_owns(CUdeviceptr address) {
    GraphAllocation *allocation = allocation_take(address);
    if (allocation)
        graph_allocation_release(allocation);
    return allocation != NULL;
}

static void release_in_turn(void *allocation) {
    graph_allocation_release(allocation);
}

/* The reference that it had for being live is released after the stream's work, or with no stream at once. */
static CUresult allocation_end(GraphAllocation *allocation, Stream *stream) {
    if (!allocation->is_live)
        return CUDA_ERROR_INVALID_VALUE;
    if (stream)
        CUDA_TRY(stream_add(stream, &(Work){WORK_CHORE, .call = {release_in_turn, allocation}}));
    allocation->is_live = false;
    if (!stream)
        graph_allocation_release(allocation);
    return CUDA_SUCCESS;
}

CUresult graph_memory_free(CUdeviceptr address, const CUstream *handle) {
    LOCK_STREAMS();
    Stream *stream = NULL;
    if (handle)
        CUDA_TRY(stream_find(*handle, &stream));
    if (stream && stream->capturing)
        return capture_add_node(stream, &(CUgraphNodeParams){CU_GRAPH_NODE_TYPE_MEM_FREE, .freed = address});
    GraphAllocation *allocation = allocation_take(address);
    if (!allocation)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult result = allocation_end(allocation, stream);
    graph_allocation_release(allocation); /* NOLINT(clang-analyzer-unix.Malloc): this reference is our own */
    return result;
}

static void allocation_trim(const void *entry, VISIT visit, void *device) {
    GraphAllocation *allocation = *(GraphAllocation *const *)entry;
    (void)visit;
    if (allocation->device == device && !allocation->is_live)
        allocation_count(allocation, false);
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
    CUDA_TRY(device_check(device));
    LOCK_STREAMS();
    pthread_mutex_lock(&mutex);
    twalk_r(allocations, allocation_trim, device_at(device));
    pthread_mutex_unlock(&mutex);
    return CUDA_SUCCESS;
}

/* NULL for an attribute that is no high-water mark. */
static uint64_t *usage_high(Usage *usage, CUgraphMem_attribute attribute) {
    if (attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH)
        return &usage->used_high;
    return attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH ? &usage->reserved_high : NULL;
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, uint64_t *value) {
    CUDA_TRY(device_check(device));
    if (!value || attribute > CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH)
        return CUDA_ERROR_INVALID_VALUE;
    const uint64_t *high = usage_high(&usages[device], attribute);
    pthread_mutex_lock(&mutex);
    *value = high ? *high : usages[device].current;
    pthread_mutex_unlock(&mutex);
    return CUDA_SUCCESS;
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, const uint64_t *value) {
    CUDA_TRY(device_check(device));
    uint64_t *high = usage_high(&usages[device], attribute);
    if (!value || *value != 0 || !high)
        return CUDA_ERROR_INVALID_VALUE;
    pthread_mutex_lock(&mutex);
    *high = usages[device].current;
    pthread_mutex_unlock(&mutex);
    return CUDA_SUCCESS;
}
