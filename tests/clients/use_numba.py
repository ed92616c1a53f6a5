"""Numba: shared memory, atomics, a device function, libdevice, a stream and a ufunc."""

import math

import numpy as np
from numba import cuda, float32, vectorize

TILE = 8


@cuda.jit
def matmul(a, b, c):
    tile_a = cuda.shared.array((TILE, TILE), float32)
    tile_b = cuda.shared.array((TILE, TILE), float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = float32(0)
    for start in range(0, a.shape[1], TILE):
        tile_a[y, x] = a[row, start + x]
        tile_b[y, x] = b[start + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += tile_a[y, k] * tile_b[k, x]
        cuda.syncthreads()
    c[row, column] = total


@cuda.jit(device=True)
def bin_of(value):
    return value % 7


@cuda.jit
def histogram(values, bins):
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        cuda.atomic.add(bins, bin_of(values[i]), 1)


@vectorize(["float32(float32)"], target="cuda")
def wave(x):
    return math.sin(x)


random = np.random.default_rng(1)
a, b = random.integers(-9, 9, (2, 32, 32)).astype(np.float32)
c = cuda.device_array_like(a)
matmul[(4, 4), (TILE, TILE)](cuda.to_device(a), cuda.to_device(b), c)
np.testing.assert_array_equal(c.copy_to_host(), a @ b)

values = random.integers(0, 1000, 5000)
stream = cuda.stream()
bins = cuda.to_device(np.zeros(7, np.int32), stream)
histogram[3, 64, stream](cuda.to_device(values, stream), bins)
counts = bins.copy_to_host(stream=stream)
stream.synchronize()
np.testing.assert_array_equal(counts, np.bincount(values % 7))

np.testing.assert_allclose(wave(a), np.sin(a), atol=1e-6)
