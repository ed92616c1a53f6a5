// The benchmark's kernels. workloads.c has each as plain C. To remake kernels.ptx:
//     nvcc -ptx -arch=compute_90 -O3 -fmad=false kernels.cu
#define KERNEL(name) extern "C" __global__ void name(const unsigned *__restrict__ in, unsigned *__restrict__ out, int n)
#define GLOBAL_X ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define GLOBAL_Y ((int)(blockIdx.y * blockDim.y + threadIdx.y))

static __device__ float unit(unsigned bits) {
    return __uint_as_float(bits >> 9 | 0x3f800000) - 1.0f;
}

KERNEL(stream) {
    int i = GLOBAL_X;
    if (i < n)
        out[i] = __float_as_uint(fmaf(unit(in[i]), 1.5f, 0.25f));
}

KERNEL(tiles) {
    __shared__ float left[16][16], right[16][16];
    int x = GLOBAL_X, y = GLOBAL_Y;
    float sum = 0;
    for (int first = 0; first < n; first += 16) {
        left[threadIdx.y][threadIdx.x] = unit(in[y * n + first + threadIdx.x]);
        right[threadIdx.y][threadIdx.x] = unit(in[(first + threadIdx.y) * n + x]);
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum = fmaf(left[threadIdx.y][k], right[k][threadIdx.x], sum);
        __syncthreads();
    }
    out[y * n + x] = __float_as_uint(sum);
}

KERNEL(julia) {
    float scale = 1.0f / 128, x = (GLOBAL_X - n / 2) * scale, y = (GLOBAL_Y - n / 2) * scale;
    int count = 0;
    for (; count < 200 && x * x + y * y < 4; count++) {
        float next = x * x - y * y - 0.12f;
        y = 2 * x * y + 0.74f;
        x = next;
    }
    out[GLOBAL_Y * n + GLOBAL_X] = count;
}

KERNEL(gather) {
    int i = GLOBAL_X;
    unsigned sum = 0;
    for (int j = i, end = i + in[i] % 24; j < end; j++)
        sum += in[in[j] & 0xfff];
    out[i] = sum;
}

KERNEL(sort) {
    __shared__ unsigned keys[256];
    int t = threadIdx.x;
    keys[t] = in[GLOBAL_X];
    for (int run = 2; run <= 256; run *= 2) {
        for (int apart = run / 2; apart; apart /= 2) {
            __syncthreads();
            unsigned mine = keys[t], other = keys[t ^ apart];
            __syncthreads();
            keys[t] = ((t & run) == 0) == ((t & apart) == 0) ? min(mine, other) : max(mine, other);
        }
    }
    out[GLOBAL_X] = keys[t];
}

KERNEL(blur) {
    const unsigned char *pixels = (const unsigned char *)in;
    int x = GLOBAL_X, y = GLOBAL_Y, sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum += pixels[min(max(y + dy, 0), n - 1) * n + min(max(x + dx, 0), n - 1)];
    out[y * n + x] = sum / 9;
}

KERNEL(newton) {
    double square = 1 + (in[GLOBAL_X] & 0xffff), root = 1;
    for (int step = 0; step < 16; step++)
        root = 0.5 * (root + square / root);
    out[GLOBAL_X] = (unsigned)(root * 4096);
}

static __device__ __noinline__ unsigned long long scramble(unsigned long long state, unsigned round) {
    state = (state << 23 | state >> 41) * 0x9e3779b97f4a7c15 + round;
    return state ^ state >> 29;
}

KERNEL(calls) {
    unsigned long long state = in[GLOBAL_X];
    for (unsigned round = 0; round < 24; round++)
        state = scramble(state, round);
    out[GLOBAL_X] = (unsigned)state;
}

KERNEL(median) {
    unsigned sorted[9];
#pragma unroll 1
    for (int k = 0; k < 9; k++) {
        unsigned key = in[GLOBAL_X + k];
        int at = k;
        for (; at > 0 && sorted[at - 1] > key; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = key;
    }
    out[GLOBAL_X] = sorted[4];
}

KERNEL(tally) {
    __shared__ unsigned counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int shift = 0; shift < 32; shift += 8)
        atomicAdd(&counts[in[GLOBAL_X] >> shift & 255], 1);
    __syncthreads();
    out[GLOBAL_X] = counts[threadIdx.x];
}

KERNEL(scan) {
    unsigned sum = in[GLOBAL_X];
    for (int apart = 1; apart < 32; apart *= 2) {
        unsigned before = __shfl_up_sync(0xffffffff, sum, apart);
        sum += threadIdx.x % 32 >= apart ? before : 0;
    }
    out[GLOBAL_X] = sum;
}

KERNEL(nothing) {}
