/* Reads a device's profile. */
#include "ptxvm_profile.h"
#include "tools/profile/profile.h"

json_object *profile_fetch(Task *task, ptxvm_device *device) {
    char *text = NULL;
    if (!task_check(task, ptxvm_device_profile(device, &text)))
        return NULL;
    json_object *profile = json_tokener_parse(task_take(task, text));
    if (profile)
        profile_advise(task, profile);
    else
        task_record(task, STATUS_REJECTED, "out of memory");
    return profile;
}
