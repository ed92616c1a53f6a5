#include "tools/profile/program.h"

#include <stdlib.h>

#include "tools/launch/environment.h"
#include "tools/profile/profile.h"
#include "tools/report/json.h"
#include "tools/support/folder.h"
#include "tools/support/text.h"

enum { MOST_KERNELS_SHOWN = 5 };

const OptionGroup program_profile_options = {
    "Profile",
    (const Option[]){
        {"profile", NULL, "show the critical path, and what the costliest kernels waste"},
        {"profile-json", "FILE", "write every count there"},
        {"timeline", "FILE", "write launches, copies and waits by stream, for ui.perfetto.dev"},
        {0},
    },
};

static bool summary_is_wanted(const CommandLine *line) {
    const char *inherited = getenv("PTXVM_PROFILE");
    bool wants_files = command_line_get(line, "profile-json") || command_line_get(line, "timeline");
    return command_line_get(line, "profile") || (!wants_files && inherited && text_equals(inherited, "1"));
}

bool program_profile_is_wanted(const CommandLine *line) {
    return summary_is_wanted(line) || command_line_get(line, "profile-json") || command_line_get(line, "timeline");
}

bool program_profile_begin(Task *task, const CommandLine *line) {
    const char *json = command_line_get(line, "profile-json"), *timeline = command_line_get(line, "timeline");
    return !program_profile_is_wanted(line) ||
           ((!json || path_check_folder(task, json)) && (!timeline || path_check_folder(task, timeline)) &&
            environment_set(task, "PTXVM_PROFILE", "1"));
}

static json_object *profiles_gather(Task *task, const char *shared) {
    json_object *profiles = json_object_new_array();
    for (const char **name = folder_list(task, shared); *name; name++) {
        const char *rest = text_after(*name, PROFILE_PREFIX);
        json_object *profile = rest ? json_object_from_file(path_join(task, shared, *name)) : NULL;
        if (!profile)
            continue;
        json_add_text(profile, "process", rest + strspn(rest, DIGITS) + 1);
        profile_advise(task, profile);
        json_object_array_add(profiles, profile);
    }
    return profiles;
}

static int by_falling_time(const void *a, const void *b) {
    uint64_t first = count_of(*(json_object *const *)a, "estimated_ns"),
             second = count_of(*(json_object *const *)b, "estimated_ns");
    return (first < second) - (first > second);
}

static void process_print(Task *task, json_object *profile) {
    json_object *list = member(profile, "kernels");
    size_t count = json_object_array_length(list);
    json_object **kernels = task_alloc(task, count + 1, sizeof *kernels);
    for (size_t i = 0; i < count; i++)
        kernels[i] = json_object_array_get_idx(list, i);
    qsort(kernels, count, sizeof *kernels, by_falling_time);
    Sources sources = sources_create(task, "");
    fputs("\nptxvm: profile of ", stderr);
    timeline_print(task, stderr, profile);
    for (size_t i = 0; i < count && i < MOST_KERNELS_SHOWN; i++) {
        fputc('\n', stderr);
        kernel_print_summary(task, stderr, kernels[i], &sources);
    }
    if (count > MOST_KERNELS_SHOWN)
        fprintf(stderr, "\n--profile-json has %zu more kernel%s.\n", count - MOST_KERNELS_SHOWN,
                plural(count - MOST_KERNELS_SHOWN));
    if (count)
        fputs("\n'ptxvm profile -k KERNEL -- PROGRAM' lists a launch line by line.\n", stderr);
}

bool program_profile_finish(Task *task, const CommandLine *line, const char *shared) {
    if (!program_profile_is_wanted(line))
        return true;
    const char *json = command_line_get(line, "profile-json"), *timeline = command_line_get(line, "timeline");
    json_object *report = json_object_new_object(), *profiles = profiles_gather(task, shared);
    json_object_object_add(report, "processes", profiles);
    if (json_object_array_length(profiles) == 0)
        fputs("ptxvm: there is no profile: no process used CUDA and then ended through exit()\n", stderr);
    EACH_ELEMENT (profile, profiles) {
        if (summary_is_wanted(line))
            process_print(task, profile);
    }
    bool is_written = (!timeline || path_write_json(task, timeline, timeline_export(task, profiles))) &&
                      (!json || path_write_json(task, json, json_object_get(report)));
    json_object_put(report);
    return is_written;
}
