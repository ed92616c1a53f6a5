__global__ void lines() {
    unsigned a = threadIdx.x + 1;
    a = a * a + 2;

    a ^= 1;
}
