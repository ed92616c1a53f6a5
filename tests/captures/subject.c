#include "tests/captures/subject.h"

Subject subject_open(void) {
    Subject subject;
    File ptx;
    cr_assert(file_read(&test_task, KERNELS_PATH, &ptx));
    MUST(ptxvm_device_create(NULL, &subject.device));
    /* The first is there so that the second's addresses are not those of a fresh device. */
    MUST(ptxvm_module_load(subject.device, "other.ptx", ptx.bytes, ptx.size, &subject.module));
    MUST(ptxvm_module_load(subject.device, "kernels.ptx", ptx.bytes, ptx.size, &subject.module));
    return subject;
}

ptxvm_address subject_alloc(Subject subject, const void *bytes, size_t size) {
    ptxvm_address address = 0;
    MUST(ptxvm_memory_alloc(subject.device, size, NULL, &address));
    MUST(ptxvm_memory_write(subject.device, address, bytes, size));
    return address;
}

File subject_capture(Subject subject, const char *kernel, const void *packed_arguments, const char *path) {
    ptxvm_launch launch = {sizeof launch,
                           ptxvm_module_find_function(subject.module, kernel),
                           {1, 1, 1},
                           {1, 1, 1},
                           .packed_arguments = packed_arguments};
    ptxvm_capture *capture = NULL;
    MUST(ptxvm_capture_take(&launch, "a test", &capture));
    ptxvm_error *fault = ptxvm_run(&launch);
    MUST(ptxvm_capture_conclude(capture, subject.device, fault));
    MUST(ptxvm_capture_save(capture, path));
    ptxvm_error_free(fault);
    ptxvm_capture_destroy(capture);
    File file;
    cr_assert(file_read(&test_task, path, &file));
    return file;
}

File subject_capture_walk(Subject subject, const char *path) {
    uint64_t head = 0;
    for (uint64_t value = 1; value <= 3; value++) {
        head = subject_alloc(subject, (uint64_t[]){head, value}, 16);
        subject_alloc(subject, "unreached", 9);
    }
    MUST(ptxvm_memory_write(subject.device, ptxvm_module_find_variable(subject.module, "bias")->address,
                            &(uint64_t){10}, 8));
    return subject_capture(subject, "walk", (uint64_t[]){3, head, subject_alloc(subject, &(uint64_t){0}, 8)}, path);
}
