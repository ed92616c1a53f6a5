// As much of CUDA as generated kernels use, for the host. Blocks run one after another.
#include <math.h>
#include <pthread.h>

#define __global__
#define __device__
#define __shared__
#define __constant__

typedef unsigned u32;
typedef long long s64;
typedef unsigned long long u64;

struct Index {
    u32 x, y;
};
static thread_local Index threadIdx;
static Index blockIdx, blockDim, gridDim;

static u32 rank() {
    return threadIdx.y * blockDim.x + threadIdx.x;
}

template <class To, class From> static To bits_of(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> static T reverse(T a) {
    T result = 0;
    for (u32 i = 0; i < 8 * sizeof a; i++, a /= 2)
        result = result * 2 + a % 2;
    return result;
}

#define __float_as_uint bits_of<u32>
#define __uint_as_float bits_of<float>
#define __double_as_longlong bits_of<s64>
#define __longlong_as_double bits_of<double>
#define __brev reverse<u32>
#define __brevll reverse<u64>
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
static int __clz(int a) {
    return a ? __builtin_clz(a) : 32;
}
static int __clzll(s64 a) {
    return a ? __builtin_clzll(a) : 64;
}
static int __mulhi(int a, int b) {
    return (s64)a * b >> 32;
}
static u32 __umulhi(u32 a, u32 b) {
    return (u64)a * b >> 32;
}
static s64 __mul64hi(s64 a, s64 b) {
    return (__int128)a * b >> 64;
}
static u64 __umul64hi(u64 a, u64 b) {
    return (unsigned __int128)a * b >> 64;
}
static int __mul24(u32 a, u32 b) {
    return (s64)((int)(a << 8) >> 8) * ((int)(b << 8) >> 8);
}
static u32 __umul24(u32 a, u32 b) {
    return (a & 0xffffff) * (b & 0xffffff);
}
static u32 __sad(s64 a, s64 b, u32 c) {
    return __builtin_llabs(a - b) + c;
}
#define __usad __sad

static u32 __byte_perm(u32 a, u32 b, u32 selectors) {
    unsigned char bytes[8], result[4];
    __builtin_memcpy(bytes, &a, 4);
    __builtin_memcpy(bytes + 4, &b, 4);
    for (int i = 0; i < 4; i++, selectors /= 16)
        result[i] = bytes[selectors % 16];
    return result[0] | result[1] << 8 | result[2] << 16 | (u32)result[3] << 24;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

#define ATOMIC(name, update)                                        \
    template <class T> static T name(T *cell, T a, T swapped = 0) { \
        pthread_mutex_lock(&lock);                                  \
        T old = *cell;                                              \
        *cell = update;                                             \
        pthread_mutex_unlock(&lock);                                \
        return old;                                                 \
    }
ATOMIC(atomicAdd, (u64)old + a)
ATOMIC(atomicSub, (u64)old - a)
ATOMIC(atomicMin, a < old ? a : old)
ATOMIC(atomicMax, a > old ? a : old)
ATOMIC(atomicAnd, old &a)
ATOMIC(atomicOr, old | a)
ATOMIC(atomicXor, old ^ a)
ATOMIC(atomicExch, a)
ATOMIC(atomicCAS, old == a ? swapped : old)
ATOMIC(atomicInc, old < a ? old + 1 : 0)
ATOMIC(atomicDec, old != 0 && old <= a ? old - 1 : a)

// A set of threads has at most one meeting open. Meetings are never freed, as the process ends with the launch.
struct Meeting {
    u64 members, arrived;
    s64 values[64];
    Meeting *next;
};
static Meeting *open_meetings;
static pthread_cond_t has_met = PTHREAD_COND_INITIALIZER;

static const s64 *meet(u64 members, s64 value) {
    pthread_mutex_lock(&lock);
    Meeting **link = &open_meetings;
    while (*link && (*link)->members != members)
        link = &(*link)->next;
    Meeting *meeting = *link ? *link : *link = new Meeting{members};
    meeting->values[rank()] = value;
    meeting->arrived |= 1ull << rank();
    if (meeting->arrived == members) {
        *link = meeting->next;
        pthread_cond_broadcast(&has_met);
    }
    while (meeting->arrived != members)
        pthread_cond_wait(&has_met, &lock);
    pthread_mutex_unlock(&lock);
    return meeting->values;
}

static int block_size() {
    return blockDim.x * blockDim.y;
}

static int __syncthreads_count(bool a) {
    const s64 *values = meet(~0ull >> (64 - block_size()), a);
    int count = 0;
    for (int i = 0; i < block_size(); i++)
        count += values[i];
    return count;
}
static int __syncthreads_and(bool a) {
    return __syncthreads_count(a) == block_size();
}
static int __syncthreads_or(bool a) {
    return __syncthreads_count(a) > 0;
}
static void __syncthreads() {
    __syncthreads_count(false);
}

static const s64 *warp_meet(u32 lanes, s64 value) {
    return meet((u64)lanes << (rank() & 32), value) + (rank() & 32);
}

#define SHUFFLE(name, source)                                                            \
    static int name(u32 lanes, int a, int b, int width) {                                \
        int lane = rank() % 32, first = lane & -width, from = source;                    \
        return warp_meet(lanes, a)[from >= first && from < first + width ? from : lane]; \
    }
SHUFFLE(__shfl_sync, first + b)
SHUFFLE(__shfl_up_sync, lane - b)
SHUFFLE(__shfl_down_sync, lane + b)
SHUFFLE(__shfl_xor_sync, lane ^ b)

#define FOLD(name, Type, start, update)                 \
    static Type name(u32 lanes, Type a) {               \
        const s64 *values = warp_meet(lanes, a);        \
        Type total = start;                             \
        for (int lane = 0; lane < 32; lane++) {         \
            Type b = values[lane];                      \
            total = lanes >> lane & 1 ? update : total; \
        }                                               \
        return total;                                   \
    }
FOLD(__ballot_sync, u32, 0, total | b << lane)
FOLD(__match_any_sync, u32, 0, total | (u32)(a == b) << lane)
FOLD(__all_sync, bool, true, total &&b)
FOLD(__any_sync, bool, false, total || b)
FOLD(__reduce_add_sync, u32, 0, total + b)
FOLD(__reduce_min_sync, int, a, b < total ? b : total)
FOLD(__reduce_max_sync, int, a, b > total ? b : total)
FOLD(__reduce_and_sync, u32, a, total &b)
FOLD(__reduce_or_sync, u32, a, total | b)
FOLD(__reduce_xor_sync, u32, 0, total ^ b)

// Calls a kernel, given the address of each of its arguments.
typedef void Body(void **);

struct Start {
    Body *body;
    void **arguments;
    Index index;
    pthread_t thread;
};

static void *start_run(void *data) {
    Start *start = (Start *)data;
    threadIdx = start->index;
    start->body(start->arguments);
    return nullptr;
}

// Threads that never meet need not run at once, and then cost no host thread.
static void launch(u32 blocks, u32 columns, u32 rows, bool do_threads_meet, Body *body, void **arguments) {
    Start starts[64];
    gridDim = {blocks, 1};
    blockDim = {columns, rows};
    for (blockIdx = {0, 0}; blockIdx.x < blocks; blockIdx.x++) {
        for (int i = 0; i < block_size(); i++) {
            starts[i] = {body, arguments, {i % columns, i / columns}};
            if (!do_threads_meet)
                start_run(&starts[i]);
            else if (pthread_create(&starts[i].thread, nullptr, start_run, &starts[i]))
                __builtin_trap();
        }
        for (int i = 0; do_threads_meet && i < block_size(); i++)
            pthread_join(starts[i].thread, nullptr);
    }
}
