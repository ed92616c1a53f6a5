// Races, misused barriers, and the correct forms that lie next to them.
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda_pipeline.h>

#include "cases.h"

namespace cg = cooperative_groups;

__global__ void fill(int *out, int value) {
    out[threadIdx.x] = value; // bug_streams bug_copy_beside_kernel bug_event_too_early bug_graph_branches bug_free_early: race
}

__global__ void twice(const int *in, int *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x] + 1; // bug_used_before_allocation: race
}

CASE(bug_streams) {
    int *a = zeros(32), *b = zeros(32);
    fill<<<1, 32, 0, apart()>>>(a, 1);
    twice<<<1, 32, 0, apart()>>>(a, b);
}

CASE(bug_copy_beside_kernel) {
    int *a = zeros(32);
    fill<<<1, 32, 0, apart()>>>(a, 1);
    fetch(a, 32);
}

static void hand_over(bool is_early) {
    int *a = zeros(32), *b = zeros(32);
    cudaStream_t first = apart(), second = apart();
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, first);
    fill<<<1, 32, 0, first>>>(a, 1);
    if (!is_early)
        cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
    twice<<<1, 32, 0, second>>>(a, b);
}

CASE(bug_event_too_early) { hand_over(true); }
CASE(ok_event) { hand_over(false); }

CASE(ok_host_wait_and_legacy_stream) {
    int *a = zeros(32), *b = zeros(32);
    cudaStream_t first = apart(), blocking;
    cudaStreamCreate(&blocking);
    fill<<<1, 32, 0, first>>>(a, 1);
    while (cudaStreamQuery(first) == cudaErrorNotReady)
        ;
    cudaGetLastError();
    twice<<<1, 32, 0, blocking>>>(a, b);
    twice<<<1, 32>>>(b, a);
    fill<<<1, 32, 0, blocking>>>(b, 3);
}

CASE(ok_pool_reuse) {
    for (int i = 0; i < 4; i++) {
        cudaStream_t stream = apart();
        int *a;
        cudaMallocAsync(&a, 128, stream);
        fill<<<1, 32, 0, stream>>>(a, i);
        cudaFreeAsync(a, stream);
    }
}

CASE(bug_used_before_allocation) {
    int *a, *b = zeros(32);
    cudaMallocAsync(&a, 128, apart());
    twice<<<1, 32, 0, apart()>>>(b, a);
    cudaDeviceSynchronize();
    cudaFree(a);
}

// The free is held back until the kernel has run, by a means that orders nothing.
CASE(bug_free_early) {
    int *a;
    static volatile int *done;
    cudaStream_t first = apart();
    cudaMallocAsync(&a, 128, first);
    cudaMallocHost((int **)&done, 128);
    cudaStreamSynchronize(first);
    cudaStream_t second = apart();
    *done = 0;
    fill<<<1, 32, 0, second>>>(a, 1);
    fill<<<1, 1, 0, second>>>((int *)done, 1);
    while (!*done)
        ;
    cudaFreeAsync(a, first);
}

__global__ void add_double(double *sum) {
    unsigned long long *bits = (unsigned long long *)sum, old = *bits, assumed;
    do {
        assumed = old;
        old = atomicCAS(bits, assumed, __double_as_longlong(1.0 + __longlong_as_double(assumed)));
    } while (assumed != old);
}

CASE(ok_loop_of_swaps) { add_double<<<2, 64>>>(zeros<double>(1)); }

__global__ void count_beside_tag(short *pair) {
    cuda::atomic_ref<short, cuda::thread_scope_device>(pair[0]).fetch_add(1);
    if (threadIdx.x == 40)
        pair[1] = 7;
}

CASE(ok_narrow_atomic) { count_beside_tag<<<1, 64>>>(zeros<short>(2)); }

static void run_graph(bool is_joined) {
    int *a = zeros(32), *b = zeros(32);
    cudaStream_t first = apart(), second = apart();
    cudaEvent_t event;
    cudaGraph_t graph;
    cudaGraphExec_t exec;
    cudaEventCreate(&event);
    cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, first);
    fill<<<1, 32, 0, first>>>(a, 1);
    if (is_joined)
        cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event);
    twice<<<1, 32, 0, second>>>(a, b);
    cudaEventRecord(event, second);
    cudaStreamWaitEvent(first, event);
    cudaStreamEndCapture(first, &graph);
    cudaGraphInstantiate(&exec, graph);
    cudaGraphLaunch(exec, first);
    cudaGraphLaunch(exec, first);
}

CASE(bug_graph_branches) { run_graph(false); }
CASE(ok_graph) { run_graph(true); }

__global__ void rotate(int *out, bool waits_again) {
    __shared__ int ring[64];
    int value = threadIdx.x;
    for (int round = 0; round < 3; round++) {
        ring[threadIdx.x] = value; // bug_second_barrier_missing: race
        __syncthreads();
        value += ring[(threadIdx.x + 33) % 64];
        if (waits_again)
            __syncthreads();
    }
    out[threadIdx.x] = value;
}

CASE(bug_second_barrier_missing) { rotate<<<1, 64>>>(zeros(64), false); }
CASE(ok_two_barriers) { rotate<<<1, 64>>>(zeros(64), true); }

__global__ void plain_beside_atomic(int *counter) {
    if (threadIdx.x == 0 && blockIdx.x == 0)
        *counter = 5; // bug_reset_beside_atomics: race
    atomicAdd(counter, 1);
}

CASE(bug_reset_beside_atomics) { plain_beside_atomic<<<2, 32>>>(zeros(1)); }

__global__ void increment(int *counter) {
    *counter += 1; // bug_lost_update: race
}

CASE(bug_lost_update) { increment<<<1, 32>>>(zeros(1)); }

__global__ void locked(int *lock, int *sum, bool fences) {
    while (atomicCAS(lock, 0, 1))
        ;
    if (fences)
        __threadfence();
    *sum += threadIdx.x + 1; // bug_lock_without_fences: race
    if (fences)
        __threadfence();
    atomicExch(lock, 0);
}

CASE(bug_lock_without_fences) { locked<<<3, 2>>>(zeros(1), zeros(1), false); }
CASE(ok_lock) { locked<<<3, 40>>>(zeros(1), zeros(1), true); }

// The Programming Guide's form: a fence before the counter, none after it, and volatile results.
__global__ void last_block_sums(volatile int *parts, unsigned *count, int *out) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = blockIdx.x;
        __threadfence();
        is_last = atomicInc(count, gridDim.x) == gridDim.x - 1;
    }
    __syncthreads();
    if (is_last && threadIdx.x < gridDim.x)
        atomicAdd(out, parts[threadIdx.x]);
}

CASE(ok_last_block) { last_block_sums<<<8, 64>>>(unset(8), zeros<unsigned>(1), zeros(1)); }

template <cuda::thread_scope SCOPE, cuda::std::memory_order STORE, cuda::std::memory_order LOAD>
__global__ void message(int *data, int *flag, int *out) {
    cuda::atomic_ref<int, SCOPE> ready(*flag);
    if (blockIdx.x == 0) {
        data[threadIdx.x] = 7; // bug_relaxed_flag bug_flag_of_block_scope: race
        __syncthreads();
        if (threadIdx.x == 0)
            ready.store(1, STORE);
    } else {
        while (threadIdx.x == 0 && !ready.load(LOAD))
            ;
        __syncthreads();
        out[threadIdx.x] = data[63 - threadIdx.x];
    }
}

#define MESSAGE(scope, store, load)                                                                            \
    message<cuda::thread_scope_##scope, cuda::std::memory_order_##store, cuda::std::memory_order_##load> \
        <<<2, 64>>>(zeros(64), zeros(1), zeros(64))
CASE(ok_release_acquire) { MESSAGE(device, release, acquire); }
CASE(bug_relaxed_flag) { MESSAGE(device, relaxed, relaxed); }
CASE(bug_flag_of_block_scope) { MESSAGE(block, release, acquire); }

__global__ void staged(const int *in, int *out, int pending) {
    __shared__ int tile[2][64];
    for (int stage = 0; stage < 2; stage++) {
        __pipeline_memcpy_async(&tile[stage][threadIdx.x], &in[threadIdx.x], 4);
        __pipeline_commit();
    }
    if (pending)
        __pipeline_wait_prior(1);
    else
        __pipeline_wait_prior(0);
    __syncthreads();
    out[threadIdx.x] = tile[1][63 - threadIdx.x]; // bug_copy_not_awaited: race
}

CASE(bug_copy_not_awaited) { staged<<<1, 64>>>(zeros(64), zeros(64), 1); }
CASE(ok_copy_awaited) { staged<<<1, 64>>>(zeros(64), zeros(64), 0); }

#pragma nv_diag_suppress static_var_with_dynamic_init
__global__ void split_barrier(const int *in, int *out, bool is_early) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ alignas(16) int tile[64];
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    if (threadIdx.x == 0)
        cuda::memcpy_async(tile, in, cuda::aligned_size_t<16>(sizeof tile), barrier);
    auto token = barrier.arrive();
    if (is_early)
        out[threadIdx.x] = tile[threadIdx.x]; // bug_read_before_mbarrier: race
    barrier.wait(cuda::std::move(token));
    out[threadIdx.x] += tile[63 - threadIdx.x];
}

CASE(bug_read_before_mbarrier) { split_barrier<<<1, 64>>>(zeros(64), zeros(64), true); }
CASE(ok_mbarrier) { split_barrier<<<1, 64>>>(zeros(64), zeros(64), false); }

__global__ void __cluster_dims__(2) neighbours(int *out, bool waits) {
    __shared__ int own[32];
    cg::cluster_group cluster = cg::this_cluster();
    own[threadIdx.x] = 0;
    cluster.sync();
    own[threadIdx.x] = blockIdx.x + 1; // bug_cluster_not_synchronised: race
    waits ? cluster.sync() : __syncthreads();
    out[32 * blockIdx.x + threadIdx.x] = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[threadIdx.x];
    cluster.sync();
}

CASE(bug_cluster_not_synchronised) { neighbours<<<2, 32>>>(zeros(64), false); }
CASE(ok_cluster) { neighbours<<<4, 32>>>(zeros(128), true); }

__global__ void shift(int *values) {
    cg::grid_group grid = cg::this_grid();
    for (int round = 0; round < 2; round++) {
        int next = values[(grid.thread_rank() + 70) % grid.size()];
        grid.sync();
        values[grid.thread_rank()] = next + grid.thread_rank();
        grid.sync();
    }
}

CASE(ok_grid_barrier) {
    int *values = zeros(256);
    void *arguments[] = {&values};
    cudaLaunchCooperativeKernel((void *)shift, 4, 64, arguments);
}

__global__ void own_bytes(unsigned char *bytes, int width) {
    bytes[threadIdx.x] = threadIdx.x;
    if (threadIdx.x == 40 && width)
        *(unsigned *)bytes = 0x09090909; // bug_word_over_bytes: race
}

CASE(ok_neighbouring_bytes) { own_bytes<<<1, 64>>>(zeros<unsigned char>(64), 0); }
CASE(bug_word_over_bytes) { own_bytes<<<1, 64>>>(zeros<unsigned char>(64), 1); }

__global__ void named_barriers(int *out) {
    __shared__ int slot[32];
    if (threadIdx.x < 32) {
        slot[threadIdx.x] = threadIdx.x;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        out[threadIdx.x] = slot[63 - threadIdx.x];
    }
}

CASE(ok_producer_and_consumer) { named_barriers<<<1, 64>>>(zeros(64)); }

__global__ void uneven_loop(int *out) {
    __shared__ int total;
    total = 0;
    __syncthreads();
    for (int i = 0; i < 1 + threadIdx.x / 32; i++) {
        atomicAdd(&total, 1);
        __syncthreads(); // bug_barrier_in_uneven_loop: barrier
    }
    atomicAdd(out, 1);
    __syncthreads();
}

CASE(bug_barrier_in_uneven_loop) { uneven_loop<<<1, 64>>>(zeros(1)); }

__global__ void shuffle_after_exit(int *out, int count) {
    if (threadIdx.x >= count)
        return;
    int sum = threadIdx.x;
    for (int step = 16; step; step /= 2)
        sum += __shfl_down_sync(~0U, sum, step); // bug_shuffle_from_exited: barrier
    if (threadIdx.x == 0)
        *out = sum;
}

CASE(bug_shuffle_from_exited) { shuffle_after_exit<<<1, 32>>>(zeros(1), 20); }
CASE(ok_whole_shuffle) { shuffle_after_exit<<<1, 64>>>(zeros(1), 32); }
