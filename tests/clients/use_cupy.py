"""CuPy: element-wise kernels, a reduction and a raw kernel, all compiled by NVRTC."""

import cupy
import numpy as np

values = np.arange(1000, dtype=np.int64)
x = cupy.asarray(values)
assert int((x * x + 1).sum()) == (values * values + 1).sum()

reverse = cupy.RawKernel(
    'extern "C" __global__ void reverse(long *y, const long *x) { y[threadIdx.x] = x[blockDim.x - 1 - threadIdx.x]; }',
    "reverse",
)
y = cupy.empty_like(x)
reverse((1,), (1000,), (y, x))
np.testing.assert_array_equal(y.get(), values[::-1])
