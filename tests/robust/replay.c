/* Where there is no libFuzzer, gives a target each of the files that are named, once. */
#include "tests/robust/targets.h"

int main(int argc, char **argv) {
    LLVMFuzzerInitialize(&argc, &argv);
    Task task = task_open();
    for (int i = 2; i < argc; i++) {
        File file;
        fprintf(stderr, "Running: %s\n", argv[i]);
        REQUIRE(file_read(&task, argv[i], &file));
        LLVMFuzzerTestOneInput((const uint8_t *)file.bytes, file.size);
    }
    task_close(&task);
    return 0;
}
