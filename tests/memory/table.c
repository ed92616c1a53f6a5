/* The list of allocations, against a plain array. */
#include <criterion/criterion.h>
#include <ptxvm_memory.h>
#include <stdlib.h>

#include "tests/bench/workloads.h"

#define BASE UINT64_C(0x7f0000000000)
enum { BYTES = 4096, LONGEST = 24, ROUNDS = 20000, MANY = 100000 };

static bool is_free(const uint64_t *owners, unsigned start, unsigned size) {
    for (unsigned i = start; i < start + size; i++)
        if (owners[i])
            return false;
    return true;
}

static bool succeeded(ptxvm_error *error) {
    ptxvm_error_free(error);
    return !error;
}

Test(table, agrees_with_a_map_of_every_byte) {
    static uint64_t owners[BYTES + LONGEST + 1]; /* the start of the allocation that holds each */
    ptxvm_device *device = device_with("");
    unsigned seed = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        unsigned start = (unsigned)rand_r(&seed) % BYTES, size = 1 + (unsigned)rand_r(&seed) % LONGEST;
        ptxvm_allocation found = {sizeof found}, wanted = {sizeof wanted, BASE + start, size};
        unsigned next = start;
        while (next < BYTES + LONGEST && !owners[next])
            next++;
        bool fits = is_free(owners, start, size);
        if ((ptxvm_memory_find(device, BASE + start, &found) ? found.address : 0) != owners[start] ||
            (ptxvm_memory_next(device, BASE + start, &found) ? found.address : 0) != owners[next] ||
            succeeded(ptxvm_memory_create(device, &wanted)) != fits)
            cr_assert_fail("round %u, %u bytes at %u", round, size, start);
        for (unsigned i = start; fits && i < start + size; i++)
            owners[i] = BASE + start;
        if (!fits && round % 2) {
            must(ptxvm_memory_free(device, found.address));
            for (uint64_t i = 0; i < found.byte_count; i++)
                owners[found.address - BASE + i] = 0;
        }
    }
    ptxvm_device_destroy(device);
}

Test(table, lists_very_many_in_order_and_gives_all_back) {
    ptxvm_device *device = device_with("");
    for (uintptr_t i = 0; i < MANY; i++)
        must(ptxvm_memory_create(
            device, &(ptxvm_allocation){sizeof(ptxvm_allocation), .byte_count = i % 3, .user = (void *)i}));
    cr_expect_eq(ptxvm_device_describe(device)->memory_used, 16 * MANY);
    uintptr_t count = 0;
    for (ptxvm_allocation each = {sizeof each}; ptxvm_memory_next(device, each.address, &each); count++) {
        if (each.user != (void *)count || each.address % 512)
            cr_assert_fail("allocation %zu", count);
        must(ptxvm_memory_free(device, each.address));
    }
    cr_expect_eq(count, MANY);
    cr_expect_eq(ptxvm_device_describe(device)->memory_used, 0);
    ptxvm_device_destroy(device);
}

Test(table, addresses_go_on_above_a_given_one_and_wrap_when_they_run_out) {
    ptxvm_device *device = device_with("");
    ptxvm_address first = 0, next = 0;
    must(ptxvm_memory_alloc(device, 100, NULL, &first));
    ptxvm_allocation high = {sizeof high, 0x3c0000000000 - (1 << 20), 100};
    must(ptxvm_memory_create(device, &high));
    must(ptxvm_memory_alloc(device, 100, NULL, &next));
    cr_expect_gt(next, high.address + 100);
    must(ptxvm_memory_alloc(device, 1 << 20, NULL, &next));
    cr_expect(next > first + 100 && next < high.address);
    ptxvm_device_destroy(device);
}

Test(table, absurd_requests_are_refused) {
    static const ptxvm_allocation REQUESTS[] = {
        {.byte_count = UINT64_MAX},
        {.byte_count = UINT64_MAX, .kind = PTXVM_MEMORY_MANAGED},
        {.byte_count = UINT64_MAX, .host = (void *)4096},
        {.address = UINT64_MAX, .byte_count = 2},
        {.address = (UINT64_C(1) << 48) - 1, .byte_count = 2},
        {.address = 4097, .byte_count = 2, .host = (void *)4096},
        {.byte_count = 2, .kind = 3},
        {.byte_count = 2, .kind = PTXVM_MEMORY_HOST, .origin = PTXVM_ORIGIN_HEAP},
    };
    ptxvm_device *device = device_with("");
    for (size_t i = 0; i < sizeof REQUESTS / sizeof *REQUESTS; i++) {
        ptxvm_allocation request = REQUESTS[i];
        request.size = sizeof request;
        cr_expect_not(succeeded(ptxvm_memory_create(device, &request)), "request %zu", i);
    }
    ptxvm_device_destroy(device);
}
