// Measures on a GPU what the profiler's rules and cost model rest on.
// - `banks` lines: the cycles that a shared-memory request takes when 32 warps repeat it, which is its wavefronts.
//   Then come the lanes' element numbers, with -1 for a lane that takes no part.
// - `cost` lines: microseconds for launches, copies and two plain kernels.
#include <chrono>
#include <cstdio>
#include <cstdlib>

constexpr int REPEATS = 256, WARPS = 32;

struct Pattern {
    int elements[32];
};

template <int SIZE, bool STORES> __device__ void touch(unsigned at, unsigned &sum) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    if (STORES && SIZE == 4)
        asm volatile("st.volatile.shared.u32 [%0], %0;" ::"r"(at));
    else if (STORES && SIZE == 8)
        asm volatile("st.volatile.shared.v2.u32 [%0], {%0, %0};" ::"r"(at));
    else if (STORES)
        asm volatile("st.volatile.shared.v4.u32 [%0], {%0, %0, %0, %0};" ::"r"(at));
    else if (SIZE == 4)
        asm volatile("ld.volatile.shared.u32 %0, [%1];" : "=r"(a) : "r"(at));
    else if (SIZE == 8)
        asm volatile("ld.volatile.shared.v2.u32 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(at));
    else
        asm volatile("ld.volatile.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                     : "r"(at));
    sum ^= a ^ b ^ c ^ d;
}

template <int SIZE, bool STORES> __global__ void repeat(Pattern pattern, long long *cycles, unsigned *sink) {
    __shared__ uint4 room[2048];
    int element = pattern.elements[threadIdx.x % 32];
    unsigned at = (unsigned)__cvta_generic_to_shared(room) + element * SIZE, sum = 0;
    __syncthreads();
    long long start = clock64();
    if (element >= 0) {
#pragma unroll 16
        for (int i = 0; i < REPEATS; i++)
            touch<SIZE, STORES>(at, sum);
    }
    sink[threadIdx.x] = sum;
    __syncthreads();
    *cycles = clock64() - start;
}

template <int SIZE, bool STORES> void time_pattern(const Pattern &pattern, long long *cycles) {
    long long taken = 0;
    for (int i = 0; i < 2; i++)
        repeat<SIZE, STORES><<<1, 32 * WARPS>>>(pattern, cycles, (unsigned *)(cycles + 1));
    cudaMemcpy(&taken, cycles, sizeof taken, cudaMemcpyDeviceToHost);
    printf("banks %s %d %.2f", STORES ? "st" : "ld", SIZE, (double)taken / REPEATS / WARPS);
    for (int element : pattern.elements)
        printf(" %d", element);
    puts("");
}

int element_of(int kind, int lane, const Pattern &so_far) {
    static const int strides[] = {0, 1, 2, 3, 4, 8, 16, 32, 33};
    switch (kind) {
    case 0 ... 8: return lane * strides[kind];
    case 9: return lane / 2;
    case 10: return lane / 4;
    case 11: return lane / 8;
    case 12: return lane / 16 * 32;
    case 13: return lane % 2;
    case 14: return lane % 4;
    case 15: return lane % 8;
    case 16: return lane % 16;
    case 17: return lane < 8 ? lane : -1;
    case 18: return lane < 16 ? lane : -1;
    case 19: return lane % 2 ? -1 : lane / 2;
    case 20: return lane % 8 ? -1 : lane;
    case 21: return lane < 16 ? lane / 2 : lane / 4 * 2 + lane % 2;
    case 22: return lane < 16 ? lane / 2 : lane;
    case 23: return lane < 8 ? lane * 32 : -1;
    }
    switch (kind % 6) {
    case 0: return rand() % 256;
    case 1: return lane & 1 ? so_far.elements[lane - 1] : rand() % 64;
    case 2: return lane & 2 ? so_far.elements[lane - 2] : rand() % 64;
    case 3: return rand() % 2 ? -1 : rand() % 128;
    case 4: return lane < 16 && lane & 1 ? so_far.elements[lane - 1] : rand() % 64;
    default: return rand() % 4 ? -1 : rand() % 16 * 8;
    }
}

__global__ void nothing() {
}

__global__ void copy_strided(const float *in, float *out, int stride) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * stride];
}

template <typename Work> void time_work(const char *name, int count, Work work) {
    using Clock = std::chrono::steady_clock;
    auto microseconds = [&](Clock::duration span) { return std::chrono::duration<double>(span).count() * 1e6 / count; };
    work();
    cudaDeviceSynchronize();
    auto start = Clock::now();
    for (int i = 0; i < count; i++)
        work();
    auto queued = Clock::now();
    cudaDeviceSynchronize();
    printf("cost %s: queued in %.2f, done in %.2f\n", name, microseconds(queued - start),
           microseconds(Clock::now() - start));
}

void time_costs() {
    constexpr size_t BYTES = 64 << 20;
    float *a, *b, *pinned, *pageable = (float *)calloc(BYTES, 1);
    cudaMalloc(&a, 8 * BYTES);
    cudaMalloc(&b, BYTES);
    cudaMallocHost(&pinned, BYTES);
    time_work("empty launch", 500, [&] { nothing<<<1, 32>>>(); });
    time_work("empty launch and wait", 500, [&] { nothing<<<1, 32>>>(), cudaDeviceSynchronize(); });
    time_work("4 bytes from pinned", 500, [&] { cudaMemcpyAsync(a, pinned, 4, cudaMemcpyDefault); });
    time_work("64 MiB from pinned", 4, [&] { cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyDefault); });
    time_work("64 MiB to pinned", 4, [&] { cudaMemcpyAsync(pinned, a, BYTES, cudaMemcpyDefault); });
    time_work("64 MiB from pageable", 4, [&] { cudaMemcpyAsync(a, pageable, BYTES, cudaMemcpyDefault); });
    time_work("64 MiB to pageable", 4, [&] { cudaMemcpyAsync(pageable, a, BYTES, cudaMemcpyDefault); });
    time_work("64 MiB on the device", 20, [&] { cudaMemcpyAsync(b, a, BYTES, cudaMemcpyDefault); });
    time_work("64 MiB filled", 20, [&] { cudaMemsetAsync(b, 1, BYTES); });
    time_work("kernel that copies 64 MiB", 20, [&] { copy_strided<<<BYTES / 1024, 256>>>(a, b, 1); });
    time_work("the same with a stride of 8", 20, [&] { copy_strided<<<BYTES / 1024, 256>>>(a, b, 8); });
}

int main() {
    long long *cycles;
    cudaMalloc(&cycles, 8 + 4 * 32 * WARPS);
    for (int kind = 0; kind < 48; kind++) {
        Pattern pattern;
        for (int lane = 0; lane < 32; lane++)
            pattern.elements[lane] = element_of(kind, lane, pattern);
        time_pattern<4, false>(pattern, cycles);
        time_pattern<8, false>(pattern, cycles);
        time_pattern<16, false>(pattern, cycles);
        time_pattern<4, true>(pattern, cycles);
        time_pattern<8, true>(pattern, cycles);
        time_pattern<16, true>(pattern, cycles);
    }
    time_costs();
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
