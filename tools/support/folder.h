/* folder.h: folders, and the text files in them. */
#pragma once

#include <json.h>

#include "tools/support/task.h"

const char *path_join(Task *task, const char *folder, const char *name);
bool path_exists(const char *path);
/* The file is replaced whole or not at all. */
bool path_write(Task *task, const char *path, const char *text);
/* Frees the object. */
bool path_write_json(Task *task, const char *path, json_object *object);
/* An object whose "format" is `format`; the caller frees it. */
json_object *path_read_json(Task *task, const char *path, int format);
/* The member's text, copied; "" if there is none. */
const char *json_member_text(Task *task, json_object *object, const char *key);

/* Makes its parents too. It may exist already. */
bool folder_make(Task *task, const char *path);
/* The names that do not start with a dot, sorted and ending with NULL; none if there is no such folder. */
const char **folder_list(Task *task, const char *path);
void folder_remove(const char *path);
