"""cuda.core and cuda.bindings: compile, link, launch, replay a graph, and see a fault."""

import numpy as np
from cuda.bindings import driver
from cuda.core import Device, LaunchConfig, Linker, LinkerOptions, Program, ProgramOptions, launch

SAXPY = """
template <typename T> __global__ void saxpy(T a, const T *x, T *y, unsigned n) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
}"""
CALLER = """
extern __device__ float bump(float);
extern "C" __global__ void apply(float *y) { y[threadIdx.x] = bump(y[threadIdx.x]); }"""
CALLEE = "__device__ float bump(float y) { return y + 0.5f; }"
COUNT = 1000

device = Device()
device.set_current()
assert device.compute_capability == (9, 0)
stream = device.create_stream()


def upload(array):
    buffer = device.allocate(array.nbytes, stream=stream)
    assert driver.cuMemcpyHtoDAsync(buffer.handle, array, array.nbytes, stream.handle) == (0,)
    return buffer


def download(buffer):
    array = np.empty(buffer.size // 4, np.float32)
    assert driver.cuMemcpyDtoHAsync(array, buffer.handle, array.nbytes, stream.handle) == (0,)
    stream.sync()
    return array


x = np.arange(COUNT, dtype=np.float32)
device_x = upload(x)
config = LaunchConfig(grid=4, block=256)
for target in "ptx", "cubin":
    code = Program(SAXPY, "c++", ProgramOptions(arch="sm_90")).compile(target, name_expressions=["saxpy<float>"])
    saxpy = code.get_kernel("saxpy<float>")
    assert saxpy.num_arguments == 4 and saxpy.attributes.max_threads_per_block == 1024
    device_y = upload(np.ones_like(x))
    launch(stream, config, saxpy, np.float32(2), device_x, device_y, np.uint32(COUNT))
    np.testing.assert_array_equal(download(device_y), 2 * x + 1)

builder = stream.create_graph_builder().begin_building()
launch(builder, config, saxpy, np.float32(1), device_x, device_y, np.uint32(COUNT))
graph = builder.end_building().complete()
for _ in range(3):
    graph.launch(stream)
np.testing.assert_array_equal(download(device_y), 5 * x + 1)

for target, is_lto in ("ptx", None), ("ltoir", True):
    options = ProgramOptions(arch="sm_90", relocatable_device_code=True, link_time_optimization=is_lto)
    parts = [Program(source, "c++", options).compile(target) for source in (CALLER, CALLEE)]
    linked = Linker(*parts, options=LinkerOptions(arch="sm_90", link_time_optimization=is_lto)).link("cubin")
    device_y = upload(x)
    launch(stream, LaunchConfig(grid=1, block=COUNT), linked.get_kernel("apply"), device_y)
    np.testing.assert_array_equal(download(device_y), x + 0.5)

launch(stream, config, saxpy, np.float32(1), device_x, np.uint64(8), np.uint32(COUNT))
assert driver.cuCtxSynchronize() == (driver.CUresult.CUDA_ERROR_ILLEGAL_ADDRESS,)
