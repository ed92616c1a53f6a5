// Bounds, unset values, frees and leaks, and the correct forms that lie next to them.
#include <mma.h>

#include "cases.h"

__device__ int table[16], next_table[16];

__global__ void look_up(int *out, int index) {
    *out = table[index] + next_table[0]; // bug_past_variable: out-of-bounds
}

CASE(bug_past_variable) { look_up<<<1, 1>>>(zeros(1), 16); }
CASE(ok_variable) { look_up<<<1, 1>>>(zeros(1), 15); }

__device__ __noinline__ void put(int *row, int index) {
    row[index] = index; // bug_before_shared_by_pointer bug_past_local_by_pointer: out-of-bounds
}

__global__ void two_rows(int *out, int index) {
    __shared__ int first[32], second[32];
    first[threadIdx.x] = second[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        put(first, 0);
        put(second, index);
    }
    __syncthreads();
    out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x];
}

CASE(bug_before_shared_by_pointer) { two_rows<<<1, 32>>>(zeros(32), -1); }
CASE(ok_shared_by_pointer) { two_rows<<<1, 32>>>(zeros(32), 31); }

__global__ void two_locals(int *out, int index) {
    int first[8] = {}, second[8] = {};
    put(first, index);
    put(second, 1);
    *out = first[index % 8] + second[index % 8];
}

CASE(bug_past_local_by_pointer) { two_locals<<<1, 1>>>(zeros(1), 8); }
CASE(ok_local_by_pointer) { two_locals<<<1, 1>>>(zeros(1), 7); }

__global__ void far_store(int *near, long distance) {
    near[distance] = 1; // bug_into_another_buffer: out-of-bounds
}

CASE(bug_into_another_buffer) {
    int *a = zeros(32), *b = zeros(32);
    far_store<<<1, 1>>>(a, b - a);
}

__global__ void heap_use(int **kept, int index, bool frees) {
    int *block = (int *)malloc(16);
    block[index] = 1; // bug_past_heap_block: out-of-bounds
    *kept = block;
    if (frees)
        free(block);
}

CASE(bug_past_heap_block) { heap_use<<<1, 1>>>(zeros<int *>(1), 4, true); }
CASE(bug_heap_leak) { heap_use<<<1, 1>>>(zeros<int *>(1), 0, false); } // bug_heap_leak: leak
CASE(ok_heap) { heap_use<<<1, 1>>>(zeros<int *>(1), 3, true); }

CASE(ok_reset_frees_all) {
    int **kept;
    cudaMalloc(&kept, sizeof *kept);
    heap_use<<<1, 1>>>(kept, 0, false);
    cudaDeviceReset();
}

CASE(bug_managed_leak) {
    int *values;
    cudaMallocManaged(&values, 64); // bug_managed_leak: leak
}

__global__ void release(int **kept) {
    free(*kept); // bug_double_free: use-after-free
}

CASE(bug_double_free) {
    int **kept = zeros<int *>(1);
    heap_use<<<1, 1>>>(kept, 0, true);
    release<<<1, 1>>>(kept);
}

__global__ void touch(int *values) {
    values[threadIdx.x] = 1; // bug_after_ordered_free: use-after-free
}

CASE(bug_after_ordered_free) {
    int *values;
    cudaMallocAsync(&values, 128, 0);
    cudaFreeAsync(values, 0);
    touch<<<1, 32>>>(values);
}

__global__ void wide_load(const char *bytes, double *out) {
    *out = *(const double *)(bytes + 4); // bug_misaligned_double: misaligned
}

CASE(bug_misaligned_double) { wide_load<<<1, 1>>>(zeros<char>(16), zeros<double>(1)); }

__global__ void accumulate(int *sum) {
    atomicAdd(sum, 1); // bug_counter_never_cleared: uninitialized
}

CASE(bug_counter_never_cleared) {
    int *sum = unset(1);
    accumulate<<<1, 32>>>(sum);
    fetch(sum, 1);
}

__global__ void gather(const int *indices, const int *in, int *out) {
    out[threadIdx.x] = in[indices[threadIdx.x] & 31]; // bug_unset_index: uninitialized
}

CASE(bug_unset_index) {
    int *indices = unset(32);
    cudaMemset(indices, 0, 32); // bytes, where elements were meant
    gather<<<1, 32>>>(indices, zeros(32), zeros(32));
}

__global__ void print_it(const int *in) {
    printf("%d\n", *in); // bug_unset_printed: uninitialized
}

CASE(bug_unset_printed) { print_it<<<1, 1>>>(unset(1)); }

__global__ void scale(const float *in, float *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x]; // bug_unset_through_copy: uninitialized
}

CASE(bug_unset_through_copy) {
    float *a = unset<float>(32), *b = zeros<float>(32), *out = zeros<float>(32);
    cudaMemcpy(b, a, 128, cudaMemcpyDeviceToDevice);
    scale<<<1, 32>>>(b, out);
    fetch(out, 32);
}

__global__ void partial_sum(const int *in, int *out, int count, bool pads) {
    __shared__ int parts[64];
    if (threadIdx.x < count)
        parts[threadIdx.x] = in[threadIdx.x];
    else if (pads)
        parts[threadIdx.x] = 0;
    for (int step = 32; step; step /= 2) {
        __syncthreads();
        if (threadIdx.x < step)
            parts[threadIdx.x] += parts[threadIdx.x + step];
    }
    if (threadIdx.x == 0)
        *out = parts[0]; // bug_tail_not_padded: uninitialized
}

CASE(bug_tail_not_padded) { partial_sum<<<1, 64>>>(zeros(50), zeros(1), 50, false); }
CASE(ok_tail_padded) { partial_sum<<<1, 64>>>(zeros(50), zeros(1), 50, true); }

struct Padded {
    char tag;
    double value;
    unsigned low : 3, high : 5;
};

__global__ void make_padded(Padded *out) {
    Padded made;
    made.tag = 1;
    made.value = threadIdx.x;
    made.low = threadIdx.x;
    made.high = 2;
    out[threadIdx.x] = made;
}

__global__ void use_padded(const Padded *in, Padded *copy, int *out) {
    Padded own = copy[threadIdx.x] = in[threadIdx.x];
    if (own.low > 2 && own.tag)
        out[threadIdx.x] = own.value + own.high;
}

CASE(ok_padding_and_bit_fields) {
    Padded *a = unset<Padded>(32), *b = unset<Padded>(32);
    make_padded<<<1, 32>>>(a);
    use_padded<<<1, 32>>>(a, b, zeros(32));
    fetch(b, 32);
}

__global__ void select_set(const float *in, float *out, int count) {
    float value = in[threadIdx.x] * 3;
    out[threadIdx.x] = threadIdx.x < count ? value : 0;
}

CASE(ok_unset_discarded) {
    float *in = unset<float>(32), *out = unset<float>(64);
    cudaMemset(in, 0, 40);
    select_set<<<1, 32>>>(in, out, 10);
    fetch(out, 64);
}

CASE(ok_pitched) {
    float *rows, host[4][32] = {};
    size_t pitch;
    cudaMallocPitch(&rows, &pitch, sizeof *host, 4);
    cudaMemcpy2D(rows, pitch, host, sizeof *host, sizeof *host, 4, cudaMemcpyHostToDevice);
    scale<<<1, 32>>>(rows + 3 * pitch / sizeof *rows, rows);
    fetch(rows, pitch);
    cudaFree(rows);
}

__global__ void tile_product(const half *a, float *out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, a, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(out, sum, 16, mem_row_major); // bug_unset_tile: uninitialized
}

static void multiply(const half *a) {
    float *out = unset<float>(256);
    tile_product<<<1, 32>>>(a, out);
    fetch(out, 256);
}

CASE(ok_tile) { multiply(zeros<half>(256)); }
CASE(bug_unset_tile) { multiply(unset<half>(256)); }
