__global__ void wait_for_ever(volatile int *flag) {
    while (*flag != 1) {}
}

int main() {
    int *flag;
    cudaMalloc(&flag, sizeof *flag);
    cudaMemset(flag, 0, sizeof *flag);
    wait_for_ever<<<1, 32>>>(flag);
    return cudaDeviceSynchronize();
}
