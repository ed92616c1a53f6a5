/* Times ptxvm beside plain C in one run: ptxvm_benchmark [kernels|launch|load|memory] [OPTION=VALUE]
 * Every time is the best of several. It fails only if a result is wrong. */
#include "tests/bench/workloads.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { REPEATS = 5, EMPTY_LAUNCHES = 100000 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Returns NAN if the result is wrong. `native` gets the time of the plain C. */
static double time_workload(const Workload *workload, const char *setting, const char *options, double *native) {
    char all[128];
    snprintf(all, sizeof all, "%s %s", setting, options);
    Rig rig;
    rig_open(&rig, workload, workload->large_n, all);
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = now();
        workload->native(rig.in, rig.out, rig.n);
        double middle = now();
        must(ptxvm_run(&rig.launch));
        *native = fmin(*native, middle - start);
        best = fmin(best, now() - middle);
    }
    bool agrees = rig_agrees(&rig);
    rig_close(&rig);
    return agrees ? best : NAN;
}

static bool time_kernels(const char *options) {
    ptxvm_device *device = device_with(options);
    const ptxvm_device_info *info = ptxvm_device_describe(device);
    printf("CPU level %s\n%-8s %9s %9s %12s %12s %4u threads\n", info->cpu, "kernel", "C ms", "ptxvm ms", "ptxvm / C",
           "plain / fast", info->threads);
    ptxvm_device_destroy(device);
    double logs = 0, all = 0;
    for (const Workload *workload = WORKLOADS; workload < WORKLOADS + WORKLOAD_COUNT; workload++) {
        double native = INFINITY, fast = time_workload(workload, "threads=1", options, &native);
        double plain = time_workload(workload, "threads=1 lowering=plain", options, &native);
        double parallel = time_workload(workload, "", options, &native);
        printf("%-8s %9.2f %9.2f %12.2f %12.1f %11.2fx\n", workload->name, native * 1e3, fast * 1e3, fast / native,
               plain / fast, fast / parallel);
        logs += log(fast / native);
        all += fast + plain + parallel;
    }
    printf("geometric mean of ptxvm / C: %.2f\n", exp(logs / (double)WORKLOAD_COUNT));
    return !isnan(all);
}

static void open_empty(Rig *rig, const char *options) {
    rig_open(rig, &(Workload){"nothing"}, 256, options);
}

static void time_empty_launch(const char *options) {
    Rig rig;
    open_empty(&rig, options);
    double best = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        double start = now();
        for (int i = 0; i < EMPTY_LAUNCHES; i++)
            must(ptxvm_run(&rig.launch));
        best = fmin(best, now() - start);
    }
    printf("an empty launch and wait: %.2f us\n", best / EMPTY_LAUNCHES * 1e6);
    rig_close(&rig);
}

/* One function as a compiler would write it: a new register for each result, and a branch now and then. */
static char *long_function(int instructions, size_t *size) {
    char *text = NULL;
    FILE *out = open_memstream(&text, size);
    fprintf(out,
            ".version 8.0\n.target sm_90\n.address_size 64\n.visible .entry k(.param .u64 p)\n{\n"
            "\t.reg .b32 %%r<%d>;\n\t.reg .f32 %%f<%d>;\n\t.reg .pred %%p<%d>;\n\t.reg .b64 %%rd<2>;\n"
            "\tld.param.u64 \t%%rd1, [p];\n\tmov.u32 \t%%r0, %%tid.x;\n",
            instructions, instructions, instructions);
    for (int i = 0; i < instructions / 8; i++)
        fprintf(out,
                "\tmad.lo.s32 \t%%r%2$d, %%r%1$d, 1664525, %6$d;\n\tld.global.f32 \t%%f%1$d, [%%rd1+%7$d];\n"
                "\tsetp.gt.u32 \t%%p%1$d, %%r%2$d, 1013904223;\n\tshr.u32 \t%%r%3$d, %%r%2$d, 7;\n\txor.b32 \t%%r%4$d, "
                "%%r%3$d, %%r%2$d;\n"
                "\t@%%p%1$d bra \t$L__BB0_%5$d;\n\n\tfma.rn.f32 \t%%f%2$d, %%f%1$d, 0f3F000000, %%f%1$d;\n"
                "\tst.global.f32 \t[%%rd1+%7$d], %%f%2$d;\n\n$L__BB0_%5$d:\n",
                3 * i, 3 * i + 1, 3 * i + 2, 3 * i + 3, i, i % 1000, i % 64 * 4);
    fputs("\tret;\n}\n", out);
    fclose(out);
    return text;
}

static void time_load(const char *what, const char *text, size_t size, const char *options) {
    ptxvm_device *device = device_with(options);
    ptxvm_address buffer = 0;
    must(ptxvm_memory_alloc(device, 256, NULL, &buffer));
    double load = INFINITY, first_launch = INFINITY;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        ptxvm_module *module = NULL;
        double start = now();
        must(ptxvm_module_load(device, what, text, size, &module));
        double loaded = now();
        const ptxvm_function *kernel = ptxvm_module_find_function(module, "k");
        if (kernel)
            must(ptxvm_run(
                &(ptxvm_launch){sizeof(ptxvm_launch), kernel, {1, 1, 1}, {32, 1, 1}, .packed_arguments = &buffer}));
        load = fmin(load, loaded - start);
        first_launch = kernel ? fmin(first_launch, now() - loaded) : 0;
        ptxvm_module_unload(module);
    }
    printf("loading %-20s %9.2f ms, %4.0f MB/s", what, load * 1e3, (double)size / load / 1e6);
    printf(first_launch > 0 ? "; lowering and first launch %.1f ms\n" : "\n", first_launch * 1e3);
    ptxvm_device_destroy(device);
}

static void time_loading(const char *options) {
    size_t size = 0;
    char *text = file_text(KERNELS_PATH, &size), what[32];
    time_load("kernels.ptx", text, size, options);
    free(text);
    for (int instructions = 12500; instructions <= 800000; instructions *= 4) {
        text = long_function(instructions, &size);
        snprintf(what, sizeof what, "%d instructions", instructions);
        time_load(what, text, size, options);
        free(text);
    }
}

/* getrusage() would count the peak of whatever started this process. */
static long peak_kilobytes(void) {
    char line[128] = "";
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status) && strncmp(line, "VmHWM:", strlen("VmHWM:")) != 0)
        ;
    if (status)
        fclose(status);
    return strtol(line + strlen("VmHWM:"), NULL, 10);
}

static void measure_memory(const char *options) {
    Rig rig;
    open_empty(&rig, options);
    for (uint32_t blocks = 1000; blocks <= 10000000; blocks *= 100) {
        rig.launch.grid.x = blocks;
        must(ptxvm_run(&rig.launch));
        printf("peak memory after a grid of %8u blocks: %ld KB\n", blocks, peak_kilobytes());
    }
    rig_close(&rig);
}

int main(int argc, char **argv) {
    const char *part = argc > 1 ? argv[1] : "kernels", *options = argc > 2 ? argv[2] : "";
    if (strcmp(part, "launch") == 0)
        time_empty_launch(options);
    else if (strcmp(part, "load") == 0)
        time_loading(options);
    else if (strcmp(part, "memory") == 0)
        measure_memory(options);
    else
        return !time_kernels(options);
    return 0;
}
