/* Checks a launch against the device's limits and the kernel's own, and gives it its arguments. */
#include "runtime/api/api.h"

#include <inttypes.h>
#include <stdlib.h>

enum { WORKSPACE_BYTES = 256 };

#define DIM3 "%u x %u x %u"
#define DIM3_OF(dim) (dim).x, (dim).y, (dim).z

static uint64_t volume(ptxvm_dim3 dim) {
    return (uint64_t)dim.x * dim.y * dim.z;
}

static ptxvm_error *check_shape(const ptxvm_launch *launch) {
    const ptxvm_function *kernel = launch->kernel;
    ptxvm_dim3 grid = launch->grid, block = launch->block, required = kernel->reqntid;
    if (!grid.x || !grid.y || !grid.z || grid.x > MAX_GRID_WIDTH || grid.y > MAX_GRID_HEIGHT ||
        grid.z > MAX_GRID_HEIGHT)
        return error_new(PTXVM_INVALID_LAUNCH,
                         "a grid of " DIM3
                         " blocks: each side must be at least 1, x at most %d, and y and z at most %d",
                         DIM3_OF(grid), MAX_GRID_WIDTH, MAX_GRID_HEIGHT);
    if (block.x > MAX_BLOCK_THREADS || block.y > MAX_BLOCK_THREADS || block.z > MAX_BLOCK_DEPTH || !volume(block) ||
        volume(block) > MAX_BLOCK_THREADS)
        return error_new(PTXVM_INVALID_LAUNCH,
                         "a block of " DIM3 " threads: it must have 1 to %d in all, and at most %d in z",
                         DIM3_OF(block), MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH);
    if (required.x && (block.x != required.x || block.y != required.y || block.z != required.z))
        return error_new(PTXVM_INVALID_LAUNCH, "a block of " DIM3 " threads, but the .reqntid of %s asks for " DIM3,
                         DIM3_OF(block), kernel->name, DIM3_OF(required));
    if (kernel->maxntid.x && volume(block) > volume(kernel->maxntid))
        return error_new(PTXVM_INVALID_LAUNCH, "a block of %" PRIu64 " threads, but the .maxntid of %s allows %" PRIu64,
                         volume(block), kernel->name, volume(kernel->maxntid));
    return NULL;
}

static ptxvm_error *check_request(const ptxvm_launch *launch) {
    if (launch->size < sizeof *launch || !launch->kernel)
        return error_new(PTXVM_INVALID_ARGUMENT, "a launch needs its `size` and its `kernel`");
    if (!launch->kernel->is_kernel)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s is a .func, and only an .entry can be launched",
                         launch->kernel->name);
    if (launch->kernel->parameter_count && !launch->arguments && !launch->packed_arguments)
        return error_new(PTXVM_INVALID_ARGUMENT, "%s has parameters, but the launch has no arguments",
                         launch->kernel->name);
    return NULL;
}

/* Zeros if the launch has no clusters. */
static ptxvm_dim3 cluster_shape(const ptxvm_launch *launch, const Function *function) {
    const uint32_t *required = function->reqnctapercluster;
    bool is_given = launch->cluster.x || launch->cluster.y || launch->cluster.z;
    return is_given ? launch->cluster : (ptxvm_dim3){required[0], required[1], required[2]};
}

static ptxvm_error *check_cluster(const ptxvm_launch *launch, const Function *function) {
    const uint32_t *required = function->reqnctapercluster;
    ptxvm_dim3 grid = launch->grid, cluster = cluster_shape(launch, function);
    uint32_t most = launch->allows_large_cluster ? MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS;
    if (!cluster.x && !cluster.y && !cluster.z)
        return function->explicit_cluster
                   ? error_new(PTXVM_INVALID_CLUSTER, "%s has .explicitcluster, so its launch needs a cluster shape",
                               function->name)
                   : NULL;
    if (cluster.x > most || cluster.y > most || cluster.z > most || !volume(cluster) || volume(cluster) > most)
        return error_new(PTXVM_INVALID_CLUSTER, "a cluster of " DIM3 " blocks: it must have 1 to %u in all",
                         DIM3_OF(cluster), most);
    if (required[0] && (cluster.x != required[0] || cluster.y != required[1] || cluster.z != required[2]))
        return error_new(PTXVM_INVALID_CLUSTER,
                         "a cluster of " DIM3 " blocks, but the .reqnctapercluster of %s asks for " DIM3,
                         DIM3_OF(cluster), function->name, required[0], required[1], required[2]);
    if (function->maxclusterrank && volume(cluster) > function->maxclusterrank)
        return error_new(PTXVM_INVALID_CLUSTER,
                         "a cluster of %" PRIu64 " blocks, but the .maxclusterrank of %s allows %u", volume(cluster),
                         function->name, function->maxclusterrank);
    if (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)
        return error_new(PTXVM_INVALID_CLUSTER, "a grid of " DIM3 " blocks is not a whole number of clusters of " DIM3,
                         DIM3_OF(grid), DIM3_OF(cluster));
    return NULL;
}

static ptxvm_error *check_resources(const ptxvm_launch *launch, const Kernel *kernel, const Code *code) {
    const Function *function = kernel->function;
    uint64_t shared = kernel_static_shared_size(kernel) + launch->shared_size;
    if (shared > MAX_SHARED_BYTES)
        return error_new(PTXVM_INVALID_LAUNCH, "%s needs %" PRIu64 " bytes of shared memory, and a block may have %d",
                         function->name, shared, MAX_SHARED_BYTES);
    if (code->local_size > LOCAL_LIMIT)
        return error_new(PTXVM_INVALID_LAUNCH, "%s needs more than the %d KB of local memory that a thread may have",
                         function->name, LOCAL_LIMIT >> 10);
    uint64_t resident = machine_resident_blocks(kernel->program->machine, (uint32_t)volume(launch->block), shared);
    if (launch->cooperative && volume(launch->grid) > resident)
        return error_new(PTXVM_TOO_LARGE_TO_COOPERATE,
                         "a cooperative grid of %" PRIu64 " blocks, but only %" PRIu64 " of this shape fit at once",
                         volume(launch->grid), resident);
    return check_cluster(launch, function);
}

void launch_pack_arguments(const ptxvm_launch *launch, char *packed) {
    const ptxvm_function *kernel = launch->kernel;
    if (launch->packed_arguments) {
        memcpy(packed, launch->packed_arguments, kernel->parameter_size);
        return;
    }
    memset(packed, 0, kernel->parameter_size);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        memcpy(packed + kernel->parameters[i]->offset, launch->arguments[i], kernel->parameters[i]->size);
}

static uint32_t blocks_along(uint32_t clusters, uint32_t cluster_size) {
    uint64_t blocks = (uint64_t)clusters * cluster_size;
    return blocks < UINT32_MAX ? (uint32_t)blocks : UINT32_MAX;
}

/* Under `.blocksareclusters` the grid counts clusters, and a block of one thread stands for the `.reqntid`. */
static ptxvm_launch counted_in_blocks(const ptxvm_launch *request) {
    ptxvm_launch launch = *request;
    if (!function_definition(request->kernel)->blocks_are_clusters)
        return launch;
    ptxvm_dim3 grid = request->grid, cluster = request->kernel->reqnctapercluster;
    launch.grid =
        (ptxvm_dim3){blocks_along(grid.x, cluster.x), blocks_along(grid.y, cluster.y), blocks_along(grid.z, cluster.z)};
    if (volume(request->block) == 1)
        launch.block = request->kernel->reqntid;
    return launch;
}

ptxvm_error *launch_check(const ptxvm_launch *given, Launch *launch) {
    ptxvm_error *error = check_request(given);
    if (error)
        return error;
    const ptxvm_launch counted = counted_in_blocks(given), *request = &counted;
    if ((error = check_shape(request)))
        return error;
    ptxvm_device *device = function_device(request->kernel);
    if (device->has_session)
        return error_new(PTXVM_INVALID_LAUNCH, "the device has a session, and runs no other launch until that is gone");
    Kernel *kernel = function_kernel(request->kernel);
    launch->code = kernel ? routine_code(kernel, kernel->root) : NULL;
    if (!launch->code)
        return error_out_of_host_memory();
    ptxvm_dim3 cluster = cluster_shape(request, kernel->function);
    launch->grid = (Grid){.machine = &device->machine,
                          .kernel = kernel,
                          .size = {DIM3_OF(request->grid)},
                          .block_size = {DIM3_OF(request->block)},
                          .cluster_size = {DIM3_OF(cluster)},
                          .block_count = volume(request->grid),
                          .block_threads = (uint32_t)volume(request->block),
                          .dynamic_shared_size = request->shared_size,
                          .shared_size = (uint32_t)kernel_static_shared_size(kernel) + request->shared_size};
    return check_resources(request, kernel, launch->code);
}

ptxvm_error *ptxvm_launch_check(const ptxvm_launch *launch) {
    return launch_check(launch, &(Launch){0});
}

ptxvm_error *launch_bind(const ptxvm_launch *request, Launch *launch, char *parameters) {
    Grid *grid = &launch->grid;
    if (request->cooperative &&
        !(grid->workspace =
              memory_alloc(&grid->machine->memory, WORKSPACE_BYTES, ORIGIN_MODULE, "grid workspace").base))
        return error_out_of_host_memory();
    launch_pack_arguments(request, grid->parameters = parameters);
    return NULL;
}

void launch_release(Launch *launch) {
    if (launch->grid.workspace)
        memory_free(&launch->grid.machine->memory, launch->grid.workspace, ORIGIN_MODULE);
    free(launch->fault.message);
}
