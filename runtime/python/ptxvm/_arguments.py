"""Turns a launch's Python arguments into a kernel's parameters, and its arrays into device buffers."""

from __future__ import annotations

import ctypes
import numbers
import struct
from dataclasses import dataclass
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from ._errors import check
from ._library import library

Argument = Union[NDArray[Any], np.generic, float, bytes, ctypes.Structure, None]
POINTER_SIZE = 8
FLOAT_CODES = {2: "e", 4: "f", 8: "d"}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    size: int
    offset: int
    is_array: bool

    def __str__(self) -> str:
        return f"{self.name} ({f'{self.size} bytes' if self.is_array else f'.{self.type}'})"


def native(array: NDArray[Any]) -> NDArray[Any]:
    """A copy in C order and the host's byte order."""
    if array.dtype.hasobject:
        raise TypeError("an array of Python objects cannot go to the device")
    return np.array(array, dtype=array.dtype.newbyteorder("="), order="C")


def _number_bytes(parameter: Parameter, value: numbers.Real) -> bytes:
    is_whole, kind = isinstance(value, numbers.Integral), parameter.type[0]
    if parameter.is_array or (not is_whole and kind not in "fb"):
        raise TypeError(f"{parameter} cannot take the {type(value).__name__} {value}")
    if kind == "f" or not is_whole:
        return struct.pack(FLOAT_CODES[parameter.size], value)
    whole, limit = int(value.__floor__()), 1 << 8 * parameter.size
    if not -limit // 2 <= whole < limit:
        raise OverflowError(f"{parameter} cannot hold {whole}")
    return (whole % limit).to_bytes(parameter.size, "little")


def _value_bytes(parameter: Parameter, value: object) -> bytes:
    """NumPy's scalars convert as Python's do, but keep their bits where the parameter has no type of its own."""
    if isinstance(value, np.generic):
        is_untyped = parameter.type[0] == "b" and value.nbytes == parameter.size
        value = value.tobytes() if is_untyped or isinstance(value, np.void) else value.item()
    if isinstance(value, numbers.Real):
        return _number_bytes(parameter, value)
    if not isinstance(value, (bytes, ctypes.Structure)):
        raise TypeError(f"{parameter} cannot take a {type(value).__name__}; a buffer is a NumPy array")
    if len(data := bytes(value)) != parameter.size:
        raise TypeError(f"{parameter} cannot take {len(data)} bytes")
    return data


@dataclass
class _Buffer:
    name: str
    array: NDArray[Any]
    copy: NDArray[Any]
    address: int


class Buffers:
    """The device's copies of one launch's arrays. An array that is passed twice has one."""

    def __init__(self, device: ctypes.c_void_p) -> None:
        self._device = device
        self._buffers: list[_Buffer] = []

    def _address_of(self, name: str, array: NDArray[Any]) -> int:
        for other in self._buffers:
            if other.array.__array_interface__ == array.__array_interface__:
                return other.address
            if np.shares_memory(other.array, array):
                raise ValueError(f"the arrays for {other.name} and {name} overlap; pass a copy of one")
        copy, address = native(array), ctypes.c_uint64()
        check(library.ptxvm_memory_alloc(self._device, copy.nbytes, name.encode(), address))
        self._buffers.append(_Buffer(name, array, copy, address.value))
        check(library.ptxvm_memory_write(self._device, address, copy.ctypes.data, copy.nbytes))
        return address.value

    def pack(self, parameter: Parameter, value: Argument) -> bytes:
        if value is not None and not isinstance(value, np.ndarray):
            return _value_bytes(parameter, value)
        if parameter.size != POINTER_SIZE or parameter.type[0] == "f":
            raise TypeError(f"{parameter} is no pointer, so it cannot take {'None' if value is None else 'an array'}")
        return (0 if value is None else self._address_of(parameter.name, value)).to_bytes(POINTER_SIZE, "little")

    def read_back(self) -> None:
        for buffer in self._buffers:
            before = None if buffer.array.flags.writeable else buffer.copy.tobytes()
            check(library.ptxvm_memory_read(self._device, buffer.copy.ctypes.data, buffer.address, buffer.copy.nbytes))
            if before is None:
                buffer.array[...] = buffer.copy
            elif before != buffer.copy.tobytes():
                raise ValueError(f"the kernel changed {buffer.name}, but its array is read-only")

    def free(self) -> None:
        for buffer in self._buffers:
            check(library.ptxvm_memory_free(self._device, buffer.address))
