#include "tools/trace/page.h"

#include "tools/profile/profile.h"
#include "tools/report/json.h"
#include "tools/trace/document.h"

/* Made by tools/gen/page.py. */
extern const unsigned char page_before_data[], page_after_data[];

static void page_print(FILE *stream, const void *data) {
    fputs((const char *)page_before_data, stream);
    for (const char *at = data; *at; at++) {
        if (*at == '<')
            fputs("\\u003c", stream);
        else
            fputc(*at, stream);
    }
    fputs((const char *)page_after_data, stream);
}

bool page_write(Task *task, const char *path, const Trace *trace) {
    json_object *profile = profile_fetch(task, trace->launch->device);
    if (!profile)
        return false;
    json_object *document = document_create(task, trace);
    json_object_object_add(document, "profile",
                           json_object_get(json_object_array_get_idx(member(profile, "kernels"), 0)));
    json_object_put(profile);
    const File *source = &trace->launch->source;
    json_object_object_add(document, "ptx", json_of_text(source->bytes, source->size));
    const char *data = json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN);
    bool is_written = data ? file_write(task, path, page_print, data)
                           : task_fail(task, STATUS_REJECTED, "the trace is too large for a page; lower --rows");
    json_object_put(document);
    return is_written;
}
