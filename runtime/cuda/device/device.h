/* device.h: the process's devices, which cuInit creates from the PTXVM_* variables and which are never destroyed. */
#pragma once

#include "runtime/cuda/abi/device.h"
#include "runtime/cuda/result.h"

enum { DRIVER_VERSION = 13000, DEVICE_LIMIT = 16 };

typedef struct Device {
    CUdevice ordinal;
    ptxvm_device *vm;
    struct Context *primary;
    unsigned primary_users;
} Device;

/* 0 until cuInit has succeeded. */
int device_count(void);
/* The ordinal must have passed device_check. */
Device *device_at(CUdevice device);
/* Whether cuInit has succeeded. */
CUresult device_check_initialised(void);
/* That, and whether the ordinal names a device. */
CUresult device_check(CUdevice device);
