#include "runtime/cuda/recorder/observed.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptxvm_profile.h"
#include "runtime/cuda/memory/block.h"
#include "runtime/cuda/recorder/advice.h"
#include "runtime/cuda/recorder/plan.h"
#include "runtime/cuda/recorder/recorder.h"

void observed_take_finding(void *context, const ptxvm_finding *finding) {
    (void)context;
    char path[PATH_MAX];
    if (output_shared_path(FOUND_FILE, path))
        close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (finding->is_fault || (finding->is_in_launch && recorder_note_finding(finding->place->kernel)))
        return; /* it is explained as a fault, or by the tool that is about to replay it */
    advise_of_finding(finding);
}

/* The program has no call with which to free the rest, or they are its own memory. */
static bool block_is_owed(void *context, void *user) {
    (void)context;
    const Block *block = user;
    return block && block->use & (BLOCK_DEVICE | BLOCK_MANAGED | BLOCK_PINNED | BLOCK_POOLED) && !block->is_claimed;
}

static void profile_save(ptxvm_device *vm) {
    char name[64], path[PATH_MAX], *json = NULL;
    snprintf(name, sizeof name, PROFILE_PREFIX "%010d-%.16s", (int)getpid(), program_invocation_short_name);
    if (!output_shared_path(name, path)) {
        output_explain("a profile is shown only under 'ptxvm exec --profile'");
        return;
    }
    FILE *file = result_explain(ptxvm_device_profile(vm, &json)) == CUDA_SUCCESS ? fopen(path, "we") : NULL;
    bool is_whole = file && fputs(json, file) >= 0;
    if (!file || fclose(file) != 0 || !is_whole) {
        output_explain("the profile could not be written");
        output_note_loss();
        unlink(path);
    }
    free(json);
}

/* After a fault no call can free anything, so what is left is no leak. */
__attribute__((destructor)) static void observed_finish(void) {
    if (device_count() == 0)
        return;
    ptxvm_device_info info = *ptxvm_device_describe(device_at(0)->vm);
    for (int i = 0; info.is_checked && i < device_count(); i++) {
        LOCK_RESOURCES();
        if (!recorder_has_seen_fault() && !plan_get()->is_for_tool)
            ptxvm_device_find_leaks(device_at(i)->vm, block_is_owed, NULL);
    }
    if (info.is_profiled)
        profile_save(device_at(0)->vm);
}
