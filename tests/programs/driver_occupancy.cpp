// The attributes of kernels, and how many of their blocks and clusters fit.
#include <cuda.h>
#include <initializer_list>

#include "show.h"

static const char ptx[] = R"(.version 8.0
.target sm_90
.address_size 64
.const .b32 table[25];
.entry plain() { ret; }
.entry bounded(.param .u32 i) .maxntid 96, 2, 1 {
    .shared .align 4 .b8 tile[20000];
    .local .align 4 .b8 scratch[400];
    .reg .b32 %i, %a, %v;
    ld.param.u32 %i, [i];
    mov.u32 %a, table; add.u32 %a, %a, %i; ld.const.u32 %v, [%a];
    mov.u32 %a, scratch; add.u32 %a, %a, %i; st.local.u32 [%a], %v; add.u32 %a, %a, %v; ld.local.u32 %v, [%a];
    mov.u32 %a, tile; add.u32 %a, %a, %i; st.volatile.shared.u32 [%a], %v;
    ret;
}
.entry exact() .reqntid 40, 2, 1 { ret; }
.entry paired() .reqnctapercluster 2, 1, 1 { ret; }
.entry clustered() .explicitcluster { ret; }
.entry ranked() .maxclusterrank 4 { ret; })";

static CUmodule module;
static int number, grid, block, multiprocessors;
static size_t size;

static CUfunction find(const char *name) {
    CUfunction function;
    MUST(cuModuleGetFunction(&function, module, name));
    return function;
}

static void describe(const char *name) {
    printf("%s:", name);
    for (int attribute = 0; attribute < 16; attribute++) {
        int code = cuFuncGetAttribute(&number, (CUfunction_attribute)attribute, find(name));
        if (attribute != CU_FUNC_ATTRIBUTE_NUM_REGS)
            printf(code ? " !%d" : " %d", code ? code : number);
    }
    printf("\n");
}

static void blocks(const char *name) {
    printf("%s:", name);
    for (int threads : {-1, 0, 1, 80, 192, 193, 1024, 1025})
        for (size_t shared : {0, 7169, 29152, 49153}) {
            int code = cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, find(name), threads, shared);
            printf(code ? " !%d" : " %d", code ? code : number);
        }
    printf("\n ");
    for (int limit : {-1, 0, 20, 100, 700, 2000}) {
        int code = cuOccupancyMaxPotentialBlockSize(&grid, &block, find(name), nullptr, 0, limit);
        printf(code ? " !%d" : " %d*%d", code ? code : grid / multiprocessors, block);
    }
    for (size_t shared : {40000, 100000}) {
        int code = cuOccupancyMaxPotentialBlockSize(&grid, &block, find(name), nullptr, shared, 0);
        printf(code ? " !%d" : " %d*%d", code ? code : grid / multiprocessors, block);
    }
    MUST(cuOccupancyMaxPotentialBlockSize(
        &grid, &block, find(name), [](int n) { return size_t(n) * 130; }, 0, 0));
    printf(" %d*%d\n ", grid / multiprocessors, block);
    for (int count : {0, 1, 4, 5, 7, 16, 32, 33})
        for (int threads : {64, 192}) {
            int code = cuOccupancyAvailableDynamicSMemPerBlock(&size, find(name), count, threads);
            printf(code ? " !%d" : " %d", code ? code : (int)size);
        }
    printf("\n");
}

static void clusters(const char *name) {
    printf("%s:", name);
    for (unsigned width : {0, 1, 2, 3, 8, 16, 17}) {
        CUlaunchAttribute shape = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
        shape.value.clusterDim = {width, 1, 1};
        CUlaunchConfig config = {48, 1, 1, 64, 1, 1, 0, nullptr, &shape, width != 0};
        int code = cuOccupancyMaxActiveClusters(&number, find(name), &config);
        printf(code ? " !%d" : " %d", code ? code : number > 0); // the count depends on the card's layout
        code = cuOccupancyMaxPotentialClusterSize(&number, find(name), &config);
        printf(code ? "/!%d" : "/%d", code ? code : number);
    }
    printf("\n");
}

static void set(const char *name, int attribute, int value) {
    printf("%s, attribute %d to %d: %d\n", name, attribute, value,
           cuFuncSetAttribute(find(name), (CUfunction_attribute)attribute, value));
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    CUcontext context;
    MUST(cuInit(0));
    MUST(cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
    MUST(cuCtxCreate(&context, nullptr, 0, 0));
    MUST(cuModuleLoadData(&module, ptx));
    for (const char *name : {"plain", "bounded", "exact", "paired", "clustered", "ranked"}) {
        describe(name);
        blocks(name);
        clusters(name);
    }
    SHOW(cuFuncGetAttribute(&number, (CUfunction_attribute)99, find("plain")));
    SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_NUM_REGS, nullptr));
    SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&number, nullptr, 32, 0));
    SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, find("plain"), 32, 0, 1));
    SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, find("plain"), 32, 0, 2));
    for (int cache : {1, 2, 3, 0, 4}) {
        printf("cache %d: %d\n", cache, cuFuncSetCacheConfig(find("plain"), (CUfunc_cache)cache));
        blocks("plain");
    }
    for (int percent : {0, 3, 10, 25, 50, 75, 100, 101, -2, -1}) {
        set("plain", CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, percent);
        blocks("plain");
    }
    set("plain", CU_FUNC_ATTRIBUTE_NUM_REGS, 32);
    set("plain", CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, 1);
    set("plain", CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 3);
    set("plain", CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 2);
    set("plain", CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    set("plain", CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, -1);
    set("plain", CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 232448);
    set("bounded", CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 212449);
    set("paired", CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 2);
    set("paired", CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 4);
    set("clustered", CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, -1);
    set("clustered", CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, 2);
    set("clustered", CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 1);
    set("clustered", CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 1);
    for (const char *name : {"plain", "clustered"}) {
        describe(name);
        blocks(name);
        clusters(name);
    }
}
