// GCC's offloading, built with -fopenacc or -fopenmp. It can fall back to the host in silence, so it asks where it ran.
#include <omp.h>
#include <openacc.h>
#include <stdio.h>

enum { COUNT = 10000 };

int main() {
    static int x[COUNT], y[COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = i;
    long sum = 0;
#ifdef _OPENACC
#define IS_ON_DEVICE acc_on_device(acc_device_nvidia)
#pragma acc parallel loop gang worker vector copyin(x) copyout(y) reduction(+ : sum)
#else
#define IS_ON_DEVICE !omp_is_initial_device()
#pragma omp target teams distribute parallel for simd map(to : x) map(from : y) reduction(+ : sum)
#endif
    for (int i = 0; i < COUNT; i++) {
        y[i] = IS_ON_DEVICE ? 2 * x[i] : 0;
        sum += y[i];
    }
    bool is_right = sum == (long)COUNT * (COUNT - 1);
    for (int i = 0; i < COUNT; i++)
        is_right &= y[i] == 2 * i;
    printf("sum %ld\n", sum);
    return is_right ? 0 : 1;
}
