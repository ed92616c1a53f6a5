#include "runtime/cuda/keep_ptx.h"

#include <stdatomic.h>
#include <string.h>

enum { MOST_OPTIONS = 1024 };

/* nvrtcCompileProgram and nvJitLinkCreate. */
typedef int Compile(void *subject, unsigned count, const char *const *options);

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool library_is_compiler(const char *path) {
    return starts_with(basename(path), "libnvrtc") || starts_with(basename(path), "libnvJitLink");
}

static bool would_lose_ptx(unsigned count, const char *const *options) {
    static const char *const keeping[] = {"-lineinfo", "--generate-line-info", "-G", "-g", "--device-debug"};
    bool makes_machine_code = false;
    for (unsigned i = 0; i < count && options[i]; i++) {
        for (size_t k = 0; k < sizeof keeping / sizeof *keeping; k++)
            if (strcmp(options[i], keeping[k]) == 0)
                return false;
        makes_machine_code |= strstr(options[i], "sm_") != NULL;
    }
    return makes_machine_code;
}

static int compile_keeping(Compile *compile, void *subject, unsigned count, const char *const *options) {
    if (!options || count >= MOST_OPTIONS || !would_lose_ptx(count, options))
        return compile(subject, count, options);
    const char *longer[MOST_OPTIONS];
    memcpy((void *)longer, (const void *)options, count * sizeof *options);
    longer[count] = "-lineinfo";
    return compile(subject, count + 1, longer);
}

/* A process may hold several releases of each library, and each function needs a wrapper of its own. */
#define EACH_SLOT(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15)
#define DECLARE(slot) static Compile wrapper_##slot;
#define LIST(slot) wrapper_##slot,
#define DEFINE(slot)                                                                       \
    static int wrapper_##slot(void *subject, unsigned count, const char *const *options) { \
        return compile_keeping((Compile *)wrapped[slot], subject, count, options);         \
    }

EACH_SLOT(DECLARE)
static Compile *const wrappers[] = {EACH_SLOT(LIST)};
static _Atomic uintptr_t wrapped[sizeof wrappers / sizeof *wrappers];
EACH_SLOT(DEFINE)

uintptr_t compiler_bind(const char *symbol, uintptr_t address) {
    if (strcmp(symbol, "nvrtcCompileProgram") != 0 && !strstr(symbol, "nvJitLinkCreate"))
        return address;
    for (size_t slot = 0; slot < sizeof wrappers / sizeof *wrappers; slot++) {
        uintptr_t held = 0;
        if (atomic_compare_exchange_strong(&wrapped[slot], &held, address) || held == address)
            return (uintptr_t)wrappers[slot];
    }
    return address;
}
