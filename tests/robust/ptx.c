/* Loads PTX, lowers its functions and runs its kernels. The input's size picks the device's options.
 * What follows a line "//data" is no PTX. It starts the first buffer of each launch, so that it can be a printf format
 * or a table of targets, and it is mixed into the tensor map that a parameter of that size gets. */
#include <string.h>
#include <sys/param.h>

#include "ptxvm_debug.h"
#include "ptxvm_image.h"
#include "tests/robust/targets.h"

#define DATA_MARK "\n//data\n"

enum { MOST_FUNCTIONS = 4, BUFFER_WORDS = 1024, MOST_BUFFERS = 6, SCALAR = 16, DYNAMIC_SHARED = 2048 };

static const struct Way {
    const char *option, *value;
    uint32_t threads;
    bool is_session;
} WAYS[] = {
    {"lowering", "fast", 96},  {"cpu", "baseline", 40}, {"cpu", "avx2", 128}, {"lenient", "1", 288}, {"seed", "1", 64},
    {"model", "lockstep", 33}, {"seed", "2", 32, true}, {"check", "all", 70}, {"profile", "1", 64},
};

typedef struct Subject {
    Task *task;
    const struct Way *way;
    File data;
    ptxvm_device *device;
    ptxvm_address buffers[MOST_BUFFERS];
} Subject;

static void device_create(Subject *subject) {
    ptxvm_options *options = ptxvm_options_create();
    REQUIRE(options && !ptxvm_options_read_environment(options));
    ptxvm_error_free(ptxvm_options_set(options, subject->way->option, subject->way->value));
    REQUIRE(!ptxvm_device_create(options, &subject->device));
    ptxvm_options_destroy(options);
}

/* Small numbers are good indices, counts and lanes. */
static ptxvm_address buffer_at(Subject *subject, unsigned index) {
    ptxvm_address *address = &subject->buffers[index % MOST_BUFFERS];
    if (*address)
        return *address;
    uint32_t words[BUFFER_WORDS];
    for (uint32_t i = 0; i < BUFFER_WORDS; i++)
        words[i] = i % 7;
    if (index == 0)
        memcpy(words, subject->data.bytes, MIN(subject->data.size, sizeof words));
    if (task_check(subject->task, ptxvm_memory_alloc(subject->device, sizeof words, NULL, address)))
        REQUIRE(!ptxvm_memory_write(subject->device, *address, words, sizeof words));
    return *address;
}

static void map_encode(Subject *subject, char *map) {
    ptxvm_tensor tensor = {sizeof tensor, buffer_at(subject, 1), PTXVM_ELEMENT_F32, 2, {32, 32}, {128}, {8, 4}, {1, 1}};
    ptxvm_error_free(ptxvm_tensor_map_encode(&tensor, map));
    for (size_t i = 0; i < MIN(subject->data.size, PTXVM_TENSOR_MAP_BYTES); i++)
        map[i] = (char)(map[i] ^ subject->data.bytes[i]);
}

static char *arguments_make(Subject *subject, const ptxvm_function *kernel) {
    char *packed = task_alloc(subject->task, kernel->parameter_size, 1);
    unsigned buffer_count = 0;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const ptxvm_parameter *parameter = kernel->parameters[i];
        uint64_t value = parameter->size >= sizeof value ? buffer_at(subject, buffer_count++) : SCALAR;
        if (parameter->size == PTXVM_TENSOR_MAP_BYTES)
            map_encode(subject, packed + parameter->offset);
        else
            memcpy(packed + parameter->offset, &value, MIN(parameter->size, sizeof value));
    }
    return packed;
}

static void session_try(Task *task, const ptxvm_launch *launch) {
    ptxvm_session *session = NULL;
    if (!task_check(task, ptxvm_session_create(launch, &session)))
        return;
    ptxvm_session_seek(session, UINT32_MAX);
    ptxvm_session_seek(session, ptxvm_session_position(session) / 2);
    ptxvm_session_destroy(session);
}

static void kernel_try(Subject *subject, const ptxvm_function *kernel) {
    ptxvm_launch launch = {sizeof launch,
                           kernel,
                           kernel->reqnctapercluster.x ? kernel->reqnctapercluster : (ptxvm_dim3){2, 1, 1},
                           kernel->reqntid.x ? kernel->reqntid : (ptxvm_dim3){subject->way->threads, 1, 1},
                           DYNAMIC_SHARED,
                           .packed_arguments = arguments_make(subject, kernel)};
    if (kernel->explicitcluster)
        launch.cluster = launch.grid;
    if (subject->way->is_session)
        session_try(subject->task, &launch);
    else
        task_check(subject->task, ptxvm_run(&launch));
}

static void module_try(Subject *subject, const ptxvm_module *module) {
    task_check(subject->task, ptxvm_module_check_whole(module));
    const ptxvm_function *const *functions = ptxvm_module_functions(module);
    for (size_t i = 0; functions[i] && i < MOST_FUNCTIONS; i++) {
        char *listing = NULL;
        if (subject->way == WAYS && task_check(subject->task, ptxvm_function_disassemble(functions[i], &listing)))
            free(listing);
        if (functions[i]->is_kernel)
            kernel_try(subject, functions[i]);
    }
}

void try_ptx(Task *task, File *input) {
    char *end = input->bytes + input->size, *mark = memmem(input->bytes, input->size, DATA_MARK, strlen(DATA_MARK));
    char *data = mark ? mark + strlen(DATA_MARK) : end;
    Subject subject = {task, &WAYS[input->size % COUNT_OF(WAYS)], {NULL, data, (size_t)(end - data)}};
    device_create(&subject);
    ptxvm_module *module = NULL;
    size_t size = (size_t)((mark ? mark : end) - input->bytes);
    if (task_check(task, ptxvm_module_load(subject.device, "input.ptx", input->bytes, size, &module)))
        module_try(&subject, module);
    ptxvm_device_destroy(subject.device);
}
