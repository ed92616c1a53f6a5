/* profile.h: presents the library's profile, which is JSON. docs/profile.md gives its fields. */
#pragma once

#include <json.h>
#include <stdio.h>

#include "tools/support/sources.h"

#define EACH_ELEMENT(element, array)                                           \
    for (json_object *element = NULL, **once_ = &element; once_; once_ = NULL) \
        for (size_t at_ = 0;                                                   \
             at_ < json_object_array_length(array) && (element = json_object_array_get_idx(array, at_), true); at_++)

static inline json_object *member(const json_object *object, const char *key) {
    return json_object_object_get(object, key);
}

static inline uint64_t count_of(const json_object *object, const char *key) {
    return json_object_get_uint64(member(object, key));
}

static inline const char *text_of(const json_object *object, const char *key) {
    const char *text = json_object_get_string(member(object, key));
    return text ? text : "";
}

/* One count for each of another; 0 if there are none of that. */
static inline double ratio_of(const json_object *object, const char *key, const char *unit) {
    return count_of(object, unit) ? (double)count_of(object, key) / (double)count_of(object, unit) : 0;
}

static inline double estimate_of(const json_object *line, const char *key) {
    return json_object_get_double(member(member(line, "estimate"), key));
}

/* A part of a line's estimate, as a share of its kernel's. */
static inline double share_of(const json_object *kernel, const json_object *line, const char *key) {
    double whole = estimate_of(member(kernel, "total"), "cycles");
    return whole > 0 ? estimate_of(line, key) / whole : 0;
}

/* fetch.c and advice.c: these give each kernel its "advice". The caller frees the profile. */
json_object *profile_fetch(Task *task, ptxvm_device *device);
void profile_advise(Task *task, json_object *profile);

/* listing.c */
void kernel_print_summary(Task *task, FILE *out, json_object *kernel, Sources *sources);
void kernel_print_listing(Task *task, FILE *out, json_object *kernel, Sources *sources);
const char *time_text(Task *task, uint64_t nanoseconds);

/* timeline.c: for a list of profiles, each with a "process". The second is in Chrome's trace event format. */
void timeline_print(Task *task, FILE *out, json_object *profile);
json_object *timeline_export(Task *task, json_object *profiles);
