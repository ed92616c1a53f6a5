/* device.h: the process's one device, which cuInit creates from the PTXVM_* variables and which is never destroyed. */
#pragma once

#include "runtime/cuda/result.h"

/* NULL until cuInit has succeeded. */
ptxvm_device *device_get(void);
/* Whether cuInit has succeeded. */
CUresult device_check_initialised(void);
/* That, and whether the ordinal names a device. */
CUresult device_check(CUdevice device);
