/* ptxvm_profile.h: what each instruction has done, and when each launch and copy would run on a GPU.
 *
 * The option "profile" (0, 1) turns the counting on. It implies a seed, 0 by default. Devices that were made beside one
 * another have one profile. A session's steps count once, but all over again after an input that changes their course.
 */
#ifndef PTXVM_PROFILE_H
#define PTXVM_PROFILE_H

#include "ptxvm.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All that has run so far, as one JSON object with "kernels" and "timeline". The caller frees it with free(). */
PTXVM_API ptxvm_error *ptxvm_device_profile(ptxvm_device *device, char **json);

#ifdef __cplusplus
}
#endif
#endif
