/* ptxvm_memory.h: memory that the host shares, several devices, and the list of allocations.
 *
 * Devices that were made beside each other have one space of addresses. The host reaches all of it through any of
 * them, with the calls of ptxvm.h and with a stream's copies. A kernel reaches host and managed memory, its own
 * device's, and that of the peers that it was given access to.
 */
#ifndef PTXVM_MEMORY_H
#define PTXVM_MEMORY_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { PTXVM_MAX_DEVICES = 64, PTXVM_ALLOCATION_NAME_SIZE = 64 };

/* Like ptxvm_device_create, which it is where `sibling` is NULL. The device gets the lowest number that is free. */
PTXVM_API ptxvm_error *ptxvm_device_create_beside(const ptxvm_options *options, ptxvm_device *sibling,
                                                  ptxvm_device **device);
/* Whether the kernels of `device` reach the memory of `peer`. At first they do not. */
PTXVM_API ptxvm_error *ptxvm_device_set_peer_access(ptxvm_device *device, ptxvm_device *peer, bool reaches);

typedef enum ptxvm_memory_kind { PTXVM_MEMORY_DEVICE, PTXVM_MEMORY_HOST, PTXVM_MEMORY_MANAGED } ptxvm_memory_kind;

typedef enum ptxvm_memory_origin {
    PTXVM_ORIGIN_CALLER, /* ptxvm_memory_free takes only these */
    PTXVM_ORIGIN_MODULE, /* a variable, or something else that the library frees */
    PTXVM_ORIGIN_HEAP    /* a kernel's malloc() */
} ptxvm_memory_origin;

typedef struct ptxvm_allocation {
    size_t size; /* sizeof(ptxvm_allocation) */
    ptxvm_address address;
    uint64_t byte_count;
    ptxvm_memory_kind kind;
    ptxvm_memory_origin origin;
    void *host;        /* where the bytes are, if they are borrowed, or host or managed memory; else NULL */
    void *user;        /* for the caller */
    uint32_t device;   /* its owner's number, which is ignored in a request */
    bool is_read_only; /* for kernels and copies */
    char name[PTXVM_ALLOCATION_NAME_SIZE];
} ptxvm_allocation;

/* Adds the allocation that is described, and completes the description.
 * - With `host` it borrows those bytes, which must stay until it is freed and no work that uses it is under way.
 * - With `address` it takes that number, which need mean nothing to the host. No live allocation may overlap it, and
 *   addresses that the library chooses later lie above it.
 * - With no `address`, host, managed and borrowed memory has the host's address as its number.
 * Only device memory that is not borrowed counts towards the device's size. One copy may run through several borrowed
 * allocations of device memory, if they are adjacent for the host too. */
PTXVM_API ptxvm_error *ptxvm_memory_create(ptxvm_device *device, ptxvm_allocation *allocation);

/* These fill in an allocation whose `size` is set, of any device beside this one. The first gives that which holds the
 * address. The second goes on to the next above it, so `address + byte_count` (at least 1) walks the list. */
PTXVM_API bool ptxvm_memory_find(ptxvm_device *device, ptxvm_address address, ptxvm_allocation *allocation);
PTXVM_API bool ptxvm_memory_next(ptxvm_device *device, ptxvm_address address, ptxvm_allocation *allocation);

typedef enum ptxvm_permit { PTXVM_ACCESS_NONE, PTXVM_ACCESS_READ, PTXVM_ACCESS_READ_WRITE } ptxvm_permit;

/* The error, which says what lies there, that a copy from (READ) or to (READ_WRITE) these bytes would give. */
PTXVM_API ptxvm_error *ptxvm_memory_check(ptxvm_device *device, ptxvm_address address, uint64_t byte_count,
                                          ptxvm_permit access);
/* What the device's kernels may do with the allocation that starts at `address`, whatever its kind and its owner. */
PTXVM_API ptxvm_error *ptxvm_memory_set_access(ptxvm_device *device, ptxvm_address address, ptxvm_permit access);
/* What they may do with the byte at `address`. */
PTXVM_API ptxvm_permit ptxvm_memory_access(ptxvm_device *device, ptxvm_address address);

#ifdef __cplusplus
}
#endif
#endif
