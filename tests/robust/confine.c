#include "tests/robust/confine.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
#define STANDS_IN __attribute__((visibility("default")))
#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

_Atomic bool is_confined;

static bool refuses(bool is_unsafe) {
    if (is_confined && is_unsafe)
        errno = EACCES;
    return is_confined && is_unsafe;
}

static bool refuses_path(const char *path) {
    return refuses(*path == '/' || strstr(path, ".."));
}

STANDS_IN pid_t fork(void) {
    return refuses(true) ? -1 : REAL(fork)();
}

STANDS_IN int execvp(const char *program, char *const *words) {
    return refuses(true) ? -1 : REAL(execvp)(program, words);
}

STANDS_IN void *dlopen(const char *path, int flags) {
    return REAL(dlopen)(refuses(true) ? "./no such library" : path, flags);
}

STANDS_IN int chdir(const char *path) {
    return refuses(strcmp(path, ".") != 0) ? -1 : REAL(chdir)(path);
}

STANDS_IN FILE *fopen64(const char *path, const char *mode) {
    return refuses_path(path) ? NULL : REAL(fopen64)(path, mode);
}

STANDS_IN int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return refuses_path(path) ? -1 : REAL(open64)(path, flags, mode);
}

STANDS_IN int mkdir(const char *path, mode_t mode) {
    return refuses_path(path) ? -1 : REAL(mkdir)(path, mode);
}

STANDS_IN int rename(const char *from, const char *to) {
    return refuses_path(from) || refuses_path(to) ? -1 : REAL(rename)(from, to);
}

STANDS_IN int unlink(const char *path) {
    return refuses_path(path) ? -1 : REAL(unlink)(path);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
