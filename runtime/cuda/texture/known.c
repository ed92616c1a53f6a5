#include "runtime/cuda/texture/known.h"

#include "runtime/cuda/result.h"
#include "runtime/cuda/stream/submit.h"

#include <search.h>

static void *tree; /* under the resource lock */

static int compare(const void *first, const void *second) {
    const Known *a = first, *b = second;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (a->number > b->number) - (a->number < b->number);
}

bool known_add(Known *known) {
    return tsearch(known, &tree, compare) != NULL;
}

void known_remove(Known *known) {
    tdelete(known, &tree, compare);
}

CUresult known_adopt(Context *context, Known *known) {
    resources_lock();
    resource_adopt(context, &known->resource);
    bool is_added = known_add(known);
    if (!is_added)
        resource_destroy(&known->resource);
    resources_unlock();
    return is_added ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

void *known_find(KnownKind kind, uint64_t number) {
    resources_lock();
    Known **entry = tfind(&(Known){.kind = kind, .number = number}, &tree, compare);
    Known *found = entry ? *entry : NULL;
    resources_unlock();
    return found;
}

CUresult known_destroy(Known *known) {
    CUDA_TRY(streams_wait(known->resource.owner));
    resources_lock();
    resource_destroy(&known->resource);
    resources_unlock();
    return CUDA_SUCCESS;
}
