/* Copies, mbarriers and clusters, through `ptxvm run`. */
#include "tests/cli/harness.h"

#include <string.h>

#define RUN "ptxvm run '" KERNELS "' -k "

HARNESS_SUITE(async);

/* The buffer must start with these values under every kind of schedule. */
static void expect_values(const char *launch, const char *values) {
    static const char *const schedules[] = {"--threads 1", "--threads 2", "--seed 0", "--seed 1", "--seed 7"};
    for (size_t i = 0; i < COUNT_OF(schedules); i++) {
        Reply reply = shell(RUN "%s --json %s", launch, schedules[i]);
        cr_assert_eq(reply.status, 0, "%s: %s", reply.command, reply.err);
        const char *got = reply_text(reply, "/buffers/0/values");
        cr_expect_eq(strncmp(got, values, strlen(values)), 0, "%s: %s", reply.command, got);
    }
}

Test(async, a_short_source_is_padded_with_zeros) {
    expect_values("source_sizes --block 5 u32:20=7", "[0,0,0,0,7,0,0,0,7,7,0,0,7,7,7,0,7,7,7,7]");
}

Test(async, only_the_bytes_that_are_read_must_exist) {
    EXPECT_EXCHANGES({RUN "source_sizes --block 2 u32:4", 3, NULL, "4-byte global load from"},
                     {RUN "source_sizes --block 6 u32:24", 3, NULL, "a source size of 20 bytes"});
}

Test(async, a_wait_lets_its_own_warp_produce) {
    expect_values("load_and_add --block 96 u32:8=iota 16", "[0,1,2,3,4,6,8,10]");
}

Test(async, a_wait_that_cannot_end_is_a_deadlock) {
    EXPECT_EXCHANGES({RUN "load_and_add u32:8 48", 3, NULL, "lacks 0 of its 1 arrivals, and 32 bytes"},
                     {RUN "load_and_add u32:8 4", 3, NULL, "has had 12 bytes more than it expects"},
                     {RUN "load_and_add --block 8 u32:8 16 --seed 3", 3, NULL, "lacks 1 of its 1 arrivals"});
}

Test(async, misuse_is_a_fault) {
    EXPECT_EXCHANGES({RUN "uninitialised u32:1", 3, NULL, "is not initialised"},
                     {RUN "too_many_arrivals --block 1 u32:1", 3, NULL, "gets 3 arrivals, but its phase has only 2"},
                     {RUN "load_and_add u32:3 16", 3, NULL, "runs 4 bytes past the end"},
                     {RUN "load_and_add u32:7 16", 3, NULL, "16-byte global store to"});
}

Test(async, a_map_can_be_built_on_the_device) {
    expect_values("built_map --block 1 u32:64", "[5,6,0,0,");
}

Test(async, a_map_of_any_bytes_is_checked) {
    EXPECT_EXCHANGES({RUN "any_map u32:32", 3, NULL, "has a box 1 bytes wide"},
                     {RUN "any_map u32:32=0xffffffff", 3, NULL, "has rank 8"},
                     {RUN "any_map u32:32=0x0f000000", 3, NULL, "out-of-bounds"},
                     {RUN "any_map u32:16", 3, NULL, "128-byte global load from"});
}

Test(async, blocks_read_each_others_shared_memory) {
    expect_values("neighbours --grid 6 --cluster 3 u32:6 1 3", "[1,2,0,4,5,3]");
    expect_values("neighbours --grid 4,2 --cluster 2,2 --block 300 u32:8 1 4", "[1,4,3,6,5,0,7,2]");
    expect_values("neighbours --grid 3 u32:3 0 1", "[0,1,2]");
}

/* An H200 gives these numbers. */
Test(async, a_shared_address_carries_its_rank) {
    expect_values("addresses --grid 2 u32:6", "[1024,1024,1,16778240,1024,0]");
}

Test(async, a_multicast_reaches_each_block) {
    expect_values("multicast --grid 4 --block 1 u32:6=5", "[5,5,5,5,5,6]");
}

Test(async, the_cluster_barrier_counts_exits) {
    expect_values("absent --grid 2 u32:1 1", "[1]");
    EXPECT_EXCHANGES({RUN "absent --grid 2 u32:1 0", 3, NULL, "waiting for 32 threads of block (1,0,0)"});
}

Test(async, bad_clusters_are_refused) {
    EXPECT_EXCHANGES({RUN "neighbours --grid 4 --cluster 3 u32:4 0 1", 2, NULL, "not a whole number of clusters"},
                     {RUN "neighbours --grid 32 --cluster 32 u32:32 0 1", 2, NULL, "must have 1 to 16"},
                     {RUN "addresses --grid 4 --cluster 4 u32:12", 2, NULL, ".reqnctapercluster of addresses"},
                     {RUN "neighbours --grid 2 --cluster 2 u32:2 2 3", 3, NULL, "rank 2, in a cluster of 2"});
}
