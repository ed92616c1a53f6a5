"""Runs one instruction over many inputs, on whichever libcuda.so.1 the loader finds: a GPU's, or ptxvm's."""

# Only these scripts need NumPy, so the type checker may lack it.
# mypy: disable-error-code="import-not-found"

from __future__ import annotations

import ctypes
from ctypes import byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p

import numpy as np
from numpy.typing import NDArray

BLOCK = 256

# Thread i sums a hash of the results for `count` inputs in a row, from first + i * count * step. With a count of 1 it
# gives the result itself.
KERNEL = """
.version 8.0
.target sm_90
.address_size 64
.visible .entry sweep(.param .u64 out, .param .u32 first, .param .u32 step, .param .u32 count) {{
    .reg .b32 %i, %n, %t, %a, %b, %d, %step, %sum;
    .reg .b64 %out, %w;
    .reg .pred %more;
    mov.u32 %i, %ctaid.x;
    mov.u32 %t, %tid.x;
    mad.lo.u32 %i, %i, {block}, %t;
    ld.param.u32 %a, [first];
    ld.param.u32 %step, [step];
    ld.param.u32 %n, [count];
    mul.lo.u32 %t, %n, %step;
    mad.lo.u32 %a, %i, %t, %a;
    mov.u32 %sum, 0;
next:
    {body}
    mad.lo.u32 %sum, %sum, 0x9e3779b1, %d;
    add.u32 %a, %a, %step;
    sub.u32 %n, %n, 1;
    setp.ne.u32 %more, %n, 0;
    @%more bra next;
    ld.param.u64 %out, [out];
    mad.wide.u32 %out, %i, 4, %out;
    st.global.u32 [%out], %sum;
    ret;
}}
"""


def _body(instruction: str) -> str:
    """Computes the word %d from the word %a. A second operand, or the low half of an f64, is a scramble of %a."""
    scramble = "mul.lo.u32 %b, %a, 0x2545f491; "
    if instruction.endswith("f64"):
        return f"{scramble}mov.b64 %w, {{%b, %a}}; {instruction} %w, %w; mov.b64 {{%b, %d}}, %w; xor.b32 %d, %d, %b;"
    if instruction.startswith("div"):
        return f"{scramble}{instruction} %d, %b, %a;"
    return f"{instruction} %d, %a;"


class Device:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        device, context = c_int(), c_void_p()
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise RuntimeError(f"{function} returned {status}")

    def sweep(self, instruction: str, inputs: range, run_length: int = 1) -> NDArray[np.uint32]:
        """The result for each input, or a hash for each run of them."""
        blocks = -(-len(inputs) // (run_length * BLOCK))
        results = np.zeros(blocks * BLOCK, np.uint32)
        module, kernel, out = c_void_p(), c_void_p(), c_uint64()
        text = KERNEL.format(block=BLOCK, body=_body(instruction))
        self.call("cuModuleLoadData", byref(module), text.encode())
        self.call("cuModuleGetFunction", byref(kernel), module, b"sweep")
        self.call("cuMemAlloc_v2", byref(out), c_size_t(results.nbytes))
        arguments = (out, c_uint32(inputs.start), c_uint32(inputs.step), c_uint32(run_length))
        pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        self.call("cuLaunchKernel", kernel, blocks, 1, 1, BLOCK, 1, 1, 0, None, pointers, None)
        self.call("cuMemcpyDtoH_v2", c_void_p(results.ctypes.data), out, c_size_t(results.nbytes))
        self.call("cuMemFree_v2", out)
        self.call("cuModuleUnload", module)
        return results[: len(inputs) // run_length]
