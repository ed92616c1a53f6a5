/* A libcuda.so.1 for the `driver` tests. It stands before ptxvm's own, and has the fault that $FAULT names in every
 * module that has `xor.b32`. Like most of a real driver's bugs, it goes away at optimisation level 0. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { OPTIMIZATION_LEVEL = 7, ERROR_INVALID_PTX = 218 };

typedef int Load(void **module, const void *image, unsigned count, int *options, void **values);

/* A linker drops a library that nothing refers to. */
int cuInit(unsigned flags);
__attribute__((used)) static int (*const anchor)(unsigned) = cuInit;

__attribute__((visibility("default"))) Load cuModuleLoadDataEx;

int cuModuleLoadDataEx(void **module, const void *image, unsigned count, int *options, void **values) {
    Load *load = (Load *)dlsym(RTLD_NEXT, "cuModuleLoadDataEx");
    const char *fault = getenv("FAULT");
    if (!fault || !strstr(image, "xor.b32") || (count > 0 && options[count - 1] == OPTIMIZATION_LEVEL))
        return load(module, image, count, options, values);
    if (strcmp(fault, "crash") == 0)
        raise(SIGKILL);
    char *text = strdup(image);
    if (!text)
        return ERROR_INVALID_PTX;
    for (char *at = text; (at = strstr(at, "xor.b32"));)
        *at = ' ';
    int result = load(module, text, count, options, values);
    free(text);
    return result;
}
