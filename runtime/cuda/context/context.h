/* context.h: contexts, which own resources and remember a kernel's fault.
 * - The contexts of a device share it and its addresses.
 * - A Context is never freed, since other threads may still have it current; once destroyed, it only gives errors.
 * - A fault sticks: every later call that needs the context returns it, until the context is destroyed. */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "runtime/cuda/abi/context.h"
#include "runtime/cuda/device/device.h"

/* The first member of whatever dies with its context. */
typedef struct Resource {
    LIST_ENTRY(Resource) link;
    struct Context *owner;
    void (*destroy)(struct Resource *resource); /* called with the resource lock held */
} Resource;

typedef struct Context {
    _Atomic CUresult state; /* CUDA_SUCCESS, a fault's code, or CUDA_ERROR_CONTEXT_IS_DESTROYED */
    LIST_HEAD(, Resource) resources;
    Device *device;
    struct Streams *streams;       /* NULL until the first use of a stream */
    _Atomic unsigned long long id; /* new each time that a primary context starts */
    _Atomic unsigned flags;
    _Atomic CUfunc_cache cache_preference;
    _Atomic size_t limits[CU_LIMIT_MAX];
    unsigned users; /* under the lock of lifetime.c */
    struct Context *older;
} Context;

/* The calling thread's context, in whatever state; NULL if it has none. */
Context *context_current(void);
/* The calling thread's context, or the error that a call that needs one must return. */
CUresult context_enter(Context **context);
/* The same, for a call that needs nothing from the context. */
CUresult context_check(void);
/* The same for a context that the program names, where NULL is the thread's. */
CUresult context_choose(CUcontext handle, Context **context);
/* Makes a fault stick, unless an earlier one has. */
void context_fail(Context *context, CUresult fault);

/* One lock guards every context's resources, and the tables that index them. Launches and copies do not take it. */
void resources_lock(void);
void resources_unlock(void);
/* Both need the lock. */
void resource_adopt(Context *owner, Resource *resource);
void resource_destroy(Resource *resource);

/* settings.c */
bool context_flags_are_valid(unsigned flags);
void context_default_settings(Context *context);
/* Empties the heap of a device whose last context has gone, and restores its limits. */
void device_clear(Device *device);
