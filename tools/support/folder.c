#include "tools/support/folder.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/support/file.h"

const char *path_join(Task *task, const char *folder, const char *name) {
    return task_format(task, "%s/%s", folder, name);
}

bool path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

static void text_write(FILE *stream, const void *text) {
    fputs(text, stream);
}

bool path_write(Task *task, const char *path, const char *text) {
    return file_write(task, path, text_write, text);
}

bool path_write_json(Task *task, const char *path, json_object *object) {
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    const char *text = task_format(task, "%s\n", json_object_to_json_string_ext(object, style));
    json_object_put(object);
    return path_write(task, path, text);
}

json_object *path_read_json(Task *task, const char *path, int format) {
    File file;
    if (!file_read(task, path, &file))
        return NULL;
    json_object *object = json_tokener_parse(file_text(&file)), *found = json_object_object_get(object, "format");
    if (json_object_get_int(found) == format)
        return object;
    if (found)
        task_record(task, STATUS_REJECTED, "%s has format %s, and this ptxvm reads format %d", path,
                    json_object_to_json_string(found), format);
    else
        task_record(task, STATUS_REJECTED, "%s is not a JSON object with a \"format\"", path);
    json_object_put(object);
    return NULL;
}

const char *json_member_text(Task *task, json_object *object, const char *key) {
    const char *text = json_object_get_string(json_object_object_get(object, key));
    return text ? task_copy(task, text, strlen(text)) : "";
}

bool folder_make(Task *task, const char *path) {
    enum { EVERYONE = 0777 };
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(task_copy(task, path, slash - path), EVERYONE);
    struct stat status;
    if (mkdir(path, EVERYONE) == 0 || (errno == EEXIST && stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return true;
    return task_fail(task, STATUS_REJECTED, "cannot make the folder %s: %s", path, strerror(errno));
}

static int entry_is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

const char **folder_list(Task *task, const char *path) {
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, entry_is_visible, alphasort);
    const char **names = task_alloc(task, count > 0 ? (size_t)count + 1 : 1, sizeof *names);
    for (int i = 0; i < count; i++) {
        names[i] = task_format(task, "%s", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return names;
}

static int entry_remove(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    enum { OPEN_FOLDERS = 8 };
    nftw(path, entry_remove, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
