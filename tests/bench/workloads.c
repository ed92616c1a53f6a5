#include "tests/bench/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The host's compiler gets the instructions that ptxvm would use. */
#if defined(__x86_64__) && !defined(__clang__)
#define NATIVE(name)                                                                                          \
    __attribute__((target_clones("default", "arch=x86-64-v3"))) static void name(const uint32_t *restrict in, \
                                                                                 uint32_t *restrict out, int n)
#else
#define NATIVE(name) static void name(const uint32_t *restrict in, uint32_t *restrict out, int n)
#endif

typedef union Word {
    uint32_t bits;
    float value;
} Word;

static inline float unit(uint32_t bits) {
    return (Word){bits >> 9 | 0x3f800000}.value - 1.0F;
}

static inline int clamp(int value, int n) {
    return value < 0 ? 0 : value >= n ? n - 1 : value;
}

static inline void insert(uint32_t *sorted, int count, uint32_t key) {
    for (; count > 0 && sorted[count - 1] > key; count--)
        sorted[count] = sorted[count - 1];
    sorted[count] = key;
}

NATIVE(stream) {
    for (int i = 0; i < n; i++)
        out[i] = (Word){.value = fmaf(unit(in[i]), 1.5F, 0.25F)}.bits;
}

NATIVE(tiles) {
    memset(out, 0, sizeof *out * n * n);
    for (int y = 0; y < n; y++)
        for (int k = 0; k < n; k++)
            for (int x = 0; x < n; x++)
                out[y * n + x] =
                    (Word){.value = fmaf(unit(in[y * n + k]), unit(in[k * n + x]), (Word){out[y * n + x]}.value)}.bits;
}

NATIVE(julia) {
    (void)in;
    for (int i = 0, half = n / 2; i < n * n; i++) {
        int row = i / n;
        float x = (float)(i % n - half) / 128, y = (float)(row - half) / 128;
        for (out[i] = 0; out[i] < 200 && x * x + y * y < 4; out[i]++) {
            float next = x * x - y * y - 0.12F;
            y = 2 * x * y + 0.74F;
            x = next;
        }
    }
}

NATIVE(gather) {
    for (int i = 0; i < n; i++) {
        out[i] = 0;
        for (uint32_t j = 0; j < in[i] % 24; j++)
            out[i] += in[in[i + j] & 0xfff];
    }
}

NATIVE(sort) {
    for (int i = 0; i < n; i++)
        insert(out + (i - i % 256), i % 256, in[i]);
}

NATIVE(blur) {
    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            uint32_t sum = 0;
            for (int near = 0; near < 9; near++)
                sum += ((const uint8_t *)in)[clamp(y + near / 3 - 1, n) * n + clamp(x + near % 3 - 1, n)];
            out[y * n + x] = sum / 9;
        }
    }
}

NATIVE(newton) {
    for (int i = 0; i < n; i++) {
        double square = 1 + (in[i] & 0xffff), root = 1;
        for (int step = 0; step < 16; step++)
            root = 0.5 * (root + square / root);
        out[i] = (uint32_t)(root * 4096);
    }
}

NATIVE(calls) {
    for (int i = 0; i < n; i++) {
        uint64_t state = in[i];
        for (unsigned round = 0; round < 24; round++) {
            state = (state << 23 | state >> 41) * 0x9e3779b97f4a7c15 + round;
            state ^= state >> 29;
        }
        out[i] = (uint32_t)state;
    }
}

NATIVE(median) {
    for (int i = 0; i < n; i++) {
        uint32_t sorted[9];
        for (int k = 0; k < 9; k++)
            insert(sorted, k, in[i + k]);
        out[i] = sorted[4];
    }
}

NATIVE(tally) {
    memset(out, 0, sizeof *out * n);
    for (int i = 0; i < n; i++)
        for (int shift = 0; shift < 32; shift += 8)
            out[i - i % 256 + (in[i] >> shift & 255)]++;
}

NATIVE(scan) {
    for (int i = 0; i < n; i++)
        out[i] = in[i] + (i % 32 ? out[i - 1] : 0);
}

const Workload WORKLOADS[] = {
    {"stream", false, 1024, 1 << 23, stream}, {"tiles", true, 32, 384, tiles},
    {"julia", true, 64, 512, julia},          {"gather", false, 1024, 1 << 18, gather},
    {"sort", false, 512, 1 << 18, sort},      {"blur", true, 48, 1024, blur},
    {"newton", false, 512, 1 << 19, newton},  {"calls", false, 512, 1 << 18, calls},
    {"median", false, 512, 1 << 18, median},  {"tally", false, 1024, 1 << 21, tally},
    {"scan", false, 512, 1 << 22, scan},
};
const size_t WORKLOAD_COUNT = sizeof WORKLOADS / sizeof *WORKLOADS;

static void give_up(const char *message) {
    fprintf(stderr, "%s\n", message);
    abort();
}

void must(ptxvm_error *error) {
    if (error)
        give_up(error->message);
}

ptxvm_device *device_with(const char *options) {
    return device_with_output(options, NULL, NULL);
}

ptxvm_device *device_with_output(const char *options, ptxvm_output_fn *output, void *context) {
    ptxvm_options *chosen = ptxvm_options_create();
    ptxvm_options_set_output(chosen, output, context);
    char name[32], value[32];
    for (int used = 0; sscanf(options, " %31[^=]=%31s%n", name, value, &used) == 2; options += used)
        must(ptxvm_options_set(chosen, name, value));
    ptxvm_device *device = NULL;
    must(ptxvm_device_create(chosen, &device));
    ptxvm_options_destroy(chosen);
    return device;
}

char *file_text(const char *path, size_t *size) {
    FILE *file = fopen(path, "r");
    char *text = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&text, &capacity, '\0', file) : -1;
    if (length < 0)
        give_up(path);
    fclose(file);
    *size = (size_t)length;
    return text;
}

void rig_open(Rig *rig, const Workload *workload, int n, const char *options) {
    *rig = (Rig){device_with(options), .words = workload->is_square ? (size_t)n * n : (size_t)n, .n = n};
    size_t size = 0, in_words = rig->words + WORKLOAD_SLACK;
    char *text = file_text(KERNELS_PATH, &size);
    ptxvm_module *module = NULL;
    must(ptxvm_module_load(rig->device, KERNELS_PATH, text, size, &module));
    free(text);
    rig->in = calloc(in_words, sizeof *rig->in);
    rig->out = calloc(rig->words, sizeof *rig->out);
    uint64_t state = 1;
    for (size_t i = 0; i < in_words; i++)
        rig->in[i] = (uint32_t)((state = state * 6364136223846793005 + 1442695040888963407) >> 32);
    must(ptxvm_memory_alloc(rig->device, in_words * sizeof *rig->in, "in", &rig->addresses[0]));
    must(ptxvm_memory_alloc(rig->device, rig->words * sizeof *rig->out, "out", &rig->addresses[1]));
    must(ptxvm_memory_write(rig->device, rig->addresses[0], rig->in, in_words * sizeof *rig->in));
    rig->arguments[0] = &rig->addresses[0];
    rig->arguments[1] = &rig->addresses[1];
    rig->arguments[2] = &rig->n;
    rig->launch = (ptxvm_launch){sizeof rig->launch, ptxvm_module_find_function(module, workload->name),
                                 workload->is_square ? (ptxvm_dim3){n / 16, n / 16, 1} : (ptxvm_dim3){n / 256, 1, 1},
                                 workload->is_square ? (ptxvm_dim3){16, 16, 1} : (ptxvm_dim3){256, 1, 1},
                                 .arguments = rig->arguments};
}

bool rig_agrees(const Rig *rig) {
    uint32_t *got = calloc(rig->words, sizeof *got);
    must(ptxvm_memory_read(rig->device, got, rig->addresses[1], rig->words * sizeof *got));
    bool agrees = memcmp(got, rig->out, rig->words * sizeof *got) == 0;
    free(got);
    return agrees;
}

void rig_close(Rig *rig) {
    ptxvm_device_destroy(rig->device);
    free(rig->in);
    free(rig->out);
}
