"""Runs every case of cases.py on whichever libcuda.so.1 the loader finds, and hashes what each leaves in memory.

digests.py > hopper.txt      on a GPU: records the reference
digests.py hopper.txt        on ptxvm: compares with it, at each CPU level and in the plain lowering
"""

from __future__ import annotations

import ctypes
import hashlib
import multiprocessing
import os
import sys
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

from cases import Case, all_cases

CONFIGURATIONS = (
    ("PTXVM_CPU", "baseline"),
    ("PTXVM_CPU", "avx2"),
    ("PTXVM_CPU", "avx512"),
    ("PTXVM_LOWERING", "plain"),
)
CPU_FLAGS = {"avx2": "avx2", "avx512": "avx512vl"}


def digest(out: bytes, memory: bytes) -> str:
    return hashlib.sha256(out + memory).hexdigest()[:16]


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

    def upload(self, data: bytes) -> c_uint64:
        address = c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, c_size_t(len(data)))
        return address

    def take_back(self, address: c_uint64, size: int) -> bytes:
        data = ctypes.create_string_buffer(size)
        self.call("cuMemcpyDtoH_v2", data, address, c_size_t(size))
        self.call("cuMemFree_v2", address)
        return data.raw

    def run(self, case: Case) -> str:
        module, kernel = c_void_p(), c_void_p()
        self.call("cuModuleLoadData", byref(module), case.ptx.encode())
        self.call("cuModuleGetFunction", byref(kernel), module, b"k")
        contents = (case.registers, bytes(case.out_size), case.memory)
        buffers = [self.upload(data) for data in contents]
        pointers = (c_void_p * len(buffers))(*map(ctypes.addressof, buffers))
        shared = len(case.memory) // case.blocks + 1024
        self.call("cuLaunchKernel", kernel, case.blocks, 1, 1, case.threads, 1, 1, shared, None, pointers, None)
        _, out, memory = (self.take_back(address, len(data)) for address, data in zip(buffers, contents))
        self.call("cuModuleUnload", module)
        return digest(out, memory)


def compare(cases: list[Case], reference: dict[str, str], variable: str, value: str) -> None:
    os.environ[variable] = value
    device = Device()
    wrong = [case.name for case in cases if device.run(case) != reference[case.name]]
    if wrong:
        sys.exit("\n".join(f"with {variable}={value}, {name} differs from the GPU" for name in wrong))


def main() -> int:
    cases = list(all_cases())
    if len(sys.argv) == 1:
        device = Device()
        for case in cases:
            print(device.run(case), case.name)
        return 0
    reference = {name: value for value, name in map(str.split, Path(sys.argv[1]).read_text().splitlines())}
    flags, failures = Path("/proc/cpuinfo").read_text().split(), 0
    for variable, value in CONFIGURATIONS:
        if value in CPU_FLAGS and CPU_FLAGS[value] not in flags:
            continue
        # The driver reads its options once, so each needs a process of its own.
        child = multiprocessing.get_context("fork").Process(target=compare, args=(cases, reference, variable, value))
        child.start()
        child.join()
        failures += child.exitcode != 0
    return failures


if __name__ == "__main__":
    sys.exit(main())
