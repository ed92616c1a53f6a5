#include "tests/debug/dialogue.h"

#include "tools/support/file.h"
#include "tools/support/text.h"

json_object *debug_answers(const char *launch, const char *commands) {
    write_text("commands", commands);
    Reply reply = shell("ptxvm debug --json %s <commands", launch);
    cr_assert_eq(reply.status, 0, "%s: %s", reply.command, reply.err);
    cr_assert_eq(text_count(reply.out, '\n'), text_count(commands, '\n'), "%s: %s", reply.command, reply.out);
    char *list = task_format(&test_task, "[%s", reply.out);
    for (char *end = list; (end = strchr(end, '\n')); end++)
        *end = end[1] ? ',' : ']';
    reply.out = list;
    return reply_find(reply, "");
}

static const char *marks_expand(const char *ptx, const char *text) {
    const char *mark = strchr(text, '@');
    if (!mark)
        return text;
    int length = (int)strspn(mark, "@abcdefghijklmnopqrstuvwxyz_");
    const char *place = strstr(ptx, task_format(&test_task, "// %.*s\n", length, mark));
    cr_assert(place, "no line is marked %.*s", length, mark);
    size_t line = 1 + text_count(ptx, '\n') - text_count(place, '\n');
    return task_format(&test_task, "%.*s%zu%s", (int)(mark - text), text, line, marks_expand(ptx, mark + length));
}

static bool answer_matches(json_object *got, json_object *want, bool may_be_longer);

static bool list_matches(json_object *got, json_object *want, bool may_be_longer) {
    size_t count = json_object_array_length(want);
    bool matches = may_be_longer ? json_object_array_length(got) >= count : json_object_array_length(got) == count;
    for (size_t i = 0; matches && i < count; i++)
        matches = answer_matches(json_object_array_get_idx(got, i), json_object_array_get_idx(want, i), false);
    return matches;
}

static bool answer_matches(json_object *got, json_object *want, bool may_be_longer) {
    if (json_object_get_type(got) != json_object_get_type(want))
        return false;
    if (json_object_is_type(want, json_type_array))
        return list_matches(got, want, may_be_longer);
    if (json_object_is_type(want, json_type_string) && *json_object_get_string(want) == '~')
        return strstr(json_object_get_string(got), json_object_get_string(want) + 1) != NULL;
    if (!json_object_is_type(want, json_type_object))
        return json_object_equal(got, want);
    json_object_object_foreach (want, key, value) {
        json_object *field = NULL;
        if (!json_object_object_get_ex(got, key, &field) || !answer_matches(field, value, text_equals(key, "values")))
            return false;
    }
    return true;
}

void expect_dialogue(const char *launch, const Turn *turns, size_t count) {
    int length = (int)strcspn(launch, " ");
    const char *path = task_format(&test_task, *launch == '/' ? "%.*s" : KERNELS_FOLDER "/%.*s.ptx", length, launch);
    File ptx;
    cr_assert(file_read(&test_task, path, &ptx), "%s", test_task.problem);
    const char *commands = "";
    for (size_t i = 0; i < count; i++)
        commands = task_format(&test_task, "%s%s\n", commands, marks_expand(ptx.bytes, turns[i].command));
    json_object *answers = debug_answers(task_format(&test_task, "'%s'%s", path, launch + length), commands);
    for (size_t i = 0; i < count; i++) {
        const char *expected = marks_expand(ptx.bytes, turns[i].expected ? turns[i].expected : "{}");
        json_object *got = json_object_array_get_idx(answers, i), *want = json_tokener_parse(expected);
        cr_assert(want, "not JSON: %s", expected);
        bool matches = answer_matches(got, want, false) &&
                       json_object_object_get_ex(got, "error", NULL) == json_object_object_get_ex(want, "error", NULL);
        json_object_put(want);
        cr_assert(matches, "%s, command %zu: %s\nexpected: %s\nanswered: %s", launch, i + 1, turns[i].command, expected,
                  json_object_to_json_string(got));
    }
}
