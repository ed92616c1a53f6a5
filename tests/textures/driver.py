"""Runs one texture or surface instruction over rows of operands, on whichever libcuda.so.1 the loader finds."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Sequence
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from dataclasses import dataclass

# The driver's number for each format, and the bytes of a channel.
FORMATS = {
    "u8": (0x01, 1),
    "u16": (0x02, 2),
    "u32": (0x03, 4),
    "s8": (0x08, 1),
    "s16": (0x09, 2),
    "s32": (0x0A, 4),
    "f16": (0x10, 2),
    "f32": (0x20, 4),
    "1010102": (0x50, 1),
    "unorm8x4": (0xC2, 1),
}
LAYERED, SURFACE, CUBEMAP, GATHER = 1, 2, 4, 8
WRAP, CLAMP, MIRROR, BORDER = range(4)
AS_INTEGER, NORMALIZED, SRGB, SEAMLESS = 1, 2, 16, 64
OPERANDS = 12

KERNEL = """.version 8.1
.target sm_90
.address_size 64
.entry k(.param .u64 handle, .param .u64 rows, .param .u32 count) {{
    .reg .b32 %a<12>, %d<4>, %i, %n;
    .reg .b16 %h<4>;
    .reg .b64 %t, %row, %w<2>;
    .reg .f32 %f;
    .reg .pred %p;
    ld.param.u64 %t, [handle];
    ld.param.u64 %row, [rows];
    ld.param.u32 %n, [count];
    mov.u32 %i, %tid.x;
    mov.u32 %d0, %ctaid.x;
    mad.lo.u32 %i, %d0, 64, %i;
    setp.ge.u32 %p, %i, %n;
    @%p ret;
    mad.wide.u32 %row, %i, 48, %row;
    ld.global.v4.b32 {{%a0, %a1, %a2, %a3}}, [%row];
    ld.global.v4.b32 {{%a4, %a5, %a6, %a7}}, [%row + 16];
    ld.global.v4.b32 {{%a8, %a9, %a10, %a11}}, [%row + 32];
    mov.b32 %d0, 0; mov.b32 %d1, 0; mov.b32 %d2, 0; mov.b32 %d3, 0;
    {};
    st.global.v4.b32 [%row], {{%d0, %d1, %d2, %d3}};
}}
"""


@dataclass(frozen=True)
class Image:
    format: str
    channels: int
    shape: tuple[int, ...]
    levels: Sequence[bytes]
    flags: int = 0
    memory: str = "array"  # or "mipmap", "linear" or "pitched"

    @property
    def texel_size(self) -> int:
        return FORMATS[self.format][1] * self.channels


@dataclass(frozen=True)
class Sampler:
    edges: tuple[int, int, int] = (CLAMP, CLAMP, CLAMP)
    blends: bool = False
    flags: int = 0
    blends_levels: bool = False
    bias: float = 0
    clamp: tuple[float, float] = (0, 16)
    border: tuple[float, ...] = (0, 0, 0, 0)
    anisotropy: int = 0


@dataclass(frozen=True)
class Case:
    """`code` finds the handle in %t and a row's operands in %a0 on. It leaves `results` words in %d0 on."""

    image: Image
    sampler: Sampler | None  # None for a surface
    code: str
    rows: Sequence[Sequence[float]]  # an int gives its own bits, and a float those of an f32
    results: int = 4  # with none, the answer is what the array then holds


class DriverError(Exception):
    pass


def pack(words: Sequence[float]) -> bytes:
    return b"".join(struct.pack("<f", w) if isinstance(w, float) else struct.pack("<I", w & 0xFFFFFFFF) for w in words)


def level_shape(shape: tuple[int, ...], flags: int, level: int) -> tuple[int, int, int]:
    width, height, depth = (*shape, 0, 0)[:3]
    return (
        max(width >> level, 1),
        max(height >> level, 1),
        depth if flags & (LAYERED | CUBEMAP) else max(depth >> level, 1),
    )


class Device:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        self.kernels: dict[str, c_void_p] = {}
        context = c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", byref(context), c_int())
        self.call("cuCtxSetCurrent", context)

    def reset(self) -> None:
        self.call("cuDevicePrimaryCtxReset_v2", 0)
        self.__init__()

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, function)(*arguments):
            raise DriverError(f"{function}={status}")

    def make(self, function: str, *arguments: object) -> c_uint64:
        handle = c_uint64()
        self.call(function, byref(handle), *arguments)
        return handle

    def upload(self, data: bytes) -> c_uint64:
        address = self.make("cuMemAlloc_v2", c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, c_size_t(len(data)))
        return address

    def copy_level(self, image: Image, level: int, array: c_uint64, is_upload: bool) -> bytes:
        width, height, depth = level_shape(image.shape, image.flags, level)
        host = ctypes.create_string_buffer(image.levels[level], width * image.texel_size * height * depth)
        sides = [
            struct.pack("<32xQQ24xQQ", 1, ctypes.addressof(host), width * image.texel_size, height),
            struct.pack("<32xQ16xQ24x", 3, array.value),
        ]
        extent = struct.pack("<3Q", width * image.texel_size, height, depth)
        self.call("cuMemcpy3D_v2", b"".join(sides if is_upload else sides[::-1]) + extent)
        return host.raw

    def place(self, image: Image) -> tuple[c_uint64, bytes]:
        """Gives the array or the memory, and a CUDA_RESOURCE_DESC."""
        width, height, depth = (*image.shape, 0, 0)[:3]
        code = FORMATS[image.format][0]
        shape = struct.pack("<3Q4I", width, height, depth, code, image.channels, image.flags, 0)
        if image.memory == "array":
            handle = self.make("cuArray3DCreate_v2", shape)
            self.copy_level(image, 0, handle, True)
        elif image.memory == "mipmap":
            handle = self.make("cuMipmappedArrayCreate", shape, len(image.levels))
            for level in range(len(image.levels)):
                self.copy_level(image, level, self.make("cuMipmappedArrayGetLevel", handle, level), True)
        else:
            handle = self.upload(image.levels[0])
        kind = ("array", "mipmap", "linear", "pitched").index(image.memory)
        sizes = (width, height, len(image.levels[0]) // height) if kind == 3 else (width * image.texel_size, 0, 0)
        details = struct.pack("<2I3Q", code, image.channels, *sizes) if kind >= 2 else b""
        return handle, (struct.pack("<2Q", kind, handle.value) + details).ljust(144, b"\0")

    def create_object(self, resource: bytes, sampler: Sampler | None) -> c_uint64:
        if not sampler:
            return self.make("cuSurfObjectCreate", resource)
        modes = (*sampler.edges, sampler.blends, sampler.flags, sampler.anisotropy, sampler.blends_levels)
        description = struct.pack("<7I3f", *modes, sampler.bias, *sampler.clamp) + pack(sampler.border) + bytes(48)
        return self.make("cuTexObjectCreate", resource, description, None)

    def launch(self, case: Case, handle: c_uint64) -> bytes:
        """Gives all the rows' first results, then all their second ones, and so on."""
        if case.code not in self.kernels:
            module = self.make("cuModuleLoadData", KERNEL.format(case.code).encode())
            self.kernels[case.code] = self.make("cuModuleGetFunction", module, b"k")
        data = bytearray().join(pack(row).ljust(4 * OPERANDS, b"\0") for row in case.rows)
        arguments = (handle, self.upload(bytes(data)), c_int(len(case.rows)))
        pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
        blocks = (len(case.rows) + 63) // 64
        self.call("cuLaunchKernel", self.kernels[case.code], blocks, 1, 1, 64, 1, 1, 0, None, pointers, None)
        self.call("cuMemcpyDtoH_v2", (ctypes.c_char * len(data)).from_buffer(data), arguments[1], c_size_t(len(data)))
        self.call("cuMemFree_v2", arguments[1])
        return b"".join(memoryview(data).cast("I")[i::OPERANDS].tobytes() for i in range(case.results))

    def run(self, case: Case) -> bytes:
        storage, resource = self.place(case.image)
        handle = self.create_object(resource, case.sampler)
        answer = self.launch(case, handle) or self.copy_level(case.image, 0, storage, False)
        self.call("cuTexObjectDestroy" if case.sampler else "cuSurfObjectDestroy", handle)
        destroy = {"array": "cuArrayDestroy", "mipmap": "cuMipmappedArrayDestroy"}
        self.call(destroy.get(case.image.memory, "cuMemFree_v2"), storage)
        return answer
