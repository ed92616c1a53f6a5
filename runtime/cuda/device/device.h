/* device.h: the process's devices, which cuInit creates from the PTXVM_* variables and which are never destroyed.
 * - They have one space of addresses.
 * - As with a GPU, the child of a fork() that came after cuInit has none. */
#pragma once

#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/result.h"

enum { DRIVER_VERSION = 13000, DEVICE_LIMIT = 16 };

typedef struct Device {
    CUdevice ordinal;
    int slot; /* its place in the machine, before CUDA_VISIBLE_DEVICES chose and ordered */
    ptxvm_device *vm;
    int multiprocessors;
    size_t memory_size;
    bool is_observed; /* by the checkers or the profiler */
} Device;

/* 0 until cuInit has succeeded. */
int device_count(void);
/* The ordinal must have passed device_check. */
Device *device_at(CUdevice device);
/* Whether cuInit has succeeded. */
CUresult device_check_initialised(void);
/* That, and whether the ordinal names a device. */
CUresult device_check(CUdevice device);

/* describe.c */
CUuuid slot_uuid(int slot);
