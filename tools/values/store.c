#include "tools/values/store.h"

#include "tools/values/npy.h"
#include "tools/values/sheet.h"

/* The separator that a text file of that name is written with; 0 if it is not text. */
static char path_separator(const char *path) {
    if (path_has_extension(path, ".csv"))
        return ',';
    return path_has_extension(path, ".tsv") || path_has_extension(path, ".txt") ? '\t' : '\0';
}

bool store_knows_type(const char *path) {
    return path_has_extension(path, ".npy");
}

static bool raw_read(Task *task, const File *file, const ValueType *type, Array *array) {
    if (file->size % type->size != 0)
        return task_fail(task, STATUS_REJECTED, "%s has %zu bytes, which is not a whole number of %s elements",
                         file->path, file->size, type->name);
    size_t count = file->size / type->size;
    *array = (Array){type, count, (unsigned char *)file->bytes, {1, {count}}};
    return true;
}

bool store_load(Task *task, const char *path, const ValueType *type, Array *array) {
    if (path_has_extension(path, ".npz") || path_has_extension(path, ".xlsx"))
        return task_fail(task, STATUS_REJECTED, "%s is an archive; save the one array as .npy or .csv", path);
    File file;
    if (!file_read(task, path, &file))
        return false;
    if (store_knows_type(path) || (!type && npy_is_recognised(&file)))
        return npy_read(task, &file, array) &&
               (!type || array_convert(task, array, type) || task_blame(task, "%s", path));
    if (!type)
        return task_fail(task, STATUS_USAGE, "only a .npy file knows its type; give one, as in f32@%s", path);
    return path_separator(path) ? sheet_read(task, &file, type, array) : raw_read(task, &file, type, array);
}

typedef struct Saving {
    const char *path;
    const Array *array;
} Saving;

static void saving_write(FILE *stream, const void *content) {
    const Saving *saving = content;
    if (store_knows_type(saving->path))
        npy_write(stream, saving->array);
    else if (path_separator(saving->path))
        sheet_write(stream, saving->array, path_separator(saving->path));
    else
        fwrite(saving->array->bytes, 1, array_size(saving->array), stream);
}

bool store_save(Task *task, const char *path, const Array *array) {
    return file_write(task, path, saving_write, &(Saving){path, array});
}
