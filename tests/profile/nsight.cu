// Kernels whose sectors and bank conflicts Nsight Compute can count too, one launch each. docs/profile.md has both
// commands and their answers.
#include <cstdio>

constexpr int BLOCKS = 4, THREADS = 256, COUNT = BLOCKS * THREADS, TILE = 32;

__device__ int global_index() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void strided(const float *in, float *out) {
    int i = global_index();
    out[i + 1] = in[3 * i];
}

__global__ void broadcast(const float *in, float *out) {
    __shared__ float words[THREADS];
    words[threadIdx.x] = in[blockIdx.x];
    __syncthreads();
    out[global_index()] = words[threadIdx.x / 32];
}

__global__ void vectors(const float4 *in, float4 *out) {
    __shared__ float4 quads[2 * THREADS];
    quads[2 * threadIdx.x] = in[global_index()];
    __syncthreads();
    out[2 * global_index()] = quads[2 * (threadIdx.x ^ 32)];
}

__global__ void pairs(const double *in, double *out) {
    __shared__ double values[THREADS];
    values[threadIdx.x] = in[global_index()];
    __syncthreads();
    out[global_index()] = values[threadIdx.x / 2] + values[threadIdx.x * 4 % THREADS];
}

template <int PITCH> __global__ void transpose(const float *in, float *out) {
    __shared__ float tile[TILE][PITCH];
    int i = (blockIdx.x * TILE + threadIdx.y) * TILE + threadIdx.x;
    tile[threadIdx.y][threadIdx.x] = in[i];
    __syncthreads();
    out[i] = tile[threadIdx.x][threadIdx.y];
}

__global__ void scattered(const float *in, float *out) {
    __shared__ float words[THREADS];
    unsigned hash = global_index() * 2654435761U;
    hash = (hash ^ hash >> 15) * 2246822519U;
    words[threadIdx.x] = in[hash >> 22];
    __syncthreads();
    if (threadIdx.x % 3)
        out[global_index()] = words[hash >> 24];
}

int main() {
    float *in, *out;
    cudaMalloc(&in, 8 * COUNT * sizeof(float));
    cudaMalloc(&out, 8 * COUNT * sizeof(float));
    strided<<<BLOCKS, THREADS>>>(in, out);
    broadcast<<<BLOCKS, THREADS>>>(in, out);
    vectors<<<BLOCKS, THREADS>>>((float4 *)in, (float4 *)out);
    pairs<<<BLOCKS, THREADS>>>((double *)in, (double *)out);
    transpose<TILE><<<BLOCKS, dim3(TILE, TILE)>>>(in, out);
    transpose<TILE + 1><<<BLOCKS, dim3(TILE, TILE)>>>(in, out);
    scattered<<<BLOCKS, THREADS>>>(in, out);
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
