"""Devices, modules and kernels. Each keeps the one before it alive."""

from __future__ import annotations

import ctypes
import itertools
import operator
import os
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, SupportsIndex, Union

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _library
from ._arguments import Argument, Buffers, Parameter, native
from ._errors import Error, Findings, check
from ._library import library, take_json, text

Shape = Union[SupportsIndex, Sequence[SupportsIndex]]
DEFAULT_BLOCK = 32


def _print(_context: int, channel: int, data: int, size: int) -> None:
    (sys.stdout if channel == _library.PRINTF else sys.stderr).write(text(ctypes.string_at(data, size)))


_output = _library.OutputFn(_print)


def _release(function: Any, handle: ctypes.c_void_p, _owner: object = None) -> None:
    function(handle)


class Device:
    """An H100. The options are the command line's, with _ for -: Device(seed=1, max_steps=10**6, lenient=True).

    Each one that is left out follows its PTXVM_ variable.
    """

    def __init__(self, **options: str | int) -> None:
        self._handle = ctypes.c_void_p()
        found: list[dict[str, Any]] = []  # since the last launch began
        self._found = found
        self._take = _library.FindingFn(lambda _, each: found.append(take_json(library.ptxvm_finding_json(each))))
        settings = library.ptxvm_options_create()
        if not settings:
            raise MemoryError
        try:
            check(library.ptxvm_options_read_environment(settings))
            for name, value in options.items():
                spelt = str(int(value) if isinstance(value, bool) else value)
                check(library.ptxvm_options_set(settings, name.replace("_", "-").encode(), spelt.encode()))
            library.ptxvm_options_set_output(settings, _output, None)
            library.ptxvm_options_on_finding(settings, self._take, None)
            check(library.ptxvm_device_create(settings, self._handle))
        finally:
            library.ptxvm_options_destroy(settings)
        weakref.finalize(self, _release, library.ptxvm_device_destroy, self._handle).atexit = False

    def profile(self) -> dict[str, Any]:
        """What each line of each kernel has done so far, on a Device(profile=True)."""
        json = ctypes.c_void_p()
        check(library.ptxvm_device_profile(self._handle, json))
        return dict(take_json(json.value))


class Module(Mapping[str, "Kernel"]):
    """PTX text, loaded on a device, as a mapping from names to kernels. A plain C++ name finds its kernel too."""

    def __init__(self, ptx: str | bytes, *, name: str = "<ptx>", device: Device | None = None) -> None:
        self.device = device or Device()
        self._handle = ctypes.c_void_p()
        self._bound: list[object] = []
        data = ptx.encode() if isinstance(ptx, str) else ptx
        check(library.ptxvm_module_load(self.device._handle, os.fsencode(name), data, len(data), self._handle))
        weakref.finalize(self, _release, library.ptxvm_module_unload, self._handle, self.device).atexit = False
        functions = itertools.takewhile(bool, library.ptxvm_module_functions(self._handle))
        self._kernels = {text(each.contents.name): each.contents for each in functions if each.contents.is_kernel}

    def __iter__(self) -> Iterator[str]:
        return iter(self._kernels)

    def __len__(self) -> int:
        return len(self._kernels)

    def __getitem__(self, name: str) -> Kernel:
        if name in self._kernels:
            return Kernel(self, self._kernels[name])
        found = [each for each in self._kernels if library.ptxvm_name_matches(each.encode(), name.encode())]
        if len(found) != 1:
            raise KeyError(f"{name} names {len(found) or 'no'} kernels; choose from {', '.join(found or self)}")
        return Kernel(self, self._kernels[found[0]])

    def _variable(self, name: str) -> Any:
        variable = library.ptxvm_module_find_variable(self._handle, name.encode())
        if not variable:
            raise KeyError(f"the module has no .global or .const variable {name}")
        return variable.contents

    def read(self, variable: str, dtype: DTypeLike) -> NDArray[Any]:
        """A copy of a .global or .const variable."""
        found = self._variable(variable)
        data = np.empty(found.size, np.uint8)
        check(library.ptxvm_memory_read(self.device._handle, data.ctypes.data, found.address, found.size))
        return data.view(dtype)

    def write(self, variable: str, values: ArrayLike) -> None:
        """Sets such a variable, from an array of its size."""
        found, data = self._variable(variable), native(np.asarray(values))
        if data.nbytes != found.size:
            raise ValueError(f"{variable} has {found.size} bytes, but {data.size} of {data.dtype} make {data.nbytes}")
        check(library.ptxvm_memory_write(self.device._handle, found.address, data.ctypes.data, found.size))

    def bind(self, name: str, function: Any, signature: str | None = None) -> None:
        """Sends calls of an .extern .func to a ctypes function. A signature is such as "f64(f64, ptr)"."""
        pointer = ctypes.cast(function, ctypes.c_void_p)
        check(library.ptxvm_module_bind(self._handle, name.encode(), signature and signature.encode(), pointer))
        self._bound.append(function)


def load(path: str | os.PathLike[str], *, device: Device | None = None) -> Module:
    """Loads a PTX file."""
    return Module(Path(path).read_bytes(), name=os.fspath(path), device=device)


def _count(name: str, value: SupportsIndex) -> int:
    if not 0 <= (count := operator.index(value)) < 1 << 32:
        raise ValueError(f"{name} cannot be {count}")
    return count


def _dim3(name: str, shape: Shape) -> _library.Dim3:
    sizes = [_count(name, size) for size in (shape if isinstance(shape, Sequence) else [shape])]
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"{name} takes one to three sizes, not {len(sizes)}")
    return _library.Dim3(*[*sizes, 1, 1][:3])


def _run(launch: _library.Launch) -> Any:
    """Runs on another thread, so that Ctrl-C, or a test's timeout, can stop a kernel."""
    is_stopping, has_ended, outcome = threading.Event(), threading.Event(), []
    launch.progress = _library.ProgressFn(lambda *_: _library.STOP if is_stopping.is_set() else _library.GO_ON)

    def work() -> None:
        outcome.append(library.ptxvm_run(launch))
        has_ended.set()

    threading.Thread(target=work).start()
    try:
        has_ended.wait()
    except BaseException:
        is_stopping.set()
        has_ended.wait()
        try:
            check(outcome[0])
        except Error as whereabouts:
            print(whereabouts, file=sys.stderr)
        raise
    return outcome[0]


class Kernel:
    """An .entry of a module. Call it to launch it."""

    def __init__(self, module: Module, function: _library.Function) -> None:
        self.module, self.name, self._function = module, text(function.name), function
        declared = (function.parameters[index].contents for index in range(function.parameter_count))
        self._parameters = [
            Parameter(text(each.name), text(each.type), each.size, each.offset, each.is_array) for each in declared
        ]

    def _pack(self, buffers: Buffers, arguments: Sequence[Argument]) -> bytes:
        if len(arguments) != len(self._parameters):
            wanted = ", ".join(map(str, self._parameters)) or "nothing"
            raise TypeError(f"{self.name} takes {wanted}; but was given {len(arguments)}")
        packed = bytearray(self._function.parameter_size)
        for parameter, value in zip(self._parameters, arguments):
            packed[parameter.offset : parameter.offset + parameter.size] = buffers.pack(parameter, value)
        return bytes(packed)

    def __call__(
        self,
        *arguments: Argument,
        grid: Shape = 1,
        block: Shape | None = None,
        shared: SupportsIndex = 0,
        cluster: Shape | None = None,
        cooperative: bool = False,
    ) -> None:
        """Runs the kernel to its end. The arrays get what it wrote, also if it faults.

        The block is by default .reqntid, or 32 threads. `shared` is the bytes of dynamic shared memory.
        """
        launch = _library.Launch(ctypes.sizeof(_library.Launch), ctypes.pointer(self._function), _dim3("grid", grid))
        required = self._function.reqntid
        launch.block = (
            required if block is None and required.x else _dim3("block", DEFAULT_BLOCK if block is None else block)
        )
        launch.shared_size, launch.cooperative = _count("shared", shared), cooperative
        launch.cluster, launch.allows_large_cluster = (
            _library.Dim3() if cluster is None else _dim3("cluster", cluster),
            True,
        )
        found = self.module.device._found
        found.clear()
        with ExitStack() as cleanup:
            buffers = Buffers(self.module.device._handle)
            cleanup.callback(buffers.free)
            launch.packed_arguments = self._pack(buffers, arguments)
            cleanup.callback(buffers.read_back)
            check(_run(launch))
        if found:
            raise Findings(found.copy())
