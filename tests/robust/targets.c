#include "tests/robust/targets.h"

#include <string.h>

#include "tests/robust/confine.h"
#include "tools/support/text.h"

static const Target TARGETS[] = {
    {"ptx", try_ptx, TEXTURE_LINES}, {"image", try_image, TEXTURE_BYTES}, {"capture", try_capture, TEXTURE_ZSTD},
    {"npy", try_npy, TEXTURE_BYTES}, {"sheet", try_sheet, TEXTURE_LINES}, {"debug", try_debug, TEXTURE_LINES},
    {"dap", try_dap, TEXTURE_LINES},
};

const Target *target;

/* libFuzzer leaves words that start with two dashes to us. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char *name = *argc > 1 ? text_after((*argv)[1], "--target=") : NULL;
    for (size_t i = 0; name && i < COUNT_OF(TARGETS); i++)
        target = text_equals(TARGETS[i].name, name) ? &TARGETS[i] : target;
    if (!target) {
        fputs("The first word must be --target=NAME. tests/robust/fuzz gives it, and a folder to work in.\n", stderr);
        exit(STATUS_USAGE);
    }
    setenv("PTXVM_MAX_STEPS", MOST_STEPS, true);
    setenv("PTXVM_MEMORY", DEVICE_MEMORY, true);
    setenv("PTXVM_THREADS", "1", true);
    setenv("TMPDIR", ".", true);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    Task task = task_open();
    File input = {"input", task_copy(&task, (const char *)bytes, size), size};
    is_confined = true;
    target->trial(&task, &input);
    is_confined = false;
    task_close(&task);
    return 0;
}
