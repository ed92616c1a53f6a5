#include "tools/launch/environment.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/launch/device.h"
#include "tools/support/child.h"
#include "tools/support/file.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"
#include "tools/values/value.h"

bool environment_set(Task *task, const char *variable, const char *value) {
    return (value ? setenv(variable, value, true) : unsetenv(variable)) == 0 ||
           task_fail(task, STATUS_REJECTED, "out of memory");
}

const char *environment_share_folder(Task *task) {
    const char *folder = scratch_create(task);
    if (!folder)
        return NULL;
    if (path_write(task, path_join(task, folder, WHOLE_FILE), "") && environment_set(task, "PTXVM_EXEC_FOLDER", folder))
        return folder;
    folder_remove(folder);
    return NULL;
}

/* The folders are relative to this executable, so that a build or an installed tree can move. */
static const char *drop_ins_find(Task *task) {
    static const char *const folders[] = {DROP_INS_WHEN_BUILT, DROP_INS_WHEN_INSTALLED};
    const char *self = task_take(task, realpath("/proc/self/exe", NULL));
    if (!self) {
        task_record(task, STATUS_REJECTED, "cannot find this executable through /proc/self/exe: %s", strerror(errno));
        return NULL;
    }
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = task_take(task, realpath(path_beside(task, self, folders[i]), NULL));
        if (folder && access(task_format(task, "%s/libcuda.so.1", folder), R_OK) == 0)
            return folder;
    }
    task_record(task, STATUS_REJECTED, "ptxvm's libcuda.so.1 is missing from %s",
                path_beside(task, self, DROP_INS_WHEN_INSTALLED));
    return NULL;
}

/* Puts an item first in a variable that is a list, unless it is there already. */
static bool list_lead(Task *task, const char *name, const char *item) {
    const char *others = getenv(name);
    if (!others || !*others)
        return environment_set(task, name, item);
    bool is_first = strcspn(others, ":") == strlen(item) && strncmp(others, item, strlen(item)) == 0;
    return is_first || environment_set(task, name, task_format(task, "%s:%s", item, others));
}

static bool drop_ins_export(Task *task) {
    const char *folder = drop_ins_find(task);
    if (!folder)
        return false;
    if (strpbrk(folder, ":;"))
        return task_fail(task, STATUS_REJECTED, "the loader cannot search %s, as its name has a ':' or ';'", folder);
    return list_lead(task, "LD_LIBRARY_PATH", folder) &&
           list_lead(task, "LD_AUDIT", task_format(task, "%s/libredirect.so", folder));
}

/* A cubin that the program has nvcc make keeps its PTX, and NVRTC does not ask for the driver's private cache. */
static bool compilers_export(Task *task) {
    static const char flag[] = "-Xptxas=-lineinfo";
    const char *others = getenv("NVCC_APPEND_FLAGS");
    return environment_set(task, "CUDA_CACHE_DISABLE", "1") &&
           ((others && strstr(others, flag)) ||
            environment_set(task, "NVCC_APPEND_FLAGS", others ? task_format(task, "%s %s", others, flag) : flag));
}

bool environment_export(Task *task, const CommandLine *line) {
    return device_export_options(task, line) && drop_ins_export(task) && compilers_export(task);
}

/* As the drop-in reads it: always two decimal numbers. */
static const char *range_read(Task *task, const char *text, bool takes_range) {
    const char *dots = takes_range ? strstr(text, "..") : NULL, *end = dots ? dots + strlen("..") : text;
    uint64_t first = 0, last = UINT64_MAX;
    if (count_parse(task, dots ? task_copy(task, text, (size_t)(dots - text)) : text, UINT64_MAX, &first) &&
        (!*end || count_parse(task, end, UINT64_MAX, &last)) && first <= last)
        return task_format(task, "%" PRIu64 "..%" PRIu64, first, last);
    task_record(task, STATUS_USAGE, "--launch takes a launch's number, from 0%s, not '%s'",
                takes_range ? ", or a range such as 2..5" : "", text);
    return NULL;
}

bool environment_export_capture(Task *task, const CommandLine *line, const char *folder, bool takes_range) {
    const char *launch = command_line_get(line, "launch");
    const char *range = launch ? range_read(task, launch, takes_range) : NULL;
    return (!launch || range) && environment_set(task, "PTXVM_CAPTURE", path_make_absolute(task, folder)) &&
           environment_set(task, "PTXVM_CAPTURE_KERNEL", command_line_get(line, "kernel")) &&
           environment_set(task, "PTXVM_CAPTURE_LAUNCH", range) &&
           environment_set(task, "PTXVM_CAPTURE_FAILING", command_line_get(line, "failing"));
}
