// The program that the docs' examples run.
#include <cstdio>

__global__ void twice(int *values) { values[threadIdx.x] = 2 * threadIdx.x; }

int main() {
    int *values, results[64], sum = 0;
    cudaMalloc(&values, sizeof results);
    twice<<<1, 64>>>(values);
    cudaMemcpy(results, values, sizeof results, cudaMemcpyDeviceToHost);
    for (int result : results)
        sum += result;
    printf("sum %d\n", sum);
    return cudaFree(values);
}
