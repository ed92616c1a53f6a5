"""The parts of the C API that the package uses."""

from __future__ import annotations

import ctypes
import json
from ctypes import POINTER, c_bool, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any


class Dim3(ctypes.Structure):
    _fields_ = (("x", c_uint32), ("y", c_uint32), ("z", c_uint32))


class Diagnostic(ctypes.Structure):
    _fields_ = (("severity", c_int), ("line", c_uint32), ("column", c_uint32), ("message", c_char_p))


class Fault(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("line", c_uint32),
        ("block", Dim3),
        ("thread", Dim3),
        ("space", c_char_p),
        ("address", c_uint64),
    )


class Error(ctypes.Structure):
    _fields_ = (
        ("status", c_int),
        ("message", c_char_p),
        ("fault", POINTER(Fault)),
        ("diagnostics", POINTER(POINTER(Diagnostic))),
    )


class Parameter(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("type", c_char_p),
        ("size", c_uint32),
        ("align", c_uint32),
        ("offset", c_uint32),
        ("is_array", c_bool),
    )


class Function(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("is_kernel", c_bool),
        ("line", c_uint32),
        ("parameter_count", c_uint32),
        ("result_count", c_uint32),
        ("parameters", POINTER(POINTER(Parameter))),
        ("results", c_void_p),
        ("parameter_size", c_uint32),
        ("reqntid", Dim3),
    )


class Variable(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("type", c_char_p), ("address", c_uint64), ("size", c_uint64))


OutputFn = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p, c_size_t)
ProgressFn = ctypes.CFUNCTYPE(c_int, c_void_p, c_uint64, c_uint64)
FindingFn = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
PRINTF = 0
GO_ON, STOP = 0, 2


class Launch(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("kernel", POINTER(Function)),
        ("grid", Dim3),
        ("block", Dim3),
        ("shared_size", c_uint32),
        ("cooperative", c_bool),
        ("arguments", c_void_p),
        ("packed_arguments", c_char_p),
        ("progress", ProgressFn),
        ("progress_context", c_void_p),
        ("cluster", Dim3),
        ("allows_large_cluster", c_bool),
    )


_FAILS = POINTER(Error)
_PROTOTYPES: dict[str, tuple[type | None, ...]] = {
    "version": (c_char_p,),
    "error_free": (None, _FAILS),
    "fault_kind_name": (c_char_p, c_int),
    "name_matches": (c_bool, c_char_p, c_char_p),
    "options_create": (c_void_p,),
    "options_destroy": (None, c_void_p),
    "options_set": (_FAILS, c_void_p, c_char_p, c_char_p),
    "options_read_environment": (_FAILS, c_void_p),
    "options_set_output": (None, c_void_p, OutputFn, c_void_p),
    "device_create": (_FAILS, c_void_p, POINTER(c_void_p)),
    "options_on_finding": (None, c_void_p, FindingFn, c_void_p),
    "finding_json": (c_void_p, c_void_p),
    "device_profile": (_FAILS, c_void_p, POINTER(c_void_p)),
    "device_destroy": (None, c_void_p),
    "memory_alloc": (_FAILS, c_void_p, c_size_t, c_char_p, POINTER(c_uint64)),
    "memory_free": (_FAILS, c_void_p, c_uint64),
    "memory_write": (_FAILS, c_void_p, c_uint64, c_void_p, c_size_t),
    "memory_read": (_FAILS, c_void_p, c_void_p, c_uint64, c_size_t),
    "module_load": (_FAILS, c_void_p, c_char_p, c_char_p, c_size_t, POINTER(c_void_p)),
    "module_unload": (None, c_void_p),
    "module_functions": (POINTER(POINTER(Function)), c_void_p),
    "module_find_variable": (POINTER(Variable), c_void_p, c_char_p),
    "module_bind": (_FAILS, c_void_p, c_char_p, c_char_p, c_void_p),
    "run": (_FAILS, POINTER(Launch)),
}

library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libptxvm.so.0"))
for _name, (_result, *_parameters) in _PROTOTYPES.items():
    getattr(library, f"ptxvm_{_name}").restype = _result
    getattr(library, f"ptxvm_{_name}").argtypes = _parameters


def take_json(address: int | None) -> Any:
    """Reads and frees a string from malloc."""
    if not address:
        raise MemoryError
    try:
        return json.loads(ctypes.string_at(address))
    finally:
        ctypes.CDLL(None).free(c_void_p(address))


def text(data: bytes) -> str:
    return data.decode(errors="replace")


def version() -> str:
    return text(library.ptxvm_version())
