/* What a kernel can reach: host, managed and borrowed memory, given addresses, and peers. */
#include <criterion/criterion.h>
#include <ptxvm_debug.h>
#include <ptxvm_memory.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/bench/workloads.h"
#include "tests/memory/kernels.h"

static ptxvm_device *devices[2];
static ptxvm_module *modules[2];

static void open_devices(void) {
    devices[0] = device_with("memory=1M");
    must(ptxvm_device_create_beside(NULL, devices[0], &devices[1]));
    for (int i = 0; i < 2; i++)
        must(ptxvm_module_load(devices[i], "k.ptx", KERNELS, strlen(KERNELS), &modules[i]));
}

static void close_devices(void) {
    ptxvm_device_destroy(devices[0]);
    ptxvm_device_destroy(devices[1]);
}

TestSuite(kinds, .init = open_devices, .fini = close_devices);

static ptxvm_allocation create(int device, ptxvm_allocation wanted) {
    wanted.size = sizeof wanted;
    must(ptxvm_memory_create(devices[device], &wanted));
    return wanted;
}

static ptxvm_address word_on(int device) {
    return create(device, (ptxvm_allocation){.byte_count = 4}).address;
}

static uint32_t word_at(ptxvm_address address) {
    uint32_t word = 0;
    must(ptxvm_memory_read(devices[1], &word, address, sizeof word));
    return word;
}

static ptxvm_launch launch_of(const ptxvm_module *module, const char *name, const ptxvm_address arguments[2]) {
    return (ptxvm_launch){sizeof(ptxvm_launch),
                          ptxvm_module_find_function(module, name),
                          {1, 1, 1},
                          {1, 1, 1},
                          .packed_arguments = arguments};
}

static ptxvm_error *run(int device, const char *name, ptxvm_address to, ptxvm_address from) {
    ptxvm_address arguments[] = {to, from};
    ptxvm_launch launch = launch_of(modules[device], name, arguments);
    return ptxvm_run(&launch);
}

static void expect_error(ptxvm_error *error, const char *said) {
    cr_assert_not_null(error, "nothing said \"%s\"", said);
    cr_expect_not_null(strstr(error->message, said), "\"%s\" is not in: %s", said, error->message);
    ptxvm_error_free(error);
}

Test(kinds, host_and_managed_memory_is_the_hosts_and_every_devices) {
    for (ptxvm_memory_kind kind = PTXVM_MEMORY_HOST; kind <= PTXVM_MEMORY_MANAGED; kind++) {
        ptxvm_allocation made = create(0, (ptxvm_allocation){.byte_count = 2 << 20, .kind = kind});
        uint32_t *words = made.host;
        cr_expect_eq(made.address, (uintptr_t)words);
        cr_expect_eq(made.address % 256, 0);
        words[0] = 10;
        must(run(0, "copy", made.address + 4, made.address));
        must(run(1, "copy", made.address + 8, made.address + 4));
        cr_expect_eq(words[2], 12);
        expect_error(run(0, "copy", made.address + made.byte_count, made.address), "past the end of the");
        must(ptxvm_memory_free(devices[0], made.address));
        expect_error(run(1, "copy", made.address, made.address), "which was freed");
    }
}

Test(kinds, a_managed_variable_is_at_its_host_address) {
    ptxvm_address address = ptxvm_module_find_variable(modules[0], "shared_word")->address;
    must(run(0, "copy", address, address));
    cr_expect_eq(*(const uint32_t *)address, 42);
}

Test(kinds, only_the_bytes_that_were_lent_can_be_reached) {
    uint32_t *words = calloc(2000, sizeof *words);
    ptxvm_address start = (uintptr_t)words;
    expect_error(run(0, "copy", start, start), "looks like a host pointer");
    create(0, (ptxvm_allocation){.byte_count = 8, .kind = PTXVM_MEMORY_HOST, .host = words + 1});
    must(run(0, "copy", start + 8, start + 4));
    expect_error(run(0, "copy", start, start + 4), "4 bytes before the start of the host buffer");
    expect_error(run(0, "copy", start + 12, start + 4), "past the end");
    expect_error(run(0, "copy", start + 4000, start + 4), "looks like a host pointer");
    cr_expect_arr_eq(words, ((uint32_t[]){0, 0, 1, 0}), 4 * sizeof *words);
    must(ptxvm_memory_free(devices[0], start + 4));
    free(words);
}

Test(kinds, read_only_memory_is_never_written) {
    void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ptxvm_allocation wanted = {.byte_count = 4096, .kind = PTXVM_MEMORY_HOST, .host = page, .is_read_only = true};
    ptxvm_address address = create(0, wanted).address, own = word_on(0);
    must(run(0, "copy", own, address));
    cr_expect_eq(word_at(own), 1);
    expect_error(run(0, "copy", address, address), "which is read-only");
    expect_error(ptxvm_memory_write(devices[0], address, "x", 1), "which is read-only");
    must(ptxvm_memory_set_access(devices[0], address, PTXVM_ACCESS_READ_WRITE));
    cr_expect_eq(ptxvm_memory_access(devices[0], address), PTXVM_ACCESS_READ);
}

Test(kinds, a_peers_memory_needs_access_in_that_direction) {
    ptxvm_address first = word_on(0), second = word_on(1);
    expect_error(run(0, "copy", first, second), "belongs to device 1");
    must(ptxvm_device_set_peer_access(devices[0], devices[1], true));
    must(run(0, "copy", second, second));
    cr_expect_eq(word_at(second), 1);
    expect_error(run(1, "copy", first, second), "runs on device 1, which has no peer access");
    must(ptxvm_memory_set_access(devices[0], second, PTXVM_ACCESS_NONE));
    expect_error(run(0, "copy", first, second), "device 0 has not been given access");
    must(ptxvm_memory_set_access(devices[1], first, PTXVM_ACCESS_READ));
    must(run(1, "copy", second, first));
    expect_error(run(1, "copy", first, first), "read-only");
    ptxvm_device *stranger = device_with("");
    expect_error(ptxvm_device_set_peer_access(devices[0], stranger, true), "beside");
    ptxvm_device_destroy(stranger);
}

Test(kinds, a_new_device_inherits_nothing_with_its_number) {
    ptxvm_address first = word_on(0), second = word_on(1);
    must(ptxvm_device_set_peer_access(devices[0], devices[1], true));
    must(ptxvm_memory_set_access(devices[1], first, PTXVM_ACCESS_READ));
    ptxvm_device_destroy(devices[1]);
    must(ptxvm_device_create_beside(NULL, devices[0], &devices[1]));
    cr_expect_not(ptxvm_memory_find(devices[0], second, &(ptxvm_allocation){sizeof(ptxvm_allocation)}));
    cr_expect_eq(ptxvm_memory_access(devices[1], first), PTXVM_ACCESS_NONE);
    cr_expect_eq(ptxvm_memory_access(devices[0], word_on(1)), PTXVM_ACCESS_NONE);
}

Test(kinds, a_given_address_is_only_a_number) {
    static uint32_t taken[2] = {5, 5};
    ptxvm_address address = (uintptr_t)taken;
    create(0, (ptxvm_allocation){.address = address, .byte_count = 8, .kind = PTXVM_MEMORY_MANAGED});
    must(run(0, "copy", address, address + 4));
    cr_expect_eq(word_at(address), 1);
    cr_expect_eq(taken[0], 5);
    ptxvm_allocation again = {sizeof again, .address = address + 4, .byte_count = 8};
    expect_error(ptxvm_memory_create(devices[1], &again), "overlap");
    expect_error(run(0, "wait", address, address + 4), "deadlock"); /* no host can write it */
}

Test(kinds, a_session_rewinds_neighbours_within_one_line) {
    ptxvm_device *device = device_with("seed=0");
    ptxvm_module *module = NULL;
    must(ptxvm_module_load(device, "k.ptx", KERNELS, strlen(KERNELS), &module));
    _Alignas(256) uint32_t words[2] = {1, 2};
    ptxvm_address arguments[2];
    for (int i = 0; i < 2; i++) {
        ptxvm_allocation lent = {sizeof lent, .byte_count = 4, .kind = PTXVM_MEMORY_HOST, .host = &words[i]};
        must(ptxvm_memory_create(device, &lent));
        arguments[i] = lent.address;
    }
    ptxvm_launch launch = launch_of(module, "pair", arguments);
    ptxvm_session *session = NULL;
    must(ptxvm_session_create(&launch, &session));
    ptxvm_session_run(session, UINT64_MAX, NULL, NULL);
    cr_expect(words[0] == 7 && words[1] == 8);
    cr_assert(ptxvm_session_seek(session, 0));
    cr_expect(words[0] == 1 && words[1] == 2);
    ptxvm_session_destroy(session);
    ptxvm_device_destroy(device);
}
