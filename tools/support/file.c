#include "tools/support/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/support/text.h"

/* A pipe or a device has no size to check beforehand, and may never end. */
#define STREAM_LIMIT ((size_t)1 << 30)

static bool stream_read(Task *task, FILE *stream, File *file) {
    struct stat status;
    bool has_size = fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
    for (size_t capacity = has_size ? (size_t)status.st_size + 1 : BUFSIZ;; capacity *= 2) {
        char *bytes = task_try_alloc(task, capacity, 1);
        if (!bytes)
            return false;
        if (file->bytes)
            memcpy(bytes, file->bytes, file->size);
        file->bytes = bytes;
        file->size += fread(bytes + file->size, 1, capacity - file->size, stream);
        if (ferror(stream))
            return task_fail(task, STATUS_REJECTED, "%s", strerror(errno));
        if (file->size < capacity)
            return true;
        if (capacity >= STREAM_LIMIT)
            return task_fail(task, STATUS_REJECTED, "it has not ended after %zu bytes", capacity);
    }
}

bool file_read(Task *task, const char *path, File *file) {
    bool is_stdin = text_equals(path, "-");
    *file = (File){.path = is_stdin ? "<stdin>" : path};
    FILE *stream = is_stdin ? stdin : fopen(path, "rbe");
    if (!stream)
        return task_fail(task, STATUS_REJECTED, "cannot read %s: %s", path, strerror(errno));
    bool is_read = stream_read(task, stream, file);
    if (!is_stdin)
        fclose(stream);
    return is_read || task_blame(task, "cannot read %s", file->path);
}

char *file_text(const File *file) {
    static const char mark[] = "\xef\xbb\xbf";
    return file->bytes + (text_after(file->bytes, mark) ? strlen(mark) : 0);
}

static bool path_fill(const char *path, const char *mode, FileWriter *writer, const void *content) {
    FILE *stream = fopen(path, mode);
    if (!stream)
        return false;
    writer(stream, content);
    bool is_whole = !ferror(stream);
    return fclose(stream) == 0 && is_whole;
}

static bool path_replace(Task *task, const char *path, FileWriter *writer, const void *content) {
    const char *resolved = task_take(task, realpath(path, NULL)); /* so that a symbolic link stays one */
    const char *target = resolved ? resolved : path;
    const char *draft = task_format(task, "%s.%d.part", target, (int)getpid());
    if (path_fill(draft, "wbxe", writer, content) && rename(draft, target) == 0)
        return true;
    int cause = errno;
    unlink(draft);
    errno = cause;
    return false;
}

bool file_write(Task *task, const char *path, FileWriter *writer, const void *content) {
    struct stat status;
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_special ? path_fill(path, "wbe", writer, content) : path_replace(task, path, writer, content))
        return true;
    return task_fail(task, STATUS_REJECTED, "cannot write %s: %s", path, strerror(errno));
}

bool path_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

const char *path_beside(Task *task, const char *neighbour, const char *path) {
    const char *slash = strrchr(neighbour, '/');
    if (!slash || path[0] == '/')
        return path;
    return task_format(task, "%.*s/%s", (int)(slash - neighbour), neighbour, path);
}

bool path_check_folder(Task *task, const char *path) {
    return access(path_beside(task, path, "."), F_OK) == 0 ||
           task_fail(task, STATUS_REJECTED, "cannot write %s: %s", path, strerror(errno));
}
