"""Taichi: a dense field, a parallel loop and a reduction."""

import numpy as np
import taichi as ti

ti.init(arch=ti.cuda, enable_fallback=False, offline_cache=False)
field = ti.field(ti.i32, shape=(32, 48))


@ti.kernel
def fill() -> ti.i32:
    total = 0
    for i, j in field:
        field[i, j] = i * j
        total += i * j
    return total


wanted = np.outer(np.arange(32), np.arange(48))
assert fill() == wanted.sum()
np.testing.assert_array_equal(field.to_numpy(), wanted)
