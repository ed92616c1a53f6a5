/* redirect.c: a library for LD_AUDIT, which has the loader take the drop-ins beside it wherever it is told to look for
 * CUDA. LD_LIBRARY_PATH alone loses to a program's RPATH, and to a dlopen of a whole path. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/cuda/keep_ptx.h"

#define AUDIT_API __attribute__((visibility("default")))

/* What the loader has to spare for libraries' static thread-local storage when it is audited, less a margin. */
enum { SPARE_TLS_BYTES = 1024 };

static const struct {
    const char *stem, *drop_in;
} redirections[] = {
    {"libcuda.so", "libcuda.so.1"},
    {"libcudart.so.12", "libcudart.so.12"},
    {"libcudart.so.13", "libcudart.so.13"},
};

static char **arguments; /* NULL once the program has started */
static Dl_info self;

__attribute__((constructor)) static void arguments_keep(int count, char **words) {
    arguments = count > 0 ? words : NULL;
}

AUDIT_API unsigned la_version(unsigned version) {
    return dladdr(redirections, &self) && strchr(self.dli_fname, '/') ? version : 0;
}

static const char *drop_in_for(const char *path) {
    const char *name = basename(path);
    char resolved[PATH_MAX];
    if (strcmp(name, "libcudart.so") == 0 && name != path && realpath(path, resolved)) /* a link to some version */
        name = basename(resolved);
    for (size_t i = 0; i < sizeof redirections / sizeof *redirections; i++)
        if (strncmp(name, redirections[i].stem, strlen(redirections[i].stem)) == 0)
            return redirections[i].drop_in;
    return NULL;
}

/* The loader holds its lock, and has done with one answer before it asks again. */
AUDIT_API char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    static char path[PATH_MAX];
    (void)cookie;
    const char *drop_in = flag == LA_SER_ORIG ? drop_in_for(name) : NULL;
    if (!drop_in)
        return (char *)name;
    snprintf(path, sizeof path, "%.*s%s", (int)(basename(self.dli_fname) - self.dli_fname), self.dli_fname, drop_in);
    return path;
}

static size_t static_tls_size(const struct link_map *library) {
    bool is_static = false;
    for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        is_static |= entry->d_tag == DT_FLAGS && entry->d_un.d_val & DF_STATIC_TLS;
    Dl_info place;
    if (!is_static || !dladdr(library->l_ld, &place))
        return 0;
    const ElfW(Ehdr) *header = place.dli_fbase;
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_TLS)
            return segments[i].p_memsz;
    return 0;
}

/* An audited loader sizes that storage before it has seen the libraries, and so cannot start a program that has
 * ThreadSanitizer or jemalloc. Nothing of such a program has run yet, so it starts again with no audit. */
AUDIT_API unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie) {
    static size_t tls_size;
    static char program[PATH_MAX];
    (void)lmid, (void)cookie;
    if (arguments && *map->l_name && (tls_size += static_tls_size(map)) > SPARE_TLS_BYTES &&
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 && unsetenv("LD_AUDIT") == 0)
        execv(program, arguments);
    return LA_FLG_BINDFROM | (library_is_compiler(map->l_name) ? LA_FLG_BINDTO : 0);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved ones */
AUDIT_API uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *user, uintptr_t *owner, unsigned *flags,
                                 const char *name) {
    (void)index, (void)user, (void)owner, (void)flags;
    return compiler_bind(name, symbol->st_value);
}

AUDIT_API void la_activity(uintptr_t *cookie, unsigned flag) {
    (void)cookie;
    if (flag == LA_ACT_CONSISTENT)
        arguments = NULL;
}
