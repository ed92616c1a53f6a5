"""Replays tensor copies through whichever libcuda.so.1 the loader finds, and compares them with an H200's results.

    tensor_maps.py CASES.jsonl             checks every case
    tensor_maps.py --record CASES.jsonl    on a GPU: prints the cases again, with its results as `want`

A case holds the arguments of cuTensorMapEncodeTiled or cuTensorMapEncodeIm2col, and those of one copy. Its `want` is
the first error code, or else a digest of the map, the tensor, the shared memory and whether the mbarrier completed.
"""

from __future__ import annotations

import ctypes
import hashlib
import json
import struct
import sys
from collections.abc import Sequence
from ctypes import byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

Case = dict[str, Any]

TENSOR_BYTES, TILE_BYTES, MAP_BYTES = 65536, 8192, 128

KERNEL = """.version 8.3
.target sm_90a
.address_size 64
.entry copy(.param .align 64 .b8 map[128], .param .u64 tile, .param .align 4 .b8 numbers[40])
{
    .shared .align 1024 .b8 staged[8192];
    .shared .align 8 .b64 barrier;
    .reg .b64 %map, %tile, %word, %at;
    .reg .b32 %c<5>, %shift, %bytes, %i, %base, %to;
    .reg .b16 %o<3>;
    .reg .pred %p, %more;
    mov.u64 %map, map;
    cvta.param.u64 %map, %map;
    ld.param.u64 %tile, [tile];
    LOAD_NUMBERS
    mov.u32 %base, staged;
    mov.u32 %i, 0;
fill:
    mad.wide.u32 %at, %i, 1, %tile;
    add.u32 %to, %base, %i;
    ld.global.b64 %word, [%at];
    st.shared.b64 [%to], %word;
    add.u32 %i, %i, 8;
    setp.lt.u32 %more, %i, 8192;
    @%more bra fill;
    mbarrier.init.shared.b64 [barrier], 1;
    fence.proxy.async;
    add.u32 %to, %base, %shift;
    mbarrier.arrive.expect_tx.shared.b64 _, [barrier], %bytes;
    THE_COPY
    cp.async.bulk.commit_group;
    cp.async.bulk.wait_group 0;
    mov.u32 %i, 0;
wait:
    mbarrier.test_wait.parity.shared.b64 %p, [barrier], 0;
    add.u32 %i, %i, 1;
    setp.lt.and.u32 %more, %i, 20000, !%p;
    @%more bra wait;
    selp.b64 %word, 1, 0, %p;
    st.global.b64 [%tile + 8192], %word;
    mov.u32 %i, 0;
drain:
    mad.wide.u32 %at, %i, 1, %tile;
    add.u32 %to, %base, %i;
    ld.shared.b64 %word, [%to];
    st.global.b64 [%at], %word;
    add.u32 %i, %i, 8;
    setp.lt.u32 %more, %i, 8192;
    @%more bra drain;
}
"""


class DriverError(Exception):
    """Its one argument is the driver's code."""


def instruction(case: Case) -> str:
    rank, op, is_im2col = len(case["dims"]), case["op"], "pixels" in case
    tensor = f"[%map, {{{', '.join(f'%c{i}' for i in range(rank))}}}]"
    if op == "load":
        mode, offsets = "", ""
        if is_im2col:
            mode, offsets = ".im2col", f", {{{', '.join(f'%o{i}' for i in range(rank - 2))}}}"
        name = f"cp.async.bulk.tensor.{rank}d.shared::cluster.global{mode}.mbarrier::complete_tx::bytes"
        return f"{name} [%to], {tensor}, [barrier]{offsets};"
    reduce, combine = ("", "") if op == "store" else (".reduce", f".{op}")
    mode = ".im2col_no_offs" if is_im2col else ""
    return f"cp{reduce}.async.bulk.tensor.{rank}d.global.shared::cta{combine}{mode}.bulk_group {tensor}, [%to];"


def kernel_text(case: Case) -> str:
    registers = [*(f"%c{i}" for i in range(5)), "%o0", "%o1", "%o2", "%shift", "%bytes"]
    loads = (f"ld.param.b{16 if '%o' in name else 32} {name}, [numbers + {4 * i}];" for i, name in enumerate(registers))
    return KERNEL.replace("LOAD_NUMBERS", "\n    ".join(loads)).replace("THE_COPY", instruction(case))


def contents(case: Case, size: int, first: int) -> bytes:
    """Numbered 16-bit words; or noise, in which many floats are subnormal, infinite or NaN."""
    if not case.get("noise"):
        return struct.pack(f"<{size // 2}H", *range(first, first + size // 2))
    noise = bytearray(hashlib.shake_128(str(first).encode()).digest(size))
    for at in range(3, size, 4):
        kind = noise[at - 3] % 4
        if kind < 2:
            noise[at] = noise[at] & 0x80 | 0x7F * kind
    return bytes(noise)


def padded(values: Sequence[int], count: int) -> list[int]:
    return [*values, *[0] * (count - len(values))]


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.context, self.tensor, self.tile = c_void_p(), c_uint64(), c_uint64()
        self.kernels: dict[str, c_void_p] = {}
        self.call("cuInit", 0)
        self.start()

    def call(self, function: str, *arguments: object) -> None:
        if code := getattr(self.library, function)(*arguments):
            raise DriverError(code)

    def start(self) -> None:
        """Makes a new context, as a fault spoils the old one."""
        self.library.cuCtxDestroy_v2(self.context)
        self.call("cuCtxCreate_v2", byref(self.context), 0, 0)
        self.call("cuMemAlloc_v2", byref(self.tensor), c_size_t(TENSOR_BYTES))
        self.call("cuMemAlloc_v2", byref(self.tile), c_size_t(2 * TILE_BYTES))
        self.kernels.clear()

    def kernel(self, text: str) -> c_void_p:
        if text not in self.kernels:
            module, self.kernels[text] = c_void_p(), c_void_p()
            self.call("cuModuleLoadData", byref(module), text.encode())
            self.call("cuModuleGetFunction", byref(self.kernels[text]), module, b"copy")
        return self.kernels[text]

    def encode(self, case: Case, place: c_void_p) -> None:
        def array(kind: Any, name: str) -> Any:
            return (kind * 6)(*padded(case[name], 6))

        address = c_uint64(self.tensor.value + case.get("start", 0))
        head = (place, case["type"], len(case["dims"]), address, array(c_uint64, "dims"), array(c_uint64, "strides"))
        tail = (array(c_uint32, "steps"), *(case.get(name, 0) for name in ("interleave", "swizzle", "l2", "fill")))
        if "pixels" in case:
            corners = (array(c_int, "lower"), array(c_int, "upper"))
            self.call("cuTensorMapEncodeIm2col", *head, *corners, case["channels"], case["pixels"], *tail)
        else:
            self.call("cuTensorMapEncodeTiled", *head, array(c_uint32, "box"), *tail)

    def read(self, address: c_uint64, size: int) -> bytes:
        host = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", host, address, c_size_t(size))
        return host.raw

    def run(self, case: Case) -> list[bytes]:
        """The part of the map that copies read, bar the address; the tensor; the shared memory and the verdict."""
        room = ctypes.create_string_buffer(2 * MAP_BYTES)
        tensor_map = c_void_p(-(-ctypes.addressof(room) // MAP_BYTES) * MAP_BYTES)
        self.encode(case, tensor_map)
        encoded = ctypes.string_at(tensor_map, MAP_BYTES)[8:64]
        if "op" not in case:
            return [encoded]
        self.call("cuMemcpyHtoD_v2", self.tensor, contents(case, TENSOR_BYTES, 0), c_size_t(TENSOR_BYTES))
        self.call("cuMemcpyHtoD_v2", self.tile, contents(case, TILE_BYTES, 0xE000), c_size_t(TILE_BYTES))
        numbers = (c_int * 10)(
            *padded(case["at"], 5), *padded(case.get("offsets", []), 3), case.get("shift", 0), case.get("bytes", 0)
        )
        arguments = (c_void_p * 3)(tensor_map, ctypes.addressof(self.tile), ctypes.addressof(numbers))
        self.call("cuLaunchKernel", self.kernel(kernel_text(case)), 1, 1, 1, 1, 1, 1, 0, None, arguments, None)
        self.call("cuCtxSynchronize")
        return [encoded, self.read(self.tensor, TENSOR_BYTES), self.read(self.tile, TILE_BYTES + 8)]

    def outcome(self, case: Case) -> int | str:
        try:
            return hashlib.sha256(b"".join(self.run(case))).hexdigest()[:12]
        except DriverError as error:
            self.start()
            return int(error.args[0])


def main() -> int:
    driver, failures = Driver(), 0
    lines = Path(sys.argv[-1]).read_text(encoding="utf-8").splitlines()
    for number, line in enumerate(lines, 1):
        case = json.loads(line)
        got = driver.outcome(case)
        if "--record" in sys.argv:
            print(json.dumps({**case, "want": got}, separators=(",", ":")))
        elif got != case["want"]:
            print(f"{sys.argv[-1]}:{number}: got {got}: {line}")
            failures += 1
    return 1 if failures or not lines else 0


if __name__ == "__main__":
    sys.exit(main())
