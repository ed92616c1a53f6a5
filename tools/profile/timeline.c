/* A program's launches, copies and waits, as the cost model places them. */
#include <inttypes.h>

#include "tools/profile/profile.h"
#include "tools/report/json.h"
#include "tools/support/terminal.h"
#include "tools/support/text.h"

enum { MOST_NAMED = 6, NS_IN_US = 1000 };
#define CRITICAL_TRACK INT32_MAX

static const char *span_name(json_object *profile, json_object *span) {
    if (!member(span, "kernel"))
        return text_of(span, "kind");
    return text_of(json_object_array_get_idx(member(profile, "kernels"), count_of(span, "kernel")), "name");
}

static uint64_t span_length(json_object *span) {
    return count_of(span, "end_ns") - count_of(span, "start_ns");
}

static void count_add(json_object *sums, const char *key, uint64_t more) {
    json_add_count(sums, key, count_of(sums, key) + more);
}

/* Takes the greatest out of the sums, and prints it. */
static void greatest_print(Task *task, FILE *out, json_object *times, json_object *counts, uint64_t whole) {
    const char *greatest = NULL;
    json_object_object_foreach (times, name, time) {
        if (!greatest || json_object_get_uint64(time) > count_of(times, greatest))
            greatest = name;
    }
    fprintf(out, "%4.0f%%  %10s  %" PRIu64 " x %s\n", 100 * (double)count_of(times, greatest) / (double)whole,
            time_text(task, count_of(times, greatest)), count_of(counts, greatest), greatest);
    json_object_object_del(times, greatest);
}

void timeline_print(Task *task, FILE *out, json_object *profile) {
    json_object *kinds = json_object_new_object(), *times = json_object_new_object(),
                *counts = json_object_new_object();
    uint64_t end = 0, streams = 0, busy = 0;
    EACH_ELEMENT (span, member(profile, "timeline")) {
        count_add(kinds, text_of(span, "kind"), 1);
        streams = count_of(span, "stream") > streams ? count_of(span, "stream") : streams;
        if (!member(span, "critical"))
            continue;
        end = count_of(span, "end_ns");
        busy += span_length(span);
        count_add(times, span_name(profile, span), span_length(span));
        count_add(counts, span_name(profile, span), 1);
    }
    terminal_print(out, STYLE_BOLD, "%s", text_of(profile, "process"));
    fprintf(
        out, ": launches %" PRIu64 ", copies %" PRIu64 ", fills %" PRIu64 ", waits %" PRIu64 ", streams %" PRIu64 "\n",
        count_of(kinds, "launch"), count_of(kinds, "copy"), count_of(kinds, "fill"), count_of(kinds, "wait"), streams);
    if (member(profile, "timeline_is_cut"))
        fputs("Those are only the first, as is the path below.\n", out);
    if (end)
        terminal_print(out, STYLE_BOLD, "\nThe critical path, estimated at %s\n", time_text(task, end));
    for (int i = 0; end && i < MOST_NAMED && json_object_object_length(times) > 0; i++)
        greatest_print(task, out, times, counts, end);
    if (end > busy)
        fprintf(out, "%4.0f%%  %10s  the host, queuing work\n", 100 * (double)(end - busy) / (double)end,
                time_text(task, end - busy));
    json_object_put(kinds);
    json_object_put(times);
    json_object_put(counts);
}

/* Returns its "args". */
static json_object *event_add(json_object *events, const char *phase, const char *name, size_t process, uint64_t track,
                              json_object *span) {
    json_object *event = json_object_new_object(), *args = json_object_new_object();
    json_add_text(event, "ph", phase);
    json_add_text(event, "name", name);
    json_add_count(event, "pid", process + 1);
    json_add_count(event, "tid", track ? track : CRITICAL_TRACK - 1);
    if (span) {
        json_add_text(event, "cat", text_of(span, "kind"));
        json_object_object_add(event, "ts", json_object_new_double((double)count_of(span, "start_ns") / NS_IN_US));
        json_object_object_add(event, "dur", json_object_new_double((double)span_length(span) / NS_IN_US));
        json_object_object_add(args, "critical", json_object_new_boolean(member(span, "critical") != NULL));
        if (member(span, "bytes"))
            json_add_count(args, "bytes", count_of(span, "bytes"));
    }
    json_object_object_add(event, "args", args);
    json_object_array_add(events, event);
    return args;
}

static void process_export(Task *task, json_object *events, json_object *profile, size_t process) {
    json_object *named = json_object_new_object();
    json_add_text(event_add(events, "M", "process_name", process, 0, NULL), "name",
                  task_format(task, "%s (estimated times)", text_of(profile, "process")));
    json_add_text(event_add(events, "M", "thread_name", process, CRITICAL_TRACK, NULL), "name", "critical path");
    EACH_ELEMENT (span, member(profile, "timeline")) {
        uint64_t stream = count_of(span, "stream");
        char track[64] = "host";
        if (stream)
            snprintf(track, sizeof track, "device %" PRIu64 ", stream %" PRIu64, count_of(span, "device"), stream);
        if (!member(named, track))
            json_add_text(event_add(events, "M", "thread_name", process, stream, NULL), "name", track);
        json_add_count(named, track, 1);
        event_add(events, "X", span_name(profile, span), process, stream, span);
        if (member(span, "critical"))
            event_add(events, "X", span_name(profile, span), process, CRITICAL_TRACK, span);
    }
    json_object_put(named);
}

json_object *timeline_export(Task *task, json_object *profiles) {
    json_object *trace = json_object_new_object(), *events = json_add_array(trace, "traceEvents");
    for (size_t i = 0; i < json_object_array_length(profiles); i++)
        process_export(task, events, json_object_array_get_idx(profiles, i), i);
    return trace;
}
