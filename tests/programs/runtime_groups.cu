// Cooperative groups, libcu++'s synchronisation and a tensor copy, through cooperative and cluster launches.
// expected: each kernel's results are worked out again on the host
// exec: --multiprocessors 8
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>
#include <numeric>

#include "show.h"

namespace cg = cooperative_groups;
namespace bulk = cuda::device::experimental;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

enum { COUNT = 1024 };
__managed__ int in[COUNT], out[COUNT];

__global__ void tiles() {
    cg::thread_block block = cg::this_thread_block();
    int i = block.thread_rank(), value = in[i];
    auto wide = cg::tiled_partition<128>(block);
    auto warp = cg::tiled_partition<32>(block);
    int sum = cg::reduce(wide, value, cg::plus<int>()) + cg::inclusive_scan(wide, value) + wide.shfl(value, 77);
    sum += cg::exclusive_scan(cg::tiled_partition<8>(warp), value);
    sum += cg::reduce(cg::labeled_partition(warp, value % 3), value, cg::greater<int>());
    sum += cg::inclusive_scan(cg::binary_partition(warp, value & 4), value);
    out[i] = sum + cg::invoke_one_broadcast(warp, [] { return 5; });
}

__global__ void rounds() {
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), value = in[i];
    for (int round = 0; round < 5; round++) {
        out[i] = value;
        grid.sync();
        value = value / 2 + out[(i + 131) % COUNT];
        grid.barrier_wait(grid.barrier_arrive());
    }
    out[i] = value;
}

__global__ void neighbours() {
    extern __shared__ int bins[];
    cg::cluster_group cluster = cg::this_cluster();
    int i = cg::this_grid().thread_rank();
    bins[threadIdx.x] = 0;
    cluster.sync();
    atomicAdd(cluster.map_shared_rank(bins, in[i] % cluster.num_blocks()) + in[i] % blockDim.x, i);
    cluster.sync();
    out[i] = bins[threadIdx.x];
}

#pragma nv_diag_suppress static_var_with_dynamic_init
__global__ void stages() {
    __shared__ int buffers[2][128];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    cg::thread_block block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    for (int used = 0, fetched = 0; used < COUNT / 128; used++) {
        for (; fetched < COUNT / 128 && fetched < used + 2; fetched++) {
            pipeline.producer_acquire();
            cuda::memcpy_async(block, buffers[fetched % 2], in + 128 * fetched, sizeof *buffers, pipeline);
            pipeline.producer_commit();
        }
        pipeline.consumer_wait();
        out[128 * used + threadIdx.x] = buffers[used % 2][127 - threadIdx.x];
        pipeline.consumer_release();
    }
    block.sync();
    cg::memcpy_async(block, buffers[0], in + 3, sizeof *buffers);
    cg::wait(block);
    out[threadIdx.x] += buffers[0][threadIdx.x ^ 1];
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__global__ void turns() {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    lock.acquire();
    out[0] += in[i];
    lock.release();
    cg::this_grid().sync();
    cuda::atomic_ref<int, cuda::thread_scope_device> before(out[i]), own(out[i + 1]);
    before.wait(0);
    own.store(before.load() + i);
    own.notify_all();
}

__global__ void fetch_tile(const __grid_constant__ CUtensorMap map) {
    __shared__ alignas(128) int tile[8][16];
    __shared__ Barrier barrier;
    if (threadIdx.x == 0) {
        init(&barrier, blockDim.x);
        bulk::fence_proxy_async_shared_cta();
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        bulk::cp_async_bulk_tensor_2d_global_to_shared(tile, &map, 20, 28, barrier);
        barrier.wait(cuda::device::barrier_arrive_tx(barrier, 1, sizeof tile));
    } else {
        barrier.arrive_and_wait();
    }
    out[threadIdx.x] = tile[threadIdx.x / 16][threadIdx.x % 16];
}

template <typename Rule> static void compare(const char *name, int count, Rule wanted) {
    int wrong = 0;
    MUST(cudaGetLastError());
    MUST(cudaDeviceSynchronize());
    for (int i = 0; i < count; i++)
        wrong += out[i] != wanted(i);
    memset(out, 0, sizeof out);
    printf("%s: %d wrong\n", name, wrong);
}

static int tiles_at(int i) {
    int sum = 5 + in[i / 128 * 128 + 77], greatest = 0;
    for (int j = i / 128 * 128; j < i / 128 * 128 + 128; j++) {
        sum += in[j] * (1 + (j <= i) + (j < i && j / 8 == i / 8));
        sum += in[j] * (j / 32 == i / 32 && j <= i && !((in[i] ^ in[j]) & 4));
        greatest = j / 32 == i / 32 && in[j] % 3 == in[i] % 3 ? max(greatest, in[j]) : greatest;
    }
    return sum + greatest;
}

static int rounds_at(int i, int round) {
    return round ? rounds_at(i, round - 1) / 2 + rounds_at((i + 131) % COUNT, round - 1) : in[i];
}

static int neighbours_at(int i) {
    int sum = 0;
    for (int j = i / 512 * 512; j < i / 512 * 512 + 512; j++)
        sum += j * (in[j] % 4 == i / 128 % 4 && in[j] % 128 == i % 128);
    return sum;
}

static CUtensorMap square_map() {
    decltype(&cuTensorMapEncodeTiled) encode;
    CUtensorMap map;
    void *square;
    cuuint64_t sizes[] = {32, 32}, stride = 32 * sizeof(int);
    cuuint32_t box[] = {16, 8}, steps[] = {1, 1};
    MUST(cudaMalloc(&square, sizeof in));
    MUST(cudaMemcpy(square, in, sizeof in, cudaMemcpyDefault));
    MUST(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault));
    MUST(encode(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, square, sizes, &stride, box, steps,
                CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE, CU_TENSOR_MAP_L2_PROMOTION_NONE,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
    return map;
}

int main() {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    for (int i = 0; i < COUNT; i++)
        in[i] = 1 + i * 7919 % 1009;
    tiles<<<1, 256>>>();
    compare("tiles", 256, tiles_at);
    MUST(cudaLaunchCooperativeKernel((void *)rounds, 16, 64, nullptr));
    compare("rounds", COUNT, [](int i) { return rounds_at(i, 5); });
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {4, 1, 1};
    cudaLaunchConfig_t config = {8, 128, 512, 0, &cluster, 1};
    MUST(cudaLaunchKernelEx(&config, neighbours));
    compare("neighbours", COUNT, neighbours_at);
    stages<<<1, 128>>>();
    compare("stages", COUNT, [](int i) { return in[i ^ 127] + (i < 128 ? in[3 + (i ^ 1)] : 0); });
    MUST(cudaLaunchCooperativeKernel((void *)turns, 2, 32, nullptr));
    compare("turns", 65, [](int i) { return std::accumulate(in, in + 64, i * (i - 1) / 2); });
    fetch_tile<<<1, 128>>>(square_map());
    compare("tile", 128, [](int i) { return i < 64 && i % 16 < 12 ? in[(28 + i / 16) * 32 + 20 + i % 16] : 0; });
}
