"""PyCUDA: a source module with a constant table, managed memory, and a gpuarray's own kernels."""

import numpy as np
import pycuda.autoinit  # noqa: F401
from pycuda import driver, gpuarray
from pycuda.compiler import SourceModule

module = SourceModule("""
__constant__ int weights[3];
__global__ void blur(int *out, const int *in) {
    int i = threadIdx.x;
    out[i] = weights[0] * in[i] + weights[1] * in[i + 1] + weights[2] * in[i + 2];
}""")
weights, values = np.array([1, -2, 5], np.int32), np.arange(66, dtype=np.int32) ** 2
driver.memcpy_htod(module.get_global("weights")[0], weights)
blur = module.get_function("blur")

out = np.empty(64, np.int32)
blur(driver.Out(out), driver.In(values), block=(64, 1, 1))
np.testing.assert_array_equal(out, np.correlate(values, weights))

managed = driver.managed_zeros(64, np.int32, mem_flags=driver.mem_attach_flags.GLOBAL)
blur(managed, driver.In(values), block=(64, 1, 1))
driver.Context.synchronize()
np.testing.assert_array_equal(managed, out)

assert gpuarray.sum(gpuarray.to_gpu(values) * 3).get() == 3 * values.sum()
