"""Triton: a masked vector sum, and a product on the tensor cores. With no PyTorch, cuda.core holds the memory."""

import ctypes

import numpy as np
import triton
import triton.language as tl
from cuda.bindings import driver
from cuda.core import Device


@triton.jit
def add(out, x, y, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < count) + tl.load(y + at, at < count), at < count)


@triton.jit
def matmul(out, a, b, SIZE: tl.constexpr):
    at = tl.arange(0, SIZE)[:, None] * SIZE + tl.arange(0, SIZE)[None, :]
    tl.store(out + at, tl.dot(tl.load(a + at), tl.load(b + at)))


class Managed:
    def __init__(self, values):
        self.dtype = values.dtype.name
        status, self.address = driver.cuMemAllocManaged(values.nbytes, 1)
        assert status == 0
        memory = (ctypes.c_char * values.nbytes).from_address(int(self.address))
        self.array = np.frombuffer(memory, values.dtype).reshape(values.shape)
        self.array[...] = values

    def data_ptr(self):
        return int(self.address)


device = Device()
device.set_current()

x = np.arange(1000, dtype=np.float32)
out = Managed(np.zeros_like(x))
add[(4,)](out, Managed(x), Managed(2 * x), x.size, BLOCK=256)
device.sync()
np.testing.assert_array_equal(out.array, 3 * x)

a, b = np.random.default_rng(1).integers(-9, 9, (2, 64, 64)).astype(np.float16)
out = Managed(np.zeros((64, 64), np.float32))
matmul[(1,)](out, Managed(a), Managed(b), SIZE=64)
device.sync()
np.testing.assert_array_equal(out.array, a.astype(np.float32) @ b)
