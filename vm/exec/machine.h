/* machine.h: what all of a device's launches share: its settings, its memory and its output. */
#pragma once

#include "vm/lanes/lanes.h"
#include "vm/memory/memory.h"

/* An H100's limits. */
enum {
    MULTIPROCESSORS = 132,
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_WIDTH = INT32_MAX,
    MAX_GRID_HEIGHT = 65535,
    MAX_SHARED_BYTES = 232448,
    MULTIPROCESSOR_WARPS = 64,
    MULTIPROCESSOR_BLOCKS = 32,
    MULTIPROCESSOR_SHARED_BYTES = 233472,
    PORTABLE_CLUSTER_BLOCKS = 8,
    MAX_CLUSTER_BLOCKS = 16,
    BARRIER_COUNT = 16,
    WARPGROUP_THREADS = 128,
    SHARED_GRAIN = 128,
};

#define DEVICE_MEMORY_BYTES (UINT64_C(80) << 30)

/* In the order of ptxvm_limit. */
typedef enum Limit { LIMIT_STACK, LIMIT_PRINTF, LIMIT_HEAP, LIMIT_COUNT } Limit;

typedef struct Settings {
    uint32_t threads;
    CpuLevel level;
    bool is_seeded; /* one host thread, and a schedule and clocks that depend on `seed` alone */
    bool is_lockstep, is_lenient;
    bool is_plain; /* the plain lowering, one warp at a time */
    uint64_t seed;
    uint64_t max_steps; /* 0 for no limit */
    uint64_t multiprocessors, memory_size;
    uint64_t report_after; /* seconds, or 0 for never */
    uint32_t checks;       /* a bit for each CheckKind */
    bool is_profiled;
} Settings;

typedef enum Channel { CHANNEL_PRINTF, CHANNEL_NOTICE } Channel;
typedef void OutputFn(void *context, Channel channel, const char *text, size_t length);

typedef struct Machine {
    Settings settings;
    Memory memory;
    pthread_mutex_t wide_atomic_lock; /* held during each 128-bit atomic */
    pthread_mutex_t output_lock;
    OutputFn *output;
    void *output_context;
    _Atomic uint32_t program_count;
    struct Subscriber *subscribers;       /* see vm/observe/events.h */
    struct Chronicle *chronicle;          /* or NULL; this and the next serve a whole family */
    struct Inspector *inspector;          /* or NULL */
    _Atomic uint64_t limits[LIMIT_COUNT]; /* in bytes */
    /* The device runtime's function of a name that has lost its prefix, or NULL. */
    const struct ServiceInfo *(*runtime_service)(const char *name);
} Machine;

/* Observers imply a seed, and that and lockstep the plain lowering; the settings are completed to say so. */
void machine_init(Machine *machine, Settings settings, OutputFn *output, void *context);
void machine_destroy(Machine *machine);
void machine_output(Machine *machine, Channel channel, const char *text, size_t length);

static inline unsigned machine_group_warps(const Machine *machine) {
    return machine->settings.is_plain ? 1 : GROUP_WARPS;
}

/* `shared_size` is all that a block has, static and dynamic. */
uint32_t blocks_per_multiprocessor(uint32_t block_threads, uint64_t shared_size);

static inline uint64_t machine_resident_blocks(const Machine *machine, uint32_t block_threads, uint64_t shared_size) {
    return machine->settings.multiprocessors * blocks_per_multiprocessor(block_threads, shared_size);
}

CpuLevel cpu_best_level(void);
const char *cpu_level_name(CpuLevel level);
