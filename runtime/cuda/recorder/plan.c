#include "runtime/cuda/recorder/plan.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ptxvm_names.h"
#include "runtime/cuda/output.h"
#include "runtime/cuda/result.h"

static Plan plan;
static int tally = -1; /* a file with a byte for each launch so far */

static const char *setting_read(const char *variable) {
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

static bool range_read(const char *text) {
    char *end = NULL;
    plan.first = plan.last = strtoull(text, &end, 10);
    if (strncmp(end, "..", 2) == 0 && isdigit((unsigned char)end[2]))
        plan.last = strtoull(end + 2, &end, 10);
    return isdigit((unsigned char)*text) && !*end;
}

static void plan_read(void) {
    const char *folder = setting_read("PTXVM_CAPTURE"), *kernel = setting_read("PTXVM_CAPTURE_KERNEL");
    const char *range = setting_read("PTXVM_CAPTURE_LAUNCH"), *failing = setting_read("PTXVM_CAPTURE_FAILING");
    if (!folder)
        return;
    plan = (Plan){.kernel = kernel ? strdup(kernel) : NULL,
                  .last = UINT64_MAX,
                  .has_range = range != NULL,
                  .wants_failing = failing && strcmp(failing, "0") != 0,
                  .is_for_tool = setting_read("PTXVM_CAPTURE_FOR_TOOL") != NULL};
    if (range && !range_read(range))
        output_explain("PTXVM_CAPTURE_LAUNCH must be N or N..M, not '%s', so nothing is captured", range);
    else if (!(plan.folder = realpath(folder, NULL)))
        output_explain("cannot capture into %s: %m", folder);
    char path[PATH_MAX];
    if (output_shared_path(LAUNCHES_FILE, path))
        tally = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

const Plan *plan_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, plan_read);
    return &plan;
}

bool plan_number(const ptxvm_function *kernel, uint64_t *number) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t next;
    if (plan.kernel && !ptxvm_name_matches(kernel->name, plan.kernel))
        return false;
    pthread_mutex_lock(&mutex);
    off_t count = tally >= 0 && write(tally, "", 1) == 1 ? lseek(tally, 0, SEEK_CUR) : 0;
    *number = count > 0 ? (uint64_t)count - 1 : next;
    next = *number + 1;
    pthread_mutex_unlock(&mutex);
    return *number >= plan.first && *number <= plan.last;
}

bool plan_keeps(uint64_t number, Fate fate) {
    return fate != FATE_DONE || (plan.is_for_tool ? number == plan.first : !plan.wants_failing);
}

char *plan_save(const ptxvm_capture *capture, uint64_t number, Fate fate) {
    static const char *const marks[] = {[FATE_DONE] = "", [FATE_FAILED] = ".failed", [FATE_UNFINISHED] = ".unfinished"};
    char *name = ptxvm_name_spell(ptxvm_capture_describe(capture)->kernel, PTXVM_NAME_IDENTIFIER), *path = NULL;
    for (char *at = name; at && *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '_';
    char again[sizeof "-4294967295"] = "";
    for (unsigned count = 2; name; snprintf(again, sizeof again, "-%u", count++)) {
        if (asprintf(&path, "%s/%06" PRIu64 "-%.64s%s%s.ptxcap", plan.folder, number, name, again, marks[fate]) < 0)
            path = NULL;
        if (!path || access(path, F_OK) != 0)
            break;
        free(path);
    }
    free(name);
    if (!path)
        output_explain("the host has no memory to capture launch %" PRIu64, number);
    else if (result_explain(ptxvm_capture_save(capture, path)) == CUDA_SUCCESS)
        return path;
    output_note_loss();
    free(path);
    return NULL;
}
