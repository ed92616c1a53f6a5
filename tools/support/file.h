/* file.h: reads and writes whole files. */
#pragma once

#include <stdio.h>
#include <sys/stat.h>

#include "tools/support/task.h"

typedef struct File {
    const char *path;
    char *bytes; /* with a NUL after them */
    size_t size;
} File;

/* The path "-" is stdin. */
bool file_read(Task *task, const char *path, File *file);
/* The bytes after a UTF-8 byte-order mark, if there is one. */
char *file_text(const File *file);

typedef void FileWriter(FILE *stream, const void *content);
/* A regular file is replaced whole or not at all, and keeps its permissions; but our own stdout is added to. */
bool file_write(Task *task, const char *path, FileWriter *writer, const void *content);

bool file_is_stdout(const struct stat *status);

const char *path_make_absolute(Task *task, const char *path);
/* Ignores case. The extension includes its dot. */
bool path_has_extension(const char *path, const char *extension);
/* Where `path` leads from the folder that holds `neighbour`. */
const char *path_beside(Task *task, const char *neighbour, const char *path);
/* Fails early for a file that is to be written to a folder that does not exist. */
bool path_check_folder(Task *task, const char *path);
