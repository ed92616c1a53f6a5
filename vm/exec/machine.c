#include "vm/exec/machine.h"

enum { DEFAULT_STACK_BYTES = 1 << 10, DEFAULT_PRINTF_BYTES = 8650752, DEFAULT_HEAP_BYTES = 8 << 20 };

void machine_init(Machine *machine, Settings settings, OutputFn *output, void *context) {
    settings.is_seeded |= settings.checks || settings.is_profiled;
    settings.is_plain |= settings.is_seeded || settings.is_lockstep;
    if (settings.is_seeded)
        settings.threads = 1;
    *machine = (Machine){.settings = settings,
                         .output = output,
                         .output_context = context,
                         .limits = {DEFAULT_STACK_BYTES, DEFAULT_PRINTF_BYTES, DEFAULT_HEAP_BYTES}};
    memory_init(&machine->memory, settings.memory_size, DEFAULT_HEAP_BYTES);
    pthread_mutex_init(&machine->output_lock, NULL);
    pthread_mutex_init(&machine->wide_atomic_lock, NULL);
}

void machine_destroy(Machine *machine) {
    memory_destroy(&machine->memory);
    pthread_mutex_destroy(&machine->output_lock);
    pthread_mutex_destroy(&machine->wide_atomic_lock);
}

void machine_output(Machine *machine, Channel channel, const char *text, size_t length) {
    pthread_mutex_lock(&machine->output_lock);
    machine->output(machine->output_context, channel, text, length);
    pthread_mutex_unlock(&machine->output_lock);
}

uint32_t blocks_per_multiprocessor(uint32_t block_threads, uint64_t shared_size) {
    uint64_t taken = (shared_size + SHARED_BASE + SHARED_GRAIN - 1) / SHARED_GRAIN * SHARED_GRAIN;
    uint32_t by_warps = MULTIPROCESSOR_WARPS / ((block_threads + WARP_SIZE - 1) / WARP_SIZE);
    uint32_t by_shared = (uint32_t)(MULTIPROCESSOR_SHARED_BYTES / taken);
    uint32_t limit = by_warps < by_shared ? by_warps : by_shared;
    return limit < MULTIPROCESSOR_BLOCKS ? limit : MULTIPROCESSOR_BLOCKS;
}

CpuLevel cpu_best_level(void) {
#ifdef __x86_64__
    /* Every CPU with these three also has the F16C, BMI1, LZCNT and POPCNT that the level is compiled for. */
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return CPU_BASELINE;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
    return has_avx512 ? CPU_AVX512 : CPU_AVX2;
#else
    return CPU_BASELINE;
#endif
}

const char *cpu_level_name(CpuLevel level) {
    static const char NAMES[CPU_LEVEL_COUNT][12] = {"baseline", "avx2", "avx512"};
    return NAMES[level];
}
