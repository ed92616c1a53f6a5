#include "runtime/cudart/registry/registry.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "runtime/cudart/abi/registry.h"

typedef enum EntryKind { ENTRY_KERNEL, ENTRY_VARIABLE, ENTRY_MANAGED } EntryKind;

typedef struct Entry {
    const void *host; /* the stub, the shadow or the managed memory; NULL for that until its binary is loaded */
    EntryKind kind;
    const char *name;
    Binary *binary;
    void **pointer;  /* through which the host reaches a managed variable */
    CUkernel kernel; /* NULL until it is needed */
    struct Entry *next;
    struct Entry *twin; /* the host's linker gives a template one stub, which several binaries register */
} Entry;

struct Binary {
    const void *wrapper;
    CUlibrary library;
    CUresult refusal; /* of the one attempt to load it */
    Entry *entries;
    LIST_ENTRY(Binary) link;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, Binary) binaries;
static void *by_host; /* a tsearch tree of entries */

static int entry_compare(const void *a, const void *b) {
    uintptr_t left = (uintptr_t)((const Entry *)a)->host, right = (uintptr_t)((const Entry *)b)->host;
    return (left > right) - (left < right);
}

static Entry *entry_find(const void *host) {
    Entry **found = tfind(&(Entry){.host = host}, &by_host, entry_compare);
    return found ? *found : NULL;
}

static void entry_index(Entry *entry) {
    Entry **first = tsearch(entry, &by_host, entry_compare);
    if (first && *first != entry) {
        entry->twin = (*first)->twin;
        (*first)->twin = entry;
    }
}

static void entry_unindex(Entry *entry) {
    Entry **link = tfind(entry, &by_host, entry_compare);
    if (link && *link == entry && !entry->twin) {
        tdelete(entry, &by_host, entry_compare);
        return;
    }
    while (link && *link && *link != entry)
        link = &(*link)->twin;
    if (link && *link)
        *link = entry->twin;
}

static void entry_add(Entry wanted) {
    Entry *entry = wanted.binary ? malloc(sizeof *entry) : NULL;
    if (!entry) {
        output_explain("the host has no memory to register %s", wanted.name);
        return;
    }
    *entry = wanted;
    pthread_mutex_lock(&mutex);
    entry->next = entry->binary->entries;
    entry->binary->entries = entry;
    if (entry->host)
        entry_index(entry);
    pthread_mutex_unlock(&mutex);
}

static CUresult binary_load(Binary *binary) {
    if (binary->library || binary->refusal)
        return binary->refusal;
    binary->refusal = cuLibraryLoadData(&binary->library, binary->wrapper, NULL, NULL, 0, NULL, NULL, 0);
    for (Entry *entry = binary->entries; entry && !binary->refusal; entry = entry->next) {
        CUdeviceptr address = 0;
        if (entry->kind == ENTRY_MANAGED && !cuLibraryGetManaged(&address, NULL, binary->library, entry->name)) {
            entry->host = *entry->pointer = (void *)address;
            entry_index(entry);
        }
    }
    return binary->refusal;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
Binary *__cudaRegisterFatBinary(const void *wrapper) {
    Binary *binary = calloc(1, sizeof *binary);
    if (!binary)
        return NULL;
    binary->wrapper = wrapper;
    pthread_mutex_lock(&mutex);
    LIST_INSERT_HEAD(&binaries, binary, link);
    pthread_mutex_unlock(&mutex);
    return binary;
}

void __cudaRegisterFatBinaryEnd(Binary *binary) {
    (void)binary;
}

void __cudaUnregisterFatBinary(Binary *binary) {
    if (!binary)
        return;
    pthread_mutex_lock(&mutex);
    LIST_REMOVE(binary, link);
    for (Entry *entry = binary->entries, *next; entry; entry = next) {
        next = entry->next;
        entry_unindex(entry);
        free(entry);
    }
    pthread_mutex_unlock(&mutex);
    free(binary);
}

void __cudaRegisterFunction(Binary *binary, const void *stub, const void *unused, const char *name) {
    (void)unused;
    entry_add((Entry){stub, ENTRY_KERNEL, name, binary});
}

void __cudaRegisterVar(Binary *binary, const void *shadow, const void *unused, const char *name) {
    (void)unused;
    entry_add((Entry){shadow, ENTRY_VARIABLE, name, binary});
}

void __cudaRegisterManagedVar(Binary *binary, void **pointer, const void *unused, const char *name) {
    (void)unused;
    entry_add((Entry){NULL, ENTRY_MANAGED, name, binary, pointer});
}

/* The host code takes no notice of a failure, and would go on to use a null pointer. */
char __cudaInitModule(Binary *binary) {
    cudaError_t error = binary ? runtime_start_context() : cudaErrorMemoryAllocation;
    pthread_mutex_lock(&mutex);
    error = error ? error : binary_load(binary);
    pthread_mutex_unlock(&mutex);
    return runtime_keep_error(error) == cudaSuccess;
}

/* The caller asks once and ignores an error, so that is left to each launch. */
cudaError_t __cudaGetKernel(const void **handle, const void *stub) {
    return GIVE(handle, stub);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static cudaError_t entry_kernel(Entry *entry, CUkernel *kernel) {
    if (!entry || entry->kind != ENTRY_KERNEL)
        return cudaErrorInvalidDeviceFunction;
    CUDA_TRY(binary_load(entry->binary));
    if (!entry->kernel)
        CUDA_TRY(cuLibraryGetKernel(&entry->kernel, entry->binary->library, entry->name));
    return GIVE(kernel, entry->kernel);
}

cudaError_t registry_kernel(const void *stub, CUkernel *kernel) {
    pthread_mutex_lock(&mutex);
    cudaError_t error = entry_kernel(entry_find(stub), kernel);
    pthread_mutex_unlock(&mutex);
    return error;
}

cudaError_t registry_function(const void *stub, CUfunction *function) {
    CUkernel kernel = (CUkernel)stub;
    cudaError_t error = registry_kernel(stub, &kernel);
    if (error && (error != cudaErrorInvalidDeviceFunction || !stub))
        return error;
    return cuKernelGetFunction(function, kernel);
}

static const void *stub_find(CUfunction function, const char *name) {
    Binary *binary = NULL;
    LIST_FOREACH (binary, &binaries, link) {
        for (const Entry *entry = binary->entries; entry; entry = entry->next) {
            CUfunction its = NULL;
            if (entry->kernel && strcmp(entry->name, name) == 0 && !cuKernelGetFunction(&its, entry->kernel) &&
                its == function)
                return entry->host;
        }
    }
    return function;
}

const void *registry_stub(CUfunction function) {
    const char *name = NULL;
    if (cuFuncGetName(&name, function) != CUDA_SUCCESS)
        return function;
    pthread_mutex_lock(&mutex);
    const void *stub = stub_find(function, name);
    pthread_mutex_unlock(&mutex);
    return stub;
}

static cudaError_t entry_variable(const Entry *entry, CUdeviceptr *address, size_t *size) {
    if (!entry || entry->kind == ENTRY_KERNEL)
        return cudaErrorInvalidSymbol;
    CUDA_TRY(binary_load(entry->binary));
    CUresult result = (entry->kind == ENTRY_MANAGED ? cuLibraryGetManaged : cuLibraryGetGlobal)(
        address, size, entry->binary->library, entry->name);
    return result == CUDA_ERROR_NOT_FOUND ? cudaErrorInvalidSymbol : result;
}

cudaError_t registry_variable(const void *symbol, CUdeviceptr *address, size_t *size) {
    pthread_mutex_lock(&mutex);
    cudaError_t error = entry_variable(entry_find(symbol), address, size);
    pthread_mutex_unlock(&mutex);
    return error;
}

cudaError_t registry_variable_range(const void *symbol, size_t offset, size_t size, CUdeviceptr *address) {
    size_t whole = 0;
    CUDA_TRY(registry_variable(symbol, address, &whole));
    *address += offset;
    return offset <= whole && size <= whole - offset ? cudaSuccess : cudaErrorInvalidValue;
}
