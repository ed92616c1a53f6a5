// The commonest part of CUDA C++, over clang's builtins, for a kernel that is compiled with no toolkit.
#include <__clang_cuda_builtin_vars.h>
#include <stddef.h>
#include <stdint.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define PTXVM_INLINE __device__ __forceinline__ __attribute__((nodebug))

extern "C" __device__ int printf(const char *, ...);
extern "C" __device__ void *malloc(size_t);
extern "C" __device__ void free(void *);

PTXVM_INLINE void __trap() { __builtin_trap(); }
PTXVM_INLINE void __threadfence() { __nvvm_membar_gl(); }
PTXVM_INLINE void __threadfence_block() { __nvvm_membar_cta(); }
PTXVM_INLINE void __syncwarp(unsigned mask = ~0u) { __nvvm_bar_warp_sync(mask); }
PTXVM_INLINE unsigned __ballot_sync(unsigned mask, int vote) { return __nvvm_vote_ballot_sync(mask, vote); }
PTXVM_INLINE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
PTXVM_INLINE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
PTXVM_INLINE int __popc(unsigned bits) { return __builtin_popcount(bits); }
PTXVM_INLINE int __ffs(int bits) { return __builtin_ffs(bits); }
PTXVM_INLINE int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
PTXVM_INLINE float sqrtf(float a) { return __builtin_sqrtf(a); }
PTXVM_INLINE float fabsf(float a) { return __builtin_fabsf(a); }
PTXVM_INLINE float fminf(float a, float b) { return __builtin_fminf(a, b); }
PTXVM_INLINE float fmaxf(float a, float b) { return __builtin_fmaxf(a, b); }
PTXVM_INLINE float fmaf(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
template <class T> PTXVM_INLINE T min(T a, T b) { return b < a ? b : a; }
template <class T> PTXVM_INLINE T max(T a, T b) { return a < b ? b : a; }

#define PTXVM_SHUFFLE(name, mode, clamp)                                                                 \
    template <class T> PTXVM_INLINE T name(unsigned mask, T value, int lane, int width = 32) {           \
        int bits = __builtin_bit_cast(int, value);                                                       \
        return __builtin_bit_cast(T, __nvvm_shfl_sync_##mode##_i32(mask, bits, lane, (32 - width) << 8 | clamp)); \
    }
PTXVM_SHUFFLE(__shfl_sync, idx, 31)
PTXVM_SHUFFLE(__shfl_up_sync, up, 0)
PTXVM_SHUFFLE(__shfl_down_sync, down, 31)
PTXVM_SHUFFLE(__shfl_xor_sync, bfly, 31)

#define PTXVM_ATOMIC(name, builtin) \
    template <class T, class U> PTXVM_INLINE T name(T *place, U value) { return builtin(place, (T)value, __ATOMIC_RELAXED); }
PTXVM_ATOMIC(atomicAdd, __atomic_fetch_add)
PTXVM_ATOMIC(atomicSub, __atomic_fetch_sub)
PTXVM_ATOMIC(atomicMin, __atomic_fetch_min)
PTXVM_ATOMIC(atomicMax, __atomic_fetch_max)
PTXVM_ATOMIC(atomicAnd, __atomic_fetch_and)
PTXVM_ATOMIC(atomicOr, __atomic_fetch_or)
PTXVM_ATOMIC(atomicXor, __atomic_fetch_xor)
PTXVM_ATOMIC(atomicExch, __atomic_exchange_n)
PTXVM_INLINE float atomicAdd(float *place, float value) { return __nvvm_atom_add_gen_f(place, value); }
template <class T, class U, class V> PTXVM_INLINE T atomicCAS(T *place, U expected, V value) {
    return __sync_val_compare_and_swap(place, (T)expected, (T)value);
}
